"""`inwards doctor`."""

import typer

from inwards_hooks.options import SUMMARIES

app = typer.Typer()


@app.command("doctor", help=SUMMARIES["doctor"])
def doctor() -> None:
    from inwards_hooks.wiring.doctor import doctor as examine

    raise typer.Exit(examine("inwards"))
