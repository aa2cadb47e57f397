"""Tell the kind of an import from the blocks round it, and from their conditions."""

import re

from inwards_engine.facts.branches import Branches, guard_names, value_of
from inwards_engine.facts.kinds import FUNCTION, LOAD, SCRIPT, TYPE_ONLY
from inwards_engine.facts.outline import Header, Outline

_MAIN = "__main__"
_MAIN_TEST = r"""(?:__name__|(['"])__main__\1) *+([=!])= *+(?(1)__name__|(['"])__main__\3)"""
_BRANCHES = ("if", "elif", "else")


class Kinds:
    """Classifies the import statements of one file. `code` is its text with literals blanked."""

    __slots__ = ("_conditions", "_guards", "_in_import", "_in_run", "_last", "_outline", "_text")

    def __init__(self, code: str, text: str) -> None:
        self._outline = Outline(code)
        self._text = text
        self._conditions: dict[int, slice] = {}
        self._guards: dict[str, set[str]] = {}
        self._in_run = Branches(self._outline)
        self._in_import = Branches(self._outline)
        # The last answer, which holds for the rest of its line.
        self._last = (len(code) + 1, LOAD)

    def at(self, position: int) -> int:
        last, kind = self._last
        if position < last or self._outline.code.rfind("\n", last, position) >= 0:
            kind = self._kind_at(position)
        self._last = (position, kind)
        return kind

    def _kind_at(self, position: int) -> int:
        kind = LOAD
        for header in self._outline.headers(position):
            if header.keyword == "def" and kind == LOAD:
                kind = FUNCTION
            elif header.keyword in _BRANCHES:
                if self._in_run.never_runs(header, self._outcome_in_run):
                    return TYPE_ONLY
                if self._in_import.never_runs(header, self._outcome_in_import):
                    kind = SCRIPT
        return kind

    def _condition(self, header: Header) -> slice:
        if header.start not in self._conditions:
            span = self._outline.items(header.after_keyword, "", until=":")[0]
            self._conditions[header.start] = slice(*span)
        return self._conditions[header.start]

    def _outcome_in_run(self, header: Header) -> bool | None:
        code = self._outline.code
        condition = code[self._condition(header)]
        false_names = ["False"]
        for guard in ("TYPE_CHECKING", "MYPY") if "MYPY" in condition else ("TYPE_CHECKING",):
            if guard not in self._guards:
                self._guards[guard] = guard_names(code, guard)
            false_names += self._guards[guard]
        return value_of(condition, *false_names)

    def _outcome_in_import(self, header: Header) -> bool | None:
        condition = self._condition(header)
        if "__name__" not in self._outline.code[condition]:
            return None
        as_name = re.sub(_MAIN_TEST, _main_test_as_name, self._text[condition])
        return value_of(re.sub(r"#.*|\\\n", "", as_name), _MAIN)


def _main_test_as_name(test: re.Match[str]) -> str:
    return f" {_MAIN} " if test[2] == "=" else f" not {_MAIN} "
