"""Name layers as a team would."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count

from inwards_cli.styles.evidence import Evidence
from inwards_cli.styles.vocabulary import DATA, ENTRY, SHARED, tier_of, word_of

# A unit gives its name to a layer of which it is this much. One with a usual name needs half.
_CHIEF_SHARE = 0.3
_PLAINEST = ("domain", "models", "service", "services", "views")


def layer_names(
    groups: list[list[str]],
    evidence: Evidence,
    entries: Mapping[str, int],
    sizes: Counter[str],
    layer_sizes: list[int],
    has_base: bool,
) -> list[str]:
    """The heaviest layer chooses first. `entries` has the layer of each entry in the table.

    The sizes count the modules of each package, and of each layer. With `has_base`, the first
    layer was split off the second.
    """
    # Its `const` or `models` would take the name that the plug-ins' role needs.
    names = {0: "base"} if has_base else {}
    weights = [sum(map(evidence.weights.__getitem__, group)) for group in groups]
    for rank in sorted(range(len(names), len(groups)), key=lambda rank: -weights[rank]):
        shown = {word_of(e.removesuffix(".*")) for e in entries if entries[e] == rank}
        larger = {
            word_of(e) for e in entries if entries[e] != rank and sizes[e] > layer_sizes[rank]
        }
        offered = _names_for(groups[rank], rank, len(groups), evidence, shown, larger)
        names[rank] = next(name for name in offered if name not in ("tests", *names.values()))
    return [names[rank] for rank in range(len(groups))]


def _names_for(
    group: list[str], rank: int, layers: int, evidence: Evidence, shown: set[str], larger: set[str]
) -> Iterator[str]:
    """`shown` has the words that the layer's entries end in.

    `larger` has the names of the packages in other layers that are larger than this whole layer.
    """
    tiers = evidence.tiers
    whole = sum(map(evidence.weights.__getitem__, group)) or 1
    shares = {
        unit: evidence.weights[unit] / whole * (1 if tier_of(unit) is None else 2) for unit in group
    }
    shares |= {
        unit: 2 * shares[unit]
        for unit in group
        if tiers[unit] and word_of(unit) in _PLAINEST and shares[unit] > _CHIEF_SHARE / 1.5
    }
    by_tier: Counter[tuple[int, ...]] = Counter()
    for unit, share in shares.items():
        by_tier[tiers[unit]] += round(100 * share)
    chiefs = sorted((u for u in group if shares[u] >= _CHIEF_SHARE), key=lambda u: (-shares[u], u))
    if layers == 1:
        yield "project"
    if all(tiers[unit] == (ENTRY,) and tier_of(unit) is None for unit in group):
        yield "exports"
    if len(group) > 1 and rank <= 1 and 3 * by_tier[SHARED,] > by_tier.total():
        yield "shared"
    is_outermost = rank == layers - 1
    # A few `admin` modules do not name a layer while the package `admin` lies in another.
    has_clear_chief = chiefs and tier_of(chiefs[0]) and word_of(chiefs[0]) not in larger
    if is_outermost and (ENTRY,) in by_tier and not has_clear_chief:
        yield "main"
    for unit in chiefs:
        name = unit.removesuffix(".*")
        # A layer called `models` in which no entry says so misleads.
        is_minor = 2 * evidence.weights[unit] < whole
        if is_minor and word_of(name) not in shown and tiers[unit] <= (DATA,):
            continue
        yield "main" if tiers[unit] == (ENTRY,) else word_of(name)
        if "." in name and "*" not in name:
            yield "-".join(name.split(".")[-2:])
    inner = ("core",) if 2 * rank <= layers else ()
    usual = ("base", "core") if not rank else (*inner, "features", "application", "integration")
    yield from ("application", "main") if is_outermost else usual
    yield from (f"layer{number}" for number in count(rank + 1))
