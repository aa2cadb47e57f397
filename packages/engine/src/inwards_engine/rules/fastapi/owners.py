"""Which app or router an expression stands for."""

from __future__ import annotations

from typing import NamedTuple

from inwards_engine.graph.annotations import annotation, lineage
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.fastapi.model import Owner, Settings
from inwards_engine.rules.fastapi.route_classes import has_own_matching
from inwards_engine.rules.fastapi.settings import is_given, read_settings
from inwards_engine.rules.objects import member_of
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node
from inwards_engine.syntax.scopes import Binding, Scope

APP, ROUTER = "app", "router"
CLASSES = {
    "fastapi.FastAPI": APP,
    "fastapi.applications.FastAPI": APP,
    "fastapi.APIRouter": ROUTER,
    "fastapi.routing.APIRouter": ROUTER,
}
# Functions entered to learn what a call returns.
_MAX_HOPS = 2


def owner_of(node: Node, program: Program) -> Owner | None:
    """Resolve a name that is bound to an app or a router. `app.router` stands for the app."""
    if node.field("object").text == "self":
        return _owner_in_attribute(node, program)
    return owner_named(program.resolve(node), program)


def _owner_in_attribute(attribute: Node, program: Program) -> Owner | None:
    """Resolve a `self.router` that its class builds in one place."""
    class_ = attribute.enclosing(CLASS)
    name = attribute.field("attribute").text
    values = [value.bare for _, value in member_of(class_, name).given if value]
    if len(values) != 1 or values[0].kind != "call":
        return None
    binding = Binding(attribute.module.scope(class_), "assign", name, values[0], values[0])
    owner = _read_owner(_Assignment(binding, 0, False), program, _MAX_HOPS)
    return owner and owner._replace(is_attribute=True)


def owner_named(symbol: Symbol, program: Program, hops: int = _MAX_HOPS) -> Owner | None:
    if symbol.rest not in ([], ["router"]):
        return None
    for binding in symbol.bindings:
        if binding.kind == "assign" and binding.value.kind == "call":
            is_first_hop = hops == _MAX_HOPS
            owner = (
                program.remembered(owner_assigned, binding.node)
                if is_first_hop
                else _read_owner(
                    _calls_assigned(binding.scope, binding.name)[binding.node], program, hops
                )
            )
            if owner and (owner.is_app or not symbol.rest):
                return owner
    return None


def built_by(call: Node, program: Program) -> tuple[str, Owner | None]:
    """Say whether a call gives an app or a router, and which owner it returns, if it names one."""
    return _built_by(call, program, _MAX_HOPS)


def returned_by(function: Node, program: Program) -> list[Owner]:
    named = (owner_named(program.resolve(value), program) for value in function.returned())
    return [owner for owner in named if owner]


def owner_assigned(name: Node, program: Program) -> Owner | None:
    """Return the owner that the left side of an assignment names."""
    module = name.module
    scopes = filter(None, [name.enclosing(CLASS, FUNCTION)])
    # The module comes first, since it holds the names that a function declares `global`.
    for scope in [module.scope(), *map(module.scope, scopes)] if name else ():
        if assignment := _calls_assigned(scope, name.text).get(name):
            return _read_owner(assignment, program, _MAX_HOPS)
    return None


class _Assignment(NamedTuple):
    """One of the calls that a scope assigns to a name. Those with one `number` are one owner."""

    binding: Binding
    number: int
    # Is the name built one way or another, as in the two halves of an `if`?
    is_merged: bool


def _calls_assigned(scope: Scope, name: str) -> dict[Node, _Assignment]:
    memo = scope.owner.module.memo
    key = (_calls_assigned, scope, name)
    if key not in memo:
        calls = [b for b in scope.names.get(name, ()) if b.value.kind == "call"]
        merged = _rivals(scope, name) if len({b.block for b in calls}) > 1 else set()
        shared = next((number for number, b in enumerate(calls) if b in merged), 0)
        memo[key] = {
            b.node: _Assignment(b, shared if b in merged else number, b in merged)
            for number, b in enumerate(calls)
        }
    found: dict[Node, _Assignment] = memo[key]
    return found


