"""The `inwards` entry point.

Invariant: `hook` and the commands that report are dispatched before typer is imported, since that
import alone takes longer than checking a mid-sized project.
"""

import gc
import os
import sys

# These live long enough to need the garbage collector, and an orderly shutdown.
_RESIDENT_COMMANDS = ("daemon", "mcp", "server")


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        # First of all: a hook cleans `sys.path`, and has its own exit codes.
        from inwards_hooks.main import main as hooks_main

        return hooks_main("inwards")

    is_resident = bool(sys.argv[1:]) and sys.argv[1] in _RESIDENT_COMMANDS
    if not is_resident:
        gc.disable()

    from inwards_engine.base.errors import run_command

    try:
        exit_code = run_command(_dispatch)
    finally:
        gc.freeze()
    if not is_resident:
        # The output is flushed, and freeing each object in turn would add a tenth to a check.
        os._exit(exit_code)
    return exit_code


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
    if arguments[:1] == ["stats"]:
        from inwards_stats.main import report_plainly

        if report_plainly(arguments[1:]):
            return 0

    from inwards_cli import app

    return app.run(arguments)
