"""One module per command, each with a typer `app`, and the option that most of them take."""

from typing import Annotated

import typer

ConfigFile = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="The pyproject.toml to read.")
]
