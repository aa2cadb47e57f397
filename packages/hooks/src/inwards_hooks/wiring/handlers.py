"""The hook handlers that we write into a host's settings, and how to read them back."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_hooks.link import BOOT
from inwards_hooks.settings_files import command_of, is_ours, our_handlers
from inwards_hooks.wiring.commands import Command, split
from inwards_hooks.wiring.rendering import render

PROGRAMS = ("inwards", "inwards-hooks")
# Copilot also runs the hooks in `.claude/`, and denies every tool call if one fails. It takes
# these keys in place of `command`, and Claude Code ignores them.
NOT_FOR_COPILOT = {"bash": "exit 0", "powershell": "exit 0"}

# What the templates put around a command, and `inwards` 0.7 on PyPI too.
_WRAPPED = re.compile(
    r"""(?:unset PYTHONPATH; )?(?:cd "\$CLAUDE_PROJECT_DIR" && |exec )?(.*?)"""
    r"""(?: \|\| exit 1|; exit 0| \|\| echo '\{"type": "progress"[^']*')?""",
    re.DOTALL,
)
# Words in which a shell has nothing to expand, redirect or run.
_PLAIN_WORDS = re.compile(r"""(?!\w+=)(?:'[^']*'|"[^"$`]*"|[^'";&|<>()$`#\n])++""")
_POWERSHELL_WORD = r" '((?:[^']|'')*+)'"


def settings_for(host: str, command: Command, folder: str = ".") -> dict[str, Any]:
    """`folder` is the config's, as seen from where the host runs its hooks."""
    text = render(
        f"{host.removesuffix('-code')}.json",
        words=command.hook_words(host),
        launcher=command.launcher,
        is_windows=os.name == "nt",
        not_for_copilot=NOT_FOR_COPILOT,
        folder=folder,
    )
    settings: dict[str, Any] = json.loads(text)
    return settings


def words_in(command: str | tuple[str, ...]) -> list[str] | None:
    """Return the words of a command that starts one program, or None if it does more."""
    if not isinstance(command, str):
        return list(command)
    line = _unwrapped(command)
    if re.fullmatch(f"&(?:{_POWERSHELL_WORD})+", line):
        return [word.replace("''", "'") for word in re.findall(_POWERSHELL_WORD, line)]
    try:
        return split(line) if _PLAIN_WORDS.fullmatch(line) else None
    except InwardsError:
        return None


def is_client(words: list[str]) -> bool:
    """Tell whether words start the hook's client in some Python, as `Command.hook_words` does."""
    boots = [BOOT.format(separator, "client") for separator in ":;"]
    return len(words) == 8 and words[1:4] == ["-I", "-S", "-c"] and words[4] in boots


def command_behind(handler: object) -> Command | None:
    """Return how a handler starts Inwards, or None unless that is all it does.

    So `inwards hook claude-code && ./tests.sh` gives None: it is the user's, and stays.
    """
    words = words_in(command_of(handler)) if isinstance(handler, dict) else None
    if not (words and is_ours(handler)) or len(words) < 3 or words[-2] != "hook":
        return None
    *launcher, program = words[:-2]
    if program in PROGRAMS:
        return Command(program, tuple(launcher))
    is_by_path = not launcher and os.path.basename(program).lower().startswith("inwards")
    return Command("inwards") if is_by_path or is_client(words) else None


def commands_in(settings: dict[str, Any]) -> list[Command]:
    return list(filter(None, (command_behind(one) for _, _, one in our_handlers(settings))))


def troubling_copilot(claude_settings: dict[str, Any]) -> list[dict[str, Any]]:
    handlers = [handler for _, _, handler in our_handlers(claude_settings)]
    return [one for one in handlers if command_behind(one) and "bash" not in one]


def tools_of(group: dict[str, Any]) -> list[str]:
    """List the tools in a template's matcher. An event that has no tools gives [""]."""
    return str(group.get("matcher", "")).strip("^($)").split("|")


def fits(matcher: str, tool: str) -> bool:
    if matcher in ("", "*") or not tool:
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return tool in matcher.split("|")
    try:
        return re.search(matcher, tool) is not None
    except re.error:
        return False


def users_hooks(every: Iterable[dict[str, Any]]) -> list[tuple[str, str]]:
    """Return the event and the matcher of each hook that runs Inwards among other things."""
    return [
        (kind, matcher)
        for settings in every
        for kind, matcher, handler in our_handlers(settings)
        if not command_behind(handler)
    ]


def left_to_wire(wanted: dict[str, Any], theirs: list[tuple[str, str]]) -> dict[str, list[Any]]:
    """Leave out what the user's own commands already send to Inwards, or it would count twice."""
    left = {}
    for kind, (group,) in wanted.items():
        matchers = [matcher for their_kind, matcher in theirs if their_kind == kind]
        tools = [tool for tool in tools_of(group) if not any(fits(m, tool) for m in matchers)]
        if tools:
            left[kind] = [group | {"matcher": f"^({'|'.join(tools)})$"} if any(tools) else group]
    return left


def _unwrapped(line: str) -> str:
    found = _WRAPPED.fullmatch(line.strip())
    assert found
    return found[1]
