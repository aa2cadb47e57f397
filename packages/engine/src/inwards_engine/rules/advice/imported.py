"""What imported code is to a layer that may not import it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.config.layers import Layer
from inwards_engine.graph.annotations import lineage
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.advice.mentions import imports_needed_by
from inwards_engine.rules.advice.moving import is_open
from inwards_engine.rules.advice.places import Places, is_named_for_ports
from inwards_engine.rules.code.class_kinds import definitions_in, is_interface
from inwards_engine.syntax.nodes import Node

# Advice is not worth the time that parsing a longer file takes.
_MAX_PARSED = 60_000


class Reading(NamedTuple):
    """What parsing has shown of one imported name."""

    # A dotted name of the same object, which the layer may import.
    open_name: str = ""
    # The dotted name of a port that it implements, and the layer may import.
    port: str = ""
    # The dotted names that its definition may need, if that is known.
    needs: list[str] | None = None
    # Where that definition is, as `inwards move` takes it.
    definition: str = ""


def read(module: str, name: str, layer: Layer, home: str, model: Model) -> Reading:
    if not _is_short(module, model):
        return Reading()
    program = model.shared(Program)
    symbol = program.resolve_import(module, name)
    for other in symbol.names:
        if "." in other and is_open(other, layer, model):
            return Reading(open_name=other)
    if symbol.class_ and not is_interface(symbol.class_, program):
        ports = _ports_of(symbol, layer, home, program)
        if port := next(ports, ""):
            return Reading(port=port)
    origin, _, original = symbol.name.rpartition(".")
    if not symbol.binding or not _is_short(origin, model):
        return Reading()
    file = model.index.files_of(origin)[0]
    if model.facts.of(file).loads:
        return Reading()
    needs = model.facts.from_text(imports_needed_by, file, original)
    return Reading(needs=needs, definition=f"{origin}:{original}")


def _is_short(module: str, model: Model) -> bool:
    files = model.index.files_of(module)
    return bool(files) and len(model.source(files[0]).text) <= _MAX_PARSED


def _ports_of(class_: Symbol, layer: Layer, home: str, program: Program) -> Iterator[str]:
    """Yield the ports that a class extends, and then the Protocols whose methods it has."""
    model = program.model
    family = [member for member in lineage(class_, program) if member.class_]
    for base in family[1:]:
        module = base.class_.module.name
        is_port = is_named_for_ports(module) or _is_abstract(base.class_, program)
        if is_port and is_open(module, layer, model):
            # As the adapter spells it, which may be through a public module.
            yield next((name for name in base.names if is_open(name, layer, model)), base.name)
    methods = set().union(*(_methods(member.class_) for member in family))
    matches = []
    for module in model.shared(Places).protocol_modules((layer, home)) if methods else ():
        parsed = program.module(module) if _may_declare_any(methods, module, model) else None
        for port in definitions_in(parsed, "class") if parsed else ():
            required = _methods(port)
            if required and required <= methods and is_interface(port, program):
                is_namesake = port.name.removesuffix("Port") in class_.name
                # One method in common, such as `get`, may well be chance.
                if is_namesake or len(required) > 1 or required == methods:
                    matches.append((not is_namesake, -len(required), f"{module}.{port.name}"))
    yield from (name for _, _, name in sorted(matches))


def _may_declare_any(methods: set[str], module: str, model: Model) -> bool:
    """Does a module's text show an interface, and one of some methods? If not, it is not parsed."""
    if not _is_short(module, model):
        return False
    text = model.source(model.index.files_of(module)[0]).text
    has_interface = (
        re.search(r"class \w++.*(?:Protocol|ABC|[\[(]$)", text, re.MULTILINE) is not None
    )
    return has_interface and not methods.isdisjoint(re.findall(r"def (\w+)", text))


def _is_abstract(class_: Node, program: Program) -> bool:
    """A base class with a few abstract methods among many is no port."""
    methods = definitions_in(class_.module, "def", class_)
    stubs = len(re.findall(r"abstractmethod\b|raise NotImplementedError", class_.text))
    if "Protocol" in class_.field("superclasses").text and is_interface(class_, program):
        return True
    return 2 * stubs >= len(methods) > 0 or (not stubs and is_interface(class_, program))


def _methods(class_: Node) -> set[str]:
    names = (method.name for method in definitions_in(class_.module, "def", class_))
    return {name for name in names if not name.startswith("_") or name == "__call__"}
