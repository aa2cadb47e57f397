"""Which versions of Python a project supports, and which of them run an import.

A version is the minor number of Python 3.
"""

import operator
import re
from collections.abc import Callable
from typing import Any

from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source

# The last one whose modules are in `STANDARD_LIBRARY`.
_NEWEST = 15
_ALL = frozenset(range(_NEWEST + 1))
_BOUND = r"([<>=!~^]*+) *+3\.(\d{1,3})(?:\.[\w*]++)?"
# Without spaces: `sys.version_info[:2]>=(3,11)`, or `sys.version_info.minor<11`.
_TEST = (
    r"\(*+(?:\w++\.)?version_info(\[0?:[23]\]|\[[01]\]|\.major|\.minor|)([<>]=?|[=!]=)"
    r"\(?((?:\d{1,3},?){1,3}+)\)*+"
)
_PLACES = {"[0]": 0, ".major": 0, "[1]": 1, ".minor": 1}
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def supported_pythons(requirement: object) -> frozenset[int]:
    """Read `requires-python`, or Poetry's form. With no lower bound, only the newest is sure."""
    bounds = [(sign, int(minor)) for sign, minor in re.findall(_BOUND, str(requirement))]
    ceilings = [minor - (sign == "<") for sign, minor in bounds if sign in ("<", "<=", "==", "")]
    newest = max(ceilings, default=_NEWEST)
    oldest = min((minor for sign, minor in bounds if sign[:1] not in ("<", "!")), default=newest)
    return frozenset(range(oldest, newest + 1))


def pythons_running(source: Source, position: str) -> frozenset[int] | None:
    """Return those that reach "line:column", or None if it stands under no test of the version.

    Under a test that cannot be read, the set is empty.
    """
    if "version_info" not in source.text:
        return None
    offset = source.offset_of(position)
    outline = Outline(code := source.code_until(offset))
    running = None
    for header in outline.headers(offset):
        for clause in (header, *outline.earlier_branches(header)):
            condition = code[slice(*outline.items(clause.after_keyword, "", until=":")[0])]
            if clause.keyword in ("if", "elif") and "version_info" in condition:
                reaching = _pythons_for(condition, clause is header)
                running = reaching if running is None else running & reaching
    return running


def _pythons_for(condition: str, outcome: bool) -> frozenset[int]:
    """Return those on which a condition may have an outcome. It has `and` or `or`, not both."""
    joints = set(re.findall(r"\b(?:and|or)\b", condition))
    if len(joints) > 1:
        return frozenset()
    parts = []
    for test in re.split(r"\b(?:and|or)\b", condition):
        found = re.fullmatch(_TEST, "".join(test.split()))
        if found:
            parts.append(frozenset(minor for minor in _ALL if _holds(found, minor) == outcome))
        elif "version_info" in test or re.search(r"\bnot\s*+\(", test):
            return frozenset()
        else:
            parts.append(_ALL)
    needs_all = ("or" in joints) != outcome
    return _ALL.intersection(*parts) if needs_all else frozenset().union(*parts)


def _holds(test: re.Match[str], minor: int) -> bool:
    """The latest release of a minor version stands for all of them."""
    part, sign, numbers = test.groups()
    version: tuple[int, ...] = (3, minor, 999)
    if part in _PLACES:
        version = (version[_PLACES[part]],)
    elif part:
        version = version[: int(part[-2])]
    return _OPERATORS[sign](version, tuple(map(int, re.findall(r"\d+", numbers))))
