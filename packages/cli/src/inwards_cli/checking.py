"""`inwards check`, without typer.

Invariant: `OPTIONS` is the only list of the command's options, and a feature that was not asked
for is not imported.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from typing import Any

from inwards_cli.option_tables import OptionTable, parse
from inwards_engine.base.errors import InwardsError, did_you_mean
from inwards_engine.project import Project
from inwards_engine.report import runlog
from inwards_engine.report.formats import FORMATS, render
from inwards_engine.report.formats.options import Options
from inwards_engine.report.formats.wording import printable
from inwards_engine.report.outcome import Report
from inwards_engine.workspace import Workspace

OPTIONS: OptionTable = {
    "format": (str, f"One of {', '.join(FORMATS)}.", "FORMAT", "text"),
    "max_diagnostics": (int, "Show at most this many findings, errors first.", "N", None),
    "summary": (bool, "Group findings by cause, the largest first.", None, False),
    "since": (str, "Report only what is new since the merge base with this ref.", "REF", None),
    "strict_baseline": (bool, "Fail if the baseline holds entries that are fixed.", None, False),
    "fix": (bool, "Make the fixes that are certainly safe, then check.", None, False),
    "diff": (bool, "Print those fixes as a diff, and write nothing.", None, False),
    "config": (str, "Use this pyproject.toml for every path.", "FILE", None),
    "log": (bool, "Add this run to the run log, even if the log is off.", None, False),
    "no_cache": (bool, "Neither read nor write the cache.", None, False),
}
_PROGRESS_AFTER_SECONDS = 1.0
_MOST_STALE_LISTED = 20


def check_plainly(arguments: list[str]) -> int | None:
    """Run a well-formed command line. Return None for any other, which typer then explains."""
    parsed = parse(arguments, OPTIONS)
    return check(*parsed) if parsed else None


def check(paths: list[str], chosen: Mapping[str, Any]) -> int:
    """Check the paths, or everything, with a value for each of `OPTIONS`."""
    _refuse_conflicts(paths, chosen)
    ref, is_fixing = chosen["since"], chosen["fix"] or chosen["diff"]
    workspace = Workspace(config=chosen["config"], cache=not chosen["no_cache"])
    fixer = branch = None
    if ref:
        from inwards_engine.since.branch import Branch

        branch = Branch(ref)
    with Progress() as progress:

        def run(project: Project, named: list[str] | None) -> Report:
            if branch:
                # A fix changes the work tree between two checks.
                return (Branch(ref) if is_fixing else branch).check(project, named, progress)
            return project.check(named, progress=progress)

        if is_fixing:
            from inwards_cli.fixing import Fixer

            fixer = Fixer(run, writes=not chosen["diff"])
        report = workspace.check(paths or None, run=lambda p, named, _: (fixer or run)(p, named))
    if fixer:
        fixer.tell()
    if fixer and chosen["diff"]:
        complain(report)
        return 2 if report.exit_code == 2 else int(bool(fixer.files))
    sys.stdout.write(render(chosen["format"], report, layout(chosen)))
    complain(report)
    exit_code = report.exit_code
    if chosen["strict_baseline"] and report.resolved:
        _list_stale(report)
        exit_code = exit_code or 1
    for part in report.parts:
        runlog.append_check(part, paths, chosen["log"], exit_code)
    return exit_code


def _refuse_conflicts(paths: list[str], chosen: Mapping[str, Any]) -> None:
    name, most = chosen["format"], chosen["max_diagnostics"]
    if name not in FORMATS:
        hint = did_you_mean(name, FORMATS)
        problem = f'--format must be one of {", ".join(FORMATS)}, not "{printable(name)}".{hint}'
    elif most is not None and most < 0:
        problem = "--max-diagnostics must be 0 or more."
    elif most is not None and name == "sarif":
        problem = "--max-diagnostics does not go with sarif, where a missing result reads as fixed."
    elif chosen["summary"] and name not in ("text", "json"):
        problem = "--summary goes with the formats text and json."
    elif chosen["strict_baseline"] and paths:
        problem = "--strict-baseline takes no paths: only a whole check knows what is fixed."
    elif chosen["diff"] and (name != "text" or chosen["summary"] or chosen["strict_baseline"]):
        problem = (
            "--diff prints no report, so it takes no --format, --summary or --strict-baseline."
        )
    elif "" in (*paths, chosen["config"], chosen["since"]):
        problem = "an argument is empty. Is a shell variable unset?"
    else:
        return
    raise InwardsError(problem)


def layout(chosen: Mapping[str, Any]) -> Options:
    is_terminal = sys.stdout.isatty()
    environ = os.environ
    # The old Windows console shows escape codes as they are. Newer terminals name themselves.
    takes_colour = environ.get("TERM") != "dumb" and (
        os.name != "nt" or any(name in environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    )
    forced = environ.get("FORCE_COLOR", "")
    colour = forced != "0" if forced else is_terminal and takes_colour
    return Options(
        chosen.get("max_diagnostics"),
        colour=colour and not environ.get("NO_COLOR"),
        excerpts=is_terminal,
        by_cause=chosen.get("summary", False),
        strict=chosen.get("strict_baseline", False),
    )


def complain(report: Report) -> None:
    """Say why members of a workspace could not be checked."""
    sys.stdout.flush()
    for failure in report.failures:
        print(f"inwards: {failure}", file=sys.stderr)


def _list_stale(report: Report) -> None:
    stale = list(dict.fromkeys(report.resolved or ()))
    lines = ["inwards: the baseline has stale entries. Run `inwards baseline`, and commit it."]
    for code, module, subject in stale[:_MOST_STALE_LISTED]:
        about = subject.replace("\n", ", ")[:200]
        lines.append(printable(f"  {code} {module}: {about}"))
    if len(stale) > _MOST_STALE_LISTED:
        lines.append(f"  and {len(stale) - _MOST_STALE_LISTED} more")
    print(*lines, sep="\n", file=sys.stderr)


class Progress:
    """Shows progress on a terminal once a check has taken a while, and wipes the line after it."""

    def __init__(self) -> None:
        self._next_at = time.monotonic() + _PROGRESS_AFTER_SECONDS
        self._width = 0

    def __enter__(self) -> Progress | None:
        return self if sys.stderr and sys.stderr.isatty() else None

    def __call__(self, done: int, total: int) -> None:
        if total > 1 and time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + 0.1
            self._show(f"Checking: {100 * done // total}%")

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
