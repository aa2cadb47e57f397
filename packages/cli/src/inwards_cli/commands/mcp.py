"""`inwards mcp`."""

import typer

from inwards_cli.extras import require

app = typer.Typer()


@app.command("mcp")
def mcp() -> None:
    """Serve the MCP tools over stdio."""
    require("mcp", "inwards_mcp", "mcp")

    from inwards_mcp.server import serve

    raise typer.Exit(serve())
