"""Find a checkout's configs, and the one that governs a file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK, is_inside
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME, has_table
from inwards_engine.config.patterns import top_of
from inwards_engine.project import Project
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_engine.tree.walk import is_walked
from inwards_hooks.guards.config import table_in
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.parts import Part, text_at
from inwards_hooks.session.state import Session

# A user-wide hook meets every folder, so the search gives up early where it finds nothing.
_DEPTH_WITHOUT_CONFIG = 4
_FOLDERS_WITHOUT_CONFIG = 2000
_MAX_FOLDERS = 50_000


def find_configs(origin: Origin, is_sure: bool = True) -> set[str]:
    """Unless it `is_sure` that there are some, the search gives up early."""
    folder, skipped = origin.checkout.folder, origin.session.worktree_tops
    try:
        model = origin.model(origin.sound_parts()[0])  # It has listed most folders.
    except (IndexError, InwardsError):
        model = Project(Config.bare(folder, ["."])).model()
    index, tops = model.index, model.config.layers.top_packages
    found: set[str] = set()
    pending = [(folder, 0)]
    for count, (current, depth) in enumerate(pending):
        is_fruitless = depth > _DEPTH_WITHOUT_CONFIG or count > _FOLDERS_WITHOUT_CONFIG
        if count > _MAX_FOLDERS or (is_fruitless and not (found or is_sure)):
            break
        listing = index.listing(current)
        is_venv = depth and VENV_MARK in listing.others
        if is_venv and top_of(index.package_of(current) or "") not in tops:
            continue
        if CONFIG_NAME in listing.others and has_table(path := os.path.join(current, CONFIG_NAME)):
            found.add(path)
        for name in listing.folders:
            inner = current + os.sep + name
            if name not in TOOLING_FOLDERS and name not in listing.links and inner not in skipped:
                pending.append((inner, depth + 1))
    return found


def every_config(origin: Origin) -> set[str]:
    """Return the configs, recorded or new. A new one with a recorded table marks a copy."""
    found = find_configs(origin)
    new = found - origin.parts.keys()
    recorded = [table_in(part.text) for part in origin.parts.values()] if new else []
    for config in new:
        if table_in(text_at(config)) in recorded:
            origin.copies.append(os.path.dirname(config))
    return found.union(origin.parts)


def by_config(origin: Origin, named: Sequence[str]) -> dict[str, list[str]]:
    """Return each config that may have a say in some files, with those that it governs."""
    new = [path for path in named if os.path.basename(path) == CONFIG_NAME and has_table(path)]
    governed: dict[str, list[str]] = {config: [] for config in new}
    for path in (path for path in named if not os.path.isdir(path)):
        for config in nearest_first(origin, path):
            governed.setdefault(config, []).extend([path] * _is_diagram(path, origin.parts[config]))
        for alias in _aliases(origin, path) if path.endswith(SOURCE_SUFFIXES) else ():
            if owner := config_of(origin, alias):
                governed.setdefault(owner, []).append(alias)
    return governed


def _is_diagram(path: str, part: Part) -> bool:
    with suppress(InwardsError):
        if not path.endswith(SOURCE_SUFFIXES) and part.project().config.diagrams:
            from inwards_engine.rules.diagrams.listing import is_listed

            return is_listed(path, part.project().config)
    return False


def _aliases(origin: Origin, path: str) -> Iterator[str]:
    """Yield each name under which a Python file is imported."""
    yield path
    links = (link for part in origin.parts.values() for link in part.links.items())
    names = (link + path[len(target) :] for link, target in links if is_inside(path, target))
    yield from filter(os.path.exists, names)


def config_of(origin: Origin, path: str) -> str | None:
    """Return the nearest config above a file, or else one whose root reaches out to it."""
    above = nearest_first(origin, path)
    for config in above[:1] + [config for config in origin.parts if config not in above]:
        try:
            options = origin.parts[config].project().config
            if is_walked(path, options.roots, options.layers.top_packages):
                return config
        except InwardsError:
            if config in above:
                return config
    return None


def nearest_first(origin: Origin, path: str) -> list[str]:
    """Return the recorded configs above a path."""
    above = [config for config in origin.parts if is_inside(path, os.path.dirname(config))]
    return sorted(above, key=len, reverse=True)


def project_for(session: Session, path: str) -> Project | None:
    """Return the project that governs a file, under the terms in force."""
    path = session.spellings(path)[0]
    origin = Origin(session, checkout) if (checkout := session.checkout_of(path)) else None
    config = config_of(origin, path) if origin else None
    return origin.parts[config].project() if origin and config else None
