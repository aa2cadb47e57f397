"""Which blocking client a call is made on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial

from inwards_engine.graph.program import Program
from inwards_engine.rules.code.blocking.clients import Client, Clients
from inwards_engine.rules.code.blocking.text_filter import TextFilter
from inwards_engine.rules.objects import Maker, Objects
from inwards_engine.syntax.nodes import Node

_ASYNC = re.compile(r"(?i)async|\baio").search


class Receivers:
    """Judges the calls of one file. `passed` holds what a caller gave for some parameters."""

    def __init__(self, program: Program, passed: Mapping[Node, list[Maker]] | None = None) -> None:
        self._program = program
        self._clients = program.model.shared(Clients)
        passes = program.model.shared(TextFilter).passes
        self.objects = Objects(program, passes, passed)
        self._with_helpers = Objects(program, partial(passes, may_be_helper=True), passed)
        # The filter hides the asynchronous clients too.
        self._unfiltered = Objects(program, passed=passed)
        self._helpers: dict[object, tuple[Node, Client] | None] = {}

    def blocking(self, function: Node) -> Iterator[tuple[Node, Client]]:
        """Yield a function's own blocking calls. Of a chain, that is the first call that blocks."""
        found: dict[int, tuple[Node, Client]] = {}
        for call in reversed(function.own("call")):
            if call.start not in found and (client := self._blocked_by(call)):
                found[call.start] = call, client
        return reversed(found.values())

    def helper(self, callee: Node, has_client: bool) -> Node:
        """Return the function that is called, if it is given a client or may have its own."""
        return (self._unfiltered if has_client else self._with_helpers).function(callee)

    def first_in_helper(
        self, helper: Node, passed: Mapping[Node, list[Maker]]
    ) -> tuple[Node, Client] | None:
        """Return the first blocking call of a function that is given some clients."""
        key = (helper, *((name, makers[0].symbol.name) for name, makers in passed.items()))
        if key not in self._helpers:
            self._helpers[key] = next(Receivers(self._program, passed).blocking(helper), None)
        return self._helpers[key]

    def _blocked_by(self, call: Node) -> Client | None:
        callee = call.field("function").bare
        if callee.kind == "attribute":
            client = self.client_of(callee.field("object"))
            if client and client.blocks(callee.field("attribute").text):
                # A method that a subclass adds is judged by its own body.
                return client if client.is_configured or not self.helper(callee, True) else None
        return self._clients.called_by(self.objects.symbol(callee))

    def client_of(self, node: Node) -> Client | None:
        """Return a client that a value may be, unless it may also be an asynchronous one."""
        client = next(filter(None, map(self._clients.made_by, self.objects.classes(node))), None)
        return (
            None if client and any(map(self._is_async, self._unfiltered.makers(node))) else client
        )

    def _is_async(self, maker: Maker) -> bool:
        symbol = maker.symbol
        if symbol.function or any(map(self._clients.made_by, self._unfiltered.family(symbol))):
            return False
        return bool(_ASYNC(symbol.name.rpartition(".")[2] if symbol.bindings else symbol.name))
