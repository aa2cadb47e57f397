"""`inwards move`, for help, usage errors and whatever else the short cut leaves."""

from typing import Any

import typer

from inwards_cli import moving
from inwards_cli.mounting import with_table
from inwards_hooks.options import Option

app = typer.Typer()
_ARGUMENTS = [
    Option("old", str, "A module, a package, or MODULE:NAME[,NAME...].", "OLD", ..., True),
    Option("new", str, "Its new name, or the module that gets the names.", "NEW", ..., True),
]


@app.command("move")
@with_table(moving.OPTIONS, *_ARGUMENTS)
def move(old: str, new: str, **chosen: Any) -> None:
    """Move a module, a package or a top-level name, and rewrite what refers to it.

    The result is checked first. A move that is refused writes nothing, and exits 1.
    """
    raise typer.Exit(moving.move(old, new, **chosen))
