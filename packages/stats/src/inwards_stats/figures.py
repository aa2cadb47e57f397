"""The three numbers, with their targets, verdicts and 95% intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from inwards_stats.replay import Activity, Violation

FIXED_PERCENT_TARGET = 80
VIOLATIONS_TARGET = 1
LATENCY_TARGET_MS = 100
_Z = 1.959964

Interval = tuple[float, float]


@dataclass(frozen=True)
class FixRate:
    reported: int
    fixed: int
    no_retry: int

    @classmethod
    def of(cls, violations: Iterable[Violation]) -> "FixRate":
        outcomes = Counter(violation.fixed for violation in violations)
        return cls(outcomes[True] + outcomes[False], outcomes[True], outcomes[None])

    @property
    def rate(self) -> float | None:
        return self.fixed / self.reported if self.reported else None

    @property
    def met(self) -> bool | None:
        return 100 * self.fixed >= FIXED_PERCENT_TARGET * self.reported if self.reported else None

    @property
    def interval(self) -> Interval | None:
        """Wilson's score interval, which holds up for small counts and near 0% and 100%."""
        if not self.reported:
            return None
        spread = _Z * math.sqrt(self.fixed * (1 - self.fixed / self.reported) + _Z**2 / 4)
        centre, size = self.fixed + _Z**2 / 2, self.reported + _Z**2
        return max(0.0, (centre - spread) / size), min(1.0, (centre + spread) / size)


@dataclass(frozen=True)
class ViolationRate:
    """Per 1,000 lines."""

    violations: int
    lines_added: int

    @property
    def rate(self) -> float | None:
        return 1000 * self.violations / self.lines_added if self.lines_added else None

    @property
    def met(self) -> bool | None:
        if not self.lines_added:
            return None
        return 1000 * self.violations >= VIOLATIONS_TARGET * self.lines_added

    @property
    def interval(self) -> Interval | None:
        """Byar's approximation to the exact interval of a Poisson count."""
        if not self.lines_added:
            return None

        def bound(count: int, z: float) -> float:
            expected = count and count * (1 - 1 / (9 * count) + z / (3 * math.sqrt(count))) ** 3
            return 1000 * expected / self.lines_added

        return bound(self.violations, -_Z), bound(self.violations + 1, _Z)


@dataclass(frozen=True)
class Latency:
    sorted_ms: list[float]

    def percentile(self, percent: int) -> float | None:
        """By nearest rank."""
        rank = -(-percent * len(self.sorted_ms) // 100)
        return self.sorted_ms[rank - 1] if rank else None

    @property
    def met(self) -> bool | None:
        median = self.percentile(50)
        return None if median is None else median < LATENCY_TARGET_MS


@dataclass(frozen=True)
class Figures:
    sessions: int
    hook_runs: int
    skipped_lines: int
    fixed: FixRate
    by_rule: dict[str, FixRate]
    violations: ViolationRate
    latency: Latency
    rejected: int

    @classmethod
    def of(cls, projects: list[Activity], skipped_lines: int = 0) -> "Figures":
        edits = [edit for project in projects for edit in project.edits]
        violations = [violation for project in projects for violation in project.violations]
        by_rule = defaultdict(list)
        for violation in violations:
            by_rule[violation.code].append(violation)
        lines_added = sum(size.added for edit in edits for size in edit.lines)
        return cls(
            sessions=sum(len({edit.session_id for edit in each.edits}) for each in projects),
            hook_runs=len(edits),
            skipped_lines=skipped_lines,
            fixed=FixRate.of(violations),
            by_rule={code: FixRate.of(by_rule[code]) for code in sorted(by_rule)},
            violations=ViolationRate(len(violations), lines_added),
            latency=Latency(sorted(edit.duration_ms for edit in edits)),
            rejected=sum(project.rejected for project in projects),
        )
