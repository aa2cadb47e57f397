"""FAPI001: a route leaves out something that its entry in the OpenAPI schema needs."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.config.fastapi_options import EndpointMetadataOptions
from inwards_engine.graph.annotations import annotation
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import entries, text_of
from inwards_engine.rules.fastapi.model import Route
from inwards_engine.rules.fastapi.routes import Operation, operations
from inwards_engine.rules.fastapi.routing import Routing
from inwards_engine.rules.fastapi.statuses import response_classes, status_of
from inwards_engine.rules.finding import Finding
from inwards_engine.syntax.nodes import ABSENT
from inwards_engine.tree.index import File

# What is missing, and the step that adds it.
Gaps = dict[str, str]

_MODEL, _TAGS = "a response model", "tags"
_WITHOUT_BODY = (204, 205, 304)


def read_gaps(file: File, model: Model) -> list[tuple[Route, Gaps]]:
    if not model.config.rules["FAPI001"].reports_in(file.module):
        return []
    options = model.config.options(EndpointMetadataOptions)
    found = [
        (operation.route, dict(_gaps(operation, options, model.shared(Program))))
        for operation in operations(file, model)
        if not operation.arguments.is_open and operation.route.settings.is_hidden is False
    ]
    return [pair for pair in found if pair[1]]


def _gaps(
    operation: Operation, options: EndpointMetadataOptions, program: Program
) -> Iterator[tuple[str, str]]:
    route, get = operation.route, operation.arguments.get
    if (mode := options.require_summary) and not get("summary"):
        has_docstring = next(iter(operation.function.statements), ABSENT).is_docstring
        if mode == "summary":
            yield "a summary", "Add summary= with one line on what the route does."
        elif operation.function and not has_docstring and not get("description"):
            yield "a summary", "Say what the route does, in a docstring or in summary=."
    if options.require_response_model and not _has_model(operation, program):
        yield _MODEL, "Annotate what the function returns, or pass response_model=."
    needy = options.require_status_code or ()
    if not get("status_code") and any(method.lower() in needy for method in route.methods or ()):
        yield "a status code", "Add status_code= with the code that it answers with today."
    responses = get("responses")
    written = [(pair.field("key"), pair.field("value")) for pair in responses.children]
    for key, value in entries(responses, program) or written:
        fields = entries(value, program)
        names = [text_of(name, program) for name, _ in fields or ()]
        code = status_of(key, program) or text_of(key, program) or key.text
        for name in options.require_response_fields or ():
            if fields is not None and None not in names and name not in names:
                yield f'"{name}" for response {code}', f'Add "{name}" to responses[{key.text}].'
    if options.require_tags and not route.settings.has_tags:
        yield _TAGS, "Add tags= to the route, its router, or the call that includes that."
    if options.require_operation_id and not get("operation_id"):
        yield "an operation id", "Add operation_id= with a name that no other route has."


def _has_model(operation: Operation, program: Program) -> bool:
    get = operation.arguments.get
    if get("response_model") or not operation.route.settings.is_json or not operation.function:
        return True
    if get("status_code") and status_of(get("status_code"), program) in (None, *_WITHOUT_BODY):
        return True
    returned = operation.function.field("return_type")
    symbols = annotation(returned, program).symbols
    is_union = len(symbols) != 1 or "None" in returned.text or "Optional" in returned.text
    return bool(returned) and (is_union or not response_classes(symbols[0], program))


def check(model: Model) -> Iterator[Finding]:
    for routes in filter(None, model.per_file(read_gaps, model.checked)):
        routing = model.shared(Routing)
        for route, own_gaps in routes:
            ways = [way for way in routing.ways(route.owner) if way.is_shown]
            supplied = {
                _TAGS: all(way.may_have_tags for way in ways),
                _MODEL: not any(way.is_json for way in ways),
            }
            gaps = {gap: step for gap, step in own_gaps.items() if not supplied.get(gap)}
            if gaps and ways:
                yield Finding(
                    "FAPI001",
                    route.place,
                    route.function,
                    f"Route {route} lacks {', '.join(gaps)}.",
                    "Complete the route's entry in the OpenAPI schema.",
                    tuple(gaps.values()),
                )
