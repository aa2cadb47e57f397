"""FAPI008: two operations of one app have the same id."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.graph.model import Model
from inwards_engine.rules.fastapi.model import Route
from inwards_engine.rules.fastapi.order import Clashes, Entry, clashes
from inwards_engine.rules.finding import Finding


def _conditions(entry: Entry) -> set[object]:
    timings = (step.timing for step in entry.steps())
    return {(timing.path, branch) for timing in timings for branch in timing.branches}


def _repeats(orders: list[list[Entry]]) -> Clashes:
    found: Clashes = {}
    for order in orders:
        users: dict[str, list[Entry]] = {}
        for entry in order:
            route = entry.route
            if not route.operation_id or not entry.is_shown:
                continue
            earlier = users.setdefault(route.operation_id, [])
            if twin := next((other for other in earlier if other.route is route), None):
                # Of two inclusions under different conditions, only one may run.
                if _conditions(twin) == _conditions(entry):
                    found.setdefault(route, (entry, [twin]))
                continue
            if first := next((other for other in earlier if other.runs_with(entry)), None):
                found.setdefault(route, (entry, [first]))
            else:
                earlier.append(entry)
                if len(route.methods or ()) > 1:
                    found.setdefault(route, (entry, []))
    return found


def check(model: Model) -> Iterator[Finding]:
    for route, (_, earlier) in clashes(model, _repeats).items():
        name = str(route.operation_id)[:200]
        if not earlier:
            yield _on_each_method(route, name)
        elif earlier[0].route is route:
            yield _included_twice(route, name)
        else:
            yield _taken(route, name, earlier[0].route)


def _taken(route: Route, name: str, first: Route) -> Finding:
    return Finding(
        "FAPI008",
        route.place,
        name,
        f'Route {route} has the operation id "{name}", which {first} has already.',
        "Give this route an operation id of its own.",
        (
            f"Change operation_id= on {route.function}, or remove it to get a generated one.",
            f"Keep that of {first.function} in {first.place.module}: clients may use it.",
        ),
    )


def _included_twice(route: Route, name: str) -> Finding:
    return Finding(
        "FAPI008",
        route.place,
        name,
        f'Route {route} puts the operation id "{name}" in the schema twice, since one app '
        "includes its router twice.",
        "Keep one of the two inclusions out of the schema.",
        (
            "Pass include_in_schema=False to one of the include_router calls, or remove that call.",
            f"Or remove operation_id= from {route.function}, to get an id for each path.",
        ),
    )


def _on_each_method(route: Route, name: str) -> Finding:
    return Finding(
        "FAPI008",
        route.place,
        name,
        f'Route {route} puts the operation id "{name}" in the schema once for each method.',
        "Give each method a decorator and an operation id of its own.",
        (
            f"Stack one decorator for each method on {route.function}, each with its own id.",
            "A method that clients need not see, such as HEAD, can take include_in_schema=False.",
        ),
    )
