"""Routers that are handed to other code, which may serve them in a way that no inclusion shows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.graph.searches import predecessors_in
from inwards_engine.rules.fastapi.model import Owner
from inwards_engine.rules.fastapi.routing import Routing
from inwards_engine.rules.fastapi.wiring import alternatives
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import CLASS, Node
from inwards_engine.syntax.scopes import Binding
from inwards_engine.tree.index import File

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*+")
_DEFINITION = re.compile(r"\n(?:async def|def|class) (\w+)")
_HOLDERS = frozenset(
    "list tuple set pair expression_list return_statement yield "
    "conditional_expression boolean_operator".split()
)
_WITH_DEFAULT = ("default_parameter", "typed_default_parameter")


class _Handovers(NamedTuple):
    """What one file does with the results of calls, by the places of those calls.

    Telling which of them are routers would take parsing all that they call.
    """

    # Given to a call that is no inclusion, or asked for their `routes`.
    passed: set[Place]
    # Returned, or put in a container or an attribute.
    stored: set[Place]
    # Bound to a name that other modules can import.
    exported: set[Place]


def handed_over(routers: Iterable[Owner], model: Model) -> list[Owner]:
    """Return those that are. Only the files that can name one of them are read."""
    importers = predecessors_in(model.graph.all_links())
    return [router for router in routers if _is_handed_over(router, importers, model)]


def _is_handed_over(router: Owner, importers: dict[str, list[str]], model: Model) -> bool:
    # What is stored on its way to a known inclusion, as in a list that is looped over, ends there.
    is_included = router.key in model.shared(Routing).inward
    home = router.place.module
    modules, seen = [home], {home}
    for module in modules:
        files = model.per_file(_read_handovers, model.graph.files_of(module))
        for passed, stored, _ in files:
            if router.place in passed or (router.place in stored and not is_included):
                return True
        is_exported = any(router.place in file.exported for file in files)
        # A package that imports the router's module offers it as `package.module.router`.
        if is_exported or home.startswith(f"{module}."):
            further = [name for name in importers.get(module, ()) if name not in seen]
            seen.update(further)
            modules += further
    return False


def _read_handovers(file: File, model: Model) -> _Handovers:
    program = model.shared(Program)
    module = program.open(model.source(file))
    found = _Handovers(set(), set(), _exported(module, program))
    for use in _dotted_names(module):
        if use.field("attribute").text == "routes":
            found.passed.update(_values_of(use.field("object"), program))
        elif _is_argument(use):
            found.passed.update(_values_of(use, program))
        elif _is_stored(use):
            found.stored.update(_values_of(use, program))
    return found


def _exported(module: Module, program: Program) -> set[Place]:
    names = list(module.scope().names)
    for origin in module.scope().stars:
        if starred := program.module(origin):
            names += starred.scope().names
    names = [name for name in names if not _is_definition(module.bindings(name), program)]
    return {at for n in names for at in _calls_behind(program.resolve_name(f"{module.name}.{n}"))}


def _is_definition(bindings: list[Binding], program: Program) -> bool:
    """Tell an imported function or class without parsing its module."""
    if len(bindings) != 1 or not (imported := bindings[0]).member:
        return False
    files = program.model.index.files_of(imported.origin)[:1]
    return any(imported.member in program.model.facts.from_text(_defined_in, f) for f in files)


def _defined_in(source: Source) -> set[str]:
    return set(_DEFINITION.findall(source.text))


def _calls_behind(symbol: Symbol) -> list[Place]:
    values = [] if symbol.rest else [binding.value for binding in symbol.bindings]
    return [value.place() for value in values if value.kind == "call"]


def _dotted_names(module: Module) -> Iterator[Node]:
    """Yield each name with the attributes that follow it, as far as a `routes`."""
    for node in module.matches(_NAME):
        if node.kind == "identifier":
            while node.parent.field("object") == node and node.field("attribute").text != "routes":
                node = node.parent
            yield node


def _values_of(use: Node, program: Program) -> Iterator[Place]:
    if use.kind != "identifier" or not _is_definition(use.module.bindings(use.text, use), program):
        for value, attributes in alternatives(use, program):
            yield from _calls_behind(program.resolve(value, *attributes))


def _is_argument(use: Node) -> bool:
    if use.parent.kind == "keyword_argument" and use.parent.field("value") == use:
        use = use.parent
    if use.parent.kind != "argument_list":
        return False
    method = use.parent.parent.field("function").field("attribute").text
    return method not in ("include_router", "mount")


def _is_stored(use: Node) -> bool:
    parent = use.parent
    if parent.kind == "assignment" and parent.field("right") == use:
        # Any other name is only another name for the router.
        is_in_class = parent.parent.parent.parent.kind == CLASS
        return is_in_class or parent.field("left").kind != "identifier"
    if parent.kind in _WITH_DEFAULT:
        return parent.field("value") == use
    return parent.kind in _HOLDERS or (parent.kind == "lambda" and parent.field("body") == use)
