"""Does what Inwards says reach the model of a real host, wired by `init`?"""

import json
import sys
from itertools import pairwise

import pytest

from tests.hosts.drive import TARGET
from tests.hosts.isolation import isolate
from tests.shop import SCRIPTS
from tests.tools import npm_tool, python_tool

pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(sys.platform != "linux", reason="hosts are isolated in Linux namespaces"),
]

INSTALL = {
    "claude": lambda: npm_tool("@anthropic-ai/claude-code@2.1.358") / ".bin/claude",
    "codex": lambda: npm_tool("@openai/codex@0.177.4") / ".bin/codex",
    "opencode": lambda: npm_tool("opencode-ai@1.19.5") / ".bin/opencode",
    "aider": lambda: python_tool("aider-chat==0.86.2", "aider", python="3.11"),
}
VIOLATION = "import shop.infrastructure.db\n"


class Host:
    def __init__(self, name, shop, *options):
        self.name, self.shop = name, shop
        wired = shop.run("init", "--agent", name, *options)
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
            "opencode": [("write", {"filePath": path, "content": text})],
            "aider": f"{name}\n```\n{text}```\n",
        }[self.name]

    def shell(self, command):
        return {
            "claude": [("Bash", {"command": command, "description": "Run"})],
            "codex": [("exec_command", {"cmd": command})],
            "opencode": [("bash", {"command": command, "description": "Run"})],
        }[self.name]

    def play(self, *turns, daemon="1", way=None, awaited=0):
        program, root = INSTALL[self.name](), self.shop.root
        command = [sys.executable, "-m", "tests.hosts.drive", way or self.name, program, root]
        done = isolate(
            root.parent, [*command, json.dumps(turns), str(awaited)], INWARDS_DAEMON=daemon
        )
        assert done.returncode == 0, done.stderr
        self.requests = [json.dumps(request) for request in json.loads(done.stdout)]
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


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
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


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_shared_settings_with_a_launcher(shop, name):
    host = Host(name, shop, "--shared", "--launcher", f"env 'PATH={SCRIPTS}:/usr/bin:/bin'")
    host.play(host.write(TARGET, VIOLATION))
    assert host.heard("INW001") == [1, 2, 3, 4]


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
