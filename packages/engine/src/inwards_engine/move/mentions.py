"""Find what still names the old place after a move: in strings, comments, docs and settings."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK, lenient_text
from inwards_engine.base.git import run_git, work_tree_of
from inwards_engine.config.patterns import is_within, last_of
from inwards_engine.move.draft import Draft
from inwards_engine.project import BASELINE_NAME

_MOST_SHOWN = 120
# These need not be read to see that they hold no text.
_BINARY = tuple(
    ".gif .gz .ico .jpeg .jpg .mo .pdf .png .pyc .so .ttf .webp .woff .woff2 .zip".split()
)


class Mention(NamedTuple):
    """Its path and line are those after the move."""

    path: str
    line: int
    text: str


def mentions_left(draft: Draft) -> list[Mention]:
    code, renaming = draft.code, draft.renaming
    old, new = next(iter(renaming.names.items()))
    # When `db` becomes `db.core`, the new name starts with the old one.
    renamed = re.compile(rf"{re.escape(new)}\b|from {re.escape(old)} import {last_of(new)}\b")
    found = []
    texts = (path for path in _project_files(code.config.folder) if not path.endswith(_BINARY))
    for path in {*texts, *draft.changes, *draft.sought_in}:
        data = draft.changes[path].new if path in draft.changes else code.data(path)
        patterns = [
            one for clue, own in draft.sought.items() if clue.encode() in data for one in own
        ]
        patterns += draft.sought_in.get(path, ())
        if not patterns or b"\0" in data[:8000] or os.path.basename(path) == BASELINE_NAME:
            continue
        text = lenient_text(data).replace("\r", "\n")
        starts = {
            text.rfind("\n", 0, match.start()) + 1
            for pattern in patterns
            for match in re.finditer(pattern, text)
            if not (is_within(new, old) and renamed.match(text, match.start()))
        }
        line, counted = 1, 0
        for start in sorted(starts):
            line, counted = line + text.count("\n", counted, start), start
            shown = text[start : start + 10 * _MOST_SHOWN].partition("\n")[0].strip()
            found.append(Mention(draft.new_path(path), line, shown[:_MOST_SHOWN]))
    return sorted(found)


def _project_files(folder: str) -> Iterator[str]:
    """Yield what git tracks or would add, or without git, all but the folders of tools."""
    wanted = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if work_tree_of(folder) and (listed := run_git(folder, *wanted)):
        names = map(os.fsdecode, listed.split(b"\0")[:-1])
        yield from (os.path.normpath(os.path.join(folder, name)) for name in names)
        return
    # `os.walk` takes twice as long, as it asks again whether each folder is a symlink.
    for inner in (folders := [folder]):
        with suppress(OSError):
            entries = {entry.name: entry for entry in os.scandir(inner)}
            if inner != folder and VENV_MARK in entries:
                continue
            for name, entry in entries.items():
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                elif name not in TOOLING_FOLDERS and (name[0] != "." or name == ".github"):
                    folders.append(entry.path)
