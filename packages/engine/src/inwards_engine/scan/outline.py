"""Which blocks enclose a place in a file, worked out from indentation."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LINE = re.compile(
    r"(?:[ \t]*+\f)*+([ \t]*+)(?:async[ \t]++)?"
    r"((?:def|class|if|elif|else|try|except|finally|for|while|with|match|case)\b)?"
).match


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

    __slots__ = ("_above", "code")

    def __init__(self, code: str) -> None:
        self.code = code
        self._above: dict[tuple[int, int], Header | None] = {}

    def line_start(self, position: int) -> int:
        return self.code.rfind("\n", 0, position) + 1

    def headers(self, position: int) -> Iterator[Header]:
        """Yield the clauses round `position`, innermost first, one on its own line included."""
        line = _LINE(self.code, self.line_start(position))
        assert line
        if line[2]:
            header: Header | None = Header(line)
        else:
            # A closing bracket stands as far out as the header that it ends.
            ends_header = (
                self.code.startswith(")", line.end()) and ":" in self.code[line.end() : position]
            )
            header = self._header_above(line.start(), len(line[1]) + ends_header)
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

    def _header_above(self, start: int, limit: int) -> Header | None:
        """Return the nearest header above a line that is indented less than `limit`."""
        if not limit:
            return None
        code, known = self.code, self._above
        too_deep = " " * limit
        cursor = start
        found = None
        while cursor:
            if (cursor, limit) in known:
                found = known[cursor, limit]
                break
            cursor = code.rfind("\n", 0, cursor - 1) + 1
            if code.startswith(too_deep, cursor):
                continue
            line = _LINE(code, cursor)
            if line and line[2] and len(line[1]) < limit and not self._is_bracketed(cursor, start):
                found = Header(line)
                break
        known[start, limit] = found
        return found

    def _is_bracketed(self, start: int, end: int) -> bool:
        """Tell the `if` or `for` of an expression: a bracket closes that opened before it."""
        between = self.code[start:end]
        return sum(map(between.count, ")]}")) > sum(map(between.count, "([{"))

    def items(self, start: int, separators: str = ",", until: str = "") -> list[tuple[int, int]]:
        """Split at the `separators` outside brackets, up to a closing bracket or an `until`."""
        spans = []
        depth = 0
        for found in re.compile(r"[][(){},;:\n]|\Z").finditer(self.code, start):
            mark = found[0]
            if not mark or (not depth and mark in ")]}" + until):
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
