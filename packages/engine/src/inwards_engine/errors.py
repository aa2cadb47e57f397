"""The errors that are a user's to fix, and the one place that turns them into exit codes."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class InwardsError(Exception):
    """Bad input. The message is complete, and is all that the user sees."""


class ConfigError(InwardsError):
    """A config or baseline that cannot be used."""

    def __init__(
        self, file: str, problem: str, key: str = "", steps: tuple[str | int, ...] = ()
    ) -> None:
        super().__init__(file, problem, key, steps)
        self.steps = steps
        self.file = file
        self.problem = problem
        self.key = key

    def __str__(self) -> str:
        where = f"{shown_path(self.file)}: {self.key}" if self.key else shown_path(self.file)
        return f"{where}: {self.problem}"


def shown_path(path: str, base: str | None = None) -> str:
    """Spell a path as reports do: from the working directory, with forward slashes."""
    try:
        path = os.path.relpath(path, base)
    except ValueError:  # on another drive
        pass
    return path.replace(os.sep, "/")


def closest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    """Return up to `count` of the `known` words that `word` may be a misspelling of."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    return [by_lower_case[m] for m in get_close_matches(word[:100].lower(), by_lower_case, count)]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to a message, or nothing if no known word is close."""
    return "".join(f' Did you mean "{match}"?' for match in closest(word, known))


def run_command(command: Callable[[], int]) -> int:
    """Run a command's body, so that no expected failure ends in a traceback."""
    for stream in (sys.stdout, sys.stderr):
        # A console's code page may lack a character of a path or a name.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _discard_output()
        return 141
    except (InwardsError, OSError) as error:
        _discard_output()
        print(f"inwards: {error}", file=sys.stderr)
        return 2


def _discard_output() -> None:
    """Keep the interpreter's last flush from failing on a closed pipe or a full disk."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
