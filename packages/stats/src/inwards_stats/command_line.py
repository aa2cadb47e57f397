"""What the typer applications of `inwards-stats` and `inwards` have in common."""

from typing import Any

import typer


def plain_app(**settings: Any) -> typer.Typer:
    """Return an application that prints help and errors as plain text."""
    return typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        **settings,
    )


def version_option(version: str) -> Any:
    def show(wanted: bool) -> None:
        if wanted:
            print(version)
            raise typer.Exit

    return typer.Option("--version", callback=show, is_eager=True, help="Print the version.")
