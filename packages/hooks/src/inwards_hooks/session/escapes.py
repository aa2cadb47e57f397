"""INW006 at the gate: ways of taking code out of its layer's reach, which only a session can see.

`[tool.inwards.rules]` cannot turn these off.
"""

import os
from collections.abc import Collection, Iterator, Mapping

from inwards_engine.base.place import Place
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import ERROR, SYMLINK, Finding
from inwards_engine.rules.structure.unassigned_module import check_layout
from inwards_engine.tree.index import File
from inwards_hooks.session.blame import Verdict
from inwards_hooks.session.changes import Changes
from inwards_hooks.session.marks import sample_in

CODE = "INW006"
_ASK = "If the layers should change, stop and ask the user to update [tool.inwards]."


def escapes(changes: Changes, verdict: Verdict) -> list[Finding]:
    model, marks, links = verdict.model, changes.part.marks, changes.part.links
    gone = {path for path in verdict.gone if not changes.is_others(path)}
    moves = {
        old: new for old, new in verdict.moves.items() if old in gone and sample_in(marks[old])
    }
    found = [*_moved_out(model, moves), *_emptied(model, gone, verdict.modules)]
    found += (link for link in _new_links(model, links) if not changes.is_others(link.path))
    if excluded := model.config.excluded:
        came = (file for file in model.files if file.module in excluded and file.path not in marks)
        found += _bridges(model, [file for file in came if not changes.is_others(file.path)])
    said = {finding.identity for finding in verdict.new if finding.is_error}
    return [finding for finding in found if finding.identity not in said]


def _moved_out(model: Model, moves: Mapping[str, str]) -> Iterator[Finding]:
    layers, excluded = model.config.layers, model.config.excluded
    for pair in sorted(moves.items()):
        old, new = map(model.index.file_at, pair)
        layer = layers.of(old.module) if old and old.module not in excluded else None
        if old and new and layer and (new.module in excluded or not layers.of(new.module)):
            yield Finding(
                CODE,
                Place(new.path, new.module),
                f"moved {old.module}",
                f'"{old.module}" of layer "{layer.name}" was moved to "{new.module}", where no '
                "layer's rules apply.",
                "Move the code back into a layer.",
                (f"Move {new.module} back to {old.module}, or into another layer.", _ASK),
                ERROR,
            )


def _bridges(model: Model, excluded: list[File]) -> Iterator[Finding]:
    """Report new excluded code through which a layer reaches one that it may not import.

    Nothing imports a migration, and generated code imports no layer, so both pass.
    """
    layers = model.config.layers
    for edge in (edge for file in excluded for edge in model.graph.edges(file)):
        home, outer = layers.of(edge.importer), model.layer_of(edge)
        if not (home and outer) or home.may_import(outer):
            continue
        users = (name for name, links in model.graph.all_links().items() if edge.importer in links)
        if user := next((u for u in users if not (layers.of(u) or outer).may_import(outer)), None):
            yield Finding(
                CODE,
                edge.span,
                f"excluded {edge.name}",
                f'"{user}" reaches "{edge.name}" of layer "{outer.name}" through this new module, '
                "which `exclude` keeps from being checked.",
                "Remove this import.",
                ("`exclude` is for generated and vendored code. Put yours in a layer.", _ASK),
                ERROR,
            )


def _emptied(model: Model, gone: Collection[str], names: Mapping[str, str]) -> Iterator[Finding]:
    """Report each prefix, or slice of a selector, that has lost its last file."""
    owners, lost, renamed = model.config.layers.owners, {}, set()
    for file in filter(None, map(model.index.file_at, sorted(gone))):
        if found := owners.match(file.module):
            heir = owners.match(names.get(file.module, ""))
            if heir and heir.pattern == found.pattern:
                renamed.add(found.prefix)  # It stays under its selector.
            # Under `**.views` each such module is a slice, and deleting one is everyday work.
            elif found.pattern.is_literal or found.prefix != file.module or file.is_package:
                lost[found.prefix] = found
    alive = filter(None, (owners.match(file.module) for file in model.files)) if lost else ()
    for prefix in sorted(lost.keys() - renamed - {found.prefix for found in alive}):
        found = lost[prefix]
        yield Finding(
            CODE,
            model.config.place_of(found.pattern.at),
            f"dead {prefix}",
            f'"{prefix}" of layer "{found.value.name}" had code when the session started, and now '
            "has none.",
            "Put the layer's code back.",
            (f"Restore {prefix} if it was moved or deleted to get past a finding.", _ASK),
            ERROR,
        )


def _new_links(model: Model, known: Mapping[str, str]) -> Iterator[Finding]:
    """Report each symlink that the rule objects to, unless it led there at the start."""
    paths = {link.path for link in model.tree.links}
    paths = {path for path in paths if known.get(path) != os.path.realpath(path)}
    for finding in check_layout(model) if paths else ():
        if finding.path in paths and finding.stands_for == SYMLINK:
            yield finding._replace(severity=ERROR)
