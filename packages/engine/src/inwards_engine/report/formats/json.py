"""`inwards/diagnostics@1`, which `schemas/diagnostics-1.json` describes."""

from __future__ import annotations

import json
from typing import Any

from inwards_engine.config.catalog import RULES, docs_of
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.wording import MAX_SENTENCE, bounded, not_checked, path_messages
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding


def fix_fields(finding: Finding) -> dict[str, Any]:
    steps = [step if len(step) <= MAX_SENTENCE else bounded(step) for step in finding.steps]
    return {"summary": bounded(finding.fix), "steps": steps}


def optional_fields(finding: Finding, options: Options) -> dict[str, Any]:
    if not finding.contract:
        return {}
    chain = [
        {"importer": importer, "imported": imported, "file": options.shown(path), "line": line}
        for importer, imported, path, line in finding.chain
    ]
    return {"contract": finding.contract, "chain": chain}


def diagnostic(finding: Finding, options: Options) -> dict[str, Any]:
    place = finding.place
    fields = {
        "code": finding.code,
        "rule": RULES[finding.code].name,
        "severity": finding.severity,
        "file": options.shown(place.path),
        "module": place.module,
        "line": place.line,
        "column": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
        "message": bounded(finding.message),
        "fix": fix_fields(finding),
        "docs": docs_of(finding.code),
    }
    return fields | optional_fields(finding, options)


def _summary(report: Report, omitted: int) -> dict[str, Any]:
    counts = {
        "filesChecked": report.files_checked,
        "violations": report.violations,
        "warnings": report.warnings,
        "omitted": omitted or None,
        "inherited": report.inherited,
        "baselined": None if report.baselined is None else len(report.baselined),
        "resolved": None if report.resolved is None else len(report.resolved),
        "suppressed": len(report.suppressed) or None,
        "durationMs": round(report.duration_ms, 1),
    }
    return {name: count for name, count in counts.items() if count is not None}


def document(report: Report, options: Options) -> dict[str, Any]:
    shown = report.capped(options.most)
    fields: dict[str, Any] = {
        "schema": "inwards/diagnostics@1",
        "summary": _summary(report, len(report.findings) - len(shown)),
    }
    lists = {
        "notChecked": not_checked(report, options),
        "loosened": path_messages(report.loosened, options),
    }
    for name, notes in lists.items():
        if notes:
            fields[name] = [{"path": path, "message": message} for path, message in notes]
    if options.by_cause:
        from inwards_engine.report.formats.causes import causes_of

        fields["causes"] = [cause.fields() for cause in causes_of(report)]
    fields["diagnostics"] = [diagnostic(finding, options) for finding in shown]
    return fields


def compact_json(fields: dict[str, Any]) -> str:
    return json.dumps(fields, separators=(",", ":"), check_circular=False) + "\n"


def render(report: Report, options: Options) -> str:
    return compact_json(document(report, options))
