import json
from pathlib import Path

import pytest

from inwards_hooks.events import ASK, BLOCK, CONTEXT, DENY, Answer
from inwards_hooks.hosts import claude_code, codex, copilot, gemini, opencode

PROJECT = "/home/dev/shop"
ADAPTERS = {
    "claude": claude_code,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode": opencode,
}
ORDER, PRICING = "shop/domain/order.py", "shop/domain/pricing.py"


def payload(name):
    return json.loads((Path(__file__).parents[1] / "payloads" / f"{name}.json").read_text())


def read(name, **changed):
    return ADAPTERS[name.partition("/")[0]].read(payload(name) | changed, PROJECT)


def reply(name, answer):
    code, out, err = ADAPTERS[name.partition("/")[0]].reply(payload(name), read(name), answer)
    return code, json.loads(out) if out else None, err


@pytest.mark.parametrize(
    ("name", "kind", "files"),
    [
        ("claude/session-start", "SessionStart", []),
        ("claude/session-start-fork", "SessionStart", []),
        ("claude/config-change", "ConfigChange", []),
        ("claude/pre-edit", "PreToolUse", [ORDER]),
        ("claude/pre-write", "PreToolUse", [PRICING]),
        ("claude/post-edit", "PostToolUse", [ORDER]),
        ("claude/post-notebook-edit", "PostToolUse", ["notes.ipynb"]),
        ("claude/post-bash", "PostToolUse", []),
        ("claude/post-bash-failure", "PostToolUse", []),
        ("claude/stop", "Stop", []),
        ("claude/subagent-stop", "SubagentStop", []),
        ("codex/pre-apply-patch", "PreToolUse", [PRICING]),
        ("codex/post-apply-patch-via-shell", "PostToolUse", ["shop/domain/c.py"]),
        (
            "codex/post-apply-patch-move-delete-add",
            "PostToolUse",
            ["shop/domain/orders.py", PRICING, "shop/application/place.py"],
        ),
        ("copilot/sessionStart", "SessionStart", []),
        ("copilot/userPromptSubmitted", "UserPromptSubmit", []),
        ("copilot/preToolUse-create", "PreToolUse", [PRICING]),
        ("copilot/preToolUse-apply_patch", "PreToolUse", [PRICING]),
        ("copilot/postToolUse-create", "PostToolUse", [PRICING]),
        ("copilot/postToolUse-edit", "PostToolUse", [ORDER]),
        ("copilot/postToolUse-bash", "PostToolUse", []),
        ("copilot/agentStop", "Stop", []),
        ("gemini/SessionStart", "SessionStart", []),
        ("gemini/BeforeAgent", "UserPromptSubmit", []),
        ("gemini/BeforeTool-write_file", "PreToolUse", [PRICING]),
        ("gemini/AfterTool-replace", "PostToolUse", [ORDER]),
        ("gemini/AfterTool-write_file", "PostToolUse", [PRICING]),
        ("gemini/AfterTool-run_shell_command", "PostToolUse", []),
        ("gemini/AfterAgent", "Stop", []),
        ("opencode/event-session-created", "SessionStart", []),
        ("opencode/before-write", "PreToolUse", [PRICING]),
        ("opencode/after-write", "PostToolUse", [PRICING]),
        ("opencode/after-edit", "PostToolUse", [ORDER]),
        ("opencode/after-apply-patch", "PostToolUse", [PRICING]),
        ("opencode/event-session-idle", "Stop", []),
    ],
)
def test_real_payloads(name, kind, files):
    event = read(name)
    assert event.kind == kind
    assert event.session_id in json.dumps(payload(name)) and len(event.session_id) > 20
    assert [Path(change.path) for change in event.changes] == [Path(PROJECT, f) for f in files]


@pytest.mark.parametrize("name", ["codex/pre-bash-workdir", "opencode/after-bash"])
def test_a_shell_command_has_its_own_folder(name):
    event = read(name)
    assert (event.command, Path(event.cwd)) == ("echo 'X = 1' > b.py", Path(PROJECT, "shop/domain"))


@pytest.mark.parametrize("stop", ["claude/stop", "copilot/agentStop", "gemini/AfterAgent"])
def test_a_stop_tells_whether_it_follows_a_block(stop):
    assert (read(stop).continued, read(f"{stop}-active").continued) == (False, True)


def test_a_subagent_in_a_worktree_writes_there():
    event = read("claude/post-write-subagent-worktree")
    (change,) = event.changes
    assert event.agent_id and Path(event.cwd) != Path(event.project)
    assert Path(change.path).is_relative_to(event.cwd)


