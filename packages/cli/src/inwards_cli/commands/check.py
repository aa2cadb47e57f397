"""`inwards check`, for help, usage errors and whatever else the short cut leaves."""

from typing import Any

import typer

from inwards_cli import checking
from inwards_cli.mounting import with_table
from inwards_hooks.options import Option

app = typer.Typer()
_PATHS = Option(
    "paths", list[str], "Files and folders. Default: the whole project.", "PATHS", None, True
)


@app.command("check")
@with_table(checking.OPTIONS, _PATHS)
def check(paths: list[str] | None, **chosen: Any) -> None:
    """Check the code against its layers.

    Exits 0 if there is no violation, 1 if there is one, and 2 if it could not check.
    """
    raise typer.Exit(checking.check(paths or [], chosen))
