"""Turn a payload into a reply. The daemon and the hook's own process both come through here."""

from __future__ import annotations

import json
from types import ModuleType

from inwards_engine.base.errors import InwardsError
from inwards_hooks.events import CLAUDE_CODE, CODEX, COPILOT, GEMINI, Event

# `doctor` sends a config's path under this key, in place of an event.
TRIAL_KEY = "inwards_trial"


class Outcome:
    """What the hook prints and exits with, and the writes that wait until that is certain."""

    __slots__ = ("event", "exit_code", "is_our_fault", "stderr", "stdout")

    def __init__(
        self, exit_code: int = 0, stdout: str = "", stderr: str = "", event: Event | None = None
    ) -> None:
        self.exit_code = exit_code
        self.stdout = stdout.encode(errors="backslashreplace")
        self.stderr = stderr.encode(errors="backslashreplace")
        self.event = event
        self.is_our_fault = False

    def record(self) -> None:
        for write in self.event.deferred if self.event else ():
            try:
                write(self.exit_code)
            except Exception:  # The verdict stands, whatever becomes of its record.
                continue


def respond(host: str, data: bytes, project: str, started: float) -> Outcome:
    """Never raises. A failure of ours is exit 1, which tells the user and stops nothing."""
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        return _failure(f"the hook's input is not JSON: {error}.")
    if not isinstance(payload, dict):
        return _failure("the hook's input is not a JSON object.")
    try:
        if TRIAL_KEY in payload:
            from inwards_hooks.trial import trial

            return Outcome(stdout=json.dumps({TRIAL_KEY: trial(payload[TRIAL_KEY])}))
        adapter = _adapter(host)
        event: Event | None = adapter.read(payload, project)
        if event is None:
            return Outcome()
        event.started = started
        from inwards_hooks.session import handle

        exit_code, stdout, stderr = adapter.reply(payload, event, handle(event))
    except InwardsError as error:
        return _failure(str(error))
    except Exception as error:
        outcome = _failure(f"the hook failed, and checked nothing: {error!r}")
        outcome.is_our_fault = True
        return outcome
    return Outcome(exit_code, stdout, stderr, event)


def _adapter(host: str) -> ModuleType:
    if host == CLAUDE_CODE:
        from inwards_hooks.hosts import claude_code

        return claude_code
    if host == CODEX:
        from inwards_hooks.hosts import codex

        return codex
    if host == COPILOT:
        from inwards_hooks.hosts import copilot

        return copilot
    if host == GEMINI:
        from inwards_hooks.hosts import gemini

        return gemini
    from inwards_hooks.hosts import opencode

    return opencode


def _failure(message: str) -> Outcome:
    return Outcome(1, stderr=f"inwards: {message}\n")
