"""`inwards debt`."""

from typing import Annotated

import typer

from inwards_cli.commands import ConfigFile

app = typer.Typer()


@app.command("debt")
def debt(
    is_json: Annotated[bool, typer.Option("--json", help="Print the plan in fields.")] = False,
    moves: Annotated[
        int, typer.Option("--moves", metavar="N", min=0, help="Look for at most this many moves.")
    ] = 10,
    config: ConfigFile = None,
) -> None:
    """List all violations, baselined and suppressed ones too, as a ranked plan."""
    from inwards_cli.output import emit
    from inwards_engine.debt import plan_debt
    from inwards_engine.debt.text import debt_text
    from inwards_engine.views import as_json
    from inwards_engine.workspace import Workspace

    plan = plan_debt(Workspace(config=config).project(), moves)
    emit(as_json(plan) if is_json else debt_text(plan))
