"""Apply a baseline to a report. A whole check keeps the outcome, as matching is slow."""

from zlib import crc32

from inwards_engine.compare.snapshot import Snapshot
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.report.policy import in_order
from inwards_engine.rules.finding import Finding, Identity

# The accepted findings by their places in the report, the fixed entries, and the tangles and
# chains that are accepted.
Outcome = tuple[set[int], list[Identity] | None, Snapshot]


def accept(report: Report, text: str, path: str) -> None:
    """Move the errors that a baseline accepts to `baselined`, and note what is `resolved`."""
    model, findings = report.model, report.findings
    assert model

    def work() -> Outcome:
        from inwards_engine.compare.baseline.matching import matched

        return matched(report, text, path)

    if model.named is None:
        inputs = (
            crc32(text.encode(errors="surrogatepass")),
            [(found.identity, found.message, found.severity, found.links) for found in findings],
            [(found.identity, found.message) for found, _ in report.suppressed],
        )
        accepted, resolved, linked = model.kept_while("baseline", inputs, work)
    else:
        accepted, resolved, linked = work()
    report.baselined = [found for number, found in enumerate(findings) if number in accepted]
    report.findings = [found for number, found in enumerate(findings) if number not in accepted]
    if resolved is not None:
        report.resolved = list(resolved)
        report.findings = as_shown(report.findings, linked, model)


def as_shown(findings: list[Finding], baseline: Snapshot, model: Model) -> list[Finding]:
    if not any(finding.graph for finding in findings):
        return findings
    from inwards_engine.compare.baseline.explaining import explained

    return in_order(explained(findings, baseline, model), model)
