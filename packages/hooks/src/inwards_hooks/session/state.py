"""One event's view of its session."""

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from inwards_engine.base.files import folders_upward, is_inside
from inwards_hooks.events import STOP, SUBAGENT_STOP, Event
from inwards_hooks.session import journal, record
from inwards_hooks.session.checkouts import Checkout, checkouts_of, size_of
from inwards_hooks.session.store import Store

if TYPE_CHECKING:
    from inwards_engine.report.runlog import Run


class Session:
    """`start` is the record of the project's own checkout, which is blank until one is made."""

    def __init__(self, event: Event, store: Store | None = None) -> None:
        self.event = event
        self.at = event.started or time.time()
        self.store = store or Store.of(event)
        self.start = record.load(self.store) or record.Record(event.host, self.at)
        # What had happened before this event.
        self.journal = journal.read(self.store)
        # The tool call that has just ended.
        self.call: journal.Call | None = None
        # Whether the user has just spoken, and why the journal cannot be written.
        self.opens_turn = False
        self.fault = ""
        # Whether unchanged files are judged too, and whether the user has run `inwards accept`.
        self.judges_all = event.kind in (STOP, SUBAGENT_STOP)
        self.accepts_all = False
        self._lines: list[dict[str, Any]] = []

    @cached_property
    def checkouts(self) -> list[Checkout]:
        return checkouts_of(self.event.project)

    @cached_property
    def others(self) -> list[journal.Journal]:
        """The journals of the sessions that may have changed a file since the last scan."""
        since = self.last_scan(self.event.project) - journal.LONGEST_CALL_SECONDS
        return list(map(journal.read, self.store.others(since)))

    @property
    def worktree_tops(self) -> set[str]:
        return {checkout.top for checkout in self.checkouts[1:]}

    @property
    def has_record(self) -> bool:
        return bool(self.start.parts)

    @property
    def here(self) -> Checkout:
        """The checkout that the agent is in."""
        return self.checkout_of(os.path.realpath(self.event.cwd)) or self.checkouts[0]

    def visited(self, agent: str = "") -> list[Checkout]:
        """Return the checkouts that an agent has edited, and for the main one the project's own."""
        edited = [one for one in self.checkouts if f"{agent} {one.folder}" in self.journal.visits]
        return list(dict.fromkeys(edited if agent else self.checkouts[:1] + edited))

    def reflog_sizes(self) -> dict[str, int]:
        return {one.reflog: size_of(one.reflog) for one in self.checkouts if one.admin}

    def checkout_of(self, path: str) -> Checkout | None:
        holders = (checkout for checkout in self.checkouts if is_inside(path, checkout.folder))
        return max(holders, key=lambda checkout: len(checkout.folder), default=None)

    def was_approved(self, path: str) -> bool:
        """Has the call that just ended changed a file, after the user was asked about it?"""
        return bool(self.call and self.call.reach == journal.ASKED and path in self.call.paths)

    def last_scan(self, folder: str) -> float:
        return self.journal.scans.get(folder, self.start.at)

    def note(self, **line: Any) -> None:
        """Add a line to the journal, once the answer is sure to reach the host."""
        if not self._lines:
            self.event.defer(lambda _: self._write_lines())
        # The user's command is no sign of life from the session.
        when = {} if self.accepts_all else {"at": self.at}
        self._lines.append(line | when | {"agent": self.event.agent_id})

    def write_notes(self) -> None:
        """Write the notes at once, for an event that goes on to read them."""
        self._write_lines()
        self.journal = journal.read(self.store)

    def _write_lines(self) -> None:
        if self._lines:
            journal.append(self.store, *self._lines)
            self._lines = []

    def is_first(self, deed: str) -> bool:
        """Return true once in a session."""
        if deed not in self.journal.done:
            self.note(done=[deed])
        return deed not in self.journal.done

    @property
    def is_logged(self) -> bool:
        return self.has_record and self.start.is_logged(self.event.env)

    def log(self, run: "Run | None" = None) -> None:
        event = self.event

        def write(exit_code: int) -> None:
            from inwards_engine.report import runlog

            runlog.append(
                event.project,
                run or runlog.Run(),
                event=event.kind,
                session_id=event.session_id or None,
                tool=event.tool,
                exit_code=exit_code,
                duration_ms=(time.time() - event.started) * 1000,
            )

        if self.is_logged:
            event.defer(write)

    def is_governed(self) -> bool:
        """Tell whether Inwards has a say in this event, without searching the project."""
        if self.has_record:
            return True
        from inwards_engine.config.discovery import find_config

        event = self.event
        places = [event.project, event.cwd, *(change.path for change in event.changes)]
        configs = filter(None, (find_config(os.path.realpath(place)) for place in places))
        return any(map(self.checkout_of, configs))

    def spellings(self, path: str) -> list[str]:
        """Return a path as the walk spells it, then where it really is."""
        from inwards_engine.tree.casing import as_listed

        path = os.path.normpath(path)
        real = os.path.realpath(path)
        if path != real and not self.checkout_of(path):
            # The way into the project leads through a symlink, as /tmp does on macOS.
            for folder in reversed(folders_upward(path)):
                if self.checkout_of(entry := os.path.realpath(folder)):
                    path = entry + path[len(folder) :]
                    break
        homes = [checkout.folder for checkout in self.checkouts]
        return list(dict.fromkeys(as_listed(one, homes) for one in dict.fromkeys((path, real))))
