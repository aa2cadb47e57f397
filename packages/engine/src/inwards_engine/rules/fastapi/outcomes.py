"""The errors that a function can end a request with, itself or through what it uses."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.config.fastapi_options import MAX_DEPTH
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.graph.values import items, value_of
from inwards_engine.rules.fastapi.dependencies import target_of, targets_of
from inwards_engine.rules.fastapi.exceptions import (
    HTTP_EXCEPTIONS,
    STARLETTE,
    ancestry,
    class_name,
    status_raised,
)
from inwards_engine.rules.fastapi.statuses import response_classes, status_of
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import ABSENT, Node
from inwards_engine.syntax.statements import catchers_of, caught_by

# For each `try` round a place, its clauses: the classes caught, and whether it raises again.
Catchers = list[list[tuple[set[str], bool]]]

# A status code, or 0 if only a handler can give one; the `ancestry` of what is raised, which is
# empty for a returned response; and the name of the function that it stands in.
Outcome = tuple[int, tuple[str, ...], str]


def _own_outcomes(function: Node, program: Program) -> list[Outcome]:
    """Return what one function does, without a look into others."""
    origin = Symbol.defined_by(function).name
    found: list[Outcome] = [(code, (), origin) for code in returned_codes(function, program)]
    for statement in function.own("raise_statement"):
        raised = statement.first.bare
        symbol = program.callee(raised)
        if symbol.value.kind == "call" and raised.kind != "call":
            symbol = program.callee(raised := symbol.value)
        names = ancestry(symbol, program)
        code = status_raised(raised, program) if STARLETTE in names else None
        if (code or symbol.class_) and _escapes(names, _catchers(statement, program)):
            found.append((code or 0, names, origin))
    return found


def _callees(function: Node, program: Program) -> list[tuple[Node, Catchers]]:
    objects = Objects(program)
    return [
        (callee, _catchers(call, program))
        for call in function.own("call")
        if (callee := objects.function(call.field("function")))
    ]


def returned_codes(function: Node, program: Program) -> Iterator[int]:
    """Yield the status codes of the responses that a `def` or lambda returns."""
    values = [function.field("body")] if function.kind == "lambda" else function.returned()
    for value in values:
        code = status_of(value.bare.arguments.get("status_code", 1), program)
        if code and response_classes(program.callee(value), program):
            yield code


def _functions_run(target: Node, program: Program) -> list[Node]:
    """Return what FastAPI calls for `Depends(target)`."""
    objects = Objects(program)
    symbol = program.resolve(target)
    if symbol.class_:
        found = [objects.member(objects.family(symbol), "__init__").method]
    elif function := objects.function(target):
        found = [function]
    elif (made := value_of(target, program)).kind == "call":
        # An object that can be called, or a function that another one returns.
        found = [objects.member(objects.classes(made), "__call__").method]
        found += map(objects.function, objects.function(made.field("function")).returned())
    else:
        found = []
    return list(filter(None, found))


def _dependencies(function: Node, program: Program) -> list[Node]:
    targets = [t for parameter in function.parameters for t in targets_of(parameter, program)]
    return [found for target in targets for found in _functions_run(target, program)]


def _catchers(node: Node, program: Program) -> Catchers:
    return [[_catcher(clause, program) for clause in group] for group in catchers_of(node)]


def _catcher(clause: Node, program: Program) -> tuple[set[str], bool]:
    caught = [one for named in caught_by(clause) for one in items(named, program) or [named]]
    symbols = [program.resolve(one) for one in caught]
    is_unclear = not symbols or any(not s or (s.bindings and not s.class_) for s in symbols)
    exits = clause.module.words("raise", "return", within=clause)
    last = clause.statements[-1] if clause.statements else ABSENT
    alias = clause.field("value").field("alias").text
    passes_on = (
        len(exits) == 1 and last.kind == "raise_statement" and last.first.text in ("", alias)
    )
    return {"BaseException"} if is_unclear else set(map(class_name, symbols)), passes_on


def _escapes(names: tuple[str, ...], catchers: Catchers) -> bool:
    return all(
        next((passes_on for caught, passes_on in clauses if not caught.isdisjoint(names)), True)
        for clauses in catchers
    )


class _Within:
    """Gives the outcomes of a function, down to `depth` calls or dependencies below it."""

    __slots__ = ("depth", "is_injected")

    def __init__(self, depth: int, is_injected: bool) -> None:
        self.depth = depth
        self.is_injected = is_injected

    def __call__(self, function: Node, program: Program) -> list[Outcome]:
        found = list(program.remembered_plain(_own_outcomes, function))
        if self.depth:
            for callee, catchers in program.remembered(_callees, function):
                inner = program.remembered_plain(_CALLED[self.depth - 1], callee)
                found += [outcome for outcome in inner if _escapes(outcome[1], catchers)]
            # Only FastAPI fills in parameters, and not those of a function that is just called.
            for dependency in _dependencies(function, program) if self.is_injected else ():
                found += outcomes_of(dependency, self.depth - 1, program)
        return list(dict.fromkeys(found))


_CALLED = [_Within(depth, False) for depth in range(MAX_DEPTH + 1)]
_INJECTED = [_Within(depth, True) for depth in range(MAX_DEPTH + 1)]


def outcomes_of(function: Node, depth: int, program: Program) -> list[Outcome]:
    """Return those of an endpoint or a dependency."""
    return program.remembered_plain(_INJECTED[depth], function) if function else []


def direct_raises(function: Node, program: Program) -> list[Outcome]:
    """Return the outcomes of each `raise HTTPException(...)` in a function's own body."""
    own = program.remembered_plain(_own_outcomes, function) if function else []
    return [outcome for outcome in own if outcome[1] and outcome[1][0] in HTTP_EXCEPTIONS]


def outcomes_of_listed(dependencies: Node, depth: int, program: Program) -> list[Outcome]:
    """Return those of a `dependencies=` list."""
    markers = items(dependencies, program) or dependencies.children
    functions = [f for m in markers for f in _functions_run(target_of(m, program), program)]
    return [o for f in functions if depth for o in outcomes_of(f, depth - 1, program)]
