"""INW013: an `async def` makes a synchronous database, cache or cloud call."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.config.code_options import AsyncBlockingOptions
from inwards_engine.config.patterns import Owners
from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.rules.code.blocking.clients import Client
from inwards_engine.rules.code.blocking.receivers import Blocked, Receivers, spelled
from inwards_engine.rules.code.blocking.text_filter import TextFilter
from inwards_engine.rules.finding import Finding
from inwards_engine.syntax.nodes import Node

_HAS_COROUTINE = re.compile(r"async[\s\\]++def\b").search


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        yield from _check_file(model.source(file), model.shared(Program))


def _check_file(source: Source, program: Program) -> Iterator[Finding]:
    if not _HAS_COROUTINE(source.text):
        return
    if not program.model.shared(TextFilter).passes_file(source):
        return
    for function in program.open(source).definitions("async"):
        receivers, chains = Receivers(program), set()
        for call, client in receivers.blocking(function):
            chains.add(call.start)
            yield _finding(function, call, client, "")
        for call in reversed(function.own("call")):
            if call.start not in chains and (hop := _hop(call, receivers, program)):
                chains.add(call.start)
                yield _finding(function, call, *hop)


def _hop(call: Node, receivers: Receivers, program: Program) -> Blocked | None:
    """If a call is to a helper that blocks, return the client and the helper's blocking call."""
    if call.parent.kind == "await":
        return None
    helper = receivers.objects.function(call.field("function").bare)
    decorators = {decorator.first.text for decorator in helper.decorators}
    if not helper or decorators - {"staticmethod", "classmethod"}:
        return None
    # Calling a generator function runs none of its body.
    if helper.is_async or helper.own("yield"):
        return None
    followed = program.model.config.options(AsyncBlockingOptions).follow_modules
    home = helper.module.name
    if followed is not None and home != call.module.name and home not in Owners.of(followed):
        return None
    passed = {
        parameter.node: receivers.objects.makers(argument)
        for parameter, argument in call.arguments.by_parameter(helper)
        if not parameter.annotation and argument.kind in ("identifier", "attribute")
        if receivers.client_of(argument)
    }
    return receivers.first_in_helper(helper, passed)


def _finding(function: Node, call: Node, client: Client, inner: str) -> Finding:
    callee = spelled(call)
    how = f'its call "{inner}" uses' if inner else "it uses"
    return Finding(
        "INW013",
        call.field("function").place(),
        f"{function.name}:{callee}",
        f'"{callee}" blocks the event loop in the async function "{function.name}": '
        f"{how} {client.label}.",
        "Use an async client, or run the call in a thread.",
        (
            f"Switch to {client.replacement}, and await the call.",
            "Or move the blocking work into a plain function, and await asyncio.to_thread with it.",
            f"If {function.name} awaits nothing and a framework such as FastAPI calls it, make it "
            "a plain def, which then runs in a thread.",
        ),
    )
