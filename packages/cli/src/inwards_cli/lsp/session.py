"""What there is to show for each file, given the editor's buffers. It knows no protocol.

Invariant: events only take note and `settle` checks, so a burst of events costs one check.
"""

import os
import re
from dataclasses import dataclass, field

from inwards_cli.lsp.faults import Fault, fault_in_draft, fault_of
from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import TOOLING_FOLDERS, is_inside, read_text
from inwards_engine.base.place import Place
from inwards_engine.config.catalog import RULES
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME, find_config, has_table, workspace_members
from inwards_engine.project import BASELINE_NAME, Project
from inwards_engine.report.outcome import Report
from inwards_engine.report.repeats import repeats_in
from inwards_engine.rules.diagrams.listing import is_listed
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES

Problem = Finding | Fault

_READ_FILES = (*SOURCE_SUFFIXES, CONFIG_NAME, BASELINE_NAME)
_BUSY_FOLDERS = {".git", ".inwards", ".mypy_cache", ".ruff_cache", *TOOLING_FOLDERS}


def lines_of(text: str) -> list[str]:
    """Split as editors and Python do. `str.splitlines` also splits at form feeds."""
    return re.split(r"\r\n|\r|\n", text)


@dataclass
class _Checked:
    """One project, with its problems by path. `texts` are the buffers that a whole check saw."""

    project: Project
    config: Config | None = None
    problems: dict[str, list[Problem]] = field(default_factory=dict)
    whole: dict[str, list[Problem]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    manifests: set[str] = field(default_factory=set)


class Session:
    def __init__(self) -> None:
        self.buffers: dict[str, str] = {}
        self._folders: set[str] = set()
        self._projects: dict[str, _Checked] = {}
        # Open buffers whose file was deleted, and which have not been typed in since.
        self._orphans: set[str] = set()
        self._typed: set[str] = set()
        self._touched: set[str] = set()
        self._drafts: dict[str, Fault | None] = {}

    def folders_changed(self, added: list[str], removed: list[str]) -> None:
        self._folders = self._folders - set(removed) | set(added)
        self._touched.update(added, removed)

    def opened(self, path: str, text: str) -> None:
        self.buffers[path] = text
        self._touched.add(path)

    def typed(self, path: str, text: str) -> None:
        self.buffers[path] = text
        self._orphans.discard(path)
        self._typed.add(path)

    def closed(self, path: str) -> None:
        self.buffers.pop(path, None)
        self._orphans.discard(path)
        self._touched.add(path)

    def changed_on_disk(self, path: str) -> None:
        inside = {buffer for buffer in self.buffers if is_inside(buffer, path)}
        self._orphans = self._orphans - inside | {one for one in inside if not os.path.exists(one)}
        self._touched.add(path)

    def may_read(self, path: str) -> bool:
        """Tell a file that a check reads, or what may be a folder of them, from other traffic."""
        if not _BUSY_FOLDERS.isdisjoint(path.split(os.sep)):
            return False
        if any(path in checked.manifests for checked in self._projects.values()):
            return True
        configs = filter(None, (checked.config for checked in self._projects.values()))
        is_folder = not os.path.splitext(path)[1] or os.path.isdir(path)
        return is_folder or path.endswith(_READ_FILES) or any(is_listed(path, c) for c in configs)

    @property
    def contents(self) -> dict[str, str]:
        return {path: text for path, text in self.buffers.items() if path not in self._orphans}

    def project_of(self, path: str) -> Project | None:
        checked = self._projects.get(find_config(path) or "")
        return checked.project if checked else None

    def problems_in(self, path: str) -> list[Problem]:
        if path in self._drafts:
            return list(filter(None, [self._drafts[path]]))
        # As on the command line, the nearest table governs a file.
        projects = sorted(self._projects.values(), key=lambda one: -len(one.project.folder))
        governing = (c for c in projects if is_inside(path, c.project.folder) or path in c.problems)
        return next((checked.problems.get(path, []) for checked in governing), [])

    def settle(self) -> set[str]:
        """Run the checks that events have called for. Return the paths that may have news."""
        touched, typed = self._touched, self._typed & self.contents.keys()
        self._touched, self._typed = set(), set()
        configs = {path: find_config(path) for path in typed}
        touched |= {
            path for path, config in configs.items() if config and config not in self._projects
        }
        news, fresh = self._refresh(touched) if touched else (set(), set())
        for path in touched | typed:
            if os.path.basename(path) == CONFIG_NAME:
                self._judge_draft(path)
        for path, config in configs.items():
            if config in self._projects and config not in fresh and path != config:
                news |= self._check_buffer(self._projects[config], path)
        return news | typed | touched

    def _refresh(self, touched: set[str]) -> tuple[set[str], set[str]]:
        """Check each touched project whole. Return the paths with news, and the configs checked."""
        wanted = set(filter(None, map(find_config, [*self._folders, *self.buffers])))
        members = (member for folder in self._folders for member in workspace_members(folder) or ())
        wanted.update(filter(has_table, (os.path.join(member, CONFIG_NAME) for member in members)))
        news: set[str] = set()
        for config in self._projects.keys() - wanted:
            news.update(self._projects.pop(config).problems)
        # A project that comes or goes changes which one governs the files inside it.
        if news or wanted - self._projects.keys():
            news.update(path for checked in self._projects.values() for path in checked.problems)
        fresh = {
            config
            for config in wanted
            if config not in self._projects
            or not touched.isdisjoint(self._projects[config].manifests)
            or any(is_inside(p, os.path.dirname(config)) or is_inside(config, p) for p in touched)
        }
        for config in sorted(fresh):
            checked = self._projects.setdefault(config, _Checked(Project(config)))
            news |= self._check_whole(checked)
        return news, fresh

    def _check_whole(self, checked: _Checked) -> set[str]:
        problems: list[Problem]
        checked.texts = self.contents
        try:
            checked.config = checked.project.config
            report = checked.project.check(contents=checked.texts)
            assert report.model
            repeats = repeats_in(report.findings, report.model)
            # A file that is open under a symlink's name needs its marks there too.
            problems = [f for f in report.findings if f.path in self.buffers or f not in repeats]
            checked.manifests = set(report.model.outside.files())
        except InwardsError as error:
            problems = [fault_of(error, checked.project.path)]
        stale, checked.whole = set(checked.problems), {}
        for problem in problems:
            checked.whole.setdefault(problem.place.path, []).append(problem)
        checked.problems = dict(checked.whole)
        return stale | checked.problems.keys()

    def _check_buffer(self, checked: _Checked, path: str) -> set[str]:
        was_broken = any(isinstance(own[0], Fault) for own in checked.whole.values())
        try:
            report = checked.project.check([path], self.contents, edit=True)
        except InwardsError:
            return self._check_whole(checked)
        if was_broken:
            return self._check_whole(checked)
        if not report.is_empty:
            own = [found for found in report.findings if found.path == path]
            checked.problems[path] = [*own, *self._carried_over(checked, path, report)]
        return set()

    def _carried_over(self, checked: _Checked, path: str, report: Report) -> list[Finding]:
        """Keep what only a whole check can find, for as long as its line is in the buffer."""
        seen = {found.identity for found in report.findings}
        unseen = [
            found
            for found in checked.whole.get(path, ())
            if isinstance(found, Finding)
            and RULES[found.code].needs_project
            and found.identity not in seen
        ]
        if not unseen or path not in checked.texts:
            return []
        old, new = lines_of(checked.texts[path]), lines_of(self.buffers[path])
        carried = []
        for found in unseen:
            matches = (n for n, line in enumerate(new, 1) if line == old[found.line - 1])
            shift = min((n - found.line for n in matches), key=abs, default=None)
            if shift is not None:
                at = found.place
                span = (at.line + shift, at.column, at.end_line + shift, at.end_column)
                carried.append(found._replace(place=Place(path, at.module, *span)))
        return carried

    def _judge_draft(self, path: str) -> None:
        """While a config has unsaved changes, show only whether they could be loaded."""
        self._drafts.pop(path, None)
        if path in self.contents and _is_unsaved(path, self.buffers[path]):
            self._drafts[path] = fault_in_draft(path, self.buffers[path])


def _is_unsaved(path: str, text: str) -> bool:
    try:
        return lines_of(read_text(path)) != lines_of(text.removeprefix("\ufeff"))
    except InwardsError:
        return not os.path.exists(path)
