"""INW006 at the gate: ways of taking code out of its layer's reach, which only a session can see.

`[tool.inwards.rules]` cannot turn these off.
"""

from __future__ import annotations

import os

from inwards_engine import ERROR, RULES, Finding, Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping

    from inwards_engine import Codebase

CODE = "INW006"
_ASK = "If the layers should change, stop and ask the user to update [tool.inwards]."


def moved_out(codebase: Codebase, moves: Mapping[str, str]) -> Iterator[Finding]:
    layers = codebase.config.layers
    for pair in sorted(moves.items()):
        old, new = map(codebase.index.file_at, pair)
        layer = layers.of(old.module) if old else None
        if old and new and layer and not layers.of(new.module):
            yield Finding(
                CODE,
                Place(new.path, new.module),
                f"moved {old.module}",
                f'"{old.module}" of layer "{layer.name}" was moved to "{new.module}", which is in '
                "no layer.",
                "Move the code back into a layer.",
                [f"Move {new.module} back to {old.module}, or into another layer.", _ASK],
                ERROR,
            )


def emptied(
    codebase: Codebase, gone: Collection[str], names: Mapping[str, str]
) -> Iterator[Finding]:
    """Report each prefix, or slice of a selector, that has lost its last file."""
    owners = codebase.config.layers.owners
    modules = [file.module for file in map(codebase.index.file_at, sorted(gone)) if file]
    lost = {found.prefix: found for found in map(owners.match, modules) if found}
    for module in [file.module for file in codebase.files] if lost else ():
        if found := owners.match(module):
            lost.pop(found.prefix, None)
    # A slice that is renamed stays under its selector.
    for module in modules:
        before, after = owners.match(module), owners.match(names.get(module, ""))
        if before and after and before.pattern == after.pattern:
            lost.pop(before.prefix, None)
    for prefix, found in lost.items():
        yield Finding(
            CODE,
            codebase.config.place_of(found.pattern.at),
            f"dead {prefix}",
            f'"{prefix}" of layer "{found.value.name}" had code when the session started, and now '
            "has none.",
            "Put the layer's code back.",
            [f"Restore {prefix} if it was moved or deleted to get past a finding.", _ASK],
            ERROR,
        )


def new_links(codebase: Codebase, known: Mapping[str, str]) -> Iterator[Finding]:
    """Report each symlink that the rule objects to, unless it led there at the start."""
    paths = {link.path for link in codebase.tree.links}
    paths = {path for path in paths if known.get(path) != os.path.realpath(path)}
    for finding in RULES[CODE].load().check_project(codebase) if paths else ():
        if finding.path in paths and finding.subject.startswith("link "):
            finding.severity = ERROR
            yield finding
