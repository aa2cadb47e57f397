"""Try the likeliest moves in memory, each on top of those before it."""

from typing import NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.compare.baseline.matching import every_finding
from inwards_engine.debt.candidates import Candidates
from inwards_engine.move import Codebase, RefusedError, draft_move, judge
from inwards_engine.move.verdict import Ledger, tangled
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding

# Each try is a whole check, so there are at most this many for each move that is asked for.
_TRIES_PER_MOVE = 3


class ProvedMove(NamedTuple):
    old: str
    new: str
    # Of the findings that the plan started with.
    clears: list[Finding]


def proved_moves(project: Project, report: Report, most: int) -> list[ProvedMove]:
    """Return moves that clear violations and add nothing, if they are made in this order."""
    assert report.model
    if not most or not any(found.code == "INW001" for found in every_finding(report)):
        return []
    ledger = Ledger(every_finding(report))
    code = Codebase(report.model.config, {})
    moves: list[ProvedMove] = []
    tried: set[tuple[str, str]] = set()
    arrived: set[str] = set()
    checks, candidates = 0, None
    while len(moves) < most:
        assert report.model
        candidates = Candidates(every_finding(report), report.model, code, candidates)
        for old, new, _gain in candidates.ranked():
            module, _, names = old.partition(":")
            is_moved = not arrived.isdisjoint(
                [module, *(f"{module}.{n}" for n in names.split(","))]
            )
            if is_moved or (old, new) in tried:
                continue
            tried.add((old, new))
            try:
                draft = draft_move(code, old, new)
            except InwardsError:
                # Also a home that nothing could import, such as `0001_initial`.
                continue
            if draft.objections:
                continue
            if (checks := checks + 1) > most * _TRIES_PER_MOVE:
                return moves
            try:
                verdict = judge(draft, project, report)
            except RefusedError:
                continue
            later = every_finding(verdict.report)
            # A move that takes its entry in the table along stays in its layer.
            is_harmless = not (draft.objections or verdict.added or project.path in draft.changes)
            is_harmless &= tangled(later) <= tangled(every_finding(report))
            if is_harmless and any(found.is_error for found in verdict.cleared):
                moves.append(ProvedMove(old, new, ledger.cleared_by(draft.moves, later)))
                arrived.update(draft.renaming.names.values())
                report, code = verdict.report, Codebase(code.config, draft.contents(), code)
                break
        else:
            break
    return moves
