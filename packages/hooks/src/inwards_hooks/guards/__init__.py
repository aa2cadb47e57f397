"""Refuse a tool call, or a change of settings, that would switch Inwards off or loosen it.

Invariant: a guard writes nothing, and runs nothing that the agent sent.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from inwards_hooks.events import Event
from inwards_hooks.guards.effects import Effects

if TYPE_CHECKING:
    from inwards_engine.project import Project


def objection(
    event: Event, project_for: Callable[[str], Project | None], effects: Effects | None = None
) -> str | None:
    """Return why a tool call is to be denied, if it is.

    Call it only in a project that uses Inwards. `project_for(path)` gives the project that
    governs a file, under the config in force; only the shape guard calls it, for
    a Python file that does not exist yet.
    """
    if event.command is not None:
        from inwards_hooks.guards import shell

        return shell.objection(event, event.command, effects or Effects())
    from inwards_hooks.guards.places import Places

    places = Places(event)
    # Most edits are of no file that a guard minds, and need none of them loaded.
    if any(map(places.kind_of, event.touched)):
        from inwards_hooks.guards import files

        if reason := files.objection(event, places):
            return reason
    if configs := list(filter(places.is_config, event.touched)):
        from inwards_hooks.guards import config

        if reason := config.objection(event, configs):
            return reason
    if all(os.path.exists(os.path.normpath(change.path)) for change in event.changes):
        return None
    from inwards_hooks.guards import shape

    return shape.objection(event, project_for)
