"""What each folder holds, kept between checks for as long as the folder's times stay the same."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from inwards_engine.base.files import VENV_MARK, Stamp, is_junction, is_unchanged, stamp_of
from inwards_engine.base.parallel import parallel_map

SOURCE_SUFFIXES = (".py", ".pyi")
_MARKER_FILES = (VENV_MARK, "pyproject.toml")
# Stands for any other file in a folder that has folders and no source, and so is worth telling.
_DATA = "."
MARKERS = (*_MARKER_FILES, _DATA)
_NOTED_SUFFIXES = (".so", ".pyd", ".pyc", ".pyx", *_MARKER_FILES)
# `DirEntry.is_junction` needs Python 3.12. On Windows an entry's `stat` makes no system call.
_HAS_JUNCTIONS = sys.platform == "win32"
# Windows has no time of change. A tool that restores a folder's mtime would hide a new file, and
# so would FAT, which leaves that time alone.
_TRUSTS_TIMES = sys.platform != "win32"
_FOLDERS_PER_PROCESS = 300
_NONE: frozenset[str] = frozenset()


class Listing(NamedTuple):
    """The part of a folder that matters to Python."""

    sources: frozenset[str] = _NONE
    folders: frozenset[str] = _NONE
    # Compiled modules by their stem, and the `MARKERS` of a virtualenv, a project or data.
    others: frozenset[str] = _NONE
    # Those of the above that are symlinks.
    links: frozenset[str] = _NONE
    error: str = ""

    def has_module(self, name: str) -> bool:
        sources = self.sources
        return name + ".py" in sources or name + ".pyi" in sources or name in self.others


class Listings:
    """A listing is kept as one string, which loads from the cache many times faster than sets.

    `changes` counts the times that a kept folder was found to hold something else.
    """

    def __init__(self) -> None:
        self.stamps: dict[str, Stamp | None] = {}
        self.packed: dict[str, str] = {}
        self.changes = 0

    def __getitem__(self, folder: str) -> Listing:
        *groups, error = self.packed.get(folder, "\0" * 4).split("\0")
        return Listing._make([*[frozenset(g.split("/")) if g else _NONE for g in groups], error])

    def refresh(self, folders: Sequence[str]) -> None:
        """List again those of the folders that may have changed."""
        stamps = self.stamps
        stale = [f for f in folders if f not in stamps or not is_unchanged(f, stamps[f])]
        listed = parallel_map(_list_folder, stale, _FOLDERS_PER_PROCESS)
        for folder, (stamp, packed) in zip(stale, listed, strict=True):
            self.changes += self.packed.get(folder, packed) != packed
            if packed is None:
                stamps.pop(folder, None)
                self.packed.pop(folder, None)
            else:
                stamps[folder], self.packed[folder] = stamp, packed


def _list_folder(folder: str) -> tuple[Stamp | None, str | None]:
    try:
        stamp = stamp_of(os.stat(folder)) if _TRUSTS_TIMES else None
        entries = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return None, None
    except OSError as error:
        return None, "\0" * 4 + (error.strerror or str(error))
    sources, folders, others, links = [], [], [], []
    for entry in entries:
        name = entry.name
        if entry.is_symlink() or (
            _HAS_JUNCTIONS and is_junction(entry.stat(follow_symlinks=False))
        ):
            stamp = None  # its target may come or go while this folder stays the same
            if not os.path.exists(entry):
                continue
            links.append(name)
        if entry.is_dir():
            if name[0] != ".":
                folders.append(name)
        # Most other entries are data, which two quick tests rule out.
        elif ("py" in name or ".so" in name) and name[0] != ".":
            if name.endswith(SOURCE_SUFFIXES):
                sources.append(name)
            elif name.endswith(_NOTED_SUFFIXES) and not folder.endswith("__pycache__"):
                others.append(name if name in _MARKER_FILES else name.partition(".")[0])
    if folders and not sources and len(entries) > len(folders):
        others.append(_DATA)
    groups = ["/".join(sorted(names)) for names in (sources, folders, others, links)]
    return stamp, "\0".join(groups) + "\0"
