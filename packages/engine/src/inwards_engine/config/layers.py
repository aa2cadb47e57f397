"""Layers: their order, what they own, and the libraries that they may use."""

from __future__ import annotations

from inwards_engine.config.patterns import Owners, Pattern, included, is_test
from inwards_engine.config.table import ConfigTable, LayerTable
from inwards_engine.config.templates import roles_of, template_of

# Frameworks, drivers and I/O: what the innermost layer may not use unless it says otherwise.
DEFAULT_DENIED = (
    "aiohttp alembic asyncpg boto3 botocore celery django fastapi flask ftplib grpc http.client "
    "http.server httpx litestar peewee pika psycopg psycopg2 pymongo pymysql redis requests "
    "smtplib socket sqlalchemy sqlite3 sqlmodel starlette subprocess urllib.request urllib3"
).split()


class Layer:
    """Rank 0 is innermost, and siblings share a rank. `role` is set if a template made it.

    `entries` is its whole list of modules, and `modules` the entries that are not negated.
    """

    __slots__ = (
        "allowed",
        "allows_type_imports",
        "denied",
        "entries",
        "modules",
        "name",
        "rank",
        "role",
        "written",
    )

    def __init__(self, written: LayerTable, rank: int, role: str = "") -> None:
        self.written = written
        self.rank = rank
        self.role = role
        self.name: str = f"{written.name}.{role}" if role else written.name
        self.entries = [m.child(role) if role else m for m in written.modules]
        self.modules = included(self.entries)
        self.allowed: list[str] | None = written.allow_libraries
        self.denied: list[str] = (written.deny_libraries or []) + written.extend_deny_libraries
        self.allows_type_imports: bool = written.allow_type_imports

    def __repr__(self) -> str:
        return f"<Layer {self.name}>"

    @property
    def holds_tests(self) -> bool:
        names = [entry.text for entry in self.modules]
        return self.name == "tests" or (bool(names) and all(map(is_test, names)))

    def may_import(self, other: Layer) -> bool:
        return other is self or other.rank < self.rank


class Layers:
    """All layers, innermost first."""

    __slots__ = ("_packages", "all", "limited", "outermost_rank", "owners", "top_packages")

    def __init__(self, table: ConfigTable) -> None:
        self.all: list[Layer] = []
        self._packages: dict[tuple[Layer, str], str] = {}
        rank = 0
        for item in table.layers:
            if isinstance(item, list):
                for entry in item:
                    if entry.template:
                        raise (entry.at / "template").error("is not allowed among siblings.")
                groups = [[Layer(entry, rank) for entry in item]]
            elif template := template_of(item, table):
                if not template.roles:
                    raise (item.at / "template").error("names a template without roles.")
                groups = [
                    [Layer(item, rank + step, role) for role in roles]
                    for step, roles in enumerate(roles_of(template))
                ]
            else:
                groups = [[Layer(item, rank)]]
            self.all += [layer for group in groups for layer in group]
            rank += len(groups)
        self.outermost_rank = rank - 1
        self._refuse_repeats()
        self._bind_leading_wildcards()
        for layer in self.all if len(self.all) > 1 else ():
            if not layer.rank and layer.written.deny_libraries is None:
                layer.denied = DEFAULT_DENIED + layer.denied
        self.owners = Owners((entry, layer) for layer in self.all for entry in layer.entries)
        self.top_packages = {entry.parts[0] for layer in self.all for entry in layer.modules}
        self.top_packages.discard("*")
        # The layers that may not import every other.
        self.limited = {one for one in self.all if not all(map(one.may_import, self.all))}

    def _bind_leading_wildcards(self) -> None:
        """`*.views` covers the packages that are listed whole, and so never `django.views`."""
        tops = {
            entry.text for layer in self.all for entry in layer.modules if len(entry.parts) == 1
        }
        for entry in (e for layer in self.all for e in layer.entries if e.parts[0] == "*"):
            if len(tops) < 2:
                raise entry.at.error(
                    f'"{entry.text[:80]}" must start with a package name, as in "shop.*.domain", '
                    "unless the layers list two or more top-level packages for it to stand for."
                )
            entry.tops = tops

    def _refuse_repeats(self) -> None:
        names: set[str] = set()
        owners: dict[Pattern, Layer] = {}
        for layer in self.all:
            if layer.name in names:
                raise (layer.written.at / "name").error(f'two layers are named "{layer.name}".')
            names.add(layer.name)
            for entry in layer.modules:
                if (first := owners.setdefault(entry, layer)) is not layer:
                    raise entry.at.error(f'"{entry}" is in layer "{first.name}" already.')

    @property
    def composition_root(self) -> Layer:
        """The outermost layer that is not the tests: there the program is put together."""
        return next((layer for layer in self.all[::-1] if not layer.holds_tests), self.all[-1])

    def of(self, name: str) -> Layer | None:
        """Return the layer that owns a dotted name, which need not exist."""
        found = self.owners.match(name)
        return found.value if found else None

    def forbids(self, layer: Layer, name: str) -> bool:
        """Does a layer that this one may not import own a dotted name?"""
        owner = self.of(name)
        return owner is not None and not layer.may_import(owner)

    def package_in(self, layer: Layer, near: str) -> str:
        """Return a package of `layer` to suggest: in the slice of `near`, if it has slices."""
        if (layer, near) not in self._packages:
            segments = near.split(".")
            options = [
                [
                    segments[i] if p == "*" and i < len(segments) else p
                    for i, p in enumerate(m.parts)
                ]
                for m in layer.modules
            ]
            best = max(options, key=lambda parts: sum(map(str.__eq__, parts, segments)), default=[])
            self._packages[layer, near] = ".".join(best) or layer.name
        return self._packages[layer, near]
