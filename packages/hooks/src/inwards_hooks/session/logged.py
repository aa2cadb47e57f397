"""What the run log is told of a tool call."""

from collections.abc import Iterator

from inwards_engine.base.files import is_inside
from inwards_engine.compare.moves import moved_modules
from inwards_engine.config.patterns import lineage
from inwards_engine.report import runlog
from inwards_hooks.session import marks
from inwards_hooks.session.review import Review


def run_of(review: Review) -> runlog.Run:
    found = review.all(lambda verdict: verdict.new + verdict.old)
    files, deleted, fallout, carried = {finding.path for finding in found}, [], [], []
    for changes, verdict in review.verdicts:
        moves, index = {**review.session.journal.moves, **verdict.moves}, verdict.model.index
        gone = {path for path, seen in changes.edited.items() if not seen.stamp}
        files.update(changes.edited.keys() - gone)
        deleted += sorted(gone - moves.keys())
        lost = {file.module for file in map(index.file_at, gone) if file}
        new, old = ([f for f in own if f.is_error] for own in (verdict.new, verdict.old))
        fallout += [f for f in new if not lost.isdisjoint(lineage(f.imported))]
        moved = set(moved_modules(moves, index).values())
        carried += [f for f in old if not moved.isdisjoint([f.module, *lineage(f.imported)])]
    lines = _of_command(review) if review.session.event.may_write_any else _of_edits(review, files)
    suppressed = len(review.all(lambda verdict: verdict.suppressed))
    rejected = review.all(lambda verdict: verdict.rejected)
    return runlog.Run(
        sorted(files), list(lines), found, suppressed, rejected, deleted, fallout, carried
    )


def _of_edits(review: Review, files: set[str]) -> Iterator[tuple[str, int, int]]:
    for change in review.session.event.changes:
        if path := next(filter(files.__contains__, review.session.spellings(change.path)), None):
            counts = [runlog.count_lines(old, new) for old, new in change.texts()]
            yield path, sum(added for added, _ in counts), sum(removed for _, removed in counts)


def _of_command(review: Review) -> Iterator[tuple[str, int, int]]:
    """What git checks out, and a copy of the project, are no writing."""
    seen = review.session.journal.seen
    for changes, verdict in review.verdicts:
        origin, earlier = changes.origin, review.session.journal.moves
        sources = {new: earlier.get(old, old) for old, new in verdict.moves.items()}
        for path, now in sorted(changes.edited.items()) if not origin.tips else ():
            if now.stamp and not any(is_inside(path, copy) for copy in origin.copies):
                source = sources.get(path, path)
                mark = changes.part.marks.get(source, "")
                before = seen[source].lines if source in seen else marks.line_hashes_in(mark)
                yield path, *marks.count_lines(before, now.lines)
