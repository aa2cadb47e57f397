"""Read literals, through the names that hold them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from inwards_engine.syntax.constants import NotConstantError, fold, operands
from inwards_engine.syntax.nodes import Node

if TYPE_CHECKING:
    from inwards_engine.graph.program import Program

# What `constant` gives for an absent node, and for one that cannot be read.
UNREADABLE = object()
SEQUENCES = ("list", "tuple", "set", "expression_list")
_CHANGE = r"(?:\.(?:append|extend|insert|add|update|setdefault|remove|pop)\(|\[[^]\n]*+\] *+=(?!=))"
# Pieces read for one value, which also ends cycles.
_MAX_STEPS = 10_000


def value_of(node: Node, program: Program) -> Node:
    """Return the expression that a name holds and never changes, or else the node itself."""
    node = node.bare
    if node.kind not in ("identifier", "attribute"):
        return node
    symbol = program.resolve(node)
    if not (value := symbol.value) or not symbol.binding:
        return node
    if value.kind in (*SEQUENCES, "dictionary"):
        names = {node.module: node.text, value.module: symbol.binding.name}
        if any(re.search(re.escape(name) + _CHANGE, home.text) for home, name in names.items()):
            return node
    return value


def constant(node: Node, program: Program, given: Mapping[str, Node] | None = None) -> object:
    """Return a string, integer, boolean or None, else `UNREADABLE`. Strings may be put together.

    `given` holds values for some names.
    """

    def resolve(name: Node) -> Node | None:
        value = (given or {}).get(name.text) or value_of(name, program)
        return None if value == name else value

    try:
        value = fold(node, resolve)
    except NotConstantError:
        return UNREADABLE
    return value if isinstance(value, str | int | None) else UNREADABLE


def text_of(node: Node, program: Program, given: Mapping[str, Node] | None = None) -> str | None:
    value = constant(node, program, given)
    return value if isinstance(value, str) else None


def items(node: Node, program: Program) -> list[Node] | None:
    """Return the items of a list, tuple or set, with `*x` and `+` expanded, if all are known."""
    return _flattened(node, program, SEQUENCES, "list_splat", "+")


def entries(node: Node, program: Program) -> list[tuple[Node, Node]] | None:
    """Return the keys and values of a dictionary, with `**x` and `|` expanded, if all are known."""
    pairs = _flattened(node, program, ("dictionary",), "dictionary_splat", "|")
    return None if pairs is None else [(p.field("key").bare, p.field("value").bare) for p in pairs]


def _flattened(
    node: Node, program: Program, kinds: tuple[str, ...], splat: str, operator: str
) -> list[Node] | None:
    found: list[Node] = []
    pending = [(node, True)]
    for _ in range(_MAX_STEPS):
        if not pending:
            return found
        node, is_container = pending.pop()
        if not is_container:
            found.append(node.bare)
            continue
        node = value_of(node, program)
        if node.kind in kinds:
            inner = [(n.first, True) if n.kind == splat else (n, False) for n in node.children]
        elif not (inner := [(operand, True) for operand in operands(node, operator)]):
            break
        pending += reversed(inner)
    return None
