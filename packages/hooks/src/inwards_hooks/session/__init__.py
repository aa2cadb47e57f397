"""Answer a hook's event in the light of its session.

Invariants: an agent answers for its own changes alone; code is held to the last config and baseline
that the agent did not loosen; nothing is written in a project that does not use Inwards; and a
guard's answer loads no more of the engine than it needs.
"""

from inwards_hooks import events
from inwards_hooks.events import Answer, Event
from inwards_hooks.session.state import Session


def handle(event: Event) -> Answer:
    session = Session(event)
    if event.kind == events.CONFIG_CHANGE:
        from inwards_hooks.guards.settings import change_objection

        reason = session.is_governed() and change_objection(event, session.start.wiring)
        return Answer(events.BLOCK, reason) if reason else Answer()
    is_new = event.kind == events.SESSION_START and event.source not in ("resume", "compact")
    if not (is_new or session.is_governed()):
        return Answer()
    if not session.has_record:
        from inwards_hooks.session.starting import make_record, on_start

        if is_new:
            return on_start(session)
        if not (event.kind == events.PROMPT and event.start_may_follow):
            make_record(session, is_late=True)
        if not session.has_record and event.kind != events.PRE_TOOL:
            return Answer()
    if event.kind == events.POST_TOOL:
        from inwards_hooks.session.calls import after_tool

        return after_tool(session)
    if event.kind == events.SESSION_START:
        session.log()
    # Nothing runs in a session that was closed, whether or not its last turn had ended.
    if event.kind == events.PROMPT or event.source == "resume":
        from inwards_hooks.session.turns import on_prompt

        return on_prompt(session)
    if event.kind == events.SESSION_START:
        from inwards_hooks.session.starting import on_second_start

        return on_second_start(session)
    notice = _open_turn(session)
    if event.kind == events.PRE_TOOL:
        from inwards_hooks.session.calls import before_tool

        answer = before_tool(session)
    else:
        from inwards_hooks.session.gate import on_stop

        answer = on_stop(session)
    answer.notice = "\n".join(filter(None, (notice, answer.notice)))
    return answer


def _open_turn(session: Session) -> str:
    """Where the settings have no hook for the prompt, a turn's first event stands in for it."""
    event, past = session.event, session.journal
    if event.agent_id or not past.is_between_turns or event.turn_id == past.stop.get("turn"):
        return ""
    from inwards_hooks.session.turns import on_prompt

    notice = on_prompt(session).notice
    session.write_notes()
    session.opens_turn = False
    return notice
