"""FAPI003: a router that no app reaches, routers in a cycle, and an inclusion that is too early."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.base.wording import listed
from inwards_engine.config.fastapi_options import Entrypoint, RouterWiringOptions
from inwards_engine.config.patterns import Owners, last_of
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.searches import cyclic_groups
from inwards_engine.rules.fastapi.handovers import handed_over
from inwards_engine.rules.fastapi.model import INCLUDE, Inclusion, Owner, Route
from inwards_engine.rules.fastapi.order import by_owner, is_too_late
from inwards_engine.rules.fastapi.owners import owner_named, returned_by
from inwards_engine.rules.fastapi.routes import routes_in
from inwards_engine.rules.fastapi.routing import Routing
from inwards_engine.rules.fastapi.wiring import inclusions_in
from inwards_engine.rules.finding import WARNING, Finding
from inwards_engine.tree.index import File


def check(model: Model) -> Iterator[Finding]:
    edges = [edge for edge in inclusions_in(model.checked, model) if edge.kind == INCLUDE]
    if edges and model.config.options(RouterWiringOptions).check_order:
        yield from _too_early(edges, by_owner(routes_in(model.checked, model)))
    if edges:
        yield from _cycles(edges, model)
    if not model.is_edit:
        yield from _unreached(model)


def _too_early(edges: list[Inclusion], routes: dict[str, list[Route]]) -> Iterator[Finding]:
    reported = set()
    for edge in edges:
        own = routes.get(edge.child.key, ()) if edge.child else ()
        late = [route for route in own if is_too_late(route, edge)]
        call = (edge.place.path, edge.timing.position[0])
        if late and call not in reported:
            reported.add(call)
            name = late[0].owner.name
            functions = listed(dict.fromkeys(route.function for route in late))
            yield Finding(
                "FAPI003",
                edge.place,
                f"order {name}",
                f'Router "{name}" is included before it has {functions}. FastAPI serves such '
                "later routes only from version 0.137.",
                "Include the router after its last route.",
                (
                    f"Move this call below {late[-1].function}.",
                    "If the project needs 0.137 or newer, ask the user to set check-order = false.",
                ),
                WARNING,
            )


def _cycles(checked: list[Inclusion], model: Model) -> Iterator[Finding]:
    groups = [
        [e.child.key] for e in checked if e.child and e.parent and e.child.key == e.parent.key
    ]
    if not model.is_edit:
        outward = model.shared(Routing).outward

        def children(key: str) -> list[str]:
            return [e.child.key for e in outward.get(key, ()) if e.child and e.kind == INCLUDE]

        larger = cyclic_groups(outward, children)
        members = {key for group in larger for key in group}
        groups = larger + [group for group in groups if group[0] not in members]
    for group in sorted({tuple(sorted(group)) for group in groups}):
        inside = [
            (edge.child.key, number)
            for number, edge in enumerate(checked)
            if edge.child and edge.parent and edge.child.key in group and edge.parent.key in group
        ]
        if inside:
            names = [key.partition(" ")[0] for key in group]
            yield Finding(
                "FAPI003",
                checked[min(inside)[1]].place,
                f"cycle {' '.join(names)}",
                f"Routers {listed(names)} include each other."
                if len(group) > 1
                else f"Router {listed(names)} includes itself.",
                "Make the inclusions a tree, with the app at its top.",
                ("Remove the include_router call that points back up.",),
            )


def _unreached(model: Model) -> Iterator[Finding]:
    options = model.config.options(RouterWiringOptions)
    checked = {file.path for file in model.checked}
    routing = model.shared(Routing)
    routers = {route.owner.key: route.owner for route in routes_in(model.files, model)}
    for owner in routers.values():
        routing.add(owner)
    apps = [owner for owner in routing.owners.values() if owner.is_app]
    if options.entrypoints:
        named = {entry: _apps_at(entry.text, apps, model) for entry in options.entrypoints}
        if dead := [entry for entry, found in named.items() if not found]:
            # The missing app may be the one that includes everything.
            if model.named is None:
                yield from (_dead_entrypoint(entry, model) for entry in dead)
            return
        apps = [app for found in named.values() for app in found]
    loose = [
        e.child for edges in routing.inward.values() for e in edges if e.child and not e.parent
    ]
    held = [owner for owner in routing.owners.values() if owner.is_attribute and not owner.is_app]
    reached = routing.reached(apps + loose + held)
    # What is mounted is an app, which counts by itself unless only some apps do.
    unresolved = routing.unresolved + (routing.unresolved_mounts if options.entrypoints else [])
    if unresolved and options.unresolved_includes == "silent":
        return
    allowed = Owners.of(options.allow_unmounted)
    lost = [
        router
        for router in routers.values()
        if router.is_top_level and not router.is_app and router.place.path in checked
        if router.key not in reached and router.name not in allowed
        if not (router.is_custom and unresolved)
    ]
    if lost:
        holders = [holder for holder in routing.holders(lost) if not holder.is_app]
        reached = routing.reached(handed_over(holders, model))
    for router in lost:
        if router.key not in reached:
            yield _unreached_router(router, routing, unresolved)


class _EntryApps(NamedTuple):
    """The apps that an entry point names or returns, and its full name if it is a function."""

    apps: list[Owner]
    factory: str


def _apps_at(entry: str, apps: list[Owner], model: Model) -> list[Owner]:
    for read in model.per_file(_read_entrypoints, _file_of(entry, model)):
        named, factory = read[entry]
        return [app for app in apps if factory and app.name.startswith(f"{factory}.")] + named
    return []


def _file_of(entry: str, model: Model) -> list[File]:
    module = model.index.nearest(entry.partition(":")[0])
    return model.index.files_of(module.name)[:1] if module else []


def _read_entrypoints(file: File, model: Model) -> dict[str, _EntryApps]:
    program = model.shared(Program)
    found = {}
    for entry, _ in model.config.options(RouterWiringOptions).entrypoints:
        if _file_of(entry, model) == [file]:
            symbol = program.resolve_name(entry.replace(":", "."))
            if symbol.function:
                found[entry] = _EntryApps(returned_by(symbol.function, program), symbol.name)
            else:
                owner = owner_named(symbol, program)
                found[entry] = _EntryApps([owner] if owner else [], "")
    return found


def _dead_entrypoint(entry: Entrypoint, model: Model) -> Finding:
    return Finding(
        "FAPI003",
        model.config.place_of(entry.at),
        f"dead {entry.text}",
        f'The entry point "{entry.text}" is no app that can be read, '
        "so no router is checked for one.",
        "Name the app's variable, or the function that builds it.",
        ("If the app was moved in this change, put it back. Else ask the user to mend the entry.",),
        WARNING,
    )


def _unreached_router(router: Owner, routing: Routing, unresolved: list[Inclusion]) -> Finding:
    message = f'Router "{router.name}" has routes, but no app includes it.'
    variable = last_of(router.name)
    steps = [f"Call include_router({variable}) on the app, or on a router that the app includes."]
    if parents := [edge.parent.name for edge in routing.includers(router) if edge.parent]:
        steps = [f"It is part of {listed(parents)}: include that in the app."]
    if unresolved:
        message += " An inclusion that cannot be resolved may do so."
        steps.insert(0, f"See whether {unresolved[0].place.module} includes it already.")
    return Finding(
        "FAPI003",
        router.place,
        f"unreached {router.name}",
        message,
        "Include the router, or delete it.",
        (*steps, "If it is served elsewhere, ask the user to list it in allow-unmounted."),
        WARNING if unresolved else "",
    )
