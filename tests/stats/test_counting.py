"""Each counting rule, seen through the JSON report."""

import pytest

from tests.stats.logs import check, edit, moment, run, stop

WARNING = {"severities": ["warning"]}
BOTH = ["a.py", "b.py"]
# The log, and how many violations were fixed, were not, and had no retry.
OUTCOMES = {
    "gone at the next run": ([edit("x"), edit()], (1, 0, 0)),
    "gone only at the run after": ([edit("x"), edit("x"), edit()], (0, 1, 0)),
    "once per session and file": ([edit("x"), edit(), edit("x"), edit("x")], (1, 0, 0)),
    "again in another file": ([edit("x"), edit("x", "b.py")], (0, 0, 2)),
    "mirrored in a stub": ([edit("x"), edit("x", "a.pyi"), edit("", "a.pyi")], (1, 0, 1)),
    "copies are one, and all must go": ([edit("xx"), edit("x")], (0, 1, 0)),
    "another file is no retry": ([edit("x"), edit("", "b.py")], (0, 0, 1)),
    "another session is no retry": ([edit("x"), edit(session="two")], (0, 0, 1)),
    "warnings do not count": ([edit("x", **WARNING), edit()], (0, 0, 0)),
    "a warning counts once it is an error": ([edit("x", **WARNING), edit("x"), edit()], (1, 0, 0)),
    "lowered to a warning is not fixed": ([edit("x"), edit("x", **WARNING)], (0, 1, 0)),
    "without severities all are errors": ([edit("x", severities=...)], (0, 0, 1)),
    "still there at Stop": ([edit("x"), stop("x"), stop()], (0, 1, 0)),
    "gone at Stop": ([edit("x"), stop()], (0, 0, 1)),
    "an earlier Stop": ([stop("x"), edit("x")], (0, 0, 1)),
    "another session's Stop": ([edit("x"), stop("x", "two")], (0, 0, 1)),
    "a retry after Stop": ([edit("x"), stop("x"), edit()], (1, 0, 0)),
    "a retry before Stop": ([edit("x"), edit(), stop("x")], (1, 0, 0)),
    "only Stop saw it": ([edit(), stop("x")], (0, 0, 0)),
    "checked before the first edit": (
        [run("SessionStart", "one"), check("x"), edit("xy"), edit("x")],
        (1, 0, 0),
    ),
    "checked after the first edit": ([edit("", "b.py"), check("x"), edit("x")], (0, 0, 1)),
    "left by another session": ([edit("x", session="old"), edit("x"), edit("x")], (0, 0, 1)),
    "left in another file": ([edit("x", "b.py", "old"), edit("x")], (0, 0, 2)),
    "made by a concurrent session": ([edit(), edit("x", session="two"), edit("x")], (0, 0, 1)),
    "inherited, removed, brought back": (
        [edit("x", session="old"), edit("x"), edit(), edit("x"), edit()],
        (1, 0, 1),
    ),
    "removed by the other session": (
        [edit("x", session="old"), edit(session="old"), edit("x")],
        (1, 0, 1),
    ),
    "inherited as a warning": (
        [edit(), edit("x", session="two"), edit("x", **WARNING), edit("x")],
        (0, 0, 1),
    ),
    "in one of several files": (
        [run("PostToolUse", "one", BOTH, "x", fileIndexes=[1]), edit("", "b.py")],
        (1, 0, 0),
    ),
    "in several files, unplaced": ([run("PostToolUse", "one", BOTH, "x")], (0, 0, 2)),
    "placed outside its files": ([edit("x", fileIndexes=[7])], (0, 0, 1)),
}


@pytest.mark.parametrize(("lines", "expected"), OUTCOMES.values(), ids=list(OUTCOMES))
def test_outcomes(figures_of, lines, expected):
    figures = figures_of(lines)
    rate = figures["fixedWithinOneRetry"]
    assert (rate["fixed"], rate["reported"] - rate["fixed"], rate["noRetry"]) == expected
    assert figures["violationsPer1000Lines"]["violations"] == sum(expected)


def test_a_code_from_any_line_names_the_rule(figures_of):
    lines = [edit("xy", codes=...), stop("x", codes=["INW005"])]
    by_rule = figures_of(lines)["fixedWithinOneRetry"]["byRule"]
    assert {code: rule["reported"] for code, rule in by_rule.items()} == {"INW005": 1, "unknown": 0}


