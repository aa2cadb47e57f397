"""One check's access to the files: their facts and text, and a note of who has read what."""

import marshal
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from inwards_engine.base.files import Stamp, is_unchanged, read_stamped
from inwards_engine.base.parallel import parallel_map
from inwards_engine.facts.cache import LEAST_NAMES, MENTIONS, STATEMENTS, Cache, every_read_of
from inwards_engine.facts.decoding import UndecodableError, decode
from inwards_engine.facts.record import FileFacts, FindLoads, Statement, facts_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import normalised
from inwards_engine.tree.index import File

# Unsaved text by path. None stands for a deleted file.
Contents = Mapping[str, str | bytes | None]
# A path, the name of a function, and what that made of the file's text.
RareFact = tuple[str, str, object]
Progress = Callable[[int, int], None]

# Among the reads: something outside the roots, of whose changes nothing tells.
OUTSIDE = ""
UNREADABLE = "unreadable"
_RECENT_SOURCES = 200

Key = TypeVar("Key", bound=Hashable)
Given = TypeVar("Given")
Value = TypeVar("Value")


class FactStore:
    """Each file is compared with the disk once, when it is first asked about.

    `reads` gathers what has been asked about, so that a result can be kept while those stand.
    """

    def __init__(self, cache: Cache, contents: Contents, find_loads: FindLoads) -> None:
        self.reads: set[str] = set()
        self.progress: Progress | None = None
        # The paths and modules that have been compared with the disk, and whether that is all.
        self.fresh: set[str] = set()
        self.is_all_fresh = False
        # Files and folders that this check does not read are taken to be as they last were.
        self.trusts_kept = False
        self.new_rare_facts: list[RareFact] = []
        self._cache = cache
        self._contents = contents
        self._find_loads = find_loads
        self._facts: dict[str, FileFacts] = {}
        self._sources: dict[str, Source] = {}
        self._user = cache.user = object()
        while cache.overlaid:
            cache.forget(*cache.overlaid.popitem())
        cache.sweep()

    @property
    def cache(self) -> Cache:
        """Once a later check has begun, this one goes on with a copy, as their views may differ."""
        if self._cache.user is not self._user:
            self._cache = self._cache.copy()
            self._user = self._cache.user
            self.distrust()
        return self._cache

    def distrust(self) -> None:
        """Have each file compared with the disk again."""
        self.fresh.clear()
        self.is_all_fresh = False

    def of(self, file: File) -> FileFacts:
        self.reads.add(file.path)
        return self._facts.get(file.path) or self._load(file)

    def imports_of(self, file: File) -> FileFacts:
        """Return the facts to one who does not look at `names`. Most edits change no others."""
        self.reads.add(file.path + STATEMENTS)
        return self._facts.get(file.path) or self._load(file)

    def names_of(self, file: File) -> FileFacts:
        """Return the facts to one who looks only at `names` and the text of the `statements`.

        Most edits change neither, and then that reader's result is kept.
        """
        self.reads.add(file.module)
        return self._facts.get(file.path) or self._load(file)

    def statements_of(self, file: File) -> list[Statement]:
        """Like `names_of`, for one who does not look at the names either."""
        self.reads.add(file.module + STATEMENTS)
        return (self._facts.get(file.path) or self._load(file)).statements

    def least_names_of(self, file: File) -> str:
        """Return the names to one whose result would stand if the file got more of them."""
        self.reads.add(file.module + LEAST_NAMES)
        return (self._facts.get(file.path) or self._load(file)).names

    def source(self, file: File) -> Source:
        self.reads.add(file.path)
        source = self._sources.pop(file.path, None)
        if source is None:
            self.refresh([file])
            source = self.read(file)[0]
            if len(self._sources) >= _RECENT_SOURCES:
                del self._sources[next(iter(self._sources))]
        self._sources[file.path] = source
        return source

    def from_text(self, read: Callable[..., Value], file: File, *arguments: str) -> Value:
        """Return a fact that few files are asked for, and keep it while the file is unchanged.

        `read(source, *arguments)` is a module-level function that looks at nothing else, and
        returns something picklable.
        """
        self.reads.add(file.path)
        self.refresh([file])
        kept, name = self.cache.rare_facts_of(file.path), " ".join([name_of(read), *arguments])
        if name not in kept:
            kept[name] = read(self.source(file), *arguments)
            self.new_rare_facts.append((file.path, name, kept[name]))
        value: Value = kept[name]
        return value

    def importing(self, word: str, files: Sequence[File]) -> list[File]:
        """Return at least those files that have a word after the `import` of a statement."""
        # In a packed record a zero byte follows each statement's text, in the number of its line.
        search = re.compile(rb"import\b[^\0]*" + re.escape(word.encode())).search
        self.refresh(files)
        packed = self.cache.facts
        return [file for file in files if search(packed[file.path])]

    def tracked(self, work: Callable[[Given], Value], given: Given) -> tuple[Value, set[str]]:
        """Return `work(given)`, and what was read for it."""
        outer, self.reads = self.reads, set()
        try:
            return work(given), self.reads
        finally:
            self.reads = outer

    def memo(self, work: Callable[[Key], Value]) -> Callable[[Key], Value]:
        """Remember the answers of a function that reads files, and note its reads on each call."""
        known: dict[Key, tuple[Value, set[str]]] = {}

        def remembered(key: Key) -> Value:
            value, reads = known.get(key) or known.setdefault(key, self.tracked(work, key))
            self.reads |= reads
            return value

        return remembered

    def refresh(self, files: Iterable[File]) -> None:
        """Bring the facts of some files up to date, on every core."""
        cache, contents = self.cache, self._contents
        stamps = cache.stamps
        unseen = [file for file in files if file.path not in self.fresh]
        if not unseen:
            return
        stale = [
            file
            for file in unseen
            if not (stamp := stamps.get(file.path))
            or file.path in contents
            or not is_unchanged(file.path, stamp)
        ]
        scanned = parallel_map(self._scan, stale, progress=self.progress)
        changes: list[str] = []
        for file, (stamp, packed) in zip(stale, scanned, strict=True):
            cache.rare_facts.pop(file.path, None)
            changes += _changes(file, cache.facts.get(file.path), packed)
            stamps[file.path], cache.facts[file.path] = stamp, packed
            cache.work_since_save += stamp is not None
            if file.path in contents:
                cache.overlaid[file.path] = file.module
        if changes:
            cache.note_change(*changes)
        self.fresh.update([file.path for file in unseen])

    def _load(self, file: File) -> FileFacts:
        cache = self.cache
        if file.path not in self.fresh:
            self.refresh([file])
        facts = self._facts[file.path] = _unpacked(cache.facts[file.path])
        return facts

    def _scan(self, file: File) -> tuple[Stamp | None, bytes]:
        source, stamp = self.read(file)
        return stamp, marshal.dumps(tuple(facts_of(source, self._find_loads)))

    def read(self, file: File) -> tuple[Source, Stamp | None]:
        """Read a file's text as it is now, without its facts and with no note of it."""
        stamp, text, fault = None, "", None
        try:
            content = self._contents.get(file.path)
            if content is None:
                content, stamp = read_stamped(file.path)
            text = decode(content)
        except UndecodableError as error:
            fault = (error.args[0], error.args[1])
        except OSError as error:
            fault = (UNREADABLE, error.strerror or str(error))
        return Source(file.path, file.module, file.package, text, fault), stamp


def name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _unpacked(packed: bytes) -> FileFacts:
    return FileFacts._make(marshal.loads(packed))


def _changes(file: File, old: bytes | None, new: bytes) -> list[str]:
    """Return the reads that an edit of a file outdates."""
    path, module = file.path, file.module
    if old is None:
        return [*every_read_of(path, module), MENTIONS]
    was, now = _unpacked(old), _unpacked(new)
    changes = [path] if was._replace(names=now.names) == now else [path, path + STATEMENTS]
    had, has = set(was.names.split()), set(now.names.split())
    before, after = _without_lines(was), _without_lines(now)
    if before != after:
        changes += [module, module + STATEMENTS]
    if had != has:
        changes += [module] if has > had else [module, module + LEAST_NAMES]
    differing = " ".join([*had ^ has, *(text for text, _, _ in set(before) ^ set(after))])
    return changes + [MENTIONS + word for word in re.findall(r"\w+", normalised(differing))]


def _without_lines(facts: FileFacts) -> list[tuple[str, int, int]]:
    return [(text, column, kind) for text, _, column, kind in facts.statements]
