"""`inwards why`, `cycles` and `graph`, without typer, which takes longer to start than they run.

Invariant: the tables here are the only lists of their options.
"""

import os
import sys
from collections.abc import Mapping
from typing import Any

from inwards_cli.option_tables import CONFIG, OptionTable, parse
from inwards_cli.output import emit, warn_of_unread
from inwards_engine import views
from inwards_engine.base.errors import InwardsError

_FORMATS = (*views.GRAPH_FORMATS, "html")
_CUTS = 5
_GROUPINGS = ("layer", "context", "package")
_FORMAT_BY_SUFFIX = {
    ".json": "json",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".dot": "dot",
    ".gv": "dot",
    ".html": "html",
    ".htm": "html",
}

WHY_OPTIONS: OptionTable = {
    "json": (bool, "Print the answer in fields.", None, False),
    "runtime": (bool, "Leave out imports that only type checkers see.", None, False),
    "limit": (int, "Show N chains; 0 shows all.", "N", 10),
    **CONFIG,
}
CYCLES_OPTIONS: OptionTable = {
    "json": WHY_OPTIONS["json"],
    "limit": (int, f"Show N cuts of each; 0 shows all. Default: {_CUTS}, in JSON all.", "N", None),
    **CONFIG,
}
GRAPH_OPTIONS: OptionTable = {
    "format": (str, f"One of {', '.join(_FORMATS)}. Default: by --output's name.", "FORMAT", None),
    "output": (str, "Write to this file.", "FILE", None),
    "by": (str, f"One of {', '.join(_GROUPINGS)}. Default: the first that applies.", "KIND", None),
    "depth": (int, "Group by N segments of package names.", "N", None),
    "focus": (str, "Only imports that start or end there.", "MODULE", None),
    **CONFIG,
}


def view_plainly(command: str, arguments: list[str]) -> int | None:
    """Run a well-formed command line. Return None for any other, which typer then explains."""
    options = {"why": WHY_OPTIONS, "cycles": CYCLES_OPTIONS, "graph": GRAPH_OPTIONS}[command]
    match command, parse(arguments, options):
        case "why", ([origin, target], chosen):
            return why(origin, target, chosen)
        case "why", ([origin], chosen):
            return why(origin, None, chosen)
        case "cycles", ([] | [_] as named, chosen):
            return cycles(named[0] if named else None, chosen)
        case "graph", ([], chosen):
            return graph(chosen)
    return None


def why(origin: str, target: str | None, chosen: Mapping[str, Any]) -> int:
    if target is None and ":" not in origin:
        raise InwardsError("why takes FROM and TO, or one MODULE:NAME.")
    ends = (None, origin) if target is None else (origin, target)
    limit = chosen["limit"]
    _require_at_least(0, "--limit", limit)
    project = views.open_project(config=chosen["config"])
    answer = views.explain(
        project,
        *ends,
        runtime=chosen["runtime"],
        limit=limit,
        cut_limit=0 if chosen["json"] else 2 * limit,
    )
    sys.stdout.write(views.as_json(answer) if chosen["json"] else views.why_text(answer))
    warn_of_unread(answer["unread"])
    return 0 if answer["chains"] else 1


def cycles(only: str | None, chosen: Mapping[str, Any]) -> int:
    limit = chosen["limit"]
    _require_at_least(0, "--limit", limit)
    if limit is None:
        limit = 0 if chosen["json"] else _CUTS
    answer = views.list_cycles(views.open_project(config=chosen["config"]), only, limit)
    text = views.as_json(answer) if chosen["json"] else views.cycles_text(answer, only, not limit)
    sys.stdout.write(text)
    warn_of_unread(answer["unread"])
    return 0


def graph(chosen: Mapping[str, Any]) -> int:
    output, by, depth, focus = (chosen[name] for name in ("output", "by", "depth", "focus"))
    suffix = os.path.splitext(output or "")[1].lower()
    name = chosen["format"] or _FORMAT_BY_SUFFIX.get(suffix, "text")
    _require_one_of(_FORMATS, "--format", chosen["format"])
    _require_one_of(_GROUPINGS, "--by", by)
    _require_at_least(1, "--depth", depth)
    imports = views.CheckedImports(views.open_project(config=chosen["config"]))
    if name == "html":
        from inwards_cli.graph_page import render

        emit(render(views.page_data(imports, by, depth, focus)), output)
    else:
        emit(views.GRAPH_FORMATS[name](views.grouped(imports, by, depth, focus)), output)
    warn_of_unread(imports.unread)
    return 0


def _require_at_least(least: int, flag: str, value: int | None) -> None:
    if value is not None and value < least:
        raise InwardsError(f"{flag} must be {least} or more.")


def _require_one_of(choices: tuple[str, ...], flag: str, value: str | None) -> None:
    if value is not None and value not in choices:
        raise InwardsError(f"{flag} must be one of {', '.join(choices)}, not {value!r}.")
