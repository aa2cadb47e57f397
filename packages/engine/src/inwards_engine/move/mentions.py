"""Find what still names the old place after a move: in strings, comments, docs and settings."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from inwards_engine.base.files import (
    TOOLING_FOLDERS,
    VENV_MARK,
    folders_upward,
    is_inside,
    lenient_text,
)
from inwards_engine.base.git import run_git, work_tree_of
from inwards_engine.config.discovery import workspace_members
from inwards_engine.config.patterns import is_within, last_of, parent_of
from inwards_engine.move.draft import Draft
from inwards_engine.project import BASELINE_NAME

_MOST_SHOWN = 120
# Up to a name in the list of an import, which brackets may spread over lines.
_IMPORT_OF = r" import (?:\([^)]*|.*)\b(?<!as )"
# These need not be read to see that they hold no text.
_BINARY = tuple(
    ".gif .gz .ico .jpeg .jpg .mo .pdf .png .pyc .so .ttf .webp .woff .woff2 .zip".split()
)


class Mention(NamedTuple):
    """Its path and line are those after the move."""

    path: str
    line: int
    text: str


def seek_imports(draft: Draft, old: str, names: str = "") -> None:
    """Seek the imports of a module, or of some of its `names`, that were out of reach.

    They are in files such as notebooks, or spell the module as from another folder on `sys.path`.
    """
    last = last_of(old)
    for spelled in _spellings(draft, old):
        package, whole = re.escape(parent_of(spelled)), re.escape(spelled)
        holding = rf"(?m)(?:^[ \t\"]*import {whole}|from {package}{_IMPORT_OF}{last})\b"
        if names:
            is_used = rf"(?: as (\w+))?(?=[\s\S]*(?<![\w.])(?:{last}|\1)\.(?:{names})\b)"
            patterns = [holding + is_used, rf"from {whole}{_IMPORT_OF}(?:{names})\b"]
        else:
            patterns = [holding, rf"from {whole}[\w.]* import\b"]
        draft.sought[last] += patterns


def _spellings(draft: Draft, old: str) -> set[str]:
    """`tests/helpers.py` is also `helpers`, and `src/shop` is also `src.shop`."""
    code = draft.code
    module = code.index.find(old)
    assert module
    path = module.folders[0] if module.folders else os.path.join(module.home, module.stem)
    starts = (f for f in folders_upward(os.path.dirname(path)) if is_inside(f, code.config.folder))
    plain = (f for f in starts if not code.index.listing(f).has_module("__init__"))
    return {old, *(os.path.relpath(path, folder).replace(os.sep, ".") for folder in plain)}


def mentions_left(draft: Draft) -> list[Mention]:
    code, renaming = draft.code, draft.renaming
    old, new = next(iter(renaming.names.items()))
    # When `db` becomes `db.core`, the new name starts with the old one.
    renamed = re.compile(
        rf"\s*(?:from |import )?(?:{re.escape(new)}|{re.escape(old)} import {last_of(new)})\b"
    )
    found = []
    # The other members of a uv workspace may import this one.
    above = folders_upward(code.config.folder)
    whole = next(
        (f for f in above if code.config.folder in (workspace_members(f) or ())), code.config.folder
    )
    texts = (path for path in _project_files(whole) if not path.endswith(_BINARY))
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
