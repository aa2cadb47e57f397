"""Look at a checkout: what changed, by whom, and which findings the agent answers for.

What others did goes into the record, and is old from then on.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.report.policy import advise
from inwards_engine.rules.finding import ERROR, Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.events import STOP
from inwards_hooks.session.authors import AGENT, UNKNOWN, is_agent
from inwards_hooks.session.blame import Verdict, judge, key_of, keyed, step_of
from inwards_hooks.session.changes import Changes
from inwards_hooks.session.checkouts import Checkout
from inwards_hooks.session.configs import by_config, every_config
from inwards_hooks.session.journal import Seen, Unfixed
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.state import Session
from inwards_hooks.session.trust import Loosening, Trust

# Past this many files, checking everything on all cores is quicker.
_MANY_FILES = 300


class Review:
    """What one event finds. All that is not the agent's is old."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.verdicts: list[tuple[Changes, Verdict]] = []
        # The key and standing of each new error.
        self.owed: dict[Finding, tuple[str, Unfixed]] = {}
        # The files that the agent has changed since a hook last saw them.
        self.edited: dict[str, Seen] = {}
        # What has just become old, with its author.
        self.excused: dict[Finding, str] = {}
        self.refused: list[Loosening] = []
        self.accepted: dict[str, list[str]] = {}
        self.notices: list[str] = []
        # By config, why its code could not be checked, and whether it could before.
        self.faults: dict[str, tuple[str, bool]] = {}

    def look(self, checkout: Checkout, named: Sequence[str] | None = None) -> None:
        """Judge the `named` files, or all that have changed. A gate judges every file."""
        session = self.session
        origin = Origin(session, checkout)
        origin.follow_head()
        named, trust = None if origin.tips else named, Trust(origin)
        if not checkout.is_linked and (session.opens_turn or session.event.kind == STOP):
            trust.inspect_settings()
        configs = dict.fromkeys(every_config(origin)) if named is None else by_config(origin, named)
        for config in sorted(configs):
            try:
                self._settle(Changes(origin, config), trust, configs[config])
            except InwardsError as error:
                part = origin.parts.get(config)
                self.faults[config] = (str(error), part is not None and not part.fault)
        origin.save()
        if named is None:
            session.note(scans={checkout.folder: session.at})
        self.refused += trust.refused
        self.accepted |= trust.accepted
        self.notices += filter(session.is_first, trust.notices)

    @classmethod
    def of(cls, session: Session, checkouts: Iterable[Checkout | None]) -> "Review":
        """Pass over a checkout that cannot be read, which the gate reports."""
        review = cls(session)
        for checkout in dict.fromkeys(filter(None, checkouts)):
            with suppress(InwardsError):
                review.look(checkout)
        return review

    def all(self, part_of: Callable[[Verdict], list[Finding]]) -> list[Finding]:
        return [finding for _, verdict in self.verdicts for finding in part_of(verdict)]

    def advised(self, findings: Sequence[Finding]) -> list[Finding]:
        """Advice is costly, so only what is shown gets it."""
        advised, wanted = [], set(findings)
        for changes, verdict in self.verdicts:
            own = list(dict.fromkeys(filter(wanted.__contains__, verdict.new + verdict.old)))
            if verdict.model.named is None and any(finding.code == "INW103" for finding in own):
                from inwards_engine.compare.manifests import on_manifests

                own = on_manifests(own, verdict.model, changes.origin.last_commit)
            advised += advise(verdict.model, own, verdict.modules)
        return advised

    def notice(self) -> str:
        """Say which terms of the user's have come to apply."""
        names = ", ".join(shown_path(path, self.session.event.project) for path in self.accepted)
        when = " between turns" * self.session.opens_turn
        said = f"{names} changed{when}. That is taken as the user's, and now applies."
        return "\n".join(f"inwards: {note}" for note in self.notices + [said] * bool(names))

    def _settle(self, found: Changes, trust: Trust, named: Sequence[str] | None) -> None:
        origin, config = found.origin, found.config
        before = origin.parts.get(config)
        terms_author = trust.inspect(config)
        if (part := origin.parts.get(config)) is None:
            return
        if before is None:
            origin.survey(part)
            return
        if terms_author and not (origin.tips or before.fault):
            # Under the new terms, what the agent broke elsewhere would look like old code.
            origin.parts[config] = before
            with suppress(InwardsError):
                found.scan()
                found.hold_to(judge(origin, before))
            origin.parts[config] = part
        found.terms_author = terms_author
        found.scan(None if terms_author else named)
        if origin.tips:
            origin.merge(part)
        self._judge(found, bool(terms_author or origin.tips) or found.edited != found.fresh)

    def _judge(self, found: Changes, takes_in: bool) -> None:
        origin, session, fresh = found.origin, self.session, found.fresh
        is_whole = (
            takes_in
            or session.judges_all
            or len(fresh) > _MANY_FILES
            or not all(seen.stamp and p.endswith(SOURCE_SUFFIXES) for p, seen in fresh.items())
        )
        if not (is_whole or fresh):
            return
        verdict = judge(origin, found.part, None if is_whole else sorted(fresh))
        authors, model = found.authors(verdict), verdict.model
        excused = {finding: author for finding, author in authors.items() if not is_agent(author)}
        if excused and not is_whole:
            found.scan()
            self._judge(found, takes_in=True)
            return
        verdict.excuse(excused)
        if is_whole and (verdict.gone or model.tree.links or model.config.excluded):
            from inwards_hooks.session.escapes import escapes

            verdict.new.extend(escapes(found, verdict))
        if takes_in or excused or session.accepts_all:
            found.take_in(verdict)
        if session.event.kind == STOP and model.config.stop_gate == "project":
            excuses = [entry for entry in found.part.known if entry[4] != ERROR]
            every = judge(origin, found.part._replace(known=excuses)).new
            verdict.new[:] = dict.fromkeys(verdict.new + [f for f in every if f.is_error])
        self.excused |= excused
        self.verdicts.append((found, verdict))
        self._note(found, verdict, authors, is_whole)

    def _note(
        self, found: Changes, verdict: Verdict, authors: dict[Finding, str], is_whole: bool
    ) -> None:
        session, config = self.session, found.config
        before, edited, rejected = session.journal.unfixed, found.edited, set(verdict.rejected)
        unfixed: dict[str, Unfixed | None] = {
            key: None
            for key, error in before.items()
            if error.config == config and (is_whole or error.path in found.fresh)
        }
        for finding, key in keyed(f for f in verdict.new if f.is_error).items():
            author = authors.get(finding, AGENT + session.event.agent_id)
            error = before.get(key) or Unfixed(config, finding.path, author, False)
            error = error._replace(is_rejected=finding in rejected, step=step_of(finding))
            if finding.path in edited:
                error = error._replace(is_waived=False, reports=error.reports + bool(session.call))
            unfixed[key] = error
            self.owed[finding] = (key, error)
        unfixed = {key: error for key, error in unfixed.items() if error != before.get(key)}
        doubts = [key_of(f) for f, author in authors.items() if f.is_error and author == UNKNOWN]
        seen = found.as_seen(verdict.model, is_whole)
        visits = [f"{session.event.agent_id} {found.origin.checkout.folder}"] if edited else []
        if seen or unfixed or doubts or visits:
            session.note(unfixed=unfixed, seen=seen, doubts=doubts, visits=visits)
        self.edited |= found.edited
