"""Edits within a `from` import: of its origin, and to take names out."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from inwards_engine.config.patterns import lineage
from inwards_engine.fixes.text import Edit, applied, line_span

if TYPE_CHECKING:
    from inwards_engine.facts.source import Source
    from inwards_engine.facts.statements import Import

ORIGIN = re.compile(r"((?:lazy\s+)?from)[\s\\]*+([\w.\s\\]+?)[\s\\]*\bimport\b").match
_COMMA = re.compile(r"[ \t]*,[ \t]*").match


def relative(module: str, package: str) -> str:
    """Spell a module with dots from a package, or in full if they share no top-level package."""
    shared = len(set(lineage(module)).intersection(lineage(package))) if package else 0
    if not shared:
        return module
    return "." * (package.count(".") + 2 - shared) + ".".join(module.split(".")[shared:])


def origin_edit(origin: re.Match[str], module: str, source: Source) -> Edit:
    """Dots need no space beside a keyword, as in `from.import a`, but a name does."""
    before = " " * (origin.start(2) == origin.end(1))
    after = " " * (origin.end(2) == origin.end() - len("import"))
    return Edit(source, *origin.span(2), before + module + after)


def taken_out(
    names: list[Import], moved: list[Import], text: str
) -> tuple[list[tuple[int, int]], dict[Import, str]]:
    """Return the spans to delete, and the comments that leave with a name's own line."""
    spans: list[tuple[int, int]] = []
    comments = {}
    last_kept = next(name for name in reversed(names) if name not in moved)
    for name in moved:
        comma = _COMMA(text, name.end)
        start, end = name.start, comma.end() if comma else name.end
        if not comma and name is names[-1] and "\n" not in text[last_kept.end : start]:
            start = last_kept.end
        while spans and spans[-1][1] >= start and text[spans[-1][1] - 1] != "\n":
            start = min(start, spans.pop()[0])
        first, last = line_span(text, start)[0], line_span(text, end)[1]
        rest = text[end:last].strip()
        if not text[first:start].strip() and rest[:1] in ("", "#"):
            comments[name] = rest
            start, end = first, last + 1
        elif not rest:
            start = first + len(text[first:start].rstrip())
        spans.append((start, end))
    return spans, comments


def still_parses(names: list[Import], edits: list[Edit], source: Source) -> bool:
    """Catch the layouts that taking a name out would break, such as a line that ends in `\\`."""
    text, start = source.text, names[0].statement
    code = source.code_until(len(text))
    is_bracketed = "(" in code[start : names[0].start]
    end = code.find(")", names[-1].end) + 1 if is_bracketed else names[-1].end
    inside = [edit for edit in edits if edit.end > start]
    if not end or any(edit.end > end for edit in inside):
        return False
    try:
        ast.parse(applied(text[:end], inside)[start:].removeprefix("lazy").lstrip())
    except (SyntaxError, ValueError):
        return False
    return True
