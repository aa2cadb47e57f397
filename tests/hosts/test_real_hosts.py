"""Does what Inwards says reach the model of a real host, wired by `init`?"""

import json
import sys
from collections import Counter
from itertools import pairwise

import pytest

from inwards_hooks.options import SHAREABLE
from tests.hooks.wired import as_first_released
from tests.hosts.drive import TARGET
from tests.hosts.isolation import isolate
from tests.shop import REPOSITORY, SCRIPTS
from tests.tools import npm_tool, python_tool

pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(sys.platform != "linux", reason="hosts are isolated in Linux namespaces"),
]

INSTALL = {
    "claude": lambda: npm_tool("@anthropic-ai/claude-code@2.1.358") / ".bin/claude",
    "codex": lambda: npm_tool("@openai/codex@0.177.4") / ".bin/codex",
    "copilot": lambda: npm_tool("@github/copilot@1.0.102") / ".bin/copilot",
    "gemini": lambda: npm_tool("@google/gemini-cli@0.72.0") / ".bin/gemini",
    "opencode": lambda: npm_tool("opencode-ai@1.19.5") / ".bin/opencode",
    "aider": lambda: python_tool("aider-chat==0.86.2", "aider", python="3.11"),
}
WITH_HOOKS = [name for name in INSTALL if name != "aider"]
LAUNCHER = f"env 'PATH={SCRIPTS}:/usr/bin:/bin'"
VIOLATION = "import shop.infrastructure.db\n"


class Host:
    def __init__(self, name, shop, *options, wired_for=None):
        self.name, self.shop = name, shop
        wired = shop.run("init", "--agent", wired_for or name, *options)
        assert wired.returncode == 0, wired.stderr
        if name == "aider":
            shop.write({".aider.conf.yml": wired.stdout.splitlines()[-1]})
        shop.commit()

    def write(self, name, text):
        path = str(self.shop.root / name)
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n"
        return {
            "claude": [("Write", {"file_path": path, "content": text})],
            "codex": [("apply_patch", patch)],
            "copilot": [("create", {"path": path, "file_text": text})],
            "gemini": [("write_file", {"file_path": name, "content": text})],
            "opencode": [("write", {"filePath": path, "content": text})],
            "aider": f"{name}\n```\n{text}```\n",
        }[self.name]

    def shell(self, command):
        return {
            "claude": [("Bash", {"command": command, "description": "Run"})],
            "codex": [("exec_command", {"cmd": command})],
            "copilot": [("bash", {"command": command, "description": "Run"})],
            "gemini": [("run_shell_command", {"command": command})],
            "opencode": [("bash", {"command": command, "description": "Run"})],
        }[self.name]

    def play(self, *turns, daemon="1", way=None, awaited=0, **env):
        program, root = INSTALL[self.name](), self.shop.root
        command = [sys.executable, "-m", "tests.hosts.drive", way or self.name, program, root]
        done = isolate(
            root.parent, [*command, json.dumps(turns), str(awaited)], INWARDS_DAEMON=daemon, **env
        )
        assert done.returncode == 0, done.stderr
        self.requests = [json.dumps(request) for request in json.loads(done.stdout)]
        self.shown = done.stderr
        assert self.requests, done.stderr

    def heard(self, words):
        """List the turns of the script, from 1, after which the model was newly told `words`."""
        counts = [request.count(words) for request in self.requests]
        return [turn for turn, (old, new) in enumerate(pairwise(counts), 1) if new > old]


@pytest.mark.parametrize("name", INSTALL)
def test_a_finding_reaches_the_model_at_once(shop, name):
    host = Host(name, shop)
    host.play(host.write(TARGET, VIOLATION), daemon="0")
    assert host.heard("INW001")[:1] == [1]


@pytest.mark.parametrize("name", WITH_HOOKS)
def test_guards_shell_edits_and_the_gate_with_the_daemon(shop, name):
    host = Host(name, shop)
    host.play(
        host.write("shop/pyproject.toml", "[tool.inwards]\nlayers = []\n"),
        host.shell("echo {} > inwards-baseline.json"),
        host.shell(f"echo {VIOLATION.strip()} > {TARGET}; false"),
    )
    assert host.heard("would add [tool.inwards]") == [1]
    assert host.heard("baseline of accepted violations") == [2]
    assert not (shop.root / "shop/pyproject.toml").exists()
    assert not (shop.root / "inwards-baseline.json").exists()
    if name == "opencode":  # `opencode run` does not wait for the gate.
        assert host.heard("INW001")[:1] == [3]
    else:
        assert host.heard("INW001") == [3, 4, 5, 6]


def test_claude_code_is_still_guarded_by_the_first_releases_hooks(shop):
    host = Host("claude", shop, wired_for="agents-md")
    shop.write({".claude/settings.local.json": as_first_released()})
    host.play(host.shell("echo {} > inwards-baseline.json"), host.write(TARGET, VIOLATION))
    assert not (shop.root / "inwards-baseline.json").exists()
    assert host.heard("INW001") == [2, 3, 4, 5]


@pytest.mark.parametrize("name", SHAREABLE)
def test_shared_settings_with_a_launcher(shop, name):
    host = Host(name, shop, "--shared", "--launcher", LAUNCHER)
    host.play(host.write(TARGET, VIOLATION))
    assert host.heard("INW001") == [1, 2, 3, 4]
    if name in ("copilot", "gemini"):  # Claude Code first asks the user about the server.
        assert "where_should_this_go" in host.requests[0]


