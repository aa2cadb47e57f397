"""The outcome of a check, which formats lay out."""

from __future__ import annotations

from inwards_engine.base.errors import InwardsError
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding, Identity


class Report:
    """One project's outcome, or the sum of its `parts`, one for each config."""

    def __init__(self, model: Model | None = None) -> None:
        self.model = model
        self.files_checked = 0
        # In the order that they are shown, after suppressions and the baseline.
        self.findings: list[Finding] = []
        # Each with the reason that its comment gives.
        self.suppressed: list[tuple[Finding, str]] = []
        # None without a baseline. Entries that are gone are known only to a whole check.
        self.baselined: list[Finding] | None = None
        self.resolved: list[Identity] | None = None
        # Under `--since`: how many findings the base had too.
        self.inherited: int | None = None
        # Each an absolute path with what is to be said after it.
        self.loosened: list[tuple[str, str]] = []
        self.not_checked: list[tuple[str, str]] = []
        # True if paths were named and none of them could be checked.
        self.is_empty = False
        self.failures: list[InwardsError] = []
        self.parts: list[Report] = []
        self.duration_ms = 0.0

    @property
    def violations(self) -> int:
        return sum(finding.is_error for finding in self.findings)

    @property
    def warnings(self) -> int:
        return len(self.findings) - self.violations

    @property
    def exit_code(self) -> int:
        return 2 if self.failures or self.is_empty else 1 if self.violations else 0

    @property
    def projects(self) -> list[tuple[Report, Model]]:
        """Each config's own report, with the model that was checked."""
        return [(part, part.model) for part in self.parts or [self] if part.model]

    def capped(self, most: int | None) -> list[Finding]:
        """Return at most `most` findings. When some must go, errors come first."""
        if most is None or len(self.findings) <= most:
            return self.findings
        return sorted(self.findings, key=lambda finding: not finding.is_error)[:most]

    def add(self, part: Report) -> None:
        self.parts.append(part)
        self.files_checked += part.files_checked
        self.findings += part.findings
        self.suppressed += part.suppressed
        self.not_checked += part.not_checked
        self.loosened += part.loosened
        if part.inherited is not None:
            self.inherited = (self.inherited or 0) + part.inherited
        if part.baselined is not None:
            self.baselined = (self.baselined or []) + part.baselined
        if part.resolved is not None:
            self.resolved = (self.resolved or []) + part.resolved
