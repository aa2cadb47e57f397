"""INW020: nothing lets a type checker compare an adapter with its port."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.config.code_options import AdapterConformanceOptions
from inwards_engine.config.patterns import Owners
from inwards_engine.facts.conditions import Kinds
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.graph.annotations import annotation, subscripted
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.code.class_kinds import definitions_in, is_exempt, is_interface
from inwards_engine.rules.finding import Finding
from inwards_engine.syntax.nodes import Node
from inwards_engine.syntax.scopes import Binding

_ANYTHING = ("object", "builtins.object", "typing.Any", "typing_extensions.Any")
_CLASS_OF = ("type", "builtins.type", "typing.Type", "typing_extensions.Type")


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        yield from _check_file(model.source(file), model.shared(Program))


def _check_file(source: Source, program: Program) -> Iterator[Finding]:
    options = program.model.config.options(AdapterConformanceOptions)
    is_adapter_module = options.modules is not None or "adapters" in source.module.split(".")
    if not is_adapter_module or source.path.endswith(".pyi") or "class" not in source.text:
        return
    module = program.open(source)
    claims: dict[str, list[Binding]] = {}
    for bindings in module.scope().names.values():
        for binding in bindings:
            if binding.annotation and (adapter := _adapter_in(binding.value)):
                claims.setdefault(adapter, []).append(binding)
    for class_ in definitions_in(module, "class"):
        name = class_.name
        if name[:1] == "_" or is_interface(class_, program) or is_exempt(class_, options, program):
            continue
        faults = [
            (claim, _fault_of(claim, name, source, program)) for claim in claims.get(name, ())
        ]
        if all(fault for _, fault in faults):
            # Under another name, a line that runs is an ordinary variable, not a failed attempt.
            tried = [pair for pair in faults if pair[0].name == "_" or _is_idle(pair[0], source)]
            yield _faulty(name, *tried[0]) if tried else _unproved(class_)


def _adapter_in(value: Node) -> str:
    """Return the `A` of `A`, `A(...)` or `A[T](...)`."""
    named = subscripted(value.field("function") if value.kind == "call" else value)[0]
    return named.text if named.kind == "identifier" else ""


def _is_idle(claim: Binding, source: Source) -> bool:
    """Does a line stand under `if TYPE_CHECKING:`?"""
    module, offset = claim.node.module, claim.node.start
    if Kinds not in module.memo:
        module.memo[Kinds] = Kinds(source.code_until(len(source.text)), source.text)
    if not module.text.isascii():
        offset = len(module.data[:offset].decode(errors="replace"))
    return bool(module.memo[Kinds].at(offset) == TYPE_ONLY)


def _fault_of(claim: Binding, adapter: str, source: Source, program: Program) -> str:
    if not _is_idle(claim, source):
        return "runs on import, since it is not under TYPE_CHECKING"
    ports = _ports_of(claim, program)
    if not ports or any(p.name in (*_ANYTHING, f"{source.module}.{adapter}") for p in ports):
        return "has an annotation that names no port, and so proves nothing"
    homes = program.model.config.options(AdapterConformanceOptions).ports
    for port in ports if homes else ():
        if port and not any(map(Owners.of(homes).__contains__, port.names)):
            return f'names "{port.name}", which is outside the ports'
    return ""


def _ports_of(claim: Binding, program: Program) -> list[Symbol]:
    ports = []
    for alternative in annotation(claim.annotation, program).types:
        if alternative.symbol.name not in _CLASS_OF:
            ports.append(alternative.symbol)
        elif alternative.arguments:
            ports += annotation(alternative.arguments[0], program).symbols
    return ports


def _steps(adapter: str) -> list[str]:
    return [
        f"Below the class, under `if TYPE_CHECKING:`, write `_: type[Port] = {adapter}`, "
        "with the port that it implements.",
        f"If {adapter} is only a helper of this module, start its name with an underscore.",
    ]


def _unproved(class_: Node) -> Finding:
    return Finding(
        "INW020",
        class_.field("name").place(),
        class_.name,
        f'No line lets a type checker compare the adapter "{class_.name}" with its port.',
        "Assign the adapter to its port under TYPE_CHECKING.",
        tuple(_steps(class_.name)),
    )


def _faulty(adapter: str, claim: Binding, fault: str) -> Finding:
    return Finding(
        "INW020",
        claim.node.place(claim.value),
        adapter,
        f'The conformance line of the adapter "{adapter}" {fault}.',
        "Assign the adapter to its port under TYPE_CHECKING.",
        tuple(_steps(adapter)),
    )
