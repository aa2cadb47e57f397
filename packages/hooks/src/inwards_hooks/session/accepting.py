"""`inwards accept`: the user makes the project's present state old for its live sessions."""

import time

from inwards_engine.base.consent import user_agrees
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.wording import counted
from inwards_engine.report.formats.wording import printable
from inwards_hooks.client import enter_project
from inwards_hooks.events import Event
from inwards_hooks.session import journal, record
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import Store

# Hosts do not tell when a session ends. One that is resumed after a weekend is still live.
_LIVE_SECONDS = 3 * 24 * 3600
_BUSY = "A command of an agent's may still be running."


def accept() -> int:
    project, now = enter_project(), time.time()
    stores = Store.of(Event("", "accept", project, session_id="-")).others()
    live = [
        Session(Event(start.host, "accept", project), store)
        for store in stores
        if (start := record.load(store)) and journal.read(store).last_event > now - _LIVE_SECONDS
    ]
    # The guard cannot see into a script, but a script has nobody at a terminal to answer.
    calls = (call for session in live for call in session.journal.running.values())
    is_busy = any(c.reach >= journal.ANY and not c.bounds and now <= c.latest_end for c in calls)
    if is_busy and not user_agrees(f"{_BUSY} Accept what is there now?"):
        raise InwardsError(
            f"{_BUSY} Nothing was accepted, since that is the user's decision. If you are the "
            "user, run this in a terminal of your own and answer yes."
        )
    lines = dict.fromkeys(f"  {line}" for session in live for line in _accept_in(session))
    sessions = counted(len(live), "live session")
    if lines:
        last = "The hooks now count this as old. `inwards check` still reports what is wrong."
        print(*map(printable, [f"Accepted for {sessions}:", *lines, last]), sep="\n")
    elif live:
        print(f"Nothing to accept in {sessions}.")
    else:
        shown = printable(project)
        print(f"No agent session is live in {shown}. A new one starts from what is there.")
    return 0


def _accept_in(session: Session) -> list[str]:
    if fault := session.store.append(b"\n"):
        raise InwardsError(f"{fault}.")
    session.accepts_all = session.opens_turn = session.judges_all = True
    review = Review.of(session, session.visited())
    if unusable := [f"{shown_path(one.path)}: {one.how}." for one in review.refused]:
        raise InwardsError(unusable[0])
    session.write_notes()
    suppressed = set(review.all(lambda verdict: verdict.suppressed))
    terms = [
        f"{shown_path(path)}: {'; '.join(how) or 'changed'}"
        for path, how in review.accepted.items()
    ]
    return terms + [
        f"{shown_path(f.path)}:{f.line} {f.code}{' (suppressed)' * (f in suppressed)} {f.message}"
        for f in review.excused
        if f.is_error
    ]
