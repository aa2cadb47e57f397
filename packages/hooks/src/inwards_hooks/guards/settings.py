"""Notice when a host's settings stop running our hooks as they did."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from inwards_hooks import settings_files
from inwards_hooks.events import OPENCODE, POST_TOOL, PRE_TOOL, STOP, Event
from inwards_hooks.settings_files import text_now

# The settings' `env` reaches hooks. These choose the program that runs, or what it reads.
_STEERING_PREFIXES = ("PYTHON", "INWARDS_", "LD_", "DYLD_", "UV_", "GIT_", "XDG_")
_STEERING_NAMES = {
    "BASH_ENV",
    "CLAUDE_CODE_SHELL_PREFIX",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
    "ENV",
    "HOME",
    "LOCALAPPDATA",
    "PATH",
    "TMPDIR",
    "USERPROFILE",
    "VIRTUAL_ENV",
}
_ENV = "env"


def steering_env(settings: dict[str, Any]) -> dict[str, object]:
    table = settings.get("env")
    return {
        name: value
        for name, value in (table.items() if isinstance(table, dict) else ())
        if name.upper() in _STEERING_NAMES or name.upper().startswith(_STEERING_PREFIXES)
    }


def wiring(event: Event) -> list[str]:
    """Describe how the event's host runs our hooks now, for a start record to keep."""
    files = settings_files.settings_of(event.host, event.project, event.env)
    if event.host == OPENCODE:
        return [_entry("plugin", text) for text in map(text_now, files) if text]
    every = [settings_files.read(file) for file in files]
    if any(map(settings_files.switches_hooks_off, every)):
        return []
    entries = {
        _entry(kind, (matcher, sorted(handler.items())))
        for settings in every
        for kind, matcher, handler in settings_files.our_handlers(settings)
    }
    env = {name: value for one in reversed(every) for name, value in steering_env(one).items()}
    return sorted({*entries, _entry(_ENV, sorted(env.items()))})


def lost(event: Event, wiring_at_start: Collection[str]) -> str | None:
    """Say what has left the settings since `wiring` was called, such as "the Stop hook"."""
    names = sorted({entry.split()[0] for entry in set(wiring_at_start) - set(wiring(event))})
    if hooks := [name for name in names if name != _ENV]:
        return f"the {', '.join(hooks)} hook{'s' * (len(hooks) > 1)}"
    return "the hooks' environment (env)" if names else None


def change_objection(event: Event, wiring_at_start: Collection[str] | None) -> str | None:
    """Return why a change of settings is to be blocked, given what `wiring` said at the start."""
    if not event.source.endswith("_settings") or event.source == "policy_settings":
        return None
    if wiring_at_start is None:
        # All we know is that the session does run our hooks.
        wired = {entry.split()[0] for entry in wiring(event)}
        what = None if wired >= {PRE_TOOL, POST_TOOL, STOP} else "the hooks"
    else:
        what = lost(event, wiring_at_start)
    return what and (
        f"This change of settings drops or alters {what} of Inwards, so the session keeps its "
        "old settings. To keep the change, start a new session; to undo it, run "
        "`inwards init --agent claude`."
    )


def _entry(name: str, value: object) -> str:
    from _blake2 import blake2b  # `hashlib` would load OpenSSL.

    # A digest, since `env` may hold secrets.
    return f"{name} {blake2b(ascii(value).encode(), digest_size=8).hexdigest()}"
