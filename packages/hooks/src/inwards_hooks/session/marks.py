"""A file's mark: a stamp that tells when it changes, a few lines that tell where it went, and
short hashes of its links, which tell the imports that were added.

Marks decide only what is checked early, what counts as moved and which line is blamed. The gate
checks every file.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from itertools import starmap
from zlib import crc32

from inwards_engine.compare import moves
from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File
from inwards_hooks.session.record import STAMP_WIDTH, stamp_at

_LINE_WIDTH = 6
_LINK_WIDTH = 3
_SAMPLES = 5
_UNSAVED = "-" * STAMP_WIDTH


def marks_of(model: Model, counts_lines: bool) -> dict[str, str]:
    """The run log needs a hash of every line, to count those that a shell command writes."""
    files = model.files
    marks = model.per_file(mark_of, files)
    if counts_lines:
        marks = list(map(" ".join, zip(marks, model.per_file(line_hashes, files), strict=True)))
    return {file.path: mark for file, mark in zip(files, marks, strict=True)}


def mark_of(file: File, model: Model) -> str:
    stamp = (file.path not in model.contents and stamp_at(file.path)) or _UNSAVED
    mark = stamp + model.facts.from_text(_sample_of, file)
    if model.config.has_work_for("INW004") or model.config.has_work_for("INW101"):
        links = model.graph.links_of_files([file])[0]
        return f"{mark} {''.join(starmap(_link_hash, links.items()))}"
    return f"{mark} "


def _sample_of(source: Source) -> str:
    text = "\n" + source.text
    offsets = range(0, len(text), len(text) // _SAMPLES + 1)
    lines = (moves.TELLING_LINE.search(text, offset) for offset in offsets)
    return "".join(_hash_of(line[1]) for line in lines if line)


def sample_in(mark: str) -> set[str]:
    return set(_cut(mark.partition(" ")[0][STAMP_WIDTH:], _LINE_WIDTH))


def added_links(
    model: Model, marks: Mapping[str, str], moved: Mapping[str, str]
) -> Callable[[str, str], bool]:
    """Return a test for the imports that no mark has. `moved` has the new paths and modules."""
    before = {now: was for was, now in moved.items()}

    @cache
    def added_to(module: str) -> set[str]:
        files, targets = model.graph.files_of(module), set()
        for file, links in zip(files, model.graph.links_of_files(files), strict=True):
            mark = marks.get(before.get(file.path, file.path), " ")
            known = set(_cut(mark.split(" ")[1], _LINK_WIDTH))
            for target, kinds in links.items():
                spellings = {target, before.get(target, target)}
                if known.isdisjoint(_link_hash(name, kinds) for name in spellings):
                    targets.add(target)
        return targets

    return lambda importer, target: target in added_to(importer)


def _link_hash(target: str, kinds: int) -> str:
    return f"{crc32(target.encode(errors='replace'), kinds) & 0xFFF:03x}"


def _cut(text: str, width: int) -> list[str]:
    return [text[at : at + width] for at in range(0, len(text), width)]


def lines_of(text: str) -> set[str]:
    """Return all of a text's lines, in the form that a sample holds some."""
    return set(map(_hash_of, moves.lines_of(text)))


def _hash_of(line: str) -> str:
    return f"{crc32(line.encode(errors='replace')) & 0xFFFFFF:06x}"


def line_hashes(file: File, model: Model) -> str:
    return model.facts.from_text(_line_hashes, file)


def _line_hashes(source: Source) -> str:
    from inwards_engine.report.runlog import split_lines

    lines = split_lines(source.text)
    return "".join([f"{crc32(line.encode(errors='replace')) & 0xFFFF:04x}" for line in lines])


def line_hashes_in(mark: str) -> str:
    return "".join(mark.split(" ")[2:])


def count_lines(old: str, new: str) -> tuple[int, int]:
    """Return how many lines are added and removed, given the hashes of both versions."""
    before, after = (Counter(_cut(hashes, 4)) for hashes in (old, new))
    return (after - before).total(), (before - after).total()
