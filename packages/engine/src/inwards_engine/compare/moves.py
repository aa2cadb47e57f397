"""Which files and top-level names moved, and so what has a new name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set

from inwards_engine.base.files import folders_upward, lenient_text
from inwards_engine.config.patterns import last_of, lineage, parent_of
from inwards_engine.facts.definitions import defined_names
from inwards_engine.tree.index import Index

# A line that can tell a file from others. Shorter ones, such as a closing bracket, are in all.
TELLING_LINE = re.compile(r"\n[ \t]*+([^\r\n]{5,})")
# A line or a name that more files share suggests none of them.
_MAX_SHARERS = 40
# The part of a file's lines that must be in another: any other, and one of the same name.
_SHARE, _NAMESAKE_SHARE = 0.5, 0.2


def lines_of(text: str) -> set[str]:
    return set(TELLING_LINE.findall("\n" + text))


def find_moves(
    gone: Mapping[str, Set[str]],
    came: Collection[str],
    lines_at: Callable[[str], Set[str]],
    stated: Iterable[tuple[str, str]] = (),
) -> dict[str, str]:
    """Map deleted files to the new ones that they became. Paths are absolute.

    `gone` holds each deleted file's lines, or a sample of them, and `lines_at` gives those of a
    new file. A `stated` move stands however much its file was edited. Any other file went to the
    one that holds most of its lines, or else where its neighbours went.
    """
    moves: dict[str, str] = {}
    deleted, added = dict(gone), set(came)

    def take(pairs: Iterable[tuple[str, str]]) -> None:
        for old, new in pairs:
            if old in deleted and new in added:
                moves[old] = new
                del deleted[old]
                added.remove(new)

    take(stated)
    if deleted:
        take(_alike(deleted, added, lines_at))
        take(_along_with(moves, sorted(deleted)))
    return moves


def _alike(
    gone: Mapping[str, Set[str]], came: Iterable[str], lines_at: Callable[[str], Set[str]]
) -> list[tuple[str, str]]:
    """Return the pairs of files that may be one, the likeliest first."""
    suggested: dict[str, list[str]] = {}
    for path, lines in gone.items():
        for clue in (*lines, *_names_of(path)) if lines else ():
            suggested.setdefault(clue, []).append(path)
    pairs = []
    for new in came:
        lines, names = lines_at(new), _names_of(new)
        sharers = (suggested.get(clue, ()) for clue in (*lines, *names))
        for old in {path for paths in sharers if len(paths) <= _MAX_SHARERS for path in paths}:
            share = len(gone[old] & lines) / len(gone[old])
            same_names = len(set(names) & set(_names_of(old)))
            is_namesake = same_names and "__init__" not in names[0]
            if share > _SHARE or (is_namesake and share >= _NAMESAKE_SHARE):
                pairs.append((-share, -same_names, len(lines), old, new))
    return [(old, new) for *_, old, new in sorted(pairs)]


def _names_of(path: str) -> tuple[str, str]:
    """Return a file's name, and that with its folder's."""
    folder, name = os.path.split(path)
    return name, os.path.join(os.path.basename(folder), name)


def _along_with(moves: Mapping[str, str], paths: list[str]) -> Iterator[tuple[str, str]]:
    """Yield where each path would be if it had moved with the files round it."""
    folders = {}
    for old, new in moves.items():
        while old != new and os.path.basename(old) == os.path.basename(new):
            old, new = os.path.dirname(old), os.path.dirname(new)
            folders[old] = new
    for path in paths:
        if folder := next(filter(folders.get, folders_upward(path)), None):
            yield path, folders[folder] + path[len(folder) :]


def moved_modules(moves: Mapping[str, str], index: Index) -> dict[str, str]:
    """Turn the old and new paths of files into the old and new names of modules and packages."""
    files = ((index.file_at(old), index.file_at(new)) for old, new in moves.items())
    names = {
        old.module: new.module
        for old, new in files
        # A stub may move while its module stays.
        if old and new and (old.path.endswith(".py") or not index.files_of(old.module))
        if old.module != new.module
    }
    # A package without an `__init__.py` has no file that could tell of its move.
    for old, new in list(names.items()):
        while last_of(old) == last_of(new):
            old, new = parent_of(old), parent_of(new)
            if not (old and new) or index.files_of(old):
                break
            names.setdefault(old, new)
    return names


def name_move(name: str, old: str, new: str) -> dict[str, str]:
    """Return the entries that tell a comparison of a name that went to another module."""
    return {f"{old}.{name}": f"{new}.{name}", f"{old}:{name}": new}


def moved_names(
    old: Mapping[str, bytes | None],
    new: Mapping[str, bytes | None],
    renames: Mapping[str, str],
    index: Index,
) -> dict[str, str]:
    """Find the definitions that went to another file or got a new name, with most of their lines.

    `old` and `new` hold the files that differ, as they were and are.
    """
    left: dict[str, list[tuple[str, str, bool]]] = {}
    came: list[tuple[str, str, str]] = []
    renamed: dict[str, str] = {}
    for path in sorted(old.keys() - renames.values()):
        new_path = renames.get(path, path)
        was, now = index.file_at(path), index.file_at(new_path)
        if not (was and now and path.endswith(".py")):
            continue
        before, after = lenient_text(old[path]), lenient_text(new[new_path])
        had, has = (set(defined_names(text).split()) for text in (before, after))
        came += [(name, now.module, after) for name in sorted(has - had)]
        for name in had - has:
            left.setdefault(name, []).append((was.module, before, new[new_path] is None))
        for name, new_name in _renamed(had - has, before, has - had, after):
            # The packages round it may pass it on.
            for package in lineage(now.package):
                if not index.find(f"{package}.{name}"):
                    renamed[f"{package}.{name}"] = f"{package}.{new_name}"
            renamed[f"{was.module}.{name}"] = f"{now.module}.{new_name}"
    moves: dict[str, str] = {}
    for name, module, text in came:
        for origin, earlier, is_deleted in left.get(name, [])[:_MAX_SHARERS]:
            definition = _definition(name, earlier)
            # Any two files may have the same `router = Router()` or `log = getLogger(__name__)`.
            is_common = definition.startswith(name) and (is_deleted or "__name__" in definition)
            lines, later = lines_of(definition), lines_of(_definition(name, text))
            if lines and not is_common and len(lines & later) >= _SHARE * len(lines):
                moves = name_move(name, origin, module) | moves
    return renamed | moves


def _renamed(
    lost: Set[str], before: str, gained: Set[str], after: str
) -> Iterator[tuple[str, str]]:
    """Pair the names that one file has lost with those that it has gained."""
    if not (lost and gained) or min(len(lost), len(gained)) > _MAX_SHARERS:
        return

    def lines(name: str, text: str) -> set[str]:
        return lines_of(_definition(name, text).replace(name, "<name>"))

    later = {name: lines(name, after) for name in sorted(gained)}
    for name in lost:
        own = lines(name, before)
        shared, heir = max((len(own & theirs), heir) for heir, theirs in later.items())
        if shared > _SHARE * len(own):
            yield name, heir


def _definition(name: str, text: str) -> str:
    """Return a name's lines, up to the next that starts with a word or a decorator."""
    start = rf"(?m)^(?:class |def |async def |type )?{re.escape(name)}\b.*"
    found = re.search(rf"{start}(?:\n(?![\w@#]).*)*", text)
    return found[0] if found else ""
