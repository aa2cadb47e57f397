"""A text search for the names that may lead to a blocking client.

If it finds nothing, a file is not parsed, and neither are those that its names come from. It
follows imports, and the words of the statements that define a name. It takes a class with all its
members as one, so no chain of attributes can lead further than it does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inwards_engine.config.patterns import top_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import bound_target
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.rules.code.blocking.clients import Clients
from inwards_engine.rules.code.blocking.definitions import (
    ANY_ATTRIBUTE,
    Definitions,
    definitions_in,
)


class _Name(NamedTuple):
    """A dotted name inside a module.

    With `may_be_helper`, a function or method that only uses a client counts too.
    """

    module: str
    dotted: str
    may_be_helper: bool


class _Statement(NamedTuple):
    module: str
    number: int
    may_be_helper: bool


_Step = _Name | _Statement
# The modules whose names one module has: itself, and those that it star-imports.
_Namespaces = list[tuple[str, Definitions]]
_CLIENT = _Name("", "", False)
_MAY_BLOCK = -1
# The first search reads hundreds of modules, which pays only if many files follow.
_UNFILTERED_FILES = 25
_NO_DEFINITIONS = Definitions(Source("", "", "", ""))


class TextFilter:
    """Get it with `model.shared(TextFilter)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._index = model.index
        self._clients = model.shared(Clients)
        self._definitions = model.facts.memo(self._read_definitions)
        # For each name, `_MAY_BLOCK` or else what was read to clear it. That is hundreds of files
        # for most names, so it is a number with a bit for each of `_reads`.
        self._verdicts: dict[_Step, int] = {_CLIENT: _MAY_BLOCK}
        self._reads: list[set[str]] = []
        self._namespaces: dict[str, tuple[_Namespaces, int]] = {}
        self._shared_bits: dict[int, int] = {}
        self._files_asked = 0

    def passes_file(self, source: Source) -> bool:
        """May a file make a blocking call, itself or through a helper?"""
        self._files_asked += 1
        if self._files_asked <= _UNFILTERED_FILES or self._clients.may_lead_to(source.module):
            return True
        own = definitions_in(source.path, source.module, source.package, source.text)
        stars = [imported.base for imported in own.imports.get("*", ())]
        namespaces = [(source.module, own), *self._starred(stars)]
        # The names of the file's own definitions are all among those that it mentions.
        names = self._mentioned(own.all_names(), namespaces, True)
        return self._may_block(
            n for n in names if isinstance(n, _Name) or n.module != source.module
        )

    def _may_block(self, names: Iterable[_Step]) -> bool:
        bits = 0
        for name in set(names):
            bits |= self._verdicts[name] if name in self._verdicts else self._search(name)
            if bits == _MAY_BLOCK:
                return True
        digits, position = bin(bits), 1
        while (position := digits.find("1", position + 1)) > 0:
            self._model.facts.reads |= self._reads[len(digits) - 1 - position]
        return False

    def _search(self, start: _Step) -> int:
        """Give a verdict to every name on the way, so that no search takes a step twice.

        Names that lead to each other get theirs together, as in Gabow's search for components.
        """
        verdicts = self._verdicts
        # The names without a verdict, and for each group of them where it starts and its reads.
        waiting: dict[_Step, int] = {}
        starts, bits = [-1], [0]
        path = [(-2, iter([start]))]
        while path:
            place, sources = path[-1]
            for source in sources:
                if source in verdicts:
                    bits[-1] |= verdicts[source]
                elif source in waiting:
                    while starts[-1] > waiting[source]:
                        starts.pop()
                        inner = bits.pop()
                        bits[-1] |= inner
                else:
                    starts.append(waiting.setdefault(source, len(waiting)))
                    bits.append(self._namespaces_of(source.module)[1])
                    path.append((starts[-1], self._sources(source)))
                    break
                if bits[-1] == _MAY_BLOCK:
                    verdicts.update(dict.fromkeys(waiting, _MAY_BLOCK))
                    return _MAY_BLOCK
            else:
                path.pop()
                if starts[-1] == place:
                    starts.pop()
                    cleared = bits.pop()
                    # Equal numbers that are one object take the memory of one.
                    cleared = self._shared_bits.setdefault(cleared, cleared)
                    while len(waiting) > place:
                        verdicts[waiting.popitem()[0]] = cleared
                    bits[-1] |= cleared
        return verdicts[start]

    def _sources(self, step: _Step) -> Iterator[_Step]:
        """Yield what a name or statement may take its value from, or use when it is called."""
        module, may_be_helper = step.module, step.may_be_helper
        namespaces = self._namespaces_of(module)[0]
        if isinstance(step, _Statement):
            own = namespaces[0][1]
            yield from self._mentioned(own.of_values(step.number), namespaces, may_be_helper)
            if may_be_helper:
                yield from self._mentioned(own.of_calls(step.number), namespaces, False)
            return
        root, _, rest = step.dotted.partition(".")
        if root == ANY_ATTRIBUTE:
            yield _CLIENT
        yield from self._inside(f"{module}.{root}", rest, may_be_helper)
        yield from self._found(step.dotted, namespaces, may_be_helper)

    def _mentioned(
        self, names: set[str], namespaces: _Namespaces, may_be_helper: bool
    ) -> Iterator[_Step]:
        # A pattern may name a built-in.
        if self._clients.has_patterns and any(map(self._clients.may_lead_to, names)):
            yield _CLIENT
        own, has_stars = namespaces[0][1], len(namespaces) > 1
        for name in names:
            if has_stars or top_of(name) in own:
                yield from self._found(name, namespaces, may_be_helper)

    def _found(self, dotted: str, namespaces: _Namespaces, may_be_helper: bool) -> Iterator[_Step]:
        """Yield each definition or import that may bind the start of a name."""
        root, dot, rest = dotted.partition(".")
        for home, definitions in namespaces:
            if definitions is _NO_DEFINITIONS or root in definitions.binding:
                yield from self._if_client(f"{home}.{dotted}")
            for number in definitions.binding.get(root, ()):
                yield _Statement(home, number, may_be_helper)
            for imported in definitions.imports.get(root, ()):
                if imported.name:
                    yield from self._inside(
                        imported.base, imported.name + dot + rest, may_be_helper
                    )
                else:
                    yield from self._inside(bound_target(imported), rest, may_be_helper)

    def _inside(self, module: str, dotted: str, may_be_helper: bool) -> Iterator[_Step]:
        yield from self._if_client(f"{module}.{dotted}")
        if dotted and self._index.find(module):
            yield _Name(module, dotted, may_be_helper)

    def _if_client(self, name: str) -> list[_Step]:
        return [_CLIENT] if self._clients.may_lead_to(name.rstrip("." + ANY_ATTRIBUTE)) else []

    def _namespaces_of(self, module: str) -> tuple[_Namespaces, int]:
        """Also return the bit that stands for what was read."""
        if module not in self._namespaces:
            found, reads = self._model.facts.tracked(self._starred, (module,))
            self._namespaces[module] = found, 1 << len(self._reads)
            self._reads.append(reads)
        return self._namespaces[module]

    def _starred(self, origins: Iterable[str]) -> _Namespaces:
        behind = self._model.shared(Stars).behind(list(origins))
        return [(module, self._definitions(module)) for module in behind]

    def _read_definitions(self, module: str) -> Definitions:
        for file in self._index.files_of(module)[:1]:
            text = self._model.source(file).text
            return definitions_in(file.path, file.module, file.package, text)
        return _NO_DEFINITIONS
