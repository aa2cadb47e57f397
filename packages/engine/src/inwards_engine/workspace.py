"""Send each path to the config that governs it, and add up the reports."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import folders_upward, is_inside
from inwards_engine.config.discovery import CONFIG_NAME, find_config, has_table, workspace_members
from inwards_engine.facts.store import Contents
from inwards_engine.naming import Path, path_list
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.report.repeats import without_repeats
from inwards_engine.tree.index import MAX_DEPTH

# The paths to check under each config; None stands for its whole project.
Routes = dict[str, list[str] | None]

_UNGOVERNED = "has no [tool.inwards] table above it, so it was not checked."


class Workspace:
    """The projects that a working directory leads to. `config` makes one file govern all."""

    def __init__(self, cwd: str = ".", config: str | None = None, cache: bool = True) -> None:
        self.cwd = os.path.abspath(cwd)
        self._config = config and self._absolute(config)
        self._cache = cache
        self._projects: dict[str, Project] = {}

    def project(self, path: Path = ".") -> Project:
        """Return the project that governs a path, or raise InwardsError."""
        config = self._config or find_config(self._absolute(path))
        if config is None:
            raise self._no_config(self._absolute(path))
        return self._project_of(config)

    def check(
        self,
        paths: Path | Iterable[Path] | None = None,
        contents: Contents | None = None,
        run: Callable[[Project, list[str] | None, Contents], Report] = Project.check,
    ) -> Report:
        """Check the paths, or everything, by calling `run` for each project.

        Among several projects, one that fails goes into `failures` and the others are reported.
        """
        started = time.perf_counter()
        unsaved = {self._absolute(path): text for path, text in (contents or {}).items()}
        report = Report()
        if paths is None:
            routes = self._route_everything(report)
        else:
            routes = self._route(list(map(self._absolute, path_list(paths))), unsaved, report)
        for config, routed in sorted(routes.items()):
            try:
                report.add(without_repeats(run(self._project_of(config), routed, unsaved)))
            except InwardsError as error:
                if len(routes) == 1:
                    raise
                report.failures.append(error)
        report.is_empty = all(part.is_empty for part in report.parts)
        report.duration_ms = (time.perf_counter() - started) * 1000
        return report

    def _absolute(self, given: Path) -> str:
        path = os.fspath(given)
        if "\0" in path:
            raise InwardsError(f"{path!r} is not a path.")
        absolute = os.path.normpath(os.path.join(self.cwd, path))
        if absolute.count(os.sep) > 2 * MAX_DEPTH:
            raise InwardsError(f"{path[:80]}...: is nested deeper than {2 * MAX_DEPTH} folders.")
        return absolute

    def _project_of(self, config: str) -> Project:
        if config not in self._projects:
            self._projects[config] = Project(config, cache=self._cache)
        return self._projects[config]

    def _no_config(self, path: str) -> InwardsError:
        return InwardsError(
            f"no {CONFIG_NAME} with a [tool.inwards] table at or above {path}. "
            "`inwards init` writes one."
        )

    def _route_everything(self, report: Report) -> Routes:
        if self._config:
            return {self._config: None}
        for folder in folders_upward(self.cwd):
            config = os.path.join(folder, CONFIG_NAME)
            members = workspace_members(folder)
            own = [config] if has_table(config) else []
            if members is not None:
                inside = [m for m in members if is_inside(self.cwd, m)]
                configs = own if inside else own + self._member_configs(members, bool(own), report)
                if configs:
                    return dict.fromkeys(configs)
                report.not_checked.clear()
            elif own:
                return {config: None}
        raise self._no_config(self.cwd)

    def _member_configs(self, members: list[str], are_covered: bool, report: Report) -> list[str]:
        configs = []
        for member in members:
            if has_table(config := os.path.join(member, CONFIG_NAME)):
                configs.append(config)
            elif not are_covered or not self._covers(member):
                report.not_checked.append((member, "is a workspace member that no table covers."))
        return configs

    def _covers(self, member: str) -> bool:
        try:
            roots = self.project(member).config.roots
        except InwardsError:
            return False
        return any(is_inside(member, root) or is_inside(root, member) for root in roots)

    def _route(self, paths: list[str], unsaved: Contents, report: Report) -> Routes:
        routes: dict[str, list[str]] = {}
        nearest: dict[str, str | None] = {}
        for path in paths:
            if unsaved.get(path) is None and not os.path.exists(path):
                raise InwardsError(f"{shown_path(path)}: no such file or folder.")
            folder = path if os.path.isdir(path) else os.path.dirname(path)
            if folder not in nearest:
                nearest[folder] = self._config or find_config(folder)
            inner = self._members_inside(path) if folder == path and not self._config else []
            for config in inner:
                routes.setdefault(config, []).append(os.path.dirname(config))
            if config_above := nearest[folder]:
                routes.setdefault(config_above, []).append(path)
            elif not inner:
                report.not_checked.append((path, _UNGOVERNED))
        if not routes and paths:
            raise self._no_config(paths[0])
        return dict(routes)

    def _members_inside(self, folder: str) -> list[str]:
        """Return the configs of the workspace members below a folder."""
        found = (workspace_members(above) for above in folders_upward(folder))
        members = next((members for members in found if members is not None), [])
        inside = (os.path.join(m, CONFIG_NAME) for m in members if m.startswith(folder + os.sep))
        return list(filter(has_table, inside))
