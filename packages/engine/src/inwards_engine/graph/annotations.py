"""What an annotation allows, and what a class descends from."""

from __future__ import annotations

from inwards_engine.graph.program import UNKNOWN, Program, Symbol
from inwards_engine.syntax.constants import string_of
from inwards_engine.syntax.nodes import STRINGS, Node

_TYPING = ("typing", "typing_extensions")
_TRANSPARENT = ("Optional", "Union", "Final", "ClassVar", "Required", "NotRequired")
_TYPE_EXPRESSIONS = ("subscript", "generic_type", "binary_operator", "union_type", *STRINGS)
_MAX_PARTS = 500


class Type:
    """One alternative of an annotation: `list[int]` is the symbol `list` with one argument."""

    __slots__ = ("arguments", "node", "symbol")

    def __init__(self, node: Node, symbol: Symbol, arguments: list[Node]) -> None:
        self.node = node
        self.symbol = symbol
        self.arguments = arguments


class Annotation:
    """`types` leaves out None. `metadata` holds what any `Annotated` adds."""

    __slots__ = ("metadata", "types")

    def __init__(self) -> None:
        self.types: list[Type] = []
        self.metadata: list[Node] = []

    @property
    def symbols(self) -> list[Symbol]:
        return [alternative.symbol for alternative in self.types]


def subscripted(node: Node) -> tuple[Node, list[Node]]:
    """Split `a[b, c]` into `a` and its arguments. Any other node has none."""
    node = node.bare
    if node.kind == "subscript":
        return node.field("value"), node.fields("subscript")
    if node.kind == "generic_type":
        return node.first, node.children[-1].children
    return node, []


def annotation(node: Node, program: Program) -> Annotation:
    """Read through `Annotated`, `Optional`, `Union`, `|`, strings and the project's aliases."""
    found = Annotation()
    pending = [node] if node else []
    seen: set[Node] = set()
    while pending and len(seen) < _MAX_PARTS:
        node = pending.pop().bare
        if node in seen or node.kind == "none":
            continue
        seen.add(node)
        if node.kind in ("binary_operator", "union_type"):
            pending += reversed(node.children)
        elif node.kind in STRINGS:
            pending.append(node.module.expression_in(node, string_of(node) or ""))
        else:
            head, arguments = subscripted(node)
            symbol = program.resolve(head) if head else UNKNOWN
            package, _, name = symbol.name.rpartition(".")
            if package in _TYPING and name == "Annotated":
                pending += arguments[:1]
                found.metadata += [argument.bare for argument in arguments[1:]]
            elif package in _TYPING and name in _TRANSPARENT:
                pending += reversed(arguments)
            elif symbol.value.kind in _TYPE_EXPRESSIONS:
                pending.append(symbol.value)
            else:
                found.types.append(Type(head, symbol, arguments))
    return found


def bases(class_: Node, program: Program) -> list[Symbol]:
    """Resolve the bases that a class lists, without their subscripts."""
    symbols = [program.resolve(subscripted(base)[0]) for base in class_.arguments.positional]
    return [
        program.resolve(subscripted(symbol.value)[0])
        if symbol.value.kind == "subscript"
        else symbol
        for symbol in symbols
    ]


def lineage(symbol: Symbol, program: Program) -> list[Symbol]:
    """Return a class and all that it descends from, nearest first, as far as the project shows.

    A base that cannot be read is in the list as an unknown symbol.
    """
    found = [symbol]
    seen = set()
    for member in found:
        if (class_ := member.class_) and class_ not in seen:
            seen.add(class_)
            found += program.remembered(bases, class_)
    return found
