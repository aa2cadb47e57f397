"""Tell tests, and code that a team does not write, from the product, by names and by imports."""

from collections.abc import Iterable, Mapping

from inwards_cli.styles.vocabulary import DOMAIN, INTERFACE, SERVICE, VENDORED_NAMES, tier_of
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.patterns import is_test, last_of, lineage
from inwards_engine.graph.graph import Links
from inwards_engine.tree.index import Index

# These may as well be a part of the product: a shop has vendors.
_MAYBE_VENDORED = ("vendor", "extern")
_SAMPLES = ("cases", "data", "fixtures", "resources", "roots", "samples", "test_data", "testdata")


class CodeKinds:
    def __init__(self, links: Mapping[str, Links], index: Index, bundles: Iterable[str]) -> None:
        """`bundles` are packages that are known to hold copies of libraries."""
        self._links = links
        self._index = index
        self._inside: dict[str, list[str]] = {}
        for module in links:
            for name in lineage(module):
                self._inside.setdefault(name, []).append(module)
        imported = {t for module in links if not is_test(module) for t in links[module]}
        self._used_by_product = {name for target in imported for name in lineage(target)}
        foreign = {*filter(self._is_foreign, self._inside), *bundles}
        # The packages of migrations, vendored code, templates and the inputs of tests.
        self.foreign = {name for name in foreign if foreign.isdisjoint(lineage(name)[:-1])}

    def is_foreign(self, module: str) -> bool:
        return not self.foreign.isdisjoint(lineage(module))

    def test_part(self, module: str) -> str | None:
        """Return the package of tests that holds a module, or the module if it is one alone."""
        for name in lineage(module)[1:]:
            if name.endswith((".tests", ".conftest")):
                return name
            # `test` and `test_tools` may be a library for tests. Then the product imports them.
            is_named_so = is_test(name) and (name == module or name.endswith(".test"))
            if is_named_so and is_test(last_of(name)) and name not in self._used_by_product:
                return name
        return None

    def _is_foreign(self, name: str) -> bool:
        package, _, last = name.rpartition(".")
        members = self._index.members(name)
        if "{{" in last or (last in VENDORED_NAMES and members):
            return True
        if last == "templates" and name not in self._used_by_product:
            return any(self._is_project(f"{name}.{member}") for member in members)
        if last in _MAYBE_VENDORED and members:
            return all(tier_of(member) not in (DOMAIN, SERVICE, INTERFACE) for member in members)
        if last in _SAMPLES and members and (is_test(package.lower()) or package == "testing"):
            return self._stands_apart(name)
        # A framework has code for migrations, which is no migration.
        if last == "migrations" and self._inside[name] == [name]:
            return any(file.is_package for file in self._index.files_of(name))
        if last in ("migrations", "alembic"):
            return any(member in ("env", "versions") or member[0].isdigit() for member in members)
        return "env" in members and self._index.find(f"{name}.versions") is not None

    def _is_project(self, package: str) -> bool:
        found = self._index.find(package)
        folders = found.folders if found else ()
        return any(CONFIG_NAME in self._index.listing(folder).others for folder in folders)

    def _stands_apart(self, package: str) -> bool:
        """Real fixtures import the product. Samples that tests read as text mostly do not."""

        def uses_product(module: str) -> bool:
            return any(t in self._links and not is_test(t.lower()) for t in self._links[module])

        own = self._inside[package]
        return 2 * sum(map(uses_product, own)) < len(own)
