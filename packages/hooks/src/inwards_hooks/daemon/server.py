"""Serve hooks, one at a time.

Invariant: there are no threads. An event may so take on its client's environment and folder, and
the engine may fork. A timer signal keeps waiting clients told that we are alive.
"""

from __future__ import annotations

import gc
import os
import select
import signal
import socket
import sys
import time
from typing import Any

from inwards_hooks import __version__, link
from inwards_hooks.daemon import IDLE_SECONDS

_BEAT_SECONDS = link.SILENCE_SECONDS / 8
_SLOWEST_CLIENT_SECONDS = 5
_STUCK_SECONDS = 20
_LOOK_AROUND_SECONDS = 2
_NEW_OBJECTS_TO_COLLECT = 5_000
_MOST_PARTIAL_COLLECTIONS = 100


class Server:
    def __init__(self, listener: socket.socket, project: str, address: str, idle: float) -> None:
        self.listener = listener
        self.project = project
        self.address = address
        self.idle = idle
        self.pid = os.getpid()
        self.socket_id = _identity(address)
        self.started_ns = time.time_ns()
        self.last_event = self.busy_since = time.monotonic()
        self.events = 0
        self.stopping = False
        self.waiting: list[socket.socket] = []
        self.current: socket.socket | None = None  # while it can take an ALIVE
        self.environment: dict[bytes, bytes] = {}

    def serve(self) -> None:
        """Return once idle, stopped, replaced, or out of date."""
        self.listener.setblocking(False)
        signal.signal(signal.SIGALRM, self._beat)
        signal.signal(signal.SIGTERM, self._quit)
        # Left to itself, the collector takes half the time of a large project's check.
        gc.set_threshold(0)
        try:
            while not self.stopping:
                os.chdir("/")
                left = self.last_event + self.idle - time.monotonic()
                wait = 0 if self.waiting else max(0, min(left, _LOOK_AROUND_SECONDS))
                select.select([self.listener], [], [], wait)
                self._accept()
                is_busy = bool(self.waiting)
                if is_busy:
                    self._serve_one(self.waiting.pop(0))
                elif left <= 0 or not self._is_wanted():
                    break
                _collect(is_busy)
        finally:
            self._give_up_address()

    def _serve_one(self, connection: socket.socket) -> None:
        self.busy_since = time.monotonic()
        signal.setitimer(signal.ITIMER_REAL, _BEAT_SECONDS, _BEAT_SECONDS)
        try:
            self.current = connection
            connection.sendall(link.READY)
            verb, project, *details = link.receive(connection)
            if project != self.project:
                return
            if verb == "hook":
                self._hook(connection, *details)
                return
            if verb == "stop":
                self._retire()
            self._reply(connection, self._status())
            connection.sendall(link.DONE)
        except (OSError, EOFError, ValueError, TypeError):
            pass  # The client has left, or is none of ours.
        finally:
            self.current = None
            if not self.waiting:
                signal.setitimer(signal.ITIMER_REAL, 0)
            connection.close()

    def _hook(
        self,
        connection: socket.socket,
        host: str,
        payload: bytes,
        environment: dict[bytes, bytes],
        started: float,
    ) -> None:
        # An install rewrites every file, so two suffice while the client waits.
        if self._has_changed(["inwards_engine", "inwards_hooks"]):
            self._retire()
            return
        from inwards_hooks.dispatch import respond

        if environment != self.environment:
            os.environb.clear()
            os.environb.update({k: v for k, v in environment.items() if k and b"=" not in k})
            self.environment = environment
        os.chdir(self.project)
        outcome = respond(host, payload, self.project, started)
        self.events += 1
        self.last_event = time.monotonic()
        if outcome.exit_code == 1:
            # The fault may lie in what we remember, so the hook tries afresh.
            if outcome.is_our_fault:
                self._retire()
            return
        self._reply(connection, (outcome.exit_code, outcome.stdout, outcome.stderr))
        outcome.record()
        connection.sendall(link.DONE)

    def _reply(self, connection: socket.socket, reply: object) -> None:
        self.current = None  # An ALIVE in the middle would garble the reply.
        connection.sendall(link.REPLY + link.framed(reply))
        self.current = connection

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:
                return
            connection.settimeout(_SLOWEST_CLIENT_SECONDS)
            self.waiting.append(connection)

    def _beat(self, *_: object) -> None:
        if time.monotonic() - self.busy_since > _STUCK_SECONDS:
            self._quit()
        self._accept()
        for connection in filter(None, [self.current, *self.waiting]):
            try:
                connection.send(link.ALIVE)
            except OSError:
                continue

    def _quit(self, *_: object) -> None:
        if os.getpid() == self.pid:  # The engine's forked workers inherit this handler.
            self._give_up_address()
        os._exit(0)

    def _retire(self) -> None:
        self.stopping = True
        self._give_up_address()

    def _status(self) -> dict[str, Any]:
        return {
            "pid": self.pid,
            "version": __version__,
            "seconds": (time.time_ns() - self.started_ns) // 10**9,
            "events": self.events,
            "idle": self.idle,
        }

    def _has_changed(self, modules: list[str]) -> bool:
        """Tell whether any of these modules was reinstalled or edited since we started."""
        files = (getattr(sys.modules.get(name), "__file__", None) for name in modules)
        try:
            return any(os.stat(file).st_ctime_ns > self.started_ns for file in files if file)
        except OSError:
            return True

    def _is_wanted(self) -> bool:
        ours = [name for name in sys.modules if name.startswith("inwards_")]
        return self._owns_address() and os.path.isdir(self.project) and not self._has_changed(ours)

    def _owns_address(self) -> bool:
        return self.socket_id is not None and _identity(self.address) == self.socket_id

    def _give_up_address(self) -> None:
        if self._owns_address():
            link.forget(self.address)


def run() -> None:
    """Be the daemon that a hook has started, with its listening socket as stdin."""
    os.closerange(3, 4096)
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    Server(listener, sys.argv[1], sys.argv[2], IDLE_SECONDS).serve()
    os._exit(0)


def _collect(is_busy: bool) -> None:
    """Each check leaves its model as cyclic garbage. A look at new objects alone is quick."""
    new_objects, partial_collections, _ = gc.get_count()
    if partial_collections > (_MOST_PARTIAL_COLLECTIONS if is_busy else 0):
        gc.collect()
    elif new_objects > _NEW_OBJECTS_TO_COLLECT:
        gc.collect(0)


def _identity(address: str) -> tuple[int, int] | None:
    try:
        status = os.lstat(address)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
