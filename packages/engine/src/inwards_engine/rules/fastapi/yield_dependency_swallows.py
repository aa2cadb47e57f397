"""FAPI007: an `except` around a dependency's `yield` can end without raising."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.fastapi.generators import may_be_dependency
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import ABSENT, COMPREHENSIONS, FUNCTION, Node
from inwards_engine.syntax.statements import always_raises, catchers_of, caught_by, is_raise

_LOOPS = ("for_statement", "while_statement", *COMPREHENSIONS)


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        yield from _check_file(model.source(file), model.shared(Program))


def _check_file(source: Source, program: Program) -> Iterator[Finding]:
    text = source.text
    if not 0 <= text.find("try") < text.rfind("yield") or text.find("yield") > text.rfind("except"):
        return
    for word in program.open(source).words("yield"):
        clauses = [c for group in catchers_of(word) for c in group if not always_raises(c)]
        function = _generator_of(word) if clauses else ABSENT
        for clause in clauses if function else ():
            caught = caught_by(clause)
            # That is how a generator is closed, and no error of a request.
            if caught and all(program.resolve(one).name == "GeneratorExit" for one in caught):
                continue
            if always_raises(clause, partial(_raises, program)):
                continue
            if not program.remembered(may_be_dependency, function):
                continue
            header = " ".join(["except", ", ".join(one.text for one in caught)]).strip()[:200]
            name = Symbol.defined_by(function).name.removeprefix(f"{source.module}.")
            yield Finding(
                "FAPI007",
                clause.place(
                    until=clause.field("value") or clause.module.words("except", within=clause)[0]
                ),
                f"{name} {header}",
                f'"{header}" around the yield of "{name}" can end without raising, which hides '
                "the endpoint's error from FastAPI.",
                "Raise again after the clean-up.",
                (
                    "End every path through the clause with `raise`, or raise an HTTPException.",
                    "If the clean-up is due after success too, put it under `finally`.",
                ),
            )


def _raises(program: Program, statement: Node) -> bool:
    """Is a statement a `raise`, or a call of a project function that never returns?"""
    value = statement.first.bare if statement.kind == "expression_statement" else ABSENT
    is_awaited = value.kind == "await"
    call = value.first.bare if is_awaited else value
    function = Objects(program).function(call.field("function")) if call.kind == "call" else ABSENT
    if not function or function.is_async != is_awaited:
        return is_raise(statement)
    if function.field("return_type").text.rpartition(".")[2] in ("NoReturn", "Never"):
        return True
    is_wrapped = any(
        d.first.text not in ("staticmethod", "classmethod") for d in function.decorators
    )
    return not is_wrapped and not function.own("yield") and always_raises(function)


def _generator_of(word: Node) -> Node:
    """Return the function around a `yield`, if it yields just once."""
    function = word.enclosing(FUNCTION, "lambda", *_LOOPS)
    is_one_yield = function.kind == FUNCTION and len(function.own("yield")) == 1
    return function if is_one_yield else ABSENT
