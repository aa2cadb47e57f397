"""A finding's source line, with marks under its span."""

from __future__ import annotations

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text
from inwards_engine.report.formats.colours import DIM, RED, YELLOW, coloured
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.wording import printable
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding

# The characters shown before a span, of the span, and after it.
_BEFORE, _WITHIN, _AFTER = 80, 100, 60


class Excerpts:
    def __init__(self, report: Report, options: Options) -> None:
        self._options = options
        self._models = [model for _, model in report.projects]
        self._path = ""
        self._lines: list[str] = []

    def lines(self, finding: Finding) -> list[str]:
        place = finding.place
        if (place.line, place.column) == (place.end_line, place.end_column):
            return []  # it is about the whole file
        if place.path != self._path:
            self._path, self._lines = place.path, self._text(place.path).split("\n")
        if place.line > len(self._lines):
            return []
        line = self._lines[place.line - 1].removesuffix("\r")
        start = _offset(line, place.column)
        end = _offset(line, place.end_column) if place.end_line == place.line else len(line)
        end = min(end, start + _WITHIN)
        before = "..." * (start > _BEFORE) + _visible(line[max(start - _BEFORE, 0) : start])
        marked = _visible(line[start:end])
        after = _visible(line[end : end + _AFTER]) + "..." * (len(line) > end + _AFTER)
        options = self._options
        marks = coloured("^" * max(_width(marked), 1), RED if finding.is_error else YELLOW, options)
        number = str(place.line)
        return [
            f"  {coloured(number + ' |', DIM, options)} {before}{marked}{after}",
            f"  {' ' * len(number)} {coloured('|', DIM, options)} {' ' * _width(before)}{marks}",
        ]

    def _text(self, path: str) -> str:
        for model in self._models:
            if file := model.index.file_at(path):
                return model.source(file).text
        try:
            return read_text(path)
        except InwardsError:
            return ""


def _offset(line: str, column: int) -> int:
    if line.isascii():
        return column - 1
    units = line[: column - 1].encode("utf-16-le", "surrogatepass")[: 2 * (column - 1)]
    return len(units.decode("utf-16-le", "surrogatepass"))


def _visible(code: str) -> str:
    return printable(code.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(c) in "WF") for c in text if not combining(c))
