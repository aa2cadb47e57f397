"""Between two turns only the user acts, so what changed then is taken in."""

from inwards_hooks.events import CONTEXT, Answer
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash


def on_prompt(session: Session) -> Answer:
    event, past = session.event, session.journal
    if event.agent_id:
        return Answer()
    if not event.is_from_user or short_hash(event.prompt) in past.stop.get("timers", ()):
        session.note(prompt="host")
        return Answer()
    session.opens_turn = True
    _note_users_commits(session)
    review = Review.of(session, session.visited)
    session.note(prompt="user")
    said = review.notice()
    return Answer(CONTEXT, said, said) if said else Answer()


def _note_users_commits(session: Session) -> None:
    assert session.start
    past = session.journal
    sizes = past.stop["reflogs"] if past.stop else session.start.head["reflogs"]
    if (past.is_between_turns or past.turns[-1].reach is None) and sizes != session.reflog_sizes():
        from inwards_hooks.session.commits import made_since

        # Noting these twice does no harm, and the review needs them.
        session.note(users_commits=sorted(made_since(session, sizes)))
        session.write_notes()
