"""Part of INW006: an import that seems to count on a folder of the project being on `sys.path`.

`misnamed_imports` has the cases that the layout makes sure. Here a library could have the same
names, so the code must fit closely, and the finding is a warning. Scripts and generated code
often import their neighbours so, and draw none unless that could hide a violation.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from inwards_engine.base.errors import shown_path
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import included, is_test, lineage, parent_of, top_of
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import WARNING, Finding
from inwards_engine.rules.imports.attribute_uses import attributes_written, roots_of
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY


class PathImport(NamedTuple):
    """With the folder of `package` on the path, an import leads to `module`."""

    edge: Edge
    package: str
    module: str


class _Folders:
    """The packages that may be on the path: those round the importer, and round the layers."""

    def __init__(self, model: Model) -> None:
        self._model = model
        entries = (entry for layer in model.config.layers.all for entry in included(layer.entries))
        outer = {name for entry in entries for name in lineage(parent_of(entry.text))}
        self._by_member: dict[str, list[str]] = {}
        # Code does not put a part of another package on the path, unless it lies in that part.
        for package in sorted(outer.union(model.config.top_packages) - {""}):
            if is_in_a_package(package, model):
                continue
            for member in model.index.importable_in(package):
                self._by_member.setdefault(member, []).append(package)
        self._library_of = cache(self._find_library)
        self._members_round = cache(self._find_members_round)

    def holding(self, file: File) -> dict[str, list[str]]:
        """By each of a file's supposed libraries, the packages that have a member of its name."""
        index, modules = self._model.index, self._model.graph.modules_named(file)
        libraries = set(filter(None, map(self._library_of, modules)))
        if not libraries or all(map(libraries.isdisjoint, self._members_round(file.package))):
            return {}
        found = {}
        above = [p for p in lineage(file.package)[::-1] if not self._is_subpackage(p)]
        for module in filter(self._library_of, modules):
            top = top_of(module)
            near = [package for package in above if top in index.importable_in(package)]
            found[module] = list(dict.fromkeys(near + self._by_member.get(top, [])))
        return found

    def _is_subpackage(self, name: str) -> bool:
        """Its members are often named after the libraries that they adapt, as integrations are."""
        found = self._model.index.find(name)
        return bool(found and found.home) and is_in_a_package(name, self._model)

    def _find_library(self, module: str) -> str:
        top = top_of(module)
        if top in STANDARD_LIBRARY or top in self._model.config.top_packages:
            return ""
        own = self._model.index.find(top)
        return "" if own and own.home else top

    def _find_members_round(self, package: str) -> list[set[str]]:
        if not package:
            return [set(self._by_member)]
        outer: list[set[str]] = self._members_round(parent_of(package))
        return [*outer, self._model.index.importable_in(package)]


def is_in_a_package(name: str, model: Model) -> bool:
    """Does a folder above a module have an `__init__.py`?"""
    return any(found and found.home for found in map(model.index.find, lineage(name)[:-1]))


def path_imports(model: Model) -> Iterator[Finding]:
    config = model.config
    for file in model.checked:
        is_limited = config.layers.of(file.module) in config.layers.limited
        if is_limited or config.contracts or config.contexts.of(file.module):
            matters = partial(_may_be_forbidden, config, file.module)
            for found in path_imports_of(file, model, matters):
                yield _finding(found, model)


def _may_be_forbidden(config: Config, importer: str, module: str) -> bool:
    layers, contexts = config.layers, config.contexts
    layer = layers.of(importer)
    return bool(
        (config.contracts and parent_of(module) != parent_of(importer))
        or (layer and (layers.of(module) is None or layers.forbids(layer, module)))
        or contexts.of(module) not in (None, contexts.of(importer))
    )


