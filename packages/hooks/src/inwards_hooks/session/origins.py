"""What a checkout is compared with: its record, which takes in all that is not the agent's."""

import os
from collections import Counter
from collections.abc import Collection, Iterable

from inwards_engine.base.errors import InwardsError
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.session import parts, record
from inwards_hooks.session.authors import is_newer
from inwards_hooks.session.checkouts import Checkout, ask_git
from inwards_hooks.session.parts import Entry, Overlay, PackedMarks, Part
from inwards_hooks.session.record import START, stamp_at
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash

# A known finding's standing, besides its severity.
BASELINED, SUPPRESSED = "baselined", "suppressed"


class Origin:
    """A working copy of a record. A worktree that has none yet starts from the project's."""

    def __init__(self, session: Session, checkout: Checkout) -> None:
        self.session = session
        self.checkout = checkout
        # A worktree that is removed and made again is another.
        made = stamp_at(os.path.join(checkout.top, ".git")) if checkout.is_linked else ""
        self.kind = f"{short_hash((checkout.folder, made))}.{START}" if made else START
        found = record.load(session.store, self.kind) if made else session.start
        self.record = self._saved = found or session.start._replace(parts=b"")
        self.parts = dict(parts.read(self.record.parts))
        # The commits of others that git has just moved the checkout to. See `tips_of_others`.
        self.tips: list[tuple[str, str]] = []
        # Whether findings that are gone stay known. Once git has brought other code they do not,
        # unless a merge conflict or the stash may be hiding them.
        self.keeps_gone = True
        # The folders that hold a copy of the project, whose findings are nobody's concern.
        self.copies: list[str] = []
        self._models: dict[Project, Model] = {}
        if not found:
            self._record_worktree()

    @property
    def last_commit(self) -> str:
        """The newest commit of others that the code comes from, as last saved."""
        return "".join(self._saved.commits[:1])

    def survey(self, part: Part, past: Overlay | None = None) -> Part:
        """Take all that a check finds as known."""
        try:
            report, model = part.check(past=past)
        except InwardsError as error:
            self.parts[part.config] = Part(part.config, part.terms, fault=str(error))
        else:
            hidden = [finding for finding, _ in report.suppressed]
            self.learn(part, model, entries(report.findings, hidden, report.baselined or ()))
            model.save()
            if not past:
                self._models[part.project()] = model
        return self.parts[part.config]

    def learn(
        self, part: Part, model: Model, known: list[Entry], but: Collection[str] = ()
    ) -> None:
        """Record what a check has seen, `but` for some files, which stay as they were recorded."""
        from inwards_hooks.session.marks import marks_of

        config = model.config
        self.parts[part.config] = part = part._replace(fault="", known=known)
        # The outermost config sets what holds for a whole session.
        if part is self.sound_parts()[0]:
            run_log = config.run_log and config.folder == self.checkout.folder
            self.record = self.record._replace(
                escalate_after=config.escalate_after, run_log=run_log
            )
        marks = marks_of(model, self.record.is_logged(self.session.event.env))
        links = (link.path for link in model.tree.links if link.path not in but)
        documents = {*diagrams_of(model), *model.outside.files()} - {config.path}
        if but:
            marks = {path: mark for path, mark in marks.items() if path not in but}
            marks |= {path: mark for path, mark in part.marks.items() if path in but}
        self.parts[part.config] = part._replace(
            parsed={config.text: config.document},
            documents={path: stamp_at(path) for path in documents},
            links={**part.links, **{path: os.path.realpath(path) for path in links}},
            packed_marks=PackedMarks.of(marks),
        )

    def save(self) -> None:
        if (self.record, self.parts) == (self._saved, parts.read(self._saved.parts)):
            return
        self.record = self._saved = self.record._replace(
            watched=[path for config in self.parts for path in parts.files_of(config)],
            has_diagrams=any("diagrams" in str(part.text) for part in self.parts.values()),
            parts=parts.written(self.parts.values()),
        )
        self.record.save(self.session.store, self.kind)
        if self.kind == START:
            self.session.start = self.record

    def model(self, part: Part) -> Model:
        """Return a view that has listed the folders once for this event."""
        if (project := part.project()) not in self._models:
            self._models[project] = project.model()
        return self._models[project]

    def sound_parts(self) -> list[Part]:
        """Return the parts whose config could be used, the outermost first."""
        sound = (part for part in self.parts.values() if not part.fault)
        return sorted(sound, key=lambda part: (part.config.count(os.sep), part.config))

    def follow_head(self) -> None:
        checkout, commits = self.checkout, self.record.commits
        if (position := checkout.position()) == self.record.position:
            return
        from inwards_hooks.session.commits import tips_of_others

        tips, unmerged = tips_of_others(self.session, checkout, self.record), []
        if any(commit not in commits for commit, _ in tips):
            self.tips, commits = tips, [commit for commit, _ in tips]
            unmerged = ask_git(checkout, "ls-files", "--unmerged")
            stash = ask_git(checkout, "rev-parse", "-q", "--verify", "stash")
            self.keeps_gone = bool(unmerged or stash)
        # A conflict in a manifest hides findings, so the commits are read again after it.
        if all(line.endswith(SOURCE_SUFFIXES) for line in unmerged):
            self.record = self.record._replace(position=position, commits=commits)

    def merge(self, part: Part) -> None:
        """Learn what others' commits hold, less what they got from the agent's own."""
        from inwards_hooks.session.commits import overlay_at

        known, versions = Counter(part.known), [part.marks]
        # Once somebody else has saved such a file, its mark no longer shows the agent's change.
        owing = {error.path for error in self.session.journal.unfixed.values()}

        def has_changed(path: str) -> bool:
            return path in owing or stamp_at(path) != (part.stamp_of(path) or "?")

        def at(commit: str) -> Part:
            return self.survey(part, overlay_at(self.checkout, commit, has_changed))

        for commit, below in self.tips:
            inherited, theirs = Counter(at(below).known if below else ()), at(commit)
            known |= Counter({e: n for e, n in Counter(theirs.known).items() if n > inherited[e]})
            versions.insert(1, theirs.marks)
        # Git has taken away a file that is gone, unless every commit still has it.
        marks = {
            path: mark
            for version in versions
            for path, mark in version.items()
            if all(path in other for other in versions) or os.path.exists(path)
        }
        part = part._replace(known=list(known.elements()), packed_marks=PackedMarks.of(marks))
        self.parts[part.config] = part

    def _record_worktree(self) -> None:
        from inwards_hooks.session import commits

        checkout, start = self.checkout, self.record
        is_new = checkout.reflog not in start.reflogs
        commit = commits.first_commit_of(checkout) if is_new else ""
        tips = [] if commit else commits.tips_of_others(self.session, checkout, start)
        commit = commit or (tips[0][0] if tips else "")
        self.record = start._replace(commits=[commit], position="")

        def has_changed(path: str) -> bool:
            return is_new or is_newer(path, start.at) or not os.path.exists(path)

        past = commits.overlay_at(checkout, commit, has_changed)
        for part in commits.parts_at(checkout, commit):
            self.survey(part if has_changed(part.config) else Part.on_disk(part.config), past)
        self.save()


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

    return listed_files(model.config)