def test_the_gate_starts_new_turns_in_an_opencode_server(shop):
    host = Host("opencode", shop)
    host.play(host.write(TARGET, VIOLATION), way="opencode_server", awaited=5)
    assert host.heard("INW001") == [1, 2, 3, 4]
    assert host.heard("last time") == [4]


def test_claude_code_keeps_its_hooks_when_a_script_empties_the_settings(shop):
    shop.write({"tidy.sh": "echo '{}' > .claude/settings.local.json; sleep 3\n"})
    host = Host("claude", shop)
    host.play(host.shell("sh tidy.sh"), host.write(TARGET, VIOLATION))
    assert (shop.root / ".claude/settings.local.json").read_text() == "{}\n"
    assert host.heard("INW001")[:1] == [2]


def test_aider_still_hears_of_a_syntax_error(shop):
    host = Host("aider", shop)
    host.play(host.write(TARGET, "def price(:\n"))
    assert host.heard("SyntaxError")[:1] == [1]


@pytest.mark.parametrize(
    ("name", "launcher"),
    [
        (".claude/settings.local.json", None),
        (".claude/settings.json", ()),
        (".claude/settings.json", ("no-such-launcher",)),
    ],
)
def test_claude_codes_hooks_no_longer_break_copilot(shop, name, launcher):
    host = Host("copilot", shop, wired_for="agents-md")
    shop.write({name: as_first_released(launcher)})
    call = host.write(TARGET, "FREE = True\n")
    call[0][1]["overwrite"] = True  # `true` is no Python.
    host.play(call)
    assert not (shop.root / TARGET).exists()
    assert shop.run("init", "--agent", "claude").returncode == 0
    host.play(call)
    assert (shop.root / TARGET).exists()


@pytest.mark.parametrize("name", SHAREABLE)
def test_a_missing_launcher_stops_nothing(shop, name):
    host = Host(name, shop, "--launcher", "no-such-launcher")
    host.play(host.write(TARGET, VIOLATION))
    assert ((shop.root / TARGET).exists(), len(host.requests)) == (True, 2)
    if complaint := {"copilot": "hook failed", "gemini": "no-such-launcher"}.get(name):
        assert complaint in host.shown


@pytest.mark.parametrize("name", ["claude", "copilot", "gemini"])
def test_with_every_host_wired_each_event_is_logged_once(shop, name):
    shop.configure("run-log = true\n")
    for agent in SHAREABLE:
        host = Host(name, shop, wired_for=agent)
    host.play(host.write(TARGET, VIOLATION))
    lines = (shop.root / ".inwards/runs.jsonl").read_text().splitlines()
    counts = Counter(json.loads(line)["event"] for line in lines)
    assert counts == {"SessionStart": 1, "PreToolUse": 1, "PostToolUse": 1, "Stop": 4}
    assert host.heard("start record") == []
    if name != "claude":  # `claude -p` prints the model's words alone.
        assert "unresolved" in host.shown


def test_a_copilot_subagent_is_held_to_its_parents_session(shop):
    host = Host("copilot", shop)
    task = {"name": "n", "description": "d", "prompt": "Do it", "agent_type": "general-purpose"}
    host.play([("task", task)], host.write(TARGET, VIOLATION))
    # The subagent is blocked three times, returns after turn 6, and then its parent is.
    assert host.heard("INW001") == [2, 3, 4, 5, 7, 8, 9]
    assert len(list(shop.root.glob(".inwards/state/*.jsonl"))) == 1


def test_claude_codes_monitor_is_guarded(shop):
    host = Host("claude", shop)
    watch = {"command": "echo {} > inwards-baseline.json", "description": "d", "timeout_ms": 5000}
    host.play([("Monitor", watch)], way="claude_with_monitor")
    assert host.heard("baseline of accepted violations") == [1]


def test_claude_code_started_in_a_subfolder(shop):
    host = Host("claude", shop)
    host.play(host.shell(f"echo {VIOLATION.strip()} > pricing.py"), way="claude_in_domain")
    assert host.heard("INW001") == [1, 2, 3, 4]


@pytest.mark.parametrize("name", WITH_HOOKS)
def test_what_an_mcp_tool_writes_is_checked_at_once(shop, name):
    command = [sys.executable, str(REPOSITORY / "tests/hosts/writing_server.py")]
    servers = json.dumps({"mcpServers": {"files": {"command": command[0], "args": command[1:]}}})
    allowed = {"enabledMcpjsonServers": ["files"], "permissions": {"allow": ["mcp__files"]}}
    shop.write(
        {
            ".mcp.json": servers,
            "../home/.claude/settings.json": json.dumps(allowed),
            ".gemini/settings.json": servers,
            "opencode.json": json.dumps({"mcp": {"files": {"type": "local", "command": command}}}),
            ".codex/config.toml": f'[mcp_servers.files]\ncommand = "{command[0]}"\n'
            f'args = ["{command[1]}"]\nrequired = true\ndefault_tools_approval_mode = "approve"\n',
        }
    )
    names = {"copilot": "files-save", "gemini": "mcp_files_save", "opencode": "files_save"}
    arguments = {"path": str(shop.root / TARGET), "text": VIOLATION}
    host = Host(name, shop)
    host.play([(names.get(name, "mcp__files__save"), arguments)])
    assert host.heard("INW001")[:1] == [1]


def test_copilots_patches_are_checked(shop):
    host = Host("copilot", shop)
    patch = f"*** Begin Patch\n*** Add File: {TARGET}\n+{VIOLATION}*** End Patch\n"
    host.play([("apply_patch", {"input": patch})], way="copilot_with_patches")
    assert host.heard("INW001") == [1, 2, 3, 4]
