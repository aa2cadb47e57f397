"""The import graph: which module imports which, in what ways, and where."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.facts.kinds import ALL_KINDS, DYNAMIC, LOAD, RUNNING_KINDS, STRING, TYPE_ONLY
from inwards_engine.facts.record import Load, Statement
from inwards_engine.facts.results import Results
from inwards_engine.facts.store import FactStore
from inwards_engine.graph.edges import Edge, load_edge, statement_edges
from inwards_engine.graph.resolver import Request, Resolver
from inwards_engine.tree.index import File, Index

if TYPE_CHECKING:
    from inwards_engine.graph.queries import Queries, Selectors

# Beside the kinds of import: a load-time import runs this package's `__init__.py` on its way.
ENTERS = 16
# The links that importing a module follows.
AT_LOAD = LOAD | ENTERS
# The name under which each file's links are kept.
LINKS = "links"

# By target, the ways in which it is imported, as bits. A link is all the edges to one target.
Links = Mapping[str, int]
# One statement's or loader call's use of one module: the target, its first line, and its kind.
Use = tuple[str, int, int]
# The names of the kinds of import that a public method counts, or None for its default.
Kinds = Collection[str] | None


class _Resolved(NamedTuple):
    """A file's imports: `requests` has one for each statement, and then for each load and kind."""

    file: File
    resolver: Resolver
    statements: list[Statement]
    loads: list[tuple[Load, int]]
    requests: list[Request]
    modules: set[str]


