"""The import graph: which module imports which, and in what ways."""

from __future__ import annotations

from inwards_engine.config.patterns import lineage
from inwards_engine.scan.kinds import ALL_KINDS, DYNAMIC, LOAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from inwards_engine.codebase import Codebase
    from inwards_engine.scan.source import Import, Source

# Beside the kinds of import: a load-time import runs this package's `__init__.py` on its way.
ENTERS = 16

# A target is a module of the project, a missing one, or a library's top-level name.
Links = dict[str, int]


class ImportGraph:
    """Get it with `codebase.shared(ImportGraph)`. It reads only what it is asked about."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._index = codebase.index
        self._links: dict[str, Links] = {}
        self._is_complete = False
        # What a head leads to, for the heads whose list of names cannot matter.
        self._by_head: dict[str, list[str]] = {}
        self._by_relative_head: dict[str, dict[str, list[str]]] = {}
        self._packages_above: dict[str, list[str]] = {}

    def all(self) -> dict[str, Links]:
        """Return the links of every module that has a file, and the kinds of each as bits."""
        if not self._is_complete:
            files = self._codebase.files
            links = self._links = {}
            for file, facts in zip(files, self._codebase.gather(files, links_of), strict=True):
                own = facts[links_of]
                links[file.module] = (
                    _merged(links[file.module], own) if file.module in links else own
                )
            self._is_complete = True
        return self._links

    def links(self, module: str) -> Links:
        if module not in self._links and not self._is_complete:
            found: Links = {}
            for file in self._index.files_of(module):
                # Looking at a target's folders shows whether kept links have gone stale.
                for target in self._codebase.fact(links_of, file):
                    self._index.find(target)
                self._codebase.drop_facts(file)
                found = _merged(found, self._codebase.fact(links_of, file))
            self._links[module] = found
        return self._links.get(module) or {}

    def target_of(self, imported: Import) -> str:
        """Return the node that an import leads to, or nothing if it cannot be told."""
        base = imported.base
        if not base:
            return ""
        module = self._index.find(base)
        if module is None:
            nearest = self._index.nearest(base)
            if nearest is None:
                return base.partition(".")[0]
            return base if nearest.folders else nearest.name
        is_submodule = imported.name and module.folders and self._index.find(imported.target)
        return imported.target if is_submodule else base

    def entered(self, target: str, package: str) -> list[str]:
        """Return the packages that importing `target` from inside `package` runs on the way."""
        if target not in self._packages_above:
            above = map(self._index.find, lineage(target)[:-1])
            self._packages_above[target] = [m.name + "." for m in above if m and m.home]
        inside = package + "."
        return [name[:-1] for name in self._packages_above[target] if not inside.startswith(name)]

    def imports(
        self, module: str, target: str, kinds: int = ALL_KINDS
    ) -> Iterator[tuple[Source, Import]]:
        """Yield the imports behind a link, those that name the target first."""
        files = self._index.files_of(module)
        if not files:
            files = [file for file in self._codebase.checked if file.module == module]
        entering = []
        for source in map(self._codebase.source, files):
            for imported in source.imports():
                reached = self.target_of(imported)
                if reached == target and source.kind_of(imported) & kinds:
                    yield source, imported
                elif (
                    kinds & ENTERS
                    and target in self.entered(reached, source.package)
                    and source.kind_of(imported) == LOAD
                ):
                    entering.append((source, imported))
        yield from entering

    def read(self, source: Source) -> Links:
        links: Links = {}
        by_head = self._by_head
        by_relative_head = self._by_relative_head.setdefault(source.package, {})
        for match in source.head_matches():
            head = match[0]
            targets = by_head.get(head) or by_relative_head.get(head)
            if targets is None:
                imports = source.statement_at(match)
                targets = [target for target in map(self.target_of, imports) if target]
                if imports and not self._lists_modules(imports[0]):
                    targets = targets[:1] if imports[0].name else targets
                    (by_relative_head if imports[0].level else by_head)[head] = targets
            kind = source.kind_of_head(match)
            for target in targets:
                links[target] = links.get(target, 0) | kind
        for target in filter(None, map(self.target_of, source.loaded())):
            links[target] = links.get(target, 0) | DYNAMIC
        for target in [target for target, kinds in links.items() if kinds & LOAD and "." in target]:
            for package in self.entered(target, source.package):
                links[package] = links.get(package, 0) | ENTERS
        links.pop(source.module, None)
        return links

    def _lists_modules(self, imported: Import) -> bool:
        package = self._index.find(imported.base) if imported.name and imported.base else None
        return bool(package and package.folders)


def links_of(source: Source, codebase: Codebase) -> Links:
    return codebase.shared(ImportGraph).read(source)


def _merged(first: Links, second: Links) -> Links:
    return first | {target: kinds | first.get(target, 0) for target, kinds in second.items()}
