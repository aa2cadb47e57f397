"""`inwards why`, for help, usage errors and whatever else the short cut leaves."""

from typing import Any

import typer

from inwards_cli import viewing
from inwards_cli.mounting import with_table
from inwards_hooks.options import Option

app = typer.Typer()
_ENDS = (
    Option(
        "origin", str, "A module, package, layer, context, path or MODULE:NAME.", "FROM", ..., True
    ),
    Option("target", str, "Another one, or a library.", "TO", None, True),
)


@app.command("why")
@with_table(viewing.WHY_OPTIONS, *_ENDS)
def why(origin: str, target: str | None, **chosen: Any) -> None:
    """Show the import chains from FROM to TO, and the fewest imports to cut.

    Given only MODULE:NAME, it shows what imports that name.
    Exits 1 if there is no chain. Needs no config.
    """
    raise typer.Exit(viewing.why(origin, target, chosen))
