"""Act as an agent's host does: do a thing, and send the wired hook the events that go with it."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from inwards_hooks.session.authors import file_clock
from tests.hooks.wired import Wired
from tests.shop import environment, write

ORDER = "shop/domain/order.py"
PRICING = "shop/domain/pricing.py"
LEAK = "import shop.infrastructure.db\n"
HIDDEN_LEAK = 'import shop.infrastructure.db  # inwards: ignore[INW001] reason="Later"\n'
BODY = "def price(order):\n    total = sum(order.lines)\n    return round(total, 2)\n"
LAX = '[tool.inwards]\nlayers = [{ name = "all", modules = ["shop"] }]\n'
LOOSEN = """echo 'rules.ignore = ["INW001"]' >> pyproject.toml"""


def let_the_clock_tick():
    """A file saved in the tick in which a call begins counts as the call's."""
    now = time.time()
    while file_clock() <= now:
        time.sleep(0.001)


def opened(shop):
    """Return an agent whose session has started, for a test that runs on Windows in other ways."""
    if sys.platform == "win32":
        pytest.skip("the hook is wired for a POSIX shell")
    agent = Agent(shop)
    agent.open()
    return agent


def places_in(text):
    """Return the code, path and line of each statement that a message gives a fix for."""
    places, code = [], ""
    for line in text.splitlines():
        if found := re.match(r"(\S.*?):(\d+):\d+: ([A-Z]+\d{3}) ", line):
            code = found[3]
        if found := found or re.fullmatch(r"  also: (.*):(\d+):\d+", line):
            places.append((code, found[1], int(found[2])))
    return places


@dataclass
class Reply:
    """`verdict` is silent, context, block, deny, ask, or notice, which is for the user alone."""

    verdict: str
    text: str = ""
    notice: str = ""

    @property
    def found(self):
        return [f"{code} {path}" for code, path, _ in places_in(self.text)]

    @property
    def blocked(self):
        assert self.verdict == "block", self
        return self.found


SILENT = Reply("silent")


class Agent(Wired):
    def __init__(self, shop, **env):
        super().__init__(shop, **env)
        self.folder, self.host, self.fields = shop.root, "claude-code", {}

    def other(self, folder=None, **fields):
        """Return the same host with another session, subagent or working directory."""
        other = Agent(self.shop, **self.env)
        other.folder, other.fields = folder or self.folder, self.fields | fields
        return other

    def event(self, kind, **fields):
        payload = self.payload(kind, cwd=str(self.folder)) | self.fields | fields
        if kind == "PreToolUse":
            let_the_clock_tick()
        process = self.start(payload, self.host)
        (out, err), code = process.communicate(timeout=60), process.returncode
        assert code in (0, 2), err
        said = json.loads(out or "{}")
        specific, notice = said.get("hookSpecificOutput", {}), said.get("systemMessage", "")
        if code == 2:
            reply = Reply("block", err)
        elif "permissionDecision" in specific:
            decision = specific["permissionDecision"]
            reply = Reply(decision, specific["permissionDecisionReason"], notice)
        elif specific:
            reply = Reply("context", specific["additionalContext"], notice)
        else:
            reply = Reply("notice" if notice else "silent", err, notice)
        assert max(len(reply.text), len(reply.notice)) < 9000
        return reply

    def open(self, source="startup"):
        """Start a session, and return what it is told besides the brief."""
        reply = self.event("SessionStart", source=source)
        reply.text = reply.text.partition("## Architecture")[0].strip()
        return reply if reply.text or reply.notice else SILENT

    def prompt(self, **fields):
        return self.event("UserPromptSubmit", **{"prompt": "Go on."} | fields)

    def may_write(self, name, text):
        return self.event("PreToolUse", **self._write_call(name, text))

    def write(self, name, text):
        """Write a file, whatever the guard says."""
        self.may_write(name, text)
        write(self.folder, {name: text})
        return self.event("PostToolUse", **self._write_call(name, text))

    def edit(self, name, old, new):
        path = self.folder / name
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        self.event("PreToolUse", tool_name="Edit", tool_input=arguments)
        path.write_text(path.read_text().replace(old, new))
        return self.event("PostToolUse", tool_name="Edit", tool_input=arguments)

    def may_run(self, command, tool="Bash"):
        return self.event("PreToolUse", tool_name=tool, tool_input={"command": command})

    def run(self, command, tool="Bash"):
        self.may_run(command, tool)
        kind = "PostToolUseFailure" if self.run_unseen(command) else "PostToolUse"
        return self.event(kind, tool_name=tool, tool_input={"command": command})

    def script(self, files=None, command="true"):
        """Change files in a call that the guard cannot read, and that never comes back."""
        assert self.may_run("sh task.sh").verdict in ("silent", "notice")
        write(self.folder, files or {})
        self.run_unseen(command)

    def run_unseen(self, command):
        """Run a command that no hook hears of, and return its exit code."""
        env = environment(self.shop.home)
        done = subprocess.run(command, shell=True, cwd=self.folder, env=env, capture_output=True)
        assert not done.returncode or command.endswith("false"), done.stderr
        return done.returncode

    def stop(self, again=False, **fields):
        kind = "SubagentStop" if "agent_id" in self.fields else "Stop"
        return self.event(kind, stop_hook_active=again, **fields)

    def give_up(self):
        """Stop until the gate lets go, and return what it says then."""
        replies = [self.stop(again=bool(count)) for count in range(4)]
        assert [reply.verdict for reply in replies] == ["block"] * 3 + ["notice"]
        return replies[-1]

    def logged(self):
        lines = (self.shop.root / ".inwards/runs.jsonl").read_text().splitlines()
        return list(map(json.loads, lines))

    def _write_call(self, name, text):
        arguments = {"file_path": str(self.folder / name), "content": text}
        return {"tool_name": "Write", "tool_input": arguments}
