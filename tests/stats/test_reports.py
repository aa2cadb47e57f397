"""The text and JSON reports, and the two commands."""

import jsonschema
import pytest

from tests.shop import LIST_IMPORTS, imported_modules, schema
from tests.stats.logs import edit, encoded, run, stop, write_log

SAMPLE_LOG = [
    run("SessionStart", "one"),
    edit("a", added=10, durationMs=20),
    edit("", added=5, durationMs=30),
    edit("b", "b.py", added=10, durationMs=40, codes=["INW011"]),
    stop("b", codes=["INW011"]),
    edit("", "c.py", "two", added=10, durationMs=50),
    edit("", "d.py", "two", added=5, durationMs=60),
    edit("c", "c.py", "two", added=10, durationMs=200, codes=..., severities=...),
]
SAMPLE_REPORT = """\
Run log: 2 sessions, 6 hook runs, 1 unreadable line skipped.

Fixed within one retry: 1 of 2 (50%). Target: at least 80%. Not met.
    INW001  1 of 1 (100%)
    INW011  0 of 1 (0%)
    unknown  0 of 0, 1 without a retry
    1 more had no later run for their file and weren't reported at Stop.
Violations per 1,000 agent-written lines: 60 (3 in 50 lines). Target: at least 1. Met.
Hook latency: p50 40 ms, p95 200 ms over 6 runs. Target: p50 under 100 ms. Met.

95% intervals: fixed 9% to 91% (INW001 21% to 100%, INW011 0% to 79%); violations 12.1 to 175.3.
"""


@pytest.mark.parametrize("command", [["inwards", "stats"], ["inwards-stats"]])
def test_the_sample_report(shop, command):
    shop.write({".inwards/runs.jsonl": encoded(SAMPLE_LOG) + b'{"v":1,"at'})
    done = shop.run(*command[1:], program=command[0], cwd="shop/domain")
    assert (done.returncode, done.stdout, done.stderr) == (0, SAMPLE_REPORT, "")


@pytest.mark.parametrize("arguments", [[], [".", "--format", "json"], ["--format", "html", "."]])
def test_a_plain_report_skips_typer_and_reads_the_same(shop, arguments):
    write_log(shop.root, SAMPLE_LOG)
    options = {"program": "inwards-stats", "env": LIST_IMPORTS}
    plain = shop.run(*arguments, **options)
    through_typer = shop.run("--format=text", *arguments, **options)
    assert "typer" in imported_modules(through_typer) - imported_modules(plain)
    assert plain.stdout == through_typer.stdout != ""


def test_rejected_suppressions_get_a_line(tmp_path, stats):
    write_log(tmp_path, [edit("x", rejected=["x" * 16])])
    assert "\nRejected suppressions: 1 " in stats(".")


def test_with_no_log_it_says_how_to_start_and_writes_nothing(tmp_path, stats, figures_in):
    assert "run-log = true" in stats(".")
    assert figures_in(".")["hookLatencyMs"] == (
        {"runs": 0, "p50": None, "p95": None, "target": 100, "met": None}
    )
    assert list(tmp_path.iterdir()) == []


def test_a_log_cannot_send_escapes_to_the_terminal(tmp_path, stats):
    write_log(tmp_path, [edit("x", codes=["\x1b[2J\nINW"])])
    assert "    \\x1b[2J\\nINW  0 of 0" in stats(".")


@pytest.mark.parametrize(
    "arguments", [["."], [".", "--since", "2030-01-01"], ["--from", ".inwards/runs.jsonl"]]
)
def test_json_fits_its_schema(tmp_path, figures_in, arguments):
    write_log(tmp_path, SAMPLE_LOG)
    shipped = schema("stats")
    jsonschema.validate(figures_in(*arguments), shipped | {"unevaluatedProperties": False})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "pyproject.toml"], "takes no --config"),
        (["--redact"], "needs --export"),
        (["--format", "xml"], "xml"),
        (["nowhere"], "nowhere: not a folder"),
        (["pyproject.toml"], "use --from"),
        ([".", "shop"], "one folder"),
        (["--since", "last week"], "--since: expected a date"),
        (["--since", "2026-02-01", "--until", "2026-01-01"], "later than"),
        (["--from", "missing.jsonl"], "missing.jsonl: cannot be read"),
        (["--from", "shop"], "Not a regular file"),
        (["--from", "pyproject.toml"], "no line of it is a run"),
        (["--from", "a", "--export", "b"], "cannot go with --from"),
        (["--export", "shop/../.inwards/runs.jsonl"], "inside .inwards/"),
        (["--export", "shop"], "Not a regular file"),
        (["--export", "no/folder.jsonl"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_clear_error(shop, arguments, message):
    write_log(shop.root, SAMPLE_LOG)
    done = shop.run(*arguments, program="inwards-stats")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
