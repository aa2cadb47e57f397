"""Each hook event, run as `init` wires it, beside the peer's, with and without daemons."""

import itertools
import json
import shutil
import tempfile
from pathlib import Path

from tests.bench.harness import Command
from tests.shop import REPOSITORY

CYCLES = 'cycles = ["modules", "contexts"]\n'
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

    def __init__(self, bench, program, name, extra, sockets):
        self.bench, self.program = bench, program
        self.root = root = copy_of(bench, name, extra)
        self.env = {"CLAUDE_PROJECT_DIR": str(root), "XDG_RUNTIME_DIR": sockets}
        inner, self.forbidden, outer = EDITS[name]
        self.inner, self.outer = root / inner, root / outer
        self.texts = {file: file.read_text() for file in (self.inner, self.outer)}
        self.numbers = itertools.count()
        self.run(program, "init", "--agent", "claude")
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            self.run("git", "-c", "gc.auto=0", *arguments)
        self.wiring = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]

    def run(self, *arguments):
        return self.bench.run(Command(list(arguments), self.root, env=self.env, exits=(0,)))

    def stop_daemon(self):
        self.run(self.program, "daemon", "stop")

    def event(self, kind, exits=(0,), before=None, **fields):
        """`before` may return further fields, for a payload that differs from run to run."""
        handler = self.wiring[kind][0]["hooks"][0]
        command = Command([handler["command"], *handler["args"]], self.root, env=self.env)
        payload = {"session_id": "work", "cwd": str(self.root), "hook_event_name": kind} | fields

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
            file.write_text(self.texts[file] + added)
            edit = {"file_path": str(file), "old_string": "\n", "new_string": "\n" + added}
            return {"tool_input": edit}

        return self.event("PostToolUse", (2,) if is_bad else (0,), write, tool_name="Edit")

    def guard(self):
        edit = {"file_path": str(self.inner), "old_string": "a", "new_string": "b"}
        return self.event("PreToolUse", tool_name="Edit", tool_input=edit)

    def shell(self, kind):
        return self.event(kind, tool_name="Bash", tool_input={"command": "pytest -q tests | tail"})

    def stop(self):
        return self.event("Stop", before=self.edit(self.inner).before, stop_hook_active=False)


def copy_of(bench, name, extra):
    if name == "shop":
        root = Path(tempfile.mkdtemp(dir=bench.folder))
        shutil.copytree(REPOSITORY / "tests/examples/shop", root, dirs_exist_ok=True)
    else:
        root = bench.project(name)
    config = root / "pyproject.toml"
    config.write_text(config.read_text().replace('cycles = ["modules"]\n', "") + extra)
    return root


def run(bench):
    names = [name for name in bench.packages or EDITS if name in EDITS]
    # The benchmark's own folder has a name too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        for name, extra in itertools.product(names, ["", CYCLES]):
            programs = {"inwards": bench.inwards, "peer": bench.peer}
            both = {
                k: Hooks(bench, program, name, extra, sockets) for k, program in programs.items()
            }
            try:
                for daemon in ("1", "0"):
                    print(f"\n{name}, {extra.strip() or 'default rules'}, INWARDS_DAEMON={daemon}")
                    compare(bench, both, daemon, bench.runs if name == "shop" else 3)
            finally:
                for hooks in both.values():
                    hooks.stop_daemon()


def compare(bench, both, daemon, slow_runs):
    def row(title, command_of, runs=bench.runs * 2):
        commands = {label: command_of(hooks) for label, hooks in both.items()}
        bench.show(f"  {title}", bench.time(commands, runs))

    for hooks in both.values():
        hooks.env["INWARDS_DAEMON"] = daemon
    if daemon == "1":
        row("start, no daemon running yet", lambda hooks: hooks.start(is_cold=True), slow_runs)
    for hooks in both.values():
        bench.run(hooks.event("SessionStart", source="startup"))
        bench.run(hooks.edit(hooks.inner))
    row("guard of an edit", Hooks.guard)
    row("guard of a command", lambda hooks: hooks.shell("PreToolUse"))
    row("clean edit", lambda hooks: hooks.edit(hooks.inner))
    row("clean edit of an outer file", lambda hooks: hooks.edit(hooks.outer))
    row("bad edit", lambda hooks: hooks.edit(hooks.inner, is_bad=True))
    row("stop", Hooks.stop, slow_runs)
    row("start", Hooks.start, slow_runs)
    ours = both["inwards"]
    own = {"after a command": ours.shell("PostToolUse"), "prompt": ours.event("UserPromptSubmit")}
    times = (f"{title} {ms:,.1f} ms" for title, ms in bench.time(own, slow_runs).items())
    print(f"  events that the peer lacks: {', '.join(times)}", flush=True)
