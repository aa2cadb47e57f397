"""What becomes of raw findings: scope, severity, suppressions and order, once for all rules."""

from __future__ import annotations

from inwards_engine.findings import WARNING, Finding
from inwards_engine.report import Report
from inwards_engine.rules import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from inwards_engine.codebase import Codebase
    from inwards_engine.scan.comments import Directive

_LAST = {"INW004": 3, "INW008": 4}
# Their advice reads other files, so it waits until a finding is known to be shown.
_ADVISED = ("INW003", "INW010", "INW102")


def apply_policy(codebase: Codebase, raw: list[Finding], comments: list[Directive]) -> Report:
    report = Report(codebase)
    report.files_checked = len(codebase.checked)
    findings = _rated(codebase, raw)
    if comments:
        from inwards_engine.rules.suppression_comment import suppress

        findings, report.suppressed, faults = suppress(findings, comments, codebase)
        findings += _rated(codebase, faults)
    if codebase.named is None:
        findings += _idle_options(codebase)

    def order(finding: Finding) -> tuple[int, str, int, int, str]:
        place = finding.place
        is_link = finding.subject.startswith("link ")
        group = 0 if place.path == codebase.config.path else 1 if is_link else 2
        return _LAST.get(finding.code, group), place.path, place.line, place.column, finding.code

    report.findings = sorted(_without_build_output(codebase, findings), key=order)
    report.suppressed.sort(key=lambda pair: order(pair[0]))
    return report


def advise(codebase: Codebase, findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.code in _ADVISED and finding.module:
            rule = RULES[finding.code].load()
            if hasattr(rule, "advise"):
                rule.advise(finding, codebase)


def _rated(codebase: Codebase, raw: Iterable[Finding]) -> list[Finding]:
    findings = []
    for found in raw:
        switch = codebase.config.switches[found.code]
        if switch.reports_in(found.place.module):
            # The original may be kept for later checks.
            findings.append(finding := found.copy())
            finding.severity = switch.severity or found.severity or switch.rule.severity
    return findings


def _without_build_output(codebase: Codebase, findings: list[Finding]) -> list[Finding]:
    """Drop what is found in git-ignored code outside the packages that the config guards."""
    tops = codebase.config.tops
    outside = {f.path for f in findings if f.module and f.module.partition(".")[0] not in tops}
    if not outside or not tops or codebase.named is not None:
        return findings
    from inwards_engine.git import ignored_among

    ignored = ignored_among(codebase.config.folder, sorted(outside))
    return [finding for finding in findings if finding.path not in ignored]


def _idle_options(codebase: Codebase) -> Iterator[Finding]:
    for code, switch in codebase.config.switches.items():
        if switch.table_at and not switch.is_on:
            yield Finding(
                code,
                codebase.config.place_of(switch.table_at),
                "options",
                f'The options of "{switch.rule.name}" have no effect, since {code} is off.',
                f"Turn {code} on, or delete its options.",
                [f'Ask the owner of the config to add "{code}" to rules.extend-select.'],
                WARNING,
            )
