"""What is kept between checks: in memory while a process lives, and in the user's cache folder.

Invariants: every kept result agrees with the kept facts and listings, once those in `changed`
are dropped; and a cache file that is damaged, read-only or missing changes only the time.
"""

import _pickle  # The Python half of `pickle` is slow to import, and not needed.
import os
import sys
import time
from collections.abc import Iterable
from functools import cache
from typing import Any
from zlib import crc32

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import Stamp, write_atomically
from inwards_engine.base.folders import cache_folder
from inwards_engine.base.version import __version__
from inwards_engine.tree.listings import Listings

# A result, and what was read for it: paths, and modules for their names. A file's own results
# rest on its statements without saying so.
Result = tuple[Any, tuple[str, ...]]
# Among the reads, after a module's name: only its import statements, wherever they stand. After a
# path: all its facts but the names.
STATEMENTS = ":"
# After a module's name: only that it keeps the names that it has.
LEAST_NAMES = "+"
# Before a word: which files define it or have it in an import. Alone: the same of any word.
MENTIONS = "?"

_SUFFIX = ".facts"
_MAX_AGE_SECONDS = 30 * 24 * 3600
_MAX_TOTAL_BYTES = 500 * 2**20
_MAX_FILES = 500
_FEW_ENTRIES = 200
# Writing the cache takes as long as redoing one file in this many.
_FILES_PER_SAVED_ONE = 50
_SECONDS_PER_FILE = 0.0002


class Cache:
    """One project's. With an empty `identity` nothing is read from disk or written to it.

    The `roots` give modules their names, on which facts rest. Until they are known, `load` takes
    those of the file.
    """

    def __init__(self, identity: str = "", roots: list[str] | None = None) -> None:
        self.roots = roots
        # A config's text and what the TOML parser made of it, which is slow to import.
        self.documents: dict[str, dict[str, Any]] = {}
        # A user without a home folder has no place for the file.
        self._identity = identity if identity and os.path.isabs(cache_folder()) else ""
        self._is_loaded = not self._identity
        self.listings = Listings()
        # By path: the stamp of a file as it was read, and its `FileFacts`, marshalled.
        self.stamps: dict[str, Stamp | None] = {}
        self.facts: dict[str, bytes] = {}
        # Has this process looked at all files, and forgotten none since?
        self.has_every_file = False
        # By path, then by the name of the function that read it. See `FactStore.from_text`.
        # They stay pickled until they are asked for, since loading one imports its class.
        self.rare_facts: dict[str, dict[str, Any] | bytes] = {}
        # What was made of other files, and how those stood. See `Outside.kept`.
        self.outside: dict[object, tuple[Any, dict[Any, Any]]] = {}
        # By the name of what works them out, then by path. They rest on `_key` and the listings.
        self._results: dict[str, dict[str, Result]] = {}
        self._key: object = None
        self._listing_changes = 0
        # By work: the paths and modules whose readers are yet to be dropped from its results.
        self._changed: dict[str, set[str]] = {}
        self._swept_size = 0
        # In files, or what takes as long.
        self.work_since_save = 0.0
        # Stands for the latest check, and the paths and modules that it had unsaved text for.
        self.user = object()
        self.overlaid: dict[str, str] = {}

    def copy(self, with_results: bool = True) -> "Cache":
        """Return a cache in memory that starts out like this one."""
        twin = Cache(roots=self.roots)
        if with_results:
            twin._results = {name: dict(kept) for name, kept in self._settled().items()}
        twin._key, twin._listing_changes = self._key, self._listing_changes
        twin.listings, twin.stamps, twin.facts = self.listings, dict(self.stamps), dict(self.facts)
        twin.outside = dict(self.outside)
        twin.note_swept()
        return twin

    def forget(self, path: str, *module: str) -> None:
        self.has_every_file = False
        self.stamps.pop(path, None)
        self.facts.pop(path, None)
        self.rare_facts.pop(path, None)
        self.note_change(*every_read_of(path, *module))

    def rare_facts_of(self, path: str) -> dict[str, Any]:
        kept = self.rare_facts.get(path, {})
        own: dict[str, Any] = _pickle.loads(kept) if isinstance(kept, bytes) else kept
        self.rare_facts[path] = own
        return own

    def mentioning(self, word: str, paths: Iterable[str]) -> list[str]:
        """Return at least those of some paths whose names or statements hold a word."""
        packed, wanted = self.facts, word.encode()
        # `in` is slower, as it first tries to read its operand as the number of one byte.
        return [path for path in paths if packed[path].find(wanted) >= 0]

    def sweep(self) -> None:
        """Drop what has left the disk, each time that the cache has doubled.

        A whole check does that anyway, but a process may only ever be asked about single files.
        """
        if len(self.stamps) + len(self.listings.stamps) > 2 * self._swept_size + _FEW_ENTRIES:
            self.listings.refresh(list(self.listings.stamps))
            for path in [path for path in self.stamps if not os.path.exists(path)]:
                self.forget(path)
            self.note_swept()

    def note_swept(self) -> None:
        self._swept_size = len(self.stamps) + len(self.listings.stamps)

    def note_work(self, seconds: float) -> None:
        self.work_since_save += seconds / _SECONDS_PER_FILE

    def note_change(self, *reads: str) -> None:
        for name in list(self._results):
            changed = self._changed.setdefault(name, set())
            changed.update(reads)
            if len(changed) > len(self.stamps) + _FEW_ENTRIES:
                self.results(name, self._key)

    def results(self, name: str, key: object) -> dict[str, Result]:
        """Return the results of some work that still hold. `key` stands for the config."""
        if key != self._key or self._listing_changes != self.listings.changes:
            self._results, self._changed = {}, {}
            self._key, self._listing_changes = key, self.listings.changes
        kept = self._results.setdefault(name, {})
        if changed := self._changed.pop(name, None):
            is_spared = changed.isdisjoint
            readers = [path for path, (_, reads) in kept.items() if reads and not is_spared(reads)]
            edited = [
                read.removesuffix(STATEMENTS) for read in changed if read.endswith(STATEMENTS)
            ]
            for path in readers + edited:
                kept.pop(path, None)
        return kept

    def _settled(self) -> dict[str, dict[str, Result]]:
        return {name: self.results(name, self._key) for name in list(self._results)}

    def load(self) -> bool:
        """Take in the cache file, once. Tell whether that brought anything."""
        if self._is_loaded:
            return False
        self._is_loaded = True
        try:
            with open(self._path(), "rb", buffering=0) as file:
                # Loading a pickle runs what it says, so it must be this user's own. On Windows,
                # `cache_folder` sees to that.
                if hasattr(os, "geteuid") and os.fstat(file.fileno()).st_uid != os.geteuid():
                    return False
                seal, body = file.read(4), file.read()
        except OSError:
            return False
        if seal != _seal(body, self._identity):
            return False
        (roots, documents), (folder_stamps, listings), per_file, kept = _pickle.loads(body)
        if self.roots not in (None, roots):
            return False
        self.roots, self.documents = roots, self.documents or documents
        stamps, facts, self.rare_facts = per_file
        self._results, self._key, self.outside = kept
        # The file's own records win, since its results rest on them.
        self.listings.stamps |= folder_stamps
        self.listings.packed |= listings
        self.stamps |= stamps
        self.facts |= facts
        self._listing_changes = self.listings.changes
        self.note_swept()
        return True

    def save(self) -> None:
        """Write the cache file, if that spares the next process more time than it takes."""
        is_worth_it = self.work_since_save * _FILES_PER_SAVED_ONE > len(self.stamps)
        if not (self._identity and self._is_loaded and is_worth_it):
            return
        self.work_since_save = 0
        rare_facts = {
            path: own if isinstance(own, bytes) else _pickle.dumps(own, -1)
            for path, own in self.rare_facts.items()
        }
        state = (
            (self.roots, self.documents),
            (self.listings.stamps, self.listings.packed),
            (self.stamps, self.facts, rare_facts),
            (self._settled(), self._key, self.outside),
        )
        body, path = _pickle.dumps(state, -1), self._path()
        try:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            if not os.path.exists(path):
                _prune(os.path.dirname(path))
            write_atomically(path, _seal(body, self._identity) + body, 0o600)
        except (OSError, InwardsError):
            pass

    def _path(self) -> str:
        name = "".join(f"{crc32(os.fsencode(part)):08x}" for part in (self._identity, _build()))
        return os.path.join(cache_folder(), name + _SUFFIX)


