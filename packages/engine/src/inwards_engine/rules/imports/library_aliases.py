"""Names in the standard library that stand for one and the same object."""

from collections.abc import Iterable, Iterator

from inwards_engine.config.patterns import is_within

_SAME = (
    "builtins.open io.open _io.open",
    "os.path posixpath ntpath genericpath",
    "os posix nt",
    "io _io",
    "datetime _datetime",
    "socket _socket",
    "sqlite3 sqlite3.dbapi2 _sqlite3",
    "random.SystemRandom secrets.SystemRandom",
)


def other_names(entries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each other name of an entry, with the entry: `io.open` for `builtins.open`."""
    for entry in entries:
        for names in map(str.split, _SAME):
            if own := max((n for n in names if is_within(entry, n)), key=len, default=""):
                yield from ((name + entry[len(own) :], entry) for name in names if name != own)
                break
