"""Find the roles that run across packages, such as the `models` and the `views` of every app."""

from inwards_cli.styles.outline import Outline
from inwards_cli.styles.vocabulary import (
    BINDING,
    CONSTANT_NAMES,
    ENTRY,
    INTERFACE,
    SHARED,
    tier_of,
    word_of,
)
from inwards_engine.config.patterns import last_of, parent_of

# So many packages, and this share of their siblings, must repeat a name that tells nothing.
_FEWEST_HOLDERS = 3
_HOLDER_SHARE = 1 / 8


def find_roles(outline: Outline) -> dict[str, str]:
    """Return the role of each module or package that has one, such as `shop.*.models`."""
    roles: dict[str, str] = {}
    tops = outline.members("")
    for root in dict.fromkeys(outline.roots[top] for top in tops):
        own = [top for top in tops if outline.roots[top] == root]
        apps = [top for top in own if top in outline.apps]
        # Top-level apps share their roles, as those inside one package do.
        if len(apps) > 1:
            roles |= _roles_among(apps, f"{root}/", outline)
        for top in own:
            if len(apps) < 2 or top not in apps:
                roles |= _roles_among(outline.packages_in(outline.unwrapped(top)), top, outline)
    return roles


def _roles_among(packages: list[str], scope: str, outline: Outline) -> dict[str, str]:
    """Look at the members of the `packages`, and then level by level at those further down."""
    roles: dict[str, str] = {}
    for package in packages:
        # A large interface, such as a GraphQL schema, has roles of its own.
        if outline.tier(package) == INTERFACE and len(outline.packages_in(package)) > 3:
            roles |= _repeated(outline.packages_in(package), package, outline, set())
    level = packages
    while level := [p for p in level if p not in roles and _may_hold_roles(p, outline)]:
        roles |= _repeated(level, scope, outline, set(roles.values()))
        level = [inner for package in level for inner in outline.packages_in(package)]
    for member, role in list(roles.items()):
        # Such as each app's `api.serializers` and `api.views`.
        for inner in outline.members(member) if word_of(member) in ("api", "rest") else ():
            if (tier_of(inner) or SHARED) >= BINDING:
                roles[inner] = f"{role}.{word_of(inner)}"
    return roles


def _may_hold_roles(package: str, outline: Outline) -> bool:
    """What lies in `domain` or `utils` belongs there, whatever it is called."""
    return outline.tier(package) is None


def _repeated(packages: list[str], scope: str, outline: Outline, known: set[str]) -> dict[str, str]:
    holders: dict[str, list[str]] = {}
    # A name that tells nothing is a role only beside one that does.
    slices = set()
    for package in packages:
        for member in outline.members(package):
            word = last_of(member)
            if (
                word.isidentifier()
                and word != "_version"
                and outline.tier(member) == tier_of(member)
            ):
                holders.setdefault(word, []).append(member)
            if outline.tier(member) not in (None, SHARED, ENTRY):
                slices.add(package)
    roles: dict[str, str] = {}
    for word, members in holders.items():
        role = f"{scope}.*.{word}"
        homes = [parent_of(member) for member in members]
        if tier_of(word) in (None, SHARED, ENTRY) and word not in CONSTANT_NAMES:
            is_role = len(slices.intersection(homes)) >= max(
                _FEWEST_HOLDERS, _HOLDER_SHARE * len(slices)
            )
        else:
            is_role = len(members) > 1 or homes[0] in outline.apps or word == "models"
        if is_role or role in known:
            roles |= dict.fromkeys(members, role)
    return roles
