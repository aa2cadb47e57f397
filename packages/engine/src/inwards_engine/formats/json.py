"""`inwards/diagnostics@1`."""

from __future__ import annotations

import json

from inwards_engine.rules import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from inwards_engine.findings import Finding
    from inwards_engine.formats import Options
    from inwards_engine.report import Report


def diagnostic(finding: Finding, options: Options) -> dict[str, Any]:
    place, rule = finding.place, RULES[finding.code]
    return {
        "code": finding.code,
        "rule": rule.name,
        "severity": finding.severity,
        "file": options.shown(place.path),
        "module": place.module,
        "line": place.line,
        "column": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
        "message": finding.message,
        "fix": {"summary": finding.fix, "steps": list(finding.steps)},
        "docs": rule.docs,
    }


def document(report: Report, options: Options) -> dict[str, Any]:
    shown = report.capped(options.most)
    summary = {
        "filesChecked": report.files_checked,
        "violations": report.violations,
        "warnings": report.warnings,
        "durationMs": round(report.duration_ms, 1),
    }
    diagnostics = [diagnostic(finding, options) for finding in shown]
    return {"schema": "inwards/diagnostics@1", "summary": summary, "diagnostics": diagnostics}


def render(report: Report, options: Options) -> str:
    return json.dumps(document(report, options), separators=(",", ":")) + "\n"
