"""Whose change is it? A file's ctime is laid against the times of tool calls and turns."""

import os
import sys
import time

from inwards_hooks.session.journal import ANY, ASKED, BACKGROUND, NAMED, Call
from inwards_hooks.session.state import Session

USER, OTHER_SESSION, UNKNOWN = "user", "session", "unknown"
# The session's own agents are this, followed by their id.
AGENT = "agent "
# A file system that keeps whole seconds may be this far behind the clock.
_COARSE_SECONDS = 2
_CLOCK_REALTIME_COARSE = 5


def is_agent(author: str | None) -> bool:
    return author is not None and author.startswith(AGENT)


def file_clock() -> float:
    """Return the earliest time that a file written from now on can get. Linux's lags by a tick."""
    return time.clock_gettime(_CLOCK_REALTIME_COARSE) if sys.platform == "linux" else time.time()


def changed_at(path: str, last_scan: float = 0) -> float:
    """Return when a file was changed or deleted. One that is new since `last_scan`, and older than
    that, came with its folder.
    """
    moment = _time_of(path)
    while (folder := os.path.dirname(path)) != path and moment <= last_scan:
        path, moment = folder, max(moment, _time_of(folder))
    return moment


def is_newer(path: str, moment: float) -> bool:
    changed = _time_of(path)
    return changed > 0 and changed >= moment - _slack(changed)


def author_at(session: Session, path: str, moment: float) -> str:
    start, past, now = session.start, session.journal, session.call
    if session.accepts_all:
        return USER
    if now and now.reach in (NAMED, ASKED) and path in now.paths:
        return AGENT + now.agent
    if session.fault or (start.has_acted and moment < start.at):
        return AGENT  # No call is on record.
    if moment < start.at - _slack(moment):
        return USER
    turn = next(turn for turn in reversed(past.turns) if turn.began <= moment)
    is_in_turn = moment <= turn.ended
    calls = [*past.ended, *(past.running | ({now.key: now} if now else {})).values()]
    own = [call for call in calls if _covers(call, path, moment)]
    others = (c for other in session.others for c in (*other.ended, *other.running.values()))
    theirs = [call for call in others if _covers(call, path, moment)]
    if own or theirs:
        # Of calls that overlap, the likeliest names the file, runs in the foreground, or is latest.
        call = max(own + theirs, key=lambda c: (path in c.paths, c.reach < BACKGROUND, c.began))
        if call not in own:
            return OTHER_SESSION
        # A server that was left running must not make all the user's work the agent's.
        is_likely = call.reach < BACKGROUND or (is_in_turn and call.began >= turn.began)
        return AGENT + call.agent if is_likely or path in call.paths else UNKNOWN
    # An interrupted turn has no Stop, and ended with its last event.
    if not is_in_turn or (session.opens_turn and moment > past.last_event):
        return USER
    return USER if turn.reach is None and not session.event.tool else UNKNOWN


def _covers(call: Call, path: str, moment: float) -> bool:
    is_within = call.began - _slack(moment) <= moment <= call.latest_end
    if not is_within or call.reach < ANY:
        return is_within and path in call.paths
    names = (name for one in (path, os.path.realpath(path)) for name in one.lower().split(os.sep))
    return not call.bounds or any(name in call.bounds for name in names)


def _time_of(path: str) -> float:
    """Return when a path changed, or its target if that is later. It is 0 if there is none."""
    try:
        statuses = [os.lstat(path), *([os.stat(path)] if os.path.isfile(path) else [])]
    except (OSError, ValueError):
        return 0
    times = [status.st_ctime for status in statuses]
    if sys.platform == "win32":
        from inwards_hooks.session.windows_times import change_time

        times += [change_time(path), *(status.st_mtime for status in statuses)]
    return max(times)


def _slack(moment: float) -> float:
    return 0 if moment % 1 else _COARSE_SECONDS
