"""The `inwards` entry point.

Invariant: `hook` and the commands that report are dispatched before typer is imported, since that
import alone takes longer than checking a mid-sized project.
"""

import gc
import os
import sys

# These may live long, or see to their own start and end.
_ORDERLY_COMMANDS = ("daemon", "hook", "mcp", "server")


def script() -> int:
    """Collecting garbage, and freeing each object at the end, would add a tenth to a check."""
    if sys.argv[1:] and sys.argv[1] in _ORDERLY_COMMANDS:
        return main()
    gc.disable()
    try:
        os._exit(main())  # The output is flushed by then.
    finally:
        gc.freeze()  # typer leaves by SystemExit.


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        # First of all: a hook cleans `sys.path`, and has its own exit codes.
        from inwards_hooks.main import main as hooks_main

        return hooks_main("inwards")

    from inwards_engine.base.errors import run_command

    return run_command(_dispatch)


def _dispatch() -> int:
    arguments = sys.argv[1:]
    if arguments and (exit_code := _run_plainly(arguments[0], arguments[1:])) is not None:
        return exit_code

    from inwards_cli import app

    return app.run(arguments)


def _run_plainly(command: str, arguments: list[str]) -> int | None:
    """Return None for a command line that is left to typer."""
    match command:
        case "check":
            from inwards_cli.checking import check_plainly

            return check_plainly(arguments)
        case "why" | "graph" | "cycles":
            from inwards_cli.viewing import view_plainly

            return view_plainly(command, arguments)
        case "affected":
            from inwards_cli.selecting import select_plainly

            return select_plainly(arguments)
        case "move":
            from inwards_cli.moving import move_plainly

            return move_plainly(arguments)
        case "stats":
            from inwards_stats.main import report_plainly

            return 0 if report_plainly(arguments) else None
    return None