def _rivals(scope: Scope, name: str) -> set[Binding]:
    """Return the calls that are one of several which some use of a name may see."""
    words = scope.owner.module.words(name, within=scope.owner)
    targets = {binding.node for binding in scope.names[name]}
    views = [scope.reaching(name, word.start) for word in words if word not in targets]
    groups = ([b for b in v if b.value.kind == "call"] for v in [*views, scope.reaching(name)])
    return {binding for group in groups if len(group) > 1 for binding in group}


def _read_owner(assignment: _Assignment, program: Program, hops: int) -> Owner | None:
    binding, number, is_merged = assignment
    call = binding.value
    kind, source = _built_by(call, program, hops)
    kind = kind or _promised_kind(binding, program)
    if not kind:
        return None
    callee = program.callee(call)
    is_custom = is_merged or callee.name not in CLASSES
    arguments = (ABSENT if callee.function else call).arguments
    if source and source.is_app and not is_merged:
        settings = source.settings
    else:
        settings = read_settings(arguments, program)
        if is_custom:
            settings = _doubted(settings, [] if is_merged else lineage(callee, program))
        if source and source.settings.is_hidden is not False:
            settings = settings._replace(is_hidden=source.settings.is_hidden)
    if kind == APP:
        # An app's `**settings` may turn the schema off in production, but seldom everywhere.
        settings = settings._replace(prefix="", is_hidden=bool(settings.is_hidden))
    lifespan, handlers = arguments.get("lifespan"), arguments.get("exception_handlers")
    has_lifespan = is_given(lifespan, program) or bool(source and source.has_lifespan)
    return Owner(
        name=binding.qualified,
        key=f"{binding.qualified} {number}" if number else binding.qualified,
        place=call.place(),
        is_app=kind == APP,
        settings=settings,
        is_top_level=binding.is_top_level,
        is_custom=is_custom,
        has_lifespan=has_lifespan and not is_merged,
        has_own_matching=has_own_matching(arguments.get("route_class"), program)
        or any("route_class" in base.class_.text for base in lineage(callee, program)),
        source=source,
        handlers=handlers.place() if handlers else None,
    )


def _doubted(settings: Settings, classes: list[Symbol]) -> Settings:
    """Forget what a factory may have set, or a subclass that mentions the keyword."""
    code = "".join(member.class_.text for member in classes)
    if not code or "responses" in code:
        settings = settings._replace(responses=None)
    if not code or "tags" in code:
        settings = settings._replace(has_tags=settings.has_tags or None)
    return settings._replace(prefix=None)


def _built_by(call: Node, program: Program, hops: int) -> tuple[str, Owner | None]:
    callee = program.callee(call)
    if kind := _kind_of_class(callee, program):
        return kind, None
    # `Router = make_class()`, or `make_class()(...)`.
    maker = callee.value or call.field("function").bare
    if maker.kind == "call":
        for made in annotation(program.callee(maker).function.field("return_type"), program).types:
            if made.symbol.name in ("type", "typing.Type") and made.arguments:
                return _annotated_kind(made.arguments[0], program), None
    function = callee.function
    if not function or not hops:
        return "", None
    for value in function.returned():
        if value.kind == "call":
            kind, source = _built_by(value, program, hops - 1)
            if kind:
                return kind, source
        elif source := owner_named(program.resolve(value), program, hops - 1):
            return APP if source.is_app else ROUTER, source
    return _annotated_kind(function.field("return_type"), program), None


def _promised_kind(binding: Binding, program: Program) -> str:
    """Return the kind of a local name that its function returns, going by the return type."""
    function = binding.owner
    kind = _annotated_kind(function.field("return_type"), program)
    return kind if kind and any(value.text == binding.name for value in function.returned()) else ""


def _annotated_kind(written: Node, program: Program) -> str:
    kinds = (_kind_of_class(symbol, program) for symbol in annotation(written, program).symbols)
    return next(filter(None, kinds), "")


def _kind_of_class(symbol: Symbol, program: Program) -> str:
    return next((CLASSES[b.name] for b in lineage(symbol, program) if b.name in CLASSES), "")
