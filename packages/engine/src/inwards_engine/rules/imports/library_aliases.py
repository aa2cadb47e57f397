"""The other names under which the standard library offers what an entry denies."""

from collections.abc import Iterable, Iterator

from inwards_engine.config.patterns import is_within, top_of

_SAME_OBJECT = ("builtins.open io.open _io.open", "random.SystemRandom secrets.SystemRandom")
# By name, its others. This holds one way only: who denies `ntpath` wants `os.path` used instead.
_OTHERS = {
    **{name: names for names in map(str.split, _SAME_OBJECT) for name in names},
    "os.path": ["posixpath", "ntpath", "genericpath"],
    "os": ["posix", "nt"],
    "io": ["_io"],
    "datetime": ["_datetime"],
    "socket": ["_socket"],
    "sqlite3": ["sqlite3.dbapi2", "_sqlite3"],
}
_TOPS = frozenset(map(top_of, _OTHERS))


def other_names(entries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each other name of an entry, with the entry: `io.open` for `builtins.open`."""
    for entry in entries:
        names = _OTHERS if top_of(entry) in _TOPS else ()
        if own := max((name for name in names if is_within(entry, name)), key=len, default=""):
            yield from ((name + entry[len(own) :], entry) for name in _OTHERS[own] if name != own)
