import json
from pathlib import Path

import pytest

from inwards_hooks.events import BLOCK, CONTEXT, DENY, Answer
from inwards_hooks.hosts import claude_code, codex, opencode

PROJECT = "/home/dev/shop"
ADAPTERS = {"claude": claude_code, "codex": codex, "opencode": opencode}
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
        ("claude/config-change", "ConfigChange", []),
        ("claude/pre-edit", "PreToolUse", [ORDER]),
        ("claude/pre-write", "PreToolUse", [PRICING]),
        ("claude/post-edit", "PostToolUse", [ORDER]),
        ("claude/post-notebook-edit", "PostToolUse", ["notes.ipynb"]),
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
        ("opencode/event-session-created", "SessionStart", []),
        ("opencode/before-write", "PreToolUse", [PRICING]),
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
