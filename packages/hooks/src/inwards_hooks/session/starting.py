"""Record a session's start, give the brief, and hand on what an earlier session left unfixed."""

import os

from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import capped
from inwards_engine.config.discovery import CONFIG_NAME, has_table
from inwards_engine.rules.finding import ERROR
from inwards_hooks.events import CONTEXT, MAX_MESSAGE, PROMPT, Answer
from inwards_hooks.guards.settings import wiring
from inwards_hooks.session import journal, messages
from inwards_hooks.session.checkouts import head_of
from inwards_hooks.session.configs import find_configs
from inwards_hooks.session.journal import HANDED_ON, REPLAYED, STARTED, Journal
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.parts import Part
from inwards_hooks.session.record import stamp_at
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import KEPT_SECONDS, Store
from inwards_hooks.settings_files import home_folder, settings_of, text_now

_MAX_RECALLED = 8
_BRIEF_ROOM = MAX_MESSAGE // 2


def on_start(session: Session) -> Answer:
    event = session.event
    is_home = event.project == os.path.realpath(home_folder(event.env))
    if (is_home and not session.is_governed()) or not (origin := make_record(session)).parts:
        return Answer()
    recent = session.store.others(session.at - KEPT_SECONDS, tidies=True)[:_MAX_RECALLED]
    pasts = {store: journal.read(store) for store in recent if event.source != "fork"}
    others = {store: past for store, past in pasts.items() if HANDED_ON not in past.done}
    told = _inherit(session, others) if others and event.source == "clear" else ""
    session.log()
    session.note(done=[STARTED])
    # A fork has its parent's conversation, the brief included.
    brief = _brief(origin) if event.source != "fork" else ""
    answer = _context(told or _told_of_leftovers(origin, others), brief)
    faults = (part.fault for part in origin.parts.values() if part.fault)
    answer.notice = messages.compose(f"{fault} Its code cannot be checked." for fault in faults)
    return answer


def on_second_start(session: Session) -> Answer:
    """The record stays. The agent needs the brief if it never had it, or has lost it."""
    source, has_started = session.event.source, STARTED in session.journal.done
    if source == "startup":
        session.note(done=[REPLAYED if has_started else STARTED])
    needs_brief = source == "compact" or not has_started
    return _context(_brief(Origin(session, session.checkouts[0])) if needs_brief else "")


def make_record(session: Session, is_late: bool = False) -> Origin:
    """Once the agent may have acted, only git can say what was there."""
    event, checkout, past = session.event, session.checkouts[0], None
    origin, commit = Origin(session, checkout), head_of(checkout)
    origin.record = origin.record._replace(
        commits=[commit],
        position=checkout.position(),
        reflogs=session.reflog_sizes(),
        wiring=wiring(event),
        settings={p: stamp_at(p) for p in settings_of(event.host, event.project, event.env)},
        is_late=is_late,
        has_acted=is_late and event.kind != PROMPT and event.source != "resume",
    )
    if origin.record.has_acted and commit:
        from inwards_hooks.session.commits import overlay_at

        past = overlay_at(checkout, commit, lambda _: True)
    # This check lists most folders, which the search for other configs then need not.
    if has_table(top := os.path.join(checkout.folder, CONFIG_NAME)):
        origin.survey(Part.on_disk(top), past)
    for config in sorted(find_configs(origin, is_late or bool(origin.parts)) - {top}):
        origin.survey(Part.on_disk(config), past)
    if origin.parts:
        origin.save()
    return origin


def _inherit(session: Session, others: dict[Store, Journal]) -> str:
    """Go on with the records of a session that `/clear` ended, if it still owes errors.

    The host does not say which that was, so with a second one at work beside it, none is taken.
    """
    from inwards_hooks.session.review import Review

    latest, *earlier = others
    cleared = Session(session.event, latest)
    began = cleared.start.at
    if not cleared.has_record or any(others[store].last_event > began for store in earlier):
        return ""
    _cross_off(session, latest)
    past, cleared.opens_turn, cleared.judges_all = cleared.journal, True, True
    if past.is_between_turns and all(error.is_waived for error in past.unfixed.values()):
        return ""
    review = Review.of(cleared, cleared.visited())
    if not (owed := {finding: own for finding, own in review.owed.items() if not own[1].is_waived}):
        return ""
    for origin in {changes.origin for changes, _ in review.verdicts}:
        origin.record.save(session.store, origin.kind)
    seen = past.seen | review.edited
    session.note(unfixed=dict(review.owed.values()), seen=seen, moves=past.moves)
    lead = (
        "The conversation that was just cleared added these errors and left them unfixed. They "
        "still count as new, so fix them before you end a turn:"
    )
    lines = messages.lines_of(owed, session.event.project)
    return messages.compose([messages.listing(lead, lines, 3500)])


def _cross_off(session: Session, earlier: Store) -> None:
    session.event.defer(lambda _: journal.append(earlier, {"done": [HANDED_ON]}))


def _context(*texts: str) -> Answer:
    text = "\n\n".join(filter(None, texts))
    return Answer(CONTEXT, text) if text else Answer()


def _brief(origin: Origin) -> str:
    from inwards_engine.brief import AGENTS_FILE, brief

    parts = origin.sound_parts()
    folder = os.path.dirname(parts[0].config) if parts else ""
    # In a monorepo, one package's rules would mislead as much as they help.
    if len(parts) != 1 and folder != origin.checkout.folder:
        return ""
    text = brief(parts[0].project()).rstrip()
    if text in (text_now(os.path.join(folder, AGENTS_FILE)) or ""):
        return ""
    if len(text) > _BRIEF_ROOM:
        return text[:_BRIEF_ROOM].rpartition("\n")[0] + "\n`inwards context` prints the rest."
    return text


def _told_of_leftovers(origin: Origin, others: dict[Store, Journal]) -> str:
    session = origin.session
    unfixed: dict[str, journal.Unfixed] = {}
    for earlier, past in others.items():
        if past.unfixed:
            unfixed |= past.unfixed
            _cross_off(session, earlier)
    if not unfixed:
        return ""
    from inwards_hooks.session.blame import key_for

    subjects: dict[str, list[str]] = {}
    for part in origin.parts.values():
        for code, module, subject, path, standing in part.known:
            error = unfixed.get(key_for((code, module, subject), path))
            if error and (standing == ERROR or error.is_rejected):
                place = f"{shown_path(path, session.event.project)} {code}"
                subjects.setdefault(place, []).append(subject)
    lead = (
        "Another session, which may still be at work, has left these errors unresolved. They "
        "count as old in this one. Tell the user, and leave them unless asked:"
    )
    lines = [f"{place} {capped(own, 2)}" for place, own in subjects.items()]
    return messages.compose([messages.listing(lead, lines, 3500)]) if lines else ""
