"""`inwards graph`."""

import os
from typing import Annotated, Literal

import typer

from inwards_cli.commands import ConfigFile

app = typer.Typer()

_BY_SUFFIX = {
    ".json": "json",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".dot": "dot",
    ".gv": "dot",
    ".html": "html",
    ".htm": "html",
}


@app.command("graph")
def graph(
    form: Annotated[
        Literal["text", "json", "mermaid", "dot", "html"] | None,
        typer.Option("--format", help="By default, the one that --output's name implies, or text."),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    by: Annotated[
        Literal["layer", "context", "package"] | None,
        typer.Option("--by", help="By default, the first of these that the project has."),
    ] = None,
    depth: Annotated[
        int | None,
        typer.Option("--depth", metavar="N", min=1, help="Group by N segments of package names."),
    ] = None,
    focus: Annotated[
        str | None,
        typer.Option("--focus", metavar="MODULE", help="Only imports that start or end there."),
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Show what the code really imports, with violations and cycles marked.

    Needs no config. The html format is one page to explore in a browser.
    """
    from inwards_cli.output import emit, warn_of_unread
    from inwards_cli.uncollected import uncollected
    from inwards_engine import views

    name = form or _BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "text")
    with uncollected():
        atlas = views.Atlas(views.open_project(config=config))
        if name == "html":
            from inwards_cli.graph_page import render

            emit(render(views.page_data(atlas, by, depth, focus)), output)
        else:
            emit(views.GRAPH_FORMATS[name](views.grouped(atlas, by, depth, focus)), output)
    warn_of_unread(atlas.unread)