class Graph:
    """It reads only what it is asked about. Links are kept between checks; edges are made anew."""

    def __init__(
        self,
        index: Index,
        facts: FactStore,
        results: Results,
        resolver: Resolver,
        all_files: Callable[[], Sequence[File]],
        unread: Callable[[], Sequence[File]],
        references: Callable[[File], list[Load]] | None = None,
    ) -> None:
        self._references = references
        self._index = index
        self._facts = facts
        self._results = results
        self._resolver = resolver
        self._all_files = all_files
        self._unread = unread
        self._links: dict[str, Links] = {}
        self._is_complete = False
        # The files of each module, if the whole project has been read.
        self._files: dict[str, list[File]] = {}
        # One rule after another asks about the same file.
        self._latest: tuple[_Resolved, set[str]] | None = None
        self._queries: dict[int, Queries] = {}

    def modules(self, *selectors: "Selectors") -> list[str]:
        """Return the project's modules that the selectors hold, or all."""
        listed = [one for s in selectors for one in ([s] if isinstance(s, str) else s)]
        return self._queried(None).modules(listed if selectors else "**")

    def imports(
        self, importers: "Selectors", targets: "Selectors" = "**", *, kinds: Kinds = None
    ) -> list[Edge]:
        """Return each import of one of `targets` by one of `importers`."""
        return self._queried(kinds).imports(importers, targets)

    def importers(self, targets: "Selectors", *, kinds: Kinds = None) -> list[str]:
        """Return the modules that import one of `targets` directly."""
        return sorted({edge.importer for edge in self.imports("**", targets, kinds=kinds)})

    def chains(
        self, importers: "Selectors", targets: "Selectors", *, kinds: Kinds = None
    ) -> list[list[Edge]]:
        """Return a shortest chain for each import by which `importers` come to reach `targets`."""
        return self._queried(kinds).chains(importers, targets)

    def cycles(self, selectors: "Selectors" = "**", *, kinds: Kinds = None) -> list[list[Edge]]:
        """Return one cycle for each group of matches that import each other as they run."""
        return self._queried(kinds, RUNNING_KINDS).cycles(selectors)

    def _queried(self, kinds: Kinds, default: int = ALL_KINDS) -> "Queries":
        from inwards_engine.graph.queries import Queries, bits_of

        bits = default if kinds is None else bits_of(kinds)
        if bits not in self._queries:
            links, unread = self.all_links(), self._unread()
            self._queries[bits] = Queries(links, self.edges_between, self._index, bits, unread)
        return self._queries[bits]

    def all_links(self) -> Mapping[str, Links]:
        """Return the links of every module that has a file."""
        if not self._is_complete:
            files = self._all_files()
            self._results.refresh_all(files)
            links = self._links = {}
            for file, own in zip(files, self.links_of_files(files), strict=True):
                module = file.module
                links[module] = _merged(links[module], own) if module in links else own
            self._is_complete = True
        return self._links

    def links(self, module: str) -> Links:
        """Return what a module and its stub import."""
        if module not in self._links and not self._is_complete:
            self._links[module] = {}
            if files := self._index.files_of(module):
                # One who asks goes on to many modules, so kept links are worth their upkeep.
                self._results.kept(LINKS)
                self._links[module] = reduce(_merged, self.links_of_files(files))
        return self._links.get(module) or {}

    def links_of_files(self, files: Sequence[File]) -> list[Links]:
        return [links for links, _ in self._results.over(files, {LINKS: self.read_links})]

    def read_links(self, file: File) -> Links:
        """Work out a file's links from its facts."""
        own = self._resolved(file)
        above = own.resolver.packages_above
        kinds = [kind for _, _, _, kind in own.statements] + [kind for _, kind in own.loads]
        links: dict[str, int] = {}
        loaded: list[str] = []
        for request, kind in zip(own.requests, kinds, strict=True):
            for target in request.targets:
                links[target] = links.get(target, 0) | kind
            if kind == LOAD:
                loaded += request.targets
        # The packages round the file have run already.
        entered = set(chain.from_iterable(map(above, loaded)))
        for package in sorted(entered.difference(above(file.package + "."))):
            links[package] = links.get(package, 0) | ENTERS
        links.pop(file.module, None)
        return links

    def files_of(self, module: str) -> list[File]:
        """Return a module's files. Only the whole graph has those that no name leads to."""
        if not self._is_complete:
            return self._index.files_of(module)
        if not self._files:
            for file in self._all_files():
                self._files.setdefault(file.module, []).append(file)
        return self._files.get(module, [])

    def requests(self, file: File) -> list[Request]:
        """Return what each of a file's statements asks for, and then each of its loader calls."""
        return self._resolved(file).requests

    def modules_named(self, file: File) -> set[str]:
        """Return the `modules` of all of a file's requests."""
        return self._resolved(file).modules

    def _resolved(self, file: File) -> _Resolved:
        latest = self._latest
        if latest is None or latest[0].file is not file:
            latest = self._latest = self._facts.tracked(self._resolve, file)
        self._facts.reads |= latest[1]
        return latest[0]

    def _resolve(self, file: File) -> _Resolved:
        facts, resolver = self._facts.imports_of(file), self._resolver.seen_from(file)
        statements, package = facts.statements, file.package
        if self._index.is_hidden(file):
            # Such a file never runs, like a stub.
            statements = [(text, line, column, TYPE_ONLY) for text, line, column, _ in statements]
        loads = [(load, DYNAMIC) for load in facts.loads]
        if self._references:
            loads += [(load, STRING) for load in self._references(file)]
        requests = [resolver.statement(text, package) for text, _, _, _ in statements]
        requests += [
            resolver.request(resolver.loaded_base(base, loader), name.split())
            for (base, name, loader, _), _ in loads
        ]
        modules = {module for request in requests for module in request.modules}
        return _Resolved(file, resolver, statements, loads, requests, modules)

    def uses(self, file: File) -> list[Use]:
        """Return a file's imports of other modules. They cost far less to make than its edges."""
        own = self._resolved(file)
        starts = [(line, kind) for _, line, _, kind in own.statements]
        starts += [(span[0], kind) for (_, _, _, span), kind in own.loads]
        return [
            (target, line, kind)
            for request, (line, kind) in zip(own.requests, starts, strict=True)
            for target in dict.fromkeys(request.targets)
            if target != file.module
        ]

    def use_at(self, file: File, place: Place) -> Use | None:
        """Return the import that stands at a place: that of an edge, or of its whole statement."""
        own = self._resolved(file)
        edges = [
            load_edge(load, file, own.resolver, kind)
            for load, kind in own.loads
            if load[3] == place[2:]
        ]
        for statement in own.statements:
            text, line, _, _ = statement
            if line <= place.line <= line + text.count("\n"):
                edges += statement_edges(statement, file, own.resolver)
        for edge in edges:
            if place in (edge.span, edge.statement) and edge.target not in ("", file.module):
                return edge.target, edge.statement.line, edge.kind
        return None

    def edges(self, file: File, where: Callable[[Request], object] | None = None) -> list[Edge]:
        """Return a file's edges, or only those of the statements and calls that pass a test."""
        own = self._resolved(file)
        requests = own.requests
        edges: list[Edge] = []
        for statement, request in zip(own.statements, requests, strict=False):
            if where is None or where(request):
                edges += statement_edges(statement, file, own.resolver)
        for (load, kind), request in zip(own.loads, requests[len(own.statements) :], strict=True):
            if where is None or where(request):
                edges.append(load_edge(load, file, own.resolver, kind))
        return edges

    def load_edges(self, file: File) -> list[Edge]:
        """Return the edges of a file's loader calls."""
        resolver = self._resolver.seen_from(file)
        return [load_edge(load, file, resolver) for load in self._facts.imports_of(file).loads]

    def edges_from(self, module: str) -> list[Edge]:
        """Return every import of a module and its stub."""
        return [edge for file in self.files_of(module) for edge in self.edges(file)]

    def edges_between(self, module: str, target: str, kinds: int = ALL_KINDS) -> list[Edge]:
        """Return the imports behind a link. With `ENTERS`, those that pass the target come last."""
        above = self._resolver.packages_above
        direct, entering = [], []
        for file in self.files_of(module):
            may_enter = kinds & ENTERS and target not in above(file.package + ".")

            def leads_there(request: Request, may_enter: object = may_enter) -> bool:
                return target in request.targets or bool(
                    may_enter and any(target in above(other) for other in request.targets)
                )

            for edge in self.edges(file, leads_there):
                if edge.target == target and edge.kind & kinds:
                    direct.append(edge)
                elif may_enter and edge.kind == LOAD and target in above(edge.target):
                    entering.append(edge)
        return direct + entering


def _merged(first: Links, second: Links) -> Links:
    return {**first, **{target: kinds | first.get(target, 0) for target, kinds in second.items()}}
