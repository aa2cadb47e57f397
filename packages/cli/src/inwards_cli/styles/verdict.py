"""Try a new table on the code, and tell the user what it guards and what its first check says."""

import sys
from collections import Counter

import typer

from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import counted, listed
from inwards_engine.compare.baseline.updating import Update
from inwards_engine.config.catalog import RULES
from inwards_engine.config.config import Config
from inwards_engine.project import Project
from inwards_engine.report.formats.wording import printable
from inwards_engine.report.outcome import Report
from inwards_engine.report.repeats import without_repeats

_MOST_PAIRS = 6
_MOST_IMPORTS_OF_A_PAIR = 2


def say(*lines: str) -> None:
    """Stdout is for the table alone."""
    sys.stdout.flush()
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def trial(config: Config) -> Report:
    return without_repeats(Project(config).check(baseline=False))


def list_findings(report: Report) -> None:
    """Count the errors by rule, and show the imports that go against the order of the layers."""
    assert report.model
    layers = report.model.config.layers
    codes = Counter(finding.code for finding in report.findings if finding.is_error)
    say("", f"It starts with {counted(codes.total(), 'finding')}{':' if codes else '.'}")
    backward: dict[str, list[str]] = {}
    for finding in (finding for finding in report.findings if finding.code == "INW001"):
        package, _, member = finding.imported.rpartition(".")
        target = report.model.resolver.owned_name(package, member) if package else member
        tail, head = layers.of(finding.module), layers.of(target)
        if tail and head:
            line = f"      {shown_path(finding.path)}:{finding.line}: {finding.imported}"
            backward.setdefault(f"{tail.name} -> {head.name}", []).append(line)
    pairs = sorted(backward.items(), key=lambda pair: -len(pair[1]))
    for code, count in sorted(codes.items()):
        say(f"  {count:,} {code} {RULES[code].name}")
        for pair, lines in pairs[:_MOST_PAIRS] if code == "INW001" else ():
            say(f"    {pair}: {len(lines):,}", *lines[:_MOST_IMPORTS_OF_A_PAIR])


def advise(report: Report, is_saved: bool, may_ask: bool) -> None:
    assert report.model
    errors = [finding for finding in report.findings if finding.is_error]
    empty = [f.dead_entry for f in errors if f.dead_entry and not f.contract]
    if not is_saved:
        say("", "Nothing was written. Add --write to save the table.")
        return
    steps = {"inwards check": f"lists {counted(len(errors), 'finding')}" if errors else "passes"}
    if empty:
        steps["inwards check"] = f"fails while a layer is empty: no code yet in {listed(empty)}"
    elif errors and may_ask and typer.confirm("Accept them, so that only new ones fail?", True):
        path = Project(report.model.config).baseline_path
        Update(path, report, True)
        say(f"Wrote {shown_path(path)}.")
        steps["inwards check"] = "passes"
    elif errors:
        steps["inwards baseline"] = "accepts them, so that only new ones fail"
    steps["inwards init --agent claude"] = "guards it, or codex, copilot, gemini, opencode, aider"
    say("", "Next:", *(f"  {command:29}{effect}" for command, effect in steps.items()))
