"""Read the dependencies of a pyproject.toml, a Pipfile, or a script's inline metadata."""

import os
import re
from collections.abc import Iterator
from typing import Any

from inwards_engine.base.errors import ConfigError
from inwards_engine.config.config import parse_toml
from inwards_engine.rules.dependencies.records import Declaration, is_for_development, normalised
from inwards_engine.rules.dependencies.requirements import Declarations

_Keys = tuple[str | int, ...]

# In these keys, "*" stands for each key of a table.
_SHIPPED_LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "tool.hatch.metadata.hooks.*.dependencies",
    "tool.hatch.metadata.hooks.*.optional-dependencies.*",
    "tool.flit.metadata.requires",
    "tool.flit.metadata.requires-extra.*",
)
_SHIPPED_FILES = (
    "tool.setuptools.dynamic.dependencies.file",
    "tool.setuptools.dynamic.optional-dependencies.*.file",
    "tool.hatch.metadata.hooks.requirements_txt.files",
    "tool.hatch.metadata.hooks.requirements_txt.filename",
)
_SEARCHED_FOR = "tool.setuptools.packages.find.include"
_PACKAGES = (
    "tool.flit.module.name",
    "tool.hatch.build.targets.wheel.packages",
    "tool.maturin.module-name",
    "tool.poetry.packages",
    "tool.setuptools.packages",
    _SEARCHED_FOR,
    "tool.setuptools.packages.find.where",
)
_GROUP_LISTS = ("dependency-groups.*", "tool.pdm.dev-dependencies.*")
_GROUP_TABLES = "tool.poetry.group.*.dependencies"
_DEVELOPMENT_LISTS = (
    "tool.uv.dev-dependencies",
    "tool.rye.dev-dependencies",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
    "build-system.requires",
)


def values_at(value: Any, dotted: str, keys: _Keys = ()) -> Iterator[tuple[_Keys, Any]]:
    """Yield each value that a dotted key leads to, after the keys on the way."""
    if not dotted:
        yield keys, value
    elif isinstance(value, dict):
        first, _, rest = dotted.partition(".")
        for key in value if first == "*" else value.keys() & {first}:
            yield from values_at(value[key], rest, (*keys, key))


def value_at(document: dict[str, Any], dotted: str) -> Any:
    return next((value for _, value in values_at(document, dotted)), None)


