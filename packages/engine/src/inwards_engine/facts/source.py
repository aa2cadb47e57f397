"""One file's text, for the scanner and for the few rules that read code."""

from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING

from inwards_engine.base.place import Place
from inwards_engine.facts.kinds import DYNAMIC, FUNCTION, LOAD, TYPE_ONLY
from inwards_engine.facts.literals import blanked
from inwards_engine.facts.statements import Import, code_with_imports, find_statements, imports_in

if TYPE_CHECKING:
    from inwards_engine.facts.conditions import Kinds


class Source:
    """A decoded Python file. Its line ends are all `\\n`.

    `fault` says why the file could not be read, as a subject and a reason. Its text is then empty.
    """

    __slots__ = (
        "_cursor",
        "_kinds",
        "_lengths_above",
        "_spans",
        "code_so_far",
        "fault",
        "last_mention",
        "module",
        "package",
        "path",
        "text",
    )

    def __init__(
        self, path: str, module: str, package: str, text: str, fault: tuple[str, str] | None = None
    ) -> None:
        self.path = path
        self.module = module
        self.package = package
        self.text = text
        self.fault = fault
        # Where "mport" last stands, once the statements have been looked for.
        self.last_mention = -1
        # As much of the text as has been lexed, with its literals blanked.
        self.code_so_far = ""
        self._cursor = (0, 1, 1)
        self._kinds: Kinds | None = None
        # For each line, the length of those above it, without their line ends.
        self._lengths_above: list[int] = []
        self._spans: list[tuple[int, int]] | None = None

    def with_text(self, text: str) -> "Source":
        return Source(self.path, self.module, self.package, text)

    def text_above(self, line: int) -> str:
        return "\n".join(self.text.split("\n", line)[: line - 1])

    def statement_spans(self) -> list[tuple[int, int]]:
        """Return the offsets of each import statement."""
        if self._spans is None:
            self.last_mention = self.text.rfind("mport")
            code = code_with_imports(self.text, self.last_mention)
            self.code_so_far = max(code, self.code_so_far, key=len)
            self._spans = list(find_statements(code))
        return self._spans

    def statements(self, where: Callable[[str], object] = bool) -> list[Import]:
        """Return the imports of every statement, or of those whose text passes a test."""
        return [
            imported
            for start, end in self.statement_spans()
            if where(self.text[start:end])
            for imported in imports_in(self.text[start:end], self.package, start)
        ]

    def written_statements(self) -> list[tuple[str, int, int, int]]:
        """Return the text, line, column and kind of each import statement."""
        text, spans = self.text, self.statement_spans()
        code, at_margin = self.code_so_far, TYPE_ONLY if self.path.endswith(".pyi") else LOAD
        written = []
        line, counted = 1, 0
        # The indentation of the last statement if it starts a line, and where it ends.
        indent, last_end = "", 0
        column, kind = 1, at_margin
        for start, end in spans:
            line_ends = text.count("\n", counted, start)
            line += line_ends
            counted = start
            is_plain = text[start] != "l"  # not `lazy`
            # Most statements are unindented, or follow another in its block.
            if is_plain and text[start - 1] == "\n" == code[start - 1]:
                column, kind, indent = 1, at_margin, ""
            elif not (is_plain and indent and code[last_end:start] == indent):
                column = Place.column_of(text, start) if line_ends else self.position(start)[1]
                kind = self._kind_at(start)
                indent = "\n" + " " * (column - 1)
                indent = indent if is_plain and code.endswith(indent, 0, start) else ""
            last_end = end
            written.append((text[start:end], line, column if start else 1, kind))
        return written

    def code_until(self, end: int) -> str:
        """Return at least that much of the text, with its literals blanked."""
        self.code_so_far = blanked(self.text, end, self.code_so_far)
        return self.code_so_far

    def is_code(self, offset: int) -> bool:
        """Does the word at an offset lie outside strings and comments?"""
        return self.code_until(offset + 1)[offset] != " "

    def kind_of(self, imported: Import) -> int:
        return DYNAMIC if imported.loader else self._kind_at(imported.statement)

    def _kind_at(self, statement: int) -> int:
        if self.path.endswith(".pyi"):
            return TYPE_ONLY  # a stub never runs
        self.statement_spans()
        kind = LOAD
        if statement and self.code_so_far[statement - 1] != "\n":
            if self._kinds is None:
                from inwards_engine.facts.conditions import Kinds

                self._kinds = Kinds(self.code_so_far, self.text)
            kind = self._kinds.at(statement)
        is_lazy = self.text.startswith("lazy", statement)
        return FUNCTION if kind == LOAD and is_lazy else kind

    def span(self, start: int, end: int) -> tuple[int, int, int, int]:
        return (*self.position(start), *self.position(end))

    def place(self, start: int, end: int) -> Place:
        """Turn offsets in the text into a finding's place."""
        return Place(self.path, self.module, *self.span(start, end))

    def place_of(self, imported: Import) -> Place:
        return self.place(imported.start, imported.end)

    def offset_of(self, position: str) -> int:
        """Turn "line:column", as `from_text` can pass it on, into an offset."""
        if not self._lengths_above:
            self._lengths_above = list(accumulate(map(len, self.text.split("\n")), initial=0))
        line, column = map(int, position.split(":"))
        # The file may have been cut short since its facts were read.
        line_ends = min(line, len(self._lengths_above)) - 1
        return self._lengths_above[line_ends] + line_ends + column - 1

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and UTF-16 column of an offset, both counted from 1."""
        text = self.text
        # Counting on from the last answer keeps many findings cheap, even on one huge line.
        known, line, column = self._cursor
        low, high = min(known, offset), max(known, offset)
        direction = 1 if offset > known else -1
        if line_ends := text.count("\n", low, high):
            line, column = line + direction * line_ends, Place.column_of(text, offset)
        elif text.isascii():
            column += offset - known
        else:
            column += direction * (len(text[low:high].encode("utf-16-le", "surrogatepass")) // 2)
        self._cursor = (offset, line, column)
        return line, column
