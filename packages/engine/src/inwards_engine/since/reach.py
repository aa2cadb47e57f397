"""Which imports a branch can have changed. The others need no look at the base."""

from __future__ import annotations

from inwards_engine.compare.changes import Changes
from inwards_engine.compare.snapshot import Moves
from inwards_engine.config.patterns import parent_of
from inwards_engine.graph.model import Model


class Reach:
    def __init__(self, today: Model, changes: Changes, moves: Moves) -> None:
        self._today = today
        self._old_names = {new: old for old, new in moves.items()}
        files = list(filter(None, map(today.index.file_at, changes.old)))
        self._changed = {file.module for file in files}
        # What an unchanged import means can change with a package's `__init__.py`, and when a
        # module comes or goes.
        self._inits = {file.module for file in files if file.module == file.package}
        self._shifted = set(self._inits)
        for file in files:
            if changes.new[file.path] is None:
                self._shifted.update((file.module, file.package))
            elif changes.old[file.path] is None:
                self._shifted.add(file.module)

    def old_name(self, module: str) -> str:
        return self._old_names.get(module, module)

    def covers(self, importer: str, target: str) -> bool:
        """Could the base differ in whether one module imports another?"""
        return (
            importer in self._changed or target in self._shifted or parent_of(target) in self._inits
        )

    def has_added(self, base: Model, importer: str, target: str) -> bool:
        """Does one module import another today, in a way that it did not?"""
        if not self.covers(importer, target):
            return False
        was, old_target = self.old_name(importer), self.old_name(target)
        # A module that became a package may import its own parts.
        if was == old_target:
            return False
        earlier = base.graph.links(was)
        kinds = earlier.get(target, 0) | earlier.get(old_target, 0)
        return bool(self._today.graph.links(importer).get(target, 0) & ~kinds)
