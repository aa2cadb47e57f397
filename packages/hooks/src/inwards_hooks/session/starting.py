"""Record a session's start, and hand on what the session before it left unfixed."""

from __future__ import annotations

import os

from inwards_engine import ERROR, InwardsError, shown_path
from inwards_hooks.events import CONTEXT, Answer
from inwards_hooks.session import journal, record
from inwards_hooks.session.origins import Origin, keep_old_cycles, new_head, with_options
from inwards_hooks.session.record import START, Record
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash
from inwards_hooks.session.survey import CYCLE, survey
from inwards_hooks.session.terms import terms_in
from inwards_hooks.settings_files import home_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inwards_engine import Finding
    from inwards_hooks.session.blame import Verdict
    from inwards_hooks.session.store import Store

STARTED, REPLAYED, _HANDED_ON = "started", "replayed", "handed on"


def on_start(session: Session) -> Answer:
    event = session.event
    goes_on = event.source in ("resume", "compact")
    if session.start or goes_on:
        if session.is_governed():
            session.log()
        if session.start and not goes_on:
            session.note(done=[REPLAYED if STARTED in session.journal.done else STARTED])
        elif session.start and event.source == "resume":
            # Nothing runs in a session that was closed, whether or not its last turn had ended.
            from inwards_hooks.session.turns import on_prompt

            return on_prompt(session)
        return Answer()
    is_home = event.project == os.path.realpath(home_folder(event.env))
    if is_home and not session.is_governed():
        return Answer()
    terms = terms_in(event.project, session.worktree_tops, is_sure=False)
    if not terms:
        return Answer()
    others = session.store.tidy()
    earlier = None if event.source == "fork" else _unfinished(others)
    owed = _owed(Session(event, others[0])) if event.source == "clear" and others else None
    head = new_head(session)
    parts, marks = survey(terms, owed=[finding.identity for finding in owed[1].new] if owed else ())
    for config, part in parts.items() if owed else ():
        keep_old_cycles(part, owed[0].parts(config) if owed else ())
    _begin(session, Record.of(with_options(head, parts), parts, marks))
    session.log()
    if owed and owed[1].new:
        session.note(done=[STARTED], errors=owed[1].entries(owed[1].new))
        _cross_off(session, others[0])
        return _told_of_debt(owed[1].new, event.project)
    session.note(done=[STARTED])
    faults = [part["fault"] for config, part in parts.items() if part["fault"]]
    answer = _told_of_leftovers(session, earlier) if earlier else Answer()
    if faults:
        from inwards_hooks.session.messages import compose

        answer.notice = compose(f"{fault} Its code cannot be checked." for fault in faults)
    return answer


def start_late(session: Session, has_acted: bool) -> None:
    """Make up for a missing record. Once the agent `has_acted`, only git can say what was there."""
    checkout = session.checkouts[0]
    terms = terms_in(checkout.folder, session.worktree_tops, is_sure=has_acted)
    if not terms:
        return
    head = new_head(session)
    head["is_late"], head["is_blind"] = True, has_acted and not head["commit"]
    if has_acted and head["commit"]:
        from inwards_hooks.session.past import survey_at

        parts, marks = survey_at(checkout, head["commit"], terms, lambda _: True)
    else:
        parts, marks = survey(terms)
    _begin(session, Record.of(with_options(head, parts), parts, marks))


def _begin(session: Session, start: Record) -> None:
    record.save(session.store, START, start)
    session.start = start


def _owed(cleared: Session) -> tuple[Origin, Verdict] | None:
    """Judge a session that `/clear` ended before its gate had passed it or told the user."""
    past = cleared.journal
    if not cleared.start or past.has_given_up or _HANDED_ON in past.done:
        return None
    if not past.unfixed and (past.is_between_turns or not past.stamps):
        return None
    from inwards_hooks.session.blame import Verdict, judge

    origin, verdict = Origin(cleared, cleared.checkouts[0]), Verdict()
    for config in origin.terms:
        try:
            verdict.add(judge(origin, config))
        except InwardsError:
            continue
    return origin, verdict


def _unfinished(others: list[Store]) -> Store | None:
    """Return the latest session that changed anything, if its errors are yet to be handed on."""
    for store in others:
        past = journal.read(store)
        if past.stamps or past.unfixed:
            return store if past.unfixed and _HANDED_ON not in past.done else None
    return None


def _cross_off(session: Session, earlier: Store) -> None:
    session.event.defer(lambda _: journal.append(earlier, {"done": [_HANDED_ON]}))


def _told_of_debt(errors: list[Finding], folder: str) -> Answer:
    from inwards_hooks.session.messages import compose, lines_of, listing

    lead = (
        "The conversation that was just cleared added these errors and left them unfixed. They "
        "still count as new, so fix them before you end a turn:"
    )
    return Answer(CONTEXT, compose([listing(lead, lines_of(errors, folder), 6000)]))


def _told_of_leftovers(session: Session, earlier: Store) -> Answer:
    from inwards_hooks.session.messages import compose, listing

    assert session.start
    _cross_off(session, earlier)
    unfixed = journal.read(earlier).unfixed
    # An edit's check knows a cycle by one link, and a whole check by all.
    has_cycle = any(error.code == CYCLE for error in unfixed.values())
    lines = [
        f"{shown_path(path, session.event.project)} {code} {' '.join(subject.splitlines())}"
        for part in session.start.parts.values()
        for code, module, subject, path, standing in part["known"]
        if (key := short_hash((path, (code, module, subject)))) in unfixed
        or (code == CYCLE and has_cycle)
        if standing == ERROR or (key in unfixed and unfixed[key].is_rejected)
    ]
    lead = (
        "An earlier session added these errors and left them unresolved. They do not block this "
        "one. Tell the user, and ask whether to fix them; `inwards check` has the details:"
    )
    return Answer(CONTEXT, compose([listing(lead, lines, 6000)])) if lines else Answer()
