"""What an edit does to a `[tool.inwards]` table. Edits of the rest of its file pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.config.config import Config, table_of
from inwards_hooks.events import Event, NotReplayable
from inwards_hooks.guards.replay import cannot_replay, text_after
from inwards_hooks.settings_files import text_now

_BROKEN = object()


def objection(event: Event, configs: list[str]) -> str | None:
    """Refuse an edit whose effect on the table is unknown, or that breaks its file."""
    for path in configs:
        shown = shown_path(path, event.project)
        try:
            before, after = table_in(text_now(path)), table_in(text_after(event, path))
        except NotReplayable:
            return cannot_replay(shown)
        if after is _BROKEN and before not in (None, _BROKEN):
            return (
                f"Inwards: this edit would leave {shown} invalid TOML, and so drop "
                "[tool.inwards]. Correct the edit."
            )
    return None


def edited_tables(event: Event, configs: list[str]) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield each config whose table a call changes, with its text before and after."""
    for path in configs:
        texts = text_now(path), text_after(event, path)
        before, after = map(table_in, texts)
        # A broken file may be repaired; the check afterwards judges the result.
        if before != after and _BROKEN not in (before, after):
            yield path, *texts


def loosenings(
    path: str,
    allowed: Sequence[str | None],
    text: str | None,
    moved_names: Callable[[], Mapping[str, str]] = dict,
) -> list[str]:
    """Say what a config lets through that the first of `allowed` does not, nor the others do.

    Raises InwardsError if it cannot be used.
    """
    from inwards_engine.project import Project
    from inwards_engine.since.loosening import of_table

    table = table_of(text or "", path)
    if table in map(table_in, allowed):
        return []
    if table is None:
        return ["no code is checked by it any more"]
    if table_in(allowed[0]) is None:
        return ["it is a new config, which would govern the code below it"]
    names = moved_names()

    def said(old: str | None, new: str | None) -> list[str]:
        return of_table(old or "", Project(Config(path, new or "")).model(), names)

    how = said(allowed[0], text)
    for other in dict.fromkeys(allowed[1:]):
        if how and other != allowed[0] and isinstance(table_in(other), dict):
            theirs = said(allowed[0], other) if said(other, text) else how
            how = [one for one in how if one not in theirs]
    return how


def table_in(text: str | None) -> Any:
    """Return the table as it is written, None if there is none, or a mark for broken TOML."""
    try:
        return table_of(text or "")
    except InwardsError:
        return _BROKEN
