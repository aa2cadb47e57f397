"""`inwards affected`, for help, usage errors and whatever else the short cut leaves."""

from typing import Any

import typer

from inwards_cli import selecting
from inwards_cli.mounting import with_table
from inwards_hooks.options import Option

app = typer.Typer()
_PATHS = Option("paths", list[str], "Changed or deleted files, or folders.", "PATHS", None, True)


@app.command("affected")
@with_table(selecting.OPTIONS, _PATHS)
def affected(paths: list[str] | None, **chosen: Any) -> None:
    """Print the test files that a change can break, one a line.

    Without PATHS or --since, the change is what is not committed yet. Needs no config.
    """
    raise typer.Exit(selecting.affected(paths or [], chosen))
