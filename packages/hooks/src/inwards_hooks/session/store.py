"""Where a session's files live: in the project, and again outside it, beyond an easy `rm`.

Invariant: no write follows a symlink, and no file is named by an unchecked id.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from zlib import adler32, crc32

from inwards_engine.base.appending import append_whole
from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import write_atomically
from inwards_hooks.events import Event
from inwards_hooks.settings_files import STATE_FOLDER, state_folder

JOURNAL = "jsonl"
KEPT_SECONDS = 7 * 24 * 3600
_KEPT_SESSIONS = 50
_JOINERS = str.maketrans("", "", "-_")


def short_hash(value: object) -> str:
    """Tell values apart. This is no defence against a forger, and far quicker to load than one."""
    data = ascii(value).encode()
    return f"{crc32(data):08x}{adler32(data):08x}"


class Store:
    """A file is named `PROJECT-SESSION.KIND`. The outside copy comes first, and is believed."""

    def __init__(self, project: str, outside: str, name: str) -> None:
        self.project = project
        self.folders = (outside, os.path.join(project, STATE_FOLDER, "state"))
        self.name = name

    @classmethod
    def of(cls, event: Event) -> Store:
        name = event.session_id
        if not (len(name) <= 80 and name.isascii() and name.translate(_JOINERS).isalnum()):
            name = short_hash(name)
        outside = os.path.join(state_folder(event.env), "sessions")
        return cls(event.project, outside, f"{short_hash(event.project)}-{name}")

    def paths(self, kind: str) -> list[str]:
        return [f"{folder}{os.sep}{self.name}.{kind}" for folder in self.folders]

    def write(self, kind: str, data: bytes, only: str = "") -> bool:
        """Write each copy, or the one at `only`. Return whether any could be written."""
        is_written = False
        for path in (path for path in self.paths(kind) if only in ("", path)):
            with suppress(InwardsError, OSError):
                self._make(os.path.dirname(path))
                write_atomically(path, data, 0o600)
                is_written = True
        return is_written

    def append(self, data: bytes) -> str:
        """Add to the journal in one write, as hooks overlap. Return why that failed, if it did."""
        faults = {}
        for path in self.paths(JOURNAL):
            try:
                self._make(os.path.dirname(path))
                if os.path.islink(path):  # Windows has no O_NOFOLLOW.
                    os.unlink(path)
                append_whole(path, data)
            except (InwardsError, OSError) as error:
                faults[path] = f"{path}: {getattr(error, 'strerror', error)}"
        return faults.get(next(filter(os.path.isfile, self.paths(JOURNAL)), path), "")

    def _make(self, folder: str) -> None:
        if not self._is_sound(folder):
            if folder == self.folders[1]:
                from inwards_engine.report.runlog import own_folder

                own_folder(self.project)
            os.makedirs(folder, 0o700, exist_ok=True)
            if not self._is_sound(folder):
                raise OSError(0, "Its folder is a link")

    def _is_sound(self, folder: str) -> bool:
        own = [os.path.dirname(folder), folder] if folder == self.folders[1] else [folder]
        return os.path.isdir(folder) and not any(map(os.path.islink, own))

    def others(self, since: float = 0, tidies: bool = False) -> list[Store]:
        """Return the project's other sessions that were active since then, the latest first.

        If it `tidies`, it deletes the files of all older sessions, and of those that are too many.
        """
        project = self.name.partition("-")[0] + "-"
        files: dict[str, list[str]] = {}
        for folder in filter(self._is_sound, self.folders):
            with suppress(OSError):
                for file in os.listdir(folder):
                    if tidies or (file.endswith(JOURNAL) and file.startswith(project)):
                        name = file.lstrip(".").partition(".")[0]
                        files.setdefault(name, []).append(folder + os.sep + file)
        files.pop(self.name, None)
        times = {name: _last_written(paths) for name, paths in files.items()}
        active = [name for name in files if times[name] >= since]
        own = sorted((n for n in active if n.startswith(project)), key=times.__getitem__)[::-1]
        for name in (files.keys() - active).union(own[_KEPT_SESSIONS - 1 :]) if tidies else ():
            for path in files[name]:
                with suppress(OSError):
                    os.unlink(path)
        return [Store(self.project, self.folders[0], name) for name in own[: _KEPT_SESSIONS - 1]]


def _last_written(paths: list[str]) -> float:
    """A session writes its journal last, so its other files need no look."""
    try:
        return os.lstat(next((path for path in paths if path.endswith(JOURNAL)), paths[0])).st_mtime
    except OSError:  # It was a draft, and has just been renamed.
        return time.time()
