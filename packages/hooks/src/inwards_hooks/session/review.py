"""Look at a checkout: what changed, by whom, and which findings the agent answers for.

What others did goes into the record, and is old from then on.
"""

from collections.abc import Sequence
from contextlib import suppress

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.compare.moves import moved_modules
from inwards_engine.report.policy import advise
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.events import STOP
from inwards_hooks.session import changes
from inwards_hooks.session.authors import AGENT, UNKNOWN, is_agent
from inwards_hooks.session.blame import Judged, Verdict, judge, key_of, keyed
from inwards_hooks.session.changes import Changes
from inwards_hooks.session.checkouts import Checkout
from inwards_hooks.session.journal import ASKED, Unfixed
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.state import Session
from inwards_hooks.session.survey import survey
from inwards_hooks.session.trust import Loosening, Trust

# Past this many files, checking everything on all cores is quicker.
_MANY_FILES = 300


class Review:
    """What one event finds. In `verdict`, all that is not the agent's is old."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.verdict = Verdict()
        # The key and standing of each new error.
        self.owed: dict[Finding, tuple[str, Unfixed]] = {}
        self.changes: list[tuple[Changes, Judged]] = []
        # What has just become old, and the keys of those whose author is unknown.
        self.excused: list[Finding] = []
        self.doubts: set[str] = set()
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
        for config in changes.configs(origin, named):
            try:
                self._settle(origin, config, trust, named)
            except InwardsError as error:
                part = origin.parts.get(config)
                self.faults[config] = (str(error), part is not None and not part["fault"])
        if origin.tips:
            origin.head["commits"] = [commit for commit, _ in origin.tips]
        origin.save()
        if named is None:
            session.note(scans={checkout.folder: session.at})
        self.refused += trust.refused
        self.accepted |= trust.accepted
        self.notices += filter(session.is_first, trust.notices)

    def look_if_possible(self, checkout: Checkout) -> None:
        """The gate reports a repository that cannot be read."""
        with suppress(InwardsError):
            self.look(checkout)

    def advised(self, findings: Sequence[Finding]) -> list[Finding]:
        """Advice is costly, so only what is shown gets it."""
        advised: dict[Finding, Finding] = {}
        wanted = set(findings)
        for _, (verdict, model, _, moves) in self.changes:
            found = verdict.new + verdict.new_warnings + verdict.old_warnings
            own = list(filter(wanted.__contains__, found))
            names = moved_modules(moves, model.index)
            advised.update(zip(own, advise(model, own, names), strict=True))
        return [advised[finding] for finding in findings]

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
            origin.replace(config, *survey(config, part["terms"], self.session.is_logged)[:2])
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
        origin, config, session = found.origin, found.config, self.session
        kind, call, fresh = session.event.kind, session.call, found.fresh
        is_whole = (
            takes_in
            or session.judges_all
            or (call is not None and call.reach == ASKED)
            or len(fresh) > _MANY_FILES
            or not all(seen.stamp and p.endswith(SOURCE_SUFFIXES) for p, seen in fresh.items())
        )
        if not (is_whole or fresh):
            return
        judged = judge(origin, config, None if is_whole else sorted(fresh))
        verdict = judged.verdict
        authors = found.authors(judged)
        excused = [finding for finding, author in authors.items() if not is_agent(author)]
        if excused and not is_whole:
            found.scan()
            self._judge(found, takes_in=True)
            return
        verdict.excuse(excused)
        if is_whole and (judged.gone or judged.model.tree.links or judged.model.config.excluded):
            from inwards_hooks.session.escapes import escapes

            verdict.new += escapes(found, judged)
        if takes_in or excused or session.accepts_all:
            found.take_in(judged)
        if kind == STOP and judged.model.config.stop_gate == "project":
            verdict.new += judge(origin, config, excuses_old=False).verdict.new
            verdict.new = list(dict.fromkeys(verdict.new))
        self.excused += excused
        self.doubts.update(key_of(f) for f in excused if f.is_error and authors[f] == UNKNOWN)
        self._note(found, judged, authors, is_whole)

    def _note(
        self, found: Changes, judged: Judged, authors: dict[Finding, str], is_whole: bool
    ) -> None:
        session, config, verdict = self.session, found.config, judged.verdict
        before, edited, rejected = session.journal.unfixed, found.edited, set(verdict.rejected)
        unfixed: dict[str, Unfixed | None] = {
            key: None
            for key, error in before.items()
            if error.config == config and (is_whole or error.path in found.fresh)
        }
        for finding, key in keyed(verdict.new).items():
            author = authors.get(finding, AGENT + session.event.agent_id)
            error = before.get(key) or Unfixed(config, finding.path, author, False)
            error = error._replace(is_rejected=finding in rejected)
            if finding.path in edited:
                error = error._replace(is_waived=False, reports=error.reports + bool(session.call))
            unfixed[key] = error
            self.owed[finding] = (key, error)
        unfixed = {key: error for key, error in unfixed.items() if error != before.get(key)}
        if (seen := found.as_seen(judged.model, is_whole)) or unfixed or self.doubts:
            session.note(unfixed=unfixed, seen=seen, doubts=sorted(self.doubts))
        if edited:
            session.note(checkout=found.origin.checkout.folder)
        self.changes.append((found, judged))
        self.verdict.add(verdict)
