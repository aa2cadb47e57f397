"""What a rule reports, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from inwards_engine.base.place import Place

ERROR = "error"
WARNING = "warning"

# What a finding stands for.
LINE = "line"
PACKAGE = "package"
SYMLINK = "symlink"
PROJECT = "project"

# An importer and what it imports, as modules or as the groups that a graph is made of.
Link = tuple[str, str]
# What a finding is known by from one check to the next: its code, module and subject.
Identity = tuple[str, str, str]


class Hop(NamedTuple):
    """One import of a chain, and where it is written."""

    importer: str
    imported: str
    path: str
    line: int


class Finding(NamedTuple):
    """One violation.

    `code`, `module` and `subject` are its identity, so the subject holds neither wording nor a
    position. It is stored and compared, never parsed: its parts are fields of their own.
    The message holds no position either, since the run log hashes it.
    A rule leaves `severity` empty unless it lowers this one finding to a warning.
    """

    code: str
    place: Place
    subject: str
    message: str
    fix: str
    steps: tuple[str, ...]
    severity: str = ""
    # The dotted name that is imported, if the finding is about one import.
    imported: str = ""
    # The first line of the statement that imports it.
    statement: int = 0
    # What has brought it about, if a comparison knows. Text shows that in place of the message.
    cause: str = ""
    stands_for: str = LINE
    # The package that it stands for. Its place is then the package's first file.
    package: str = ""
    # Of a cycle or chain: "modules", "contexts" or "contract NAME", and its links there, sorted.
    graph: str = ""
    links: tuple[Link, ...] = ()
    # Of a tangle: its members and the links that raise ImportError, sorted, and the cycle shown.
    members: tuple[str, ...] = ()
    failing: tuple[Link, ...] = ()
    cycle: tuple[str, ...] = ()
    # The name of the contract that is broken, and the imports that break it.
    contract: str = ""
    chain: tuple[Hop, ...] = ()
    # The entry of the config that matches no module.
    dead_entry: str = ""
    # The codes for which a suppression comment hides nothing.
    unused_codes: tuple[str, ...] = ()
    # Where a missing module would lie. If git ignores such a path, a build is taken to make it.
    unless_ignored: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<{self.code} {self.path}:{self.line} {self.subject[:80]}>"

    @property
    def path(self) -> str:
        return self.place.path

    @property
    def module(self) -> str:
        return self.place.module

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def is_error(self) -> bool:
        return self.severity == ERROR

    @property
    def identity(self) -> Identity:
        # Which file a finding on a package or on the project sits on may change.
        module = "" if self.stands_for == PROJECT else self.package or self.place.module
        return self.code, module, self.subject


def linked_subject(graph: str, links: Iterable[Link], members: Iterable[str] = ()) -> str:
    """Return a subject with a line for each link of a chain, or each member and failing link."""
    return "\n".join([graph, *members, *sorted(f"{tail} -> {head}" for tail, head in links)])
