"""Find a checkout's configs."""

import os
from collections.abc import Collection

from inwards_engine.base.files import TOOLING_FOLDERS, is_inside
from inwards_engine.config.discovery import CONFIG_NAME, has_table
from inwards_engine.graph.model import Model
from inwards_engine.tree.walk import VENV_MARK

# A user-wide hook meets every folder, so the search gives up early where it finds nothing.
_DEPTH_WITHOUT_CONFIG = 4
_FOLDERS_WITHOUT_CONFIG = 2000
_MAX_FOLDERS = 50_000


def configs_in(folder: str, skipped: Collection[str], model: Model, is_sure: bool) -> list[str]:
    """Return the configs at or below a folder. A check's `model` has listed most folders."""
    index, tops = model.index, model.config.layers.top_packages
    found: list[str] = []
    pending = [(folder, 0)]
    for count, (current, depth) in enumerate(pending):
        is_fruitless = depth > _DEPTH_WITHOUT_CONFIG or count > _FOLDERS_WITHOUT_CONFIG
        if count > _MAX_FOLDERS or (is_fruitless and not (found or is_sure)):
            break
        listing = index.listing(current)
        is_venv = depth and VENV_MARK in listing.others
        if is_venv and (index.package_of(current) or "").partition(".")[0] not in tops:
            continue
        if CONFIG_NAME in listing.others and has_table(path := os.path.join(current, CONFIG_NAME)):
            found.append(path)
        for name in listing.folders:
            inner = current + os.sep + name
            if name not in TOOLING_FOLDERS and name not in listing.links and inner not in skipped:
                pending.append((inner, depth + 1))
    return sorted(found)


def nearest_first(path: str, configs: Collection[str]) -> list[str]:
    """Return the configs above a path."""
    above = [config for config in configs if is_inside(path, os.path.dirname(config))]
    return sorted(above, key=len, reverse=True)
