"""What a project's config files say of its tests: which files they are, and what they all load."""

import configparser
import os
import re
from contextlib import suppress
from fnmatch import fnmatch
from glob import glob
from typing import Any

from inwards_engine.base.errors import ConfigError, InwardsError
from inwards_engine.base.files import is_inside, read_text
from inwards_engine.config.config import parse_toml, tool_table
from inwards_engine.config.discovery import CONFIG_NAME

# pytest's own defaults.
_PYTHON_FILES = "test_*.py *_test.py"
_NORECURSEDIRS = "*.egg .* _darcs build CVS dist node_modules venv {arch}"
# In pytest's order. Its own files count even if they are empty.
_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_SHARED_FILES = (CONFIG_NAME, "tox.ini", "setup.cfg")
# Alike in setup.cfg and setup.py: a name, its module, and for a command always an object.
_ENTRY_POINT = r"(?<![\w.-])([\w.-]++) *+= *+([\w.]++)"
_COMMANDS = rf"""_scripts\b[\s"':=\][(]*+((?:{_ENTRY_POINT} *+:[^"'\n]*+[\s"',]*+)++)"""
_SETTINGS = "DJANGO_SETTINGS_MODULE"


class Suite:
    """`plugins` are the modules that any test may load; `scripts` gives each command's module."""

    def __init__(self, folder: str, projects: list[str]) -> None:
        self._folder = folder
        self._options = _pytest_options(folder)
        flags = " ".join(self._listed("addopts"))
        is_doctested = "--doctest-modules" in flags
        self._names = ["*.py"] if is_doctested else self._listed("python_files", _PYTHON_FILES)
        self._skipped = self._listed("norecursedirs", _NORECURSEDIRS)
        self._ignored = self._paths(re.findall(r"--ignore[= ](\S+)", flags))
        self._starts = self._paths(self._listed("testpaths")) or [folder]
        self.plugins = re.findall(r"(?:^| )(?:-p ?|--ds[= ])([\w.]+)", flags)
        self.plugins += self._listed(_SETTINGS) + os.environ.get(_SETTINGS, "").split()
        self.scripts: dict[str, str] = {}
        for project in projects:
            self._read_entry_points(os.path.join(project, CONFIG_NAME))
        for project in {folder, *projects}:
            for name in ("setup.cfg", "setup.py"):
                with suppress(InwardsError):
                    self._read_setuptools_entry_points(read_text(os.path.join(project, name)))

    def collects(self, path: str) -> bool:
        """Would a plain `pytest` in the project's folder run this file?"""
        if not path.endswith(".py") or any(is_inside(path, other) for other in self._ignored):
            return False
        if path in self._starts:
            return True
        is_named = _matches(path, self._names) and os.path.basename(path) != "conftest.py"
        return is_named and any(self._is_reached(path, start) for start in self._starts)

    def _is_reached(self, path: str, start: str) -> bool:
        if not is_inside(path, start):
            return False
        while len(path := os.path.dirname(path)) > len(start):
            if _matches(path, self._skipped):
                return False
        return True

    def _listed(self, key: str, default: str = "") -> list[str]:
        value = self._options.get(key, default)
        words = map(str, value) if isinstance(value, list) else str(value).split()
        return [word.strip("\"'") for word in words]

    def _paths(self, patterns: list[str]) -> list[str]:
        names = (n for p in patterns for n in glob(p, root_dir=self._folder, recursive=True))
        return [os.path.normpath(os.path.join(self._folder, name)) for name in names]

    def _read_entry_points(self, path: str) -> None:
        try:
            document = parse_toml(read_text(path), path)
        except InwardsError:
            return  # such as a template, or a test's sample
        for table in map(_table, (document.get("project"), tool_table(document, "poetry"))):
            self.scripts |= _modules_in(table.get("scripts"))
            for group in _table(table.get("entry-points") or table.get("plugins")).values():
                self.plugins += _modules_in(group).values()

    def _read_setuptools_entry_points(self, text: str) -> None:
        """Whatever else looks like an entry point counts as a plugin, as few name a module."""
        if (start := text.lower().find("entry_points")) < 0:
            return
        for commands, *_ in re.findall(_COMMANDS, text):
            self.scripts.update(re.findall(_ENTRY_POINT, commands))
        others = re.findall(_ENTRY_POINT, re.sub(_COMMANDS, "", text[start:]))
        self.plugins += [module for _, module in others]


def _matches(path: str, patterns: list[str]) -> bool:
    """As in pytest, a pattern with a slash is for the end of the path, and others for its name."""
    name = os.path.basename(path)
    return any(fnmatch(path, f"*/{p}") if "/" in p else fnmatch(name, p) for p in patterns)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _modules_in(entry_points: object) -> dict[str, str]:
    return {name: str(at).partition(":")[0].strip() for name, at in _table(entry_points).items()}


def _pytest_options(folder: str) -> dict[str, Any]:
    for name in _OWN_FILES + _SHARED_FILES:
        if os.path.isfile(path := os.path.join(folder, name)):
            options = _options_in(path, name)
            if options is not None or name in _OWN_FILES:
                return _table(options)
    return {}


def _options_in(path: str, name: str) -> object:
    text = read_text(path)
    if name == CONFIG_NAME:
        table = tool_table(parse_toml(text, path), "pytest")
        return _table(table).get("ini_options", table)
    if name.endswith(".toml"):
        return parse_toml(text, path).get("pytest")
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_string(text.removeprefix("\ufeff"), name)
    except configparser.Error as error:
        raise ConfigError(path, f"not a valid INI file: {' '.join(str(error).split())}") from None
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[section]) if section in parser else None
