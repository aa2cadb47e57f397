"""What only Windows does. `tests/release/test_wine.py` runs these under Wine."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from inwards_engine import InwardsError, Project
from inwards_engine.base.files import write_atomically
from inwards_hooks.wiring.commands import shell_line
from inwards_hooks.wiring.handlers import words_in
from tests.check.driving import ORDER, OUTWARD
from tests.shop import SCRIPTS, TABLE, Shop, environment, write

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
STOCK = "shop/domain/倉庫.py"
PLACE = "shop/application/place.py"


@pytest.fixture
def shop(tmp_path):
    """A project and a home folder whose paths no code page can spell."""
    (tmp_path / "Zoë's 倉庫").mkdir()
    return Shop(tmp_path / "Zoë's 倉庫")


def found(shop, *arguments, **options):
    done = shop.run("check", "--format", "json", *arguments, **options)
    assert done.stdout, done.stderr
    return [f"{d['code']} {d['file']}" for d in json.loads(done.stdout)["diagnostics"]]


def test_a_write_waits_for_a_reader_to_close_the_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with open(tmp_path / "a") as reader:
        with pytest.raises(InwardsError, match="a: cannot be written"):
            write_atomically(tmp_path / "a", b"new")
        threading.Timer(0.05, reader.close).start()
        write_atomically(tmp_path / "a", b"new")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"new"}


@pytest.mark.parametrize("given", ["shop/dom*/*.py", r"shop\domain\倉庫.py", r"SHOP\Domain"])
def test_a_path_may_have_patterns_backslashes_and_another_case(shop, given):
    shop.write({STOCK: OUTWARD, PLACE: OUTWARD})
    assert found(shop, given) == [f"INW001 {STOCK}"]


def test_a_file_on_another_drive_gets_a_whole_uri(shop):
    if Path.cwd().drive == shop.root.drive:
        pytest.skip("needs the checkout and the temporary folder on two drives")
    shop.write({ORDER: OUTWARD})
    done = shop.run("check", "--format", "sarif", shop.root, cwd=Path.cwd())
    (result,) = json.loads(done.stdout)["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert location == {"uri": (shop.root / ORDER).as_uri()}


def piped(command, stderr=subprocess.PIPE, **options):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, **options)


def start(shop, *arguments):
    return piped([SCRIPTS / "inwards", *arguments], cwd=shop.root, env=environment(shop.home))


def test_a_pipe_gets_utf8_and_lf(shop):
    shop.write({"pyproject.toml": TABLE.replace('"domain"', '"域é"'), STOCK: OUTWARD})
    output = start(shop, "check").communicate()[0]
    assert f'{STOCK}:1:8: INW001 Layer "域é"'.encode() in output
    assert b"\r" not in output


def test_a_closed_pipe_is_141_and_silent(shop):
    shop.write({ORDER: OUTWARD * 500})
    with start(shop, "check") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_cache_is_used_and_follows_every_change(shop):
    def settled():
        time.sleep(0.1)  # A file that is too new to tell would not be kept.
        return found(shop)

    shop.write({STOCK: "import attrs\n"})
    assert settled() == []
    (kept,) = shop.home.glob("AppData/Local/inwards/cache/*")
    written = kept.stat().st_mtime_ns
    assert settled() == []
    assert kept.stat().st_mtime_ns == written

    shop.write({STOCK: "import redis\n"})
    assert settled() == [f"INW005 {STOCK}"]
    shop.write({STOCK: "import shop.domain.order\n"})
    assert settled() == []
    shop.write({ORDER: None})
    shop.write({"shop/domain/Order.py": ""})
    assert settled() == [f"INW010 {STOCK}"]


def test_a_new_file_is_seen_though_its_folder_keeps_its_time(shop):
    """As after unpacking an archive over the project."""
    project = Project(shop.root / "pyproject.toml")
    for files in ({}, {STOCK: OUTWARD}):
        shop.write(files)
        os.utime(shop.root / "shop/domain", (1e9, 1e9))
        time.sleep(0.1)
        assert project.check().violations == len(files)


def test_a_cache_is_not_taken_from_a_folder_that_others_may_write(shop, tmp_path):
    assert found(shop, env={"XDG_CACHE_HOME": str(tmp_path / "shared")}) == []
    assert not (tmp_path / "shared").exists()


def test_checks_at_once_share_the_cache(shop):
    shop.write({STOCK: OUTWARD})
    for process in [start(shop, "check") for _ in range(4)]:
        assert (process.communicate()[1], process.returncode) == (b"", 1)
    assert len(list(shop.home.glob("AppData/Local/inwards/cache/*"))) == 1


def test_a_module_and_a_name_move(shop):
    importer = "from shop.domain.{} import SIZE\r\n\r\nprint(SIZE)\r\n"
    shop.write({STOCK: "SIZE = 1\r\n", PLACE: importer.format("倉庫")})
    done = shop.run("move", r"shop\domain\倉庫.py", "shop.domain.dépôt.stock")
    assert done.returncode == 0, done.stdout + done.stderr
    assert shop.files()[PLACE] == importer.format("dépôt.stock").encode()
    done = shop.run("move", "shop.domain.dépôt.stock:SIZE", "shop.domain.order")
    assert done.returncode == 0, done.stdout + done.stderr
    assert shop.files()[PLACE] == importer.format("order").encode()
    assert sorted(os.listdir(shop.root)) == ["pyproject.toml", "shop"]
    assert shop.run("-c", "import shop.application.place", program=sys.executable).stdout == "1\n"


@pytest.mark.parametrize("obstacle", ["open", "read-only"])
def test_a_move_that_cannot_replace_a_file_changes_nothing(shop, obstacle):
    shop.write({STOCK: "import shop.domain.order\n", PLACE: "import shop.domain.order\n"})
    before = shop.files()
    with open(shop.root / STOCK) as reader:
        if obstacle == "read-only":
            reader.close()
            (shop.root / STOCK).chmod(0o444)
        done = shop.run("move", "shop.domain.order", "shop.domain.sale")
    assert (done.returncode, "Nothing was changed" in done.stderr) == (2, True), done.stderr
    assert shop.files() == before


def test_every_agent_is_wired_to_a_command_that_runs(shop):
    agents = ["claude", "codex", "copilot", "gemini", "opencode"]
    for agent in agents:
        assert shop.run("init", "--agent", agent).returncode == 0
    done = shop.run("doctor")
    assert [agent for agent in agents if f"{agent}: ok" not in done.stdout] == [], done.stdout
    assert "no Unix sockets" in shop.run("daemon").stderr


@pytest.mark.parametrize("folder", ["O'Brien", "R&D", "a;b", "Program Files (x86)"])
def test_a_command_line_keeps_a_path_whole(tmp_path, folder):
    script = tmp_path / folder / "say.cmd"
    write(tmp_path, {script: "@echo ran"})
    line = shell_line([str(script), "hook"])
    assert subprocess.check_output(line, shell=True).strip() == b"ran"
    assert words_in(line) == [script.as_posix(), "hook"]


class Claude:
    """Sends events to the command in the settings that `init` wrote."""

    def __init__(self, shop):
        self.shop = shop
        shop.configure("run-log = true\n")
        assert shop.run("init", "--agent", "claude").returncode == 0
        self.hooks = json.loads((shop.root / ".claude/settings.local.json").read_bytes())["hooks"]
        self.send("SessionStart", source="startup")
        self.send("UserPromptSubmit", prompt="Add the stock.")

    def start(self, kind, **fields):
        (handler,) = self.hooks[kind][0]["hooks"]
        # Editors start their hosts with the drive in lower case.
        project = str(self.shop.root)[0].lower() + str(self.shop.root)[1:]
        env = environment(self.shop.home, CLAUDE_PROJECT_DIR=project, INWARDS_DAEMON="1")
        process = piped([handler["command"], *handler["args"]], subprocess.STDOUT, env=env)
        payload = {"session_id": "s", "cwd": project, "hook_event_name": kind} | fields
        return process, json.dumps(payload, ensure_ascii=False).encode()

    def send(self, kind, **fields):
        return self.send_at_once(kind, [fields])[0]

    def send_at_once(self, kind, events):
        started = [self.start(kind, **fields) for fields in events]
        for process, payload in started:
            process.stdin.write(payload)
            process.stdin.close()
        replies = [(p.stdout.read().decode(), p.wait()) for p, _ in started]
        assert all(code in (0, 2) for _, code in replies), replies
        return replies

    def write(self, files):
        """Write the files in parallel calls, and return what is said after each."""
        calls = [
            {
                "tool_name": "Write",
                "tool_use_id": os.urandom(4).hex(),
                "tool_input": {"file_path": str(self.shop.root / name), "content": text},
            }
            for name, text in files.items()
        ]
        self.send_at_once("PreToolUse", calls)
        self.shop.write(files)
        return self.send_at_once("PostToolUse", calls)

    def is_denied(self, tool, **given):
        return '"deny"' in self.send("PreToolUse", tool_name=tool, tool_input=given)[0]


def test_a_session_holds_the_agent_to_its_own_changes(shop):
    shop.write({ORDER: OUTWARD})
    claude = Claude(shop)
    ((said, code),) = claude.write({STOCK: OUTWARD})
    assert (code, STOCK in said) == (2, True), said
    said, code = claude.send("Stop")
    assert (code, STOCK in said, ORDER in said) == (2, True, False), said
    assert claude.write({STOCK: "SIZE = 1\n"}) == [("", 0)]

    # A copy over a file keeps that file's time of creation, and takes the source's old mtime.
    call = {"tool_name": "PowerShell", "tool_input": {"command": r".\restore.ps1"}}
    (shop.home / "old.py").write_text(OUTWARD)
    os.utime(shop.home / "old.py", (1e9, 1e9))
    claude.send("PreToolUse", **call)
    shutil.copy2(shop.home / "old.py", shop.root / PLACE)
    said, code = claude.send("PostToolUse", **call)
    assert (code, PLACE in said) == (2, True), said
    claude.write({PLACE: ""})
    assert claude.send("Stop", stop_hook_active=True)[1] == 0

    figures = json.loads(shop.run("stats", "--format", "json").stdout)
    assert (figures["sessions"], figures["skippedLines"]) == (1, 0)


def test_the_guards_know_windows_paths(shop):
    claude = Claude(shop)
    cache = shop.home / "AppData/Local/inwards/cache"
    posix_root = f"/{shop.root.drive[0].lower()}{shop.root.as_posix()[2:]}"
    assert claude.is_denied("Write", file_path=str(cache / "0.facts"), content="")
    assert claude.is_denied("Write", file_path=str(shop.root / ".INWARDS/a").upper(), content="")
    assert claude.is_denied("PowerShell", command=r"Copy-Item a $env:LocalAppData\inwards\cache\b")
    assert claude.is_denied("PowerShell", command=r"Remove-Item -Recurse .\.inwards\state")
    assert claude.is_denied("Bash", command=f'rm -r "{posix_root}/.inwards"')
    assert not claude.is_denied("PowerShell", command=r"Remove-Item -Recurse .\build")


def test_hooks_at_once_lose_no_event(shop):
    claude = Claude(shop)
    names = [f"shop/domain/é{number}.py" for number in range(6)]
    replies = claude.write(dict.fromkeys(names, OUTWARD))
    assert [n for n, (said, _) in zip(names, replies, strict=True) if n not in said] == []
    said, code = claude.send("Stop")
    assert (code, [name for name in names if name not in said]) == (2, [])
    logged = map(json.loads, (shop.root / ".inwards/runs.jsonl").read_bytes().splitlines())
    assert sorted(line["files"] for line in logged if line["event"] == "PostToolUse") == [
        [name] for name in names
    ]


APPENDER = """
import sys
from inwards_hooks.session.store import Store
store = Store(sys.argv[1], sys.argv[2], "p-s")
print(flush=True)
sys.stdin.read()
for number in range(100):
    store.append(f"{sys.argv[3]} {number}\\n".encode())
"""


def test_no_line_of_the_journal_overwrites_another(shop):
    """Windows appends by seeking to the end and writing, and another write can come between."""
    command = [sys.executable, "-c", APPENDER, shop.root, shop.home]
    writers = [piped([*command, name], stderr=None) for name in "abcd"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    for journal in (shop.home / "p-s.jsonl", shop.root / ".inwards/state/p-s.jsonl"):
        assert len(set(journal.read_text().splitlines())) == 400
