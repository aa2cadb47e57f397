"""Which of a module's imports one of its top-level names needs."""

import re

from inwards_engine.graph.edges import Edge
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.model import Model
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.index import File

_WORD = re.compile(r"\w+")
_PARAMETERS = ("parameters", "lambda_parameters", "typed_parameter")


def edges_needed_by(name: str, file: File, model: Model) -> list[Edge]:
    """Return the imports that a definition holds or uses, also through the module's other names."""
    module = Module.of(model.source(file))
    bindings = module.scope().names
    words = module.matches(_WORD)
    used, pending = {name}, [name]
    statements: list[Node] = []
    while pending:
        for binding in bindings.get(pending.pop(), ()):
            statement = _statement_of(binding.node)
            if binding.kind == "import" or statement in statements:
                continue
            statements.append(statement)
            fresh = {n for word in filter(statement.holds, words) for n in _globals_in(word)} - used
            used |= fresh
            pending += fresh
    places = [statement.place() for statement in statements]
    import_lines = {b.node.place().line for n in used for b in bindings.get(n, ())}
    text = " ".join(statement.text for statement in statements)

    def is_needed(edge: Edge) -> bool:
        if any(place.line <= edge.span.line <= place.end_line for place in places):
            return True
        if edge.member == "*":
            return not model.shared(Exports).offered(edge.base).isdisjoint(used - bindings.keys())
        # `import a.b` and `import a.c` both bind `a`.
        bound = edge.alias or edge.member
        is_used = bound in used if bound else edge.base == name or edge.base in text
        return is_used and edge.span.line in import_lines

    return list(filter(is_needed, model.graph.edges(file)))


def _statement_of(node: Node) -> Node:
    while node.parent and node.parent.kind not in ("module", "block"):
        node = node.parent
    return node


def _globals_in(word: Node) -> list[str]:
    """Return the names that a word looks up in the module. A quoted annotation may hold several."""
    if word.kind == "string_content":
        is_annotation = bool(word.enclosing("type"))
        return _WORD.findall(word.text) if is_annotation else []
    parent = word.parent
    is_label = word in (parent.field("attribute"), parent.field("name"))
    if word.kind != "identifier" or is_label or parent.kind in _PARAMETERS:
        return []
    found = word.module.bindings(word.text, word)
    return [word.text] if not found or any(binding.is_top_level for binding in found) else []
