"""What a file includes in its apps and routers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import entries, items, text_of, value_of
from inwards_engine.rules.fastapi.model import INCLUDE, MOUNT, Inclusion, Settings, timing_of
from inwards_engine.rules.fastapi.owners import built_by, owner_named, owner_of
from inwards_engine.rules.fastapi.settings import read_settings
from inwards_engine.syntax.nodes import ABSENT, Node
from inwards_engine.tree.index import File

# Libraries have methods of their own, such as Cadwyn's `generate_and_include_versioned_routers`.
_INCLUDES = re.compile(r"include_(?:\w+_)?routers?(?= *+\()")
# These can hand back anything of the project's.
_REFLECTIVE = ("importlib", "operator", "pkgutil", "sys", "typing", "copy", "functools")


def inclusions_in(files: Sequence[File], model: Model) -> list[Inclusion]:
    return [inclusion for own in model.per_file(read_inclusions, files) for inclusion in own]


def read_inclusions(file: File, model: Model) -> list[Inclusion]:
    source = model.source(file)
    if file.path.endswith(".pyi") or not (
        _INCLUDES.search(source.text) or ".mount(" in source.text
    ):
        return []
    program = model.shared(Program)
    module = program.open(source)
    names = {word.text for word in module.matches(_INCLUDES) if word.kind == "identifier"}
    calls = module.calls_to("mount", *names)
    return [inclusion for call in calls for inclusion in _inclusions(call, program)]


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
    targets = [target for value in written for target in alternatives(value, program)]
    passes = [(target, attributes, settings) for target, attributes in targets]
    if len(targets) == 1 and (prefixes := _prefixes_in_turn(arguments.get("prefix"), program)):
        passes = [(*targets[0], settings._replace(prefix=prefix)) for prefix in prefixes]
    for number, (target, attributes, settings) in enumerate(passes):
        child = (
            owner_named(program.resolve(target, *attributes), program)
            if attributes
            else owner_of(target, program)
        )
        if child is None and target.kind == "call" and not attributes:
            built, child = built_by(target, program)
            if built and not child and not program.callee(target).function:
                continue  # a new router, which no name can give a route
        if child or (is_sure and not _is_from_library(target, program)):
            timing = timing_of(call, (call.start, number))
            yield Inclusion(kind, parent, child, call.place(), timing, settings)


def _prefixes_in_turn(prefix: Node, program: Program) -> list[str | None]:
    """Return the prefix for each pass of a loop whose variable it holds, as in `f"/{version}"`."""
    for word in (
        prefix.module.words(*re.findall(r"\w+", prefix.text), within=prefix) if prefix else ()
    ):
        values = [value for value, _ in alternatives(word, program)]
        if values != [word]:
            return [text_of(prefix, program, {word.text: value}) for value in values]
    return []


def alternatives(node: Node, program: Program) -> list[tuple[Node, list[str]]]:
    """Return what a loop's variable stands for in turn, with the attributes taken from it.

    Any other expression stands for itself.
    """
    name, attributes = node.dotted()
    bindings = name.module.bindings(name.text, name) if name.kind == "identifier" else []
    values = _looped(bindings[0].node, program) if len(bindings) == 1 else None
    return [(node, [])] if values is None else [(value, attributes) for value in values]


def _looped(variable: Node, program: Program) -> list[Node] | None:
    """Return the values that a `for` gives one of its variables, if they are written out."""
    group = variable.parent
    loop = group.parent if group.kind in ("pattern_list", "tuple_pattern") else group
    if loop.kind not in ("for_statement", "for_in_clause"):
        return None
    iterated = loop.field("right")
    if loop is group:
        return items(iterated, program)
    rows: list[Sequence[Node] | None]
    method = iterated.field("function")
    if method.field("attribute").text == "items":
        rows = [*(entries(method.field("object"), program) or ())] or [None]
    else:
        rows = [items(row, program) for row in items(iterated, program) or [ABSENT]]
    names = group.children
    column = [row[names.index(variable)] for row in rows if row and len(row) == len(names)]
    return column if len(column) == len(rows) else None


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