def every_read_of(*names: str) -> list[str]:
    """Return each way in which a path or a module can stand among the reads."""
    return [name + part for name in names for part in ("", STATEMENTS, LEAST_NAMES)]


def _seal(body: bytes, identity: str) -> bytes:
    return crc32(body, crc32(os.fsencode(identity + _build()))).to_bytes(4, "big")


@cache
def _build() -> str:
    """Return a text that differs for any other engine code or Python."""
    paths = [__file__]
    # An installer writes every file anew, but in a checkout any one of them may be edited.
    if "site-packages" not in __file__:
        folders = os.walk(os.path.dirname(os.path.dirname(__file__)))
        paths = [os.path.join(f, n) for f, _, names in folders for n in names if n.endswith(".py")]
    # An installer may also set the mtime, and a new file may get an old inode.
    stamps = sorted((status.st_ctime_ns, status.st_ino) for status in map(os.stat, paths))
    return f"{__version__} {sys.version} {__file__} {stamps}"


def _prune(folder: str) -> None:
    """Delete what was written long ago, and the oldest files past the limits."""
    entries = (entry for entry in os.scandir(folder) if _SUFFIX in entry.name)
    files = sorted(((e.stat().st_mtime, e.stat().st_size, e.path) for e in entries), reverse=True)
    total = 0
    for count, (written, size, path) in enumerate(files, 1):
        total += size
        is_old = time.time() - written > _MAX_AGE_SECONDS
        if is_old or total > _MAX_TOTAL_BYTES or count >= _MAX_FILES:
            os.unlink(path)
