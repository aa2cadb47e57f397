"""Answer a hook's event in the light of its session.

Invariants: an agent answers for its own changes alone; code is held to the last config and baseline
that the agent did not loosen; nothing is written in a project that does not use Inwards; and a
guard's answer loads no more of the engine than it needs.
"""

from inwards_hooks import events, guards
from inwards_hooks.events import Answer, Event
from inwards_hooks.session.journal import NAMED, NOTHING
from inwards_hooks.session.state import Session

# Source, configs and baselines.
_READ = (".py", ".pyi", ".toml", ".json")


def handle(event: Event) -> Answer:
    session = Session(event)
    if event.kind == events.SESSION_START:
        from inwards_hooks.session.starting import on_start

        return on_start(session)
    if not session.is_governed():
        return Answer()
    if session.start is None and _needs_record(event):
        from inwards_hooks.session.starting import make_record

        make_record(session, is_late=True, has_acted=event.kind != events.PROMPT)
    if session.start is None and event.kind not in (events.PRE_TOOL, events.CONFIG_CHANGE):
        return Answer()
    if event.kind == events.PROMPT:
        from inwards_hooks.session.turns import on_prompt

        return on_prompt(session)
    if event.kind == events.POST_TOOL:
        return _after_tool(session)
    if event.kind == events.CONFIG_CHANGE:
        wiring = session.start.head["wiring"] if session.start else None
        reason = guards.objection(event, lambda _: None, wiring)
        return Answer(events.BLOCK, reason) if reason else Answer()
    notice = _open_turn(session)
    if event.kind == events.PRE_TOOL:
        from inwards_hooks.session.calls import before_tool

        answer = before_tool(session)
    else:
        from inwards_hooks.session.gate import on_stop

        answer = on_stop(session)
    answer.notice = "\n".join(filter(None, (notice, answer.notice)))
    return answer


def _after_tool(session: Session) -> Answer:
    """A call that cannot have changed a verdict has no need of the engine."""
    from inwards_hooks.session.calls import end_call

    assert session.start
    call = end_call(session)
    may_matter = session.start.head["has_diagrams"] or any(p.endswith(_READ) for p in call.paths)
    if call.reach == NOTHING or (call.reach == NAMED and not may_matter):
        session.log()
        return Answer()
    from inwards_hooks.session.editing import after_tool

    return after_tool(session, call)


def _needs_record(event: Event) -> bool:
    if event.kind == events.PRE_TOOL:
        return event.may_write_any  # Only a record made now shows what the command changes.
    return event.kind != events.CONFIG_CHANGE and not (
        event.kind == events.PROMPT and event.start_may_follow
    )


def _open_turn(session: Session) -> str:
    """Where the settings have no hook for the prompt, a turn's first event stands in for it."""
    event, past = session.event, session.journal
    if not session.start or event.agent_id:
        return ""
    if not past.is_between_turns or event.turn_id == past.stop.get("turn"):
        return ""
    from inwards_hooks.session.turns import on_prompt

    notice = on_prompt(session).notice
    session.write_notes()
    session.opens_turn = False
    return notice
