"""Where each host keeps its hooks, and which of those are ours."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text
from inwards_hooks.events import CLAUDE_CODE, CODEX, COPILOT, GEMINI, OPENCODE

STATE_FOLDER = ".inwards"
CLAUDE_SHARED = ".claude/settings.json"
CLAUDE_LOCAL = ".claude/settings.local.json"
CODEX_HOOKS = ".codex/hooks.json"
CODEX_CONFIG = ".codex/config.toml"
COPILOT_HOOKS = ".github/hooks/inwards.json"
GEMINI_SETTINGS = ".gemini/settings.json"
OPENCODE_PLUGIN = ".opencode/plugins/inwards.js"
PLUGIN_MARK = "// inwards"  # `inwards` 0.7 on PyPI starts its plugin this way too.
IN_PROJECT = {
    CLAUDE_CODE: (CLAUDE_LOCAL, CLAUDE_SHARED),
    CODEX: (CODEX_HOOKS, CODEX_CONFIG),
    COPILOT: (
        COPILOT_HOOKS,
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
    ),
    GEMINI: (GEMINI_SETTINGS,),
    OPENCODE: (OPENCODE_PLUGIN,),
}

# Our command in any form, and that of `inwards` 0.7 on PyPI, which may be named for its platform.
_OUR_COMMAND = (
    r"""(?i)\binwards_hooks\.client\b"""
    r"""|\binwards[\w.@=-]{,40}["']?\s+["']?hook["']?\s+["']?(?:claude-code|codex|copilot|gemini)\b"""
)
_STRING_OR_COMMENT = r"""(?s)("(?:[^"\\]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)"""


def home_folder(env: Mapping[str, str]) -> str:
    """For a user without one, return a path below which nothing exists or can be made."""
    home = env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
    return home if os.path.isabs(home) else os.path.abspath(os.devnull)


def state_folder(env: Mapping[str, str]) -> str:
    """Return where the hooks keep their records outside any project."""
    home = env.get("XDG_STATE_HOME", "")
    if not os.path.isabs(home):
        home = os.path.join(home_folder(env), ".local", "state")
    return os.path.join(home, "inwards")


def settings_of(host: str, project: str, env: Mapping[str, str]) -> list[str]:
    """List the files that the host reads hooks from, the one that wins first."""
    files = [os.path.join(project, *name.split("/")) for name in IN_PROJECT[host]]
    if host == CLAUDE_CODE:
        folder = env.get("CLAUDE_CONFIG_DIR") or os.path.join(home_folder(env), ".claude")
        files.append(os.path.join(folder, "settings.json"))
    elif host == CODEX:
        folder = env.get("CODEX_HOME") or os.path.join(home_folder(env), ".codex")
        files += [os.path.join(folder, "hooks.json"), os.path.join(folder, "config.toml")]
    elif host == COPILOT:
        folder = env.get("COPILOT_HOME") or os.path.join(home_folder(env), ".copilot")
        files.append(os.path.join(folder, "settings.json"))
    elif host == GEMINI:
        home = env.get("GEMINI_CLI_HOME") or home_folder(env)
        files.append(os.path.join(home, ".gemini", "settings.json"))
    return files


def text_now(path: str) -> str | None:
    """Return a file's text with LF line ends, or None if there is no text to be had."""
    try:
        return read_text(path).replace("\r\n", "\n")
    except InwardsError:
        return None


def read(path: str) -> dict[str, Any]:
    return parse(path, text_now(path))


def parse(path: str, text: str | None) -> dict[str, Any]:
    """Read settings as a host does: what it cannot parse holds nothing."""
    try:
        settings = load(path, text or "")
    except (InwardsError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def load(path: str, text: str) -> object:
    """Raises InwardsError, ValueError or RecursionError."""
    if path.endswith(".toml"):
        # Few hosts keep settings in TOML, and the config's modules are slow to import.
        from inwards_engine.config.config import parse_toml

        return parse_toml(text)
    import json

    try:
        return json.loads(text)
    except ValueError:
        if not os.path.dirname(path).endswith((".gemini", "copilot")):
            raise
    # These two hosts allow comments.
    return json.loads(re.sub(_STRING_OR_COMMENT, r"\1", text))


def command_of(handler: dict[str, Any]) -> str | tuple[str, ...]:
    """Return a line for a shell, or else a program and its arguments."""
    command, arguments = str(handler.get("command") or handler.get("bash")), handler.get("args")
    return (command, *map(str, arguments)) if isinstance(arguments, list) else command


def is_ours(handler: object) -> bool:
    """Tell whether a handler runs our hook, be it alone or as a part of the user's command."""
    if not isinstance(handler, dict):
        return False
    command = command_of(handler)
    line = command if isinstance(command, str) else " ".join(command)
    # The usual form spares a session's start the compiling of the pattern.
    return "from inwards_hooks.client import" in line or bool(re.search(_OUR_COMMAND, line))


def our_handlers(settings: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield the event, the matcher and the handler of each of our hooks."""
    for kind, groups in _table(settings.get("hooks")).items():
        for group in _items(groups):
            for handler in handlers_in(group):
                if is_ours(handler):
                    yield kind, str(group.get("matcher") or ""), handler


def handlers_in(group: object) -> list[Any]:
    """Copilot has no groups: there each entry is a handler, with its own matcher."""
    return _items(group.get("hooks", [group])) if isinstance(group, dict) else []


def switches_hooks_off(settings: dict[str, Any]) -> bool:
    """Tell whether a host's settings turn every hook off, or ours by name."""
    codex, gemini = _table(settings.get("features")), _table(settings.get("hooksConfig"))
    return (
        bool(settings.get("disableAllHooks"))
        or False in (codex.get("hooks"), codex.get("codex_hooks"), gemini.get("enabled"))
        or any("inwards" in str(name) for name in _items(gemini.get("disabled")))
    )


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
