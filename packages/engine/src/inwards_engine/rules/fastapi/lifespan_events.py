"""FAPI006: start-up or shutdown code is registered as an event, not as part of a lifespan."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import text_of
from inwards_engine.rules.fastapi.model import Owner, Settings
from inwards_engine.rules.fastapi.owners import APP, CLASSES, built_by, owner_assigned, owner_of
from inwards_engine.rules.fastapi.routing import Routing, Way
from inwards_engine.rules.fastapi.settings import is_given
from inwards_engine.rules.finding import WARNING, Finding
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.index import File

_METHODS = ("on_event", "add_event_handler")
_KEYWORDS = ("on_startup", "on_shutdown")


class Event(NamedTuple):
    owner: Owner
    # As in `on_event("startup")` or `on_startup=`.
    form: str
    place: Place


def read_events(file: File, model: Model) -> list[Event]:
    source = model.source(file)
    if not any(word in source.text for word in _METHODS + _KEYWORDS):
        return []
    program = model.shared(Program)
    module = program.open(source)
    events = []
    for call in module.calls_to(*_METHODS):
        method = call.field("function")
        holder = method.field("object")
        if owner := owner_of(holder, program) or _owner_by_type(holder, program):
            event = text_of(call.arguments.get("event_type", 0), program)
            name = method.field("attribute").text
            form = f'{name}("{event[:40]}")' if event else f"{name}(...)"
            whole = call.parent if call.parent.kind == "decorator" else call
            events.append(Event(owner, form, whole.place(call)))
    for keyword in module.keyword_arguments(*_KEYWORDS):
        is_used = is_given(keyword.field("value").bare, program)
        if is_used and (owner := _owner_built(keyword.parent.parent, program)):
            events.append(Event(owner, f"{keyword.name}=", keyword.place()))
    return events


def _owner_by_type(holder: Node, program: Program) -> Owner | None:
    """Return a stand-in for an app or a router that was built elsewhere, such as a parameter."""
    objects = Objects(program)
    classes = objects.classes(holder)
    if not classes and holder.field("attribute").text == "router":
        classes = objects.classes(holder := holder.field("object"))
    kinds = [CLASSES[one.name] for one in classes if one.name in CLASSES]
    name = holder.text[:80]
    return Owner(name, name, holder.place(), kinds[0] == APP, Settings()) if kinds else None


def _owner_built(call: Node, program: Program) -> Owner | None:
    if program.callee(call).function or not (kind := built_by(call, program)[0]):
        return None
    if named := owner_assigned(call.parent.field("left"), program):
        return named
    name, has_lifespan = (
        call.field("function").text,
        is_given(call.arguments.get("lifespan"), program),
    )
    return Owner(name, name, call.place(), kind == APP, Settings(), has_lifespan=has_lifespan)


def check(model: Model) -> Iterator[Finding]:
    for events in model.per_file(read_events, model.checked):
        for event in events:
            yield _finding(event, model)


def _is_ignored(owner: Owner, ways: list[Way]) -> bool:
    """An inclusion hands a router's events up, and any owner without a lifespan runs its own."""
    if owner.is_app or not owner.has_lifespan:
        return owner.has_lifespan
    return bool(ways) and all(way.apps and way.has_lifespans for way in ways)


def _finding(event: Event, model: Model) -> Finding:
    owner, form, place = event
    ways = [] if owner.is_app or model.is_edit else model.shared(Routing).ways(owner)
    apps = [app for way in ways for app in way.apps]
    holder = next((one for one in [owner, *apps] if one.has_lifespan), None)
    is_ignored = _is_ignored(owner, ways)
    if is_ignored and owner.is_app:
        fate = f'is ignored, since "{owner.name}" has a lifespan'
    elif is_ignored:
        fate = "is ignored, since that router and all that includes it have a lifespan"
    elif holder and holder is not owner:
        fate = f'is deprecated. As "{holder.name}" has a lifespan, it needs FastAPI 0.112.2 to run'
    else:
        fate = "is deprecated in favour of a lifespan"
    return Finding(
        "FAPI006",
        place,
        f"{owner.name} {form}",
        f'{form} on "{owner.name}" {fate}.',
        "Do the work in a lifespan function.",
        (
            f"Move the handler's code into the lifespan of {holder.name}."
            if holder
            else "Write an @asynccontextmanager function, and pass it as lifespan=.",
            "Start-up code goes before its yield, and shutdown code after it.",
            "Move all of the app's event handlers at once: a lifespan turns them off.",
        ),
        "" if is_ignored else WARNING,
    )
