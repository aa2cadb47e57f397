"""What has happened in a session: lines of JSON, replayed when they are read.

Lines are only ever appended, since hooks overlap. A torn one is skipped.
"""

import json
import os
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

from inwards_hooks.session.store import JOURNAL, Store

# What a tool call may write. An asked call writes only if the user agrees.
NOTHING, NAMED, ASKED, ANY, BACKGROUND, DETACHED = range(6)
# The end of a call or a turn that has not ended.
NEVER = 1e18
# Hosts let no call run longer in the foreground, so one that never came back has ended by then.
LONGEST_CALL_SECONDS = 600

# What `done` holds besides the keys of what has been said.
STARTED, REPLAYED, HANDED_ON = "started", "replayed", "handed on"

_FOREGROUND = (NOTHING, NAMED, ASKED, ANY)
_MAX_CALLS = 300
_CHECKED_TAIL = 64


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


class Turn(NamedTuple):
    """`reach` is the widest of its calls. It is None without a call or a wake-up."""

    began: float
    ended: float
    reach: int | None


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
    """An agent is named by its id, which is empty for the main one."""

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
        self.checkouts: dict[str, set[str]] = {}
        self.blocks: dict[str, int] = {}
        # The last line of the main agent's gate.
        self.stop: dict[str, Any] = {}
        self.users_commits: set[str] = set()
        # The keys of findings of unknown author, and of things to be done only once.
        self.doubts: set[str] = set()
        self.done: set[str] = set()

    @property
    def calls(self) -> list[Call]:
        return [*self.ended, *self.running.values()]

    @property
    def owers(self) -> dict[str, str]:
        """The author of each unfixed error, by its key and by its step."""
        return {k: e.author for key, e in self.unfixed.items() for k in (key, e.step) if k}

    @property
    def is_between_turns(self) -> bool:
        return self.turns[-1].ended != NEVER

    def replay(self, file: BinaryIO) -> None:
        """Apply the lines that are new, or all of a file that has been replaced."""
        file.seek(self._offset - len(self._tail))
        if file.read(len(self._tail)) != self._tail:
            self._start_over()
            file.seek(0)
        data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self._offset, self._tail = self._offset + len(data), (self._tail + data)[-_CHECKED_TAIL:]
        for text in filter(None, data.split(b"\n")):
            with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                self._apply(json.loads(text))

    def _apply(self, line: dict[str, Any]) -> None:
        agent, at = line.get("agent", ""), line.get("at", self.last_event)
        self.last_event = max(self.last_event, at)
        _update(self.seen, Seen, line.get("seen", {}))
        _update(self.unfixed, Unfixed, line.get("unfixed", {}))
        self.scans |= line.get("scans", {})
        self.loosened |= line.get("loosened", {})
        self.moves |= line.get("moves", {})
        self.users_commits.update(line.get("users_commits", ()))
        self.doubts.update(line.get("doubts", ()))
        if line.get("unfixed") or line.get("waived"):
            # It has gone on working, so a later session has more to hear of.
            self.done.discard(HANDED_ON)
        self.done.update(line.get("done", ()))
        if "checkout" in line:
            self.checkouts.setdefault(agent, set()).add(line["checkout"])
        if "call" in line:
            self._add(Call(*line["call"]), at)
        if line.get("prompt") == "user":
            running = [BACKGROUND] if self.stop.get("has_tasks") else []
            self._end_calls(at, "", {*_FOREGROUND, BACKGROUND, DETACHED}.difference(running))
            self.turns[-1] = self.turns[-1]._replace(ended=min(self.turns[-1].ended, at))
            self.turns.append(Turn(at, NEVER, None))
        elif "prompt" in line:
            self._go_on(NOTHING)
        if "blocks" in line:
            self._stop(line, agent, at)

    def _add(self, call: Call, at: float) -> None:
        earlier = self.running.pop(call.key, None)
        if (
            earlier
            and earlier.began < call.began
            and call.ended == NEVER
            and earlier.reach != ASKED
        ):
            self.ended.append(earlier._replace(ended=at))
        if call.ended == NEVER:
            self.running[call.key] = call
        else:
            self.ended.append(call)
            # A file tool that fails sends no second event.
            self._end_calls(at, call.agent, [NAMED])
        if not call.agent or not self.is_between_turns:
            self._go_on(call.reach)

    def _go_on(self, reach: int) -> None:
        turn = self.turns[-1]
        self.turns[-1] = Turn(turn.began, NEVER, max(turn.reach or NOTHING, reach))

    def _stop(self, line: dict[str, Any], agent: str, at: float) -> None:
        self.blocks[agent] = line["blocks"]
        finished = [BACKGROUND] if line["has_tasks"] is False else []
        if agent and line["ends"]:
            finished += [BACKGROUND, DETACHED]
        self._end_calls(at, agent, [*_FOREGROUND, *finished])
        if not agent:
            self.stop = line
            self.turns[-1] = self.turns[-1]._replace(ended=at if line["ends"] else NEVER)
        for key in self.unfixed.keys() & line["waived"]:
            self.unfixed[key] = self.unfixed[key]._replace(is_waived=True)

    def _end_calls(self, at: float, agent: str, reaches: Collection[int]) -> None:
        for call in [c for c in self.running.values() if c.agent == agent and c.reach in reaches]:
            del self.running[call.key]
            # An asked call that never came back was refused.
            if call.reach != ASKED:
                longest = at if call.reach >= BACKGROUND else call.began + LONGEST_CALL_SECONDS
                self.ended.append(call._replace(ended=min(at, longest)))


def _update(table: dict[str, Any], record: type, changes: dict[str, list[object] | None]) -> None:
    for key, fields in changes.items():
        if fields is None:
            table.pop(key, None)
        else:
            table[key] = record(*fields)


@lru_cache(16)
def _kept(path: str) -> Journal:
    return Journal()


def read(store: Store) -> Journal:
    for path in filter(os.path.isfile, store.paths(JOURNAL)):
        with suppress(OSError), open(path, "rb") as file:
            _kept(path).replay(file)
            return _kept(path)
    return Journal()


def append(store: Store, *lines: dict[str, Any]) -> None:
    text = "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)
    store.append(f"\n{text}\n".encode())
