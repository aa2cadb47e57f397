"""What a session knows of moves: its earlier ones, the stated ones, and the marks' samples."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.compare.moves import find_moves, moved_modules
from inwards_engine.compare.noted import noted_moves
from inwards_engine.graph.model import Model
from inwards_hooks.session.marks import lines_of, sample_in
from inwards_hooks.session.origins import Origin


class Moved(NamedTuple):
    """The new paths and names, by the old. `names` has those of modules, and top-level ones."""

    paths: dict[str, str]
    modules: dict[str, str]
    names: dict[str, str]


def moved(origin: Origin, model: Model, gone: set[str], asks_git: bool) -> Moved:
    """`inwards move` notes the names that it moves. Those moved by hand show against the commit."""
    session, paths = origin.session, {}
    earlier, names = session.journal.moves, noted_moves(model.config.path, origin.head.at)
    first_names = {earlier.get(old, old): old for old in gone}
    just_now = session.call.moves if session.call else []
    stated = [*earlier.items(), *((first_names.get(old, old), new) for old, new in just_now)]
    if asks_git and origin.last_commit:
        from inwards_hooks.session.commits import changes_since

        with suppress(InwardsError):
            changes = changes_since(origin.checkout, origin.last_commit, model)
            stated += changes.staged.items()
            names = changes.new_names(model.index) | names
    if gone:
        files, marks = (
            {file.path: file for file in model.files},
            origin.parts[model.config.path].marks,
        )
        samples = {path: sample_in(marks[path]) for path in gone}
        lines_at = cache(lambda path: lines_of(model.source(files[path]).text))
        paths = find_moves(samples, files.keys() - marks.keys(), lines_at, stated)
    modules = moved_modules(paths, model.index)
    return Moved(paths, modules, names | modules)
