"""The Stop gate: no turn ends on the agent's error, or in a session that cannot be trusted."""

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.rules.finding import Finding
from inwards_hooks.events import BLOCK, STOP, Answer
from inwards_hooks.session import messages, record
from inwards_hooks.session.authors import AGENT, OTHER_SESSION, UNKNOWN, is_agent
from inwards_hooks.session.blame import key_of
from inwards_hooks.session.journal import BACKGROUND, DETACHED, FOREGROUND, NEVER, REPLAYED
from inwards_hooks.session.review import Review
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash

_REVIEW = "Tell the user, and ask them to review what this session changed."
# The check of an edit cannot find these, so as warnings nobody would hear of them.
_WHOLE_PROJECT_CODES = ("INW019", "INW104", "FAPI003")
# Longer than the line that counts a block, which must fit on the disk after it.
_PROBE = b"\n" * 512


class _Gate:
    """`problems` block as `errors` do; `alerts` block once, since the agent cannot mend them."""

    def __init__(self, session: Session) -> None:
        self.session, self.folder = session, session.event.project
        self.review = Review(session)
        self.errors: list[Finding] = []
        self.problems: list[str] = []
        self.alerts: list[str] = []
        self.notices: list[str] = []

    def inspect(self) -> None:
        session, event, review = self.session, self.session.event, self.review
        visited = dict.fromkeys([*session.visited(event.agent_id), session.here])
        if event.kind == STOP:
            self._inspect_records()
        for checkout in visited:
            review.look(checkout)
        self.problems = [p.complaint(self.folder) for p in review.refused if self._is_own(p.author)]
        self.errors = [f for f, (_, error) in review.owed.items() if self._is_own(error.author)]
        if event.kind == STOP:
            self._mention_faults()
            self._mention_doubts()
            self._pass_over_waived()
            # A subagent's worktree has its own gate, and the subagent may still be at work.
            for path in sorted({error.path for error in session.journal.unfixed.values()}):
                if session.checkout_of(path) not in (None, *visited):
                    shown = shown_path(path, self.folder)
                    self.notices.append(f"A subagent has left an error in {shown}.")

    def block(self, is_last: bool) -> Answer:
        notes = [f"This is the last time that the gate blocks. {messages.ASK_THE_USER}"] * is_last
        notes += self.alerts + self.problems + self.notices + self.review.notices
        if REPLAYED in self.session.journal.done:
            notes.append("SessionStart was replayed in this session. The first record was used.")
        notes += messages.rejection(self.rejected, self.folder)
        if self.errors and not is_last:
            notes.append("Fix these errors before you end the turn.")
        return Answer(BLOCK, messages.compose(notes, self.review.advised(self.errors), self.folder))

    def let_go(self) -> Answer:
        lead = "The turn ends with these unresolved. To keep them, run `inwards accept`:"
        notes = self._listed(lead, self.problems, self.errors, 6000) + self.notices + self.alerts
        untold = [
            finding
            for finding in self.review.all(lambda verdict: verdict.new)
            if self.session.event.kind == STOP and finding.code in _WHOLE_PROJECT_CODES
            if not finding.is_error and self.session.is_first(key_of(finding))
        ]
        notes += self._listed("This session added these warnings:", [], untold)
        accepted = self.review.notice()[: 150 if notes else None]
        return Answer(notice=f"{messages.compose(notes)}\n{accepted}".strip())

    @property
    def rejected(self) -> list[Finding]:
        return [error for error in self.errors if self.review.owed[error][1].is_rejected]

    def _listed(
        self, lead: str, lines: list[str], findings: list[Finding], room: int = messages.LIST_ROOM
    ) -> list[str]:
        lines = lines + (messages.lines_of(findings, self.folder) if findings else [])
        return [messages.listing(lead, lines, room)] if lines else []

    def _is_own(self, author: str) -> bool:
        """A subagent answers for its own changes, and the main agent for those of all."""
        event = self.session.event
        return is_agent(author) and (event.kind == STOP or author == AGENT + event.agent_id)

    def _inspect_records(self) -> None:
        session = self.session
        if session.start.is_late and not session.fault and session.is_first("missed start"):
            self.alerts.append(
                "This session's start record is missing, so old errors cannot be told from new "
                f"ones for sure. Run `inwards check` on the files you changed. {_REVIEW}"
            )
        mended = record.mend(session.store, session.start)
        if is_inside(mended, session.store.folders[1]):
            self.alerts.append(
                "This session's start record in .inwards/state was deleted or altered, so the copy "
                f"kept outside the project was used. {_REVIEW}"
            )
        elif mended:
            self.notices.append(f"The start record's outside copy was missing: {mended}")

    def _mention_faults(self) -> None:
        has_written = self.session.journal.turns[-1].reach
        for fault, worked_before in self.review.faults.values():
            if worked_before and has_written:
                self.problems.append(
                    f"{fault} If your change broke it, undo that; else ask the user."
                )
            elif has_written:
                self.alerts.append(f"{fault} So its code was not checked. Tell the user.")
            else:
                self.notices.append(f"{fault} So its code was not checked.")

    def _mention_doubts(self) -> None:
        session, review = self.session, self.review
        new = (key_of(f) for f, author in review.excused.items() if author == UNKNOWN)
        doubts = session.journal.doubts.union(new)
        old = review.all(lambda verdict: verdict.old + verdict.suppressed) if doubts else []
        found = [f for f in old if f.is_error and key_of(f) in doubts]
        lines = [
            one.remark(self.folder)
            for one in review.refused
            if not (is_agent(one.author) or one.author == OTHER_SESSION)
            if session.is_first(short_hash(one[:2]))
        ]
        found = [finding for finding in found if session.is_first(f"doubt {key_of(finding)}")]
        lead = "These changes were made outside the agent's tool calls, so"
        if session.journal.turns[-1].reach:
            lead += " their author is unknown. Do not change them, and tell the user:"
            self.alerts += self._listed(lead, lines, found)
        else:  # An agent that has only read can have nothing to say about them.
            self.notices += self._listed(f"{lead} they are not held against it:", lines, found)

    def _pass_over_waived(self) -> None:
        session, owed = self.session, self.review.owed
        waived = [finding for finding in self.errors if owed[finding][1].is_waived]
        self.errors = [finding for finding in self.errors if not owed[finding][1].is_waived]
        lines = [one for one in self.problems if f"waived {one}" in session.journal.done]
        self.problems = [one for one in self.problems if one not in lines]
        lines = [one for one in lines if session.is_first(f"recalled {one}")]
        waived = [f for f in waived if session.is_first(f"recalled {owed[f][0]}")]
        lead = "Still unresolved from an earlier turn, and no longer blocking:"
        self.notices += self._listed(lead, lines, waived)


