"""`inwards baseline`."""

from typing import Annotated

import typer

from inwards_cli import checking
from inwards_cli.commands import ConfigFile
from inwards_engine.base.errors import shown_path
from inwards_engine.base.wording import counted
from inwards_engine.compare.baseline.updating import Update
from inwards_engine.project import Project
from inwards_engine.report.formats import render
from inwards_engine.report.formats.wording import printable
from inwards_engine.report.outcome import Report
from inwards_engine.workspace import Workspace

app = typer.Typer()


@app.command("baseline")
def record(
    accept_new: Annotated[
        bool, typer.Option("--accept-new", help="Accept new violations too.")
    ] = False,
    config: ConfigFile = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help=checking.OPTIONS["no_cache"][1])
    ] = False,
) -> None:
    """Accept today's violations, or shrink the baseline that does.

    With a baseline present, this removes what is fixed and follows renamed files. It lists new
    violations and exits 1, unless they are accepted with --accept-new.
    """
    outcomes = []
    with checking.Progress() as progress:

        def run(project: Project, *_: object) -> Report:
            report = project.check(baseline=False, progress=progress)
            outcomes.append(_outcome(Update(project.baseline_path, report, accept_new)))
            return report

        report = Workspace(config=config, cache=not no_cache).check(run=run)
    if report.findings:
        print(render("text", report, checking.layout({})), end="")
        outcomes.append("The violations above are new. Fix them, or pass --accept-new.")
    else:
        outcomes += [f"warning: {shown_path(path)} {why}" for path, why in report.not_checked]
    for outcome in outcomes:
        print(printable(outcome))
    checking.complain(report)
    raise typer.Exit(report.exit_code)


def _outcome(update: Update) -> str:
    path, total = shown_path(update.path), counted(update.total, "violation")
    if update.is_first:
        return f"Wrote {path} with {total}. Commit it: from now on only new ones fail."
    if not update.is_changed:
        return f"{path} is up to date, with {total}."
    counts = {"fixed": update.removed, "renamed": update.moved, "newly accepted": update.added}
    changes = "".join(f", {count} {what}" for what, count in counts.items() if count)
    return f"Updated {path}: {total} now{changes}."