def test_subagents_belong_to_the_parent_session():
    assert read("claude/subagent-stop").agent_id == "a0521bf2392e995d5"
    event = read("opencode/after-edit", rootSessionID="ses_top")
    assert (event.session_id, event.agent_id[:7]) == ("ses_top", "ses_d2a")
    assert read("opencode/event-session-created-subagent") is None


def test_several_edits_replay_in_order():
    edits = [{"old_string": "a", "new_string": "b"}, {"old_string": "bc", "new_string": "d"}]
    arguments = {"file_path": ORDER, "edits": edits}
    (change,) = read("claude/pre-edit", tool_name="MultiEdit", tool_input=arguments).changes
    assert change.replay("ac\n") == "d\n"


@pytest.mark.parametrize(
    "foreign",
    [
        {"hook_event_name": "stop", "conversation_id": "c", "loop_count": 0},
        {"hook_event_name": "Stop", "cursor_version": "3.1", "session_id": "s"},
        {"hookEventName": "Stop", "sessionId": "s", "timestamp": "2027-01-02T00:00:00Z"},
        {"hook_event_name": "Stop", "session_id": "s", "timestamp": "2027-01-02T00:00:00Z"},
        payload("claude/post-tool-batch"),
    ],
)
def test_other_hosts_and_unknown_events_are_left_alone(foreign):
    assert claude_code.read(foreign, PROJECT) is None


@pytest.mark.parametrize(
    "odd", [None, 7, "x", [], [7], {"file_path": 7, "command": [], "edits": 7}]
)
@pytest.mark.parametrize("name", ["claude/pre-edit", "claude/pre-bash", "codex/pre-apply-patch"])
def test_fields_of_another_type_name_no_file(name, odd):
    assert not read(name, tool_input=odd, cwd=odd, session_id=odd).changes


def test_text_that_no_path_can_hold_is_made_harmless():
    assert read("claude/pre-bash", tool_input={"command": "rm \ud800 \0"}).command == "rm ? ?"


def test_replies():
    assert reply("claude/post-edit", Answer()) == (0, None, "")
    assert reply("claude/post-edit", Answer(BLOCK, "No")) == (2, None, "No\n")
    assert reply("codex/stop", Answer(BLOCK, "No")) == (2, None, "No\n")
    assert reply("claude/stop", Answer(notice="Left")) == (0, {"systemMessage": "Left"}, "")
    assert reply("claude/pre-edit", Answer(DENY, "No"))[1]["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "No",
    }
    assert reply("claude/post-bash-failure", Answer(CONTEXT, "Hm"))[1]["hookSpecificOutput"] == {
        "hookEventName": "PostToolUseFailure",
        "additionalContext": "Hm",
    }


def test_codex_hears_of_a_bad_edit_as_context():
    code, output, _ = reply("codex/post-apply-patch", Answer(BLOCK, "INW001"))
    assert (code, list(output)) == (0, ["hookSpecificOutput"])
    assert "written" in output["hookSpecificOutput"]["additionalContext"]
    assert "INW001" in output["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("when", ["Before", "After"])
def test_gemini_runs_a_command_in_the_folder_that_it_names(when):
    event = read(f"gemini/{when}Tool-run_shell_command")
    assert (event.command, Path(event.cwd)) == ("echo hi; exit 3", Path(PROJECT, "shop"))


def test_gemini_hears_of_a_bad_edit_as_context_without_escapes():
    code, output, _ = reply("gemini/AfterTool-replace", Answer(BLOCK, "a -> b"))
    assert (code, output["hookSpecificOutput"]["additionalContext"][-5:]) == (0, "a → b")


@pytest.mark.parametrize(
    ("stop", "prompt"),
    [
        ("gemini/AfterAgent", "gemini/BeforeAgent"),
        ("copilot/agentStop", "copilot/userPromptSubmitted"),
    ],
)
def test_a_blocked_stop_that_comes_back_is_not_the_users_prompt(stop, prompt):
    assert read(prompt).is_from_user
    assert not read(prompt, prompt=reply(stop, Answer(BLOCK, "No"))[1]["reason"]).is_from_user


@pytest.mark.parametrize(
    ("fields", "is_from_user"),
    [
        ({}, True),
        ({"source": "user"}, True),
        ({"source": "sdk"}, True),
        ({"source": "system"}, False),
        ({"source": "loop_wakeup"}, False),
        ({"prompt": "<task-notification>\n<task-id>b</task-id>"}, False),
    ],
)
def test_whose_prompt_claude_code_sends(fields, is_from_user):
    event = read("claude/stop", hook_event_name="UserPromptSubmit", **fields)
    assert event.is_from_user == is_from_user


def test_copilots_own_notification_is_not_the_users_prompt():
    prompt = '<system_notification>\nShell command "d" has completed.\n</system_notification>'
    assert not read("copilot/userPromptSubmitted", prompt=prompt).is_from_user


def test_a_stop_lists_the_prompts_that_timers_will_send():
    assert read("claude/stop", session_crons=[{"prompt": "Go on"}]).scheduled == ["Go on"]


def test_monitor_is_a_shell_command_in_the_background():
    event = read("claude/pre-bash", tool_name="Monitor")
    assert (event.command[:4], event.is_background, event.call_id) == ("echo", True, "toolu_6_0")


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("claude/post-edit", {"tool_name": "mcp__files__write"}),
        ("claude/post-bash-failure", {"tool_name": "mcp__files__write"}),
        ("codex/post-bash", {"tool_name": "mcp__files__write"}),
        ("copilot/postToolUse-bash", {"toolName": "files-write"}),
        ("gemini/AfterTool-replace", {"tool_name": "mcp_files_write"}),
        ("opencode/after-bash", {"input": {"tool": "files_write", "args": {}}}),
    ],
)
def test_an_mcp_tool_may_write_any_file(name, tool):
    event = read(name, **tool)
    assert (event.kind, event.may_write_any, event.command) == ("PostToolUse", True, None)


