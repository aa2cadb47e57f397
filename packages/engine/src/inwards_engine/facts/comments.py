"""Read `# inwards: ignore[CODE] reason="..."` comments, and a script's inline metadata."""

import re
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.facts.literals import literal_spans
from inwards_engine.facts.source import Source

_SCRIPT = "# /// script\n"
# One search clears nearly every file of both kinds of comment.
may_have_either = re.compile(r"#(?:[ \t]*+inwards:| /// script)").search
_OPENING = r"#[ \t]*inwards:[ \t]*ignore\b"
_DIRECTIVE = _OPENING + r'\[([^\]]*)\](?:[ \t]+reason="([^"]*)")?([^#]*)'


class Directive(NamedTuple):
    """A suppression comment. One with a `fault` hides nothing.

    `place` covers the whole comment; `start` and `end` are the directive's offsets in the text.
    """

    place: Place
    codes: tuple[str, ...]
    reason: str
    fault: str
    start: int
    end: int
    # The first and last line that it covers, if it stands on either of a wrapped import.
    statement: tuple[int, int] | None = None

    @property
    def lines(self) -> range:
        """The lines whose findings it hides."""
        first, last = self.statement or (self.place.line, self.place.line)
        return range(first, last + 1)


def _directive(source: Source, start: int, end: int) -> Directive:
    comment = source.text[start:end]
    opening = re.search(_OPENING, comment)
    assert opening
    found = re.compile(_DIRECTIVE).match(comment, opening.start())
    listed = found[1].split(",") if found else []
    codes = tuple(code.strip()[:40] for code in listed if code.strip())
    reason = (found[2] or "").strip() if found else ""
    if not found or not codes:
        fault = "names no rule code in brackets, as in ignore[CODE]"
    # isort joins the comments of the imports that it merges with a semicolon.
    elif found[3].partition(";")[0].strip():
        fault = 'is not of the form ignore[CODE] reason="text"'
    elif not reason:
        fault = "gives no reason"
    elif re.search(_OPENING, comment[found.end() :]):
        fault = "holds two directives"
    else:
        fault = ""
    offsets = (
        start + opening.start(),
        start + found.start(3) + len(found[3].partition(";")[0]) if found else end,
    )
    return Directive(source.place(start, end), codes, reason, fault, *offsets)


def directives(source: Source) -> list[Directive]:
    text = source.text
    if "inwards:" not in text:
        return []
    has_directive = re.compile(_OPENING).search
    return [
        _directive(source, start, end)
        for start, end in literal_spans(text, text.rfind("inwards:"))
        if text[start] == "#" and has_directive(text, start, end)
    ]


def script_block(source: Source) -> str | None:
    """Return the TOML between `# /// script` and `# ///`, as PEP 723 lays it out."""
    text = source.text
    if _SCRIPT not in text:
        return None
    comments = {start for start, _ in literal_spans(text, text.rindex(_SCRIPT) + 1)}
    openings = (m.end() for m in re.finditer(f"(?m)^{_SCRIPT}", text) if m.start() in comments)
    lines = re.compile(r"((?:#(?: .*)?\n)*?)# ///$", re.MULTILINE)
    block = (start := next(openings, None)) and lines.match(text, start)
    return re.sub(r"(?m)^# ?", "", block[1]) if block else None
