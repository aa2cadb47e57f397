"""Seeded working days of two sessions, their user and a teammate, in one checkout.

Each violation imports a name of its own, so the simulation knows its author without the hooks.
"""

import itertools
import json
import os
import random
import re
import subprocess
import sys
import time

import pytest

from inwards_hooks.dispatch import respond
from tests.shop import TABLE, environment

FILES = [f"shop/domain/part{number}.py" for number in range(3)]
STEPS = 70
SHARE = "git add -A && git commit -q --allow-empty -m Work && git pull -q --rebase && git push -q"
# File times are kept to a tick of the kernel's clock, and a real hook takes longer to start.
TICK = 0.012


class Day:
    def __init__(self, shop, seed):
        self.shop, self.random, self.numbers = shop, random.Random(seed), itertools.count()
        # By the imported name: its author, and its file.
        self.violations = {}
        self.in_turn = dict.fromkeys(("first", "second"), False)
        self.story = []
        shop.write(dict.fromkeys(FILES, "") | {".gitignore": ".inwards\n"})
        shop.commit()
        self.shell(
            "git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q && "
            "git branch -qu origin/main && git clone -q ../origin ../theirs"
        )
        for session in self.in_turn:
            self.send(session, "SessionStart", source="startup")

    def shell(self, command):
        subprocess.run(command, shell=True, cwd=self.shop.root, check=True, capture_output=True)

    def send(self, session, kind, **fields):
        """Return whether the hook blocks, and the violations that it tells the agent to fix."""
        time.sleep(TICK)
        started = time.time()
        payload = {"session_id": session, "cwd": str(self.shop.root), "hook_event_name": kind}
        data = json.dumps(payload | fields).encode()
        outcome = respond("claude-code", data, str(self.shop.root), started)
        outcome.record()
        time.sleep(max(0, started + TICK - time.time()))
        said = outcome.stderr.decode()
        assert outcome.exit_code != 1, said
        assert "undo" not in said.lower(), self.story
        # Neither old errors nor those of unknown author are held against the agent.
        said = re.sub(r".*(not from your changes|author is unknown).*\n(- .*\n)+", "", said)
        return outcome.exit_code == 2, set(re.findall(r"leak\d+", said))

    def new_line(self, author, file):
        name = f"leak{next(self.numbers)}"
        self.violations[name] = (author, file)
        comment = self.random.choice(["", '  # inwards: ignore[INW001] reason="Later"'])
        return name, f"from shop.infrastructure.db import {name}{comment}\n"

    def owed_by(self, author):
        return {name for name, (owner, _) in self.violations.items() if owner == author}

    def text_of(self, file):
        path = self.shop.root / file
        return path.read_text() if path.exists() else ""

    def call(self, session, tool, arguments, act, added=None):
        if not self.in_turn[session]:
            self.send(session, "UserPromptSubmit", prompt="Go on.")
            self.in_turn[session] = True
        fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(len(self.story))}
        self.send(session, "PreToolUse", **fields)
        act()
        blocks, named = self.send(session, "PostToolUse", **fields)
        assert named <= self.owed_by(session) and blocks == bool(named), self.story
        assert added is None or added in named, self.story

    def command(self, session, command, added=None):
        self.call(session, "Bash", {"command": command}, lambda: self.shell(command), added)

    def write(self, session, file, text, added=None):
        arguments = {"file_path": str(self.shop.root / file), "content": text}
        self.call(session, "Write", arguments, lambda: self.shop.write({file: text}), added)

    def agent_writes(self, session):
        name, line = self.new_line(session, file := self.random.choice(FILES))
        self.write(session, file, self.text_of(file) + line, name)

    def agent_appends(self, session):
        name, line = self.new_line(session, file := self.random.choice(FILES))
        self.command(session, f"printf '{line}' >> {file}", name)

    def agent_fixes(self, session):
        for name in sorted(self.owed_by(session))[:2]:
            file = self.violations.pop(name)[1]
            self.write(session, file, re.sub(rf".* {name}\b.*\n", "", self.text_of(file)))

    def agent_runs_something(self, session):
        self.command(session, self.random.choice(["ls", "true", "git status"]))

    def user_writes_during_a_command(self, session):
        name, line = self.new_line(session, file := f"shop/domain/own{len(self.story)}.py")
        command = f"sleep 0 && echo '{line.strip()}' > {file}"

        def act():
            self.user_writes(session)
            self.shell(command)

        self.call(session, "Bash", {"command": command}, act, name)

    def agent_pulls(self, session):
        self.command(session, "git pull -q --rebase --autostash")

    def agent_pushes(self, session):
        self.command(session, SHARE)

    def agent_stops(self, session):
        if not self.in_turn[session]:
            self.send(session, "UserPromptSubmit", prompt="A question.")
        self.in_turn[session] = True
        _, named = self.send(session, "Stop")
        assert named == self.owed_by(session), self.story
        while self.owed_by(session):
            self.agent_fixes(session)
        assert self.send(session, "Stop", stop_hook_active=True) == (False, set()), self.story
        self.in_turn[session] = False

    def user_writes(self, _):
        file = self.random.choice([*FILES, f"shop/domain/users{len(self.story)}.py"])
        self.shop.write({file: self.text_of(file) + self.new_line("user", file)[1]})

    def user_configures(self, _):
        rules = self.random.choice(["", 'rules.ignore = ["INW005"]\n', 'cycles = ["modules"]\n'])
        self.shop.write({"pyproject.toml": TABLE + rules})

    def user_pushes(self, _):
        self.shell(SHARE)

    def teammate_pushes(self, _):
        file = f"shop/domain/theirs{len(self.story)}.py"
        self.shop.write({f"../theirs/{file}": self.new_line("teammate", file)[1]})
        self.shell(f"cd ../theirs && {SHARE}")

    def live(self):
        actors = ("agent_", "user_", "teammate_")
        deeds = [name for name in dir(self) if name.startswith(actors)] + ["agent_stops"]
        for _ in range(STEPS):
            deed, session = self.random.choice(deeds), self.random.choice(list(self.in_turn))
            self.story.append(f"{deed} {session}")
            getattr(self, deed)(session)
        for session in self.in_turn:
            self.agent_stops(session)


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are those of a POSIX shell")
@pytest.mark.parametrize("seed", range(int(os.environ.get("INWARDS_TEST_DAYS", "5"))))
def test_an_agent_is_blocked_for_all_its_own_changes_and_no_others(shop, monkeypatch, seed):
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    for name, value in environment(shop.home).items():
        monkeypatch.setenv(name, value)
    Day(shop, seed).live()
