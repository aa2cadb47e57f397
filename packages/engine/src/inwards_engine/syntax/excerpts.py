"""Cut a file down to the statements that mention some names, so that little has to be parsed.

The headers of the blocks round each statement are kept too, so an excerpt has the file's scopes.
"""

import re
from bisect import bisect, bisect_left
from collections.abc import Collection, Iterator, Sequence

from inwards_engine.facts.literals import word_starts
from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import normalised
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node

Span = tuple[int, int]

# Dense code makes a tree of a hundred times its size.
MAX_PARSED = 2_000_000
# A clause this short takes longer to cut down than to parse.
_SHORT = 150
# Python refuses deeper indentation.
_MAX_DEPTH = 100
_HEADER = re.compile(
    r"\s*+(?:async\s++)?(?:(?:def|class)\s++(\w++)|(?:if|elif|else|try|except|finally|for|while|with)\b)"
).match
_LATER_CLAUSE = re.compile(r"\s*+(?:elif|else|except|finally)\b").match
_DECORATOR = re.compile(r"\s*+@").match
_BLOCK = re.compile(r":[ \t]*+\n(?:[ \t\f]*+\n)*+([ \t]++)").match
_EMPTY_BODY = " pass\n"


class Excerpt:
    """Some spans of a file as a `module`, whose names are spelt as Python binds them."""

    __slots__ = ("_offsets", "_starts", "module")

    def __init__(self, source: Source, spans: list[Span], odd_names: list[Span]) -> None:
        # Where each piece starts, in the excerpt's bytes and in the file's characters.
        self._offsets: list[int] = []
        self._starts: list[int] = []
        pieces = []
        offset = 0
        for start, piece in _pieces(source.text, spans, odd_names):
            self._offsets.append(offset)
            self._starts.append(start)
            pieces.append(piece)
            offset += len(piece.encode(errors="replace"))
        self.module = Module(source.path, source.module, source.package, "".join(pieces))

    def span_of(self, node: Node) -> Span:
        """Return where a node stands in the file's text."""
        return self._in_file(node.start), self._in_file(node.end - 1) + 1

    def _in_file(self, offset: int) -> int:
        piece = bisect(self._offsets, offset) - 1
        first, module = self._offsets[piece], self.module
        if len(module.data) == len(module.text):
            return self._starts[piece] + offset - first
        return self._starts[piece] + len(module.data[first:offset].decode(errors="ignore"))


def _pieces(text: str, spans: list[Span], odd_names: list[Span]) -> Iterator[tuple[int, str]]:
    """An empty span stands for a body that is left out."""
    for start, end in spans:
        if start == end:
            yield start, _EMPTY_BODY
        inside = odd_names[bisect_left(odd_names, (start,)) : bisect_left(odd_names, (end,))]
        for first, last in inside:
            yield start, text[start:first]
            yield first, normalised(text[first:last])
            start = last
        yield start, text[start:end]


