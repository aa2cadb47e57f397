"""Lay a report out. A format is a module with `render(report, options) -> str`."""

from __future__ import annotations

import os

from inwards_engine.errors import shown_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inwards_engine.report import Report

FORMATS = ("text", "json")


class Options:
    """`most` caps the findings shown, and paths are spelled from `cwd`."""

    __slots__ = ("_paths", "colour", "cwd", "most")

    def __init__(self, most: int | None = None, cwd: str = ".", colour: bool = False) -> None:
        self.most = most
        self.cwd = os.path.abspath(cwd)
        self.colour = colour
        self._paths: dict[str, str] = {}

    def shown(self, path: str) -> str:
        if path not in self._paths:
            self._paths[path] = shown_path(path, self.cwd)
        return self._paths[path]


def render(name: str, report: Report, options: Options) -> str:
    rendered: str = __import__(f"{__name__}.{name}", fromlist=["render"]).render(report, options)
    return rendered
