"""What a session knows of moves: its earlier ones, the stated ones, and the marks' samples."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.git import run_git
from inwards_engine.compare.moves import find_moves, moved_modules, moved_names
from inwards_engine.compare.noted import noted_moves
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_hooks.session.marks import lines_of, sample_in
from inwards_hooks.session.origins import Origin

_ENDINGS = (".py", ".pyi", f"{os.sep}__init__.py", f"{os.sep}__init__.pyi")


def moved_files(origin: Origin, model: Model, asks_git: bool) -> dict[str, str]:
    """Map each marked file that is gone to the new file that it became."""
    files, marks = {file.path: file for file in model.files}, origin.marks(model.config.path)
    gone = {path: sample_in(marks[path]) for path in marks.keys() - files.keys()}
    came = files.keys() - marks.keys()
    earlier = origin.session.journal.moves
    first_names = {earlier.get(old, old): old for old in gone}
    just_now = origin.session.call.moves if origin.session.call else []
    stated = [*earlier.items(), *((first_names.get(old, old), new) for old, new in just_now)]
    lines_at = cache(lambda path: lines_of(model.source(files[path]).text))
    moves = find_moves(gone, came, lines_at, stated)
    commit = origin.last_commit
    if asks_git and commit and len(moves) < min(len(gone), len(came)):
        staged = _staged(origin.checkout.folder, commit)
        # Git pairs any two empty files.
        stated = [*moves.items(), *(pair for pair in staged.items() if gone.get(pair[0]))]
        moves = find_moves(gone, came, lines_at, stated)
    return moves


def new_names(
    origin: Origin, model: Model, moves: dict[str, str], asks_git: bool
) -> dict[str, str]:
    """Return the new name of each module and top-level name that has moved, by the old.

    `inwards move` notes the names that it moves. Those moved by hand show against the commit.
    """
    names = noted_moves(model.config.path, origin.head["at"]) | moved_modules(moves, model.index)
    if asks_git and origin.last_commit:
        from inwards_hooks.session.commits import changes_since

        with suppress(InwardsError):
            changes = changes_since(origin.checkout, origin.last_commit, model)
            return moved_names(changes.old, changes.new, changes.renames, model.index) | names
    return names


def _staged(folder: str, commit: str) -> dict[str, str]:
    """Return what `git mv` has moved since a commit: the index keeps the old text's id."""
    wanted = ("-z", "--name-status", "--find-renames=100%", "--diff-filter=R", "--relative")
    output = run_git(folder, "diff-index", "--cached", *wanted, commit, "--")
    fields = os.fsdecode(output or b"").split("\0")
    paths = [os.path.normpath(os.path.join(folder, field)) for field in fields]
    return dict(zip(paths[1::3], paths[2::3], strict=True))


def paths_named(findings: Iterable[Finding], roots: Iterable[str]) -> Iterator[str]:
    """Yield each path at which a module that the findings speak of could be."""
    names: set[str] = set()
    for finding in findings:
        names.update((finding.module, finding.imported, finding.imported.rpartition(".")[0]))
        names.update(*finding.links)
    for root in roots:
        for name in filter(None, names):
            stem = root + os.sep + name.replace(".", os.sep)
            yield from (stem + ending for ending in _ENDINGS)
