"""Which blocks enclose a place in a file, worked out from indentation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

_LINE = re.compile(
    r"(?:[ \t]*+\f)*+([ \t]*+)(?:async[ \t]++)?"
    r"((?:def|class|if|elif|else|try|except|finally|for|while|with|match|case)\b)?"
).match
# CPython's own limit on nested brackets.
MAX_BRACKETS = 200
# These never start a line of an expression.
_STATEMENT_KEYWORDS = ("def", "class", "try", "except", "finally", "while", "with", "elif")


class Header:
    """The first line of a compound statement's clause."""

    __slots__ = ("after_keyword", "indent", "keyword", "start")

    def __init__(self, line: re.Match[str]) -> None:
        self.start = line.start()
        self.indent = len(line[1])
        self.keyword = line[2]
        self.after_keyword = line.end()


class Outline:
    """Answers from code whose literals are blanked."""

    __slots__ = ("_above", "_latest", "code")

    def __init__(self, code: str) -> None:
        self.code = code
        self._above: dict[tuple[int, int], Header | None] = {}
        # By limit, the line that was last asked about.
        self._latest: dict[int, int] = {}

    def line_start(self, position: int) -> int:
        return self.code.rfind("\n", 0, position) + 1

    def headers(self, position: int) -> Iterator[Header]:
        """Yield the clauses round `position`, innermost first, one on its own line included."""
        start = self.line_start(position)
        unopened = 0 if self.code[start:position].isspace() else self.unopened(start, position)
        while unopened > 0 and start:
            end, start = start, self.line_start(start - 1)
            unopened += self.unopened(start, end)
        line = _LINE(self.code, start)
        assert line
        header = Header(line) if line[2] else self._header_above(start, len(line[1]))
        while header:
            yield header
            header = self._header_above(header.start, header.indent)

    def earlier_branches(self, header: Header) -> Iterator[Header]:
        """Yield the `elif` and `if` clauses that come before an `elif` or `else`."""
        while header.keyword in ("elif", "else"):
            above = self._header_above(header.start, header.indent + 1)
            if above is None or above.keyword not in ("if", "elif"):
                return
            header = above
            yield header

    def first_clause(self, header: Header) -> Header:
        """Return the clause that opens a header's statement, as a `try` does for an `except`."""
        while header.keyword in ("elif", "else", "except", "finally") and (
            above := self._header_above(header.start, header.indent + 1)
        ):
            header = above
        return header

    def _header_above(self, start: int, limit: int) -> Header | None:
        """Return the nearest header above a line that is indented less than `limit`."""
        if not limit:
            return None
        if (start, limit) not in self._above:
            # A search ends where the last one began, so a long block is read only once.
            latest = self._latest.get(limit, 0)
            floor = latest if latest <= start else 0
            found = self._last_header(floor, start, limit)
            self._above[start, limit] = found or self._above.get((floor, limit))
            self._latest[limit] = start
        return self._above[start, limit]

    def _last_header(self, floor: int, start: int, limit: int) -> Header | None:
        code, cursor = self.code, start
        while cursor > floor:
            shallow = _last_shallow_line(limit)(code, floor, cursor)
            cursor = shallow.end() if shallow else floor
            line = _LINE(code, cursor)
            # The `if` or `for` of an expression stands inside brackets.
            if (
                line
                and line[2]
                and len(line[1]) < limit
                and (line[2] in _STATEMENT_KEYWORDS or self.unopened(cursor, start) <= 0)
            ):
                return Header(line)
        return None

    def unopened(self, start: int, end: int) -> int:
        """Count the brackets that close in a span but opened before it."""
        between = self.code[start:end]
        count = between.count
        return count(")") + count("]") + count("}") - count("(") - count("[") - count("{")

    def items(self, start: int, separators: str = ",", until: str = "") -> list[tuple[int, int]]:
        """Split at the `separators` outside brackets, up to a closing bracket or an `until`."""
        spans = []
        depth = 0
        for found in re.compile(r"[][(){},;:\n]|\Z").finditer(self.code, start):
            mark = found[0]
            if not mark or depth > MAX_BRACKETS or (not depth and mark in ")]}" + until):
                spans.append((start, found.start()))
                break
            if mark in "([{":
                depth += 1
            elif mark in ")]}":
                depth -= 1
            elif not depth and mark in separators:
                spans.append((start, found.start()))
                start = found.end()
        return spans


@lru_cache
def _last_shallow_line(limit: int) -> Callable[[str, int, int], re.Match[str] | None]:
    """`.*` jumps to the end and backtracks, which is how `re` searches backwards."""
    return re.compile(rf"(?s:.*)\n(?! {{{limit}}}| *+$)", re.MULTILINE).match
