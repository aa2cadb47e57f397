"""`inwards cycles`, for help, usage errors and whatever else the short cut leaves."""

from typing import Any

import typer

from inwards_cli import viewing
from inwards_cli.mounting import with_table
from inwards_hooks.options import Option

app = typer.Typer()
_ONLY = Option("only", str, "Only the tangles that this is part of.", "MODULE", None, True)


@app.command("cycles")
@with_table(viewing.CYCLES_OPTIONS, _ONLY)
def cycles(only: str | None, **chosen: Any) -> None:
    """List the groups of modules that import each other, and the cuts that free most.

    Needs no config.
    """
    raise typer.Exit(viewing.cycles(only, chosen))
