"""The path operations of a file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from inwards_engine.config.fastapi_options import VERBS
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import entries, items, text_of
from inwards_engine.rules.fastapi.model import (
    ANY_METHOD,
    WEBSOCKET,
    Owner,
    Route,
    Settings,
    timing_of,
)
from inwards_engine.rules.fastapi.owners import owner_of
from inwards_engine.rules.fastapi.route_classes import has_own_matching
from inwards_engine.rules.fastapi.settings import read_settings, response_keys
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, FUNCTION, Arguments, Node
from inwards_engine.tree.index import File

DECORATOR = re.compile(rf"@ *+(?:\w++\.)++(?:{'|'.join(VERBS)}|api_route) *+\(")
_AS_DECORATOR = rf"\.(?:{'|'.join(VERBS)}|api_route|websocket) *+\("
# A decorator, a call of what a decorator's method returns, and a call that takes the endpoint.
_REGISTRATIONS = (
    re.compile(rf"@ *+\w++(?:\.\w++)*?{_AS_DECORATOR}"),
    re.compile(rf"{_AS_DECORATOR}(?=(?:[^()]++|\([^()]*+\)){{0,50}}+\)\()"),
    re.compile(r"\.(?:add_api_route|add_api_websocket_route|mount) *+\("),
)
_SOCKETS = ("websocket", "add_api_websocket_route")


class Operation(NamedTuple):
    """A route with the nodes that it was read from. `function` is absent if it is not known."""

    route: Route
    arguments: Arguments
    function: Node


def routes_in(files: Sequence[File], model: Model) -> list[Route]:
    return [route for own in model.per_file(read_routes, files) for route in own]


def read_routes(file: File, model: Model) -> list[Route]:
    return [operation.route for operation in operations(file, model)]


def operations(file: File, model: Model) -> list[Operation]:
    source = model.source(file)
    if file.path.endswith(".pyi") or not any(r.search(source.text) for r in _REGISTRATIONS):
        return []
    program = model.shared(Program)
    return operations_in(program.open(source), program)


def operations_in(module: Module, program: Program) -> list[Operation]:
    return program.remembered(_read_operations, module.root)


def _read_operations(root: Node, program: Program) -> list[Operation]:
    matches = (node for pattern in _REGISTRATIONS for node in root.module.matches(pattern))
    calls = dict.fromkeys(node.first if node.kind == "decorator" else node for node in matches)
    operations = (_operation(call, program) for call in calls if call.kind == "call")
    return sorted(filter(None, operations), key=lambda operation: operation.route.place)


def _operation(call: Node, program: Program) -> Operation | None:
    method, arguments, outer = call.field("function"), call.arguments, call.parent
    verb = method.field("attribute").text
    owner = owner_of(method.field("object"), program)
    # Not every FastAPI takes a router's mounts along when it includes the router.
    if not owner or (verb == "mount" and not owner.is_app):
        return None
    if outer.kind == "decorator":
        function = outer.parent.definition
        if function.kind != FUNCTION:
            return None
        name, place = function.name, outer.place(call)
        # Stacked decorators run from the bottom up.
        position = (outer.parent.start, -outer.start)
    else:
        is_applied = outer.field("function") == call
        given = arguments.get("app" if verb == "mount" else "endpoint", 1)
        given = outer.arguments.get("", 0) if is_applied else given
        function = ABSENT if verb == "mount" else Objects(program).function(given)
        name = function.name or " ".join((given.field("function") or given).text.split())[:80]
        place, position = call.place(), (call.start, 0)
    path, settings = text_of(arguments.get("path", 0), program), _settings(arguments, program)
    if verb == "mount" and path is not None:
        path = path.rstrip("/") + "/{path:path}"
    route = Route(
        owner=owner,
        function=name,
        place=place,
        timing=timing_of(call, position),
        settings=settings._replace(is_hidden=True) if verb in (*_SOCKETS, "mount") else settings,
        path=path,
        methods=_methods(verb, arguments, program),
        operation_id=text_of(arguments.get("operation_id"), program),
        has_own_matching=_matches_by_itself(owner, call.module, program)
        or has_own_matching(arguments.get("route_class_override"), program),
    )
    return Operation(route, arguments, function)


def _matches_by_itself(owner: Owner | None, module: Module, program: Program) -> bool:
    """Look for the route class in the owner's call, in its file and in the route's."""
    while owner:
        homes = filter(None, [module, program.module(owner.place.module)])
        if owner.has_own_matching or any(
            owner.key in program.remembered(_given_own_matching, home.root) for home in homes
        ):
            return True
        owner = owner.source
    return False


def _given_own_matching(root: Node, program: Program) -> set[str]:
    """Return the keys of the owners that a file gives such a class by `x.route_class = ...`."""
    keys = set()
    for word in root.module.words("route_class"):
        target, assignment = word.parent, word.parent.parent
        if target.kind == "attribute" and assignment.field("left") == target:
            owner = owner_of(target.field("object"), program)
            if owner and has_own_matching(assignment.field("right"), program):
                keys.add(owner.key)
    return keys


def _methods(verb: str, arguments: Arguments, program: Program) -> tuple[str, ...] | None:
    if verb in _SOCKETS:
        return (WEBSOCKET,)
    if verb == "mount":
        return (ANY_METHOD,)
    if verb in VERBS:
        return (verb.upper(),)
    if (methods := arguments.get("methods")).kind in ("", "none"):
        return None if arguments.is_open else ("GET",)
    names = [text_of(name, program) for name in items(methods, program) or ()]
    is_known = names and all(names)
    return tuple(dict.fromkeys(str(name).upper() for name in names)) if is_known else None


def _settings(arguments: Arguments, program: Program) -> Settings:
    """Return a route's settings, with the responses that `openapi_extra` adds."""
    settings = read_settings(arguments, program)
    if (extra := arguments.get("openapi_extra")).kind in ("", "none"):
        return settings
    pairs = entries(extra, program)
    more = [response_keys(v, program) for k, v in pairs or () if text_of(k, program) == "responses"]
    if pairs is None or None in more or settings.responses is None:
        return settings._replace(responses=None)
    return settings._replace(responses=settings.responses.union(*filter(None, more)))
