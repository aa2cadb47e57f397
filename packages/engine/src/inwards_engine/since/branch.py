"""Check a branch: report only what its merge base does not have."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from functools import cache, reduce

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.compare.changes import Base, Changes
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.relocation import relocated
from inwards_engine.compare.repository import Repository
from inwards_engine.compare.snapshot import Snapshot
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.report.policy import advise, in_order
from inwards_engine.rules.finding import WARNING, Finding, Identity
from inwards_engine.since.past import Past
from inwards_engine.since.stranded import stranded


class Branch:
    """Checks projects against the merge base with a ref. It looks at each repository only once."""

    def __init__(self, ref: str) -> None:
        self._ref = ref
        self._bases: dict[str, list[Base]] = {}

    def check(
        self,
        project: Project,
        paths: list[str] | None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Report:
        started = time.perf_counter()
        bases = self._bases_of(project)
        try:
            report = project.check(paths, advice=False, progress=progress)
        finally:
            for base in bases:
                base.wait()
        report.inherited = 0
        terms = (project.path, project.baseline_path)
        has_new_terms = any(base.may_differ(path) for base in bases for path in terms)
        may_strand = report.baselined and any(base.deleted for base in bases)
        moves: dict[str, str] = {}
        if bases and (report.findings or report.suppressed or has_new_terms or may_strand):
            pasts = [Past(project, report, _changes(project, report, base)) for base in bases]
            _leave_what_is_new(report, pasts)
            moves = pasts[0].new_names
        assert report.model
        if bases and any(finding.code == "INW103" for finding in report.findings):
            from inwards_engine.compare.manifests import on_manifests

            report.findings = on_manifests(report.findings, report.model, bases[0].commit)
        report.findings = advise(report.model, report.findings, moves)
        report.model.save()
        report.duration_ms = (time.perf_counter() - started) * 1000
        return report

    def _bases_of(self, project: Project) -> list[Base]:
        repository = Repository.holding(project.folder)
        if repository is None:
            shown = shown_path(project.path)
            raise InwardsError(f"--since needs git, and {shown} is in no work tree.")
        if repository.top not in self._bases:
            commits = repository.old_commits(self._ref)
            self._bases[repository.top] = [Base(repository, commit) for commit in commits]
        return self._bases[repository.top]


def _changes(project: Project, report: Report, base: Base) -> Changes:
    model = report.model
    assert model
    watched = [file.path for file in (*model.files, *model.tree.links)]
    watched += [finding.path for finding in report.findings if not finding.module]
    watched += [path for path in model.outside.files() if is_inside(path, base.repository.top)]
    # Under another table, the project's files may have been anywhere.
    homes = [""] if base.may_differ(project.path) else model.config.roots
    changes = base.changes([*watched, project.path, project.baseline_path], homes)
    return relocated(changes, model.config, base.repository)


def _leave_what_is_new(report: Report, pasts: list[Past]) -> None:
    """During a merge there are several pasts, and what any of them has is old."""
    assert report.model
    new = set.intersection(*(past.new() for past in pasts))
    notes = [past.loosened() for past in pasts]
    report.loosened += [note for note in notes[0] if all(note in own for own in notes[1:])]
    changes, reasons = pasts[0].changes, dict(report.suppressed)
    if hidden := _on_added_copies([found for found in reasons if found in new], reasons, changes):
        from inwards_engine.since.loosening import of_suppressions

        report.loosened += of_suppressions([(found, reasons[found]) for found in hidden])
    snapshot = reduce(Snapshot.joined, (past.snapshot for past in pasts))
    # Two sides of a merge may each have a part of one tangle or chain.
    new.difference_update(compare(snapshot, [finding for finding in new if finding.graph]).old)
    kept = [_eased(finding, pasts) for finding in report.findings if finding in new]
    report.inherited = len(report.findings) - len(kept)
    kept = _on_added_copies(kept, [*(report.baselined or ()), *report.findings], changes)
    gone = ({path for path, text in past.changes.new.items() if text is None} for past in pasts)
    kept += stranded(report, set.intersection(*gone))
    report.findings = in_order(_blamed(kept, snapshot, report.model, pasts), report.model)


def _on_added_copies(
    new: list[Finding], every: Iterable[Finding], changes: Changes
) -> list[Finding]:
    """A comparison takes the later copy for the new one, but the first may be the added one."""
    shown = set(new)
    old: dict[Identity, list[Finding]] = {}
    for found in every:
        if found not in shown and not found.graph:
            old.setdefault(found.identity, []).append(found)
    added_lines = cache(changes.added_lines)
    blamed = []
    for found in new:
        copies = old.setdefault(found.identity, [])
        copies.insert(0, found)
        if copies[1:]:
            copies.sort(key=lambda copy: copy.line not in added_lines(copy.path))
        blamed.append(copies.pop(0))
    return blamed


def _eased(finding: Finding, pasts: list[Past]) -> Finding:
    """A layer that was empty before is not the branch's doing, but its entry may be a typo."""
    is_old = finding.is_error and any(past.was_dead(finding) for past in pasts)
    return finding._replace(severity=WARNING) if is_old else finding


def _blamed(
    new: list[Finding], snapshot: Snapshot, model: Model, pasts: list[Past]
) -> list[Finding]:
    if not any(finding.graph for finding in new):
        return new
    from inwards_engine.compare.blame import on_added_imports

    def is_added(importer: str, target: str) -> bool:
        return all(past.has_added(importer, target) for past in pasts)

    return on_added_imports(new, snapshot, model, is_added)
