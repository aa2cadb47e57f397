"""Find and read import statements without parsing the file."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from inwards_engine.facts.literals import blanked

# Longer names are cut, which bounds messages and the depth of look-ups.
MAX_NAME_LENGTH = 500

# Up to the names that it lists, then either a closed bracket or the rest of the line.
_STATEMENT = re.compile(
    r"\n[ \t\f\n]*+((?:lazy[ \t\f]++)?(?:from\b.*import(?<!\wimport)|import))\b"
    r"(?:[ \t\f]*+\([^()]*+\)|([ \t\f]*+\()|.*)"
).match
_NAME = r"[A-Za-z_][0-9A-Za-z_]*+"
_MODULE = rf"{_NAME}(?:\.{_NAME})*+"
_REST = re.compile(
    r"import\b(?<!\wimport)(?:(?:\s|\\\n)*+\((?:[^()#]++|#.*)*+\)?|(?:.*\\\n)*+.*)"
).match
# A list whose bracket is left open ends at the first line that does not go on.
_OPEN_LIST = r"\s*+(?:[^,\n()]*+,\s*+)*+[^\n()]*+"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_. \t\f"


class Import:
    """One imported name, with its offsets in some text and that of its `statement`.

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


def bound_name(imported: Import) -> str:
    return imported.alias or imported.name or imported.base.partition(".")[0]


def bound_target(imported: Import) -> str:
    """Return what the name that an import binds stands for: `import a.b` binds `a`."""
    return imported.target if imported.name or imported.alias else bound_name(imported)


class _Name(NamedTuple):
    name: str
    alias: str
    start: int
    end: int


def code_with_imports(text: str, last_mention: int) -> str:
    """Return the code of `text`, literals blanked, as far as its last import statement.

    `last_mention` is where "mport" last stands, which is found faster than the whole word.
    """
    start, end = _last_statement(text, text, last_mention + 5)
    code = blanked(text, end)
    if end and code[start] != "i":
        # That was prose, perhaps a comment in the middle of the real statement's names.
        real_end = _last_statement(code, text, len(code))[1]
        return blanked(text, real_end, code)
    return code


def _last_statement(searched: str, text: str, position: int) -> tuple[int, int]:
    """Return the span from the last `import` that may be a keyword to the end of its names."""
    while (position := searched.rfind("mport", 0, position) - 1) >= 0:
        before = searched[max(position - 100, 0) : position].rstrip(_NAME_CHARACTERS)[-1:]
        # A doctest's prompt or a comment's mark in front rules the word out at no cost.
        if (before in "\n;:" or before > "\x7f") and (rest := _REST(text, position)):
            return rest.span()
    return 0, 0


