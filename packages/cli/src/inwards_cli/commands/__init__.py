"""One module per command, each with a typer `app`, and the option that most of them take."""

from typing import Annotated

import typer

from inwards_cli.option_tables import CONFIG

_, _HELP, _METAVAR, _ = CONFIG["config"]
ConfigFile = Annotated[str | None, typer.Option("--config", metavar=_METAVAR, help=_HELP)]
