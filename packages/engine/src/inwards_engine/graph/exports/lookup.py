"""Can `from module import name` succeed?"""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from inwards_engine.config.patterns import is_test, is_within, lineage, top_of
from inwards_engine.facts.cache import MENTIONS
from inwards_engine.facts.definitions import DELETED
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_by, normalised, requested_by
from inwards_engine.graph.exports.sketches import evident_names, running_names, writes_to_callers
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.graph.resolver import Request
from inwards_engine.tree.index import File

if TYPE_CHECKING:
    from inwards_engine.graph.exports.surface import Surface

# What the import system gives every module.
IMPLICIT = frozenset(dir(ModuleType)).union(
    "__annotate__ __annotations__ __builtins__ __cached__ __file__ __loader__ __name__ "
    "__package__ __path__ __spec__".split()
)

# These Django libraries make a class for a model, and put it in the model's module.
_COMPANIONS = {
    "simple_history": r"Historical([^_]++)\w*+",
    "pghistory": r"(\w+)Event",
    "parler": r"(\w+)Translation",
    "hvad": r"(\w+)Translation",
}
# After searching for this many words, indexing them all is cheaper.
_FEW_WORDS = 30
_MANY_MODULES = 20

Value = TypeVar("Value")


class Exports:
    """One check's view. Get it with `model.shared(Exports)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._index = model.index
        self.defined = model.facts.memo(self._defined)
        self._defined_at_least = model.facts.memo(self._find_defined_at_least)
        self._imported = model.facts.memo(self._find_imported)
        self._lacks = model.facts.memo(self._find_lack)
        self._stars = model.shared(Stars)
        self._mentions: dict[str, list[File]] = {}
        self.definers = model.facts.memo(self._find_definers)
        self.is_for_type_checkers = model.facts.memo(self._is_for_type_checkers)
        self._writers: dict[str, list[File]] = {}

    def _defined(self, module: str) -> set[str]:
        """Return the names that a module plainly defines."""
        files = self._index.files_of(module)
        return set(" ".join([self._model.facts.names_of(file).names for file in files]).split())

    def _find_defined_at_least(self, module: str) -> set[str]:
        """Like `defined`, but a new function in a module leaves its importers' results standing."""
        files = self._index.files_of(module)
        return set(" ".join(map(self._model.facts.least_names_of, files)).split())

    def _find_imported(self, module: str) -> set[str]:
        """Return the names that a module's unindented `from` imports bind."""
        names: set[str] = set()
        for file in self._index.files_of(module):
            for text, _, column, _ in self._model.facts.names_of(file).statements:
                # `from . import x` in a package needs `x`, and so is no proof of it.
                is_from = column == 1 and text.startswith("from")
                if is_from and self._model.resolver.statement(text, file.package).base != module:
                    names.update(bound_by(text, file.package))
        return names.difference(n[1:] for n in self.defined(module) if n[0] == DELETED)

    def shows(self, module: str, name: str) -> bool:
        """Does a module, or one that it star-imports, evidently bind a name?"""
        modules = chain([module], self._stars.behind(self._stars.of(module), name))
        return any(name in names for m in modules for names in self._read(evident_names, m))

    def may_lack_any(self, request: Request, is_type_only: bool) -> bool:
        """Does a statement take a name that its module of the project may lack?"""
        base, names = request.base, request.names
        if not names or base not in request.modules or not (base and self._index.find(base)):
            return False
        defined = self._defined_at_least(base)
        return not defined.issuperset(names) and any(
            name not in defined and name != "*" and self.lacks(base, name, is_type_only)
            for name in names
        )

    def lacks(self, module: str, name: str, is_type_only: bool = True) -> bool:
        """Is it sure that a module of the project, left to itself, has no such name?

        A type checker also sees annotations, and the branches that an import does not run.
        """
        return self._lacks((module, name, is_type_only))

    def _find_lack(self, wanted: tuple[str, str, bool]) -> bool:
        module, name, is_type_only = wanted
        is_given = name in IMPLICIT or "__getattr__" in self.defined(module)
        return not (is_given or self._supplies(module, name, is_type_only))

    def _find_definers(self, name: str) -> list[str]:
        """Return the modules that plainly define a name."""
        facts, word = self._model.facts, f" {name} "

        def among(files: list[File]) -> list[str]:
            return [file.module for file in files if word in f" {facts.names_of(file).names} "]

        # The note that `_mentioning` makes stands for thousands of reads.
        return facts.tracked(among, self._mentioning(name))[0]

    def _mentioning(self, word: str) -> list[File]:
        model = self._model
        model.facts.reads.update((MENTIONS, MENTIONS + word))
        if len(self._mentions) >= _FEW_WORDS:
            return model.shared(_files_by_word).get(word, [])
        if word not in self._mentions:
            self._mentions[word] = model.mentioning(word)
        return self._mentions[word]

    def offered(self, module: str) -> set[str]:
        """Return the names to suggest from a module: its own, its re-exports and its submodules."""
        names = self._imported(module).union(self.defined(module), self._index.members(module))
        for origin in self._stars.of(module):
            names.update(n for n in self.defined(origin) if self._stars.may_give(origin, n))
        return set(filter(str.isidentifier, names))

    def _supplies(self, module: str, name: str, is_type_only: bool) -> bool:
        if self._plainly_has(module, name):
            return True
        modules = [module]
        stars_of = self._stars.of if is_type_only else self._stars.running
        evident = evident_names if is_type_only else running_names

        # Most names come straight from the module that defines them. No other `__all__` matters.
        for origin in stars_of(module):
            if name in self._defined_at_least(origin) and self._stars.may_give(origin, name):
                return True

        def surfaces(modules: list[str]) -> Iterator["Surface"]:
            from inwards_engine.graph.exports.surface import running_surface_of, surface_of

            read = surface_of if is_type_only else running_surface_of
            return (surface for m in modules for surface in self._read(read, m))

        for origin in self._stars.behind(stars_of(module), name, stars_of):
            if self._plainly_has(origin, name):
                return True
            modules.append(origin)
            # A package with so much behind it often loads its names lazily, which is told sooner.
            if len(modules) == _MANY_MODULES and any(s.is_open for s in surfaces([module])):
                return True
        return (
            any(name in names for m in modules for names in self._read(evident, m))
            or any(surface.may_have(name, is_type_only) for surface in surfaces(modules))
            or any(map(self._is_filled_by_helper, surfaces(modules)))
        )

    def _plainly_has(self, module: str, name: str) -> bool:
        return (
            name in self.defined(module)
            or name in self._imported(module)
            or self._is_out_of_sight(module, name)
        )

    def _is_filled_by_helper(self, surface: "Surface") -> bool:
        """Does a decorator or call from the project write to the module that uses it?"""
        homes = filter(None, map(self._index.nearest, surface.helpers))
        return any(any(self._read(writes_to_callers, home.name)) for home in homes)

    def _is_out_of_sight(self, module: str, name: str) -> bool:
        """Is the name a submodule, or does the module lack a text that would show it?"""
        found, target = self._index.find(module), f"{module}.{name}"
        if found is None or self._index.find(target):
            return True
        is_generated = self._model.is_generated
        if is_generated(module) or (found.folders and is_generated(target)):
            return True
        # A compiled module may have any name, whatever its stub says.
        return self._index.is_compiled(found)

    def _read(self, read: Callable[[Source], Value], module: str) -> list[Value]:
        return [self._model.facts.from_text(read, file) for file in self._index.files_of(module)]

    def is_added(self, module: str, name: str, importer: File) -> bool:
        """May other code give the module that name? A test does so for itself alone."""
        from inwards_engine.graph.exports.injection import into_module

        if module not in self._writers:
            self._writers[module] = list(self._holders(module))
        above = [file for package in lineage(module) for file in self._index.files_of(package)]
        files = [importer, *above, *self._writers[module]]
        added = (self._model.facts.from_text(into_module, file, module) for file in files)
        return any(name in names for names in added) or self._is_companion(module, name)

    def _is_companion(self, module: str, name: str) -> bool:
        """May a library make the name for one of the module's classes? Any base can ask it to."""
        return any(
            top_of(imported) == library
            for library, pattern in _COMPANIONS.items()
            if (found := re.fullmatch(pattern, name)) and not self.lacks(module, found[1])
            for file in self._mentioning(library)
            for imported in self._model.graph.modules_named(file)
        )

    def _is_for_type_checkers(self, module: str) -> bool:
        """Is a module imported, but never by a statement that runs?"""
        kinds = 0
        for other in self._mentioning(module.rpartition(".")[2]):
            for target, kind in self._model.graph.read_links(other).items():
                if is_within(target, module):
                    kinds |= kind
        return kinds == TYPE_ONLY

    def _holders(self, module: str) -> Iterator[File]:
        """Yield the files, tests aside, that import the module itself and not names from it."""
        package, _, last = module.rpartition(".")
        for file in self._model.facts.importing(last, self._mentioning(last)):
            statements = () if is_test(file.module) else self._model.facts.of(file).statements
            if any(
                (base == package and last in names) if names else module in lineage(base)
                for text, _, _, _ in statements
                if last in text.partition("import")[2]
                for base, names in requested_by(text, file.package)[1]
            ):
                yield file


def _files_by_word(model: Model) -> dict[str, list[File]]:
    files: dict[str, list[File]] = {}
    model.facts.refresh(model.files)
    for file in model.files:
        facts = model.facts.of(file)
        text = " ".join([facts.names, *(text for text, _, _, _ in facts.statements)])
        for word in set(re.findall(r"\w+", normalised(text))):
            files.setdefault(word, []).append(file)
    return files