def find_statements(code: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each import statement in code whose literals are blanked."""
    # A line end before every statement, which makes each offset one too high.
    lines = "\n" + code.replace(";", "\n").replace(":", "\n")
    find, line_start = lines.find, lines.rfind
    position = 0
    while position >= 0:
        # Statements come in runs, and the next one is then on the very next line.
        found = _STATEMENT(lines, position)
        if not found:
            if (position := find("mport", position + 1)) < 0:
                return
            found = _STATEMENT(lines, line_start("\n", 0, position))
        if found:
            start, position = found.span(1)
            end = found.end()
            if found[2] and (names := re.compile(_OPEN_LIST).match(lines, end)):
                end = names.end()
            if lines[end - 1] == " ":
                end = start + len(lines[start:end].rstrip())
            yield start - 1, end - 1
        position = find("\n", position)


def imports_in(statement: str, package: str, offset: int = 0) -> list[Import]:
    """Read the text of one statement, which stands at `offset` in a file of `package`."""
    found = _STATEMENT(line := "\n" + blanked(statement, len(statement)).replace(":", "\n"), 0)
    if not found:
        return []
    shift = offset - 1
    names = _names_after(line, found.end(1))
    opening = found[1].removeprefix("lazy").lstrip()
    if opening == "import":
        return [
            Import(n.name, "", n.start + shift, n.end + shift, offset, n.alias)
            for n in names
            if n.name != "*"
        ]
    written = opening[len("from") : -len("import")]
    after_dots = written.lstrip(". \t\f")
    level = written.count(".", 0, len(written) - len(after_dots))
    module = _dotted(after_dots)
    if not module and (after_dots or not level):
        return []
    first = found.end(1) - len("import") - len(written.lstrip()) + shift
    whole = (first, first + len(written.strip()))
    base = absolute(level, module, package)
    if base is None:
        return [Import("", "." * level + module, *whole, offset, level=level)]
    spans = (whole if n.name == "*" else (n.start + shift, n.end + shift) for n in names)
    return [
        Import(base, n.name, *span, offset, n.alias, level)
        for n, span in zip(names, spans, strict=True)
    ]


def requested_by(statement: str, package: str) -> tuple[int, list[tuple[str, list[str]]]]:
    """Return a statement's number of dots, and each `base` with the names taken from it.

    This says what `imports_in` does, without places and so several times faster.
    """
    if usual := _usual(statement):
        plain, dots, module, names = usual.groups()
        if plain:
            return 0, [(plain, [])]
        if " as " in names:
            words = [item.partition(" as ")[0].strip() for item in names.split(",")]
        else:
            words = names.replace(",", " ").split()
        base = absolute(len(dots), module, package) if dots else module
        return len(dots), [(base or "", words)]
    bases: dict[str, list[str]] = {}
    level = 0
    for imported in imports_in(statement, package):
        level = imported.level
        bases.setdefault(imported.base, []).extend(filter(None, [imported.name]))
    return level, list(bases.items())


def bound_by(statement: str, package: str) -> list[str]:
    """Return the names that a statement binds, with `*` for a star."""
    if (usual := _usual(statement)) and usual[4]:
        return [item.rpartition(" as ")[2].strip() for item in usual[4].split(",")]
    return list(map(bound_name, imports_in(statement, package)))


def _usual(statement: str) -> re.Match[str] | None:
    """Match a statement as formatters write it, if none of its names is too long."""
    found = _usual_pattern()(re.sub("#.*", "", statement) if "#" in statement else statement)
    if found and len(statement) >= MAX_NAME_LENGTH:
        return found if max(map(len, found[0].split())) < MAX_NAME_LENGTH else None
    return found


@cache
def _usual_pattern() -> Callable[[str], re.Match[str] | None]:
    """A warm check seldom needs it."""
    name = rf"{_NAME}(?: as {_NAME})?+"
    return re.compile(
        rf"import ({_MODULE})(?: as {_NAME})?"
        rf"|from (\.*+)({_MODULE}|(?<=\.)) import \(?\s*+({name}(?:,\s*+{name})*+|\*),?\s*+\)?",
        re.ASCII,
    ).fullmatch


def normalised(name: str) -> str:
    """Spell a name as Python binds it."""
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFKC", name)


def _dotted(written: str) -> str:
    """Return the dotted name in `written`, or nothing if it holds anything else."""
    parts = list(map(str.strip, written[:MAX_NAME_LENGTH].split(".")))
    if len(written) > MAX_NAME_LENGTH:
        squeezed = " ".join(written.split())
        if squeezed != written:
            return _dotted(squeezed)
        parts = [part for part in parts if part]
    return normalised(".".join(parts)) if all(map(str.isidentifier, parts)) else ""


def _names_after(line: str, start: int) -> list[_Name]:
    """Read the intact names that follow an `import` keyword."""
    listed = line[start:]
    if listed.lstrip(" \t\f").startswith("("):
        start += listed.index("(") + 1
        listed = line[start:].removesuffix(")")
    names = []
    for item in listed.split(","):
        words = item.split()
        if len(words) == 1 and (words[0].isidentifier() or words[0] == "*"):
            name, alias = normalised(words[0][:MAX_NAME_LENGTH]), ""
        elif len(words) > 2 and words[-2] == "as":
            name, alias = _dotted(" ".join(words[:-2])), normalised(words[-1])
        else:
            name, alias = _dotted(item.strip()), ""
        if name:
            first = start + len(item) - len(item.lstrip())
            names.append(_Name(name, alias, first, start + len(item.rstrip())))
        start += len(item) + 1
    return names


def absolute(level: int, module: str, package: str) -> str | None:
    """Resolve a relative module against `package`. None if the dots climb out of it."""
    if not level:
        return module
    base = package.rsplit(".", level - 1)[0]
    if not package or level > package.count(".") + 1:
        return None
    return f"{base}.{module}" if module else base
