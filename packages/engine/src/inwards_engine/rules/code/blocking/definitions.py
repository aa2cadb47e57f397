"""The names that each definition of a module mentions, found without a parse."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from inwards_engine.facts.literals import blanked
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, bound_name
from inwards_engine.rules.code.mentions import dotted_names

# An unindented line and what is indented below it. Inside brackets any line may be unindented.
_STATEMENT = re.compile(r"\n\w(?:[^\n,(\[{]++|[,(\[{]\s*+|\n(?![a-zA-Z_@]))*+")
_DEFINITION = re.compile(r"\n\s*+(?:async ++)?(def|class) ++(\w++)").match
_NESTED = re.compile(r"\b(?:def|class) ++(\w++)").findall
_END_OF_HEADER = re.compile(r":[ \t]*+(?:\n|\Z)").search
_FIRST_MEMBER = re.compile(r":[ \t]*+\n\s*?(?<=\n)([ \t]++)[\w@]").search
_OWN_TARGET = re.compile(r"\n\s*+self\.(\w++) *+(?::|=(?!=))").search
_SELF = re.compile(r"(?<![\w.])(?:self|cls|Self|super)\b")
_VAGUE = re.compile(r"\b(?:Any|object)\b").search
_GIVES = re.compile(r"\b(?:return|yield)\b").search
_BEFORE_BRACKETS = re.compile(r"[^(\[{]*+").match
# `x: T` and `x =`; then `x :=`, `as x` and `type x`.
_TARGETS = re.compile(
    r"\n\s*+(?!(?:else|try|except|finally)\b)(\w++) *+:[^=]*+|(?<![\w.])(\w++) *+=(?!=)"
)
_INNER_TARGETS = re.compile(r"\b(\w++) *+:=|\b(?:as|type) ++(\w++)")
# Only these calls give what one of their arguments is or makes.
_ARGUMENTS = re.compile(r"\((?<=[\w\]]\()(?<!next\()(?<!cast\()(?<!Depends\()[^()]*+\)")
_MAX_NESTED_CALLS = 6
_KEYWORD = re.compile(r"[(,]\s*+\w++=(?!=)")
_GLOBAL = re.compile(r"global (.*)").findall
# A string that may be an annotation.
_QUOTED_TYPE = re.compile(r"""["']((?:\w++\.)*+[A-Z]\w*+(?: *+[][|,][][|, ]*+[\w.]*+)*+)["']""")
# What is left of a comment or a string, and empty lines.
_BLANKS = re.compile(r"(?<=\S) {2,}+|\n[ \n]*(?=\n)")


class Definitions:
    """A module's imports, and the names that its statements mention.

    A key is a top-level name, or `Class.member`. A definition is read when it is first asked for.
    """

    def __init__(self, source: Source) -> None:
        self.imports: dict[str, list[Import]] = {}
        # By the name that they bind: each `def` and `class`, and the sources of other values.
        self._code: dict[str, list[str]] = {}
        self._values: dict[str, list[str]] = {}
        self._read: set[str] = set()
        for imported in source.statements():
            self.imports.setdefault(bound_name(imported), []).append(imported)
        for statement in _STATEMENT.findall(_code_of("\n" + source.text)):
            self._add(statement)

    def __contains__(self, name: str) -> bool:
        return name in self.imports or name in self._code or name in self._values

    def values(self, key: str) -> list[str]:
        """Return the names that say which object a key is, joined by spaces to save memory."""
        self._read_definitions(key.partition(".")[0])
        self._read_definitions(key)
        return self._values.get(key, [])

    def bodies(self, key: str) -> list[str]:
        """Return all the names in a function or class."""
        self._read_definitions(key.partition(".")[0])
        return [_joined(key, _names(code)) for code in self._code.get(key, ())]

    def _add(self, statement: str) -> None:
        if definition := _DEFINITION(statement):
            self._code.setdefault(definition[2], []).append(statement)
        else:
            for name in _NESTED(statement):
                self._code.setdefault(name, []).append(statement)
            for line in _lines(statement):
                self._note(_assigned(line), _sources(line))
        if declared := dotted_names(" ".join(_GLOBAL(statement))):
            assignments = _assignments(_lines(statement))
            for name in declared & assignments.keys():
                self._note([name], _behind({name}, assignments))

    def _read_definitions(self, key: str) -> None:
        for code in () if key in self._read else self._code.get(key, ()):
            self._read.add(key)
            self._note([key], _result_of(code) if _DEFINITION(code) else _names(code))
            if code.startswith("\nclass") and (first := _FIRST_MEMBER(code)):
                for member in re.split(rf"(?=\n{first[1]}[\w@])", code)[1:]:
                    self._add_member(key, member)

    def _add_member(self, class_: str, member: str) -> None:
        if not (definition := _DEFINITION(member)):
            self._note([f"{class_}.{name}" for name in _assigned(member)], _sources(member))
            return
        self._code.setdefault(f"{class_}.{definition[2]}", []).append(member)
        if definition[2] in ("__enter__", "__aenter__"):
            self._note([class_], _result_of(member))
        if _OWN_TARGET(member):
            assignments = _assignments(lines := _lines(member))
            for line in lines:
                if target := _OWN_TARGET(line):
                    self._note([f"{class_}.{target[1]}"], _behind(_sources(line), assignments))

    def _note(self, keys: Iterable[str], names: set[str]) -> None:
        for key in keys:
            self._values.setdefault(key, []).append(_joined(key, names))


# Each edit of a file leads through the same others, and they may be hundreds.
@lru_cache(maxsize=512)
def definitions_in(path: str, module: str, package: str, text: str) -> Definitions:
    return Definitions(Source(path, module, package, text))


def _code_of(text: str) -> str:
    """Return a text without its comments and strings, but for those that may name a type."""
    code = blanked(text, len(text))
    pieces, end = [], 0
    for found in _QUOTED_TYPE.finditer(text):
        if found[1].count("[") == found[1].count("]"):
            pieces += [code[end : found.start(1)], found[1]]
            end = found.end(1)
    return _BLANKS.sub(" ", "".join([*pieces, code[end:]]))


def _joined(key: str, names: set[str]) -> str:
    class_, dot, _ = key.partition(".")
    return _SELF.sub(class_, " ".join(names)) if dot else " ".join(names)


def _names(code: str) -> set[str]:
    return dotted_names(_KEYWORD.sub(" ", code))


def _sources(line: str) -> set[str]:
    """Return the names that a line's value may come from."""
    for _ in range(0 if _DEFINITION(line) else _MAX_NESTED_CALLS):
        line, count = _ARGUMENTS.subn(" ", line)
        if not count:
            break
    return _names(line)


def _assigned(line: str) -> set[str]:
    start = _BEFORE_BRACKETS(line)
    found = _TARGETS.findall(start[0] if start else "") + _INNER_TARGETS.findall(line)
    return set(map("".join, found))


def _lines(code: str) -> list[str]:
    """Split code where a line ends outside brackets."""
    found, start, end, depth = [], 0, 0, 0
    for line in code.split("\n")[1:]:
        end += len(line) + 1
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if (depth <= 0 and not line.endswith("\\")) or end == len(code):
            found += [code[start:end]] if end - start > 1 else []
            start, depth = end, 0
    return found


def _result_of(definition: str) -> set[str]:
    """Return the names in a class's bases, or in a function's return type or else its results."""
    is_class = definition.lstrip().startswith("class ")
    end = _END_OF_HEADER(definition)
    header = definition[: end.start()] if end else definition
    declared = header.partition("(" if is_class else "->")[2]
    if is_class or (declared and not _VAGUE(declared)):
        return _names(declared)
    lines = _lines(definition)
    results = _names(declared).union(*(_sources(line) for line in lines if _GIVES(line)))
    return _behind(results, _assignments(lines))


def _assignments(lines: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in lines:
        for name in _names(line) if _DEFINITION(line) else _assigned(line):
            found.setdefault(name, []).append(line)
    return found


def _behind(names: set[str], assignments: dict[str, list[str]]) -> set[str]:
    """Add the names that some local ones are made from."""
    pending, read = list(names), set()
    while pending:
        for line in assignments.get(pending.pop().partition(".")[0], ()):
            if line not in read:
                read.add(line)
                pending += (further := _sources(line) - names)
                names |= further
    return names
