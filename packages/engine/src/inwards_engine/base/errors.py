"""The errors that are a user's to fix, and the one place that turns them into exit codes."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterable
from typing import TextIO

from inwards_engine.base.version import __version__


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
        # Most paths lie inside, and `relpath` takes ten times as long.
        whole, start = os.path.abspath(path), os.path.abspath(base or os.getcwd()) + os.sep
        path = whole[len(start) :] if whole.startswith(start) else os.path.relpath(path, base)
    except (ValueError, OSError):  # on another drive, or the working directory is gone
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
    """Run a command's body. Any failure is one message and exit 2, as exit 1 means violations."""
    _prepare_streams()
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:
        # typer turns a closed pipe into exit 1, which would read as a violation.
        if not _is_closed_pipe(stop.__context__):
            raise
        return 141
    except Exception as error:
        _discard(sys.stdout)
        if _is_closed_pipe(error):
            _discard(sys.stderr)
            return 141
        try:
            print(f"inwards: {_explained(error)}", file=sys.stderr)
        except OSError:
            _discard(sys.stderr)
        return 2


def _prepare_streams() -> None:
    """Give files and pipes the same bytes on every system: UTF-8, with LF line ends."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller, or under pythonw
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            if not stream.isatty():
                encoding = None if os.environ.get("PYTHONIOENCODING") else "utf-8"
                stream.reconfigure(encoding=encoding, newline="\n")
            # A terminal's encoding may lack a character of a path or a name.
            stream.reconfigure(errors="backslashreplace")


def _is_closed_pipe(error: BaseException | None) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _internal(error: Exception) -> str:
    """Describe a fault of our own in one line, with the place that a bug report needs."""
    import traceback

    if os.environ.get("INWARDS_TRACEBACK"):
        traceback.print_exception(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if f"{os.sep}inwards_" in frame.filename] or frames
    where = f"{os.path.basename(own[-1].filename)}:{own[-1].lineno}"
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300].rstrip(":.")
    return (
        f"internal error ({what}, at {where}). This is a bug in Inwards {__version__}, and no "
        "verdict on your code. Please report it; INWARDS_TRACEBACK=1 shows the details."
    )


def _explained(error: Exception) -> str:
    if not isinstance(error, InwardsError | OSError):
        return _internal(error)
    try:
        os.getcwd()
    except FileNotFoundError:
        if isinstance(error, FileNotFoundError):
            return "the working directory has been deleted. Change to a folder that exists."
    return str(error)


def _discard(stream: TextIO) -> None:
    """Keep the interpreter's last flush from failing on a closed pipe or a full disk."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
