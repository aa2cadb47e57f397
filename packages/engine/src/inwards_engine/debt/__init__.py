"""`inwards debt`: every violation, hidden or not, as a ranked plan in `inwards/debt@1`.

Invariant: each violation is in exactly one step, and the moves hold if they are made in order.
"""

from collections import Counter
from typing import Any

from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import counted
from inwards_engine.debt.history import baseline_history
from inwards_engine.debt.proving import proved_moves
from inwards_engine.graph.model import Model
from inwards_engine.graph.tangles import Tangle
from inwards_engine.project import Project
from inwards_engine.report.formats.causes import Cause, grouped
from inwards_engine.report.formats.wording import bounded
from inwards_engine.report.repeats import once_each
from inwards_engine.rules.finding import Finding
from inwards_engine.views.names import names_taken

SCHEMA = "inwards/debt@1"
Step = dict[str, Any]


def plan_debt(project: Project, most_moves: int) -> dict[str, Any]:
    report = project.check(advice=False)
    model = report.model
    assert model
    by_status = {
        "baselined": once_each(report.baselined or [], model),
        "open": once_each(report.findings, model),
        "suppressed": once_each([found for found, _ in report.suppressed], model),
    }
    statuses = {id(found): status for status, own in by_status.items() for found in own}
    violations = [found for own in by_status.values() for found in own if found.is_error]
    warnings = sum(not found.is_error for found in by_status["open"])
    # Moves are judged against all that there is.
    report.findings, report.baselined = [*(report.baselined or ()), *report.findings], None

    def step(kind: str, cause: Cause, findings: list[Finding], **own: Any) -> Step:
        fields = cause.fields()
        listed = [
            {
                "code": found.code,
                "file": shown_path(found.path),
                "line": found.line,
                "message": bounded(found.message),
                "status": statuses[id(found)],
            }
            for found in findings
        ]
        shared = {key: fields[key] for key in ("code", "title", "from", "to", "targets", "fix")}
        return {"kind": kind, "clears": len(findings), **shared, **own, "violations": listed}

    # The cuts are read off the model now, before other checks take over its cache.
    cuts = {id(found): _best_cut(found, model) for found in violations if found.members}
    moves = []
    left = {id(found): found for found in violations}
    for old, new, cleared in proved_moves(project, report, most_moves):
        own = [left.pop(id(found)) for found in cleared if id(found) in left]
        if own:
            cause = grouped((found, model) for found in own)[0]
            command = f"inwards move {old} {new}"
            moves.append(step("move", cause, own, command=command, fix=f"Run `{command}`."))
    others = [
        step("edit", cause, cause.findings)
        for cause in grouped((found, model) for found in left.values() if not found.members)
    ]
    for found in (found for found in left.values() if found.members):
        title = f"a tangle of {counted(len(found.members), found.graph.removesuffix('s'))}"
        [cause] = grouped([(found, model)])
        others.append(step("cut", cause, [found], title=title, cut=cuts[id(found)]))
    counts = Counter(statuses[id(found)] for found in violations)
    return {
        "schema": SCHEMA,
        "summary": {
            "violations": len(violations),
            **{status: counts[status] for status in ("open", "baselined", "suppressed")},
            "clearedByMoves": sum(move["clears"] for move in moves),
            "warnings": warnings,
        },
        "steps": moves + sorted(others, key=lambda other: -other["clears"]),
        "history": [size._asdict() for size in baseline_history(project.baseline_path)],
    }


def _best_cut(finding: Finding, model: Model) -> dict[str, Any]:
    tangle = Tangle(model, finding.graph, finding.members)
    cut = tangle.cuts()[0]
    edges = tangle.edges(cut.link)
    return {
        "importer": cut.link[0],
        "imported": cut.link[1],
        "names": sorted({name for edge in edges for name in names_taken(edge, model)}),
        "frees": cut.frees,
        "members": len(finding.members),
    }
