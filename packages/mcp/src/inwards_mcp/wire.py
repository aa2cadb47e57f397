"""Stdin and stdout for the SDK's transport, without its worker threads where that is possible.

The engine forks workers only while the process has one thread, and each hop to a thread and back
costs as much as checking a file.
"""

import os
import stat
import sys
from collections.abc import AsyncIterator

import anyio
import anyio.to_thread

_CHUNK = 2**20


async def input_lines() -> AsyncIterator[str]:
    descriptor = sys.stdin.fileno()
    mode = os.fstat(descriptor).st_mode
    can_wait = os.name == "posix" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))

    async def read() -> bytes:
        if not can_wait:
            return await anyio.to_thread.run_sync(os.read, descriptor, _CHUNK)
        await anyio.wait_readable(descriptor)
        return os.read(descriptor, _CHUNK)

    unfinished: list[bytes] = []
    while chunk := await read():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            if line := b"".join([*unfinished, end]).strip():
                yield line.decode(errors="replace")
            unfinished.clear()
        unfinished.append(rest)
    if line := b"".join(unfinished).strip():
        yield line.decode(errors="replace")
    # The SDK drops the requests that are under way when its input ends.
    await anyio.wait_all_tasks_blocked()


class Output:
    """Takes stdout over: anything else that is printed goes to stderr."""

    def __init__(self) -> None:
        self._file = sys.stdout.buffer
        sys.stdout = sys.stderr

    async def write(self, text: str) -> None:
        self._file.write(text.encode())

    async def flush(self) -> None:
        self._file.flush()
