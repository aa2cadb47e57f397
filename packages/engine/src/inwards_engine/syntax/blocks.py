"""Parse one compound statement of a file, for a question that the rest has no say in."""

import re
from functools import lru_cache

from inwards_engine.facts.source import Source
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node

# What may follow a statement's own indentation on one of its later lines.
_GOES_ON = r"[ \t)\]]|(?:elif|else|except|finally)\b"


def node_within(source: Source, offset: int, line_start: int | None = None) -> Node:
    """Return the node at an offset, in the tree of the statement that starts on a line, if given.

    Only the text of such a tree's nodes is the file's, and not their places.
    """
    module, shift = _cut_out(source, line_start)
    start = len(module.text[: offset + shift].encode(errors="replace"))
    return module.node_at(start, start + 1)


@lru_cache(1)
def _cut_out(source: Source, start: int | None) -> tuple[Module, int]:
    """Return a module, and what to add to an offset in the file to get one in that."""
    text = source.text
    if start is not None and (line := re.compile(r"\f*+([ \t]*+)").match(text, start)):
        ending = re.compile(rf"\n(?!\f*+{line[1]}(?:{_GOES_ON})|[ \t\f]*+[#\n])")
        end = ending.search(text, start)
        opening = "if 1:\n" if line[1] else ""
        statement = text[start : end.end() if end else None]
        module = Module(source.path, source.module, source.package, opening + statement)
        # A wrong cut, as inside a string or brackets, shows as a syntax error.
        if not module.root.raw.has_error:
            return module, len(opening) - start
    return Module.of(source), 0
