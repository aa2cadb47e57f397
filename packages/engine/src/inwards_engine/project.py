"""The one way through the engine."""

from __future__ import annotations

import os
import time

from inwards_engine.casing import as_listed
from inwards_engine.codebase import Codebase, Memory
from inwards_engine.config.model import Config
from inwards_engine.errors import InwardsError, shown_path
from inwards_engine.files import is_inside, read_text
from inwards_engine.index import SOURCE_SUFFIXES
from inwards_engine.policy import advise, apply_policy
from inwards_engine.runner import run_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from inwards_engine.codebase import Contents, Extractor
    from inwards_engine.index import File
    from inwards_engine.report import Report

BASELINE_NAME = "inwards-baseline.json"


class Project:
    """The code under one config. It may live long: every call sees the files as they are then.

    Given a path, it reads the config again on each call; given a `Config`, it keeps to that one.
    A `resident` project remembers what it found in files that have not changed since.
    The `extractors` run on every checked file, for callers that need facts of their own.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | Config,
        *,
        resident: bool = True,
        extractors: Sequence[Extractor] = (),
    ) -> None:
        self._is_pinned = isinstance(config, Config)
        self._config = config if isinstance(config, Config) else None
        self.path = config.path if isinstance(config, Config) else os.path.abspath(config)
        self.folder = os.path.dirname(self.path)
        self.baseline_path = os.path.join(self.folder, BASELINE_NAME)
        self._memory = Memory() if resident else None
        self._extractors = extractors

    @property
    def config(self) -> Config:
        config = self._config
        if config is None or not self._is_pinned:
            text = read_text(self.path)
            if config is None or text != config.text or not all(map(os.path.isdir, config.roots)):
                config = self._config = Config(self.path, text)
                self._memory = self._memory and Memory()
        return config

    def codebase(self, contents: Contents | None = None) -> Codebase:
        """Return a view of the project as it is now, with `contents` laid over it.

        Its keys are paths, absolute or from the config's folder. None stands for a deleted file.
        """
        config = self.config
        unsaved = {self._located(path, config): text for path, text in (contents or {}).items()}
        return Codebase(config, unsaved, self._memory)

    def check(
        self,
        paths: Iterable[str | os.PathLike[str]] | None = None,
        contents: Contents | None = None,
        *,
        edit: bool = False,
        follow: bool = True,
        baseline: bool | str = True,
        progress: Callable[[int, int], None] | None = None,
    ) -> Report:
        """Check the named files and folders, or with no `paths` the whole project.

        `edit` and `follow` are `Codebase.is_edit` and `Codebase.follows_links`. `baseline` says
        whether the baseline file applies, or is the text to use in its place.
        """
        started = time.perf_counter()
        codebase = self.codebase(contents)
        codebase.is_edit = edit
        codebase.follows_links = follow or paths is None
        codebase.progress = progress
        not_checked = [] if paths is None else self._name(codebase, paths)
        report = apply_policy(codebase, *run_rules(codebase, self._extractors))
        report.not_checked = not_checked
        report.is_empty = paths is not None and not codebase.named and not codebase.documents
        if baseline is True:
            baseline = os.path.lexists(self.baseline_path) and read_text(self.baseline_path)
        if baseline is not False:
            from inwards_engine.baseline import accept

            accept(report, baseline, self.baseline_path)
        advise(codebase, report.findings)
        report.duration_ms = (time.perf_counter() - started) * 1000
        return report

    def _located(self, path: str | os.PathLike[str], config: Config) -> str:
        """Return a path as the walk would spell it, though it came through another symlink."""
        homes = [*config.roots, self.folder]
        absolute = as_listed(os.path.normpath(os.path.join(self.folder, path)), homes)
        if any(is_inside(absolute, home) for home in homes):
            return absolute
        real = os.path.realpath(absolute)
        for home in homes:
            if is_inside(real, real_home := os.path.realpath(home)):
                return home + real[len(real_home) :]
        return absolute

    def _name(
        self, codebase: Codebase, paths: Iterable[str | os.PathLike[str]]
    ) -> list[tuple[str, str]]:
        """Tell the codebase which files are named. Return the other paths, with the reason."""
        config, index = codebase.config, codebase.index
        named: dict[str, File] = {}
        not_checked = []
        for path in dict.fromkeys(self._located(path, config) for path in paths):
            is_folder = os.path.isdir(path) or path in index.overlaid
            if not is_folder and codebase.contents.get(path) is None and not os.path.exists(path):
                raise InwardsError(f"{shown_path(path)}: no such file or folder.")
            files = []
            reason = f"is outside the root of {shown_path(config.path)}"
            if is_folder:
                starts = [root for root in config.roots if is_inside(root, path) and root != path]
                starts += [path] if index.root_of(path) else []
                tree = codebase.walk(starts)
                files = tree.files + [folder for folder, _ in tree.unreadable]
                reason = "holds no Python file" if starts else reason
            elif path.endswith(SOURCE_SUFFIXES):
                files = list(filter(None, [index.file_at(path)]))
            elif config.table["diagrams"] and _is_listed_diagram(path, config):
                if any(map(config.is_on, ("INW017", "INW018", "INW019"))):
                    codebase.documents.append(path)
                    continue
                reason = "is a listed diagram, but no diagram rule is on"
            else:
                reason = "is neither Python nor a diagram that the config lists"
            named.update((file.path, file) for file in files)
            if not files:
                not_checked.append((path, f"{reason}, so it was not checked."))
        codebase.named = [named[path] for path in sorted(named)]
        return not_checked


def _is_listed_diagram(path: str, config: Config) -> bool:
    from inwards_engine.diagrams import is_listed

    return bool(is_listed(path, config))
