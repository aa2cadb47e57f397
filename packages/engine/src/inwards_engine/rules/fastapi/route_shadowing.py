"""FAPI005: a route is never reached, since earlier ones take all of its requests."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.graph.model import Model
from inwards_engine.rules.fastapi.model import ANY_METHOD
from inwards_engine.rules.fastapi.order import Clashes, Entry, clashes
from inwards_engine.rules.finding import Finding

_PARAMETER = re.compile(r"\{\w+(?::(str|int|path))?\}").fullmatch
# No segment holds a slash, so these are never taken for one.
_ANY, _INTEGER, _REST = "/str", "/int", "/path"


class _Tree:
    """The earlier routes of an app, by segment."""

    __slots__ = ("below", "entries")

    def __init__(self) -> None:
        self.below: dict[str, _Tree] = {}
        self.entries: list[tuple[int, Entry]] = []

    def add(self, segments: list[str], number: int, entry: Entry) -> None:
        tree = self
        for segment in segments:
            tree = tree.below.setdefault(segment, _Tree())
        tree.entries.append((number, entry))

    def covering(self, segments: list[str]) -> list[Entry]:
        """Return the routes that match every path that `segments` does, earliest first."""
        found: list[tuple[int, Entry]] = []
        trees = [self]
        for segment in segments:
            found += [e for tree in trees if _REST in tree.below for e in tree.below[_REST].entries]
            wider = _covers_of(segment)
            trees = [tree.below[key] for tree in trees for key in wider if key in tree.below]
        found += [entry for tree in trees for entry in tree.entries]
        return [entry for _, entry in sorted(found, key=lambda pair: pair[0])]


def _covers_of(segment: str) -> set[str]:
    if not segment or segment == _REST or ":path}" in segment:
        return {segment}
    is_number = segment.isascii() and segment.isdigit()
    return {segment, _ANY, _INTEGER} if is_number else {segment, _ANY}


def _segments(path: str) -> list[str]:
    segments = path.split("/")
    for index, segment in enumerate(segments):
        parameter = _PARAMETER(segment)
        if parameter and (parameter[1] != "path" or index == len(segments) - 1):
            segments[index] = f"/{parameter[1] or 'str'}"
    return segments


def _shadowed(orders: list[list[Entry]]) -> Clashes:
    dead: Clashes = {}
    alive = set()
    for order in orders:
        earlier = _Tree()
        for number, entry in enumerate(order):
            route = entry.route
            if entry.path is None or route.methods is None or route.has_own_matching:
                alive.add(route)
                continue
            segments = _segments(entry.path)
            takers: dict[str, Entry] = {}
            for other in earlier.covering(segments):
                theirs = other.route.methods or ()
                taken = [m for m in route.methods if m in theirs or ANY_METHOD in theirs]
                if taken and other.is_surely_before(entry):
                    takers = dict.fromkeys(taken, other) | takers
            if takers.keys() >= set(route.methods):
                dead.setdefault(route, (entry, list(dict.fromkeys(takers.values()))))
            else:
                alive.add(route)
                earlier.add(segments, number, entry)
    return {route: clash for route, clash in dead.items() if route not in alive}


def _shown(entry: Entry) -> str:
    route = entry.route
    if route.methods == (ANY_METHOD,):
        prefix = (entry.path or "").removesuffix("{path:path}")
        return f'"{route.function}" (mounted at {prefix[:200]})'
    return f'"{route.function}" ({"/".join(route.methods or ())} {(entry.path or "")[:200]})'


def check(model: Model) -> Iterator[Finding]:
    for route, (entry, takers) in clashes(model, _shadowed).items():
        first = takers[0].route
        if first.methods == (ANY_METHOD,):
            move = f"Mount {first.function} after {route.function} is registered."
        elif first.owner.key == route.owner.key:
            move = f"Move {route.function} above {first.function}."
        else:
            move = f"Include {route.owner.name} before {first.owner.name}, or change a prefix."
        is_repeat = _segments(takers[0].path or "") == _segments(entry.path or "")
        yield Finding(
            "FAPI005",
            route.place,
            route.function,
            f"Route {_shown(entry)} is never reached: its requests go to "
            f"{' and '.join(map(_shown, takers))}, registered earlier.",
            "Give one of them another path or method, or delete it."
            if is_repeat
            else "Register the narrower route first.",
            (
                f"The earlier route is {first.function} in {first.place.module}.",
                "Merge the two, or change one's path or method." if is_repeat else move,
            ),
        )