class TomlManifest:
    def __init__(self, declarations: Declarations, name: str, text: str | None = None) -> None:
        self.path = os.path.join(declarations.folder, name)
        self._declarations = declarations
        self.document: dict[str, Any] = {}
        try:
            self.document = parse_toml(text or declarations.text_of(self.path) or "")
        except ConfigError as error:
            line = re.search(r"at line (\d+)", error.problem)
            declarations.give_up(self.path, int(line[1]) if line else 1, f"It is {error.problem}")

    @property
    def name(self) -> str:
        name = value_at(self.document, "project.name") or value_at(
            self.document, "tool.poetry.name"
        )
        return normalised(name) if isinstance(name, str) else ""

    @property
    def python(self) -> object:
        keys = ("project.requires-python", "tool.poetry.dependencies.python", "requires-python")
        return next(filter(None, (value_at(self.document, key) for key in keys)), "")

    @property
    def is_built(self) -> bool:
        """Is the project a package? Otherwise any of its groups may be what is deployed."""
        flags = ("tool.uv.package", "tool.poetry.package-mode")
        return bool(self.name) and not any(value_at(self.document, f) is False for f in flags)

    @property
    def is_dynamic(self) -> bool:
        """Poetry's own tables are no more than another place for the list."""
        is_listed = self._computes("dependencies")
        return is_listed and value_at(self.document, "tool.poetry.dependencies") is None

    @property
    def backend(self) -> tuple[str, ...]:
        paths, home = (
            value_at(self.document, "build-system.backend-path"),
            self._declarations.folder,
        )
        folders = (
            (self._folder_of({"path": one}) for one in paths) if isinstance(paths, list) else ()
        )
        return tuple(folder for folder in folders if folder not in ("", home))

    @property
    def built_from(self) -> tuple[str, ...]:
        values = [value for dotted in _PACKAGES for _, value in values_at(self.document, dotted)]
        entries = [
            one for value in values for one in (value if isinstance(value, list) else [value])
        ]
        firsts = [_first_part(entry) for entry in entries]
        # A search of the project's own folder takes every package, unless it is told which.
        takes_all = "" in firsts and not value_at(self.document, _SEARCHED_FOR)
        return () if takes_all else tuple(filter(None, firsts))

    def _computes(self, key: str) -> bool:
        dynamic = value_at(self.document, "project.dynamic")
        return isinstance(dynamic, list) and key in dynamic

    def read_shipped(self) -> None:
        self._declarations.computes_extras |= self._computes("optional-dependencies")
        for dotted in _SHIPPED_LISTS:
            self.read_lists(dotted, True)
        self.read_tables("tool.poetry.dependencies", True)
        for dotted in _SHIPPED_FILES:
            for keys, files in values_at(self.document, dotted):
                for name in files if isinstance(files, list) else [files]:
                    path = os.path.join(self._declarations.folder, str(name))
                    self._declarations.add_file(path, True, (self.path, keys), "optional" in dotted)

    def read_groups(self, is_built: bool) -> None:
        groups = [(k, v, str(k[-1])) for d in _GROUP_LISTS for k, v in values_at(self.document, d)]
        groups += [(k, v, str(k[-2])) for k, v in values_at(self.document, _GROUP_TABLES)]
        may_ship = not is_built or self._declarations.computes_extras
        for keys, value, group in groups:
            # In Poetry, that group is another name for the dependencies.
            is_main = keys[1:4] == ("poetry", "group", "main")
            ships = is_main or (may_ship and not is_for_development(group))
            read = self._read_table if isinstance(value, dict) else self._read_list
            read(keys, value, f'the group "{group}"', ships)
        for dotted in _DEVELOPMENT_LISTS:
            self.read_lists(dotted, False)
        self.read_tables("tool.poetry.dev-dependencies", False)

    def read_tox(self, prefix: str) -> None:
        for within in ("env_run_base", "env.*"):
            for keys, lines in values_at(self.document, f"{prefix}{within}.deps"):
                for line in lines if isinstance(lines, list) else ():
                    self._declarations.add_for_tox(str(line), self.path, keys)

    def read_pixi(self, prefix: str) -> None:
        for within in ("", "target.*.", "feature.*.", "feature.*.target.*."):
            for table in ("dependencies", "pypi-dependencies"):
                for keys, _ in values_at(self.document, f"{prefix}{within}{table}.*"):
                    ships = not is_for_development(" ".join(map(str, keys[:-1])))
                    self._declarations.add_conda(str(keys[-1]), self.path, keys, ships)

    def read_lists(self, dotted: str, ships: bool) -> None:
        for keys, value in values_at(self.document, dotted):
            self._read_list(keys, value, ".".join(map(str, keys)), ships)

    def read_tables(self, dotted: str, ships: bool) -> None:
        for keys, value in values_at(self.document, dotted):
            self._read_table(keys, value, ".".join(map(str, keys)), ships)

    def _read_list(self, keys: _Keys, items: object, section: str, ships: bool) -> None:
        if not isinstance(items, list):
            self._declarations.give_up(self.path, keys, f"{section} is not an array")
            return
        # A table here is `{include-group = ...}`, and every group is read anyway.
        for index, item in enumerate(items):
            if not isinstance(item, dict):
                self._declarations.add(str(item), self.path, (*keys, index), section, ships)

    def _read_table(self, keys: _Keys, table: object, section: str, ships: bool) -> None:
        """Poetry and Pipenv have names for keys."""
        if not isinstance(table, dict):
            self._declarations.give_up(self.path, keys, f"{section} is not a table")
            return
        for name, source in table.items():
            if name != "python":
                at, folder = (*keys, name), self._folder_of(source)
                found = Declaration(normalised(name), self.path, at, section, ships, folder)
                is_extra = isinstance(source, dict) and source.get("optional") is True
                self._declarations.found.append(found._replace(is_aside=is_extra))

    def with_sources(self, found: list[Declaration]) -> list[Declaration]:
        """Add the folders that `[tool.uv.sources]` gives."""
        sources = values_at(self.document, "tool.uv.sources.*")
        folders = {normalised(str(keys[-1])): self._folder_of(source) for keys, source in sources}
        return [one._replace(folder=folders.get(one.name, one.folder)) for one in found]

    def _folder_of(self, source: object) -> str:
        path = source.get("path") if isinstance(source, dict) else None
        is_path = isinstance(path, str) and "\0" not in path
        folder = os.path.normpath(os.path.join(self._declarations.folder, str(path)))
        return folder if is_path else ""


def _first_part(entry: object) -> str | None:
    """Return how a package's name, path or pattern starts. It is empty for the folder itself."""
    if isinstance(entry, dict):  # Poetry's entries are tables.
        return _first_part(entry.get("from")) or _first_part(entry.get("include"))
    return re.split(r"[./]", entry.removeprefix("./"))[0] if isinstance(entry, str) else None
