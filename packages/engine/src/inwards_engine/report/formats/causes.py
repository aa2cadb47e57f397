"""Group findings by cause, in the table's own words: which layer or context reaches for which.

`check --summary` and `inwards debt` show the same groups.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from inwards_engine.base.wording import counted
from inwards_engine.config.catalog import RULES
from inwards_engine.config.patterns import top_of
from inwards_engine.graph.model import Model
from inwards_engine.report.formats.colours import BOLD, coloured
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.text import code_label, footer
from inwards_engine.report.formats.wording import bounded, location, printable
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding

_LAYER_RULES = ("INW001", "INW011")
_CONTEXT_RULES = ("INW002", "INW003")
_LIBRARY_RULE = "INW005"
_MOST_TARGETS = 3
# A rule's smaller causes are taken together.
_MOST_PER_RULE = 6


class Cause:
    """Findings that have one remedy. `importer` and `imported` may be empty.

    `merged` counts the small causes that this one stands for, if it is the rest of a rule's.
    """

    def __init__(self, importer: str = "", imported: str = "", contract: str = "") -> None:
        self.importer = importer
        self.imported = imported
        self.contract = contract
        self.merged = 0
        self.findings: list[Finding] = []
        self.targets: Counter[str] = Counter()

    @property
    def title(self) -> str:
        rule = RULES[self.findings[0].code].name
        if self.merged:
            return f"{rule}, {self.merged} smaller causes"
        if self.contract:
            return f'contract "{self.contract}"'
        return f"{self.importer} -> {self.imported}" if self.imported else rule

    @property
    def fix(self) -> str:
        fixes = {finding.fix for finding in self.findings}
        is_mixed = len(fixes) > 1 and (self.merged or not self.imported)
        return f"See `inwards rule {self.findings[0].code}`." if is_mixed else self.findings[0].fix

    def fields(self) -> dict[str, Any]:
        first = self.findings[0]
        ranked = sorted(self.targets.items(), key=lambda pair: (-pair[1], pair[0]))
        return {
            "code": first.code,
            "severity": first.severity,
            "title": bounded(self.title),
            "from": self.importer,
            "to": bounded(self.imported),
            "findings": len(self.findings),
            "files": len({finding.path for finding in self.findings}),
            "targets": [{"name": bounded(n), "findings": c} for n, c in ranked[:_MOST_TARGETS]],
            "fix": bounded(self.fix),
        }


def causes_of(report: Report) -> list[Cause]:
    return grouped((found, model) for part, model in report.projects for found in part.findings)


def grouped(findings: Iterable[tuple[Finding, Model]]) -> list[Cause]:
    """Return errors before warnings, and of each those with the most findings first."""
    by_rule: dict[tuple[str, str], dict[tuple[str, str, str], Cause]] = {}
    for finding, model in findings:
        target = _target_of(finding, model)
        key = (*_ends_of(finding, target, model), finding.contract)
        own = by_rule.setdefault((finding.severity, finding.code), {})
        cause = own.get(key) or own.setdefault(key, Cause(*key))
        cause.findings.append(finding)
        cause.targets.update([target] if target else [])
    causes = []
    for _, own in sorted(by_rule.items()):
        ranked = [own[key] for key in sorted(own, key=lambda key: (-len(own[key].findings), key))]
        if len(ranked) > _MOST_PER_RULE:
            ranked[_MOST_PER_RULE - 1 :] = [_merged(ranked[_MOST_PER_RULE - 1 :])]
        causes += ranked
    return sorted(causes, key=lambda c: (c.findings[0].severity, c.merged > 0, -len(c.findings)))


def _merged(causes: list[Cause]) -> Cause:
    rest = Cause()
    rest.merged = len(causes)
    for cause in causes:
        rest.findings += cause.findings
        rest.targets += cause.targets
    return rest


def _target_of(finding: Finding, model: Model) -> str:
    """Return the module or library that a finding's import reaches for, if it has one."""
    target = finding.chain[-1].imported if finding.chain else finding.imported
    if finding.members or not target.replace(".", "").isidentifier():
        return ""
    module = None if finding.code == "INW010" else model.index.nearest(target)
    return module.name if module else target


def _ends_of(finding: Finding, target: str, model: Model) -> tuple[str, str]:
    config = model.config
    owner_of = config.contexts.of if finding.code in _CONTEXT_RULES else config.layers.of
    if not target or not (importer := owner_of(finding.module)):
        return "", ""
    if finding.code == _LIBRARY_RULE:
        return importer.name, top_of(target)
    imported = owner_of(target) if finding.code in (*_LAYER_RULES, *_CONTEXT_RULES) else None
    return (importer.name, imported.name) if imported and imported != importer else ("", "")


def render(report: Report, options: Options) -> str:
    causes = causes_of(report)
    shown = causes[: options.most]
    width = max((len(str(len(cause.findings))) for cause in shown), default=0)
    indent = " " * (width + 2)
    lines = []
    for cause in shown:
        lines.append(_headline(cause, width, options))
        if cause.targets.keys() - {cause.imported}:
            most = ", ".join(f"{t['name']} ({t['findings']})" for t in cause.fields()["targets"])
            lines.append(f"{indent}most: {printable(most)}")
        lines.append(f"{indent}first: {location(cause.findings[0], options)}")
        lines += [f"{indent}fix: {printable(cause.fix)}", ""]
    if report.baselined:
        old = grouped((f, model) for part, model in report.projects for f in part.baselined or ())
        lines.append("In the baseline (`inwards debt` has a plan for these):")
        lines += [_headline(cause, len(str(len(report.baselined))), options) for cause in old]
        lines.append("")
    omitted = sum(len(cause.findings) for cause in causes[len(shown) :])
    return "\n".join([*lines, *footer(report, options, omitted), ""])


def _headline(cause: Cause, width: int, options: Options) -> str:
    files = counted(len({finding.path for finding in cause.findings}), "file")
    return (
        f"{len(cause.findings):>{width}}  {code_label(cause.findings[0], options)} "
        f"{coloured(printable(cause.title), BOLD, options)}, in {files}"
    )
