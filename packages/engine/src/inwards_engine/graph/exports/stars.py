"""Follow `from module import *`."""

from collections.abc import Callable, Iterator, Sequence

from inwards_engine.facts.kinds import SCRIPT, TYPE_ONLY
from inwards_engine.graph.exports.sketches import evident_names, listed_names
from inwards_engine.graph.model import Model


class Stars:
    """One check's view. Get it with `model.shared(Stars)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.of = model.facts.memo(self._find_stars)
        self.running = model.facts.memo(self._find_running)
        self._lists = model.facts.memo(self._find_lists)

    def _find_stars(self, module: str, skipped_kinds: int = 0) -> list[str]:
        """Return the modules that a module and its stub star-import, in order."""
        model = self._model
        requests = (
            model.resolver.statement(text, file.package)
            for file in model.index.files_of(module)
            for text, _, _, kind in model.facts.names_of(file).statements
            if text.endswith("*") and (not kind & skipped_kinds or file.path.endswith(".pyi"))
        )
        return [request.base for request in requests if request.base]

    def _find_running(self, module: str) -> list[str]:
        return self._find_stars(module, TYPE_ONLY | SCRIPT)

    def behind(
        self, origins: Sequence[str], name: str = "", of: Callable[[str], list[str]] | None = None
    ) -> Iterator[str]:
        """Yield what star imports of `origins` lead to, first the module whose names win.

        With a `name`, leave out those that would not pass it on. `of` may be `running`.
        """
        pending, seen = list(origins), set()
        while pending:
            if (origin := pending.pop()) not in seen:
                seen.add(origin)
                if not name or self.may_give(origin, name):
                    yield origin
                    pending += (of or self.of)(origin)

    def may_give(self, module: str, name: str) -> bool:
        """Would a star import of a module take the name, if the module has it?"""
        if lists := self._lists(module):
            return any(names is None or name in names for names in lists)
        model = self._model
        files = model.index.files_of(module)
        # An `__all__` that is imported, or set in a branch, may hold private names.
        return (
            not name.startswith("_")
            or not files
            or any("__all__" in model.facts.from_text(evident_names, file) for file in files)
        )

    def _find_lists(self, module: str) -> list[frozenset[str] | None]:
        facts, files = self._model.facts, self._model.index.files_of(module)
        has_list = any("__all__" in facts.names_of(file).names for file in files)
        return [facts.from_text(listed_names, file) for file in files] if has_list else []
