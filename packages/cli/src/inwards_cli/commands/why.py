"""`inwards why`."""

from typing import Annotated

import typer

from inwards_cli.commands import ConfigFile

app = typer.Typer()


@app.command("why")
def why(
    origin: Annotated[
        str, typer.Argument(metavar="FROM", help="A module, package, layer, context or path.")
    ],
    target: Annotated[str, typer.Argument(metavar="TO", help="Another one, or a library.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer in fields.")] = False,
    runtime: Annotated[
        bool, typer.Option("--runtime", help="Leave out imports that only type checkers see.")
    ] = False,
    limit: Annotated[
        int, typer.Option("--limit", metavar="N", min=0, help="Show N chains; 0 shows all.")
    ] = 10,
    config: ConfigFile = None,
) -> None:
    """Show the import chains from FROM to TO, and the fewest imports to cut.

    Exits 1 if there is no chain. Needs no config.
    """
    import json

    from inwards_cli.output import warn_of_unread
    from inwards_cli.uncollected import uncollected
    from inwards_engine.views import explain, open_project, why_text

    with uncollected():
        answer = explain(open_project(config=config), origin, target, runtime=runtime, limit=limit)
    print(json.dumps(answer, indent=2) + "\n" if as_json else why_text(answer, limit), end="")
    warn_of_unread(answer["unread"])
    raise typer.Exit(0 if answer["chains"] else 1)
