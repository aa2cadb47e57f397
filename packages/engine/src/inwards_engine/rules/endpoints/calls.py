"""What an endpoint calls, itself and through the helpers of its file."""

from __future__ import annotations

from inwards_engine.config.patterns import Owners, Pattern
from inwards_engine.rules.fastapi.dependencies import targets_of
from inwards_engine.syntax.names import NamePatterns
from inwards_engine.syntax.types import annotation, lineage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from inwards_engine.codebase import Codebase
    from inwards_engine.syntax.nodes import Node, Parameter
    from inwards_engine.syntax.program import Program, Symbol

    # What is known of a parameter: whether calls on it are denied, and whether they delegate.
    Nature = tuple[bool, bool]

_HELPER_DEPTH = 3
# They describe a query that other code runs.
_LOADER_OPTIONS = frozenset(
    "joinedload selectinload subqueryload lazyload noload immediateload defaultload raiseload "
    "contains_eager load_only defer undefer undefer_group with_expression "
    "selectin_polymorphic".split()
)
_PLAIN: Nature = (False, False)


class Calls:
    """`functions` holds the endpoint and then its helpers, and `denied` what must not be called."""

    __slots__ = ("delegates", "denied", "functions")

    def __init__(self, endpoint: Node) -> None:
        self.functions = [endpoint]
        self.denied: list[Node] = []
        self.delegates = False


class Tracer:
    """Get it with `codebase.shared(Tracer)`."""

    __slots__ = ("_calls", "_layers", "_names", "_targets", "_types", "_wanted_layers")

    def __init__(self, codebase: Codebase) -> None:
        options = codebase.config.options("INW012")
        self._calls = NamePatterns(options["deny-calls"] + options["extend-deny-calls"])
        self._types = NamePatterns(options["deny-receiver-types"])
        self._names: list[str] = options["deny-receiver-params"]
        self._layers = codebase.config.layers
        entries = options["delegate-to"] or ()
        self._wanted_layers = {layer.name for layer in self._layers.all}.intersection(entries)
        self._targets = Owners.of(Pattern(e, e.at) for e in entries if e not in self._wanted_layers)

    def trace(self, endpoint: Node, endpoints: Container[Node], program: Program) -> Calls:
        found = Calls(endpoint)
        pending = [(endpoint, 0, {p.name: self._nature(p, program) for p in endpoint.parameters})]
        for function, depth, natures in pending:
            # The calls of one chain start at one place.
            chains: dict[int, Nature] = {}
            for call in function.own("call"):
                callee = call.field("function")
                symbol = program.resolve(callee)
                if call.start not in chains:
                    chains[call.start] = _nature_of(callee.chain_root(), natures)
                is_denied, delegates = chains[call.start]
                if is_denied or self._is_denied(symbol, program):
                    found.denied.append(callee)
                found.delegates = found.delegates or delegates or self._is_target(symbol)
                helper = symbol.function
                if (
                    depth < _HELPER_DEPTH
                    and callee.kind == "identifier"
                    and helper
                    and helper.module.path == endpoint.module.path
                    and symbol.bindings[0].is_top_level
                    and helper not in found.functions
                    and helper not in endpoints
                ):
                    found.functions.append(helper)
                    pending.append(
                        (helper, depth + 1, self._passed(call, helper, natures, program))
                    )
        return found

    def _passed(
        self, call: Node, helper: Node, natures: dict[str, Nature], program: Program
    ) -> dict[str, Nature]:
        own = {parameter.name: self._nature(parameter, program) for parameter in helper.parameters}
        for parameter, value in call.arguments.by_parameter(helper):
            if not parameter.annotation and own[parameter.name] == _PLAIN:
                own[parameter.name] = _nature_of(value, natures)
        return own

    def _nature(self, parameter: Parameter, program: Program) -> Nature:
        types = annotation(parameter.annotation, program).symbols
        is_denied = parameter.name in self._names or any(
            self._types.matches(base) for one in types for base in lineage(one, program)
        )
        providers = [program.callee(target) for target in targets_of(parameter, program)]
        return is_denied, any(map(self._is_target, types + providers))

    def _is_denied(self, symbol: Symbol, program: Program) -> bool:
        names = symbol.names
        if symbol.rest and len(symbol.bindings) == 1 and symbol.bindings[0].is_top_level:
            # A method of a module-level client, such as `httpx.Client()`.
            maker = program.callee(symbol.bindings[0].value)
            names = [*names, *(".".join([name, *symbol.rest]) for name in maker.names)]
        package, last = symbol.name.partition(".")[0], symbol.name.rpartition(".")[2]
        is_option = package == "sqlalchemy" and last in _LOADER_OPTIONS
        return not is_option and any(name in self._calls for name in names)

    def _is_target(self, symbol: Symbol) -> bool:
        return any(
            name in self._targets
            or bool((layer := self._layers.of(name)) and layer.name in self._wanted_layers)
            for name in symbol.names
        )


def _nature_of(name: Node, natures: dict[str, Nature]) -> Nature:
    return natures.get(name.text, _PLAIN) if name.kind == "identifier" else _PLAIN
