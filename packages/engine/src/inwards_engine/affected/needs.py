"""What a file needs when it runs, as names that other files answer to.

Names are not resolved to one file each. `sys.path` is open in a test run, and a name must still
match the module that has just been deleted.
"""

import os
from collections.abc import Iterator

from inwards_engine.affected.mentions import (
    ANY,
    ANY_FILE,
    any_of_own,
    imports_in_strings,
    mentions_in,
)
from inwards_engine.config.patterns import is_test, lineage, parent_of
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.resolver import PATH_LOADERS
from inwards_engine.rules.imports.attribute_uses import imported_modules, module_reached, uses_of
from inwards_engine.tree.index import File, Index
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

# For each name: how the file comes to need it, and on which line.
Needs = dict[str, tuple[str, int]]

_RUNS_TEXT = ("eval", "exec", "compile", "sys.modules")


def read_needs(file: File, model: Model) -> Needs:
    return _with_packages(_needed(file, model.seen_from(file)))


def read_doctest_needs(file: File, model: Model) -> Needs:
    return _with_packages(imports_in_strings(model.source(file)))


def _with_packages(found: Iterator[tuple[str, str, int]]) -> Needs:
    needs: Needs = {}
    for name, via, line in found:
        needs.setdefault(name, (via, line))
        for package in lineage(name)[:-1]:
            needs.setdefault(package, ("package-init" if via == "import" else via, line))
    return needs


def _needed(file: File, model: Model) -> Iterator[tuple[str, str, int]]:
    if model.facts.of(file).fault:
        yield ANY, "unreadable", 1
    for edge in model.graph.edges(file):
        # A stub's imports may be a lazy loader's list.
        if edge.kind != TYPE_ONLY or file.path.endswith(".pyi"):
            yield from _of_edge(edge)
    for root in imported_modules(file, lambda name: bool(model.index.importable_in(name)), model):

        def submodule(name: str, package: str = root.target) -> str:
            return "" if (reached := module_reached(package, name, model)) == package else reached

        for use in uses_of(root, submodule, file, model):
            if use.kind != TYPE_ONLY:
                yield use.name, "attribute", use.span.line
    yield from mentions_in(model.source(file))


def _of_edge(edge: Edge) -> Iterator[tuple[str, str, int]]:
    via, line = "loader" if edge.loader else "import", edge.span.line
    if edge.base:
        yield edge.base, via, line
        yield edge.name, via, line
    elif edge.loader == "exec" and is_test(edge.importer):
        yield ANY, "computed-name", line
    elif edge.loader and edge.loader not in _RUNS_TEXT:
        name = edge.member + ANY if edge.member else any_of_own(edge.importer, edge.package)
        yield name, "computed-name", line
        if edge.loader.endswith(PATH_LOADERS):
            yield ANY_FILE, "computed-name", line


def names_of(file: File, index: Index) -> list[str]:
    """Return a file's name from each folder that could be on `sys.path`: one that is no package."""
    folder, name = os.path.split(file.path)
    stem = parent_of(name)
    parts = [] if stem == "__init__" else [stem]
    names = [file.module]
    while index.root_of(folder):
        is_package = not parts or index.listing(folder).has_module("__init__")
        if not is_package and parts[0] not in STANDARD_LIBRARY:
            names.append(".".join(parts))
        folder, package = os.path.split(folder)
        if not package:
            break
        parts.insert(0, package)
    return list(dict.fromkeys(names))
