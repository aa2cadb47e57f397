"""Work out, in memory, what the files will hold after a tool call."""

from __future__ import annotations

import os

from inwards_hooks.events import Event
from inwards_hooks.settings_files import text_now


def text_after(event: Event, path: str) -> str | None:
    """Return a file's text once all the call's changes are made. Raises NotReplayable."""
    wanted = os.path.realpath(path)
    needed, steps = {wanted}, []
    # A patch may touch a file twice, or build it under another name and then move it.
    for change in reversed(event.changes):
        source, target = os.path.realpath(change.source), os.path.realpath(change.path)
        if source in needed or target in needed:
            needed.add(source)
            steps.append((source, target, change))
    texts = {name: text_now(name) for name in needed}
    for source, target, change in reversed(steps):
        texts[source], texts[target] = None, change.replay(texts[source])
    return texts[wanted]


def cannot_replay(shown: str) -> str:
    return (
        f"Inwards cannot tell what this edit would make of {shown}, so it cannot let it pass. "
        "Read the file again, and quote the text to replace exactly and only once."
    )
