"""Keep a module's `__all__` true."""

import re

from inwards_engine.fixes.text import line_span
from inwards_engine.graph.exports.sketches import listed_names
from inwards_engine.move.editor import Editor
from inwards_engine.move.uses import span_of
from inwards_engine.syntax.nodes import Node


def _statements(editor: Editor) -> list[Node]:
    """Return the statements that build the list."""
    words = editor.module.words("__all__") if "__all__" in editor.source.text else []
    return [n for word in words for n in word.ancestors() if n.kind == "expression_statement"]


def is_listed(editor: Editor, name: str) -> bool:
    return any(re.search(rf"[\"' ]{name}[\"' ]", node.text) for node in _statements(editor))


def take_from_list(editor: Editor, names: list[str]) -> bool:
    """Take names out, if plain lists of strings make `__all__`. Tell whether they do."""
    if listed_names(editor.source) is None:
        return False
    item, text = f"[\"'](?:{'|'.join(names)})[\"']", editor.source.text
    ways = re.compile(rf"(?m)^[ \t]*{item},?[ \t]*\n|{item}[ \t]*, *|, {item}(?=\])|{item}")
    for statement in _statements(editor):
        for found in ways.finditer(text, *span_of(statement)):
            editor.replace(*found.span())
        _keep_tuple(editor, statement.first.field("right"), names)
    return True


def _keep_tuple(editor: Editor, listed: Node, gone: list[str]) -> None:
    """A tuple of one needs its comma."""
    left = [item for item in listed.children if item.text[1:-1] not in gone]
    if listed.kind == "tuple" and len(left) == 1:
        end = span_of(left[0])[1]
        if not re.compile(r"\s*,").match(editor.source.text, end):
            editor.replace(end, end, ",")


def add_to_list(editor: Editor, name: str) -> None:
    names, text = listed_names(editor.source), editor.source.text
    if names is None or name in names:
        return
    listed = _statements(editor)[0].first.field("right")
    if not (items := listed.children):
        editor.replace(span_of(listed)[0] + 1, span_of(listed)[0] + 1, f'"{name}",')
        return
    start = span_of(items[0])[0]
    indent, quote = text[line_span(text, start)[0] : start], text[start]
    gap = " " if indent.strip() else f"\n{indent}"
    editor.replace(start, start, f"{quote}{name}{quote},{gap}")
