"""How the work tree differs from a commit."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import lenient_text, read_stamped
from inwards_engine.compare.moves import find_moves, lines_of, moved_modules, moved_names
from inwards_engine.compare.repository import Repository
from inwards_engine.tree.index import Index
from inwards_engine.tree.listings import SOURCE_SUFFIXES

_ABSENT, _FILE, _SYMLINK, _SUBMODULE = "000000", "100", "120000", "160000"


class Changes:
    """The files that differ from a commit. Paths are absolute.

    `old` holds each differing file as it was, or None if it is new. As the `contents` of a
    check, it shows the project at that commit. `new` holds the same files as they are.
    """

    def __init__(self, commit: str) -> None:
        self.commit = commit
        self.old: dict[str, bytes | None] = {}
        self.new: dict[str, bytes | None] = {}
        # Where git's index has a file's old text under a new name, as it does after `git mv`.
        self.staged: dict[str, str] = {}

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new path of each Python file that moved, whether or not the move is staged."""
        sources = [path for path in self.old if path.endswith(SOURCE_SUFFIXES)]
        came = [path for path in sources if self.old[path] is None]
        gone = {p: _lines_in(self.old[p]) for p in sources if came and self.new[p] is None}
        return find_moves(gone, came, lambda path: _lines_in(self.new[path]), self.staged.items())

    def new_names(self, index: Index) -> dict[str, str]:
        """Return the new name of each module and top-level name that moved, by the old."""
        names = moved_names(self.old, self.new, self.renames, index)
        return names | moved_modules(self.renames, index)

    def added_lines(self, path: str) -> set[int]:
        """Return the numbers of a file's lines that are new or changed."""
        from difflib import SequenceMatcher

        was = next((old for old, new in self.renames.items() if new == path), path)
        old, new = ((data or b"").splitlines() for data in (self.old.get(was), self.new.get(path)))
        steps = SequenceMatcher(None, old, new).get_opcodes()
        return {n + 1 for kind, _, _, *span in steps if kind != "equal" for n in range(*span)}

    def note(self, path: str, old: bytes | None) -> None:
        """Add a file, unless it still is as it was."""
        try:
            new = read_stamped(path)[0]
        except FileNotFoundError:
            new = None
        except OSError:
            new = b""  # the check reports it
        # A checkout may have converted the line ends.
        if (old and old.replace(b"\r\n", b"\n")) != (new and new.replace(b"\r\n", b"\n")):
            self.old[path], self.new[path] = old, new


def _lines_in(data: bytes | None) -> set[str]:
    return lines_of(lenient_text(data))


