"""Results about one file that may rest on others, and are kept until any of those changes."""

from __future__ import annotations

from inwards_engine.syntax.program import Program, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from inwards_engine.codebase import Codebase
    from inwards_engine.findings import Finding
    from inwards_engine.index import File
    from inwards_engine.scan.source import Source


class FileFact:
    """An extractor made of `read(source, program)`, whose result is picklable and holds no node.

    List its `extractors` in a rule's `EXTRACTORS`, so that a whole check runs it in the workers.
    """

    __slots__ = ("_read", "extractors")

    def __init__(self, read: Callable[[Source, Program], Any]) -> None:
        self._read = read
        self.extractors = (self, digest)

    def __call__(self, source: Source, codebase: Codebase) -> list[Any] | None:
        program = codebase.shared(Program)
        result, reads = program.tracked(lambda: self._read(source, program))
        return [result, reads] if result or reads else None

    def over(self, codebase: Codebase, files: Sequence[File]) -> list[Any]:
        """Return the results for some files, without those that are empty."""
        program = codebase.shared(Program)
        results = []
        for file, facts in zip(files, codebase.gather(files, *self.extractors), strict=True):
            if kept := facts[self]:
                if not program.still_holds(kept[1]):
                    # In place, since a resident project holds this very list.
                    kept[:] = self(codebase.source(file), codebase) or (None, {})
                if kept[0]:
                    results.append(kept[0])
        return results


class FileRule:
    """A rule that judges one file at a time, and may read others to do so."""

    __slots__ = ("_fact", "extractors")

    def __init__(self, code: str, check: Callable[[Source, Program], Iterable[Finding]]) -> None:
        def findings(source: Source, program: Program) -> list[Finding]:
            is_on = program.codebase.config.switches[code].reports_in(source.module)
            return list(check(source, program)) if is_on else []

        self._fact = FileFact(findings)
        self.extractors = self._fact.extractors

    def check(self, codebase: Codebase) -> Iterator[Finding]:
        for findings in self._fact.over(codebase, codebase.checked):
            yield from findings
