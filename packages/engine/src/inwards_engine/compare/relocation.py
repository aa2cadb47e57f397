"""Follow a project whose folder or roots have moved, as to `backend/` or to a `src` layout."""

import os
from collections import Counter
from contextlib import suppress
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import folders_upward, is_inside, lenient_text, read_stamped
from inwards_engine.compare.changes import Changes
from inwards_engine.compare.repository import Repository
from inwards_engine.config.config import Config, strings_at, table_of
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.tree.index import Index
from inwards_engine.tree.listings import SOURCE_SUFFIXES


def relocated(changes: Changes, config: Config, repository: Repository) -> Changes:
    """Return the changes as if the old files had been in today's roots, as the same modules."""
    if config.path not in changes.old or not changes.renames:
        return changes
    old, now = dict(changes.old), Index(config.roots)
    folder, roots = config.folder, list(config.roots)
    if not _table_in(old[config.path]) and (root := _usual_origin(changes, now)):
        if left := _left_folder(root, changes.commit, repository):
            old |= _brought_along(changes, folder, left, repository)
            folder = left
        # Inside today's roots, files that leave a folder only change their package.
        elif not now.root_of(root):
            roots.append(root)
    written = list(strings_at(_table_in(old[config.path]), ["root"])) or ["."]
    then = Index(roots + [os.path.normpath(os.path.join(folder, root)) for root in written])
    went = {then.root_of(was): now.root_of(new) for was, new in changes.renames.items()}
    twins = {}
    for path in (path for path in changes.old if changes.new[path] is None):
        was = then.root_of(path)
        root = now.root_of(changes.renames[path]) if path in changes.renames else went.get(was)
        if was and root and was not in config.roots:
            twin = root + path[len(was) :]
            if twin in changes.old or not os.path.lexists(twin):
                twins[path], old[twin] = twin, old.pop(path)
    moved = Changes(changes.commit)
    moved.staged = {twins.get(was, was): new for was, new in changes.staged.items()}
    for path, data in old.items():
        moved.note(path, data)
    return moved


def _table_in(data: bytes | None) -> Any:
    with suppress(InwardsError):
        return table_of(lenient_text(data))


def _usual_origin(changes: Changes, now: Index) -> str | None:
    """Return the folder from which most files came into a root, with their paths unchanged."""
    origins = Counter(
        was.removesuffix(new[len(root) :])
        for was, new in changes.renames.items()
        if (root := now.root_of(new)) and was.endswith(new[len(root) :])
    )
    return max(origins, key=origins.__getitem__, default=None)


def _left_folder(root: str, commit: str, repository: Repository) -> str | None:
    """Return the folder of the table that governed an old root, unless it is still there."""
    above = (os.path.join(up, CONFIG_NAME) for up in (root, *folders_upward(root)))
    for path, text in repository.read(commit, filter(repository.name_of, above)).items():
        if _table_in(text):
            is_there = os.path.isfile(path) and _table_in(read_stamped(path)[0])
            return None if is_there else os.path.dirname(path)
    return None


def _brought_along(
    changes: Changes, home: str, folder: str, repository: Repository
) -> dict[str, bytes | None]:
    """Return the config, baseline and manifests of the old folder, by their paths in the new."""
    paths = (path for path in changes.old if not path.endswith(SOURCE_SUFFIXES))
    was = {path: folder + path[len(home) :] for path in paths if is_inside(path, home)}
    texts = repository.read(changes.commit, was.values())
    return {path: texts[old] for path, old in was.items() if texts[old] is not None}
