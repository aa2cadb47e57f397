"""The routes of each app, in the order in which it tries them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from inwards_engine.base.errors import InwardsError
from inwards_engine.graph.model import Model
from inwards_engine.rules.fastapi.model import FACTORY, MOUNT, Inclusion, Owner, Route, Step, Timing
from inwards_engine.rules.fastapi.routes import routes_in
from inwards_engine.rules.fastapi.routing import Routing

# For each route at fault: the entry of it that was judged, and the earlier ones to blame.
Clashes = dict[Route, tuple["Entry", list["Entry"]]]

# Routers that each include the next one twice multiply their routes without bound.
_MAX_ENTRIES = 500_000


class Entry:
    """A step as one app has it, `via` the entry of the inclusion above it.

    `path` is a route's full path or an inclusion's full prefix, and None if it cannot be read.
    """

    __slots__ = ("is_shown", "path", "step", "via")

    def __init__(self, step: Step, owner: Owner, via: Entry | None) -> None:
        self.step = step
        self.via = via
        is_factory = isinstance(step, Inclusion) and step.kind == FACTORY
        parts = [
            via.path if via else "",
            "" if is_factory else owner.settings.prefix,
            step.path if isinstance(step, Route) else step.settings.prefix,
        ]
        self.path: str | None = None if None in parts else "".join(filter(None, parts))
        self.is_shown: bool = (
            (via is None or via.is_shown)
            and owner.settings.is_hidden is False
            and step.settings.is_hidden is False
        )

    @property
    def route(self) -> Route:
        assert isinstance(self.step, Route)
        return self.step

    def steps(self) -> list[Step]:
        """Return the inclusions that lead to this step, from the app down, and then the step."""
        steps = []
        entry: Entry | None = self
        while entry:
            steps.append(entry.step)
            entry = entry.via
        return steps[::-1]

    def runs_with(self, other: Entry) -> bool:
        others = other.steps()
        return not any(
            mine.timing.excludes(theirs.timing) for mine in self.steps() for theirs in others
        )

    def is_surely_before(self, later: Entry) -> bool:
        """Does this entry come first whenever both are registered?"""
        for mine, theirs in zip(self.steps(), later.steps(), strict=False):
            if mine is not theirs:
                is_factory = isinstance(mine, Inclusion) and mine.kind == FACTORY
                is_ordered = is_factory or _is_ordered(mine.timing, theirs.timing)
                return is_ordered and self.runs_with(later)
        return False


def _is_ordered(earlier: Timing, later: Timing) -> bool:
    """The order of two files depends on their imports, and that of two functions on their calls."""
    return earlier.path == later.path and (
        earlier.is_top_level or earlier.function == later.function
    )


def clashes(model: Model, find: Callable[[list[list[Entry]]], Clashes]) -> Clashes:
    """Return what `find` says of the route orders, for the routes of the checked files.

    The check of an edit keeps only those that clash within one router in one file.
    """
    suspects = set(own := routes_in(model.checked, model))
    if model.is_edit:
        by_file: dict[tuple[str, str], list[Entry]] = {}
        for route in sorted(own, key=lambda route: route.timing):
            entry = Entry(route, route.owner, None)
            by_file.setdefault((route.place.path, route.owner.key), []).append(entry)
        suspects = set(find(list(by_file.values())))
    found = find(model.shared(_orders)) if suspects else {}
    return {route: clash for route, clash in found.items() if route in suspects}


def by_owner(routes: list[Route]) -> dict[str, list[Route]]:
    groups: dict[str, list[Route]] = {}
    for route in sorted(routes, key=lambda route: route.timing):
        groups.setdefault(route.owner.key, []).append(route)
    return groups


def _orders(model: Model) -> list[list[Entry]]:
    """Return one order for each app, and for each router that nothing known includes."""
    routing = model.shared(Routing)
    routes = by_owner(routes_in(model.files, model))
    for group in routes.values():
        routing.add(group[0].owner)
    steps: dict[str, list[Step]] = {}
    for key, owner in routing.owners.items():
        own: list[Step] = [edge for edge in routing.outward.get(key, ()) if edge.kind != MOUNT]
        home = owner.place.path
        steps[key] = sorted(
            [*own, *routes.get(key, ())],
            key=lambda step: (step.place.path != home, step.timing),
        )
    orders = []
    for owner in routing.owners.values():
        edges = routing.includers(owner)
        loose = [Entry(edge, owner, None) for edge in edges if edge.parent is None]
        for entry in loose:
            entry.path = entry.step.settings.prefix
        orders += [list(_expanded(owner, via, steps)) for via in (loose if edges else [None])]
    return orders


def _expanded(top: Owner, via: Entry | None, steps: dict[str, list[Step]]) -> Iterator[Entry]:
    frames = [(top, via, iter(steps[top.key]))]
    open_keys = {top.key}
    for _ in range(_MAX_ENTRIES):
        if not frames:
            return
        owner, via, rest = frames[-1]
        step = next(rest, None)
        if step is None:
            open_keys.remove(frames.pop()[0].key)
        elif isinstance(step, Route):
            if not (via and is_too_late(step, via.step)):
                yield Entry(step, owner, via)
        elif isinstance(step, Inclusion) and step.child and step.child.key not in open_keys:
            open_keys.add(step.child.key)
            frames.append((step.child, Entry(step, owner, via), iter(steps[step.child.key])))
    raise InwardsError(
        f'"{top.name}" expands to over {_MAX_ENTRIES:,} routes and inclusions, which is more '
        "than FAPI005 and FAPI008 can check."
    )


def is_too_late(route: Route, inclusion: Step) -> bool:
    """Is a route added to its router below the line that includes that router?"""
    added, included = route.timing, inclusion.timing
    # A name that each of several branches binds anew is another router outside that branch.
    may_be_rebound = route.owner.is_custom and not set(included.branches) <= set(added.branches)
    return (
        added.is_top_level
        and included.is_top_level
        and added.path == included.path
        and added.position > included.position
        and not (added.excludes(included) or may_be_rebound)
    )
