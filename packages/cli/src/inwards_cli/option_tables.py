"""A command's options as a table, and the reader of well-formed command lines."""

import os
from typing import Any

# By name: the type, where `bool` is a switch, the help, the value's name, and the default.
OptionTable = dict[str, tuple[type, str, str | None, Any]]
CONFIG: OptionTable = {"config": (str, "The pyproject.toml to read.", "FILE", None)}


def parse(arguments: list[str], options: OptionTable) -> tuple[list[str], dict[str, Any]] | None:
    paths = []
    chosen = {name: option[3] for name, option in options.items()}
    rest = iter(arguments)
    for argument in rest:
        if not argument.startswith("-"):
            # No shell expands patterns on Windows, so typer does.
            if os.name == "nt" and any(sign in argument for sign in "*?[~%$"):
                return None
            paths.append(argument)
            continue
        flag, equals, value = argument.partition("=")
        name = flag[2:].replace("-", "_")
        if not flag.startswith("--") or "_" in flag or name not in options:
            return None
        kind = options[name][0]
        if kind is bool:
            if equals:
                return None
            chosen[name] = True
            continue
        value = value if equals else next(rest, "-")
        if value.startswith("-") or (kind is int and not (value.isdecimal() and len(value) < 19)):
            return None
        chosen[name] = kind(value)
    return paths, chosen
