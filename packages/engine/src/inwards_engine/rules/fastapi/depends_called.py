"""FAPI009: `Depends` is given the result of a function, where it needs the function."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.facts.source import Source
from inwards_engine.graph.annotations import lineage
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import SEQUENCES
from inwards_engine.rules.fastapi.dependencies import MARKERS, target_of
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import CLASS, COMPREHENSIONS, FUNCTION, STRINGS, Node

_NEVER_CALLABLE = frozenset(
    {"", "none", "true", "false", "integer", "float", "dictionary"}
    | {"comparison_operator", "not_operator", *STRINGS, *SEQUENCES, *COMPREHENSIONS}
)
_EMPTY_BASES = ("object", "abc.ABC", "typing.Generic", "pydantic.BaseModel")
_MAY_BE_CALLABLE = re.compile(r"\b__(?:call|new)__\b").search


def _result_of(function: Node) -> str:
    """Say what a call of a function gives, if that is sure not to be callable."""
    if function.decorators:
        return ""
    if function.own("yield"):
        return "a generator"
    if function.is_async:
        return "a coroutine"
    values = function.returned()
    kinds = {(v.field("argument") if v.kind == "unary_operator" else v).kind for v in values}
    # A method that gives nothing is mostly there for subclasses to fill in.
    if kinds <= {"", "none"} and function.enclosing(CLASS, FUNCTION).kind == CLASS:
        return ""
    return "a plain value" if kinds <= _NEVER_CALLABLE else ""


def _result_of_call(call: Node, program: Program) -> str:
    objects, symbol = Objects(program), program.callee(call)
    if function := objects.function(call.field("function")):
        return _result_of(function)
    family = [base for base in lineage(symbol, program) if base.name not in _EMPTY_BASES]
    is_plain = all(
        base.class_
        and not base.class_.arguments.keywords
        and not _MAY_BE_CALLABLE(base.class_.text)
        for base in family
    )
    decorators = [program.callee(d.first).name for base in family for d in base.class_.decorators]
    is_sure = family and is_plain and set(decorators) <= {"dataclasses.dataclass"}
    return "an object without __call__" if is_sure else ""


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        yield from _check_file(model.source(file), model.shared(Program))


def _check_file(source: Source, program: Program) -> Iterator[Finding]:
    if not any(marker in source.text for marker in MARKERS):
        return
    for call in program.open(source).calls_to(*MARKERS):
        if call.arguments.get("dependency", 0).kind != "call":
            continue
        target = target_of(call, program)
        symbol = program.callee(target)
        if result := _result_of_call(target, program):
            marker, name = call.field("function").text, target.field("function").text
            kind = "class" if symbol.class_ else "function"
            steps = [f"Write {marker}({name}), without the parentheses after {name}."]
            if target.field("arguments").children:
                steps.append(
                    "To pass it arguments, write a function that takes them and returns "
                    "the dependency."
                )
            yield Finding(
                "FAPI009",
                call.place(),
                symbol.name,
                f'{marker} is given the result of calling "{name}", which is {result} and not '
                "a dependency.",
                f"Pass the {kind} itself: FastAPI calls it for each request.",
                tuple(steps),
            )
