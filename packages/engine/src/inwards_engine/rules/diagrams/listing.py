"""Which files the `diagrams` key lists."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK
from inwards_engine.config.config import Config
from inwards_engine.facts.store import Contents
from inwards_engine.rules.diagrams.model import MERMAID, PLANTUML

# Any other listed file is searched for fences.
LANGUAGE_BY_SUFFIX = {
    **dict.fromkeys((".mmd", ".mermaid"), MERMAID),
    **dict.fromkeys((".puml", ".plantuml", ".pu", ".iuml"), PLANTUML),
}
DIAGRAM_SUFFIXES = (".md", ".markdown", *LANGUAGE_BY_SUFFIX)


def listed_files(config: Config) -> list[str]:
    """Return the absolute path of every listed file that exists."""
    entries = config.diagrams
    return sorted({path for entry in entries for path in files_of(entry, config.folder, {})})


def is_listed(path: str, config: Config) -> bool:
    """Does an entry match an absolute path, which need not exist?"""
    return any(_matches(entry, config.folder, path) for entry in config.diagrams)


def files_of(entry: str, folder: str, unsaved: Contents) -> list[str]:
    """Return the files that one entry matches, on disk or among those not yet saved."""
    on_disk = [p for p in _expanded(entry, folder, _names_in) if p not in unsaved]
    written = [p for p, text in unsaved.items() if text is not None and _matches(entry, folder, p)]
    return sorted([*filter(os.path.isfile, on_disk), *written])


def _matches(entry: str, top: str, path: str) -> bool:
    def towards_path(folder: str) -> list[str]:
        inside = os.path.join(folder, "")
        return [path[len(inside) :].partition(os.sep)[0]] if path.startswith(inside) else []

    return path in _expanded(entry, top, towards_path)


def _expanded(entry: str, top: str, names_in: Callable[[str], Iterable[str]]) -> set[str]:
    parts = [part for part in entry.replace("\\", "/").split("/") if part not in ("", ".")]
    if parts[-1:] == ["**"]:
        parts.append("*")
    paths = {top}
    for number, part in enumerate(parts, 1):
        if part == "**":
            pending = list(paths)
            while pending:
                folder = pending.pop()
                for inner in (os.path.join(folder, name) for name in names_in(folder)):
                    if inner not in paths and not os.path.islink(inner) and _is_searched(inner):
                        paths.add(inner)
                        pending.append(inner)
        elif any(mark in part for mark in "*?["):
            paths = {
                os.path.join(folder, name)
                for folder in paths
                for name in names_in(folder)
                if name == part or fnmatchcase(name, part)
            }
            paths = paths if number == len(parts) else set(filter(_is_searched, paths))
        else:
            paths = {os.path.join(folder, part) for folder in paths}
    return paths


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _is_searched(folder: str) -> bool:
    name = os.path.basename(folder)
    if name[0] == "." or name in TOOLING_FOLDERS or os.path.isfile(folder):
        return False
    return not os.path.exists(os.path.join(folder, VENV_MARK))
