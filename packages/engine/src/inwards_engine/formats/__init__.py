"""Lay a report out. A format is a module with `render(report, options) -> str`.

Invariant: only the chosen format is imported, and none of them prints.
"""

from __future__ import annotations

import os

from inwards_engine import own_module
from inwards_engine.errors import shown_path
from inwards_engine.findings import counted as counted
from inwards_engine.formats.wording import escaped as escaped, printable as printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from inwards_engine.report import Report

FORMATS = ("text", "concise", "json", "sarif", "github")


class Options:
    """`most` caps the findings shown, and paths are spelled from `cwd`.

    `excerpts` adds source lines to text, and `by_cause` groups findings in text and JSON.
    With `strict`, a stale baseline entry is a failure.
    """

    __slots__ = ("_inside", "_paths", "by_cause", "colour", "cwd", "excerpts", "most", "strict")

    def __init__(
        self,
        most: int | None = None,
        cwd: str = ".",
        colour: bool = False,
        excerpts: bool = False,
        by_cause: bool = False,
        strict: bool = False,
    ) -> None:
        self.most = most
        self.cwd = os.path.abspath(cwd)
        self.colour = colour
        self.excerpts = excerpts
        self.by_cause = by_cause
        self.strict = strict
        self._inside = os.path.join(self.cwd, "")
        self._paths: dict[str, str] = {}

    def shown(self, path: str) -> str:
        if path not in self._paths:
            # `relpath` is slow enough to show with thousands of files.
            below = path[len(self._inside) :] if path.startswith(self._inside) else ""
            self._paths[path] = below.replace(os.sep, "/") or shown_path(path, self.cwd)
        return self._paths[path]


def render(name: str, report: Report, options: Options) -> str:
    rendered: str = own_module(f"{__name__}.{name}").render(report, options)
    return rendered


def document(report: Report, options: Options) -> dict[str, Any]:
    """Return the report as `inwards/diagnostics@1`, ready for `json.dumps`."""
    from inwards_engine.formats import json

    return json.document(report, options)
