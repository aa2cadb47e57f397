"""What has happened in a session: lines of JSON, replayed when they are read.

Lines are only ever appended, since hooks overlap. A torn one is skipped. Without a daemon each
event would replay them all, so a summary of those so far is kept beside them.
"""

import json
import os
from collections import deque
from contextlib import suppress
from functools import lru_cache
from io import BufferedReader
from typing import Any, NamedTuple

from inwards_hooks.session.store import JOURNAL, Store
from inwards_hooks.settings_files import text_now

# What a tool call may write. An asked call writes only if the user agrees.
NOTHING, NAMED, ASKED, ANY, BACKGROUND, DETACHED = range(6)
FOREGROUND = (NOTHING, NAMED, ASKED, ANY)
# The end of a call or a turn that has not ended.
NEVER = 1e18
# Hosts let no call run longer in the foreground, so one that never came back has ended by then.
LONGEST_CALL_SECONDS = 600

# What `done` holds besides the keys of what has been said.
STARTED, REPLAYED, HANDED_ON = "started", "replayed", "handed on"

_PLAIN_TABLES = "scans loosened moves blocks stop users_commits visits doubts done".split()
_MAX_CALLS = 300
_CHECKED_TAIL = 64
_SUMMARY = ".summary"
# In lines. After a longer one, the summary is written anew.
_LONG_REPLAY = 40
_DAMAGED = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


class Call(NamedTuple):
    """A tool call. `paths` are the files that it is known to write.

    `bounds` and `moves` are as in `Effects`, but without bounds it is limited by `reach` alone.
    """

    key: str
    agent: str
    began: float
    ended: float
    reach: int
    paths: list[str]
    bounds: list[str]
    moves: list[list[str]]

    @property
    def latest_end(self) -> float:
        """An asked call that has not come back may never have run."""
        if self.ended == NEVER and self.reach < BACKGROUND:
            return self.began + (0 if self.reach == ASKED else LONGEST_CALL_SECONDS)
        return self.ended


class Turn(NamedTuple):
    """`reach` is the widest of its calls. It is None without a call or a wake-up."""

    began: float
    ended: float
    reach: int | None

    def reaching(self, reach: int) -> "Turn":
        return Turn(self.began, NEVER, max(self.reach or NOTHING, reach))


class Seen(NamedTuple):
    """A changed file as a hook last judged it. `lines` is kept for the run log alone."""

    stamp: str
    author: str
    lines: str = ""


class Unfixed(NamedTuple):
    """An error of the agent's. `reports` counts the edits that left it in."""

    config: str
    path: str
    author: str
    is_rejected: bool
    reports: int = 0
    # The gate has given up on it, and the agent has not touched its file since.
    is_waived: bool = False
    # See `step_of`.
    step: str = ""


class Journal:
    """An agent is named by its id, which is empty for the main one.

    A line has changes to some of these tables, under their names. It may also have a `call` or a
    `turn` as it now stands, and the reaches of the agent's calls that it `closes`.
    """

    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        # How much of the file has been replayed, and the last bytes of that.
        self._offset, self._tail = 0, b""
        self.last_event = 0.0
        self.running: dict[str, Call] = {}
        self.ended: deque[Call] = deque(maxlen=_MAX_CALLS)
        self.turns = [Turn(0, NEVER, None)]
        self.seen: dict[str, Seen] = {}
        self.unfixed: dict[str, Unfixed] = {}
        # By checkout: when all its files were last compared.
        self.scans: dict[str, float] = {}
        # By file, each loosening that is not in force, with its author.
        self.loosened: dict[str, dict[str, str]] = {}
        self.moves: dict[str, str] = {}
        self.blocks: dict[str, int] = {}
        # What the host and git said at the main agent's last stop.
        self.stop: dict[str, Any] = {}
        self.users_commits: set[str] = set()
        # Each is an agent and the folder of a checkout that it has edited.
        self.visits: set[str] = set()
        # The keys of findings of unknown author, and of things to be done only once.
        self.doubts: set[str] = set()
        self.done: set[str] = set()

    @property
    def owers(self) -> dict[str, str]:
        """The author of each unfixed error, by its key and by its step."""
        return {k: e.author for key, e in self.unfixed.items() for k in (key, e.step) if k}

    @property
    def is_between_turns(self) -> bool:
        return self.turns[-1].ended != NEVER

    def resume(self, summary: dict[str, Any]) -> None:
        """Go on from another journal's attributes."""
        self._apply(summary | {"at": summary["last_event"]})
        _update(self.running, Call, summary["running"])
        self.ended.extend(map(Call._make, summary["ended"]))
        self.turns = list(map(Turn._make, summary["turns"]))
        self._offset, self._tail = summary["_offset"], bytes(summary["_tail"])

    def replay(self, file: BufferedReader) -> int:
        """Apply the lines that are new, or all of a file that has been replaced, and count them."""
        file.seek(self._offset - len(self._tail))
        if file.read(len(self._tail)) != self._tail:
            self._start_over()
            file.seek(0)
        data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self._offset, self._tail = self._offset + len(data), (self._tail + data)[-_CHECKED_TAIL:]
        lines = list(filter(None, data.decode(errors="replace").split("\n")))
        for text in lines:
            with suppress(*_DAMAGED):
                self._apply(json.loads(text))
        return len(lines)

    def _apply(self, line: dict[str, Any]) -> None:
        agent, at = line.get("agent", ""), line.get("at", self.last_event)
        self.last_event = max(self.last_event, at)
        if line.get("unfixed"):
            # It has gone on working, so a later session has more to hear of.
            self.done.discard(HANDED_ON)
        _update(self.seen, Seen, line.get("seen", {}))
        _update(self.unfixed, Unfixed, line.get("unfixed", {}))
        for name in line.keys() & _PLAIN_TABLES:
            getattr(self, name).update(line[name])
        if "turn" in line:
            turn = Turn(*line["turn"])
            self.turns = [*(one for one in self.turns if one.began < turn.began), turn]
        if "call" in line:
            self._add(Call(*line["call"]), at)
        for call in list(self.running.values()):
            if call.agent == agent and call.reach in line.get("closes", ()):
                self._end(call.key, at)

    def _add(self, call: Call, at: float) -> None:
        if call.ended == NEVER:
            self._end(call.key, at)
            self.running[call.key] = call
        else:
            self.running.pop(call.key, None)
            self.ended.append(call)
        if not (call.agent and self.is_between_turns):
            self.turns[-1] = self.turns[-1].reaching(call.reach)

    def _end(self, key: str, at: float) -> None:
        if call := self.running.pop(key, None):
            self.ended.append(call._replace(ended=min(at, call.latest_end)))


def _update(table: dict[str, Any], record: type, changes: dict[str, list[object] | None]) -> None:
    for key, fields in changes.items():
        if fields is None:
            table.pop(key, None)
        else:
            table[key] = record(*fields)


@lru_cache(16)
def _kept(path: str) -> Journal:
    with suppress(*_DAMAGED):
        past = Journal()
        past.resume(json.loads(text_now(path + _SUMMARY) or ""))
        return past
    return Journal()


def read(store: Store) -> Journal:
    for path in filter(os.path.isfile, store.paths(JOURNAL)):
        with suppress(OSError), open(path, "rb") as file:
            past = _kept(path)
            if past.replay(file) > _LONG_REPLAY:
                store.write(JOURNAL + _SUMMARY, json.dumps(vars(past), default=list).encode())
            return past
    return Journal()


def append(store: Store, *lines: dict[str, Any]) -> None:
    text = "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)
    store.append(f"\n{text}\n".encode())
