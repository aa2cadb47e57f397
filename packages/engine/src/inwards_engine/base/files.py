"""Read and write users' files."""

from __future__ import annotations

import os
import stat
import sys
import time

from inwards_engine.base.errors import InwardsError, shown_path

MAX_FILE_BYTES = 64 * 2**20
# Tools fill these, and a search for the user's files passes over them.
TOOLING_FOLDERS = ("node_modules", "__pycache__")
VENV_MARK = "pyvenv.cfg"
# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# File systems stamp times this coarsely, so a second write this soon may leave no trace.
_COARSEST_TICK_NS = 2_000_000_000
_FINE_TICK_NS = 50_000_000
_JUNCTION_TAG = 0xA0000003
_PAUSES_SECONDS = (0.002, 0.01, 0.05, 0.1, 0.3)

# A hash of a file's size, mtime, ctime and inode.
Stamp = int


def is_inside(path: str, folder: str) -> bool:
    """Is a path a folder itself, or below it? This goes by spelling alone."""
    return (path + os.sep).startswith(os.path.join(folder, ""))


def folders_upward(start: str) -> list[str]:
    """Return `start`, if it is a folder, and each folder above it."""
    folder = os.path.abspath(start)
    folders = [folder] if os.path.isdir(folder) else []
    while (parent := os.path.dirname(folder)) != folder:
        folders.append(folder := parent)
    return folders


def is_junction(status: os.stat_result) -> bool:
    """Tell a Windows link to a folder, which does not count as a symlink."""
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def stamp_of(status: os.stat_result) -> Stamp | None:
    """Return a value that differs once the file changes, or None while it is too new to tell."""
    changed, modified = status.st_ctime_ns, status.st_mtime_ns
    tick = _FINE_TICK_NS if modified % 1_000_000_000 else _COARSEST_TICK_NS
    if time.time_ns() - max(changed, modified) < tick:
        return None
    return _stamp(status)


def stamp_at(path: str) -> Stamp | None:
    """Return a file's stamp however new it is, or None if there is no such file."""
    try:
        return _stamp(os.stat(path))
    except (OSError, ValueError):
        return None


def is_unchanged(path: str, stamp: Stamp | None) -> bool:
    try:
        return stamp == _stamp(os.stat(path))
    except (OSError, ValueError):
        return False


def _stamp(status: os.stat_result) -> Stamp:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def read_stamped(path: str, limit: int = MAX_FILE_BYTES) -> tuple[bytes, Stamp | None]:
    """Read a regular file of bounded size, or raise OSError. Never blocks."""
    descriptor = os.open(path, _READ)
    try:
        # On Windows, from Python 3.12, `fstat` and `stat` mean different things by ctime, so the
        # stamp would never match. There, nobody can replace a file while we have it open.
        status = os.stat(path) if sys.platform == "win32" else os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "Not a regular file", path)
        if status.st_size > limit:
            raise OSError(0, f"Larger than the limit of {limit >> 20} MiB", path)
        data = os.read(descriptor, status.st_size + 1)
        # Network file systems may return less than was asked for.
        while len(data) != status.st_size and (rest := os.read(descriptor, 2**20)):
            data += rest
        return data, stamp_of(status)
    finally:
        os.close(descriptor)


def is_behind_symlink(path: str, root: str) -> bool:
    """Is there a symlink on the way from a folder down to a path inside it?"""
    return os.path.realpath(path) != os.path.realpath(root) + path[len(root) :]


def read_text(path: str | os.PathLike[str]) -> str:
    """Read a UTF-8 file that is not Python source. Drops a byte order mark, keeps line ends."""
    path = os.fspath(path)
    try:
        return read_stamped(path)[0].decode().removeprefix("\ufeff")
    except OSError as error:
        raise InwardsError(f"{shown_path(path)}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InwardsError(
            f"{shown_path(path)}: not UTF-8 text (byte {error.start + 1}). Save it as UTF-8."
        ) from error


def lenient_text(data: bytes | None) -> str:
    """Decode a file that is only searched, with LF line ends. Bad bytes are replaced."""
    data = data or b""
    # PowerShell's `>` writes UTF-16.
    codec = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(codec, "replace").replace("\r\n", "\n")


def write_atomically(
    path: str | os.PathLike[str], data: bytes, mode: int | None = None, drafts: str = ""
) -> None:
    """Replace a file in one step, or leave it as it was.

    With `mode`, the file is ours: it gets that mode, and a symlink in its place is replaced.
    Without, it is the user's: it keeps its mode and owner, and a symlink keeps pointing at it.
    The draft is made beside the file, or in the folder `drafts`.
    """
    target = os.path.realpath(path) if mode is None else os.path.abspath(path)
    old = os.stat(target) if mode is None and os.path.exists(target) else None
    mode = stat.S_IMODE(old.st_mode) if old else mode
    folder, name = os.path.split(target)
    draft = os.path.join(drafts or folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    first_mode = 0o666 if mode is None else 0o600
    try:
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, first_mode)) as file:
            file.write(data)
        if old:
            keep_owner(draft, old)
        if mode is not None:
            os.chmod(draft, mode)
        _replace(draft, target)
    except OSError as error:
        raise InwardsError(f"{shown_path(target)}: cannot be written: {error.strerror}.") from error
    finally:
        if os.path.lexists(draft):
            if sys.platform == "win32":  # It deletes no read-only file.
                os.chmod(draft, 0o600)
            os.unlink(draft)


def keep_owner(draft: str, old: os.stat_result) -> None:
    """Root in a container must not take over the files of a mounted checkout."""
    if sys.platform != "win32":
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except OSError:
            pass  # Only root may give a file away.


def _replace(draft: str, target: str) -> None:
    # Windows refuses while either file is open, as it briefly is in a virus scanner or a hook.
    for pause in _PAUSES_SECONDS if sys.platform == "win32" else ():
        try:
            return os.replace(draft, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(draft, target)


def rewrite_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a user's UTF-8 file atomically, keeping its byte order mark and CRLF line ends."""
    old = read_stamped(os.fspath(path))[0] if os.path.exists(path) else b""
    write_atomically(path, encoded_like(old, text))


def encoded_like(old: bytes, text: str) -> bytes:
    if b"\r\n" in old and old.count(b"\r\n") == old.count(b"\n"):
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return text.encode("utf-8-sig" if old[:3] == b"\xef\xbb\xbf" else "utf-8")
