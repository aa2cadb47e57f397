"""What `init --agent` plans for each agent."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from inwards_engine.base.edits import between_markers
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.git import work_tree_of
from inwards_engine.base.wording import escaped
from inwards_engine.brief import AGENTS_FILE
from inwards_hooks import settings_files
from inwards_hooks.events import CLAUDE_CODE, CODEX, COPILOT, GEMINI, OPENCODE
from inwards_hooks.settings_files import (
    CLAUDE_LOCAL,
    CLAUDE_SHARED,
    CODEX_HOOKS,
    COPILOT_HOOKS,
    GEMINI_SETTINGS,
    OPENCODE_PLUGIN,
    PLUGIN_MARK,
)
from inwards_hooks.wiring import handlers, mcp_server
from inwards_hooks.wiring.commands import Command
from inwards_hooks.wiring.json_settings import JsonSettings
from inwards_hooks.wiring.plan import Plan
from inwards_hooks.wiring.rendering import render

AIDER_FILE = ".aider.conf.yml"
MARKERS = ("<!-- inwards:begin -->", "<!-- inwards:end -->")
# Claude Code and Copilot CLI both read it.
_MCP_FILE = ".mcp.json"


def claude(plan: Plan) -> None:
    files = {name: JsonSettings(plan.root / name) for name in (CLAUDE_LOCAL, CLAUDE_SHARED)}
    for_everyone = handlers.commands_in(files[CLAUDE_SHARED].data)
    command = plan.command
    if for_everyone and not plan.shared and not plan.remove:
        # Both files' hooks would run.
        command = _adopt(plan, for_everyone[0], CLAUDE_SHARED)
    wanted = handlers.settings_for(CLAUDE_CODE, command)
    hooks = _left_to_wire(plan, wanted["hooks"], [settings.data for settings in files.values()])
    target = None if plan.remove else CLAUDE_SHARED if plan.shared or for_everyone else CLAUDE_LOCAL
    for name, settings in files.items():
        was_wired = bool(handlers.commands_in(settings.data))
        if name == target:
            settings.set_hooks(hooks)
            settings.add_denials(wanted["permissions"]["deny"], bool(hooks) and not was_wired)
        elif was_wired:
            settings.set_hooks({})
            settings.remove_denials(wanted["permissions"]["deny"])
        plan.add(settings.edit())
    if target == CLAUDE_LOCAL:
        plan.ignore(CLAUDE_LOCAL)
    if plan.shared or (plan.remove and for_everyone):
        _mcp_file(plan, also_for=COPILOT_HOOKS)
    _note_other_settings(plan, CLAUDE_CODE)


def codex(plan: Plan) -> None:
    settings = JsonSettings(plan.root / CODEX_HOOKS)
    _wire_file(plan, CODEX, CODEX_HOOKS, settings)
    plan.add(settings.edit())
    if not plan.remove:
        plan.notes.append(
            "Codex skips these hooks, without a word, until you trust the project and approve "
            "each of them under /hooks. It asks again after any change."
        )


def gemini(plan: Plan) -> None:
    settings = JsonSettings(plan.root / GEMINI_SETTINGS)
    if plan.remove and _shared_command(plan, GEMINI_SETTINGS):
        settings.set_server(None)
    _wire_file(plan, GEMINI, GEMINI_SETTINGS, settings)
    if not plan.remove:
        if plan.shared:
            mcp_server.register(plan, settings)
        plan.notes.append("Gemini CLI runs these hooks when started in this folder, if trusted.")
    plan.add(settings.edit())


def copilot(plan: Plan) -> None:
    # Copilot reads hooks at the top of the repository alone.
    top = Path(work_tree_of(str(plan.root)) or plan.root)
    folder = plan.root.relative_to(top).as_posix()
    plan = replace(plan, root=top)
    settings = JsonSettings(top / COPILOT_HOOKS)
    if plan.shared or (plan.remove and _shared_command(plan, COPILOT_HOOKS)):
        _mcp_file(plan, also_for=CLAUDE_SHARED)
    settings.data.setdefault("version", 1)
    _wire_file(plan, COPILOT, COPILOT_HOOKS, settings, folder)
    if settings.data == {"version": 1}:
        settings.data.clear()
    plan.add(settings.edit())
    if not plan.remove:
        plan.ignore(".inwards/")
        _mend_claude_hooks(plan)
        plan.notes.append("Copilot runs these hooks once you trust the folder.")


def opencode(plan: Plan) -> None:
    edit = plan.file(OPENCODE_PLUGIN)
    if edit.old and not edit.old.startswith(PLUGIN_MARK):
        raise InwardsError(
            f"{shown_path(edit.path)}: not written by Inwards. Move it away, then run init again."
        )
    if plan.remove:
        edit.new = None
        plan.stop_ignoring(OPENCODE_PLUGIN)
        return
    edit.new = render("opencode.js", words=plan.command.hook_words(OPENCODE))
    plan.ignore(OPENCODE_PLUGIN)
    plan.notes.append("OpenCode loads the plugin when it next starts.")


def aider(plan: Plan) -> None:
    if plan.remove:
        plan.notes.append(f"Delete the lint-cmd line that runs Inwards from {AIDER_FILE}.")
        return
    line = render("aider.yml", words=plan.command.words("hook", "aider"))
    plan.notes.append(f"Add this line to {AIDER_FILE}:\n{line.rstrip()}")


def agents_md(plan: Plan) -> None:
    # The file is read on other machines too, so it holds no path of this one.
    command = Command(plan.command.program, plan.command.launcher or ())
    if not (plan.remove or command.launcher or shutil.which(command.program)):
        plan.notes.append(
            f"{AGENTS_FILE} names {command.program}, which is not on PATH. If agents need a "
            'launcher, run init again with one, as in --launcher "uv run".'
        )
    has_check = command.program == "inwards"
    words = command.words(*(("check", "--format", "json") if has_check else ("hook", "aider")))
    set_section(plan, MARKERS, None if plan.remove else render("agents.md", words=words))


def set_section(plan: Plan, markers: tuple[str, str], body: str | None) -> None:
    edit = plan.file(AGENTS_FILE)
    text = between_markers(edit.new or "", *markers, body, edit.path)
    if text != (edit.new or ""):
        edit.new = text or None


PLANNERS: dict[str, Callable[[Plan], None]] = {
    "claude": claude,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode": opencode,
    "aider": aider,
    "agents-md": agents_md,
}


def _wire_file(plan: Plan, host: str, name: str, settings: JsonSettings, folder: str = ".") -> None:
    """For a host with one file, which is git-ignored or committed according to what it holds."""
    command, is_shared = plan.command, plan.shared
    if command.launcher is None and not plan.remove and (found := _shared_command(plan, name)):
        command, is_shared = _adopt(plan, found, name), True
    wanted = {} if plan.remove else handlers.settings_for(host, command, folder)["hooks"]
    wanted = _left_to_wire(plan, wanted, [settings.data])
    settings.set_hooks(wanted)
    rest = {key: value for key, value in settings.data.items() if key != "version"}
    if is_shared or not rest:
        plan.stop_ignoring(name)
    elif rest == {"hooks": wanted}:
        plan.ignore(name)
    elif command.launcher is None and not plan.remove:
        plan.notes.append(
            f"{name} now holds paths of this machine. If you commit it, run init again "
            "with --shared."
        )
    _note_other_settings(plan, host, name)


def _shared_command(plan: Plan, name: str) -> Command | None:
    commands = handlers.commands_in(settings_files.read(str(plan.root / name)))
    portable = (command for command in commands if command.launcher is not None)
    return None if plan.ignores(name) else next(portable, None)


def _adopt(plan: Plan, command: Command, name: str) -> Command:
    """The team's command is not ours to replace. It came with the clone, so show it."""
    plan.notes.append(
        f"{name} wires Inwards for everyone, so its hooks are the ones kept up to date. They run "
        f"`{escaped(shlex.join(command.words()))}`. To change that, add --shared and --launcher."
    )
    return command


