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
from inwards_engine.report import runlog
from inwards_hooks.events import Event
from inwards_hooks.settings_files import home_folder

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
        self.folders = (outside, os.path.join(project, runlog.FOLDER, "state"))
        self.name = name

    @classmethod
    def of(cls, event: Event) -> Store:
        home = event.env.get("XDG_STATE_HOME", "")
        if not os.path.isabs(home):
            home = os.path.join(home_folder(event.env), ".local", "state")
        name = event.session_id
        if not (len(name) <= 80 and name.isascii() and name.translate(_JOINERS).isalnum()):
            name = short_hash(name)
        outside = os.path.join(home, "inwards", "sessions")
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
                runlog.own_folder(self.project)
            os.makedirs(folder, 0o700, exist_ok=True)
            if not self._is_sound(folder):
                raise OSError(0, "Its folder is a link")

    def _is_sound(self, folder: str) -> bool:
        own = [os.path.dirname(folder), folder] if folder == self.folders[1] else [folder]
        return os.path.isdir(folder) and not any(map(os.path.islink, own))

    def others(self, since: float = 0) -> list[Store]:
        """Return the project's other sessions that were active since then, the latest first."""
        files = self._files(self.name.partition("-")[0] + "-")
        names = dict.fromkeys(name for written, name, _ in files if written >= since)
        return [Store(self.project, self.folders[0], name) for name in names]

    def tidy(self) -> list[Store]:
        """Delete old sessions' files, and return the project's others."""
        since, files = time.time() - KEPT_SECONDS, self._files("")
        others = self.others(since)
        kept = {name for written, name, _ in files if written >= since}
        kept -= {store.name for store in others[_KEPT_SESSIONS - 1 :]}
        for path in (path for _, name, path in files if name not in kept):
            with suppress(OSError):
                os.unlink(path)
        return others[: _KEPT_SESSIONS - 1]

    def _files(self, prefix: str) -> list[tuple[float, str, str]]:
        """Return the time, session and path of each file of other sessions, the latest first."""
        files = []
        for folder in filter(self._is_sound, self.folders):
            with suppress(OSError):
                for entry in os.scandir(folder):
                    name = entry.name.lstrip(".").partition(".")[0]
                    if name.startswith(prefix) and name != self.name:
                        files.append((entry.stat(follow_symlinks=False).st_mtime, name, entry.path))
        return sorted(files, reverse=True)
