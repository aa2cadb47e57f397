"""Look at a checkout: what changed, by whom, and which findings the agent answers for.

What others did goes into the record, and is old from then on.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.compare.moves import moved_modules
from inwards_engine.report.policy import advise
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.events import STOP
from inwards_hooks.session.authors import AGENT, UNKNOWN, is_agent
from inwards_hooks.session.blame import Verdict, judge, key_of, keyed, step_of
from inwards_hooks.session.changes import Changes, configs
from inwards_hooks.session.checkouts import Checkout
from inwards_hooks.session.journal import Unfixed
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
        named = None if origin.tips else named
        trust = Trust(origin)
        if not checkout.is_linked and (session.opens_turn or session.event.kind == STOP):
            trust.inspect_settings()
        for config in configs(origin, named):
            try:
                self._settle(origin, config, trust, named)
            except InwardsError as error:
                part = origin.parts.get(config)
                self.faults[config] = (str(error), part is not None and not part["fault"])
        origin.save()
        if named is None:
            session.note(scans={checkout.folder: session.at})
        self.refused += trust.refused
        self.accepted |= trust.accepted
        self.notices += filter(session.is_first, trust.notices)

    @classmethod
    def of(cls, session: Session, places: Iterable[str]) -> "Review":
        """Look at the checkouts that hold some paths. The gate reports one that cannot be read."""
        review = cls(session)
        for checkout in dict.fromkeys(filter(None, map(session.checkout_of, places))):
            with suppress(InwardsError):
                review.look(checkout)
        return review

    def all(self, part_of: Callable[[Verdict], list[Finding]]) -> list[Finding]:
        return [finding for _, verdict in self.verdicts for finding in part_of(verdict)]

    def advised(self, findings: Sequence[Finding]) -> list[Finding]:
        """Advice is costly, so only what is shown gets it."""
        advised: dict[Finding, Finding] = {}
        stood_for: dict[Finding, Finding] = {}
        wanted = set(findings)
        for changed, verdict in self.verdicts:
            own = list(filter(wanted.__contains__, verdict.new + verdict.old))
            names = moved_modules(verdict.moves, verdict.model.index)
            advised.update(zip(own, advise(verdict.model, own, names), strict=True))
            if verdict.model.named is None and any(finding.code == "INW103" for finding in own):
                from inwards_engine.compare.manifests import stand_ins

                commit = "".join(changed.origin.head["commits"][:1])
                stood_for |= stand_ins(own, verdict.model, commit)
        kept = [advised[finding] for finding in findings if finding not in stood_for]
        return [*dict.fromkeys(stood_for.values()), *kept]

    def notice(self) -> str:
        """Say which terms of the user's have come to apply."""
        names = ", ".join(shown_path(path, self.session.event.project) for path in self.accepted)
        when = " between turns" * self.session.opens_turn
        said = f"{names} changed{when}. That is taken as the user's, and now applies."
        return "\n".join(f"inwards: {note}" for note in self.notices + [said] * bool(names))

    def _settle(
        self, origin: Origin, config: str, trust: Trust, named: Sequence[str] | None
    ) -> None:
        before, tips = origin.parts.get(config), origin.tips
        terms_author = trust.inspect(config)
        if (part := origin.parts.get(config)) is None:
            return
        if before is None:
            origin.survey(config, part["terms"])
            return
        found = Changes(origin, config)
        if terms_author and not (tips or before["fault"]):
            # Under the new terms, what the agent broke elsewhere would look like old code.
            origin.parts[config] = before
            with suppress(InwardsError):
                found.scan()
                found.hold_to(judge(origin, config))
            origin.parts[config] = part
        found.terms_author = terms_author
        found.scan(None if terms_author else named)
        if tips:
            origin.merge(config)
        self._judge(found, takes_in=bool(terms_author or tips) or found.has_others)

    def _judge(self, found: Changes, takes_in: bool) -> None:
        origin, config, session, fresh = found.origin, found.config, self.session, found.fresh
        is_whole = (
            takes_in
            or session.judges_all
            or len(fresh) > _MANY_FILES
            or not all(seen.stamp and p.endswith(SOURCE_SUFFIXES) for p, seen in fresh.items())
        )
        if not (is_whole or fresh):
            return
        verdict = judge(origin, config, None if is_whole else sorted(fresh))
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
            every = judge(origin, config, excuses_old=False).new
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
        if (seen := found.as_seen(verdict.model, is_whole)) or unfixed or doubts:
            session.note(unfixed=unfixed, seen=seen, doubts=doubts)
        if edited:
            session.note(checkout=found.origin.checkout.folder)
