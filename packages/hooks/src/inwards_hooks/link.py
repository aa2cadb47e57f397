"""Find a project's daemon and talk to it. Imports are held to the client's budget.

One connection carries one request:

    client  the request; the end of a long one after READY, so that sending never blocks
    daemon  READY
    daemon  REPLY and the reply
    daemon  DONE, once it has made the event's deferred writes

Whenever it keeps a client waiting, the daemon sends ALIVE several times a second. A client that
gives up closes the connection. The reply then fails, so the daemon records nothing, and no event
counts twice.
"""

import marshal
import sys

from inwards_hooks import __version__

if sys.platform == "win32":
    import os as system
else:
    import posix as system

# Importing `typing`, and `re` with it, would double the time of a hook.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from _socket import socket
    from typing import Any

__all__ = ["system"]

# Run by `python -I -S -c`, with the folders that hold Inwards as the first argument. A script
# would not do: once it is uninstalled Python exits 2, which blocks every tool call.
BOOT = "import sys;sys.path+=sys.argv.pop(1).split({!r});from inwards_hooks.{} import run;run()"

ALIVE, READY, REPLY, DONE = b".", b"?", b"!", b"$"
SILENCE_SECONDS = 1.0
# The room in a socket's address is 104 bytes on macOS and the BSDs, and 108 on Linux.
_LONGEST_ADDRESS = 103
# What a socket holds unread: macOS has 8 KiB, Linux some 200.
_ROOM_IN_A_SOCKET = 65_536 if sys.platform == "linux" else 4096


def variable(name: str) -> str:
    if sys.platform == "win32":
        return system.environ.get(name, "")
    else:  # noqa: RET505 (mypy tells platforms apart by the branches)
        value = system.environ.get(name.encode(), b"")
        return value.decode(sys.getfilesystemencoding(), "surrogateescape")


def address_of(project: str) -> str | None:
    """Return where this installation's daemon for a project listens, or None if it cannot."""
    import _socket

    if sys.platform == "win32" or not hasattr(_socket, "AF_UNIX"):
        return None
    key = _encoded("\0".join((project, __version__, __file__, sys.version)))
    # As good as a hash here, and hashlib is slow to import.
    name = f"{int.from_bytes(key, 'big') % (2**64 - 59):016x}.sock"
    user = system.geteuid()
    for base in (variable("XDG_RUNTIME_DIR"), variable("TMPDIR"), "/tmp"):
        folder = f"{base.rstrip('/')}/inwards-{user}"
        address = f"{folder}/{name}"
        if not base.startswith("/") or len(_encoded(address)) > _LONGEST_ADDRESS:
            continue
        if is_private(folder) or (not _is_there(folder) and system.access(base, system.W_OK)):
            return address
    return None


def is_private(folder: str) -> bool:
    """Tell whether this is a real folder that only we can enter."""
    try:
        status = system.lstat(folder)
    except OSError:
        return False
    return status.st_uid == system.geteuid() and status.st_mode & 0o170777 == 0o040700


def connect(address: str) -> "socket | None":
    import _socket

    if not is_private(address.rpartition("/")[0]):
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.settimeout(SILENCE_SECONDS)
    try:
        connection.connect(address)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionRefusedError):
            forget(address)
        return None
    return connection


def exchange(connection: "socket", address: str, request: tuple[object, ...]) -> "Any":
    """Return the daemon's reply, or None if it gave none and has recorded nothing."""
    reply = None
    try:
        data = framed(request)
        connection.sendall(data[:_ROOM_IN_A_SOCKET])
        _wait_for(READY, connection)
        if rest := data[_ROOM_IN_A_SOCKET:]:
            connection.sendall(rest)
        _wait_for(REPLY, connection)
        reply = receive(connection)
        _wait_for(DONE, connection)
    except TimeoutError:
        # The next hook starts a new daemon rather than wait for this one.
        forget(address)
    except (OSError, EOFError, ValueError):
        pass
    finally:
        connection.close()
    return reply


def framed(message: "Any") -> bytes:
    data = marshal.dumps(message)
    return len(data).to_bytes(4, "big") + data


def receive(connection: "socket") -> "Any":
    return marshal.loads(_read(connection, int.from_bytes(_read(connection, 4), "big")))


def forget(address: str) -> None:
    try:
        system.unlink(address)
    except OSError:
        pass


def _wait_for(signal: bytes, connection: "socket") -> None:
    while (received := _read(connection, 1)) != signal:
        if received != ALIVE:
            raise ValueError(received)


def _read(connection: "socket", size: int) -> bytes:
    pieces = []
    while size:
        piece = connection.recv(min(size, 2**20))
        if not piece:
            raise EOFError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_there(path: str) -> bool:
    return system.access(path, system.F_OK, follow_symlinks=False)
