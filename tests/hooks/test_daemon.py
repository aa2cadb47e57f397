import contextlib
import json
import os
import re
import select
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import inwards_hooks
from inwards_hooks import link
from inwards_hooks.wiring import commands
from tests.hooks.wired import PRICING, VIOLATION, Wired, finish
from tests.shop import SCRIPTS, Shop, environment, imported_modules

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the daemon needs Unix sockets")


class WithDaemon(Wired):
    def daemon(self, *arguments):
        return self.shop.run("daemon", *arguments, program="inwards-hooks", env=self.env)

    def sockets(self):
        return list(Path(self.env["XDG_RUNTIME_DIR"]).glob("*/*.sock"))

    def status(self):
        (address,) = map(str, self.sockets())
        return link.exchange(link.connect(address), address, ("status", str(self.shop.root)))

    def logged(self):
        lines = (self.shop.root / ".inwards/runs.jsonl").read_text().splitlines()
        return [line for line in map(json.loads, lines) if line["event"] == "PostToolUse"]


@pytest.fixture
def hooks(shop):
    # pytest's own folders have names too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as run:
        hooks = WithDaemon(shop, INWARDS_DAEMON="1", INWARDS_RUN_LOG="1", XDG_RUNTIME_DIR=run)
        yield hooks
        for address in map(str, hooks.sockets()):
            if connection := link.connect(address):
                link.exchange(connection, address, ("stop", str(shop.root)))


def test_a_hook_starts_it_and_the_user_stops_it(hooks):
    assert (hooks.daemon("status").returncode, hooks.daemon("stop").returncode) == (1, 0)
    hooks.begin()
    status = hooks.daemon("status")
    assert status.returncode == 0
    assert "events 1," in status.stdout
    (address,) = hooks.sockets()
    assert [stat.S_IMODE(p.stat().st_mode) for p in (address, address.parent)] == [0o600, 0o700]
    assert hooks.daemon("stop").returncode == 0
    assert not hooks.sockets()


def test_it_answers_as_the_hook_alone_does_and_never_from_stale_files(hooks):
    hooks.begin()
    payload = hooks.written(PRICING, VIOLATION)
    answer = hooks.send(payload)
    assert answer[0] == 2
    assert Wired(hooks.shop).send(payload) == answer
    # The same size and the same time of modification.
    before = (hooks.shop.root / PRICING).stat()
    payload = hooks.written(PRICING, "#" + VIOLATION[1:])
    os.utime(hooks.shop.root / PRICING, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert hooks.send(payload) == (0, "", "")
    assert hooks.status()["events"] == 3


def test_a_new_session_gets_the_new_config(hooks):
    hooks.begin()
    hooks.shop.configure('rules.ignore = ["INW001"]\n')
    hooks.send(hooks.payload("SessionStart", source="startup", session_id="s2"))
    assert hooks.send(hooks.written(PRICING, VIOLATION) | {"session_id": "s2"}) == (0, "", "")


def test_each_event_has_its_own_clients_environment(hooks):
    hooks.begin()
    hooks.send(hooks.written(PRICING, ""))
    del hooks.env["INWARDS_RUN_LOG"]
    hooks.send(hooks.written(PRICING, ""))
    assert (len(hooks.logged()), hooks.status()["events"]) == (1, 3)


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_dead_or_hung_daemon_costs_no_answer_and_doubles_no_event(hooks, fate):
    hooks.begin()
    pid = hooks.status()["pid"]
    os.kill(pid, getattr(signal, fate))
    try:
        assert hooks.send(hooks.written(PRICING, VIOLATION))[0] == 2
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)
    assert hooks.send(hooks.written(PRICING, VIOLATION))[0] == 2
    assert hooks.status()["pid"] != pid
    assert len(hooks.logged()) == 2


