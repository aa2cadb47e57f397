"""The chains of attributes that start at an imported or built-in name."""

from collections.abc import Iterator, Sequence

from inwards_engine.syntax.constants import string_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, Node
from inwards_engine.syntax.scopes import home_of, may_be_builtin, reaching

_MAX_ATTRIBUTES = 20
_MAX_HOPS = 5
# A name directly inside one of these is not looked up.
_DECLARING = frozenset(
    "aliased_import delete_statement dictionary_splat_pattern dotted_name global_statement "
    "keyword_pattern lambda_parameters list_splat_pattern nonlocal_statement parameters "
    "typed_parameter".split()
)


def attributes_taken(
    module: Module, name: str, imported: str, aliases: Sequence[str]
) -> Iterator[tuple[Node, str, str | None]]:
    """Yield each use of a name that stands for `imported`, or without that, is bound to nothing.

    With `clock = datetime.datetime`, `clock.now` gives its node, `.datetime.now`, and `.datetime`
    as the alias's share. That share is None for a use of the name itself.
    """

    def held_by(word: Node, hops: int) -> str | None:
        """Return the attributes that lead from the root to a word's value, if any do."""
        if word.text == name and not imported and may_be_builtin(name, word):
            return ""
        for binding in reaching(word.text, word):
            root = _root_of(binding.value)
            if binding.kind == "import":
                if binding.imported == imported:
                    return ""
            elif binding.kind == "assign" and root.kind == "identifier" and hops:
                before = held_by(root, hops - 1)
                end, attributes = _chain_from(root)
                if before is not None and end == binding.value:
                    return before + attributes
        return None

    for word in module.words(name, *aliases):
        node, attributes = _chain_from(word)
        if (attributes or _is_read(word)) and (before := held_by(word, _MAX_HOPS)) is not None:
            is_alias = word.text != name or held_by(word, 0) is None
            yield node, before + attributes, before if is_alias else None


def _root_of(value: Node) -> Node:
    for _ in range(_MAX_ATTRIBUTES):
        value = value.dotted()[0]
        if value.field("function").text != "getattr":
            break
        value = value.arguments.get("", 0)
    return value


def _chain_from(word: Node) -> tuple[Node, str]:
    node, attributes = word, ""
    while attributes.count(".") < _MAX_ATTRIBUTES:
        outer, name = _attribute_taken(node)
        if not name:
            break
        node, attributes = outer, f"{attributes}.{name}"
    return node, attributes


def _attribute_taken(node: Node) -> tuple[Node, str]:
    """Read `node.x`, `getattr(node, "x")`, `vars(node)["x"]` or `node.__dict__["x"]`."""
    outer = node.parent
    while outer.kind == "parenthesized_expression":
        node, outer = outer, outer.parent
    if outer.kind == "attribute" and outer.start == node.start:
        if (name := outer.field("attribute").text) != "__dict__":
            return outer, name
    elif outer.kind == "argument_list" and outer.first == node:
        outer = outer.parent
        if (function := outer.field("function").text) == "getattr":
            return outer, _name_in(outer.arguments.get("", 1))
        if function != "vars":
            return ABSENT, ""
    else:
        return ABSENT, ""
    is_looked_up = outer.parent.kind == "subscript" and outer.parent.start == outer.start
    return outer.parent, _name_in(outer.parent.field("subscript")) if is_looked_up else ""


def _name_in(string: Node) -> str:
    name = string_of(string) or ""
    return name if name.isidentifier() else ""


def _is_read(word: Node) -> bool:
    parent = word.parent
    if parent.kind in _DECLARING or word in (parent.field("name"), parent.field("attribute")):
        return False
    return all(binding.node != word for binding in home_of(word).names.get(word.text, ()))
