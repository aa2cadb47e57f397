"""What a session knows of moves: its earlier ones, the stated ones, and the marks' samples."""

from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.compare.moves import find_moves, moved_modules, moved_names
from inwards_engine.compare.noted import noted_moves
from inwards_engine.graph.model import Model
from inwards_hooks.session.marks import lines_of, sample_in
from inwards_hooks.session.origins import Origin


class Moved(NamedTuple):
    """The new paths and names, by the old. `names` has those of modules, and top-level ones."""

    paths: dict[str, str]
    modules: dict[str, str]
    names: dict[str, str]


def moved(origin: Origin, model: Model, gone: set[str], is_suspect: bool, by_hand: bool) -> Moved:
    """`inwards move` notes the names that it moves, and those moved `by_hand` take a look at git.

    So does a file whose move cannot be told otherwise, if the check `is_suspect`.
    """
    session, names = origin.session, noted_moves(model.config.path, origin.record.at)
    if not (gone or by_hand):
        return Moved({}, {}, names)
    marks = origin.parts[model.config.path].marks
    came = {file.path: file for file in model.files if file.path not in marks}
    lines_at = cache(lambda path: lines_of(model.source(came[path]).text))
    find = partial(find_moves, {path: sample_in(marks[path]) for path in gone}, came, lines_at)
    earlier, just_now = session.journal.moves, session.call.moves if session.call else []
    first_names = {earlier.get(old, old): old for old in gone}
    paths = find([*earlier.items(), *((first_names.get(old, old), new) for old, new in just_now)])
    if origin.last_commit and (by_hand or (is_suspect and len(paths) < min(len(gone), len(came)))):
        from inwards_hooks.session.commits import changes_since

        with suppress(InwardsError):
            changes = changes_since(origin.checkout, origin.last_commit, model)
            paths = find([*paths.items(), *changes.staged.items()])
            # Its other renames may be older than the record.
            names = moved_names(changes.old, changes.new, changes.renames, model.index) | names
    modules = moved_modules(paths, model.index)
    return Moved(paths, modules, names | modules)
