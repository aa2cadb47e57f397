"""Give a typer command the options of a table that another parser reads too."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from inwards_cli.option_tables import OptionTable
from inwards_hooks.options import OPTIONS, Option

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def with_options_of(command: str) -> _Decorator:
    """Mount the options that `inwards-hooks` defines for a command."""
    return with_options(OPTIONS[command])


def with_table(table: OptionTable, *arguments: Option) -> _Decorator:
    """Mount some arguments, and after them the options of a table."""
    return with_options([*arguments, *(Option(name, *row) for name, row in table.items())])


def with_options(options: Iterable[Option]) -> _Decorator:
    """Decorate a function whose `**keywords` are to receive the options."""

    def mount(function: Callable[..., None]) -> Callable[..., None]:
        own = inspect.signature(function).parameters.values()
        parameters = [
            *map(_parameter, options),
            *(parameter for parameter in own if parameter.kind is parameter.KEYWORD_ONLY),
        ]
        function.__dict__["__signature__"] = inspect.Signature(parameters)
        function.__annotations__ = {one.name: one.annotation for one in parameters}
        return function

    return mount


def _parameter(option: Option) -> inspect.Parameter:
    if option.positional:
        declared = typer.Argument(help=option.help, metavar=option.metavar)
    else:
        declared = typer.Option(option.flag, help=option.help, metavar=option.metavar)
    default = False if option.type is bool else option.default
    kind: Any = option.type | None if default is None else option.type
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, declared],
    )
