"""FAPI002: a route can answer with an error code that its schema does not list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.config.fastapi_options import ErrorResponseOptions
from inwards_engine.config.patterns import last_of
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.rules.fastapi.dependencies import listed_take_input, takes_input
from inwards_engine.rules.fastapi.exceptions import HTTP_EXCEPTIONS
from inwards_engine.rules.fastapi.model import Owner, Route
from inwards_engine.rules.fastapi.outcomes import (
    Outcome,
    direct_raises,
    outcomes_of,
    outcomes_of_listed,
)
from inwards_engine.rules.fastapi.routes import DECORATOR, Operation, operations
from inwards_engine.rules.fastapi.routing import Routing, Way
from inwards_engine.rules.fastapi.shared_errors import Handlers, shared_errors
from inwards_engine.rules.fastapi.statuses import status_of
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File


class Endpoint(NamedTuple):
    route: Route
    # The keys of `responses=` that the route has by itself.
    declared: set[str]
    # What its function and its own dependencies can do.
    outcomes: list[Outcome]


def read_endpoints(file: File, model: Model) -> list[Endpoint]:
    if not model.config.rules["FAPI002"].reports_in(file.module):
        return []
    options, program = model.config.options(ErrorResponseOptions), model.shared(Program)
    found = []
    for operation in operations(file, model):
        route, function, get = operation.route, operation.function, operation.arguments.get
        own = (route.settings, route.owner.settings)
        if any(s.responses is None or s.is_hidden is not False for s in own):
            continue
        declared = {str(status_of(get("status_code"), program)), *(route.settings.responses or ())}
        if options.explicit_422 == "ignore" and _validates(operation, program):
            declared.add("422")
        outcomes = outcomes_of(function, options.max_depth, program)
        if not options.report_direct_raises:
            direct = direct_raises(function, program)
            outcomes = [outcome for outcome in outcomes if outcome not in direct]
        listed = outcomes_of_listed(get("dependencies"), options.max_depth, program)
        found.append(Endpoint(route, declared, outcomes + listed))
    return found


def _validates(operation: Operation, program: Program) -> bool:
    """Does FastAPI list 422 for a route, going by its own function and dependencies?"""
    function = operation.function
    # Another decorator may give it any signature.
    is_wrapped = not all(DECORATOR.match(decorator.text) for decorator in function.decorators)
    return (
        not function
        or (is_wrapped and bool(function.parameters))
        or takes_input(function, program)
        or listed_take_input(operation.arguments.get("dependencies"), program)
    )


class _Judge:
    """Adds what the routers and apps above a route declare, depend on and handle."""

    def __init__(self, model: Model) -> None:
        self.routing = model.shared(Routing)
        self.shared = shared_errors(model)
        self.options = model.config.options(ErrorResponseOptions)

    def undeclared(self, route: Route, own: set[str], outcomes: list[Outcome]) -> dict[int, str]:
        """Return the origin of each code that a route can give and does not declare."""
        found: dict[int, str] = {}
        for way in self.routing.ways(route.owner):
            if way.is_shown and way.responses is not None:
                found = self._undeclared_on(way, own | way.responses, outcomes) | found
        return dict(sorted(found.items()))

    def _undeclared_on(
        self, way: Way, declared: set[str], outcomes: list[Outcome]
    ) -> dict[int, str]:
        places = sorted(way.dependencies)
        outcomes = outcomes + [o for at in places for o in self.shared.dependencies.get(at, ())]
        if self.options.explicit_422 == "ignore" and not self.shared.with_input.isdisjoint(places):
            declared.add("422")
        limit = 500 if self.options.codes == "4xx" else 600
        found: dict[int, str] = {}
        for outcome in outcomes:
            for code, origin in self._codes(outcome, way.apps):
                if 400 <= code < limit and declared.isdisjoint(
                    (str(code), f"{code // 100}XX", "DEFAULT")
                ):
                    found.setdefault(code, origin)
        return found

    def _codes(self, outcome: Outcome, apps: tuple[Owner, ...]) -> Iterator[tuple[int, str]]:
        code, names, function = outcome
        if not names:
            yield code, f"returned by {function}"
            return
        origin = f"{last_of(names[0])} raised in {function}"
        handlers = [self._handlers(app) for app in apps]
        # A handler for the library's HTTPException keeps the code that it is handed.
        takers = [n for n in names if n not in HTTP_EXCEPTIONS or not code]
        nearest = next((n for n in takers if any(n in table for table in handlers)), None)
        handled = [each for table in handlers for each in table.get(nearest or "", ())]
        if not handled:
            yield code, origin
        elif not self.options.handled_counts_as_documented:
            yield from ((each, f"the handler of {origin}") for each in handled)

    def _handlers(self, app: Owner) -> Handlers:
        listed = self.shared.listed_handlers.get(app.handlers, {}) if app.handlers else {}
        return listed | self.shared.added_handlers.get(app.key, {})


def check(model: Model) -> Iterator[Finding]:
    for endpoints in model.per_file(read_endpoints, model.checked):
        for route, declared, outcomes in endpoints:
            if codes := model.shared(_Judge).undeclared(route, declared, outcomes):
                said = ", ".join(f"{code} ({origin})" for code, origin in codes.items())
                additions = ", ".join(f'{code}: {{"description": "..."}}' for code in codes)
                yield Finding(
                    "FAPI002",
                    route.place,
                    route.function,
                    f"Route {route} does not declare that it can answer {said}.",
                    "List each error in responses=.",
                    (
                        f"Add {additions} to the route's responses=, and say when each happens.",
                        "A code that all routes of a router share can go on the router."
                        if len(model.shared(Routing).ways(route.owner)) == 1
                        else "Its router is included more than once. Put a code that its routes "
                        "share on the router, or on every inclusion.",
                    ),
                )
