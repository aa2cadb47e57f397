"""Between two turns only the user acts, so what changed then is taken in."""

from inwards_hooks.events import CONTEXT, Answer
from inwards_hooks.session.journal import BACKGROUND, DETACHED, FOREGROUND, NEVER, NOTHING, Turn
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash


def on_prompt(session: Session) -> Answer:
    event, stop, turn = session.event, session.journal.stop, session.journal.turns[-1]
    if event.agent_id:
        return Answer()
    if not event.is_from_user or short_hash(event.prompt) in stop.get("timers", ()):
        session.note(turn=turn.reaching(NOTHING))
        return Answer()
    sizes = stop.get("reflogs", session.start.reflogs)
    if (turn.ended != NEVER or turn.reach is None) and sizes != session.reflog_sizes():
        from inwards_hooks.session.commits import made_since

        # Noting these twice does no harm, and the review needs them.
        session.note(users_commits=sorted(made_since(session, sizes)))
        session.write_notes()
    session.opens_turn = True
    said = Review.of(session, session.visited()).notice()
    finished = [*FOREGROUND, DETACHED, *([] if stop.get("has_tasks") else [BACKGROUND])]
    session.note(turn=Turn(session.at, NEVER, None), closes=finished)
    return Answer(CONTEXT, said, said) if said else Answer()
