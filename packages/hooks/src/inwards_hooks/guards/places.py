"""The files that are not an agent's to change."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property

from inwards_engine.base.folders import cache_folder
from inwards_hooks import settings_files
from inwards_hooks.events import Event
from inwards_hooks.settings_files import STATE_FOLDER

STATE = "the records that Inwards keeps of this session"
BASELINE = "the baseline of accepted violations"
SETTINGS = "the settings that run the Inwards hooks"
CACHE = "the cache from which Inwards checks"
PROGRAM = "the installed Inwards"

ASK_THE_USER = "If that is really needed, stop and ask the user to do it."
_ABOUT_THE_BASELINE = (
    "Fix the violation in the code instead. `inwards baseline` drops fixed entries, follows moves "
    "and resolves a merge conflict. "
)

BASELINE_FILE = "inwards-baseline.json"
_CONFIG_FILE = "pyproject.toml"
_SETTINGS_ENDINGS = tuple(
    f"/{name}" for names in settings_files.IN_PROJECT.values() for name in names
)


class Places:
    def __init__(self, event: Event) -> None:
        self.roots = [comparable(root) for root in (event.project, _worktree(event.cwd)) if root]
        self.project = event.project
        self.known = _known(event.project, event.env)

    def kind_of(self, path: str) -> str | None:
        """Say what an absolute path is, or lies in, if that is protected."""
        for name in dict.fromkeys(map(comparable, (path, os.path.realpath(path)))):
            for place, kind in self._prefixes.items():
                if f"{name}/".startswith(place):
                    return kind
            if (inside := self.within_project(name)) is None:
                continue
            if f"/{STATE_FOLDER}/" in f"{inside}/":
                return STATE
            if inside.endswith(f"/{BASELINE_FILE}"):
                return BASELINE
            if inside.endswith(_SETTINGS_ENDINGS):
                return SETTINGS
        return None

    def reached_by(self, pattern: str, destroys: bool) -> str | None:
        """Match a wildcard, or a folder to be removed, against the protected files."""
        from fnmatch import fnmatchcase

        beside = os.path.join(os.path.dirname(pattern), BASELINE_FILE)
        nearby = {beside: BASELINE} if self.kind_of(beside) else {}
        wanted = comparable(pattern).split("/")
        for place, kind in (self.known | nearby).items():
            parts = comparable(place).split("/")
            if len(wanted) < len(parts) and not (
                destroys and wanted[-1].startswith((".", "plugins", "hooks"))
            ):
                continue
            if all(
                part == glob or (fnmatchcase(part, glob) and (part[:1] != "." or glob[:1] == "."))
                for part, glob in zip(parts, wanted, strict=False)
            ) and os.path.lexists(place):
                return kind
        return None

    def within_project(self, path: str) -> str | None:
        """Return what follows the project's folder in a comparable path, slash first."""
        inside = (path[len(root) :] for root in self.roots if path.startswith(f"{root}/"))
        return next(inside, None)

    def is_config(self, path: str) -> bool:
        names = (self.within_project(comparable(one)) for one in (path, os.path.realpath(path)))
        try:
            is_named_so = any(name and name.endswith(f"/{_CONFIG_FILE}") for name in names)
            return is_named_so or os.path.samefile(path, os.path.join(self.project, _CONFIG_FILE))
        except OSError:
            return False

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        prefixes = {}
        for path, kind in self.known.items():
            prefixes[f"{comparable(path)}/"] = kind
            # It may be a link, and be changed under the name that it leads to.
            if os.path.lexists(path):
                prefixes[f"{comparable(os.path.realpath(path))}/"] = kind
        return prefixes


def _known(project: str, env: Mapping[str, str]) -> dict[str, str]:
    # Copying the environment would take a tenth of a guard's time.
    with_home = env if env.get("HOME") else {**env, "HOME": settings_files.home_folder(env)}
    known = {
        os.path.join(project, STATE_FOLDER): STATE,
        settings_files.state_folder(env): STATE,
        cache_folder(with_home): CACHE,
        os.path.join(project, BASELINE_FILE): BASELINE,
    }
    for host in settings_files.IN_PROJECT:
        known |= dict.fromkeys(settings_files.settings_of(host, project, env), SETTINGS)
    installed = os.path.dirname(os.path.dirname(settings_files.__file__))
    if os.path.basename(installed) == "site-packages":
        for package in ("inwards_engine", "inwards_hooks", "inwards_cli"):
            known[os.path.join(installed, package)] = PROGRAM
    return known


def refusal(shown: str, kind: str) -> str:
    advice = _ABOUT_THE_BASELINE if kind == BASELINE else ""
    return (
        f"Inwards: you may read {shown}, but not change it: it holds {kind}. {advice}{ASK_THE_USER}"
    )


def comparable(path: str) -> str:
    # macOS and Windows ignore case, and elsewhere nobody has a use for `.INWARDS`.
    return os.path.normpath(path).replace(os.sep, "/").lower().rstrip("/")


def _worktree(folder: str) -> str | None:
    """Return the linked worktree that holds a folder; it may lie outside the project."""
    while not os.path.lexists(mark := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return os.path.realpath(folder) if os.path.isfile(mark) else None
