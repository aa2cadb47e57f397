"""The names that a module has while it is still loading."""

from collections.abc import Iterator, Mapping
from functools import cache

from inwards_engine.facts.definitions import defined_names
from inwards_engine.facts.kinds import LOAD
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_by
from inwards_engine.graph.exports.lookup import IMPLICIT, Exports
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File

# A module, and the number of the import statement that it has reached. None is its end.
Stage = tuple[str, int | None]
# By module and statement, the star imports that took from a module before it had all its names.
ShortStars = Mapping[str, Mapping[int, Stage]]


class PartialModules:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._exports = model.shared(Exports)
        self.source_of = cache(self._find_source)
        self._imported = model.facts.memo(self._find_imported)
        self._defined = model.facts.memo(self._find_defined)

    def _find_source(self, module: str) -> File | None:
        """Return the file that runs when a module is imported, unless it has been compiled."""
        index = self._model.index
        found = index.find(module)
        if not (found and found.home) or found.stem in index.listing(found.home).others:
            return None
        sources = (file for file in index.files_of(module) if file.path.endswith(".py"))
        return next((file for file in sources if not index.is_hidden(file)), None)

    def lacks_yet(self, stage: Stage, name: str, short_stars: ShortStars) -> bool:
        """Is it sure that a module lacks a name for now, and would have it in another order?"""
        module = stage[0]
        if self.surely_has(stage, name) or self._exports.lacks(module, name, is_type_only=False):
            return False
        if self._model.is_generated(f"{module}.{name}"):
            return False
        stages = []
        for other in self._suppliers(stage, name, short_stars):
            if self._plainly_has(other, name):
                return False
            stages.append(other)
        return not any(self._may_have(other, name, short_stars) for other in stages)

    def surely_has(self, stage: Stage, name: str) -> bool:
        # Python finds a submodule even while that is loading.
        is_given = name in IMPLICIT or name in self._model.index.importable_in(stage[0])
        return is_given or self._plainly_has(stage, name)

    def catches(self, module: str, number: int) -> bool:
        """Would a module go on after an ImportError in one of its statements?"""
        file = self.source_of(module)
        assert file
        if self._model.facts.statements_of(file)[number][2] == 1:
            return False
        from inwards_engine.graph.exports.guards import survives_failure

        _, line, column, _ = self._model.facts.of(file).statements[number]
        return self._model.facts.from_text(survives_failure, file, f"{line}:{column}")

    def _imports_before(self, stage: Stage) -> Iterator[tuple[int, str, File]]:
        if file := self.source_of(stage[0]):
            statements = self._model.facts.statements_of(file)[: stage[1]]
            for number, (text, _, _, kind) in enumerate(statements):
                if kind == LOAD:
                    yield number, text, file

    def _suppliers(self, stage: Stage, name: str, short_stars: ShortStars) -> Iterator[Stage]:
        """Yield a stage, and those that its star imports so far could take a name from."""
        stages, stars = [stage], self._model.shared(Stars)
        for module, reached in stages:
            yield module, reached
            for number, text, file in self._imports_before((module, reached)):
                if text.endswith("*"):
                    base = self._model.resolver.statement(text, file.package).base
                    origin = short_stars.get(module, {}).get(number, (base, None))
                    if origin not in stages and stars.may_give(base, name):
                        stages.append(origin)

    def _plainly_has(self, stage: Stage, name: str) -> bool:
        module, reached = stage
        number = self._imported(module).get(name)
        is_imported = number is not None and (reached is None or number < reached)
        return is_imported or (
            name in self._exports.defined(module) and name in self._defined(stage)
        )

    def _find_imported(self, module: str) -> dict[str, int]:
        """Return each name that a load-time import binds, with the first such one's number."""
        numbers: dict[str, int] = {}
        for number, text, file in reversed(list(self._imports_before((module, None)))):
            numbers.update(dict.fromkeys(bound_by(text, file.package), number))
        return numbers

    def _find_defined(self, stage: Stage) -> set[str]:
        module, reached = stage
        if reached is None or not (file := self.source_of(module)):
            return self._exports.defined(module)
        line = self._model.facts.of(file).statements[reached][1]
        return set(self._model.facts.from_text(_defined_above, file, str(line)).split())

    def _may_have(self, stage: Stage, name: str, short_stars: ShortStars) -> bool:
        module, reached = stage
        file = self.source_of(module)
        if not file or (reached is None and module not in short_stars):
            return not self._exports.lacks(module, name, is_type_only=False)
        number = "" if reached is None else str(reached)
        return self._model.facts.from_text(_may_bind_before, file, number, name)


def _defined_above(source: Source, line: str) -> str:
    return defined_names(source.text_above(int(line)))


def _may_bind_before(source: Source, number: str, name: str) -> bool:
    """May code other than an import bind a name before that statement, or else anywhere?"""
    from inwards_engine.graph.exports.surface import may_bind

    spans = source.statement_spans()
    if number:
        spans = spans[: int(number) + 1]
    starts = [0, *(end for _, end in spans)]
    pieces = [source.text[start:end] for start, (end, _) in zip(starts, spans, strict=False)]
    text = "pass".join([*pieces, "\n" if number else source.text[starts[-1] :]])
    return may_bind(source.with_text(text), name)
