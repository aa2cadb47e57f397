"""Carry out `inwards move`, and say what it did. A well-formed call needs no typer."""

import sys
from typing import TextIO

from inwards_cli.option_tables import CONFIG, OptionTable, parse
from inwards_engine import move as engine
from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import counted
from inwards_engine.compare.noted import note_moves
from inwards_engine.project import Project
from inwards_engine.report.formats.wording import printable
from inwards_engine.rules.finding import Finding
from inwards_engine.workspace import Workspace

_MOST_FINDINGS = 20
OPTIONS: OptionTable = {
    "dry_run": (bool, "Print a patch, and write nothing.", None, False),
    "force": (bool, "Move even if that adds an error or a failing cycle.", None, False),
    **CONFIG,
}


def move_plainly(arguments: list[str]) -> int | None:
    """Run a well-formed command line. Return None for any other, which typer then explains."""
    match parse(arguments, OPTIONS):
        case [old, new], chosen:
            return move(old, new, **chosen)
    return None


def move(old: str, new: str, *, config: str | None, dry_run: bool, force: bool) -> int:
    project = Workspace(config=config).project()
    with engine.alone_in(project.folder):
        return _move(project, old, new, dry_run, force)


def _move(project: Project, old: str, new: str, dry_run: bool, force: bool) -> int:
    if not dry_run and engine.recover(project.folder):
        print("An earlier move had been cut off, and is now undone.", file=sys.stderr)
    try:
        draft = engine.draft_move(engine.Codebase(project.config, {}), old, new)
        verdict = engine.judge(draft, project, project.check(baseline=False, advice=False))
    except engine.RefusedError as refusal:
        _say(sys.stderr, f"Refused: {refusal} Nothing was changed.")
        return 1
    if draft.objections and not force:
        _list(sys.stderr, "Would add", verdict.added)
        _say(sys.stderr, *(f"Refused: {objection}" for objection in draft.objections))
        _say(sys.stderr, "Nothing was changed. --force moves it all the same.")
        return 1
    engine.carry_baseline(draft, project.baseline_path, verdict.report)
    mentions = engine.mentions_left(draft)
    if dry_run:
        sys.stdout.buffer.write(engine.patch_of(draft))
        sys.stdout.flush()
    else:
        engine.write(project.folder, draft.changes.values(), draft.renames)
        note_moves(project.path, draft.moves)

    # A patch has stdout to itself.
    out = sys.stderr if dry_run else sys.stdout
    edited = counted(sum(c.new != (c.old or b"") for c in draft.changes.values()), "file")
    moved, rewrote = ("Would move", "rewrite") if dry_run else ("Moved", "rewrote")
    _say(out, f"{moved} {old} to {new}, and {rewrote} {edited}.")
    _list(out, "Clears", verdict.cleared)
    _list(out, "Adds", verdict.added)
    if not verdict.cleared and not verdict.added:
        _say(out, "It clears no violation, and adds none.")
    _say(out, *(f"warning: {objection}" for objection in draft.objections))
    if mentions:
        _say(out, f"{counted(len(mentions), 'mention')} not rewritten, to look at by hand:")
        _say(out, *(f"  {shown_path(m.path)}:{m.line}: {m.text}" for m in mentions))
    return 0


def _list(out: TextIO, verb: str, findings: list[Finding]) -> None:
    errors = sum(finding.is_error for finding in findings)
    counts = {"violation": errors, "warning": len(findings) - errors}
    if findings:
        _say(out, f"{verb} {' and '.join(counted(n, what) for what, n in counts.items() if n)}:")
    for found in sorted(findings, key=lambda finding: not finding.is_error)[:_MOST_FINDINGS]:
        _say(out, f"  {shown_path(found.path)}:{found.line}: {found.code} {found.message}")
    if len(findings) > _MOST_FINDINGS:
        _say(out, f"  and {len(findings) - _MOST_FINDINGS} more")


def _say(out: TextIO, *lines: str) -> None:
    for line in lines:
        print(printable(line), file=out)