@pytest.mark.parametrize("said", [link.READY, link.READY + link.REPLY + b"\0\0\0\x09half"])
@pytest.mark.parametrize("hangs", [False, True])
def test_a_daemon_that_fails_in_mid_event_costs_no_answer(hooks, said, hangs):
    hooks.begin()
    (address,) = hooks.sockets()
    hooks.daemon("stop")
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as server:
        server.settimeout(60)
        server.bind(str(address))
        server.listen()
        hook = hooks.start(hooks.written(PRICING, VIOLATION))
        with server.accept()[0] as connection:
            link.receive(connection)
            connection.sendall(said)
            if not hangs:
                connection.close()
            code, _, report = finish(hook)
    assert (code, "INW001" in report, len(hooks.logged())) == (2, True, 1)


def test_an_answer_that_nobody_took_is_not_recorded(hooks):
    hooks.begin()
    payload = json.dumps(hooks.written(PRICING, VIOLATION)).encode()
    env = environment(hooks.shop.home, **hooks.env)
    env = {name.encode(): value.encode() for name, value in env.items()}
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(hooks.sockets()[0]))
        request = ("hook", str(hooks.shop.root), "claude-code", payload, env, time.time())
        assert link.READY in iter(lambda: client.recv(1), b"")
        client.shutdown(socket.SHUT_RD)
        client.sendall(link.framed(request))
    assert hooks.status()["events"] == 2
    assert not hooks.logged()


def test_many_hooks_at_once_share_one_daemon(hooks):
    Wired(hooks.shop).begin()
    payloads = [hooks.written(f"shop/domain/m{n}.py", VIOLATION * (n % 2)) for n in range(32)]
    answers = list(map(finish, [hooks.start(payload) for payload in payloads]))
    assert [code for code, _, _ in answers] == [0, 2] * 16
    assert all(f"/m{n}.py" in answers[n][2] for n in range(1, 32, 2))
    assert (len(hooks.sockets()), len(hooks.logged())) == (1, 32)


def test_many_hooks_at_once_without_one_lose_nothing(shop):
    hooks = WithDaemon(shop, INWARDS_RUN_LOG="1")
    hooks.begin()
    payloads = [hooks.written(f"shop/domain/m{n}.py", VIOLATION * (n % 2)) for n in range(32)]
    answers = list(map(finish, [hooks.start(payload) for payload in payloads]))
    assert ([code for code, _, _ in answers], len(hooks.logged())) == ([0, 2] * 16, 32)
    # A file whose line the journal had lost would be reported again.
    shell = hooks.payload("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert hooks.send(shell) == (0, "", "")


def test_it_outlives_rubbish_and_takes_large_payloads(hooks):
    hooks.begin()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(hooks.sockets()[0]))
        client.sendall(b"\0\0\0\3abc")
    assert hooks.send("{")[0] == 1
    assert hooks.send(hooks.written(PRICING, "x = 1\n" * 200_000 + VIOLATION))[0] == 2
    assert hooks.status()["events"] == 3


def test_projects_do_not_share_one(hooks, tmp_path):
    (tmp_path / "other").mkdir()
    other = WithDaemon(Shop(tmp_path / "other"), **hooks.env)
    other.env["CLAUDE_PROJECT_DIR"] = str(other.shop.root)
    hooks.begin()
    assert other.daemon("status").returncode == 1


def test_it_gives_way_to_a_reinstalled_inwards(hooks, tmp_path, monkeypatch):
    copy = tmp_path / "installed" / "inwards_hooks"
    shutil.copytree(Path(inwards_hooks.__file__).parent, copy)
    import_path = f"{copy.parent}{os.pathsep}{commands._import_path()}"
    monkeypatch.setattr(commands, "_import_path", lambda: import_path)
    hooks.begin()
    (copy / "__init__.py").write_bytes((copy / "__init__.py").read_bytes())
    (copy / "session/__init__.py").write_text(
        "from inwards_hooks.events import Answer\nhandle = lambda event: Answer(notice='new')\n"
    )
    assert "new" in hooks.send(hooks.payload("Stop"))[1]


