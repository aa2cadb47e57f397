"""What a user made with 0.8.0 goes on working once that installation is upgraded in place."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import inwards_engine
from tests import tools
from tests.shop import REPOSITORY, Shop, environment

pytestmark = pytest.mark.external

RELEASED = "4b75138"
CLAUDE, CODEX = ".claude/settings.local.json", ".codex/hooks.json"
LEAK = "import shop.persistence.orders\n"
NEW_FILE = "shop/domain/pricing.py"
DEBT = {
    "shop/domain/legacy.py": LEAK + "from shop.services import place_order\n",
    "shop/domain/allowed.py": LEAK[:-1] + '  # inwards: ignore[INW001] reason="For now"\n',
    "shop/domain/loader.py": 'import importlib\nimportlib.import_module("shop.services")\n',
    "shop/services/a.py": "import shop.services.b\n",
    "shop/services/b.py": "import shop.services.a\nimport shop.services.c\n",
    "shop/services/c.py": "import shop.services.a\n",
}
# 0.8.0 saw no fault in this, so its record of a session's start does not list one.
NEWLY_SEEN = {"shop/domain/reach.py": "import shop.domain.order\nshop.persistence.orders.load()\n"}


class User:
    """A project that was set up with the installation in `venv`."""

    def __init__(self, folder, venv, **env):
        folder.mkdir()
        self.shop = Shop(folder, {"pyproject.toml": '[project]\nname = "shop"\n'})
        self.scripts = venv / tools.BIN
        path = f"{self.scripts}{os.pathsep}{os.environ['PATH']}"
        self.env = {"PATH": path, "CLAUDE_PROJECT_DIR": str(self.shop.root)} | env
        self.inwards("init --style layered --scaffold")
        self.shop.write(DEBT)
        self.inwards("baseline")

    def inwards(self, line, code=0):
        program = str(self.scripts / "inwards")
        done = self.shop.run(*shlex.split(line), program=program, env=self.env)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def json(self, line, code=0):
        return json.loads(self.inwards(f"{line} --format json", code))

    def wire(self, options, settings):
        self.inwards(f"init {options}")
        self.settings = self.shop.root / settings

    def send(self, kind, **fields):
        """Run the handler in the settings as its host would. Return the exit code and output."""
        ((handler,),) = (g["hooks"] for g in json.loads(self.settings.read_text())["hooks"][kind])
        payload = {"session_id": "s", "cwd": str(self.shop.root), "hook_event_name": kind}
        done = subprocess.run(
            [handler["command"], *handler.get("args", [])],
            shell="args" not in handler,
            cwd=self.shop.root,
            env=environment(self.shop.home, **self.env),
            input=json.dumps(payload | fields),
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 2), done.stderr
        return done.returncode, done.stdout + done.stderr

    def begin(self):
        self.send("SessionStart", source="startup")
        self.send("UserPromptSubmit", prompt="Add pricing.")

    def write(self, name, text):
        if self.settings.match(CODEX):
            lines = "".join(f"+{line}" for line in text.splitlines(True))
            patch = f"*** Begin Patch\n*** Add File: {name}\n{lines}*** End Patch\n"
            call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        else:
            given = {"file_path": str(self.shop.root / name), "content": text}
            call = {"tool_name": "Write", "tool_input": given}
        self.send("PreToolUse", **call)
        self.shop.write({name: text})
        return self.send("PostToolUse", **call)

    def assert_guarded(self):
        """Assert that a leak is reported and gated, and that its fix ends the turn."""
        assert "INW001" in self.write(NEW_FILE, LEAK)[1]
        code, said = self.send("Stop")
        assert (code, NEW_FILE in said) == (2, True), said
        assert "legacy.py" not in said and "reach.py" not in said
        assert "INW001" not in self.write(NEW_FILE, "RATE = 2\n")[1]
        assert self.send("Stop", stop_hook_active=True)[0] == 0


def released_source(folder):
    """Return a folder with the source of 0.8.0, from this clone's history."""
    archive = subprocess.run(["git", "archive", RELEASED], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"This test builds 0.8.0 from commit {RELEASED}, which git cannot find here. It needs "
            "a clone with its whole history: in a shallow one, run `git fetch --unshallow`.",
            pytrace=False,
        )
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


WIRINGS = {
    "claude": ("--agent claude", CLAUDE),
    "claude, shared": ("--agent claude --shared", ".claude/settings.json"),
    "claude, with a launcher": ("--agent claude --launcher env", CLAUDE),
    "codex": ("--agent codex", CODEX),
}
# Sessions that are open at the upgrade: whether the project is in git, and the turn has ended.
OPEN_SESSIONS = {
    "between turns": (False, True),
    "between turns, in git": (True, True),
    "in a turn": (False, False),
    "in a turn, in git": (True, False),
}


