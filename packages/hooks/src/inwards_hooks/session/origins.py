"""What a checkout is compared with: its record, which takes in all that is not the agent's."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from inwards_engine.base.errors import InwardsError
from inwards_engine.config.discovery import CONFIG_NAME, find_config
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_engine.tree.walk import is_walked
from inwards_hooks.session import record
from inwards_hooks.session.authors import is_newer
from inwards_hooks.session.checkouts import Checkout, ask_git
from inwards_hooks.session.configs import configs_in, nearest_first
from inwards_hooks.session.marks import marks_of, stamp_in
from inwards_hooks.session.record import BASELINED, START, SUPPRESSED, Entry, Head, Part, stamp_at
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash
from inwards_hooks.session.terms import Overlay, Terms, check, files_of, project_of, terms_now


class Origin:
    """A working copy of a record. Parts and marks are replaced, never changed in place.

    A session that has no record yet gives the `head` of its first.
    """

    def __init__(self, session: Session, checkout: Checkout, head: Head | None = None) -> None:
        self.session = session
        self.checkout = checkout
        # A worktree that is removed and made again is another.
        made = stamp_at(os.path.join(checkout.top, ".git")) if checkout.is_linked else ""
        self.kind = f"{short_hash((checkout.folder, made))}.{START}" if made else START
        self.record = record.load(session.store, self.kind) if made else session.start
        first = self.record or session.start
        head = first.head if first else head
        assert head
        self.head = head.copy()
        self.last_commit = "".join(head["commits"][:1])
        self.parts = dict(self.record.parts) if self.record else {}
        # The commits of others that git has just moved the checkout to. See `tips_of_others`.
        self.tips: list[tuple[str, str]] = []
        self.unmerged: list[str] = []
        # The folders that hold a copy of the project, whose findings are nobody's concern.
        self.copies: list[str] = []
        self._models: dict[Project, Model] = {}
        self._marks: record.Marks = {}
        if made and not self.record:
            self._record_worktree()

    def marks(self, config: str) -> dict[str, str]:
        """Return the marks of the files as they were before the agent changed them."""
        if config in self._marks or not self.record:
            return self._marks.get(config, {})
        return self.record.marks.get(config, {})

    def replace(self, config: str, part: Part, marks: dict[str, str]) -> None:
        self.parts[config], self._marks[config] = part, marks

    def survey(self, config: str, terms: Terms, overlay: Overlay | None = None) -> None:
        """Take all that a check finds as known."""
        part = blank_part(*terms)
        try:
            report, model = check(config, terms, overlay=overlay)
        except InwardsError as error:
            self.replace(config, {**part, "fault": str(error)}, {})
            return
        hidden = [finding for finding, _ in report.suppressed]
        part = described(part, model, entries(report.findings, hidden, report.baselined or ()))
        self.replace(config, part, marks_of(model, self.session.is_logged))
        model.save()
        if not overlay:
            self._models[self.project(config)] = model

    def save(self) -> None:
        old, head = self.record, self.head
        if old and not self._marks and (self.parts, head) == (old.parts, old.head):
            return
        head["watched"] = [path for config in self.parts for path in files_of(config)]
        head["has_diagrams"] = any(
            "diagrams" in str(part["terms"][0]) for part in self.parts.values()
        )
        # The outermost config sets what holds for a whole session.
        with suppress(InwardsError):  # Its root is gone, which the gate reports.
            for config in self.sound_configs()[:1]:
                options = self.project(config).config
                head["escalate_after"] = options.escalate_after
                head["run_log"] = options.run_log and options.folder == self.checkout.folder
        self.record = record.Record.of(head, self.parts, {c: self.marks(c) for c in self.parts})
        self.session.store.write(self.kind, self.record.data)
        if self.kind == START:
            self.session.start = self.record

    def project(self, config: str) -> Project:
        text = self.parts[config]["terms"][0]
        return project_of(config, text, self.parts[config]["parsed"].get(text))

    def model(self, config: str) -> Model:
        """Return a view that has listed the folders once for this event."""
        if (project := self.project(config)) not in self._models:
            self._models[project] = project.model()
        return self._models[project]

    def sound_configs(self) -> list[str]:
        """Return the recorded configs that could be used, the outermost first."""
        sound = (config for config, part in self.parts.items() if not part["fault"])
        return sorted(sound, key=lambda path: (path.count(os.sep), path))

    def find_configs(self, is_sure: bool = True) -> list[str]:
        """Unless it `is_sure` that there are some, the search gives up early."""
        folder = self.checkout.folder
        try:
            model = self.model(self.sound_configs()[0])
        except (IndexError, InwardsError):
            model = project_of(os.path.join(folder, CONFIG_NAME), None).model()
        return configs_in(folder, self.session.worktree_tops, model, is_sure)

    def config_of(self, path: str) -> str | None:
        """Return the nearest config above a file, or else one whose root reaches out to it."""
        above = nearest_first(path, self.parts)
        for config in above[:1] + [config for config in self.parts if config not in above]:
            try:
                options = self.project(config).config
                if is_walked(path, options.roots, options.layers.top_packages):
                    return config
            except InwardsError:
                if config in above:
                    return config
        return None

    def follow_head(self) -> None:
        if (position := self.checkout.position()) == self.head["position"]:
            return
        from inwards_hooks.session.commits import tips_of_others

        tips = tips_of_others(self.session, self.checkout, self.head)
        if not {commit for commit, _ in tips} <= set(self.head["commits"]):
            self.tips, self.unmerged = tips, ask_git(self.checkout, "ls-files", "--unmerged")
        # A conflict in a manifest hides findings, so the commits are read again after it.
        if all(line.endswith(SOURCE_SUFFIXES) for line in self.unmerged):
            self.head["position"] = position
            self.head["commits"] = [commit for commit, _ in self.tips] or self.head["commits"]

    def merge(self, config: str) -> None:
        """Learn what others' commits hold, less what they got from the agent's own."""
        from inwards_hooks.session.commits import overlay_at

        part, marks = self.parts[config], self.marks(config)
        known, theirs = Counter(part["known"]), []
        # Once somebody else has saved such a file, its mark no longer shows the agent's change.
        owing = {error.path for error in self.session.journal.unfixed.values()}

        def has_changed(path: str) -> bool:
            return path in owing or stamp_at(path) != stamp_in(marks.get(path, "?"))

        def known_at(commit: str) -> Counter[Entry]:
            self.survey(config, part["terms"], overlay_at(self.checkout, commit, has_changed))
            return Counter(self.parts[config]["known"])

        for commit, below in self.tips:
            inherited = known_at(below) if below else Counter()
            known |= Counter({e: n for e, n in known_at(commit).items() if n > inherited[e]})
            theirs.append(self.marks(config))
        merged = {path: mark for own in (marks, *theirs[::-1]) for path, mark in own.items()}
        # Git has taken away a file that is gone, unless every commit still has it.
        merged = {
            path: mark
            for path, mark in merged.items()
            if all(path in own for own in (marks, *theirs)) or os.path.exists(path)
        }
        self.replace(config, {**part, "known": list(known.elements())}, merged)

    def _record_worktree(self) -> None:
        from inwards_hooks.session import commits

        checkout, head = self.checkout, self.head
        is_new = checkout.reflog not in head["reflogs"]
        commit = commits.first_commit_of(checkout) if is_new else ""
        tips = [] if commit else commits.tips_of_others(self.session, checkout, head)
        commit = commit or (tips[0][0] if tips else "")
        head["commits"], head["position"], self.last_commit = [commit], "", commit

        def has_changed(path: str) -> bool:
            return is_new or is_newer(path, head["at"]) or not os.path.exists(path)

        overlay = commits.overlay_at(checkout, commit, has_changed)
        for config, terms in commits.terms_at(checkout, commit).items():
            self.survey(config, terms if has_changed(config) else terms_now(config), overlay)
        self.save()


def project_for(session: Session, path: str) -> Project | None:
    """Return the project that governs a file, under the terms in force."""
    path = session.spellings(path)[0]
    checkout = session.checkout_of(path)
    if checkout and session.start:
        origin = Origin(session, checkout)
        config = origin.config_of(path)
        return origin.project(config) if config else None
    config = find_config(path) if checkout else None
    return Project(config, cache=False) if config and session.checkout_of(config) else None


def blank_part(text: str | None, baseline: str | None = None) -> Part:
    terms, granted = [text, baseline], [[text], [baseline]]
    return Part(terms=terms, granted=granted, parsed={}, fault="", documents={}, known=[], links={})


def described(part: Part, model: Model, known: list[Entry]) -> Part:
    """Return a part with all but its terms brought up to date."""
    documents = [*diagrams_of(model), *model.outside.files()]
    return {
        **part,
        "parsed": {model.config.text: model.config.document},
        "fault": "",
        "documents": {path: stamp_at(path) for path in documents if path != model.config.path},
        "known": known,
        "links": {link.path: os.path.realpath(link.path) for link in model.tree.links},
    }


def entries(
    shown: Iterable[Finding], suppressed: Iterable[Finding], baselined: Iterable[Finding]
) -> list[Entry]:
    standings = [(finding, finding.severity) for finding in shown]
    standings += [(finding, SUPPRESSED) for finding in suppressed]
    standings += [(finding, BASELINED) for finding in baselined]
    return [(*finding.identity, finding.path, standing) for finding, standing in standings]


def diagrams_of(model: Model) -> list[str]:
    if not model.config.diagrams:
        return []
    from inwards_engine.rules.diagrams.listing import listed_files

    return list(listed_files(model.config))
