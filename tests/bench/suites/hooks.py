"""Each hook event, run as `init` wires it, beside the peer's, with and without daemons."""

import itertools
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.bench.harness import Command
from tests.shop import REPOSITORY

# As `init` writes them. The peer has no INW102.
CYCLES, NAMES = 'cycles = ["modules"]\n', 'rules.extend-select = ["INW102"]\n'
# For each project: an inner file, a module that it may not import, and a file that reaches many.
EDITS = {
    "shop": ("shop/domain/order.py", "shop.infrastructure.database", "shop/infrastructure/cli.py"),
    "homeassistant": (
        "homeassistant/util/color.py",
        "homeassistant.components.light",
        "homeassistant/components/hue/light.py",
    ),
}


class Hooks:
    """One program, wired into its own copy of a project."""

    def __init__(self, bench, program, name, sockets):
        self.bench, self.program = bench, program
        self.root = root = copy_of(bench, name)
        self.env = {"CLAUDE_PROJECT_DIR": str(root), "XDG_RUNTIME_DIR": sockets}
        inner, self.forbidden, outer = EDITS[name]
        self.inner, self.outer = root / inner, root / outer
        self.texts = {file: file.read_text() for file in (self.inner, self.outer)}
        self.numbers, self.session = itertools.count(), ""
        self.run(program, "init", "--agent", "claude")
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            self.run("git", "-c", "gc.auto=0", *arguments)
        self.wiring = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]

    def run(self, *arguments):
        return self.bench.run(Command(list(arguments), self.root, env=self.env, exits=(0,)))

    def configure(self, extra):
        config = self.root / "pyproject.toml"
        text = re.sub(r"(?m)^(cycles|rules.extend-select) = .*\n", "", config.read_text())
        config.write_text(text + extra)

    def stop_daemon(self):
        self.run(self.program, "daemon", "stop")

    def event(self, kind, exits=(0,), before=None, **fields):
        """`before` may return further fields, for a payload that differs from run to run."""
        handler = self.wiring[kind][0]["hooks"][0]
        shell = [] if "args" in handler else ["/bin/sh", "-c"]
        command = Command(
            [*shell, handler["command"], *handler.get("args", ())], self.root, env=self.env
        )
        payload = {
            "session_id": self.session,
            "cwd": str(self.root),
            "hook_event_name": kind,
        } | fields

        def prepare():
            command.stdin = json.dumps(payload | ((before and before()) or {})).encode()

        command.before, command.exits = prepare, exits
        return command

    def start(self, is_cold=False):
        def fresh():
            if is_cold:
                self.stop_daemon()
            return {"session_id": f"s{next(self.numbers)}"}

        return self.event("SessionStart", before=fresh, source="startup")

    def edit(self, file, is_bad=False):
        def write():
            # A new violation each time, since a repeated one would be escalated.
            name = f"name{next(self.numbers)}"
            added = f"from {self.forbidden} import {name}\n" if is_bad else f"{name} = 1\n"
            text = self.texts[file]
            last = text[text.rindex("\n", 0, -1) :]
            file.write_text(text + added)
            edit = {"file_path": str(file), "old_string": last, "new_string": last + added}
            return {"tool_input": edit}

        return self.event("PostToolUse", (2,) if is_bad else (0,), write, tool_name="Edit")

    def guard(self):
        edit = {"file_path": str(self.inner), "old_string": "a", "new_string": "b"}
        return self.event("PreToolUse", tool_name="Edit", tool_input=edit)

    def shell(self, kind):
        return self.event(kind, tool_name="Bash", tool_input={"command": "pytest -q tests | tail"})

    def stop(self):
        def edit():
            self.bench.run(self.edit(self.inner))

        return self.event("Stop", before=edit, stop_hook_active=False)


def copy_of(bench, name):
    if name != "shop":
        return bench.project(name)
    root = Path(tempfile.mkdtemp(dir=bench.folder))
    return shutil.copytree(REPOSITORY / "tests/examples/shop", root, dirs_exist_ok=True)


def run(bench):
    programs = {"inwards": bench.inwards, "peer": bench.peer}
    # The benchmark's own folder has a name too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        for name in filter(EDITS.get, bench.packages or EDITS):
            both = {label: Hooks(bench, path, name, sockets) for label, path in programs.items()}
            try:
                for label, hooks in both.items():
                    hooks.configure(CYCLES + NAMES * (label == "inwards"))
                for daemon in "10":
                    print(f"\n{name}, module cycles and INW102, INWARDS_DAEMON={daemon}")
                    for hooks in both.values():
                        hooks.env["INWARDS_DAEMON"] = daemon
                    slow_runs = bench.runs if name == "shop" else max(bench.runs // 3, 1)
                    compare(bench, both, slow_runs, daemon == "1")
            finally:
                for hooks in both.values():
                    hooks.stop_daemon()


def compare(bench, both, slow_runs, has_daemon):
    ours = both["inwards"]
    empty = {"an empty Python": Command([sys.executable, "-I", "-S", "-c", ""], ours.root)}

    def row(title, command_of, runs=None):
        commands = {label: command_of(hooks) for label, hooks in both.items()}
        bench.show(f"  {title}", bench.time(commands | empty, runs))

    for hooks in both.values():
        hooks.session = f"work{next(hooks.numbers)}"
        bench.run(hooks.event("SessionStart", source="startup"))
    row("clean edit", lambda hooks: hooks.edit(hooks.inner))
    row("clean edit of an outer file", lambda hooks: hooks.edit(hooks.outer))
    row("bad edit", lambda hooks: hooks.edit(hooks.inner, is_bad=True))
    row("stop", Hooks.stop, slow_runs)
    row("guard of an edit", Hooks.guard, bench.runs * 2)
    row("guard of a command", lambda hooks: hooks.shell("PreToolUse"), bench.runs * 2)
    own = {"shell": ours.shell("PostToolUse"), "prompt": ours.event("UserPromptSubmit")} | empty
    times = (f"{title} {ms:,.1f} ms" for title, ms in bench.time(own, slow_runs).items())
    print(f"  without a counterpart: {', '.join(times)}", flush=True)
    # Last, since every run of these leaves one more live session in the checkout.
    row("start", Hooks.start, slow_runs)
    if has_daemon:
        row("start, no daemon running yet", lambda hooks: hooks.start(is_cold=True), slow_runs)
