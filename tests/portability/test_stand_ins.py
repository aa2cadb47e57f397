"""Branches for Windows that Wine cannot show, forced with stand-ins."""

import os
import stat
import sys

import pytest

from inwards_engine import InwardsError
from inwards_engine.base.files import is_unchanged, read_stamped, write_atomically
from inwards_engine.base.git import run_git


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


def test_a_read_only_file_is_refused_and_no_draft_stays(tmp_path, monkeypatch, windows):
    def unless_read_only(call):
        def guarded(*paths):
            if not os.stat(paths[-1]).st_mode & stat.S_IWUSR:
                raise PermissionError(13, "Access is denied")
            call(*paths)

        return guarded

    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "a").chmod(0o444)
    monkeypatch.setattr("time.sleep", lambda _: None)
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, unless_read_only(getattr(os, name)))
    with pytest.raises(InwardsError, match="a: cannot be written: Access is denied"):
        write_atomically(tmp_path / "a", b"new")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"old"}


def test_a_stamp_holds_though_fstat_has_another_ctime(tmp_path, monkeypatch, windows):
    """From Python 3.12, `stat` gives the time of creation there, and `fstat` that of change."""

    def fstat(descriptor, real=os.fstat):
        status = real(descriptor)
        times = {"st_mtime_ns": status.st_mtime_ns, "st_ctime_ns": status.st_ctime_ns - 1}
        return os.stat_result(status, times)

    path = tmp_path / "a.py"
    path.touch()
    monkeypatch.setattr(os, "fstat", fstat)
    monkeypatch.setattr("time.time_ns", lambda: 2**63)
    assert is_unchanged(str(path), read_stamped(str(path))[1])


def test_git_is_not_looked_for_in_the_working_directory(tmp_path, monkeypatch, windows):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    assert run_git(str(tmp_path), "--version")
    assert "NODEFAULTCURRENTDIRECTORYINEXEPATH" in os.environ
