"""A move is written whole or not at all."""

import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from inwards_engine.move import recover, writing
from tests.check.driving import inwards
from tests.move.projects import moved
from tests.shop import environment

MOVE = ("shop.infrastructure.db", "shop.infrastructure.sql.store")
FILES = {
    "shop/infrastructure/db.py": "from . import a\n",
    "shop/infrastructure/a.py": "",
    "shop/infrastructure/b.py": "from . import db\n",
}
RENAMES = 8


class PowerCut(BaseException):
    pass


def fail_at(monkeypatch, name, number, error):
    real, calls = getattr(os, name), itertools.count()

    def failing(*arguments):
        if next(calls) == number:
            raise error(*arguments)
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


def disk_full(*paths):
    names = (paths[0], None, paths[1]) if len(paths) == 2 else ()
    return OSError(errno.ENOSPC, "No space left on device", *names)


@pytest.mark.parametrize(
    ("call", "number"),
    [*(("fsync", n) for n in range(4)), *(("rename", n) for n in range(RENAMES))],
)
def test_a_full_disk_changes_nothing(shop, monkeypatch, call, number):
    shop.write(FILES)
    before = shop.files()
    fail_at(monkeypatch, call, number, disk_full)
    done = inwards(shop, "move", *MOVE)
    assert (done.code, "No space left" in done.err, shop.files()) == (2, True, before)


def cut_off(shop, monkeypatch, number):
    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(writing, "_out_of_reach", writing._take)
        fail_at(patch, "rename", number, PowerCut)
        inwards(shop, "move", *MOVE)


@pytest.mark.parametrize("number", range(1, RENAMES))
def test_the_next_run_undoes_what_a_power_cut_left(shop, monkeypatch, number):
    shop.write(FILES)
    before = shop.files()
    cut_off(shop, monkeypatch, number)
    assert recover(str(shop.root))
    assert shop.files() == before


def test_undoing_loses_no_later_edit(shop, monkeypatch):
    shop.write(FILES)
    cut_off(shop, monkeypatch, RENAMES - 1)
    shop.write({"shop/infrastructure/b.py": "mine = 1\n"})
    done = inwards(shop, "move", *MOVE)
    assert (done.code, "has changed since" in done.err) == (2, True)
    assert (shop.root / "shop/infrastructure/b.py").read_text() == "mine = 1\n"


def test_a_journal_from_elsewhere_is_not_followed(shop):
    shop.write({".inwards-move/journal.json": '{"stage": 0, "steps": []}'})
    assert "elsewhere" in inwards(shop, "move", *MOVE).err


_SLOWLY = """
import os, sys, time
from inwards_cli.main import main
real = os.rename
def rename(source, target):
    real(source, target)
    if target.endswith(".old"):
        print(flush=True)
        time.sleep(0.2)
os.rename = rename
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_a_kill_halfway_leaves_the_whole_move(shop):
    shop.write(FILES)
    shop.commit()
    moved(shop, *MOVE)
    whole = shop.files()
    shop.git("reset", "-q", "--hard")
    shop.git("clean", "-fdq")
    with subprocess.Popen(
        [sys.executable, "-c", _SLOWLY, "move", *MOVE],
        cwd=shop.root,
        env=environment(shop.home),
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        process.stdout.read()
    assert shop.files() == whole


@pytest.mark.skipif(sys.platform == "win32", reason="has no lock")
def test_a_second_move_waits_for_the_first(shop):
    shop.write(FILES)
    command = [sys.executable, "-c", _SLOWLY, "move", *MOVE]
    with subprocess.Popen(
        command, cwd=shop.root, env=environment(shop.home), stdout=subprocess.PIPE
    ) as first:
        first.stdout.readline()
        moved(shop, "shop.infrastructure.a", "shop.infrastructure.c")
        first.stdout.read()
    assert (shop.root / "shop/infrastructure/sql/store.py").read_text() == "from .. import c as a\n"
