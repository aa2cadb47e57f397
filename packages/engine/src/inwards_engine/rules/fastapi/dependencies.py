"""`Depends` and `Security`, wherever they stand."""

from __future__ import annotations

import re

from inwards_engine.graph.annotations import annotation
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import items, value_of
from inwards_engine.syntax.nodes import ABSENT, Node, Parameter

MARKERS = ("Depends", "Security")
_NAMES = frozenset(
    f"{module}.{name}"
    for module in ("fastapi", "fastapi.params", "fastapi.param_functions")
    for name in MARKERS
)
# FastAPI fills in parameters of these types itself.
_SUPPLIED = re.compile(
    r"(?:fastapi|starlette)\.(?:\w+\.)*"
    r"(?:Request|Response|HTTPConnection|BackgroundTasks|SecurityScopes)"
).fullmatch


def target_of(marker: Node, program: Program) -> Node:
    """Return the `x` of `Depends(x)`, or of a name that holds such a call."""
    call = value_of(marker, program)
    return call.arguments.get("dependency", 0) if _is_marker(call, program) else ABSENT


def targets_of(parameter: Parameter, program: Program) -> list[Node]:
    """Return a parameter's dependencies. A bare `Depends()` stands for its annotation."""
    declared = annotation(parameter.annotation, program)
    calls = (value_of(marker, program) for marker in [parameter.default, *declared.metadata])
    own = declared.types[0].node if len(declared.types) == 1 else ABSENT
    targets = (target_of(call, program) or own for call in calls if _is_marker(call, program))
    return list(filter(None, targets))


def _is_marker(call: Node, program: Program) -> bool:
    return call.kind == "call" and program.callee(call).name in _NAMES


def takes_input(function: Node, program: Program) -> bool:
    """Has a function or a dependency below it a parameter to validate? In doubt it has."""
    functions, seen = [function], {function}
    for member in functions:
        for parameter in member.parameters:
            targets = targets_of(parameter, program)
            if not targets and not _is_supplied(parameter, program):
                return True
            if (found := _functions_of(targets, program)) is None:
                return True
            functions += (dependency for dependency in found if dependency not in seen)
            seen.update(found)
    return False


def listed_take_input(dependencies: Node, program: Program) -> bool:
    """Return `takes_input` of a `dependencies=` list."""
    markers = [] if dependencies.kind in ("", "none") else items(dependencies, program)
    if markers is None:
        return True
    functions = _functions_of([target_of(marker, program) for marker in markers], program)
    return functions is None or any(takes_input(function, program) for function in functions)


def _is_supplied(parameter: Parameter, program: Program) -> bool:
    symbols = annotation(parameter.annotation, program).symbols
    return len(symbols) == 1 and bool(_SUPPLIED(symbols[0].name))


def _functions_of(targets: list[Node], program: Program) -> list[Node] | None:
    """Return the dependencies but for security schemes, or None if a signature is out of sight."""
    functions = []
    for target in targets:
        made = value_of(target, program)
        if made.kind == "call" and program.callee(made).name.startswith("fastapi.security."):
            continue
        function = program.resolve(target).function
        if not function or function.decorators:
            return None
        functions.append(function)
    return functions
