"""Work something out for each file, and keep it until a file that was read for it changes.

A result also rests on the config and on which modules exist. When either changes, all go.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from inwards_engine.base.files import is_unchanged
from inwards_engine.base.parallel import Job, parallel_map
from inwards_engine.facts.cache import LEAST_NAMES, STATEMENTS, Result
from inwards_engine.facts.store import OUTSIDE, FactStore, RareFact
from inwards_engine.tree.index import File, Index

Work = Callable[[File], Any]
# The name of some work, a file's path, and the result.
_Entry = tuple[str, str, Result]
# What else a job has come by: results of other work, listed folders, and rare facts.
_Byproducts = tuple[list[_Entry], list[str], list[RareFact]]
# So few are done sooner than the cache is loaded and every folder is looked at.
_FEW_FILES = 20


class Results:
    """One check's view of the kept results. `key()` stands for the config."""

    def __init__(self, index: Index, facts: FactStore, key: Callable[[], object]) -> None:
        self._index = index
        self._facts = facts
        self._key = key
        self._has_seen_folders = False
        self._opened: set[str] = set()
        # Results that may not be kept, and so serve this check alone.
        self._passing: dict[str, dict[str, Result]] = {}
        # What has been worked out inside other work, and so perhaps in a worker.
        self._nested: list[_Entry] = []
        self._depth = 0

    def kept(self, name: str) -> dict[str, Result]:
        """Return the results of some work that hold as far as files have been looked at."""
        cache = self._facts.cache
        self._opened.add(name)
        if not self._has_seen_folders:
            self._has_seen_folders = not self._facts.trusts_kept
            if cache.load():
                self._facts.distrust()
            if self._has_seen_folders and not self._index.overlaid:
                self._index.refresh_kept()
        # Unsaved files that come or go make another set of modules.
        if self._index.overlaid:
            return self._passing.setdefault(name, {})
        return cache.results(name, self._key())

    def refresh_all(self, files: Sequence[File]) -> None:
        """Look at the files of a whole walk, and at any others that are kept."""
        facts, cache = self._facts, self._facts.cache
        if facts.is_all_fresh:
            return
        facts.refresh(files)
        for path in cache.stamps.keys() - facts.fresh:
            file = self._index.file_at(path)
            if file and not is_unchanged(path, cache.stamps[path]):
                cache.forget(path, file.module)
        facts.fresh.update([file.module for file in files])
        facts.is_all_fresh = cache.has_every_file = True
        cache.note_swept()

    def over(
        self, files: Sequence[File], works: Mapping[str, Work], meanwhile: Job | None = None
    ) -> list[Result]:
        """Return the first work's result for each file. The others are done in the same pass."""
        wanted = next(iter(works))
        if len(files) <= _FEW_FILES and not (self._has_seen_folders or wanted in self._opened):
            return [self._result_of(works[wanted], file) for file in files]
        kept = self.kept(wanted)
        if not self._facts.is_all_fresh:
            self._facts.refresh(files)
            self._refresh(read for f in files if f.path in kept for read in kept[f.path][1])
            kept = self.kept(wanted)
        passing = self._passing.get(wanted, {})
        found = [kept.get(file.path) or passing.get(file.path) for file in files]
        stale = [file for file, result in zip(files, found, strict=True) if result is None]
        fresh = iter(self._work_out(stale, works, meanwhile) if stale else ())
        return [result or next(fresh) for result in found]

    def _work_out(
        self, files: list[File], works: Mapping[str, Work], meanwhile: Job | None
    ) -> list[Result]:
        facts, listed, rare = self._facts, self._index.newly_listed, self._facts.new_rare_facts

        def job(file: File) -> tuple[list[Result], _Byproducts | None]:
            before = len(self._nested), len(listed), len(rare)
            results = [self._result_of(work, file) for work in works.values()]
            if before == (len(self._nested), len(listed), len(rare)):
                return results, None
            return results, (self._nested[before[0] :], listed[before[1] :], rare[before[2] :])

        self._depth += 1
        try:
            done = parallel_map(job, files, progress=facts.progress, meanwhile=meanwhile)
        finally:
            self._depth -= 1
        entries = [
            (name, file.path, result)
            for file, (results, _) in zip(files, done, strict=True)
            for name, result in zip(works, results, strict=True)
        ]
        if self._depth:
            self._nested += entries
        self._keep(entries, [byproducts for _, byproducts in done if byproducts])
        facts.cache.work_since_save += sum(OUTSIDE not in own[0][1] for own, _ in done)
        return [results[0] for results, _ in done]

    def _result_of(self, work: Work, file: File) -> Result:
        value, reads = self._facts.tracked(work, file)
        # Work that did not ask for the statements may have had the file by other ways.
        if (own := file.path + STATEMENTS) in reads:
            reads.remove(own)
        else:
            reads.add(file.path)
        return value, tuple(reads)

    def _keep(self, entries: list[_Entry], byproducts: list[_Byproducts]) -> None:
        """What a worker has looked at is lost with it, and a later change there must be seen."""
        nested = [entry for own, _, _ in byproducts for entry in own]
        entries = entries + nested
        rare = [fact for _, _, facts in byproducts for fact in facts]
        self._index.refresh([folder for _, folders, _ in byproducts for folder in folders])
        reads: set[str] = {path for _, path, _ in nested}
        self._refresh(reads.union(*[result[1] for _, _, result in entries]))
        for path, name, fact in rare:
            self._facts.cache.rare_facts_of(path)[name] = fact
        kept = {name: self.kept(name) for name in {name for name, _, _ in entries}}
        for name, path, result in entries:
            home = self._passing.setdefault(name, {}) if OUTSIDE in result[1] else kept[name]
            home[path] = result

    def _refresh(self, reads: Iterable[str]) -> None:
        fresh = self._facts.fresh
        files: list[File] = []
        for read in {read.rstrip(STATEMENTS + LEAST_NAMES) for read in set(reads)} - fresh:
            if os.sep in read:
                files += filter(None, [self._index.file_at(read)])
            elif read != OUTSIDE:
                files += self._index.files_of(read)
                fresh.add(read)
        self._facts.refresh(files)
