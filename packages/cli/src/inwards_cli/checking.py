"""`inwards check`, without typer."""

from __future__ import annotations

import gc
import sys

from inwards_engine import Project, Workspace
from inwards_engine.formats import Options, render


def check_plainly(arguments: list[str]) -> int | None:
    gc.disable()
    paths = [a for a in arguments if a not in ("--format", "json")]
    report = Workspace(resident=False).check(paths or None, run=Project.check)
    sys.stdout.write(render("json", report, Options()))
    for failure in report.failures:
        print(f"inwards: {failure}", file=sys.stderr)
    return report.exit_code
