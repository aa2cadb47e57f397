"""What an import means. This is the only place that turns a written name into a module."""

import os
from collections.abc import Set
from functools import cache
from sys import intern
from typing import NamedTuple

from inwards_engine.config.config import Config
from inwards_engine.facts.statements import Import, imports_in, requested_by
from inwards_engine.facts.store import FactStore
from inwards_engine.graph.addons import Addons
from inwards_engine.graph.package_names import PackageNames
from inwards_engine.tree.index import File, Index, Module
from inwards_engine.tree.standard_library import BUILT_IN

PATH_LOADERS = ("spec_from_file_location", "SourceFileLoader", "run_path")


class Request(NamedTuple):
    """What one statement or loader call asks for.

    `modules` are those that it names: `base`, or its submodule where a listed name is one. They
    need not exist, and the empty name stands for one that cannot be told.
    """

    # For `from base import names`. A plain `import` has neither.
    base: str
    names: list[str]
    modules: list[str]
    # The nodes of the graph that they lead to.
    targets: list[str]
    # The packages whose `__init__.py` had a say in that.
    reads: Set[str] = frozenset()

    @property
    def dotted_names(self) -> list[str]:
        return [f"{self.base}.{name}" for name in self.names] or self.modules


class Resolver:
    def __init__(self, config: Config, index: Index, facts: FactStore) -> None:
        self._config = config
        self._facts = facts
        self._package_names = PackageNames(index, facts)
        self._by_root: dict[str | None, Resolver] = {}
        self.index = index
        self.addons = Addons(index, facts)
        # Statements repeat across a project. A relative one means the same only in one package.
        self._absolute: dict[str, Request] = {}
        self._relative: dict[tuple[str, str], Request] = {}
        self.packages_above = cache(self._find_packages_above)

    def seen_from(self, file: File) -> "Resolver":
        """Where several roots hold one name, a file means the one in its own root."""
        if len(self.index.roots) == 1:
            return self
        root = self.index.root_of(file.path)
        if root not in self._by_root:
            index = self.index.seen_from(root) if root else self.index
            own = self if index is self.index else Resolver(self._config, index, self._facts)
            self._by_root[root] = own
        return self._by_root[root]

    def statement(self, text: str, package: str) -> Request:
        request = self._absolute.get(text) or self._relative.get((text, package))
        if request is None:
            level, bases = requested_by(text, package)
            is_of_addon = not level and any(map(self.addons.may_change, dict(bases)))
            if is_of_addon:
                request, reads = self._facts.tracked(self._translated, (text, package))
                request = request._replace(reads=reads)
            else:
                request = self._request_for(bases, level)
            if level or is_of_addon:
                self._relative[text, package] = request
            else:
                self._absolute[text] = request
        if request.reads:
            self._facts.reads |= request.reads
        return request

    def imports_in(self, text: str, package: str) -> list[Import]:
        """Return what one statement imports, under the names that the project's modules have."""
        translated = (self.addons.translated(one, package) for one in imports_in(text, package))
        return list(filter(None, translated))

    def _translated(self, statement: tuple[str, str]) -> Request:
        bases: dict[str, list[str]] = {}
        for imported in self.imports_in(*statement):
            bases.setdefault(imported.base, []).extend(filter(None, [imported.name]))
        return self._request_for(list(bases.items()), 0)

    def _request_for(self, bases: list[tuple[str, list[str]]], level: int) -> Request:
        if len(bases) == 1:
            return self.request(*bases[0], level)
        modules = [base for base, _ in bases]
        return Request("", [], modules, list(map(self.target_of, modules)))

    def request(self, base: str, names: list[str], level: int = 0) -> Request:
        found = self.index.find(base) if base else None
        if found is None:
            return Request(base, names, [base], [self.target_of(base, level)] if base else [])
        # One string for each module makes links smaller in the cache, and quicker to compare.
        modules = [found.name]
        if found.folders and (
            names == ["*"] or not self.index.importable_in(base).isdisjoint(names)
        ):
            modules, reads = self._facts.tracked(self._modules_named, (base, *names))
            self._facts.reads |= reads
            return Request(base, names, modules, modules, reads)
        return Request(base, names, modules, modules)

    def loaded_base(self, base: str, loader: str) -> str:
        """A loader's path starts at the project, and so may lead through a source root."""
        if not loader.endswith(PATH_LOADERS) or self.index.find(base):
            return self.addons.own_name(base)
        parts = base.split(".")
        roots = [root.split(os.sep) for root in self._config.roots]
        skips = (n for n in range(1, len(parts)) for root in roots if parts[:n] == root[-n:])
        return ".".join(parts[next(skips, 0) :])

    def _modules_named(self, words: tuple[str, ...]) -> list[str]:
        base, *names = words
        names += self.taken_by_star(base) if names == ["*"] else ()
        return list(dict.fromkeys([self.module_of(base, name) for name in names]))

    def module_of(self, base: str, name: str) -> str:
        """Return the module that `from base import name` names."""
        if base and name in self.index.importable_in(base):
            submodule = self.index.find(f"{base}.{name}")
            if submodule and not self._package_names.is_rebound(submodule.name):
                return submodule.name
        return intern(base)

    def taken_by_star(self, package: str) -> list[str]:
        """Return the submodules that `from package import *` loads, by their last names."""
        listed = self._package_names.listed_submodules(package)
        return [name for name in listed if self.module_of(package, name) != package]

    def owned_name(self, base: str, name: str) -> str:
        """Return the dotted name that tells the layer of `from base import name`, if it has one.

        A layer may own a name that is no module, or is not written yet.
        """
        if base.partition(".")[0] in BUILT_IN:
            return ""
        is_rebound = name in self.index.importable_in(base) and self.module_of(base, name) == base
        return base if is_rebound or name in ("", "*") or not base else f"{base}.{name}"

    def target_of(self, module: str, level: int = 0) -> str:
        """Return a module of the project, a missing one, or a library's top-level name."""
        if not module or self.index.find(module):
            return module
        nearest = self.index.nearest(module)
        if nearest is None or not self.is_first_party(module, level):
            return intern(module.partition(".")[0])
        return module if nearest.folders else nearest.name

    def is_first_party(self, module: str, level: int = 0) -> bool:
        """Does an import that no layer owns lead into the project?"""
        top = self.index.find(module.partition(".")[0])
        if top is None or level or not self.yields_to_libraries(top):
            return top is not None
        return self.index.nearest(module) is not top

    def yields_to_libraries(self, top: Module) -> bool:
        """Python takes an installed package over a bare folder of its name, such as `alembic/`."""
        return not top.home and top.name not in self._config.top_packages

    def _find_packages_above(self, target: str) -> tuple[str, ...]:
        """Return the packages whose `__init__.py` runs on the way to a target."""
        package = target.rpartition(".")[0]
        if not package:
            return ()
        found = self.index.find(package)
        above: tuple[str, ...] = self.packages_above(package)
        return (*above, found.name) if found and found.home else above
