"""The import graph, indexed for the questions that contracts ask of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from inwards_engine.base.memo import Memo
from inwards_engine.config.contracts import Contract
from inwards_engine.config.patterns import Pattern, lineage
from inwards_engine.config.selection import Selection
from inwards_engine.facts.kinds import ALL_KINDS, KIND_NAMES, LOAD, SCRIPT
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.graph import Links
from inwards_engine.graph.model import Model
from inwards_engine.graph.selectors import origin_of
from inwards_engine.tree.index import File

# The bit of any import in a `.pyi` file, whatever its own kind.
STUB = 1 << 10
KIND_BITS = {name: bit for bit, name in KIND_NAMES.items()}
KIND_BITS |= {KIND_NAMES[LOAD]: LOAD | SCRIPT, "stub": STUB}


class SharedGraph:
    """What all contracts of one check share.

    It holds the whole project, unless some files are named and no chain or cycle is looked for.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_whole_check = model.named is None
        files = model.checked
        if not self.is_whole_check and model.follows_links and _has_searches(model):
            # A named file may lie where the walk does not go.
            files = sorted({*model.files, *files})
        self._links = dict(zip(files, model.graph.links_of_files(files), strict=True))
        self.files: dict[str, list[File]] = {}
        for file in files:
            self.files.setdefault(file.module, []).append(file)
        self._modules = sorted(self.files)
        self.checked = {file.module for file in model.checked}
        self._targets: dict[int, Memo[list[str]]] = {}
        self._selections: dict[tuple[Pattern, ...], Selection] = {}
        self._edges = model.facts.memo(self._find_edges)
        self.suppressed_lines = model.facts.memo(self._suppressed_lines)

    def links(self) -> list[Links]:
        """Return the links of each file."""
        return list(self._links.values())

    def origin_of(self, name: str) -> str:
        return origin_of(name, self.model.index)

    def selection(self, entries: Sequence[Pattern]) -> Selection:
        key = tuple(entries)
        if key not in self._selections:
            self._selections[key] = Selection(entries, self.origin_of)
        return self._selections[key]

    def modules_in(self, prefixes: Iterable[str]) -> list[str]:
        """Return the modules at and below some names. The empty name holds all."""
        return _within(self._modules, prefixes)

    def checked_in(self, prefixes: Iterable[str]) -> list[str]:
        return list(filter(self.checked.__contains__, self.modules_in(prefixes)))

    def imported_in(self, prefixes: Iterable[str]) -> list[str]:
        """Return the names at and below some names that any module imports."""
        return _within(self._imported, prefixes)

    @cached_property
    def _imported(self) -> list[str]:
        return sorted(set().union(*self._links.values()))

    def importers_of(self, targets: set[str]) -> list[str]:
        """Return the checked modules that import any of some targets, in any way."""
        found = {file.module for file, own in self._links.items() if not targets.isdisjoint(own)}
        return sorted(found & self.checked)

    def targets(self, kinds: int) -> Memo[list[str]]:
        """Return, by module, the modules that it imports in one of these ways."""
        in_stubs = ALL_KINDS if kinds & STUB else 0

        def in_file(file: File) -> list[str]:
            counted = in_stubs if is_stub(file.path) else kinds
            return [target for target, own in self._links[file].items() if own & counted]

        def in_module(module: str) -> list[str]:
            files = self.files.get(module, ())
            if len(files) == 1:
                return in_file(files[0])
            return list(dict.fromkeys(target for file in files for target in in_file(file)))

        return self._targets.setdefault(kinds, Memo(in_module))

    def edges(self, module: str, target: str) -> list[Edge]:
        """Return the imports, of any kind, by which a module imports a target."""
        return self._edges((module, target))

    def _find_edges(self, link: tuple[str, str]) -> list[Edge]:
        module, target = link
        return [
            edge
            for file in self.files[module]
            for edge in self.model.graph.edges(file, lambda request: target in request.targets)
            if edge.target == target
        ]

    def attribute_uses(self, contract: Contract) -> dict[str, list[Edge]]:
        """Return, by module, the attributes that count for a contract as imports do."""
        if contract.type != "public":
            return {}
        from inwards_engine.rules.contracts.hidden_names import hidden_uses

        return self.model.shared(hidden_uses).get(contract.name, {})

    def _suppressed_lines(self, module: str) -> set[tuple[str, int]]:
        return {
            (file.path, line)
            for file in self.files[module]
            for comment in self.model.facts.imports_of(file).directives(file)
            if "INW101" in comment.codes and not comment.fault
            for line in comment.lines
        }


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


def _has_searches(model: Model) -> bool:
    return any(one.indirect or one.type == "acyclic" for one in model.config.contracts)


def _within(names: list[str], prefixes: Iterable[str]) -> list[str]:
    """Return those of some sorted names that are at or below any of the prefixes."""
    wanted = set(prefixes)
    if "" in wanted:
        return names
    found = []
    for prefix in sorted(name for name in wanted if wanted.isdisjoint(lineage(name)[:-1])):
        found += names[bisect_left(names, prefix) : bisect_right(names, prefix)]
        # "/" is the character after ".".
        found += names[bisect_left(names, prefix + ".") : bisect_left(names, prefix + "/")]
    return found
