"""What an endpoint calls, itself and through the helpers of its file."""

from __future__ import annotations

from collections.abc import Container

from inwards_engine.config.code_options import ThinEndpointOptions
from inwards_engine.config.patterns import Owners, Pattern, included, last_of, top_of
from inwards_engine.config.wildcards import NamePatterns
from inwards_engine.graph.annotations import annotation, lineage
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.fastapi.dependencies import targets_of
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import ABSENT, Node, Parameter

_HELPER_DEPTH = 3
# They describe a query that other code runs.
_LOADER_OPTIONS = frozenset(
    "joinedload selectinload subqueryload lazyload noload immediateload defaultload raiseload "
    "contains_eager load_only defer undefer undefer_group with_expression "
    "selectin_polymorphic".split()
)


class Calls:
    """`functions` holds the endpoint and then its helpers, and `denied` what must not be called."""

    __slots__ = ("delegates", "denied", "functions")

    def __init__(self, endpoint: Node) -> None:
        self.functions = [endpoint]
        self.denied: list[Node] = []
        self.delegates = False


class Tracer:
    """Get it with `model.shared(Tracer)`."""

    __slots__ = (
        "_calls",
        "_layers",
        "_left_out",
        "_names",
        "_needs_target",
        "_targets",
        "_types",
        "_wanted_layers",
    )

    def __init__(self, model: Model) -> None:
        options = model.config.options(ThinEndpointOptions)
        self._calls = NamePatterns(options.deny_calls + options.extend_deny_calls)
        self._types = NamePatterns(options.deny_receiver_types)
        self._names: list[str] = options.deny_receiver_params
        self._layers = model.config.layers
        entries = options.delegate_to
        self._needs_target = bool(entries)
        self._wanted_layers = {layer.name for layer in self._layers.all}.intersection(
            map(str, entries)
        )
        modules = [e for e in entries if e.is_negated or e.text not in self._wanted_layers]
        # Beside a layer's name, a negated entry leaves its modules out of that layer.
        self._targets = Owners.of(modules if included(modules) or not self._wanted_layers else [])
        self._left_out = Owners.of(Pattern(e.text, e.at) for e in entries if e.is_negated)

    def trace(self, endpoint: Node, endpoints: Container[Node], program: Program) -> Calls:
        found, objects = Calls(endpoint), Objects(program)
        pending = [(endpoint, 0, {parameter.name: parameter for parameter in endpoint.parameters})]
        for function, depth, parameters in pending:
            # The calls of one chain start at one place.
            chains: set[int] = set()
            for call in function.own("call"):
                callee = call.field("function")
                symbol = program.resolve(callee)
                if call.start not in chains:
                    chains.add(call.start)
                    count = len(found.denied)
                    if parameter := _named(root := callee.chain_root(), parameters):
                        self._note_use(parameter, root, found, program)
                    if len(found.denied) == count and (use := self._on_session(callee, objects)):
                        found.denied.append(use)
                if self._is_denied(symbol, program):
                    found.denied.append(callee)
                if self._needs_target and self._is_target(symbol):
                    found.delegates = True
                is_near = callee.kind == "identifier" or callee.field("object").text == "self"
                helper = objects.function(callee) if is_near else ABSENT
                if (
                    depth < _HELPER_DEPTH
                    and helper
                    and helper.module.path == endpoint.module.path
                    and helper not in found.functions
                    and helper not in endpoints
                ):
                    found.functions.append(helper)
                    pending.append((helper, depth + 1, self._passed(call, helper, parameters)))
        return found

    def _on_session(self, callee: Node, objects: Objects) -> Node:
        """Return the method of a chain that is taken from a session, wherever that is from."""
        while holder := callee.field("object").bare:
            if any(self._types.has_any(one.names) for one in objects.classes(holder)):
                return callee
            callee = (holder.first.bare if holder.kind == "await" else holder).field("function")
        return ABSENT

    def _passed(
        self, call: Node, helper: Node, callers: dict[str, Parameter]
    ) -> dict[str, Parameter]:
        """Return a helper's parameters. One without a type stands for the one passed to it."""
        own = {parameter.name: parameter for parameter in helper.parameters}
        for parameter, value in call.arguments.by_parameter(helper):
            if not parameter.annotation and parameter.name not in self._names:
                own[parameter.name] = _named(value, callers) or parameter
        return own

    def _note_use(self, parameter: Parameter, use: Node, found: Calls, program: Program) -> None:
        types = (
            program.remembered(annotation, parameter.annotation).symbols
            if parameter.annotation
            else []
        )
        if parameter.name in self._names or any(
            self._types.has_any(base.names) for one in types for base in lineage(one, program)
        ):
            # Of `session.query().all()`, the first call says enough.
            for outer in use.ancestors():
                if outer.kind != "attribute":
                    break
                use = outer
            found.denied.append(use)
        if self._needs_target and not found.delegates:
            providers = [program.callee(target) for target in targets_of(parameter, program)]
            found.delegates = any(map(self._is_target, types + providers))

    def _is_denied(self, symbol: Symbol, program: Program) -> bool:
        names = symbol.names
        if symbol.rest and len(symbol.bindings) == 1 and symbol.bindings[0].is_top_level:
            # A method of a module-level client, such as `httpx.Client()`.
            maker = program.callee(symbol.bindings[0].value)
            names = [*names, *(".".join([name, *symbol.rest]) for name in maker.names)]
        package, last = top_of(symbol.name), last_of(symbol.name)
        is_option = package == "sqlalchemy" and last in _LOADER_OPTIONS
        return not is_option and any(name in self._calls for name in names)

    def _is_target(self, symbol: Symbol) -> bool:
        return any(name in self._targets or self._is_in_wanted_layer(name) for name in symbol.names)

    def _is_in_wanted_layer(self, name: str) -> bool:
        layer = self._layers.of(name)
        return bool(layer and layer.name in self._wanted_layers and name not in self._left_out)


def _named(name: Node, parameters: dict[str, Parameter]) -> Parameter | None:
    return parameters.get(name.text) if name.kind == "identifier" else None
