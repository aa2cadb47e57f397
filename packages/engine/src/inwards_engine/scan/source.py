"""One file's text, and the facts about it, each worked out when first asked for."""

from __future__ import annotations

import re

from inwards_engine.findings import Place
from inwards_engine.scan import statements
from inwards_engine.scan.kinds import DYNAMIC, FUNCTION, LOAD, TYPE_ONLY, Kinds
from inwards_engine.scan.literals import blanked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from inwards_engine.scan.scopes import Scopes

# Each starts with a literal, which `re` finds several times faster than an alternation.
_NAMES_LOADER = re.compile(r"mp(?:ort(?:lib|__)|ile\b(?<![\w.]compile)(?<=compile))").search
_NAMES_EXEC = re.compile(r"xec\b(?<=\bexec)(?<!def exec)").finditer
_NAMES_EVAL = re.compile(r"val\b(?<=\beval)(?<!def eval)").finditer
_ASCII = bytes(range(128))


class Import:
    """One imported name.

    `base` is the module that must exist: all of `import a.b`, the `a` of `from a import b`.
    It is empty where a loader's target cannot be read, or where dots climb out of the package.
    """

    __slots__ = ("alias", "base", "end", "level", "loader", "name", "start", "statement", "target")

    def __init__(
        self,
        base: str,
        name: str = "",
        start: int = 0,
        end: int = 0,
        statement: int = 0,
        alias: str = "",
        level: int = 0,
        loader: str = "",
    ) -> None:
        self.base = base
        self.name = name
        self.target = f"{base}.{name}" if base and name and name != "*" else base
        self.start = start
        self.end = end
        self.statement = statement
        self.alias = alias
        self.level = level
        self.loader = loader


class Source:
    """A decoded Python file. Its line ends are all `\\n`."""

    __slots__ = (
        "_code",
        "_cursor",
        "_kinds",
        "_lines",
        "_loaded",
        "_scopes",
        "fault",
        "is_volatile",
        "module",
        "package",
        "path",
        "text",
    )

    def __init__(self, path: str, module: str, package: str, text: str) -> None:
        self.path = path
        self.module = module
        self.package = package
        self.text = text
        # A rule sets this when its verdict rests on more than this text and the file listing.
        self.is_volatile = False
        # Why the file could not be read, as a subject and a reason. Its text is then empty.
        self.fault: tuple[str, str] | None = None
        self._code = statements.code_with_imports(text)
        self._lines = statements.one_per_line(self._code)
        self._cursor = (0, 1)
        self._kinds: Kinds | None = None
        self._scopes: Scopes | None = None
        self._loaded: list[Import] | None = None

    def heads(self) -> list[str]:
        return statements.HEAD.findall(self._lines)

    def mentions(self) -> str:
        """Return a text that holds the name of every package that the file's imports name."""
        loaded = [imported.target for imported in self._loaded or ()]
        return statements.normalised("".join(self.heads() + loaded))

    def imports(self) -> list[Import]:
        """Return every import: the statements in order, then the loader calls."""
        return self.statements() + self.loaded()

    def statements(self, heads: Container[str] | None = None) -> list[Import]:
        """Return the imports of every statement, or of those with one of `heads`."""
        found: list[Import] = []
        for match in self.head_matches():
            if heads is None or match[0] in heads:
                found += self.statement_at(match)
        return found

    def head_matches(self) -> Iterator[re.Match[str]]:
        return statements.HEAD.finditer(self._lines)

    def statement_at(self, match: re.Match[str]) -> list[Import]:
        head = match[0]
        offset = match.start() - 1
        statement = offset + len(head) - len(head.lstrip())
        origin = statements.origin_of(head)
        if origin is None:
            before, _, listed = head.partition("import")
            if before.strip() not in ("", "lazy"):
                return []
            return [
                Import(name, "", start - 1, end - 1, statement, alias)
                for name, alias, start, end in statements.names_after(
                    self._lines, match.end() - len(listed)
                )
                if name != "*"
            ]
        level, module, first, last = origin
        base = statements.absolute(level, module, self.package)
        whole = (offset + first, offset + last)
        if base is None:
            return [Import("", "." * level + module, *whole, statement, level=level)]
        return [
            Import(
                base,
                name,
                *(whole if name == "*" else (start - 1, end - 1)),
                statement,
                alias,
                level,
            )
            for name, alias, start, end in statements.names_after(self._lines, match.end())
        ]

    def loaded(self) -> list[Import]:
        """Return what the file imports through loader calls."""
        if self._loaded is None:
            self._loaded = []
            if self._may_call_loader():
                from inwards_engine.scan.loaders import loader_imports

                self._loaded = loader_imports(self)
        return self._loaded

    def _may_call_loader(self) -> bool:
        text, code = self.text, self._code
        if not text.isascii():
            # Python reads full-width letters in a name as plain ones.
            exotic = text.encode(errors="replace").translate(None, _ASCII).decode()
            if re.search("[a-z]", statements.normalised(exotic)):
                text = code = statements.normalised(text)
        if _NAMES_LOADER(text) or "runpy" in code or "pkgutil" in code or "builtins" in code:
            return True
        is_method = False
        for finder in (_NAMES_EXEC, _NAMES_EVAL):
            for found in finder(text):
                if text[found.start() - 2] != ".":
                    return True
                is_method = True
        return is_method and ("builtins" in text or "__self__" in text)

    def scopes(self) -> Scopes:
        """Return where the file binds its names."""
        if self._scopes is None:
            from inwards_engine.scan.scopes import Scopes

            self._scopes = Scopes(self.text, blanked(self.text, len(self.text)), self.statements())
        return self._scopes

    def kind_of(self, imported: Import) -> int:
        return DYNAMIC if imported.loader else self._kind_at(imported.statement)

    def kind_of_head(self, match: re.Match[str]) -> int:
        return self._kind_at(match.end() - 1 - len(match[0].lstrip()))

    def _kind_at(self, statement: int) -> int:
        if self.path[-1] == "i":
            return TYPE_ONLY  # a stub never runs
        if not statement or self._code[statement - 1] == "\n":
            kind = LOAD
        else:
            if self._kinds is None:
                from inwards_engine.scan.outline import Outline

                self._kinds = Kinds(Outline(self._code))
            kind = self._kinds.at(statement)
        return FUNCTION if kind == LOAD and self._code[statement] == "l" else kind

    def place(self, start: int, end: int) -> Place:
        """Turn offsets in the text into a finding's place."""
        return Place(self.path, self.module, *self.position(start), *self.position(end))

    def place_of(self, imported: Import) -> Place:
        return self.place(imported.start, imported.end)

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and UTF-16 column of an offset, both counted from 1."""
        text = self.text
        known, line = self._cursor
        line += text.count("\n", known, offset) - text.count("\n", offset, known)
        self._cursor = (offset, line)
        return line, Place.column_of(text, offset)
