"""The record: what one checkout would be like without the changes of the session's agent.

Its file is a checksum, a line of JSON, and the parts, which a guard does not parse.
"""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from inwards_engine.base import files
from inwards_engine.base.version import __version__
from inwards_hooks.session.store import Store

START = "start"
STAMP_WIDTH = 8
# Another version finds other things, and the agent would be blamed for the difference.
_FORMAT = f"inwards/record@{__version__}".encode()


class Record(NamedTuple):
    host: str
    at: float
    # The commits of others that the code comes from, a value that changes when HEAD moves, and
    # the length of each reflog at the start.
    commits: Sequence[str] = ()
    position: str = ""
    reflogs: Mapping[str, int] = {}
    # How the hooks are wired, and the stamp of each file of settings.
    wiring: Sequence[str] | None = None
    settings: Mapping[str, str] = {}
    # The configs and baselines, and whether any config may list diagrams.
    watched: Sequence[str] = ()
    has_diagrams: bool = False
    run_log: bool = False
    escalate_after: int = 3
    # The record was made after the session began, and even after the agent may have written.
    is_late: bool = False
    has_acted: bool = False
    # For `parts.py` to read.
    parts: bytes = b""

    def is_logged(self, env: Mapping[str, str]) -> bool:
        if not (self.run_log or "INWARDS_RUN_LOG" in env):
            return False
        from inwards_engine.report import runlog

        return runlog.is_on(self.run_log, env)

    def save(self, store: Store, kind: str, only: str = "") -> bool:
        head = json.dumps(self[:-1]).encode()
        return store.write(kind, b"\n".join([_seal(head, self.parts), head, self.parts]), only)


def stamp_at(path: str) -> str:
    """Return a short text that differs once a file changes, or nothing if there is no such file."""
    stamp = files.stamp_at(path)
    return "" if stamp is None else f"{stamp & 0xFFFFFFFF:08x}"


def load(store: Store, kind: str = START) -> Record | None:
    return next(filter(None, (_read(path, stamp_at(path)) for path in store.paths(kind))), None)


def mend(store: Store, record: Record) -> str:
    """Put back a copy of the start that was lost or altered, and return its path."""
    lost = (path for path in store.paths(START) if _read(path, stamp_at(path)) != record)
    return next((path for path in lost if record.save(store, START, path)), "")


def _seal(head: bytes, parts: bytes) -> bytes:
    return b"%b %08x" % (_FORMAT, crc32(parts, crc32(head)))


@lru_cache(8)
def _read(path: str, stamp: str) -> Record | None:
    try:
        seal, head, parts = files.read_stamped(path)[0].split(b"\n", 2)
    except (OSError, ValueError):
        return None
    return Record._make([*json.loads(head), parts]) if seal == _seal(head, parts) else None
