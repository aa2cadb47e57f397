"""`--export`, `--redact` and `--from`."""

import hmac
import json
import os

import jsonschema
import pytest

from inwards_engine import InwardsError
from tests.shop import schema, write
from tests.stats.logs import chaotic_log, check, edit, encoded, moment, run, write_log


def lines_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_an_export_is_every_readable_line_in_time_order(tmp_path, stats):
    first = check("a", at=moment(1), codes=..., severities=..., suppressed=..., rejected=...)
    second = edit("b", at=moment(2), suppressed=2, rejected=["b" * 16])
    write(tmp_path, {".inwards/runs.jsonl": encoded([second | {"note": "x"}]) + b"torn"})
    write(tmp_path, {"api/.inwards/runs.jsonl": encoded([first]), "out.jsonl": "old"})
    assert "Left out 1 unreadable line." in stats(".", "--export", "out.jsonl")
    assert lines_in(tmp_path / "out.jsonl") == [first, second]
    stats(".", "--export", "out.jsonl", "--since", moment(2))
    assert lines_in(tmp_path / "out.jsonl") == [second]


@pytest.mark.parametrize("options", [[], ["--redact"]])
@pytest.mark.parametrize("seed", range(10))
def test_an_export_gives_the_figures_of_its_logs(figures_of, stats, figures_in, seed, options):
    placed = run("PostToolUse", "x", ["c.py", "d.py"], "a", fileIndexes=[1])
    original = figures_of([*chaotic_log(seed), placed])
    stats(".", "--export", "out.jsonl", *options)
    shared = figures_in("--from", "out.jsonl")
    del shared["partners"]
    assert shared == original


def test_a_redacted_export_holds_nothing_of_the_project(tmp_path, stats):
    odd = {"tool": "mcp__secret__write", "codes": ["secret"], "severities": ["secret"]}
    leaky = edit("a", "secret.py", "secret-id", rejected=["a" * 16], secret="secret", **odd)
    leaky["lines"][0]["secret"] = 1
    write_log(tmp_path, [leaky, check(), run("secret", None)])
    stats(".", "--export", "out.jsonl", "--redact")
    text = (tmp_path / "out.jsonl").read_text()
    key = (tmp_path / ".inwards/export-key").read_text().strip()
    assert [word for word in ("secret", "a" * 16, key) if word in text] == []

    def hashed(text):
        return hmac.new(key.encode(), text.encode(), "sha256").hexdigest()[:16]

    line, whole, _ = lines = lines_in(tmp_path / "out.jsonl")
    assert line["files"] == [line["lines"][0]["file"]] == [hashed("secret.py")]
    assert line["fingerprints"] == line["rejected"] == [hashed("a" * 16)]
    assert (line["session_id"], whole["session_id"]) == (hashed("secret-id"), None)
    assert whole["files"] == ["."]
    shipped = schema("run")
    for each in lines:
        jsonschema.validate(each, shipped)
    stats(".", "--export", "again.jsonl", "--redact")
    assert (tmp_path / "again.jsonl").read_text() == text


@pytest.mark.skipif(os.name != "posix", reason="modes")
def test_the_export_and_its_key_are_private(tmp_path, stats):
    write_log(tmp_path, [edit()])
    (tmp_path / "out.jsonl").touch(0o644)
    stats(".", "--export", "out.jsonl", "--redact")
    for name in ("out.jsonl", ".inwards/export-key"):
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_a_weak_key_is_refused(tmp_path, stats):
    write_log(tmp_path, [edit()])
    write(tmp_path, {".inwards/export-key": "\n"})
    with pytest.raises(InwardsError, match="64 hex digits"):
        stats(".", "--export", "out.jsonl", "--redact")
    assert not (tmp_path / "out.jsonl").exists()


def test_partners_are_counted_apart_and_then_pooled(tmp_path, stats, figures_in):
    acme = encoded([check("y"), edit("x"), edit()])
    write(tmp_path, {"acme.jsonl": acme, "globex.jsonl": encoded([edit("xy"), edit("y")])})
    pooled = figures_in("--from", "acme.jsonl", "globex.jsonl", "--from", "acme.jsonl")
    counts = [
        (each.get("name"), each["sessions"], each["fixedWithinOneRetry"]["rate"])
        for each in [*pooled["partners"], pooled]
    ]
    assert counts == [("acme", 1, 1), ("globex", 1, 0.5), (None, 2, 0.667)]
    table = stats("--from", "acme.jsonl", "globex.jsonl").splitlines()[-3:]
    assert [row.split()[:5] for row in table] == [
        ["acme", "1", "1", "of", "1"],
        ["globex", "1", "1", "of", "2"],
        ["Pooled", "2", "2", "of", "3"],
    ]


def test_overlapping_exports_of_one_log_count_once(tmp_path, figures_of, figures_in):
    lines = [edit(found, at=moment(at)) for at, found in enumerate(["x", "", "y", "y", "z", ""])]
    parts = {"a/log.jsonl": lines[:4], "b/log.jsonl": lines[2:], "c/log.jsonl": lines[1:3]}
    write(tmp_path, {name: encoded(part) for name, part in parts.items()})
    pooled = figures_in("--from", *parts)
    assert [partner["name"] for partner in pooled.pop("partners")] == list(parts)
    assert pooled == figures_of(lines)
