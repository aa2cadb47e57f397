"""The figures cut by time, by latency and by file."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from inwards_stats.figures import Figures, Latency
from inwards_stats.replay import Activity

_MOST_STEPS = 40
_STEPS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_MONDAY = datetime(1969, 12, 29, tzinfo=UTC)
# Where each bar of the latency histogram starts. The target is one of them.
LATENCY_EDGES_MS = (0, 10, 20, 30, 40, 50, 75, 100, 150, 250, 500, 1000)


@dataclass(frozen=True)
class Trend:
    unit: str
    steps: dict[datetime, Figures]


@dataclass(frozen=True)
class StuckFile:
    partner: str
    file: str
    violations: int
    not_fixed: int
    failed_retries: int
    most_failed_retries: int
    codes: frozenset[str]


def trend(activities: list[Activity]) -> Trend:
    """Cut the time that has edits into equal steps, as fine as a chart can show."""
    ends = [each.edits[end].at for each in activities if each.edits for end in (0, -1)]
    if not ends:
        return Trend("day", {})
    span = max(ends) - min(ends)
    weeks = span // timedelta(weeks=_MOST_STEPS) + 1
    fitting = (item for item in _STEPS.items() if span < item[1] * _MOST_STEPS)
    unit, step = next(fitting, (f"{weeks} weeks", timedelta(weeks=weeks)))

    def step_of(at: datetime) -> int:
        return (at - _MONDAY) // step

    parts = {index: Activity() for index in range(step_of(min(ends)), step_of(max(ends)) + 1)}
    for activity in activities:
        for edit in activity.edits:
            parts[step_of(edit.at)].edits.append(edit)
        for violation in activity.violations:
            parts[step_of(violation.at)].violations.append(violation)
    return Trend(unit, {_MONDAY + step * at: Figures.of([part]) for at, part in parts.items()})


def latency_histogram(latency: Latency) -> dict[int, int]:
    """Count the runs from each edge up to the next."""
    counts = Counter(bisect_right(LATENCY_EDGES_MS, duration) for duration in latency.sorted_ms)
    return {edge: counts[after] for after, edge in enumerate(LATENCY_EDGES_MS, 1)}


def stuck_files(activities: dict[str, Activity]) -> list[StuckFile]:
    """Return the files in which a violation outlasted its first retry, the worst first."""
    by_file = defaultdict(list)
    for partner, activity in activities.items():
        for violation in activity.violations:
            by_file[partner, violation.file].append(violation)
    rows = [
        StuckFile(
            partner,
            file,
            violations=len(violations),
            not_fixed=len(stuck),
            failed_retries=sum(violation.failed_retries for violation in stuck),
            most_failed_retries=max(violation.failed_retries for violation in stuck),
            codes=frozenset(violation.code for violation in stuck),
        )
        for (partner, file), violations in by_file.items()
        if (stuck := [violation for violation in violations if violation.fixed is False])
    ]
    return sorted(rows, key=lambda row: (-row.not_fixed, -row.failed_retries, row.file))
