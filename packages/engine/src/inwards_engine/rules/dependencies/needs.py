"""A file's imports from outside its own project, and whether it can do without them."""

import os
import re
from collections.abc import Callable, Iterator

from inwards_engine.config.patterns import is_test, top_of
from inwards_engine.facts.kinds import LOAD, TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.exports.guards import (
    is_in_tried_function,
    libraries_to_skip_for,
    may_lack_library,
    probed_libraries,
)
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import may_mean_a_neighbour
from inwards_engine.rules.dependencies.import_names import installed_with
from inwards_engine.rules.dependencies.own_code import quoted_names
from inwards_engine.rules.dependencies.pythons import pythons_running
from inwards_engine.rules.dependencies.uses import Projects
from inwards_engine.tree.index import File


class Needs:
    """Reading the code round an import is costly, so ask about it only once it is undeclared."""

    def __init__(self, file: File, model: Model) -> None:
        self._file = file
        self._model = model
        self._tried: dict[str, bool] = {}

    def imports(self, may_lack: Callable[[str, str], bool]) -> Iterator[tuple[Edge, str]]:
        """Yield each import with its origin, for the origins and modules that pass a test."""
        file, graph, projects = self._file, self._model.graph, self._model.shared(Projects)
        own = projects.holding(os.path.dirname(file.path))
        origins = {module: projects.origin_of(module) for module in graph.modules_named(file)}
        wanted = {
            m for m, origin in origins.items() if origin not in ("", own) and may_lack(origin, m)
        }
        for edge in graph.edges(file, lambda request: not wanted.isdisjoint(request.modules)):
            if edge.module in wanted and self._must_exist(edge):
                yield edge, origins[edge.module]

    def is_optional(self, edge: Edge) -> bool:
        """Once a file has tried a library, it knows whether to run its indented imports of it."""
        file, facts, top = self._file, self._model.facts, top_of(edge.module)
        if is_test(file.module) and top in facts.from_text(libraries_to_skip_for, file):
            return True
        # Only mypy loads its plug-ins.
        if top == "mypy" and "mypy.plugin" in self._model.graph.modules_named(file):
            return True
        if edge.kind == LOAD and edge.statement.column == 1:
            return False
        if edge.target not in self._tried:
            self._tried[edge.target] = self._has_tried(installed_with(edge.target))
        return self._tried[edge.target]

    def pythons_running(self, edge: Edge) -> frozenset[int] | None:
        """Return those that reach an import, or None if the code does not test the version."""
        if edge.statement.column == 1:
            return None
        return self._model.facts.from_text(pythons_running, self._file, _position(edge))

    def _has_tried(self, targets: set[str]) -> bool:
        file, facts = self._file, self._model.facts
        edges = self._model.graph.edges(
            file, lambda request: not targets.isdisjoint(request.targets)
        )
        for edge in (edge for edge in edges if edge.target in targets):
            is_indented = edge.statement.column > 1 and self._must_exist(edge)
            tests = (may_lack_library, is_in_tried_function) if is_indented else ()
            if edge.loader.endswith("find_spec") or any(
                facts.from_text(test, file, _position(edge)) for test in tests
            ):
                return True
        return not targets.isdisjoint(facts.from_text(_asked_for, file))

    def _must_exist(self, edge: Edge) -> bool:
        """Other loaders only ask whether a module is there, and tests load modules of their own."""
        is_importer = edge.loader.endswith(("import_module", "__import__"))
        is_probe = edge.loader and (not is_importer or is_test(edge.importer))
        if is_probe or edge.level or edge.kind == TYPE_ONLY:
            return False
        return not may_mean_a_neighbour(edge, self._model.index)


def _asked_for(source: Source) -> set[str]:
    """Where `find_spec` is given a variable, it may hold any name that the file quotes."""
    is_open = re.search(r"find_spec\(\s*+\w++\s*+\)", source.text)
    return probed_libraries(source) | (quoted_names(source) if is_open else set())


def _position(edge: Edge) -> str:
    return f"{edge.statement.line}:{edge.statement.column}"
