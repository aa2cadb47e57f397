"""`inwards affected`, without typer, which takes longer to start than it runs."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from inwards_cli.option_tables import CONFIG, OptionTable, parse
from inwards_cli.output import emit
from inwards_engine import views
from inwards_engine.affected import changed_since, select_tests
from inwards_engine.base.wording import counted, listed
from inwards_engine.report.formats.wording import printable

OPTIONS: OptionTable = {
    "since": (str, "Add what changed since the merge base with this ref.", "REF", None),
    "json": (bool, "Also print the affected modules, and the chain for each.", None, False),
    **CONFIG,
}


def select_plainly(arguments: list[str]) -> int | None:
    """Run a well-formed command line. Return None for any other, which typer then explains."""
    parsed = parse(arguments, OPTIONS)
    return affected(*parsed) if parsed else None


def affected(paths: list[str], chosen: Mapping[str, Any]) -> int:
    config = views.open_project(config=chosen["config"]).config
    ref = chosen["since"] or (None if paths else "HEAD")
    answer = select_tests(config, paths + (changed_since(ref, config.folder) if ref else []))
    emit(views.as_json(answer) if chosen["json"] else "".join(f"{t}\n" for t in answer["tests"]))
    for note in _notes(answer, paths):
        print(printable(note), file=sys.stderr)
    return 0


def _notes(answer: dict[str, Any], paths: list[str]) -> Iterator[str]:
    if absent := [path for path in paths if not os.path.lexists(path)]:
        yield f"Not found, and so taken as deleted: {listed(absent)}."
    if not answer["totalTests"]:
        yield "No test is selected: there is no file here that pytest would collect."
    elif answer["unplaced"]:
        yield f"Every test is selected: imports cannot tell what uses {listed(answer['unplaced'])}."
    elif not answer["changed"]:
        yield "No test is selected: nothing has changed."
    elif not answer["tests"]:
        tests = counted(answer["totalTests"], "test file")
        yield f"No test is selected: of {tests}, none needs {listed(answer['changed'])}."
