"""One commit as the source of a snapshot: its code, checked where a branch may differ from it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import starmap
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import lenient_text
from inwards_engine.compare.changes import Changes
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.moves import moved_modules
from inwards_engine.compare.snapshot import CYCLES, Snapshot
from inwards_engine.config.catalog import RULES
from inwards_engine.config.config import Config, table_of, tool_table
from inwards_engine.config.patterns import lineage
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import SYMLINK, Finding
from inwards_engine.rules.imports.cycle_findings import reached_from
from inwards_engine.since.reach import Reach

# A check of one file finds all that these rules have to say about it.
_ON_ONE_FILE = (
    "INW001",
    "INW002",
    "INW003",
    "INW005",
    "INW010",
    "INW011",
    "INW021",
    "INW102",
    "INW103",
)
# These look at nothing but the importer and the module that it imports.
_ON_ONE_LINK = ("INW001", "INW002", "INW003")


class Past:
    """The base's code is judged by today's table, so a stricter table fails no old code.

    Once `new` has found a cycle or chain, `snapshot` holds the base's, under today's names.
    """

    def __init__(self, project: Project, report: Report, changes: Changes) -> None:
        assert report.model
        self._project = project
        self._report = report
        self._model = report.model
        self.changes = changes
        self._config = config = self._model.config
        self.new_names = moved_modules(changes.renames, self._model.index)
        self._reach = Reach(self._model, changes, self.new_names)
        self.snapshot = Snapshot([], {})
        self._old_table = table = tool_table(config.document, "inwards")
        self._old_config: Config | None = None
        if config.path in changes.old:
            self._read_old_config(changes.old[config.path] or b"")
        self._is_rewritten = self._old_table != table

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The modules that moved, and the top-level names."""
        return self.changes.new_names(self._model.index)

    @cached_property
    def _base(self) -> Project:
        return self._project.copy()

    @cached_property
    def _base_model(self) -> Model:
        return self._base.model(self.changes.old)

    def _read_old_config(self, data: bytes) -> None:
        """The base may have had no table, or a broken one."""
        config = self._config
        text = lenient_text(data)
        table: Any = {}
        try:
            table = table_of(text)
            if isinstance(table, dict) and table != self._old_table:
                from inwards_engine.since.loosening import earlier_config

                self._old_config = earlier_config(text, config)
        except InwardsError:
            pass
        self._old_table = table if isinstance(table, dict) else {}

    def new(self) -> set[Finding]:
        """Return the findings that the base lacks, and those that only the branch suppresses."""
        if not (self.changes.old and (self._report.findings or self._report.suppressed)):
            return set()
        new = self._new_under(self._project)
        if new and self._old_config:
            # Code that moved together with its layer has a past only under the old table.
            new &= self._new_under(Project(self._old_config, cache=False))
        return new

    def was_dead(self, finding: Finding) -> bool:
        """Is this an entry of a first table, which matches nothing in the base either?"""
        if self._old_table or not finding.dead_entry:
            return False
        from inwards_engine.rules.structure.dead_entries import dead_entries

        return any(old.identity == finding.identity for old in dead_entries(self._base_model))

    def has_added(self, importer: str, target: str) -> bool:
        return self._reach.has_added(self._base_model, importer, target)

    def _new_under(self, project: Project) -> set[Finding]:
        report, named = self._report, self._model.named
        if named is not None:
            paths = [file.path for file in named]
            origins = self._origins_of(paths)
            # What such a file still has is no excuse for a copy in a named one.
            present = list(filter(os.path.isfile, origins))
            left = project.check(present, baseline=False, advice=False).findings if present else []
            return self._new_in(project, [*paths, *origins, *self._model.documents], left)
        found = [*report.findings, *(finding for finding, _ in report.suppressed)]
        if all(f.code == CYCLES or (f.module and not RULES[f.code].needs_project) for f in found):
            # Only the files with findings need a past, unless that leaves a verdict in doubt.
            doubtful = {finding.path for finding in found if self._may_be_new(finding)}
            new = self._new_in(
                project, [*filter(os.path.isfile, doubtful), *self._origins_of(doubtful)]
            )
            new = {finding for finding in new if finding.path in doubtful}
            if all(finding.code in _ON_ONE_FILE for finding in new):
                return new
        return self._new_in(project, None)

    def _origins_of(self, paths: Collection[str]) -> list[str]:
        """Return the other files that names came from, and with them perhaps violations."""
        index, changes = self._model.index, self.changes
        heirs = [(old.partition(":")[0], new) for old, new in self._moves.items() if ":" in old]
        modules = {file.module for file in map(index.file_at, paths) if file} if heirs else set()
        origins = {old for old, new in heirs if new in modules}
        files = filter(None, map(index.file_at, changes.old if origins else ()))
        today = (changes.renames.get(f.path, f.path) for f in files if f.module in origins)
        return [path for path in today if path not in paths]

    def _may_be_new(self, finding: Finding) -> bool:
        model, importer, covers = self._model, finding.module, self._reach.covers
        file = model.index.file_at(finding.path)
        if file and finding.code == "INW011" and not finding.imported:
            # What a name with a fixed start can load depends on which modules there are.
            has_start = any(name and not base for base, name, _, _ in model.facts.of(file).loads)
            return has_start or covers(importer, importer)
        if file and finding.code == "INW005":
            # Through a star import, another file decides what a name here means.
            has_star = any("*" in request.names for request in model.graph.requests(file))
            return has_star or any(covers(importer, name) for name in lineage(finding.imported))
        if finding.code not in _ON_ONE_LINK or not finding.imported:
            return True
        target = model.index.nearest(finding.imported)
        return target is None or covers(importer, target.name)

    def _new_in(
        self, project: Project, paths: Iterable[str] | None, others: Sequence[Finding] = ()
    ) -> set[Finding]:
        """`others` are today's findings in files that are not reported on."""
        report = self._report
        found_before, hidden_before = self._earlier(project, paths)
        # Baselined copies come first, so they use up the base's copies.
        shown = [*others, *(report.baselined or ()), *report.findings]
        hidden = [finding for finding, _ in report.suppressed]
        snapshot = Snapshot.of(found_before).after(self._moves, shown)
        if project is self._project:
            self.snapshot = snapshot
        newly_hidden = compare(Snapshot.of(hidden_before), hidden, self._moves).new
        return {*compare(snapshot, shown).new, *newly_hidden}.difference(
            report.baselined or (), others
        )

    def _earlier(
        self, project: Project, paths: Iterable[str] | None
    ) -> tuple[list[Finding], list[Finding]]:
        """Return the base's findings, and its suppressed ones."""
        report, is_own = self._report, project is self._project
        asked = None if paths is None else sorted(paths)
        cycles = [finding for finding in report.findings if finding.code == CYCLES]

        def work() -> tuple[list[Finding], list[Finding]]:
            before = self._check_base(self._base if is_own else project, asked)
            if self._is_rewritten and is_own:
                # The faults of today's table say nothing of the base's.
                before.findings = [f for f in before.findings if f.path != self._config.path]
            if cycles and asked is not None:
                before.findings += self._old_tangles(before, cycles)
            return before.findings, [finding for finding, _ in before.suppressed]

        if not is_own or self._model.named is not None:
            return work()
        # A commit never changes. An environment may, which would show in today's findings too.
        today = [(finding.identity, finding.links) for finding in report.findings]
        inputs = (self.changes.commit, self.changes.renames, asked, today)
        return self._model.kept_while("base", inputs, work)

    def _old_tangles(self, before: Report, cycles: list[Finding]) -> Iterator[Finding]:
        """A check of some files finds no cycle, so look for those that today's may have been."""
        assert before.model
        has_added = partial(self._reach.has_added, before.model)
        starts = []
        for cycle in cycles:
            # Whether an import fails can change while every link stays.
            rests_on_links = cycle.graph == "modules" and cycle.members and not cycle.failing
            if rests_on_links and not any(starmap(has_added, cycle.links)):
                yield cycle
            else:
                starts.append(self._reach.old_name(cycle.module))
        yield from reached_from(starts, before.model)

    def _check_base(self, project: Project, paths: Iterable[str] | None) -> Report:
        contents = self.changes.old
        if paths is not None:
            old_path_of = {new: old for old, new in self.changes.renames.items()}
            old_paths = (old_path_of.get(path, path) for path in paths)
            paths = [path for path in old_paths if contents.get(path, b"") is not None]
        before = project.check(paths, contents, baseline=False, advice=False)
        # Once it has changed, a symlink or an unreadable file may hide anything.
        before.findings = [
            finding
            for finding in before.findings
            if contents.get(finding.path, b"") is not None
            if finding.path not in contents
            or not (finding.code == "INW000" or finding.stands_for == SYMLINK)
        ]
        return before

    def loosened(self) -> list[tuple[str, str]]:
        """Return how the config and the baseline let more through, each note with its path."""
        baseline, notes = self._project.baseline_path, []
        if not (self._old_config or baseline in self.changes.old):
            return []
        from inwards_engine.since import loosening

        if self._old_config:
            said = loosening.of_config(
                self._old_table, self._old_config, self._model, self.new_names
            )
            notes += [(self._config.path, f"is loosened: {how}.") for how in said]
        if baseline in self.changes.old:
            versions = (self.changes.old[baseline], self.changes.new[baseline])
            old, new = map(lenient_text, versions)
            said = loosening.of_baseline(baseline, [old], new, self._report, self._moves)
            notes += [(baseline, f"is loosened: {how}.") for how in said]
        return notes
