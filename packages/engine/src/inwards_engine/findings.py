"""What a rule reports, and where."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

ERROR = "error"
WARNING = "warning"


class Place:
    """A span in a file, from 1, in UTF-16 units, end excluded. The path is absolute.

    `module` is empty for a file that is not Python.
    """

    __slots__ = ("column", "end_column", "end_line", "line", "module", "path")

    def __init__(
        self,
        path: str,
        module: str = "",
        line: int = 1,
        column: int = 1,
        end_line: int = 0,
        end_column: int = 0,
    ) -> None:
        self.path = path
        self.module = module
        self.line = line
        self.column = column
        self.end_line = end_line or line
        self.end_column = end_column or column

    def __reduce__(self) -> tuple[Any, ...]:
        span = (self.line, self.column, self.end_line, self.end_column)
        return Place, (self.path, self.module, *span)

    @staticmethod
    def column_of(text: str, offset: int) -> int:
        start = text.rfind("\n", 0, offset) + 1
        if text.isascii():
            return offset - start + 1
        return len(text[start:offset].encode("utf-16-le", "surrogatepass")) // 2 + 1

    @classmethod
    def in_text(cls, path: str, text: str, start: int, end: int) -> Place:
        """Return the place of two offsets in a file that is not Python."""
        first, last = (text.count("\n", 0, offset) + 1 for offset in (start, end))
        return cls(path, "", first, cls.column_of(text, start), last, cls.column_of(text, end))


class Finding:
    """One violation.

    `code`, `module` and `subject` are its identity, so the subject holds neither wording nor a
    position. The message holds no position either, since the run log hashes it.
    A rule leaves `severity` empty unless it lowers this one finding to a warning.
    `extra` holds further fields for the JSON report.
    """

    __slots__ = ("code", "extra", "fix", "message", "place", "severity", "steps", "subject")

    def __init__(
        self,
        code: str,
        place: Place,
        subject: str,
        message: str,
        fix: str,
        steps: Sequence[str],
        severity: str = "",
        extra: dict[str, Any] | None = None,
    ) -> None:
        self.code = code
        self.place = place
        self.subject = subject
        self.message = message
        self.fix = fix
        self.steps = steps
        self.severity = severity
        self.extra = extra

    def _fields(self) -> tuple[Any, ...]:
        said = (self.message, self.fix, self.steps, self.severity, self.extra)
        return self.code, self.place, self.subject, *said

    def __reduce__(self) -> tuple[Any, ...]:
        return Finding, self._fields()

    def __repr__(self) -> str:
        return f"<{self.code} {self.path}:{self.line} {self.subject[:80]}>"

    def copy(self) -> Finding:
        return Finding(*self._fields())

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
    def identity(self) -> tuple[str, str, str]:
        # A finding on a package sits on its first file, and which file that is may change.
        is_on_package = self.code == "INW008" or self.subject.startswith("unassigned ")
        module = self.subject.rpartition(" ")[2] if is_on_package else self.place.module
        return self.code, "" if self.subject.startswith("project ") else module, self.subject


def listed(names: Iterable[str], most: int = 5) -> str:
    """Quote a few names for a message, and count the rest."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        return capped(quoted, most)
    return " and ".join(filter(None, (", ".join(quoted[:-1]), *quoted[-1:])))


def capped(items: Sequence[str], most: int) -> str:
    """Join up to `most` items with commas, and count the rest."""
    more = len(items) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def shown_chain(names: list[str]) -> str:
    """Join a chain or cycle with arrows, leaving out the middle of a long one."""
    if len(names) > 8:
        names = [*names[:4], f"({len(names) - 6:,} more)", *names[-2:]]
    return " -> ".join(names)
