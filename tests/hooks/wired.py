"""Run a hook exactly as `init` wires it."""

import json
import os
import subprocess

from inwards_engine import Project
from inwards_engine.brief import brief
from inwards_hooks.wiring.commands import Command
from tests.shop import environment

PRICING = "shop/domain/pricing.py"
VIOLATION = "import shop.infrastructure.db\n"


class Wired:
    before_exec = None

    def __init__(self, shop, **env):
        self.shop = shop
        self.env = {"CLAUDE_PROJECT_DIR": str(shop.root)} | env

    def start(self, payload, host="claude-code", cwd="."):
        process = subprocess.Popen(
            Command("inwards").hook_words(host),
            cwd=self.shop.root / cwd,
            env=environment(self.shop.home, **self.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=self.before_exec,
        )
        process.stdin.write(payload if isinstance(payload, str) else json.dumps(payload))
        process.stdin.close()
        process.stdin = None
        return process

    def send(self, payload, **options):
        return finish(self.start(payload, **options))

    def payload(self, kind, **fields):
        return {"session_id": "s1", "cwd": str(self.shop.root), "hook_event_name": kind} | fields

    def begin(self):
        """Start a session, in which the agent is told the brief and nothing else."""
        code, out, errors = self.send(self.payload("SessionStart", source="startup"))
        assert (code, errors) == (0, "")
        text = brief(Project(self.shop.root / "pyproject.toml", cache=False)).rstrip()
        told = {"hookEventName": "SessionStart", "additionalContext": text}
        assert json.loads(out) == {"hookSpecificOutput": told}

    def written(self, name, text):
        """Write a file, and return the payload that says so."""
        self.shop.write({name: text})
        arguments = {"file_path": os.path.join(self.shop.root, name), "content": text}
        return self.payload("PostToolUse", tool_name="Write", tool_input=arguments)


def finish(process):
    """Return the exit code, stdout and stderr."""
    outputs = process.communicate(timeout=60)
    return process.returncode, *outputs


def as_first_released(launcher=None):
    """Return Claude Code's settings in the form that 0.8.0 wrote."""
    words = Command("inwards", launcher).hook_words("claude-code")
    line = f'unset PYTHONPATH; cd "$CLAUDE_PROJECT_DIR" && {" ".join(words)} || exit 1'
    handler = {"command": line} if launcher else {"command": words[0], "args": words[1:]}
    matchers = dict.fromkeys(["SessionStart", "UserPromptSubmit", "Stop", "SubagentStop"], "") | {
        "ConfigChange": "",
        "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell",
        "PostToolUse": "Edit|Write|MultiEdit|Bash|PowerShell",
        "PostToolUseFailure": "Bash|PowerShell",
    }
    hooks = {
        kind: [{"matcher": matcher, "hooks": [{"type": "command"} | handler]}]
        for kind, matcher in matchers.items()
    }
    return json.dumps({"hooks": hooks})
