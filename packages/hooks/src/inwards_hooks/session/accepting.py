"""`inwards accept`: the user makes the project's present state old for its live sessions."""

import time

from inwards_engine.base.consent import user_agrees
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.wording import counted
from inwards_engine.report.formats.wording import printable
from inwards_hooks.client import enter_project
from inwards_hooks.events import Event
from inwards_hooks.session import journal, record
from inwards_hooks.session.authors import is_running
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import Store

# Hosts do not tell when a session ends. One that is resumed after a weekend is still live.
_LIVE_SECONDS = 3 * 24 * 3600
_BUSY = "A command of an agent's may still be running."


def accept() -> int:
    project = enter_project()
    live = [
        Session(Event(start.head["host"], "accept", project), store)
        for store in Store.of(Event("", "accept", project, session_id="-")).others()
        if (start := record.load(store, record.START))
        if journal.read(store).last_event > time.time() - _LIVE_SECONDS
    ]
    # The guard cannot see into a script, but a script has nobody at a terminal to answer.
    is_busy = any(is_running(call) for session in live for call in session.journal.running.values())
    if is_busy and not user_agrees(f"{_BUSY} Accept what is there now?"):
        raise InwardsError(
            f"{_BUSY} Nothing was accepted, since that is the user's decision. If you are the "
            "user, run this in a terminal of your own and answer yes."
        )
    sessions = len(live)
    lines = dict.fromkeys(line for session in live for line in _accept_in(session))
    if not sessions:
        print(
            printable(
                f"No agent session is live in {project}. A new one starts from what is there."
            )
        )
    elif not lines:
        print(f"Nothing to accept in {counted(sessions, 'live session')}.")
    else:
        print(f"Accepted for {counted(sessions, 'live session')}:")
        for line in lines:
            print(printable(f"  {line}"))
        print("The hooks now count this as old. `inwards check` still reports what is wrong.")
    return 0


def _accept_in(session: Session) -> list[str]:
    if fault := session.store.append(b"\n"):
        raise InwardsError(f"{fault}.")
    session.accepts_all = session.opens_turn = session.judges_all = True
    review = Review.of(session, session.visited)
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
