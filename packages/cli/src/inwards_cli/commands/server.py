"""`inwards server`."""

from typing import Annotated

import typer

from inwards_cli.extras import require

app = typer.Typer()


@app.command("server")
def server(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="The only transport; editors pass the flag.")
    ] = False,
) -> None:
    """Run the language server, for diagnostics in an editor."""
    require("lsp", "pygls")

    from inwards_cli.lsp.server import serve

    raise typer.Exit(serve())