@pytest.mark.parametrize(
    ("name", "mode", "env", "asks"),
    [
        ("claude/pre-edit", "default", {"CLAUDE_CODE_SESSION_ATTENDED": "1"}, True),
        ("claude/pre-edit", "bypassPermissions", {}, True),
        ("claude/pre-edit", "default", {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, False),
        ("claude/pre-edit", "dontAsk", {}, False),
        ("claude/pre-edit", "aNewMode", {}, False),
        ("codex/pre-apply-patch", "default", {}, False),
        ("copilot/preToolUse-edit", None, {"COPILOT_LOADER_PID": "7"}, True),
        ("copilot/preToolUse-edit", None, {}, False),
        ("gemini/BeforeTool-replace", None, {}, False),
        ("opencode/before-write", None, {}, False),
    ],
)
def test_a_question_is_a_denial_where_nobody_is_asked(monkeypatch, name, mode, env, asks):
    monkeypatch.setattr("os.environ", env)
    event, answer = read(name, permission_mode=mode), Answer(ASK, "Refused.", question="Allow?")
    said = ADAPTERS[name.partition("/")[0]].reply(payload(name), event, answer)[1]
    assert event.can_ask == asks
    assert ['"ask"' in said, "Allow?" in said] == [asks] * 2
    assert ['"deny"' in said, "Refused." in said] == [not asks] * 2


def test_a_copilot_subagent_belongs_to_its_parent():
    family = {"agentId": "child", "parentAgentId": "top"}
    assert read("copilot/preToolUse-bash", sessionId="child", **family).session_id == "top"
    assert read("copilot/agentStop", sessionId="child", **family) is None
    event = read("copilot/agentStop", sessionId="top", **family)
    assert (event.kind, event.session_id, event.agent_id) == ("SubagentStop", "top", "child")


SWAP = {"filePath": ORDER, "oldString": "a", "newString": "b"}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_file", {"filePath": ORDER, "content": "b"}),
        ("replace_string_in_file", SWAP),
        ("replace_string_in_file", json.dumps(SWAP)),
        ("multi_replace_string_in_file", {"replacements": [SWAP]}),
    ],
)
def test_the_file_tools_of_vs_code(tool, arguments):
    sent = {"hookEventName": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    (change,) = copilot.read(sent, PROJECT).changes
    assert (Path(change.path), change.replay("a")) == (Path(PROJECT, ORDER), "b")
    assert copilot.read(sent | {"tool_name": "read_file"}, PROJECT) is None


def test_vs_code_finds_the_answer_where_it_looks():
    sent = {"hook_event_name": "Stop", "session_id": "s"}
    event = copilot.read(sent, PROJECT)
    output = json.loads(copilot.reply(sent, event, Answer(BLOCK, "No"))[1])
    assert output["hookSpecificOutput"]["decision"] == output["decision"] == "block"
    assert copilot.reply(sent, event, Answer(notice="Left"))[1] == '{"systemMessage": "Left"}\n'
