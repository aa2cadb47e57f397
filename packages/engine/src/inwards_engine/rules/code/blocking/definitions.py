"""The names that each definition of a module mentions, found without a parse.

Invariant: code is left out only where it is known not to count. What a pattern here fails to
recognise stays in, so a fault costs a parse and never a finding.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from string import punctuation

from inwards_engine.facts.literals import literal_spans
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, bound_name

# Ends a name that is assigned to another. Any attribute of it may be used under the new name.
ANY_ATTRIBUTE = "*"

_SEPARATORS = str.maketrans(dict.fromkeys(set(punctuation) - {".", "_"}, " "))
# In reversed code, where a search can start at the dot: a name with a gap before its attribute.
_CUT_OFF = re.compile(r"\.(?:[\s)]++|(?<=\s\.))(?=([\w.]++))").findall
_ALIASES = re.compile(r"=[ (]*+([^\W\d][\w.]*+)[ )]*+(?:[\n;]|\Z)").findall
_QUOTED_TYPE = re.compile(r"""["']++\s*+[^\W\d][\w.]*+\s*+["'\[|]""").match
_UNINDENTED = re.compile(r"\n(?=[^\s)\]}])(?!(?:elif|else|except|finally)\b)").split
_DEFINITION = re.compile(r"(?:async\s++)?(?:def|class)\s++(\w++)").match
_TARGETS = re.compile(r"\b(?:as|def|class|type)\s++(\w++)|(?<![\w.])(\w++)\s*+(?::|=(?!=))").findall
_GLOBALS = re.compile(r"global ([^\n;]*+)").findall
# A function: its indentation, `async`, and all from its name to the end of its body.
_FUNCTION = re.compile(r"\n([ \t]*+)(async )?def (.*+(?:\n(?:\1[ \t)].*+|[ \t]*+(?=\n)))*+)")
_RETURN_TYPE = re.compile(r"\) *+->([^:]*+)")
_VAGUE = re.compile(r"\b(?:Any|object)\b").search
_SETS_ATTRIBUTE = re.compile(r"self\.\w++ *+(?:=(?!=)|: *+\S)").search


class Definitions:
    """A module's imports, and the statements behind each of its other top-level names."""

    def __init__(self, source: Source) -> None:
        self.imports: dict[str, list[Import]] = {}
        for imported in source.statements():
            self.imports.setdefault(bound_name(imported), []).append(imported)
        self._statements = list(_statements(_code_of(source)))
        # For each name, the numbers of the statements that may bind it.
        self.binding: dict[str, list[int]] = {}
        for number, statement in enumerate(self._statements):
            definition = _DEFINITION(statement)
            names = [definition[1]] if definition else map("".join, _TARGETS(statement))
            for name in {*names, *_words(" ".join(_GLOBALS(statement)))}:
                self.binding.setdefault(name, []).append(number)

    def __contains__(self, name: str) -> bool:
        return name in self.imports or name in self.binding

    def all_names(self) -> set[str]:
        return _names_in("\n".join(self._statements))

    def of_values(self, statement: int) -> set[str]:
        """Return the names that a value may come from, or a result, or those of any member."""
        return _names_in(_FUNCTION.sub(_giving_values, "\n" + self._statements[statement]))

    def of_calls(self, statement: int) -> set[str]:
        """Return the names in the code that a plain call of a function, or of a method, runs."""
        return _names_in(_FUNCTION.sub(_if_plain, "\n" + self._statements[statement]))


# Each edit of a file leads through the same others, and they may be hundreds.
@lru_cache(maxsize=512)
def definitions_in(path: str, module: str, package: str, text: str) -> Definitions:
    return Definitions(Source(path, module, package, text))


def _code_of(source: Source) -> str:
    """Return a text without its imports, comments and strings, but for the names in annotations."""
    text, pieces, position = source.text, [], 0
    for start, end in sorted(literal_spans(text, len(text)) + source.statement_spans()):
        if start >= position:
            pieces += [text[position:start], " "]
            if _QUOTED_TYPE(text, start, end):
                pieces += [" ".join(_words(text[start:end])), "'"]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _statements(code: str) -> Iterator[str]:
    """Split code at its unindented lines, unless they are inside brackets."""
    lines, depth = [], 0
    for piece in _UNINDENTED(code):
        lines.append(piece)
        depth += _open_brackets(piece)
        if depth <= 0:
            yield "\n".join(lines)
            lines, depth = [], 0
    # A bracket is left open, so there is no telling where a definition ends.
    yield "\n".join(["", *lines])


def _open_brackets(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _giving_values(function: re.Match[str]) -> str:
    """Cut a function down to its return type, if nothing else in it can give a value away."""
    code = function[3]
    declared = _RETURN_TYPE.search(code)
    if not declared or _VAGUE(declared[1]) or "def " in code[: declared.start()]:
        return function[0]
    has_other_ways = "yield" in code or "global " in code or _SETS_ATTRIBUTE(code)
    return function[0] if has_other_ways or _open_brackets(code) else "\n" + declared[1]


def _if_plain(function: re.Match[str]) -> str:
    return "" if function[2] and "class " not in function[3] else function[0]


def _words(code: str) -> list[str]:
    return code.translate(_SEPARATORS).split()


def _names_in(code: str) -> set[str]:
    open_ended = {*_ALIASES(code), *(name[::-1] for name in _CUT_OFF(code[::-1]))}
    return {*_words(code), *(f"{name}.{ANY_ATTRIBUTE}" for name in open_ended)}