def test_it_leaves_when_idle(hooks):
    command = [SCRIPTS / "inwards", "daemon", "--idle", "0.3"]
    env = environment(hooks.shop.home, **hooks.env)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as daemon:
        assert select.select([daemon.stdout], [], [], 60)[0]
        assert re.search(r"Serving .* 0\.3 s", daemon.stdout.readline())
        assert daemon.wait(60) == 0
    assert not hooks.sockets()


@pytest.mark.parametrize("arguments", [["restart"], ["--idle", "0"], ["--idle", "soon"]], ids=str)
def test_bad_arguments(hooks, arguments):
    done = hooks.daemon(*arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_switched_off(hooks):
    hooks.env["INWARDS_DAEMON"] = "0"
    hooks.begin()
    assert not hooks.sockets()


def test_a_project_without_inwards_gets_none(hooks):
    hooks.shop.write({"pyproject.toml": "[project]\n"})
    assert hooks.send(hooks.payload("SessionStart", source="startup")) == (0, "", "")
    assert not os.listdir(hooks.env["XDG_RUNTIME_DIR"])


@pytest.mark.parametrize("fault", ["too long", "open to others", "a link", "missing"])
def test_an_unfit_folder_is_passed_over(hooks, monkeypatch, fault):
    good = Path(hooks.env["XDG_RUNTIME_DIR"])
    unfit = good / ("x" * 100 if fault == "too long" else "x")
    ours = unfit / f"inwards-{os.geteuid()}"
    if fault != "missing":
        unfit.mkdir(mode=0o700)
    if fault == "open to others":
        ours.mkdir()
        ours.chmod(0o755)
    elif fault == "a link":
        ours.symlink_to(unfit)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(unfit))
    monkeypatch.setenv("TMPDIR", str(good))
    assert Path(link.address_of("/project")).parents[1] == good


def test_a_platform_without_unix_sockets(hooks, monkeypatch):
    monkeypatch.setattr(commands, "BOOT", "import _socket;del _socket.AF_UNIX;" + commands.BOOT)
    hooks.begin()
    assert hooks.send(hooks.written(PRICING, VIOLATION))[0] == 2
    assert not hooks.sockets()


def imported_for(hooks, payload):
    python, *arguments = commands.Command("inwards").hook_words("claude-code")
    options = {"program": python, "stdin": json.dumps(payload), "env": hooks.env}
    # The hook's `-I` makes Python ignore `LIST_IMPORTS`.
    done = hooks.shop.run("-Ximporttime", *arguments, **options)
    assert done.returncode == 0
    return imported_modules(done)


def test_the_client_imports_next_to_nothing(hooks):
    hooks.begin()
    bare = hooks.shop.run("-Ximporttime", "-I", "-S", "-c", "pass", program=sys.executable)
    extra = imported_for(hooks, hooks.payload("Stop")) - imported_modules(bare)
    assert extra == {"_socket", "inwards_hooks", "inwards_hooks.client", "inwards_hooks.link"}


@pytest.mark.parametrize(("command", "checks"), [("git status", False), ("make", True)])
def test_without_it_only_a_command_that_may_write_loads_the_check(shop, command, checks):
    hooks = Wired(shop)
    hooks.begin()
    imported = set()
    for kind in ("PreToolUse", "PostToolUse"):
        payload = hooks.payload(kind, tool_name="Bash", tool_input={"command": command})
        imported |= imported_for(hooks, payload)
    assert ("inwards_engine.project" in imported) == checks


def test_the_guard_of_a_plain_edit_loads_only_the_engines_plumbing(shop):
    hooks = Wired(shop)
    hooks.begin()
    edit = {"file_path": "shop/domain/order.py", "old_string": "Order", "new_string": "Sale"}
    payload = hooks.payload("PreToolUse", tool_name="Edit", tool_input=edit)
    names = " ".join(imported_for(hooks, payload))
    assert set(re.findall(r"inwards_engine\.(\w+)", names)) == {"base", "tree"}
    assert set(re.findall(r"inwards_hooks\.guards\.(\w+)", names)) == {"effects", "places"}