@pytest.fixture(scope="module")
def users(tmp_path_factory, request):
    """Make every project with 0.8.0, upgrade the one installation, and return them by name."""
    folder = tmp_path_factory.mktemp("upgrade")
    venv, made = folder / "venv", {}
    source = released_source(tmp_path_factory.mktemp("released"))
    wheel = request.getfixturevalue("wheels")["inwards"]
    tools.uv("venv", "--python", sys.executable, venv)
    tools.uv("pip", "install", "--compile-bytecode", "--python", venv, source)

    def user(name, **env):
        made[name] = User(folder / str(len(made)), venv, **env)
        return made[name]

    for name in ("baseline", "converted"):
        checker = user(name)
        checker.report = checker.json("check")
    assert made["baseline"].inwards("--version") == "0.8.0\n"

    logger = user("log", INWARDS_RUN_LOG="1")
    logger.wire(*WIRINGS["claude"])
    logger.inwards("check --log")
    logger.begin()
    logger.assert_guarded()
    logger.inwards("stats --export plain.jsonl")
    logger.inwards("stats --export redacted.jsonl --redact")
    lines = ["stats", "stats --from plain.jsonl", "stats --from plain.jsonl redacted.jsonl"]
    logger.figures = {line: logger.json(line) for line in lines}

    for name, wiring in WIRINGS.items():
        user(name).wire(*wiring)
    everything = user("every agent")
    for agent in ("claude", "codex", "opencode", "agents-md"):
        everything.inwards(f"init --agent {agent}")
    lint_line = everything.inwards("init --agent aider").splitlines()[-1]
    everything.shop.write({".aider.conf.yml": lint_line})
    everything.settings = everything.shop.root / CLAUDE

    for name, (is_in_git, has_ended) in OPEN_SESSIONS.items():
        worker = user(name)
        worker.wire(*WIRINGS["claude"])
        worker.shop.write(NEWLY_SEEN)
        if is_in_git:
            worker.shop.commit()
        worker.begin()
        assert worker.write("shop/domain/tax.py", LEAK)[0] == 2
        assert worker.write("shop/domain/tax.py", "VAT = 20\n")[0] == 0
        if has_ended:
            assert worker.send("Stop")[0] == 0

    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        served = user("daemon", INWARDS_DAEMON="1", XDG_RUNTIME_DIR=sockets)
        served.wire(*WIRINGS["claude"])
        try:
            served.begin()
            assert "version 0.8.0" in served.inwards("daemon status")
            (served.old_socket,) = Path(sockets).glob("*/*.sock")
            tools.uv("pip", "install", "--compile-bytecode", "--python", venv, wheel)
            assert served.inwards("--version") == f"{inwards_engine.__version__}\n"
            yield made
        finally:
            served.inwards("daemon stop")


def is_within(old, new):
    """Tell whether `new` is `old` with nothing but fields added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_the_table_and_baseline_give_the_same_verdict(users):
    user = users["baseline"]
    report = user.json("check --strict-baseline")
    assert report["diagnostics"] == []
    assert user.report["summary"]["baselined"] >= 4
    for count in ("filesChecked", "violations", "baselined", "suppressed"):
        assert report["summary"][count] == user.report["summary"][count]
    user.shop.write({NEW_FILE: LEAK})
    assert [found["file"] for found in user.json("check", 1)["diagnostics"]] == [NEW_FILE]


def test_rewriting_the_baseline_loses_nothing(users):
    user = users["converted"]
    user.inwards("baseline")
    summary = user.json("check --strict-baseline")["summary"]
    assert summary["baselined"] == user.report["summary"]["baselined"]


def test_the_log_and_exports_give_the_same_figures_and_the_log_goes_on(users):
    user = users["log"]
    for line, figures in user.figures.items():
        assert is_within(figures, user.json(line)), line
    user.inwards("stats --export again.jsonl --redact")
    exports = [(user.shop.root / name).read_text() for name in ("redacted.jsonl", "again.jsonl")]
    assert exports[0] == exports[1]

    user.send("UserPromptSubmit", prompt="Once more.")
    user.assert_guarded()
    before, after = user.figures["stats"], user.json("stats")
    assert before["hookRuns"] > 0
    assert (after["hookRuns"], after["skippedLines"]) == (2 * before["hookRuns"], 0)


@pytest.mark.parametrize("name", WIRINGS)
def test_the_old_hooks_guard_a_new_session(users, name):
    user = users[name]
    user.begin()
    user.assert_guarded()
    _, said = user.send("PreToolUse", tool_name="Bash", tool_input={"command": "rm -r .inwards"})
    assert '"deny"' in said


def test_doctor_asks_for_one_init_and_passes_the_other_agents(users):
    user = users["every agent"]
    said = user.inwards("doctor", 1)
    assert "claude: PROBLEM" in said and "inwards init --agent claude" in said
    assert [a for a in ("codex", "opencode", "aider", "agents-md") if f"{a}: ok" not in said] == []
    user.inwards("init --agent claude")
    assert "claude: ok" in user.inwards("doctor")
    user.begin()
    user.assert_guarded()
    user.inwards("init --agent claude --remove")
    assert not user.settings.exists()


@pytest.mark.parametrize("name", OPEN_SESSIONS)
def test_an_open_session_goes_on_and_is_not_blamed_for_what_the_upgrade_finds(users, name):
    user = users[name]
    assert [found["file"] for found in user.json("check", 1)["diagnostics"]] == list(NEWLY_SEEN)
    if not OPEN_SESSIONS[name][1]:
        # Nothing says what the turn changed before the upgrade, so the gate asks for a review.
        assert "reach.py" not in user.send("Stop")[1]
        code, said = user.send("Stop", stop_hook_active=True)
        assert code == 0, said
    user.send("UserPromptSubmit", prompt="Go on.")
    user.assert_guarded()


def test_the_old_daemon_answers_nothing_and_leaves(users):
    user = users["daemon"]
    user.send("UserPromptSubmit", prompt="Go on.")
    user.assert_guarded()
    assert f"version {inwards_engine.__version__}" in user.inwards("daemon status")
    deadline = time.monotonic() + 30
    while user.old_socket.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not user.old_socket.exists()
