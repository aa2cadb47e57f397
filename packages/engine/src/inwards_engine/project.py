"""The one way through the engine."""

import os
import time
from collections.abc import Iterable

from inwards_engine.base.files import read_text
from inwards_engine.config.config import Config
from inwards_engine.facts.cache import Cache
from inwards_engine.facts.store import Contents, Progress
from inwards_engine.graph.graph import Graph
from inwards_engine.graph.model import Model
from inwards_engine.naming import Path, located, name_files, path_list
from inwards_engine.report.outcome import Report
from inwards_engine.report.policy import advise, apply_policy
from inwards_engine.rules.runner import run_rules
from inwards_engine.syntax import find_loads

BASELINE_NAME = "inwards-baseline.json"


class Project:
    """The code under one config. It may live long: every call sees the files as they are then.

    Given a path, it reads the config again on each call; given a `Config`, it keeps to that one.
    It remembers what it found in unchanged files, and unless `cache` is off, so does the disk.
    A caller who has each edit checked may set `hears_of_edits`. The check of one edit then
    compares only what it reads with the disk, and searches the rest as it last was.
    """

    def __init__(self, config: Path | Config, *, cache: bool = True) -> None:
        self._is_pinned = isinstance(config, Config)
        self._config = config if isinstance(config, Config) else None
        self.path = config.path if isinstance(config, Config) else os.path.abspath(config)
        self.folder = os.path.dirname(self.path)
        self.baseline_path = os.path.join(self.folder, BASELINE_NAME)
        self.hears_of_edits = False
        self._identity = self.path if cache else ""
        self._cache = Cache(self._identity)

    @property
    def config(self) -> Config:
        config = self._config
        if config is None or not self._is_pinned:
            text = read_text(self.path)
            if config is None or text != config.text or not all(map(os.path.isdir, config.roots)):
                config = self._config = Config(self.path, text, self._cache.documents.get(text))
        return config

    def check(
        self,
        paths: Path | Iterable[Path] | None = None,
        contents: Contents | None = None,
        *,
        edit: bool = False,
        follow: bool = True,
        baseline: bool | str = True,
        advice: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """Check the named files and folders, or with no `paths` the whole project.

        `edit` and `follow` are `Model.is_edit` and `Model.follows_links`. `baseline` says
        whether the baseline file applies, or is the text to use in its place. Without `advice`,
        the steps lack what is costly to work out, such as spelling hints.
        """
        started = time.perf_counter()
        model = self.model(contents, is_whole=paths is None)
        model.is_edit, model.follows_links = edit, follow or paths is None
        model.facts.progress = progress
        not_checked = [] if paths is None else name_files(model, path_list(paths))
        is_one_edit = edit and model.named is not None and len(model.named) == 1
        model.facts.trusts_kept = is_one_edit and self.hears_of_edits and self._cache.has_every_file
        report = apply_policy(model, *run_rules(model))
        report.not_checked = not_checked
        report.is_empty = paths is not None and not model.checked and not model.documents
        if baseline is True:
            baseline = os.path.lexists(self.baseline_path) and read_text(self.baseline_path)
        if baseline is not False:
            from inwards_engine.compare.baseline.accepting import accept

            accept(report, baseline, self.baseline_path)
            if advice and paths is None and any(f.code == "INW103" for f in report.findings):
                from inwards_engine.compare.manifests import on_manifests

                report.findings = on_manifests(report.findings, model, written=self.baseline_path)
        if advice:
            report.findings = advise(model, report.findings)
        model.save()
        report.duration_ms = (time.perf_counter() - started) * 1000
        return report

    def copy(self) -> "Project":
        """Return a twin for checks of other text, which would outdate what this one has kept."""
        twin = Project(self.config, cache=False)
        twin._cache = self._cache.copy()
        return twin

    def graph(self, contents: Contents | None = None) -> Graph:
        """Return the whole import graph as it is now, with `contents` laid over the files."""
        model = self.model(contents, is_whole=True)
        model.graph.all_links()
        model.save()
        return model.graph

    def model(self, contents: Contents | None = None, *, is_whole: bool = False) -> Model:
        """Return a view of the project as it is now, with `contents` laid over it.

        Its keys are paths, absolute or from the config's folder. None stands for a deleted file.
        `is_whole` says that all files will be looked at, and so the cache will be needed.
        """
        # The cache also has the config as it was parsed.
        if is_whole and self._cache.roots is None:
            self._cache.load()
        config = self.config
        if self._cache.roots not in (None, config.roots):
            self._cache = Cache(self._identity)
        self._cache.roots = config.roots
        # A made-up config has no text, and must not stand in for an empty file.
        self._cache.documents = {config.text: config.document} if config.text else {}
        unsaved = {located(path, config): text for path, text in (contents or {}).items()}
        return Model(config, unsaved, self._cache, find_loads)
