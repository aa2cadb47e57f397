"""The options of the FastAPI rules."""

from __future__ import annotations

from typing import Literal, NamedTuple

from inwards_engine.config.options import CodeRuleOptions
from inwards_engine.config.patterns import MODULES, Pattern, is_import_name
from inwards_engine.config.specs import (
    FLAG,
    OFF,
    TEXT,
    Key,
    array,
    choice,
    either,
    integer,
    or_default,
    or_empty,
)

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
MAX_DEPTH = 8


class Entrypoint(NamedTuple):
    """`text` is `module:name`."""

    text: str
    at: Key


def _entrypoint(text: str, at: Key) -> Entrypoint:
    module, _, name = text.partition(":")
    if not (is_import_name(module) and name.isidentifier()):
        raise at.error(f'"{text[:80]}" must be "module:name", as in "shop.main:app".')
    return Entrypoint(text, at)


def _some_of(values: tuple[str, ...], default: list[str], doc: str) -> list[str] | Literal[False]:
    return or_default(either(array(choice(*values), unique=True), OFF), default, doc)


class EndpointMetadataOptions(CodeRuleOptions):
    code = "FAPI001"
    require_summary: str | Literal[False] = or_default(
        choice("summary-or-docstring", "summary", False),
        "summary-or-docstring",
        "What must describe a route.",
    )
    require_response_model: bool = or_default(
        FLAG, True, "Ask for response_model= or a return annotation."
    )
    require_status_code = _some_of(VERBS, ["post", "delete"], "Methods that need status_code=.")
    require_response_fields = _some_of(
        ("description", "model", "content"), ["description"], "Keys of each entry of responses=."
    )
    require_tags: bool = or_default(FLAG, False, "Ask for tags=, on the route or above it.")
    require_operation_id: bool = or_default(FLAG, False, "Ask for operation_id=.")


class ErrorResponseOptions(CodeRuleOptions):
    code = "FAPI002"
    codes: str = or_default(choice("4xx", "4xx-5xx"), "4xx", "The codes that must be declared.")
    max_depth: int = or_default(
        integer(0, MAX_DEPTH), 2, "How many calls or dependencies deep to look."
    )
    report_direct_raises: bool = or_default(
        FLAG, True, "Count an HTTPException that the endpoint itself raises."
    )
    handled_counts_as_documented: bool = or_default(
        FLAG, False, "Ignore the codes of exception handlers."
    )
    explicit_422: str = or_default(
        choice("ignore", "report"), "ignore", "Whether a 422 needs more than FastAPI's entry."
    )


class RouterWiringOptions(CodeRuleOptions):
    code = "FAPI003"
    entrypoints: list[Entrypoint] = or_empty(
        array(TEXT.then(_entrypoint), 1), list, "The only apps that count, as module:name."
    )
    allow_unmounted: list[Pattern] = or_empty(
        MODULES, list, "Routers that need no app, as module.variable."
    )
    unresolved_includes: str = or_default(
        choice("warn", "silent"),
        "warn",
        "What becomes of unreached routers while some inclusion cannot be resolved.",
    )
    check_order: bool = or_default(FLAG, True, "Report a router that is included above its routes.")


FASTAPI_OPTIONS = (EndpointMetadataOptions, ErrorResponseOptions, RouterWiringOptions)
