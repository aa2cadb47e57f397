"""Read files such as manifests, and keep what was made of them until they change."""

import os
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from inwards_engine.base.files import read_stamped, stamp_of
from inwards_engine.facts.cache import Cache
from inwards_engine.facts.store import Contents, name_of

Value = TypeVar("Value")
# What was asked of the disk, and the answers. A question is a function and its arguments.
# None is the answer for a file that is too new to tell, or unsaved.
Inputs = dict[tuple[Callable[..., Any], tuple[Any, ...]], Any]


class Outside:
    """One check's view of such files, with unsaved text laid over them."""

    def __init__(self, contents: Contents, cache: Cache) -> None:
        self._contents = contents
        self._cache = cache
        self._answers: Inputs = {}
        self._inputs: Inputs = {}
        self._settled: set[Hashable] = set()

    def kept(self, work: Callable[..., Value], *arguments: Hashable) -> Value:
        """Return `work(self, *arguments)`, kept between checks while what it read stands.

        `work` is a module-level function that reads through this object alone, and returns
        something picklable.
        """
        key, cache = (name_of(work), arguments), self._cache
        kept = cache.outside.get(key)
        if kept is None or not (key in self._settled or self.holds(kept[1])):
            kept = cache.outside[key] = self.tracked(lambda: work(self, *arguments))
            # Parsing a manifest again would take longer than writing the cache.
            cache.work_since_save += len(cache.stamps) + 1
        self._settled.add(key)
        self._inputs |= kept[1]
        value: Value = kept[0]
        return value

    def adopt(self, inputs: Inputs) -> None:
        """Have the present work rest on what another process has asked, and was told."""
        for question, arguments in inputs:
            self.ask(question, *arguments)
        self._inputs |= inputs

    def tracked(self, work: Callable[[], Value]) -> tuple[Value, Inputs]:
        """Return `work()`, and what it rests on."""
        outer, self._inputs = self._inputs, {}
        try:
            return work(), self._inputs
        finally:
            outer |= self._inputs
            self._inputs = outer

    def holds(self, inputs: Inputs) -> bool:
        """Would each question get the same answer now?"""
        return all(
            answer is not None and answer == self.ask(question, *arguments)
            for (question, arguments), answer in inputs.items()
        )

    def ask(self, question: Callable[..., Value], *arguments: Hashable) -> Value:
        """Call a quick module-level function, such as `os.path.isdir`. Later checks ask again."""
        key = (question, arguments)
        if key not in self._answers:
            unsaved = [self._contents] if question in (_stamp, _names_in) else []
            self._answers[key] = question(*unsaved, *arguments)
        answer: Value = self._answers[key]
        self._inputs[key] = answer
        return answer

    def read(self, path: str) -> bytes | None:
        """Return None if there is no such file. Raises OSError if it cannot be read."""
        self.watch(path)
        if path in self._contents:
            content = self._contents[path]
            return content.encode() if isinstance(content, str) else content
        try:
            return read_stamped(path)[0]
        except (FileNotFoundError, NotADirectoryError):
            return None

    def watch(self, path: str) -> None:
        """Note that the work rests on a file, or on which entries a folder has."""
        self.ask(_stamp, path)

    def watch_setting(self, path: str) -> None:
        """The same for a file that only git reads, which is none of the `files`."""
        self.ask(_saved_stamp, path)

    def names_in(self, folder: str, *words: str) -> list[str]:
        """Return the entries of a folder whose names hold one of the words."""
        return self.ask(_names_in, folder, *words)

    def files(self) -> list[str]:
        """Return the files that this check has read or watched, whether or not they exist."""
        paths = (arguments[0] for question, arguments in self._answers if question is _stamp)
        return [path for path in paths if not os.path.isdir(path)]


def _stamp(contents: Contents, path: str) -> object:
    try:
        return None if path in contents else stamp_of(os.stat(path))
    except OSError:
        return "absent"


def _saved_stamp(path: str) -> object:
    return _stamp({}, path)


def _names_in(contents: Contents, folder: str, *words: str) -> list[str]:
    try:
        names = set(os.listdir(folder))
    except OSError:
        names = set()
    for path, content in contents.items():
        parent, name = os.path.split(path)
        if parent == folder:
            (names.discard if content is None else names.add)(name)
    return sorted({name for word in words for name in names if word in name})