def path_imports_of(
    file: File, model: Model, matters: Callable[[str], bool] = bool
) -> Iterator[PathImport]:
    """Yield those of a file's imports that would lead to a module that `matters`."""
    if top_of(file.module) not in model.config.top_packages:
        return
    holders: dict[str, list[str]] = {}
    for written, candidates in model.shared(_Folders).holding(file).items():
        for package in candidates:
            name = f"{package}.{written}"
            # The import may name a member, which another layer may own.
            names = (name, *(f"{name}.{member}" for member in model.index.importable_in(name)))
            if any(map(matters, names)) and _could_mean(written, package, file, model):
                holders.setdefault(written, []).append(package)
    if not holders:
        return
    for edge in model.graph.edges(file, lambda request: any(map(holders.get, request.modules))):
        for package in () if edge.level else holders.get(edge.module, ()):
            module = _module_behind(edge, package, file, model)
            if module:
                if matters(module) and not _may_be_declared(edge.base, file, model):
                    yield PathImport(edge, package, module)
                break


def _could_mean(written: str, package: str, importer: File, model: Model) -> bool:
    index, name = model.index, f"{package}.{written}"
    if not index.find(name) or index.find(written) or name in model.config.excluded:
        return False
    # pytest puts a test's folder on the path, and no layer is crossed that way.
    if is_test(name) and is_test(importer.module):
        return False
    from inwards_engine.rules.dependencies.import_names import known_libraries

    return top_of(written) not in known_libraries() and not any(
        _wraps(file, written, model) for file in index.files_of(name)
    )


def _wraps(file: File, library: str, model: Model) -> bool:
    """`shop/hexbytes.py` wraps the library of its name, if it imports that.

    A package may import its own modules by that name.
    """
    if not file.is_package:
        return library in model.graph.modules_named(file)
    members = model.index.importable_in(file.module)
    requests = (one for one in model.graph.requests(file) if one.base == library)
    return any(not members.issuperset(request.names) for request in requests)


def _module_behind(edge: Edge, package: str, file: File, model: Model) -> str:
    """Return the module in a package that has all that an import takes from it."""
    from inwards_engine.graph.exports.lookup import Exports

    module = model.resolver.module_of(f"{package}.{edge.base}", edge.member)
    # Stubs alone describe a library.
    has_source = any(one.path.endswith(".py") for one in model.index.files_of(module))
    if not has_source or module == file.module:
        return ""
    if module != f"{package}.{edge.base}":
        return module
    taken = {edge.member} - {"*"} if edge.member else _attributes_taken(edge, file, model)
    members, exports = model.index.importable_in(module), model.shared(Exports)
    fits = all(name in members or exports.shows(module, name) for name in taken)
    return module if fits and (taken or "." in edge.base) else ""


def _attributes_taken(edge: Edge, file: File, model: Model) -> set[str]:
    """Return `charge` for `billing.charge()` after `import billing`."""
    start = edge.base + "."
    roots = roots_of([edge])
    used = (root.target + one for root in roots for one in attributes_written(root, file, model))
    # A comment may name the file.
    return {top_of(name.removeprefix(start)) for name in used if name.startswith(start)} - {"py"}


def _may_be_declared(name: str, file: File, model: Model) -> bool:
    """May the manifest over a file list a library of some name?"""
    from inwards_engine.rules.dependencies.records import normalised
    from inwards_engine.rules.imports.supplied_modules import owners_for

    owners = owners_for(os.path.dirname(file.path), model)
    if owners is None:
        return False
    declared = owners.scope.development.difference(owners.scope.local)
    # `a2a-sdk` most likely gives `a2a`. A looser likeness would hide too much.
    is_started = any(one.startswith(normalised(top_of(name)) + "-") for one in declared)
    return is_started or bool(owners.providers(name, declared))


def _finding(found_import: PathImport, model: Model) -> Finding:
    edge, package, module = found_import
    found = model.index.find(package)
    assert found
    folder = shown_path(found.folders[0], model.config.folder)
    return Finding(
        "INW006",
        edge.span,
        edge.name,
        f'"{edge.name}" passes as a library, so no layer rule judges this import. If "{folder}" '
        f'is on sys.path, it leads to the module that the table calls "{module}".',
        "Make the code and `root` agree on the module's name.",
        (
            f"Spell it {module}, unless this file is run by its path.",
            f'Or ask the user to add "{folder}" to `root`, and to take '
            f'"{package}." off the front of the table\'s entries.',
            "If it does mean a library, ask the user to suppress this warning.",
        ),
        WARNING,
        imported=edge.name,
        statement=edge.statement.line,
    )