class Cutter:
    """Makes the excerpts of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._code = code = source.code_until(len(source.text))
        self._outline = Outline(code)
        self._found: dict[str, list[int]] = {}
        self._statements: dict[int, list[int]] = {}
        words = () if code.isascii() else re.finditer(r"\b\w*[^\x00-\x7f]\w*+", code)
        self._odd_names = [word.span() for word in words if normalised(word[0]) != word[0]]
        self._whole: Excerpt | None = None
        self._uses: list[int] = []
        self._bindings: Sequence[int] = []

    def excerpt(self, spans: list[Span]) -> Excerpt:
        return Excerpt(self._source, spans, self._odd_names)

    def whole(self) -> Excerpt:
        self._whole = self._whole or self.excerpt([(0, len(self._code))])
        return self._whole

    def spans(
        self, used: Collection[str], attributes: Collection[str], bound: Collection[str]
    ) -> list[Span]:
        """Return the statements with a use of some names, or any mention of some attributes.

        Add those that may bind the `bound` names, in the scopes that these statements can see.
        """
        code = self._code
        uses = [start for start, _ in self._odd_names]
        uses += [start for name in attributes for start in self._find(name)]
        for name in used:
            uses += [s for s in self._find(name) if not code.endswith((".", "def "), 0, s)]
        bindings: list[int] = []
        if uses:
            declared = self._declared() if bound else set()
            for name in bound:
                starts = [s for s in self._find(name) if self._may_bind(s, s + len(name))]
                (uses if name in declared else bindings).extend(starts)
        self._uses, self._bindings = sorted(uses), sorted(uses + bindings)
        return list(self._in_block(0, len(code), "", 0))

    def module_level(self) -> list[Span]:
        """Return all but the bodies of functions and classes, unless they say `global`."""
        self._uses, self._bindings = self._find("global"), range(len(self._code))
        return list(self._in_block(0, len(self._code), "", 0))

    def _find(self, name: str) -> list[int]:
        if name not in self._found:
            self._found[name] = list(word_starts(self._code, name))
        return self._found[name]

    def _may_bind(self, start: int, end: int) -> bool:
        code = self._code
        if code.startswith(("(", "[", "."), end):
            before = code[max(start - 20, 0) : start].rstrip()
            return before.endswith(("def", "class", "type", "import"))
        return code[start - 1 : start] != "."

    def _declared(self) -> set[str]:
        """Return the names that some function binds outside itself."""
        code = self._code
        starts = self._find("global") + self._find("nonlocal")
        listed = (re.compile(r"[\w \t,]*+").match(code, start) for start in starts)
        return {name for found in listed if found for name in re.findall(r"\w+", found[0])}

    def _in_block(self, start: int, end: int, indent: str, depth: int) -> Iterator[Span]:
        if start not in self._statements:
            lines = re.compile(rf"\n\f?{indent}[^\s)\]}}]").finditer(self._code, start, end)
            self._statements[start] = [start, *(line.start() + 1 for line in lines), end]
        starts = self._statements[start]
        done = start
        while (mention := _first_between(self._bindings, done, end)) is not None:
            clauses = self._clauses_round(starts, bisect(starts, mention) - 1)
            done = clauses[-1]
            if self._matters(clauses[0], clauses[-2], done):
                for number in range(1, len(clauses)):
                    yield from self._in_clause(clauses[number - 1], clauses[number], depth)

    def _clauses_round(self, starts: list[int], line: int) -> list[int]:
        """Return where each clause or decorator of a statement starts, and where it ends."""
        code = self._code

        def goes_on(index: int) -> bool:
            start = starts[index]
            is_later = _LATER_CLAUSE(code, start) or _DECORATOR(code, starts[index - 1])
            return bool(is_later) or self._is_in_brackets(start)

        first, last = line, line + 1
        while first and goes_on(first):
            first -= 1
        while last < len(starts) - 1 and goes_on(last):
            last += 1
        later = [start for start in starts[first + 1 : last] if not self._is_in_brackets(start)]
        return [starts[first], *later, starts[last]]

    def _is_in_brackets(self, start: int) -> bool:
        """Tell the usual cases. A wrong no cuts a statement in two, and shows as a syntax error."""
        code = self._code
        is_open = code[max(start - 200, 0) : start].rstrip().endswith((",", "(", "[", "{"))
        return is_open and not code[start : start + 100].lstrip().startswith(("def ", "class "))

    def _matters(self, start: int, last_clause: int, end: int) -> bool:
        """What a function or class binds is of no use outside it, but for its own name."""
        header = _HEADER(self._code, last_clause, end)
        if not header or not header[1] or _first_between(self._uses, start, end) is not None:
            return True
        return _first_between(self._bindings, *header.span(1)) is not None

    def _in_clause(self, start: int, end: int, depth: int) -> Iterator[Span]:
        code = self._code
        header = _HEADER(code, start, end) if end - start > _SHORT and depth < _MAX_DEPTH else None
        block = header and _BLOCK(code, self._outline.items(header.end(), "", until=":")[0][1], end)
        if not header or not block:
            yield start, end
            return
        is_closed = header[1] and _first_between(self._uses, block.start(), end) is None
        inner = [] if is_closed else list(self._in_block(block.start(1), end, block[1], depth + 1))
        colon = block.start() + 1
        yield start, colon
        yield (colon, code.index("\n", colon) + 1) if inner else (colon, colon)
        yield from inner


def _first_between(positions: Sequence[int], start: int, end: int) -> int | None:
    index = bisect_left(positions, start)
    return positions[index] if index < len(positions) and positions[index] < end else None
