"""The names that a package's `__init__.py` decides, for the resolver."""

import re

from inwards_engine.config.patterns import is_within
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_name, imports_in
from inwards_engine.facts.store import FactStore
from inwards_engine.tree.index import File, Index


class PackageNames:
    def __init__(self, index: Index, facts: FactStore) -> None:
        self._index = index
        self._facts = facts
        self.is_rebound = facts.memo(self._is_rebound)

    def listed_submodules(self, package: str) -> list[str]:
        """Return the names in `__all__` that are submodules, which a star import loads."""
        init = self._index.source_file_of(package)
        if not init or "__all__" not in self._facts.names_of(init).names:
            return []
        return sorted(self._index.importable_in(package) & self._listed_in(init))

    def _listed_in(self, file: File) -> frozenset[str]:
        from inwards_engine.graph.exports.sketches import listed_names

        return self._facts.from_text(listed_names, file) or frozenset()

    def _is_rebound(self, submodule: str) -> bool:
        """Does `__init__.py` certainly give a submodule's name to something else?

        Loading the submodule binds its name in the package, so the order of the two matters.
        """
        package, _, name = submodule.rpartition(".")
        if not (init := self._index.source_file_of(package)):
            return False
        facts = self._facts.names_of(init)
        is_defined = name in facts.names and name in facts.names.split()
        # What the last statement to touch the name made of it: the submodule, or something else.
        is_other: bool | None = None
        is_loaded = False
        for text, _, column, _ in facts.statements:
            for imported in imports_in(text, package) if name in text else ():
                if imported.base == package and imported.name == name:
                    return False
                if not is_loaded and is_within(imported.target, submodule):
                    is_loaded, is_other = True, False
                if column == 1 and (
                    bound_name(imported) == name
                    or (imported.name == "*" and self._offers(imported.base, name))
                ):
                    is_other = bool(imported.name) or imported.target != submodule
        if is_other is None:
            return is_defined and self._facts.from_text(_gives_a_value, init, name)
        return is_other

    def _offers(self, module: str, name: str) -> bool:
        file = self._index.source_file_of(module)
        names = self._facts.names_of(file).names.split() if file else []
        if not file or name not in names or name.startswith("_"):
            return False
        return "__all__" not in names or name in self._listed_in(file)


def _gives_a_value(source: Source, name: str) -> bool:
    """Tell a definition from a bare annotation, a placeholder, or a stand-in for the module."""
    word = re.escape(name)
    definition = rf"(?:(?:async )?def|class) {word}\b"
    assignment = rf"{word}(?::[^=\n]*+| )= (?!None\b|.*{word}\b)"
    return re.search(f"(?m)^(?:{definition}|{assignment})", source.text) is not None
