"""The check after a file tool or a shell command."""

import os

from inwards_engine.compare.blame import one_cycle_a_file
from inwards_hooks.events import BLOCK, CONTEXT, Answer
from inwards_hooks.session.authors import is_agent
from inwards_hooks.session.blame import key_for
from inwards_hooks.session.journal import NOTHING, Call
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session

# The next edit may well add the member.
_MISSING_MEMBER = "INW008"


def after_tool(session: Session, call: Call) -> Answer:
    review = Review(session)
    if not session.event.may_write_any:
        for checkout in dict.fromkeys(filter(None, map(session.checkout_of, call.paths))):
            review.look(checkout, [p for p in call.paths if session.checkout_of(p) is checkout])
    elif call.reach != NOTHING:
        review.look(
            session.checkout_of(os.path.realpath(session.event.cwd)) or session.checkouts[0]
        )
    _keep_to_the_call(review)
    if session.is_logged:
        from inwards_hooks.session.logged import run_of

        session.log(run_of(review))
    return _answer(review)


def _keep_to_the_call(review: Review) -> None:
    """A change can break files that it leaves alone, of which each error is told once."""
    verdict, told = review.verdict, review.session.journal.unfixed
    edited = {path for changes, _ in review.changes for path in changes.edited}
    verdict.new = [f for f in verdict.new if f.path in edited or review.owed[f][0] not in told]
    for own in (verdict.old, verdict.new_warnings, verdict.old_warnings, verdict.suppressed):
        own[:] = one_cycle_a_file(finding for finding in own if finding.path in edited)
    shown = {*verdict.new, *verdict.old, *verdict.new_warnings, *verdict.old_warnings}
    verdict.rejected = [finding for finding in verdict.rejected if finding in shown]


def _answer(review: Review) -> Answer:
    session, verdict = review.session, review.verdict
    # A formatter or a change of branch touches many files, whose old findings are no news.
    is_shell = session.event.may_write_any
    old = [] if is_shell else verdict.old
    warnings = verdict.new_warnings + ([] if is_shell else verdict.old_warnings)
    # A warning about a package may stand on any of its files.
    shown = verdict.new + [w for w in warnings if session.is_first(key_for(w.identity, ""))]
    folder, most, notice = session.event.project, session.most_tries, review.notice()
    notes = [f"{fault} Stop and tell the user." for fault, _ in review.faults.values()]
    notes += [
        one.complaint(folder) for one in review.refused if one.is_news and is_agent(one.author)
    ]
    if not (shown or old or verdict.rejected or notes):
        return Answer(notice=notice)
    from inwards_hooks.session import messages

    errors = [finding for finding in verdict.new if finding.code != _MISSING_MEMBER]
    stuck = [error for error in errors if review.owed[error][1].reports == most]
    blocks = bool(notes) or len(stuck) < len(errors)
    if stuck:
        lead = f"This has now been reported {most} time{'s' * (most > 1)}. {messages.ASK_THE_USER}"
        which = messages.lines_of(stuck, folder) if len(stuck) < len(shown) else []
        notes.append(messages.listing(lead, which, 900))
    notes += messages.rejection(verdict, folder)
    if len(errors) < len(verdict.new):
        notes.append(f"{_MISSING_MEMBER} does not block an edit, but fix it before the turn ends.")
    if old:
        lead = (
            "These errors are not from your changes, so they do not block. Leave them unless the "
            "task is about them:"
        )
        notes.append(messages.listing(lead, messages.lines_of(old, folder)))
    text = messages.compose(notes, review.advised(shown), folder)
    return Answer(BLOCK if blocks else CONTEXT, text, notice)
