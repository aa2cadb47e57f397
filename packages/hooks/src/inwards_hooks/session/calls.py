"""Round a tool call: guard it, ask the user where it lets more through, and note its time."""

import os
from typing import TYPE_CHECKING

from inwards_hooks import guards
from inwards_hooks.events import ASK, DENY, Answer, Event
from inwards_hooks.guards.effects import Effects
from inwards_hooks.session import journal
from inwards_hooks.session.authors import author_at, changed_at, file_clock, is_agent, is_newer
from inwards_hooks.session.journal import ANY, ASKED, BACKGROUND, NAMED, NOTHING, Call
from inwards_hooks.session.record import stamp_at
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash

if TYPE_CHECKING:
    from inwards_engine.project import Project

# From the end of a call to the start of its hook, in seconds, with a launcher on a busy machine.
_LONGEST_HOOK_START = 5
# Source, configs and baselines.
_READ = (".py", ".pyi", ".toml", ".json")


def before_tool(session: Session) -> Answer:
    def project_for(path: str) -> "Project | None":
        from inwards_hooks.session import configs

        return configs.project_for(session, path)

    event, effects, answer = session.event, Effects(), Answer()
    if reason := guards.objection(event, project_for, effects):
        session.log()
        return Answer(DENY, reason)
    call = _call_of(session, min(session.at, file_clock()), effects)
    notice = _catch_up(session, [*call.paths, *effects.named], effects.rewrites_tree)
    if _may_need_consent(event, call.paths):
        from inwards_hooks.session.consent import question

        answer = question(session)
    else:
        session.log()
    if answer.verdict != ASK or event.can_ask:
        session.note(call=call._replace(reach=ASKED) if answer.verdict == ASK else call)
    answer.notice = notice
    return answer


def after_tool(session: Session) -> Answer:
    past, ran_for = session.journal, session.event.ran_for
    # If its beginning went unseen, assume the earliest.
    call = _call_of(session, past.last_event)
    call = past.running.get(call.key, call)
    if call.reach < BACKGROUND:
        # While the host waits for permission to run a call, the user may well go on working.
        began = session.at - ran_for - _LONGEST_HOOK_START if ran_for is not None else 0
        call = call._replace(began=max(call.began, began), ended=session.at)
    session.call, session.judges_all = call, call.reach == ASKED
    # A file tool that fails sends no second event.
    session.note(call=call, closes=[NAMED])
    # A call that cannot have changed a verdict has no need of the engine.
    may_matter = session.start.has_diagrams or any(p.endswith(_READ) for p in call.paths)
    if call.reach == NOTHING or (call.reach == NAMED and not may_matter):
        session.log()
        return Answer()
    from inwards_hooks.session.editing import check_call

    return check_call(session, call)


def _call_of(session: Session, began: float, effects: Effects | None = None) -> Call:
    """Without `effects`, a command may have written anything."""
    event, given = session.event, session.event.touched
    key = short_hash(event.call_id or (event.agent_id, event.tool, event.command, given))
    reach = BACKGROUND if event.is_background else ANY if event.may_write_any else NAMED
    bounds, moved = None, [(c.source, c.path) for c in event.changes if c.source != c.path]
    if effects and event.command is not None:
        given, bounds, moved = effects.written, effects.bounds, effects.moves
        reach = journal.DETACHED if effects.detaches else NOTHING if bounds == [] else reach
    paths = [name for path in dict.fromkeys(given) for name in session.spellings(path)]
    moves = [[session.spellings(path)[0] for path in pair] for pair in moved]
    return Call(key, event.agent_id, began, journal.NEVER, reach, paths, bounds or [], moves)


def _catch_up(session: Session, paths: list[str], is_everything: bool) -> str:
    """Take in what others have changed, before the call overwrites the time that tells so."""
    seen = session.journal.seen

    def is_news(path: str) -> bool:
        checkout = session.checkout_of(path)
        if not (checkout and is_newer(path, session.last_scan(checkout.folder))):
            return False
        is_seen = path in seen and seen[path].stamp == stamp_at(path)
        return not (is_seen or is_agent(author_at(session, path, changed_at(path))))

    sources = [path for path in paths if path.endswith((".py", ".pyi"))]
    places = list(filter(is_news, [*sources, *session.start.watched]))
    places += [os.path.realpath(session.event.cwd)] if is_everything else []
    if not (places and session.has_record):
        return ""
    from inwards_hooks.session.review import Review

    return Review.of(session, map(session.checkout_of, places)).notice()


def _may_need_consent(event: Event, paths: list[str]) -> bool:
    if event.changes and any(path.lower().endswith(".toml") for path in paths):
        return True
    # An edit of a suppression's codes alone names no more than a rule.
    texts = (new for change in event.changes for _, new in change.texts())
    return any(word in text for text in texts for word in ("inwards:", "INW", "FAPI"))