class Base:
    """A commit that the work tree is compared with. Its methods raise InwardsError if git fails.

    Git starts on the comparison at once, and it is made once for all projects in the repository.
    """

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self._diff_call = repository.start_diff(commit)
        self._index_call = repository.start("ls-files", "-z", "-v", "--stage")
        # The commit's entries by name, each starting with mode and id, and those that may differ.
        self._entries: dict[str, str] = {}
        self._doubtful: set[str] = set()
        # The name of each file that the index adds, by its blob.
        self._added: dict[str, str] = {}
        self._is_read = False
        self._blobs: dict[str, bytes | None] = {}

    def wait(self) -> None:
        """Let git finish, so that no process is left behind."""
        self._index_call.output()
        self._diff_call.output()

    def may_differ(self, path: str) -> bool:
        """Tell without reading it whether a file could be other than the commit has it."""
        self._read()
        name = self.repository.name_of(path)
        if name in self._entries:
            return name in self._doubtful or not self._entries[name].startswith(_FILE)
        return os.path.lexists(path)

    def changes(self, paths: Iterable[str], folders: Iterable[str] = ("",)) -> Changes:
        """Compare `paths`, and the Python files that are gone from `folders`, with the commit.

        A file that the commit lacks is new, even if git ignores it.
        """
        self._read()
        repository, entries, doubtful = self.repository, self._entries, self._doubtful
        inside = tuple(os.path.join(folder, "") for folder in folders)
        changes = Changes(self.commit)
        blobs: dict[str, str] = {}
        nested: dict[str, list[str]] = {}
        for path in {*paths, *(path for path in self.deleted if path.startswith(inside))}:
            name = holder = repository.name_of(path)
            if not name or (name not in doubtful and entries.get(name, "").startswith(_FILE)):
                continue
            while holder and holder not in entries:
                holder = holder.rpartition("/")[0]
            if entries.get(holder, "").startswith(_SYMLINK) and holder not in doubtful:
                name = holder = shown_path(os.path.realpath(path), os.path.realpath(repository.top))
                if name.startswith("../") or os.path.isdir(path):
                    continue  # only files have a past, and only those in here
            entry = entries.get(holder, "")
            if entry.startswith(_SUBMODULE):
                nested.setdefault(holder, []).append(path)
            elif entry and holder == name:
                blobs[path] = entry.split()[1]
            else:
                changes.note(path, None)
        self._fetch(set(blobs.values()))
        for path, blob in blobs.items():
            if (old := self._blobs[blob]) is None:
                raise InwardsError(
                    f"{shown_path(path)}: git has not fetched this file as it was at "
                    f"{self.commit[:12]}. Fetch that commit in full, without a blob filter."
                )
            changes.note(path, old)
            if old and blob in self._added:  # Any two empty files have one blob.
                changes.staged[path] = repository.path_of(self._added[blob])
        for folder, inner in nested.items():
            submodule = Repository(repository.path_of(folder))
            within = Base(submodule, entries[folder].split()[1]).changes(inner)
            changes.old |= within.old
            changes.new |= within.new
        return changes

    def changed_paths(self) -> list[str]:
        """Return every file or submodule that differs, of any type, unless git ignores it."""
        self._read()
        repository = self.repository
        call = repository.start("ls-files", "-z", "--others", "--exclude-standard")
        untracked = os.fsdecode(repository.output_of(call)).split("\0")[:-1]
        paths = {repository.path_of(name) for name in self._doubtful.union(untracked)}
        folders = set(filter(os.path.isdir, paths))
        return sorted(folders.union(self.changes(paths - folders).old))

    def _fetch(self, blobs: set[str]) -> None:
        if missing := blobs - self._blobs.keys():
            # A second project has come to ask, so one process reads for all that may follow.
            for name in self._doubtful if self._blobs else ():
                if name.endswith(SOURCE_SUFFIXES) and name in self._entries:
                    missing.add(self._entries[name].split()[1])
            self._blobs.update(zip(missing, self.repository.blobs(list(missing)), strict=True))

    @cached_property
    def deleted(self) -> list[str]:
        """The commit's Python files that the work tree lacks."""
        self._read()
        names = (name for name in self._doubtful if name.endswith(SOURCE_SUFFIXES))
        return [path for path in map(self.repository.path_of, names) if not os.path.lexists(path)]

    def _read(self) -> None:
        if self._is_read:
            return
        self.wait()
        repository, entries, doubtful = self.repository, self._entries, self._doubtful
        for row in os.fsdecode(repository.output_of(self._index_call)).split("\0")[:-1]:
            entry, _, name = row.partition("\t")
            entries[name] = entry[2:]
            # Git is told to assume that such a file is unchanged, and we are not.
            if entry[0] != "H" and os.path.lexists(repository.path_of(name)):
                doubtful.add(name)
        fields = os.fsdecode(repository.output_of(self._diff_call)).split("\0")
        for row, name in zip(fields[::2], fields[1::2], strict=False):
            mode, _, blob, *_ = row[1:].split()
            doubtful.add(name)
            if mode == _ABSENT:
                if added := entries.pop(name, None):
                    self._added[added.split()[1]] = name
            else:
                entries[name] = f"{mode} {blob}"
                if mode == _SYMLINK and self._links_as(repository.path_of(name), blob):
                    doubtful.discard(name)
        self._is_read = True

    def _links_as(self, path: str, blob: str) -> bool:
        if not os.path.islink(path):
            return False
        return self.repository.blobs([blob]) == [os.fsencode(os.readlink(path))]
