"""The report for a terminal."""

from collections.abc import Iterator

from inwards_stats.figures import (
    FIXED_PERCENT_TARGET,
    LATENCY_TARGET_MS,
    VIOLATIONS_TARGET,
    Figures,
    FixRate,
)
from inwards_stats.formats import wording
from inwards_stats.formats.wording import counted, milliseconds, number, verdict
from inwards_stats.report import Report


def render(report: Report) -> str:
    figures = report.figures
    read = [counted(figures.sessions, "session"), counted(figures.hook_runs, "hook run")]
    if figures.skipped_lines:
        read.append(f"{counted(figures.skipped_lines, 'unreadable line')} skipped")
    title = f"Run log {report.period}".strip()
    blocks = [
        [f"{title}: {', '.join(read)}."],
        list(_numbers(figures)),
        list(_intervals(figures)),
        _side_by_side(report) if report.partners else [],
    ]
    return "\n\n".join("\n".join(map(wording.escaped, block)) for block in blocks if block)


def _share(fixed: FixRate) -> str:
    in_percent = f" ({wording.percent(fixed.rate)})" if fixed.reported else ""
    return f"{fixed.fixed} of {fixed.reported}{in_percent}"


def _numbers(figures: Figures) -> Iterator[str]:
    fixed, violations, latency = figures.fixed, figures.violations, figures.latency
    yield (
        f"Fixed within one retry: {_share(fixed)}. "
        f"Target: at least {FIXED_PERCENT_TARGET}%. {verdict(fixed.met)}."
    )
    for code, rule in figures.by_rule.items():
        rest = f", {rule.no_retry} without a retry" if rule.no_retry else ""
        yield f"    {code}  {_share(rule)}{rest}"
    if fixed.no_retry:
        yield (
            f"    {fixed.no_retry} more had no later run for their file "
            "and weren't reported at Stop."
        )
    yield (
        f"Violations per 1,000 agent-written lines: {number(violations.rate, 3)} "
        f"({violations.violations} in {counted(violations.lines_added, 'line')}). "
        f"Target: at least {VIOLATIONS_TARGET}. {verdict(violations.met)}."
    )
    yield (
        f"Hook latency: p50 {milliseconds(latency.percentile(50))}, "
        f"p95 {milliseconds(latency.percentile(95))} over {counted(figures.hook_runs, 'run')}. "
        f"Target: p50 under {LATENCY_TARGET_MS} ms. {verdict(latency.met)}."
    )
    if figures.rejected:
        yield f"Rejected suppressions: {figures.rejected} that the agent added."


def _intervals(figures: Figures) -> Iterator[str]:
    parts = []
    if overall := figures.fixed.interval:
        rules = [
            f"{code} {wording.percent_range(rule.interval)}"
            for code, rule in figures.by_rule.items()
            if rule.interval and rule.interval != overall
        ]
        by_rule = f" ({', '.join(rules)})" if rules else ""
        parts.append(f"fixed {wording.percent_range(overall)}{by_rule}")
    if figures.violations.interval:
        parts.append(f"violations {wording.number_range(figures.violations.interval)}")
    if parts:
        yield f"95% intervals: {'; '.join(parts)}."


def _side_by_side(report: Report) -> list[str]:
    rows = [["Partner", "Sessions", "Fixed", "95%", "Per 1,000", "95%", "p50", "p95", "Rejected"]]
    rows += [
        [
            wording.escaped(name),
            f"{figures.sessions}",
            _share(figures.fixed),
            wording.percent_range(figures.fixed.interval),
            number(figures.violations.rate),
            wording.number_range(figures.violations.interval),
            milliseconds(figures.latency.percentile(50)),
            milliseconds(figures.latency.percentile(95)),
            f"{figures.rejected}",
        ]
        for name, figures in [*report.partners.items(), ("Pooled", report.figures)]
    ]
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)]) for name, *cells in rows
    ]
