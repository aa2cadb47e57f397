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
    if arguments[:1] == ["check"]:
        from inwards_cli.checking import check_plainly

        if (exit_code := check_plainly(arguments[1:])) is not None:
            return exit_code
    if arguments[:1] in (["why"], ["graph"], ["cycles"]):
        from inwards_cli.viewing import view_plainly

        if (exit_code := view_plainly(arguments[0], arguments[1:])) is not None:
            return exit_code
    if arguments[:1] == ["affected"]:
        from inwards_cli.selecting import select_plainly

        if (exit_code := select_plainly(arguments[1:])) is not None:
            return exit_code
    if arguments[:1] == ["move"]:
        from inwards_cli.moving import move_plainly

        if (exit_code := move_plainly(arguments[1:])) is not None:
            return exit_code
    if arguments[:1] == ["stats"]:
        from inwards_stats.main import report_plainly

        if report_plainly(arguments[1:]):
            return 0

    from inwards_cli import app

    return app.run(arguments)
