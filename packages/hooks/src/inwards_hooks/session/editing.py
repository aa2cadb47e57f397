"""The check after a file tool or a shell command."""

from inwards_engine.base.wording import counted
from inwards_engine.compare.blame import one_cycle_a_file
from inwards_hooks.events import BLOCK, CONTEXT, Answer
from inwards_hooks.session.authors import is_agent
from inwards_hooks.session.journal import Call
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash

# The next edit may well add the member.
_MISSING_MEMBER = "INW008"


def check_call(session: Session, call: Call) -> Answer:
    review = Review(session)
    if not session.event.may_write_any:
        for checkout in dict.fromkeys(filter(None, map(session.checkout_of, call.paths))):
            review.look(checkout, [p for p in call.paths if session.checkout_of(p) is checkout])
    else:
        review.look(session.here)
    _keep_to_the_call(review)
    if session.is_logged:
        from inwards_hooks.session.logged import run_of

        session.log(run_of(review))
    return _answer(review)


def _keep_to_the_call(review: Review) -> None:
    """A change can break files that it leaves alone, of which each error is told once."""
    told = review.session.journal.unfixed
    for changes, verdict in review.verdicts:
        edited, errors = changes.edited, [f for f in verdict.new if f.is_error]
        errors = [f for f in errors if f.path in edited or review.owed[f][0] not in told]
        verdict.new[:] = [finding for finding in verdict.new if not finding.is_error]
        for own in (verdict.new, verdict.old, verdict.suppressed):
            own[:] = one_cycle_a_file(finding for finding in own if finding.path in edited)
        verdict.new[:0] = errors
        verdict.rejected[:] = filter({*verdict.new, *verdict.old}.__contains__, verdict.rejected)


def _answer(review: Review) -> Answer:
    session = review.session
    new, rejected = review.all(lambda one: one.new), review.all(lambda one: one.rejected)
    # A formatter or a change of branch touches many files, whose old findings are no news.
    old = [] if session.event.may_write_any else review.all(lambda one: one.old)
    shown = [finding for finding in new if finding.is_error]
    errors = [finding for finding in shown if finding.code != _MISSING_MEMBER]
    # A warning about a package may stand on any of its files.
    shown += [f for f in new + old if not f.is_error and session.is_first(short_hash(f.identity))]
    old = [finding for finding in old if finding.is_error]
    folder, most, notice = session.event.project, session.start.escalate_after, review.notice()
    notes = [f"{fault} Stop and tell the user." for fault, _ in review.faults.values()]
    notes += [
        one.complaint(folder) for one in review.refused if one.is_news and is_agent(one.author)
    ]
    if not (shown or old or rejected or notes):
        return Answer(notice=notice)
    from inwards_hooks.session import messages

    stuck = [error for error in errors if review.owed[error][1].reports == most]
    blocks = bool(notes) or len(stuck) < len(errors)
    if stuck:
        lead = f"This has now been reported {counted(most, 'time')}. {messages.ASK_THE_USER}"
        which = messages.lines_of(stuck, folder) if len(stuck) < len(shown) else []
        notes.append(messages.listing(lead, which, 900))
    notes += messages.rejection(rejected, folder)
    if any(finding.is_error and finding.code == _MISSING_MEMBER for finding in new):
        notes.append(f"{_MISSING_MEMBER} does not block an edit, but fix it before the turn ends.")
    if old:
        lead = (
            "These errors are not from your changes, so they do not block. Leave them unless the "
            "task is about them:"
        )
        notes.append(messages.listing(lead, messages.lines_of(old, folder)))
    text = messages.compose(notes, review.advised(shown), folder)
    return Answer(BLOCK if blocks else CONTEXT, text, notice)
