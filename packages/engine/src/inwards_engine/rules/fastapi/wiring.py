"""What a file includes in its apps and routers, and which exception handlers it gives them."""

from __future__ import annotations

import re

from inwards_engine.rules.fastapi.model import INCLUDE, MOUNT, Inclusion, Settings
from inwards_engine.rules.fastapi.owners import built_by, owner_named, owner_of
from inwards_engine.rules.fastapi.settings import read_settings
from inwards_engine.syntax.facts import FileFact
from inwards_engine.syntax.nodes import ABSENT
from inwards_engine.syntax.values import entries, items, value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from inwards_engine.rules.fastapi.model import Owner
    from inwards_engine.scan.source import Source
    from inwards_engine.syntax.modules import Module
    from inwards_engine.syntax.nodes import Node, Reference
    from inwards_engine.syntax.program import Program

    # The app, the exception class and the function.
    Handler = tuple[Owner, Reference, Reference]
    Wiring = tuple[list[Inclusion], list[Handler]]

# Libraries have methods of their own, such as Cadwyn's `generate_and_include_versioned_routers`.
_INCLUDES = re.compile(r"include_(?:\w+_)?routers?(?= *+\()")
_MAY_WIRE = re.compile(r"\.(?:mount|(?:add_)?exception_handler) *+\(").search
# These can hand back anything of the project's.
_REFLECTIVE = ("importlib", "operator", "pkgutil", "sys", "typing", "copy", "functools")


def _read_wiring(source: Source, program: Program) -> Wiring | None:
    text = source.text
    if source.path.endswith(".pyi") or not (_INCLUDES.search(text) or _MAY_WIRE(text)):
        return None
    module = program.open(source)
    names = {word.text for word in module.matches(_INCLUDES) if word.kind == "identifier"}
    inclusions = [
        inclusion
        for call in module.calls_to("mount", *names)
        for inclusion in _inclusions(call, program)
    ]
    handlers = list(_handlers(module, program))
    return (inclusions, handlers) if inclusions or handlers else None


WIRING = FileFact(_read_wiring)


def _inclusions(call: Node, program: Program) -> Iterator[Inclusion]:
    method, arguments = call.field("function"), call.arguments
    name = method.field("attribute").text
    parent = owner_of(method.field("object"), program)
    kind = MOUNT if name == "mount" else INCLUDE
    settings = read_settings(arguments, program)
    if name in ("mount", "include_router"):
        written = [arguments.get("app", 1) if kind == MOUNT else arguments.get("router", 0)]
    elif program.resolve(method).function:
        return
    else:
        written, parent, settings = arguments.positional, None, Settings()
    is_sure = name == "include_router" or parent is not None
    targets = [target for value in written for target in _alternatives(value, program)]
    for number, target in enumerate(targets):
        child = owner_of(target, program)
        if child is None and target.kind == "call":
            built, child = built_by(target, program)
            if built and not child and not program.callee(target).function:
                continue  # a new router, which no name can give a route
        if child or (is_sure and not _is_from_library(target, program)):
            inclusion = Inclusion(kind, parent, child, call.place(), settings)
            inclusion.locate(call, (call.start, number))
            yield inclusion


def _alternatives(node: Node, program: Program) -> list[Node]:
    """Return what a loop's variable stands for in turn, or else the expression itself."""
    binding = program.resolve(node).binding
    if binding and binding.kind == "for" and (listed := items(binding.value, program)) is not None:
        return listed
    return [node]


def _is_from_library(target: Node, program: Program) -> bool:
    """Tell a library's router or app, also one that its class, function or object has made."""
    symbol = program.callee(target)
    if symbol.bindings and symbol.bindings[0].kind == "assign":
        target = symbol.bindings[0].value
        symbol = program.callee(target)
    package, dot, _ = symbol.name.partition(".")
    if not dot or symbol.bindings or package in _REFLECTIVE or program.is_module(package):
        return False
    # A wrapper that is given one of the project's own passes requests on to it.
    given = value_of(target, program).arguments
    values = [*given.positional, *given.keywords.values()]
    return not any(owner_named(program.resolve(value), program) for value in values)


def _handlers(module: Module, program: Program) -> Iterator[Handler]:
    for call in module.calls_to("exception_handler", "add_exception_handler"):
        app = owner_of(call.field("function").field("object"), program)
        if not app:
            continue
        caught = call.arguments.get("exc_class_or_status_code", 0)
        if call.parent.kind == "decorator":
            handler = call.parent.parent.definition
        else:
            handler = call.arguments.get("handler", 1)
        pairs = _unpacked(caught, handler, program) or [
            (one, handler) for one in _alternatives(caught, program)
        ]
        for one, function in pairs:
            if one and function:
                yield app, one.reference, function.reference


def _unpacked(first: Node, second: Node, program: Program) -> list[tuple[Node, Node]]:
    """Return the pairs that `for first, second in ...` goes through, if they are written out."""
    loop = next((node for node in first.ancestors() if node.kind == "for_statement"), ABSENT)
    if [name.text for name in loop.field("left").children] != [first.text, second.text]:
        return []
    pairs = loop.field("right")
    if pairs.field("function").field("attribute").text == "items":
        return entries(pairs.field("function").field("object"), program) or []
    rows = [items(row, program) or [] for row in items(pairs, program) or ()]
    return [(row[0], row[1]) for row in rows if len(row) == 2]
