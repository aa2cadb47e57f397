"""Keep file tools off the session's records, the baseline, and the settings that run us."""

from __future__ import annotations

import os

from inwards_engine.base.errors import shown_path
from inwards_hooks import settings_files
from inwards_hooks.events import Event, NotReplayable
from inwards_hooks.guards.places import ASK_THE_USER, SETTINGS, Places, refusal
from inwards_hooks.guards.replay import cannot_replay, text_after
from inwards_hooks.guards.settings import steering_env
from inwards_hooks.settings_files import text_now


def objection(event: Event, places: Places) -> str | None:
    for path in event.touched:
        if (kind := places.kind_of(path)) is None:
            continue
        shown = shown_path(path, event.project)
        if kind != SETTINGS:
            return refusal(shown, kind)
        if reason := _settings_objection(event, path, shown):
            return reason
    return None


def _settings_objection(event: Event, path: str, shown: str) -> str | None:
    text, real_path = text_now(path), os.path.realpath(path)
    before = settings_files.parse(real_path, text)
    is_plugin = text is not None and text.startswith(settings_files.PLUGIN_MARK)
    if is_plugin or any(settings_files.our_handlers(before)):
        return refusal(shown, SETTINGS)
    try:
        after = settings_files.parse(real_path, text_after(event, path))
    except NotReplayable:
        return cannot_replay(shown)
    if settings_files.switches_hooks_off(after) and not settings_files.switches_hooks_off(before):
        return (
            f"Inwards: this edit of {shown} would turn all hooks off "
            f"(disableAllHooks, features.hooks or hooksConfig). {ASK_THE_USER}"
        )
    old, new = steering_env(before), steering_env(after)
    if names := sorted(name for name in old | new if old.get(name) != new.get(name)):
        return (
            f'Inwards: this edit of {shown} changes {", ".join(names)[:200]} under "env", which '
            f"decides how the hooks run. {ASK_THE_USER}"
        )
    return None
