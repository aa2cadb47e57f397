"""Tell code from strings and comments, in any Python from 3.8 on, finished or not.

This is the only lexer. Everything else in the scanner reads the code that it leaves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

Spans = list[tuple[int, int]]

# A one-quote string that is left open ends with its line. A triple quote that is left open
# matches as such a string too, so the code below it is still read.
# The first branch is the second again, for the many strings that escape no quote: `re` runs
# through `[^"]` several times faster than through a set.
_STRING = (
    r'"(?:""[^"]*+(?:(?<!\\)"(?!"")[^"]*+)*+(?<!\\)"""'
    r'|""(?:[^"\\]++|\\.|"(?!""))*+"""'
    r'|[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?)'
)
_LITERAL = re.compile(
    _STRING + "|" + _STRING.replace('"', "'") + r"|#[^\n]*+|\\.", re.DOTALL
).search
_FORMAT_PREFIXES = frozenset({"f", "t", "fr", "rf", "tr", "rt"})
_TEXT_STOP = r"""[\\{}\n"']"""
_FIELD_STOP = r"""[][(){}:"'#]|\bimport\b"""
# CPython's own limit on nested f-strings.
_MAX_NESTING = 150


class _UnfinishedError(Exception):
    """An f-string does not close, so it is read as a plain string. Holds where reading stopped."""


def literal_spans(text: str, end: int, position: int = 0) -> Spans:
    """List the strings, comments and backslash continuations that start before `end`.

    The fields of an f-string or t-string are code. A span is a comment if it starts with `#`.
    """
    spans: Spans = []
    unfinished_until = 0
    while (found := _LITERAL(text, position)) and found.start() < end:
        start, position = span = found.span()
        if (
            text[start - 1] in "fFtTrR"
            and start >= unfinished_until
            and _has_fields(text, start, position)
        ):
            count = len(spans)
            try:
                position = _FormatString(text, start, spans, 0).read()
                continue
            except _UnfinishedError as error:
                del spans[count:]
                # Trying each string in that stretch again would take quadratic time.
                unfinished_until = error.args[0]
        spans.append(span)
    return spans


def blanked(text: str, end: int, known: str = "") -> str:
    """Return `text[:end]` with spaces in place of its literals, so that offsets still hold.

    `known` is an earlier result for the same text, to go on from.
    """
    pieces = [known]
    position = len(known)
    for start, stop in literal_spans(text, end, position):
        pieces.append(text[position:start].ljust(stop - position))
        position = stop
    pieces.append(text[position:end])
    return "".join(pieces)


def word_starts(text: str, word: str) -> Iterator[int]:
    """Yield where a word stands by itself. This is several times faster than `\\b` in `re`."""
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if "_" not in neighbours and not any(map(str.isalnum, neighbours)):
            yield start


def matches_at(pattern: str, text: str, *words: str) -> list[re.Match[str]]:
    """Return what a pattern matches from each place where one of some words stands."""
    starts = sorted(start for word in words for start in word_starts(text, word))
    return list(filter(None, (re.compile(pattern).match(text, start) for start in starts)))


def _prefix(text: str, quote: int) -> str:
    start = quote
    while start and quote - start < 3 and (text[start - 1].isalnum() or text[start - 1] == "_"):
        start -= 1
    return text[start:quote].lower()


def _has_fields(text: str, start: int, end: int) -> bool:
    return (
        text[start] in "\"'"
        and text.find("{", start, end) >= 0
        and _prefix(text, start) in _FORMAT_PREFIXES
    )


class _FormatString:
    """Reads one f-string or t-string as PEP 701 defines them."""

    __slots__ = ("depth", "is_raw", "quote", "spans", "start", "text")

    def __init__(self, text: str, start: int, spans: Spans, depth: int) -> None:
        self.text = text
        self.start = start
        self.spans = spans
        self.depth = depth
        mark = text[start]
        self.quote = mark * 3 if text.startswith(mark * 3, start) else mark
        self.is_raw = "r" in _prefix(text, start)

    def read(self) -> int:
        """Add the spans of the literal parts, and return where the string ends."""
        end = self._read_text(self.start + len(self.quote), in_spec=False)
        self.spans.append((self.start, end))
        return end

    def _read_text(self, position: int, in_spec: bool) -> int:
        text = self.text
        next_stop = re.compile(_TEXT_STOP).search
        while stop := next_stop(text, position):
            mark, position = stop[0], stop.end()
            if mark == "\\":
                if not self.is_raw and text.startswith("N{", position):
                    position = max(position, text.find("}", position, position + 100) + 1)
                elif not text.startswith(("{", "}"), position):
                    position += 1
            elif mark == "{":
                if not in_spec and text.startswith("{", position):
                    position += 1
                else:
                    self.spans.append((self.start, position))
                    position = self._read_field(position)
            elif mark == "}":
                if in_spec:
                    return position
            elif mark == "\n":
                if len(self.quote) == 1 and not in_spec:
                    break
            elif text.startswith(self.quote, position - 1):
                if in_spec:
                    break
                return position - 1 + len(self.quote)
        raise _UnfinishedError(position)

    def _read_field(self, position: int) -> int:
        self.depth += 1
        text = self.text
        next_stop = re.compile(_FIELD_STOP).search
        brackets = 0
        while self.depth <= _MAX_NESTING and (stop := next_stop(text, position)):
            mark, (start, position) = stop[0], stop.span()
            if mark in "([{":
                brackets += 1
            elif mark in "\"'#":
                position = self._read_inner_literal(start)
            elif mark == "import":
                break  # no expression holds that word, so the field was left open
            elif brackets:
                brackets -= mark != ":"
            elif mark in ":}":
                self.start = start
                end = position if mark == "}" else self._read_text(position, in_spec=True)
                self.depth -= 1
                return end
        raise _UnfinishedError(position)

    def _read_inner_literal(self, start: int) -> int:
        found = _LITERAL(self.text, start)
        assert found
        if _has_fields(self.text, start, found.end()):
            return _FormatString(self.text, start, self.spans, self.depth).read()
        self.spans.append(found.span())
        return found.end()
