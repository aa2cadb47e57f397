"""A module may find a folder by its own path, as for data, and find another after a move."""

import os
from collections.abc import Iterator

from inwards_engine.base.errors import shown_path
from inwards_engine.config.patterns import last_of
from inwards_engine.move.draft import Draft
from inwards_engine.move.uses import global_uses, variables
from inwards_engine.syntax.nodes import ABSENT, Node
from inwards_engine.tree.index import File

# How many levels a call or an attribute goes up from a path.
_FUNCTIONS = {"dirname": 1, "abspath": 0, "realpath": 0, "normpath": 0, "Path": 0, "str": 0}
_METHODS = {"with_name": 1, "resolve": 0, "absolute": 0}
_MOST_LEVELS = 100


def lost_folders(draft: Draft, file: File) -> Iterator[str]:
    """Object if a folder that a moved file takes from `__file__` would be another one."""
    if "__file__" not in draft.code.source(file).text:
        return
    for line, levels in _folders_taken(global_uses(draft.code.parsed(file), ["__file__"])):
        paths = (file.path, draft.new_path(file.path))
        old, new = (os.path.normpath(os.path.join(p, *[os.pardir] * levels)) for p in paths)
        if draft.new_path(old) != new:
            yield (
                f"{shown_path(file.path)}:{line} takes the folder {shown_path(old)} from "
                f"`__file__`, and would get {shown_path(new)}."
            )
            return


def _folders_taken(uses: list[Node]) -> Iterator[tuple[int, int]]:
    """Yield a line, and how many levels it goes up from the file. Variables are followed."""
    pending, followed = [(use, 0) for use in uses], set()
    for node, levels in pending:
        outer, more = _next_step(node)
        target = node.parent.field("left") if node.parent.kind == "assignment" else ABSENT
        if outer:
            pending.append((outer, levels + more))
            continue
        if target.kind == "identifier" and target.text not in followed:
            followed.add(target.text)
            if later := [use for use in variables(node.module, [target.text]) if use != target]:
                pending += [(use, levels) for use in later]
                continue
        if levels := levels + node.parent.text.replace("...", "").count(".."):
            yield node.place().line, min(levels, _MOST_LEVELS)


def _next_step(path: Node) -> tuple[Node, int]:
    """Return the expression that makes another path from one, and how many levels that goes up."""
    outer = path.parent
    if outer.kind == "argument_list":
        name = last_of(outer.parent.field("function").text)
        return (outer.parent, _FUNCTIONS[name]) if name in _FUNCTIONS else (ABSENT, 0)
    name = outer.field("attribute").text
    if name == "parent":
        return outer, 1
    if name == "parents":
        index = outer.parent.field("subscript").text
        return outer.parent, int(index[:3]) + 1 if index.isdecimal() else 1
    return (outer.parent, _METHODS[name]) if name in _METHODS else (ABSENT, 0)