def on_stop(session: Session) -> Answer:
    event, gate = session.event, _Gate(session)
    try:
        session.fault = session.store.append(_PROBE)
        gate.inspect()
    except Exception as error:  # The user must hear of it, and the agent must not be trapped.
        gate = _Gate(session)
        gate.alerts.append(f"The gate failed, and checked nothing: {error!r}. Tell the user.")
    review, most = gate.review, session.start.escalate_after
    blocked = session.journal.blocks.get(event.agent_id, 0) if event.continued else 0
    if session.fault:
        gate.notices.append(
            f"This session's records cannot be written to disk ({session.fault}), so changes "
            "cannot be told apart by their author, and the gate blocks at most once a turn."
        )
        blocked = most if event.continued else 0
    is_unsettled = bool(gate.errors or gate.problems)
    blocks = blocked < most if is_unsettled else bool(gate.alerts) and not blocked
    _note_stop(session, blocked + blocks, ends=not blocks)
    if is_unsettled and not blocks and event.kind == STOP:
        owed = map(review.owed.__getitem__, gate.errors)
        session.note(unfixed={key: error._replace(is_waived=True) for key, error in owed})
        session.note(done=[f"waived {problem}" for problem in gate.problems])
    if event.kind == STOP and session.is_logged:
        from inwards_engine.report.runlog import Run

        seen = session.journal.seen | review.edited
        files = {path for path in seen if seen[path].stamp}.union(f.path for f in gate.errors)
        suppressed = len(review.all(lambda verdict: verdict.suppressed))
        session.log(Run(sorted(files), (), gate.errors, suppressed, gate.rejected))
    return gate.block(is_last=is_unsettled and blocked + 1 == most) if blocks else gate.let_go()


def _note_stop(session: Session, blocks: int, ends: bool) -> None:
    event, finished = session.event, [*FOREGROUND]
    if event.agent_id and ends:
        finished += [BACKGROUND, DETACHED]
    elif event.has_tasks is False:
        finished += [BACKGROUND]
    session.note(blocks={event.agent_id: blocks}, closes=finished)
    if not event.agent_id:
        timers = list(map(short_hash, event.scheduled))
        said = {"turn": event.turn_id, "has_tasks": event.has_tasks, "timers": timers}
        turn = session.journal.turns[-1]._replace(ended=session.at if ends else NEVER)
        session.note(turn=turn, stop=said | {"reflogs": session.reflog_sizes()})
