"""`inwards daemon`."""

from typing import Any

import typer

from inwards_cli.mounting import with_options_of
from inwards_hooks.options import SUMMARIES

app = typer.Typer()


@app.command("daemon", help=SUMMARIES["daemon"])
@with_options_of("daemon")
def daemon(**options: Any) -> None:
    from inwards_hooks.daemon.command import daemon as act

    raise typer.Exit(act(**options))
