"""Finding the project and its logs, and reading what is in them."""

import json

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from inwards_stats.discovery import find_project
from tests.shop import write
from tests.stats.logs import check, edit, encoded, moment

LOG = ".inwards/runs.jsonl"
CLEAN = encoded([edit("x"), edit()])
LINE = {"at": moment(9)} | edit()

PROJECTS = {
    "the work tree before state": (["home/a/.git/HEAD", "home/a/b/.inwards/state/s"], "home/a"),
    "a linked work tree": (["home/a/.git/HEAD", "home/a/b/.git"], "home/a/b"),
    "the nearest state": (["home/a/.inwards/state/s", "home/a/b/.inwards/state/s"], "home/a/b"),
    "state before a log": ([f"home/a/{LOG}", "home/a/b/.inwards/state/s"], "home/a/b"),
    "the outermost log": (["home/a/.inwards/runs.1.jsonl", f"home/a/b/{LOG}"], "home/a"),
    "never home or above": ([LOG, f"home/{LOG}", "home/.inwards/state/s"], "home/a/b/c"),
}


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=list(PROJECTS))
def test_the_project(tmp_path, monkeypatch, files, expected):
    write(tmp_path, dict.fromkeys([*files, "home/a/b/c/file"], ""))
    monkeypatch.chdir(tmp_path / "home/a/b/c")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert find_project(None) == tmp_path / expected
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "home"))
    assert find_project(None) == tmp_path / "home"
    assert find_project(str(tmp_path)) == tmp_path


def test_every_log_is_merged_in_time_order(tmp_path, figures_in):
    logs = {
        LOG: [edit("x", at=moment(3))],
        ".inwards/runs.1.jsonl": [edit("xy", at="2026-09-01T02:00:02+02:00")],
        "packages/api/.inwards/runs.1.jsonl": [check("x", at=moment(1))],
    }
    logs |= {f"{folder}/{LOG}": [edit("z")] for folder in ("node_modules/x", ".cache", "env/lib")}
    write(tmp_path, {name: encoded(lines) for name, lines in logs.items()} | {"env/pyvenv.cfg": ""})
    figures = figures_in(".")
    rate = figures["fixedWithinOneRetry"]
    assert (figures["hookRuns"], rate["reported"], rate["fixed"]) == (2, 1, 1)


SAVED = {
    "BOM": b"\xef\xbb\xbf" + CLEAN,
    "BOM on each line": CLEAN.replace(b'{"v"', b'\xef\xbb\xbf{"v"'),
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "blank lines": CLEAN.replace(b"\n", b"\n \n\n"),
    "no last newline": CLEAN.rstrip(),
    "UTF-16": CLEAN.decode().encode("utf-16"),
    "unknown fields": CLEAN.replace(b'"exit"', b'"new":{"a":[1]},"exit"'),
    "line separator in a path": CLEAN.replace(b"a.py", "a\u2028.py".encode()),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, figures_in, data):
    write(tmp_path, {f"clean/{LOG}": CLEAN, f"saved/{LOG}": data})
    assert figures_in("saved") == figures_in("clean")


ILL_TYPED = [
    {"v": 2},
    {"v": True},
    {"at": "yesterday"},
    {"at": "9999-12-31T23:59:59-05:00"},
    {"session_id": 4},
    {"files": "a.py"},
    {"fingerprints": [None]},
    {"lines": [{"file": "a.py", "added": -1, "removed": 0}]},
    {"lines": [{"file": "a.py", "added": 10**400, "removed": 0}]},
    {"rejected": 3},
    {"durationMs": "20"},
    {"durationMs": float("nan")},
]
UNREADABLE = [CLEAN[:40], b"\xff\xfe\0\x01", b"null", b"[]", b"{}", b'{"x":' + b"[" * 100_000]
UNREADABLE += [json.dumps(LINE).encode().replace(b"a.py", b"\xff.py")]
UNREADABLE += [json.dumps(LINE | fields).encode() for fields in ILL_TYPED]


@pytest.mark.parametrize("line", UNREADABLE, ids=range(len(UNREADABLE)))
def test_an_unreadable_line_is_counted_and_skipped(tmp_path, figures_in, line):
    write(tmp_path, {f"clean/{LOG}": CLEAN, f"bad/{LOG}": line + b"\n" + CLEAN})
    assert figures_in("bad") == figures_in("clean") | {"skippedLines": 1}


values = st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([*LINE, "fileIndexes"]), values)
def test_no_value_in_any_field_breaks_the_rest(tmp_path, stats, figures_in, name, value):
    write(tmp_path, {LOG: CLEAN + json.dumps(LINE | edit("yz") | {name: value}).encode()})
    figures = figures_in(".")
    assert figures["hookRuns"] + figures["skippedLines"] in (2, 3)
    assert figures["fixedWithinOneRetry"]["fixed"] == 1
    assert stats(".").startswith("Run log: ")
