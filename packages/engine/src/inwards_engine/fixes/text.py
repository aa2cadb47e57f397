"""Edits of a file's text, and how they reach its bytes."""

from __future__ import annotations

import re
from bisect import bisect_left
from io import BytesIO
from tokenize import detect_encoding
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

    from inwards_engine.facts.source import Source

_LINE_END = re.compile(r"\r\n?|\n")


class Edit:
    """Replaces the offsets `start` to `end` of a source's text. `place` is that span for editors.

    Line ends in `text` are `\\n`.
    """

    __slots__ = ("end", "place", "start", "text")

    def __init__(self, source: Source, start: int, end: int, text: str = "") -> None:
        self.start = start
        self.end = end
        self.text = text
        self.place = source.place(start, end)


def line_span(text: str, offset: int) -> tuple[int, int]:
    """Return where the line that holds an offset starts and ends, without its line end."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def next_line_start(text: str, offset: int) -> int:
    return min(line_span(text, offset)[1] + 1, len(text))


def tidied(edits: list[Edit], source: Source) -> list[Edit]:
    """Where whole lines go, leave only the wider of the blank gaps above and below them."""
    text = source.text

    def is_of_lines(edit: Edit) -> bool:
        is_whole = edit.end == len(text) or text[edit.end - 1] == "\n"
        return not edit.text and is_whole and text[edit.start - 1 : edit.start] in ("", "\n")

    others = [edit for edit in edits if not is_of_lines(edit)]
    inserts = [edit.start for edit in others]
    spans: list[tuple[int, int]] = []
    for start, end in sorted((edit.start, edit.end) for edit in edits if is_of_lines(edit)):
        is_next = spans and not text[spans[-1][1] : start].strip()
        if is_next and not any(spans[-1][0] < at < end for at in inserts):
            start = spans.pop()[0]
        spans.append((start, end))
    for start, end in spans:
        first = min(len(text[:start].rstrip("\n")) + 1, start)
        last = len(text) - len(text[end:].lstrip("\n"))
        near = [at for at in inserts if first <= at <= last]
        if near and max(near) <= start:
            end = last
        elif not near:
            if last == len(text) or not start:
                start, end = first, last
            elif start - first < last - end:
                start = first
            else:
                end = last
        others.append(Edit(source, start, end))
    return others


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Make edits in a text that may still have the line ends it was saved with, and keep those."""
    # Where each CRLF is in the text that the edits were made for.
    doubled = [found.start() - index for index, found in enumerate(re.finditer("\r\n", text))]
    usual = found[0] if (found := _LINE_END.search(text)) else "\n"
    pieces = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        start, end = (at + bisect_left(doubled, at) for at in (edit.start, edit.end))
        nearest = _LINE_END.search(text, start) if "\n" in edit.text else None
        # Two deletions may overlap, as when both take the comma between two items.
        pieces += [text[done:start], edit.text.replace("\n", nearest[0] if nearest else usual)]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def applied_to_bytes(data: bytes, source: Source, edits: Iterable[Edit]) -> bytes | None:
    """Return a file with the edits made, or None unless all its other bytes would stay."""
    try:
        encoding = detect_encoding(BytesIO(data).readline)[0]
        text = data.decode(encoding)
        if text.encode(encoding) != data or _LINE_END.sub("\n", text) != source.text:
            return None
        return applied(text, edits).encode(encoding)
    except (SyntaxError, UnicodeError):
        return None
