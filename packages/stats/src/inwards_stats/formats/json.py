"""`inwards/stats@1`."""

import json

from inwards_stats.figures import (
    FIXED_PERCENT_TARGET,
    LATENCY_TARGET_MS,
    VIOLATIONS_TARGET,
    Figures,
    FixRate,
    ViolationRate,
)
from inwards_stats.formats.wording import rounded
from inwards_stats.period import timestamp
from inwards_stats.report import Report


def render(report: Report) -> str:
    document = {"schema": "inwards/stats@1", **_figures(report.figures)}
    ends = {"since": report.period.since, "until": report.period.until}
    document |= {name: timestamp(at) for name, at in ends.items() if at}
    if report.partners:
        document["partners"] = [
            {"name": name, **_figures(figures)} for name, figures in report.partners.items()
        ]
    return json.dumps(document, separators=(",", ":"))


def _figures(figures: Figures) -> dict[str, object]:
    return {
        "sessions": figures.sessions,
        "hookRuns": figures.hook_runs,
        "skippedLines": figures.skipped_lines,
        "fixedWithinOneRetry": {
            **_fix_rate(figures.fixed),
            "byRule": {code: _fix_rate(rule) for code, rule in figures.by_rule.items()},
            "target": FIXED_PERCENT_TARGET / 100,
            "met": figures.fixed.met,
        },
        "violationsPer1000Lines": {
            "violations": figures.violations.violations,
            "linesAdded": figures.violations.lines_added,
            **_estimate(figures.violations),
            "target": VIOLATIONS_TARGET,
            "met": figures.violations.met,
        },
        "hookLatencyMs": {
            "runs": figures.hook_runs,
            "p50": figures.latency.percentile(50),
            "p95": figures.latency.percentile(95),
            "target": LATENCY_TARGET_MS,
            "met": figures.latency.met,
        },
        "rejectedSuppressions": figures.rejected,
    }


def _fix_rate(fixed: FixRate) -> dict[str, object]:
    counts = {"reported": fixed.reported, "fixed": fixed.fixed, "noRetry": fixed.no_retry}
    return {**counts, **_estimate(fixed)}


def _estimate(figure: FixRate | ViolationRate) -> dict[str, object]:
    return {
        "rate": None if figure.rate is None else rounded(figure.rate, 3),
        "interval": figure.interval and [rounded(end, 3) for end in figure.interval],
    }
