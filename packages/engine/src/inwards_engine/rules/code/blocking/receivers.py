"""Which blocking client a call is made on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from inwards_engine.config.patterns import last_of
from inwards_engine.graph.program import Program
from inwards_engine.rules.code.blocking.clients import Client, Clients
from inwards_engine.rules.objects import Maker, Objects
from inwards_engine.syntax.nodes import Node

_ASYNC = re.compile(r"(?i)async|\baio").search

# A client, and the call that is made on it.
Blocked = tuple[Client, str]


class Receivers:
    """Judges the calls of one function. `passed` holds what a caller gave for some parameters."""

    def __init__(self, program: Program, passed: Mapping[Node, list[Maker]] | None = None) -> None:
        self._program = program
        self._clients = program.model.shared(Clients)
        self.objects = Objects(program, passed)
        self._helpers: dict[object, Blocked | None] = {}

    def blocking(self, function: Node) -> Iterator[tuple[Node, Client]]:
        """Yield a function's own blocking calls. Of a chain, that is the first call that blocks."""
        found: dict[int, tuple[Node, Client]] = {}
        for call in reversed(function.own("call")):
            if call.start not in found and (client := self._blocked_by(call)):
                found[call.start] = call, client
        return reversed(found.values())

    def first_in_helper(self, helper: Node, passed: Mapping[Node, list[Maker]]) -> Blocked | None:
        """Return the first blocking call of a function that is given some clients."""
        if not passed:
            return self._program.remembered_plain(_first_blocking, helper)
        key = (helper, *((name, makers[0].symbol.name) for name, makers in passed.items()))
        if key not in self._helpers:
            self._helpers[key] = _first_blocking(helper, self._program, passed)
        return self._helpers[key]

    def _blocked_by(self, call: Node) -> Client | None:
        callee = call.field("function").bare
        if callee.kind == "attribute":
            client = self.client_of(callee.field("object"))
            if client and client.blocks(callee.field("attribute").text):
                # A method that a subclass adds is judged by its own body.
                return client if client.is_configured or not self.objects.function(callee) else None
        return self._clients.called_by(self.objects.symbol(callee))

    def client_of(self, node: Node) -> Client | None:
        """Return a client that a value may be, unless it may also be an asynchronous one."""
        client = next(filter(None, map(self._clients.made_by, self.objects.classes(node))), None)
        return None if client and any(map(self._is_async, self.objects.makers(node))) else client

    def _is_async(self, maker: Maker) -> bool:
        symbol = maker.symbol
        if symbol.function or any(map(self._clients.made_by, self.objects.family(symbol))):
            return False
        return bool(_ASYNC(last_of(symbol.name) if symbol.bindings else symbol.name))


def _first_blocking(
    function: Node, program: Program, passed: Mapping[Node, list[Maker]] | None = None
) -> Blocked | None:
    found = Receivers(program, passed).blocking(function)
    return next(((client, spelled(call)) for call, client in found), None)


def spelled(call: Node) -> str:
    """Return what a call calls, without the arguments of any call before it."""
    root, names = call.field("function").dotted()
    if root.kind == "identifier":
        return ".".join([root.text, *names])
    inner = root.field("function").dotted()
    start = (inner[1][-1] if inner[1] else inner[0].text[:40]) if root.kind == "call" else ""
    return ".".join([f"{start}(...)", *names])
