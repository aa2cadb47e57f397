"""The record: what one checkout would be like without the changes of the session's agent.

Its file is a checksum and three lines of JSON, each parsed only when needed: a guard reads the
first, the check of an edit the second too, and only a search for changed files the third.
That one names every file, and is compressed.
"""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, TypedDict
from zlib import compress, crc32, decompress

from inwards_engine.base import files
from inwards_engine.base.version import __version__
from inwards_hooks.session.store import Store

# A finding's code, module, subject, path and standing.
Entry = tuple[str, str, str, str, str]


class Head(TypedDict):
    host: str
    at: float
    # The commits of others that the code comes from, a value that changes when HEAD moves, and
    # the length of each reflog at the start.
    commits: list[str]
    position: str
    reflogs: dict[str, int]
    # How the hooks are wired, and the stamp of each file of settings.
    wiring: list[str]
    settings: dict[str, str]
    # The configs and baselines, and whether any config may list diagrams.
    watched: list[str]
    has_diagrams: bool
    run_log: bool
    escalate_after: int
    # The record was made after the session began, and even after the agent may have written.
    is_late: bool
    has_acted: bool


class Part(TypedDict):
    """What one config's check found. With a `fault`, there was none."""

    # The config's and the baseline's text in force, and the versions of each that are not the
    # agent's, to which it may return.
    terms: Sequence[str | None]
    granted: list[list[str | None]]
    # The config as TOML reads it, by its text. Loading the parser is a twentieth of an edit.
    parsed: dict[str | None, dict[str, Any]]
    fault: str
    # The stamp of each other file that the rules read: diagrams, and lists of dependencies.
    documents: dict[str, str]
    known: list[Entry]
    # Each symlink with its target.
    links: dict[str, str]


# By config, the mark of each file. See `marks.py`.
Marks = dict[str, dict[str, str]]

START = "start"
# Holds while no config can be read.
DEFAULT_TRIES = 3
# A known finding's standing, besides its severity.
BASELINED, SUPPRESSED = "baselined", "suppressed"
# Another version finds other things, and the agent would be blamed for the difference.
_FORMAT = f"inwards/start@{__version__}".encode()


class Record:
    def __init__(self, data: bytes) -> None:
        self.data = data
        _, head, self._parts, self._marks = data.split(b"\n", 3)
        self.head: Head = json.loads(head)

    @classmethod
    def of(cls, head: Head, parts: dict[str, Part], marks: Marks) -> "Record":
        lines = [json.dumps(value, default=str).encode() for value in (head, parts, marks)]
        body = b"\n".join([*lines[:2], compress(lines[2], 1)])
        return cls(_seal(body) + b"\n" + body)

    @cached_property
    def parts(self) -> dict[str, Part]:
        """By the path of each config."""
        parts = json.loads(self._parts).items()
        return {config: part | {"known": list(map(tuple, part["known"]))} for config, part in parts}

    @cached_property
    def marks(self) -> Marks:
        return dict(json.loads(decompress(self._marks)))


def stamp_at(path: str) -> str:
    """Return a short text that differs once a file changes, or nothing if there is no such file."""
    stamp = files.stamp_at(path)
    return "" if stamp is None else f"{stamp & 0xFFFFFFFF:08x}"


def load(store: Store, kind: str) -> Record | None:
    return next(filter(None, (_read(path, stamp_at(path)) for path in store.paths(kind))), None)


def mend(store: Store, record: Record) -> str:
    """Put back a copy of the start that was lost or altered, and return its path."""
    for path in store.paths(START):
        copy = _read(path, stamp_at(path))
        if (copy is None or copy.data != record.data) and store.write(START, record.data, path):
            return path
    return ""


def _seal(body: bytes) -> bytes:
    return b"%b %08x" % (_FORMAT, crc32(body))


@lru_cache(8)
def _read(path: str, stamp: str) -> Record | None:
    try:
        data = files.read_stamped(path)[0]
    except OSError:
        return None
    seal, _, body = data.partition(b"\n")
    return Record(data) if seal == _seal(body) else None
