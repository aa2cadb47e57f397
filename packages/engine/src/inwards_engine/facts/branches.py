"""The branches of `if` statements that never run, given some names that are false."""

import re
from collections.abc import Callable, Container
from functools import lru_cache

from inwards_engine.facts.outline import Header, Outline

_MAX_WORDS = 200
_MOST_REMEMBERED = 100
_GUARD_USE = r"\b(?: ++as ++(\w++)| *+(?::[ \w]*+)?=(?!=) *+(.*))?"
_WORDS = re.compile(r"[\w.]+|\S").findall

_Outcome = Callable[[Header], bool | None]


class Branches:
    """`outcome` gives a clause's condition, or None where that is not settled.

    Keeping it here would make a cycle with its owner, which would hold the file's text for good.
    """

    __slots__ = ("_earlier", "_never", "_skipped")

    def __init__(self, outline: Outline) -> None:
        self._earlier = outline.earlier_branches
        self._never: dict[int, bool] = {}
        # By a clause's start: does an earlier branch always run in its place?
        self._skipped: dict[int, bool] = {}

    def never_runs(self, header: Header, outcome: _Outcome) -> bool:
        if header.start not in self._never:
            self._never[header.start] = outcome(header) is False or self._is_skipped(
                header, outcome
            )
        return self._never[header.start]

    def _is_skipped(self, header: Header, outcome: _Outcome) -> bool:
        is_skipped = False
        for earlier in self._earlier(header):
            is_skipped = bool(outcome(earlier) or self._skipped.get(earlier.start))
            if is_skipped or earlier.start in self._skipped:
                break
        self._skipped[header.start] = is_skipped
        return is_skipped


@lru_cache(_MOST_REMEMBERED)
def value_of(condition: str, *false_names: str) -> bool | None:
    """Return a condition's value, where some names that are false settle it."""
    return _value(_WORDS(condition)[:_MAX_WORDS], false_names)


def _value(words: list[str], false_names: Container[str]) -> bool | None:
    for operator, settled in (("or", True), ("and", False)):
        operands = _split(words, operator)
        if len(operands) > 1:
            values = [_value(operand, false_names) for operand in operands]
            return settled if settled in values else None if None in values else not settled
    if words[:1] == ["not"]:
        value = _value(words[1:], false_names)
        return None if value is None else not value
    if words[:1] == ["("] and words[-1:] == [")"]:
        return _value(words[1:-1], false_names)
    is_false = len(words) == 1 and (words[0] == "0" or words[0].rpartition(".")[2] in false_names)
    return False if is_false else None


def _split(words: list[str], operator: str) -> list[list[str]]:
    operands: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in "([{") - (word in ")]}")
        if depth < 0 or word in ("if", "lambda"):
            return [[]]
        if word == operator and not depth:
            operands.append([])
        else:
            operands[-1].append(word)
    return operands


def guard_names(code: str, guard: str) -> set[str]:
    """Return the names of a constant that is false at run time and true for a type checker."""
    names = set()
    is_forged = False
    for use in re.finditer(guard + _GUARD_USE, code):
        before = code[max(use.start() - 200, 0) : use.start()].rpartition("\n")[2]
        words = before.split()
        if before[-1:].isidentifier():
            continue
        if use[1]:
            names.add(use[1])
        elif words[-1:] == ["as"]:
            is_forged |= not before.endswith(f"{guard} as ")
        elif use[2] is not None and not re.fullmatch(r"\s*(?:el)?if\b[^:]*", before):
            is_forged |= use[2].partition(";")[0].strip().rpartition(".")[2] not in (
                "False",
                guard,
            )
    return names if is_forged else names | {guard}
