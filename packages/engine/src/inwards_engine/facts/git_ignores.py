"""Which files git ignores, and what that rests on."""

import os
from functools import cached_property

from inwards_engine.base.files import folders_upward, is_inside
from inwards_engine.base.git import GitCall, ignored_among, work_tree_of
from inwards_engine.facts.outside import Outside

_REPOSITORY_FILES = ("--git-path", "index", "--git-path", "info/exclude", "--git-path", "config")


class GitIgnores:
    """One check's view. Git is asked about each path once."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._is_ignored: dict[str, bool] = {}

    def among(self, paths: set[str]) -> set[str]:
        if unknown := paths - self._is_ignored.keys():
            ignored = ignored_among(self._folder, sorted(unknown))
            self._is_ignored.update({path: path in ignored for path in unknown})
        return set(filter(self._is_ignored.get, paths))

    def note_sources(self, paths: set[str], outside: Outside) -> None:
        """Note each file that has a say about some paths, for one who keeps the answer."""
        top = work_tree_of(self._folder)
        for folder in {*folders_upward(self._folder), *_folders_above(paths)}:
            outside.ask(os.path.exists, os.path.join(folder, ".git"))
            if top and is_inside(folder, top):
                outside.watch_setting(os.path.join(folder, ".gitignore"))
        for path in self._settings if top else ():
            outside.watch_setting(path)

    @cached_property
    def _settings(self) -> list[str]:
        calls = [
            GitCall(self._folder, "rev-parse", *_REPOSITORY_FILES),
            GitCall(self._folder, "config", "--path", "core.excludesFile"),
        ]
        named = [line for call in calls for line in os.fsdecode(call.output() or b"").splitlines()]
        home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return [
            *(os.path.join(self._folder, path) for path in named),
            *(os.path.join(home, "git", name) for name in ("config", "ignore")),
            os.path.expanduser("~/.gitconfig"),
        ]


def _folders_above(paths: set[str]) -> set[str]:
    return {above for own in set(map(os.path.dirname, paths)) for above in folders_upward(own)}