def _left_to_wire(
    plan: Plan, wanted: dict[str, Any], every: list[dict[str, Any]]
) -> dict[str, list[Any]]:
    theirs = handlers.users_hooks(every)
    for kind in dict(theirs):
        plan.notes.append(f"Your own {kind} hook runs Inwards among other things, and stays.")
    return handlers.left_to_wire(wanted, theirs)


def _mcp_file(plan: Plan, also_for: str) -> None:
    """On removal, the server stays while the hooks in `also_for` are shared."""
    settings = JsonSettings(plan.root / _MCP_FILE)
    if not plan.remove:
        mcp_server.register(plan, settings)
    elif not _shared_command(plan, also_for):
        settings.set_server(None)
    plan.add(settings.edit())


def _mend_claude_hooks(plan: Plan) -> None:
    for name in (CLAUDE_LOCAL, CLAUDE_SHARED):
        if handlers.troubling_copilot(settings_files.read(str(plan.root / name))):
            settings = JsonSettings(plan.root / name)
            for handler in handlers.troubling_copilot(settings.data):
                handler.update(handlers.NOT_FOR_COPILOT)
            plan.add(settings.edit())


def _note_other_settings(plan: Plan, host: str, wired: str = "") -> None:
    planned = {*plan.edits, plan.root / wired}
    for path in settings_files.settings_of(host, str(plan.root), os.environ):
        settings = settings_files.read(path)
        if not plan.remove and settings_files.switches_hooks_off(settings):
            plan.notes.append(f"No hook will run while {shown_path(path)} turns hooks off.")
        if Path(path) not in planned and any(settings_files.our_handlers(settings)):
            effect = "still runs Inwards" if plan.remove else "runs Inwards too, so twice here"
            plan.notes.append(f"{path} {effect}.")
