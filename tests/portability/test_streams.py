"""Pipes, consoles and surroundings that differ from a Linux terminal's."""

import errno
import io
import os
import re
import subprocess
import sys

import pytest

from inwards_cli import main
from inwards_engine import Project
from inwards_engine.base.errors import run_command, shown_path
from tests.shop import SCRIPTS, TABLE, environment

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.fixture
def run(shop, monkeypatch):
    """Run the entry point on a stdout like the one that Python opens on Windows."""
    shop.write({"pyproject.toml": TABLE.replace('"domain"', '"域é"')})
    shop.write({"shop/domain/order.py": "import shop.infrastructure.db\n"})
    monkeypatch.chdir(shop.root)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)

    def run(line, device=io.BytesIO):
        stdout = io.TextIOWrapper(device(), "cp1252", newline="\r\n")
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["inwards", *line.split()])
            patch.setattr(sys, "stdout", stdout)
            patch.setattr(sys, "stderr", io.StringIO())
            try:
                code = main.main()
            except SystemExit as stop:
                code = stop.code
        return code, stdout.detach().getvalue()

    return run


@pytest.mark.parametrize(
    "line", ["check", "check --format github", "context", "where entity", "init --brief --dry-run"]
)
def test_a_pipe_gets_utf8_and_lf(run, line):
    _, output = run(line)
    assert "域é".encode() in output
    assert b"\r" not in output


def test_a_terminal_keeps_its_encoding_and_gets_the_rest_spelled_out(run):
    code, output = run("context", Terminal)
    assert code == 0
    assert b"\\u57df\xe9" in output


def test_an_encoding_that_was_asked_for_is_kept(run, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert b"\\u57df\xe9" in run("context")[1]


@pytest.mark.parametrize("line", ["check", "baseline", "where entity", "graph"])
def test_ctrl_c_is_130_and_writes_nothing(run, shop, monkeypatch, line):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Project, "model", interrupt)
    assert run(line) == (130, b"")
    assert sorted(os.listdir(shop.root)) == ["pyproject.toml", "shop"]


@posix_only
@pytest.mark.parametrize("line", ["inwards rules", "inwards --help", "inwards-stats -h"])
def test_a_closed_pipe_is_141_and_silent(shop, line):
    program, *arguments = line.split()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [SCRIPTS / program, *arguments],
        cwd=shop.root,
        env=environment(shop.home, PYTHONUNBUFFERED="1"),
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("filename", "code"), [(None, 141), ("a?.py", 2)])
def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, capsys, filename, code):
    def fail():
        raise OSError(errno.EINVAL, "Invalid argument", filename)

    monkeypatch.setattr(sys, "platform", "win32")
    assert run_command(fail) == code
    assert bool(capsys.readouterr().err) == (code == 2)


def in_shell(shop, script):
    return shop.run("-c", script, str(SCRIPTS / "inwards"), program="sh")


@posix_only
def test_closed_streams_leave_the_verdict(shop):
    assert in_shell(shop, '"$0" check <&- >&- 2>&-').returncode == 0


@posix_only
@pytest.mark.parametrize("command", ["check", "stats"])
def test_a_deleted_working_directory_is_named(shop, command):
    done = in_shell(shop, f'mkdir gone; cd gone; rmdir ../gone; "$0" {command}')
    assert done.returncode == 2
    assert "working directory has been deleted" in done.stderr


@posix_only
def test_a_server_can_name_paths_once_its_folder_is_gone(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert shown_path(str(tmp_path / "a.py")) == str(tmp_path / "a.py")


@pytest.mark.parametrize("line", ["--version", "stats --version"])
def test_the_version_is_a_bare_number(run, line):
    code, output = run(line)
    assert code == 0
    assert re.fullmatch(rb"\d+\.\d+\.\d+\n", output)
