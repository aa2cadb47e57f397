"""What becomes of raw findings: scope, severity, suppressions and order, once for all rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from inwards_engine.facts.comments import Directive
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import SYMLINK, WARNING, Finding
from inwards_engine.rules.table import adviser

_LAST = {"INW004": 3, "INW008": 4}


def apply_policy(model: Model, raw: list[Finding], comments: list[Directive]) -> Report:
    report = Report(model)
    report.files_checked = len(model.checked)
    if excluded := model.config.excluded:
        report.files_checked -= sum(file.module in excluded for file in model.checked)
    findings = _rated(model, raw)
    if comments:
        from inwards_engine.rules.structure.suppression_comment import suppress

        findings, report.suppressed, faults = suppress(findings, comments, model)
        findings += _rated(model, faults)
    if model.named is None:
        findings += _idle_options(model)
    report.findings = in_order(_without_build_output(model, findings), model)
    report.suppressed.sort(key=lambda pair: _rank(model.config.path, pair[0]))
    return report


def in_order(findings: Iterable[Finding], model: Model) -> list[Finding]:
    return sorted(findings, key=partial(_rank, model.config.path))


def _rank(config_path: str, finding: Finding) -> tuple[int, str, int, int, str]:
    place = finding.place
    group = 0 if place.path == config_path else 1 if finding.stands_for == SYMLINK else 2
    return _LAST.get(finding.code, group), place.path, place.line, place.column, finding.code


def advise(
    model: Model, findings: list[Finding], moves: Mapping[str, str] | None = None
) -> list[Finding]:
    """`moves` maps the old names of modules to their new ones, where those are known."""
    if moves:
        from inwards_engine.rules.advice.moved import explained

        findings = [explained(finding, moves) for finding in findings]
    advisers = {code: adviser(code) for code in {finding.code for finding in findings}}
    # Warnings that take no advice must not thin out that of the violations.
    model.advised += sum(bool(one.is_error or advisers[one.code]) for one in findings)
    return [
        add_advice(finding, model)
        if finding.module and not finding.cause and (add_advice := advisers[finding.code])
        else finding
        for finding in findings
    ]


def _rated(model: Model, raw: Iterable[Finding]) -> list[Finding]:
    findings = []
    for found in raw:
        switch = model.config.rules[found.code]
        if switch.reports_in(found.place.module):
            severity = switch.severity or found.severity or switch.rule.severity
            findings.append(found._replace(severity=severity))
    return findings


def _without_build_output(model: Model, findings: list[Finding]) -> list[Finding]:
    """Drop what is found in git-ignored code outside the packages that the config guards."""
    # A file that the user names is checked whatever git thinks of it.
    is_asked_for = model.named is not None and not model.is_edit
    ignored = set() if is_asked_for else model.build_output(findings, __name__)
    return [finding for finding in findings if finding.path not in ignored]


def _idle_options(model: Model) -> Iterator[Finding]:
    for code, switch in model.config.rules.items():
        if switch.table_at and not switch.is_on:
            yield Finding(
                code,
                model.config.place_of(switch.table_at),
                "options",
                f'The options of "{switch.rule.name}" have no effect, since {code} is off.',
                f"Turn {code} on, or delete its options.",
                (f'Ask the owner of the config to add "{code}" to rules.extend-select.',),
                WARNING,
            )
