"""Cut a long file at its top-level definitions, so that one name costs the parse of one part."""

import re
from bisect import bisect
from typing import NamedTuple

from inwards_engine.facts.literals import blanked

# An unindented function or class, with its decorators. A wrong cut shows as a syntax error.
_BODY = r".*+(?:\n(?![^\s)]).*+)*+"
_DEFINITION = re.compile(rf"\n(?:@{_BODY}\n)*+(?:async ++)?(?:def|class) ++(\w++){_BODY}")
_GLOBALS = re.compile(r"global\s[\w \t,]*+").findall
_WORDS = re.compile(r"\w++|\*").findall


class Part(NamedTuple):
    """A span of bytes that starts at the margin of a row."""

    start: int
    end: int
    row: int
    end_row: int


class Parts:
    def __init__(self, text: str) -> None:
        self._parts: list[Part] = []
        self._binding: dict[str, list[Part]] = {}
        code, position = blanked(text, len(text)), 0
        for found in _DEFINITION.finditer(code):
            start, end = found.start() + 1, found.end() + 1
            self._add(text[position:start], _WORDS(code, position, start))
            self._add(text[start:end], [found[1], *_WORDS(" ".join(_GLOBALS(found[0])))])
            position = end
        self._add(text[position:], _WORDS(code, position))

    def _add(self, text: str, names: list[str]) -> None:
        if text:
            start, row = (self._parts[-1].end, self._parts[-1].end_row) if self._parts else (0, 0)
            end = start + len(text.encode(errors="replace"))
            self._parts.append(part := Part(start, end, row, row + text.count("\n")))
            for name in set(names):
                self._binding.setdefault(name, []).append(part)

    def binding(self, name: str) -> list[Part]:
        """Return those that may bind a top-level name, or else the first."""
        return self._binding.get(name) or self._parts[:1]

    def at(self, offset: int) -> Part:
        return self._parts[bisect(self._parts, (offset + 1,)) - 1]
