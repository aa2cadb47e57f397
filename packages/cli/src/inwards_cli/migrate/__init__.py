"""Convert an import-linter or tach config into contracts that give the same verdict."""

import os
import re

from inwards_cli.migrate import import_linter, tach
from inwards_cli.migrate.comments import comments_in
from inwards_cli.migrate.conversion import Conversion
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import read_text

__all__ = ["RIVAL_FILES", "Conversion", "convert", "find_rival_config"]

# In each tool's own order of search.
_PLACES = (
    ("setup.cfg", import_linter),
    (".importlinter", import_linter),
    ("pyproject.toml", import_linter),
    ("importlinter.toml", import_linter),
    ("tach.toml", tach),
    ("pyproject.toml", tach),
)
RIVAL_FILES = tuple(dict.fromkeys(name for name, _ in _PLACES))


def _configs_in(folder: str) -> dict[str, str]:
    """Return the file that each tool would read, by tool."""
    found: dict[str, str] = {}
    for name, tool in _PLACES:
        path = os.path.join(folder, name)
        if tool.NAME in found or not os.path.isfile(path):
            continue
        if (name in ("setup.cfg", "pyproject.toml") and not _mentions(path, tool.KEY)) or (
            tool.read(path) is None
        ):
            continue
        found[tool.NAME] = path
    return found


def _mentions(path: str, key: str) -> bool:
    """Spare a file that is not the tool's from being parsed, and so from being found faulty."""
    with open(path, "rb") as file:
        return re.search(rb"\b%b\b" % key.encode(), file.read().replace(b"\0", b"")) is not None


def find_rival_config(folder: str | os.PathLike[str]) -> str | None:
    """Return the import-linter config in a folder, or else the tach config, or None."""
    return next(iter(_configs_in(os.path.abspath(folder)).values()), None)


def convert(path: str | os.PathLike[str]) -> Conversion:
    """Convert a config file. This reads the project's code, and writes nothing."""
    path = os.path.abspath(path)
    text = read_text(path)
    if path.endswith((".yml", ".yaml")):
        raise InwardsError(f"{shown_path(path)}: run `tach check` once, which makes it tach.toml.")
    for tool in (import_linter, tach):
        if (settings := tool.read(path)) is not None:
            conversion: Conversion = tool.convert(settings)
            conversion.lower_missing_modules()
            is_shared = os.path.basename(path) in ("pyproject.toml", "setup.cfg", "tox.ini")
            is_toml = path.lower().endswith(".toml")
            conversion.comments = comments_in(text, is_toml, tool.KEY if is_shared else None)
            for name, other in _configs_in(conversion.folder).items():
                if name != tool.NAME:
                    conversion.notes.append(f"{shown_path(other)} configures {name} as well.")
            return conversion
    raise InwardsError(f"{shown_path(path)}: holds no import-linter or tach config.")