def test_lines_are_summed_over_clean_edits_too(figures_of):
    rate = figures_of([edit("x", added=100), edit(added=200)])["violationsPer1000Lines"]
    assert (rate["linesAdded"], rate["rate"]) == (300, 3.333)


@pytest.mark.parametrize(
    ("count", "p50", "p95"), [(1, 1, 1), (4, 2, 4), (20, 10, 19), (21, 11, 20)]
)
def test_latency_is_by_nearest_rank(figures_of, count, p50, p95):
    latency = figures_of([edit(durationMs=count - n) for n in range(count)])["hookLatencyMs"]
    assert (latency["runs"], latency["p50"], latency["p95"]) == (count, p50, p95)


def test_only_edits_that_checked_a_file_are_hook_runs(figures_of):
    others = [run("PostToolUse", "two"), run("PreToolUse", "two", ["a.py"]), stop(), check()]
    figures = figures_of([edit(durationMs=5), *others])
    assert (figures["sessions"], figures["hookRuns"], figures["hookLatencyMs"]["p95"]) == (1, 1, 5)


@pytest.mark.parametrize(("total", "fixed", "met"), [(5, 4, True), (2004, 1603, False)])
def test_the_fix_verdict_is_exact(figures_of, total, fixed, met):
    keys = list(map(str, range(total)))
    lines = [edit(fingerprints=keys), edit(fingerprints=keys[fixed:])]
    rate = figures_of(lines)["fixedWithinOneRetry"]
    assert (rate["rate"], rate["met"]) == (0.8, met)


@pytest.mark.parametrize(("added", "met"), [(3000, True), (3001, False)])
def test_the_violation_verdict_is_exact(figures_of, added, met):
    rate = figures_of([edit("xyz", added=added)])["violationsPer1000Lines"]
    assert (rate["rate"], rate["met"]) == (1, met)


@pytest.mark.parametrize(("duration", "met"), [(99.9, True), (100, False)])
def test_latency_must_be_under_the_target(figures_of, duration, met):
    assert figures_of([edit(durationMs=duration)])["hookLatencyMs"]["met"] is met


def test_rejected_suppressions_are_distinct_per_session(figures_of):
    lines = [edit(rejected=["x", "x"]), stop(rejected=["x", "y"]), stop("", "two", rejected=["x"])]
    assert figures_of(lines)["rejectedSuppressions"] == 3


def test_intervals_match_the_tables(figures_of):
    figures = figures_of([edit("abcdefghij", added=500), edit("ab", added=500)])
    # Wilson for 8 of 10, and the exact Poisson interval of 10 events.
    assert figures["fixedWithinOneRetry"]["interval"] == [0.49, 0.943]
    assert figures["violationsPer1000Lines"]["interval"] == pytest.approx([4.795, 18.39], abs=0.01)
    nothing = figures_of([edit(added=1000)])["violationsPer1000Lines"]["interval"]
    assert nothing == pytest.approx([0, 3.689], abs=0.03)


def test_a_period_keeps_what_came_before_and_after_as_context(figures_of):
    lines = [check("x"), edit("y", rejected=["y"]), edit("xyz"), edit("xy")]
    figures = figures_of(lines, "--since", moment(2), "--until", moment(2))
    rate = figures["fixedWithinOneRetry"]
    assert (rate["reported"], rate["fixed"], rate["noRetry"]) == (1, 1, 0)
    assert (figures["hookRuns"], figures["rejectedSuppressions"]) == (1, 0)


@pytest.mark.parametrize(
    ("option", "value", "runs"),
    [
        ("--until", "2020-09-01", 2),
        ("--since", "2020-09-02", 1),
        ("--since", "2020-09-01T12:00", 2),
        ("--until", "2020-09-02T01:00+02:00", 1),
        ("--since", "7d", 0),
        ("--until", "12h", 3),
    ],
)
def test_ways_to_name_a_time(figures_of, option, value, runs):
    times = ["2020-09-01T00:00:00Z", "2020-09-01T23:59:59.999Z", "2020-09-02T00:00:00Z"]
    assert figures_of([edit(at=at) for at in times], option, value)["hookRuns"] == runs
