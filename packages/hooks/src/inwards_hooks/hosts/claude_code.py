"""Claude Code, whose payloads and replies the other hosts' adapters build on."""

from __future__ import annotations

import os

from inwards_hooks import events
from inwards_hooks.events import Answer, Event
from inwards_hooks.hosts.payloads import Payload, file_changes, table, tables, text
from inwards_hooks.hosts.replies import Reply, as_json, permission

SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
FILE_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
FAILED_TOOL = "PostToolUseFailure"
_KINDS = (
    events.SESSION_START,
    events.PROMPT,
    events.PRE_TOOL,
    events.POST_TOOL,
    events.STOP,
    events.SUBAGENT_STOP,
    events.CONFIG_CHANGE,
)
# Cursor and Copilot run the hooks in Claude Code's settings too, but with tools of their own
# and no limit on blocks. These fields give them away.
_FOREIGN_FIELDS = ("cursor_version", "conversation_id", "hookEventName", "sessionId", "timestamp")
# "sdk" is the prompt of a headless session, or of an editor's. Many versions send no source.
_USER_SOURCES = ("", "user", "sdk")
_TASK_NOTIFICATION = "<task-notification>"
# Not "dontAsk", which is for sessions that nobody watches.
_ASKING_MODES = ("default", "acceptEdits", "plan", "auto", "bypassPermissions")


def read(payload: Payload, project: str, host: str = events.CLAUDE_CODE) -> Event | None:
    name, tool = text(payload, "hook_event_name"), text(payload, "tool_name")
    is_shell, is_mcp_tool = tool in SHELL_TOOLS, tool.startswith("mcp__")
    kind = events.POST_TOOL if name == FAILED_TOOL and (is_shell or is_mcp_tool) else name
    if kind not in _KINDS or (host == events.CLAUDE_CODE and _is_foreign(payload)):
        return None
    arguments, duration = table(payload, "tool_input"), payload.get("duration_ms")
    event = Event(
        host,
        kind,
        project,
        session_id=text(payload, "session_id"),
        agent_id=text(payload, "agent_id"),
        turn_id=text(payload, "prompt_id") or text(payload, "turn_id"),
        source=text(payload, "source"),
        cwd=os.path.normpath(os.path.join(project, text(payload, "cwd"))),
        tool=tool or None,
        command=text(arguments, "command") if is_shell else None,
        call_id=text(payload, "tool_use_id"),
        file=text(payload, "file_path") or None,
        continued=payload.get("stop_hook_active") is True,
        is_from_user=kind != events.PROMPT or _is_from_user(payload),
        prompt=text(payload, "prompt"),
        scheduled=[text(timer, "prompt") for timer in tables(payload, "session_crons")],
        has_tasks=bool(payload["background_tasks"]) if "background_tasks" in payload else None,
        is_mcp_tool=is_mcp_tool,
        ran_for=duration / 1000 if type(duration) is int and 0 <= duration < 10**9 else None,
        is_background=tool == "Monitor" or arguments.get("run_in_background") is True,
        is_powershell=tool == "PowerShell",
        # Codex lets the call run when told to ask.
        can_ask=host == events.CLAUDE_CODE and _is_attended(payload),
    )
    if tool == "apply_patch":
        from inwards_hooks.patches import read_patch

        event.changes = read_patch(text(arguments, "command"), event.cwd)
    elif tool in FILE_TOOLS:
        edits = [
            [edit.get(key) for key in ("old_string", "new_string", "replace_all")]
            for edit in tables(arguments, "edits") or [arguments]
        ]
        file = text(arguments, "file_path") or text(arguments, "notebook_path")
        content = arguments.get("content") if tool == "Write" else None
        event.changes = file_changes(event.cwd, file, content, edits)
    return event


def reply(payload: Payload, event: Event, answer: Answer) -> Reply:
    if answer.verdict == events.BLOCK:
        return 2, "", answer.text.rstrip("\n") + "\n"
    output: dict[str, object] = {}
    named = {"hookEventName": payload["hook_event_name"]}
    if answer.verdict in (events.DENY, events.ASK):
        output["hookSpecificOutput"] = named | permission(event, answer)
    elif answer.verdict == events.CONTEXT:
        output["hookSpecificOutput"] = named | {"additionalContext": answer.text}
    return as_json(output, answer.notice)


def _is_from_user(payload: Payload) -> bool:
    is_notification = text(payload, "prompt").startswith(_TASK_NOTIFICATION)
    return text(payload, "source") in _USER_SOURCES and not is_notification


def _is_attended(payload: Payload) -> bool:
    # A version that lacks the variable refuses the call itself, if it has nobody to ask.
    is_headless = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return text(payload, "permission_mode") in _ASKING_MODES and not is_headless


def _is_foreign(payload: Payload) -> bool:
    # Claude Code may add a field of the same name one day; it alone sends these two.
    is_own = "prompt_id" in payload or "permission_mode" in payload
    return "cursor_version" in payload or (
        not is_own and any(field in payload for field in _FOREIGN_FIELDS)
    )
