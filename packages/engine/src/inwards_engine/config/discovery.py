"""Find the config that governs a path, and the members of a uv workspace."""

from __future__ import annotations

import os
import re

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import folders_upward, read_stamped, read_text
from inwards_engine.config.config import parse_toml, table_of, tool_table

CONFIG_NAME = "pyproject.toml"
# Each doubles the work. Further ones stand for at least one folder.
_MAX_DOUBLE_STARS = 6


def has_table(path: str) -> bool:
    """Does a file have `[tool.inwards]`? One that cannot be parsed does if it names the table."""
    try:
        # Dropping NULs finds the name in a UTF-16 file too, which then gets its error.
        data = read_stamped(path)[0].replace(b"\0", b"")
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return os.path.isfile(path)
    if b"inwards" not in data:
        return False
    # Spares a parse, unless the line may stand in a multi-line string.
    before, header, _ = (b"\n" + data).partition(b"\n[tool.inwards]")
    if header and not before.count(b'"""') % 2 and not before.count(b"'''") % 2:
        return True
    try:
        return table_of(read_text(path), path) is not None
    except InwardsError:
        return re.search(rb"""tool["']?\s*\.\s*["']?inwards""", data) is not None


def find_config(start: str | os.PathLike[str]) -> str | None:
    """Return the nearest pyproject.toml with the table, at or above a path that need not exist."""
    candidates = (os.path.join(f, CONFIG_NAME) for f in folders_upward(os.fspath(start)))
    return next(filter(has_table, candidates), None)


def workspace_members(folder: str) -> list[str] | None:
    """Return the members' folders if `folder` is the root of a uv workspace."""
    path = os.path.join(folder, CONFIG_NAME)
    try:
        text = read_text(path)
        uv = tool_table(parse_toml(text), "uv") if "workspace" in text else None
    except InwardsError:
        return None
    workspace = uv.get("workspace") if isinstance(uv, dict) else None
    if not isinstance(workspace, dict):
        return None
    from glob import glob

    def patterns(key: str) -> list[str]:
        written = workspace.get(key)
        return [os.path.normpath(str(one)) for one in written] if isinstance(written, list) else []

    # To uv, a last `**` is what a folder holds, and never the folder itself.
    members = {
        os.path.normpath(os.path.join(folder, found))
        for pattern in patterns("members")
        for found in glob(
            os.path.join(pattern, "*") if os.path.basename(pattern) == "**" else pattern,
            root_dir=folder,
            recursive=True,
            include_hidden=True,
        )
    }
    projects = (m for m in members - {folder} if os.path.isfile(os.path.join(m, CONFIG_NAME)))
    excluded = patterns("exclude")
    return sorted(m for m in projects if not any(_is_excluded(m, e, folder) for e in excluded))


def _is_excluded(member: str, pattern: str, folder: str) -> bool:
    """uv matches `exclude` against the whole path: `*` crosses folders, and `**/` may be none."""
    from fnmatch import fnmatchcase
    from glob import escape

    absolute = os.path.normpath(os.path.join(escape(folder), pattern))
    first, *others = absolute.split(f"**{os.sep}", _MAX_DOUBLE_STARS)
    spellings = [first]
    for part in others:
        spellings = [start + gap + part for start in spellings for gap in ("", f"*{os.sep}")]
    return any(fnmatchcase(member, spelling) for spelling in spellings)
