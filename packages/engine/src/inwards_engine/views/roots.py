"""Where a project that has no config keeps its code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import folders_upward, read_text
from inwards_engine.config.config import parse_toml, strings_at, tool_table
from inwards_engine.config.discovery import CONFIG_NAME, workspace_members
from inwards_engine.tree.index import Index

_PROJECT_MARKS = (CONFIG_NAME, "setup.py", "setup.cfg", "manage.py", ".git")
NOT_THE_PRODUCT = frozenset(
    "alembic bench benchmarks bin build conftest dist doc docs example examples manage migrations "
    "node_modules noxfile samples scripts setup test testing tests tools venv".split()
)
_TOOLING_WORDS = frozenset(("benchmarks", "docs", "examples", "tests"))
# The keys under `[tool]` in which build backends are told where packages are.
_ROOT_KEYS = (
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "from"),
    ("pdm", "build", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
)
_PACKAGE_KEY = ("hatch", "build", "targets", "wheel", "packages")
# By file: the value of `package_dir`, and a package with its folder in that.
_PACKAGE_DIR = {
    "setup.py": (
        r"""(?m)^[^#\n]*\bpackage_dir["'\]]* *[=:] *(\{[^}]*\})""",
        r"""[{,]\s*["']([\w.]*)["']\s*:\s*["']([\w./-]+)["']\s*(?=[,}])""",
    ),
    "setup.cfg": (r"(?m)^package_dir *=(.*(?:\n[ \t].*)*)", r"([\w.]*) *= *([\w./-]+)"),
}


def is_tooling(name: str) -> bool:
    """Is a top-level name a usual one for tests, docs or scripts, as `Tests` or `load_tests` is?"""
    name = name.lower()
    return name in NOT_THE_PRODUCT or not _TOOLING_WORDS.isdisjoint(name.split("_"))


def project_folder(start: str) -> str:
    """Return the folder of the project that `start` is in, or else the first outside a package."""
    folders = folders_upward(start)
    for folder in folders:
        if any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS):
            return folder
    return next((folder for folder in folders if not _is_package(folder)), folders[0])


def source_roots(folder: str) -> list[str]:
    """Return the folders where module names start, spelled from `folder` as `root` takes them."""
    folder = os.path.abspath(folder)
    members = workspace_members(folder) or []
    roots = [root for member in members for root in _roots_of(member)]
    # The members of a workspace are not packages of its root.
    own = _roots_of(folder, may_guess=not members)
    return [shown_path(root, folder) for root in dict.fromkeys(own + roots)] or ["."]


def top_packages(folder: str, roots: list[str]) -> dict[str, str]:
    """Return the product's top-level packages, each with the one of `roots` that holds it.

    Tests, docs and scripts are left out. Loose modules count only in a root without packages.
    """
    found: dict[str, str] = {}
    for root in roots:
        regular, namespaces, modules = _members(os.path.normpath(os.path.join(folder, root)))
        for name in sorted(regular + namespaces) or modules:
            found.setdefault(name, root)
    return found


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


def _members(root: str) -> tuple[list[str], list[str], list[str]]:
    """Return the regular packages, the namespace packages and the modules in a folder."""
    index = Index([root])
    regular: list[str] = []
    namespaces: list[str] = []
    modules: list[str] = []
    for name in index.members(""):
        module = index.find(name) if name.isidentifier() and name not in NOT_THE_PRODUCT else None
        if module:
            (modules if not module.folders else regular if module.home else namespaces).append(name)
    return regular, namespaces, modules


def _roots_of(folder: str, may_guess: bool = True) -> list[str]:
    if declared := [root for root in declared_roots(folder) if any(_members(root))]:
        return declared
    regular, namespaces, modules = _members(folder)
    if "src" in namespaces:
        return [os.path.join(folder, "src"), *([folder] if regular else [])]
    if regular:
        return [folder]
    if not may_guess:
        return []
    # Such as backend/, lib/ or services/billing/: folders that hold code without being its name.
    inner = [os.path.join(folder, name) for name in sorted(Index([folder]).listing(folder).folders)]
    homes = [home for home in inner if _is_home(home)]
    if homes:
        return [root for home in homes for root in _roots_of(home)]
    return [folder] if namespaces or modules else []


def _is_home(folder: str) -> bool:
    name = os.path.basename(folder)
    if name in NOT_THE_PRODUCT or _is_package(folder) or os.path.islink(folder):
        return False
    is_project = any(os.path.isfile(os.path.join(folder, mark)) for mark in _PROJECT_MARKS)
    return is_project or name in ("backend", "lib", "packages", "python", "services")


def declared_roots(folder: str) -> list[str]:
    document = _document_of(folder)
    tools = document.get("tool")
    written = [path for package, path in _package_dirs(folder, document) if not package]
    written += [root for key in _ROOT_KEYS for root in strings_at(tools, key)]
    # To Hatch, as to git, a leading slash stands for the project's folder.
    written += [os.path.dirname(name.strip("/")) for name in strings_at(tools, _PACKAGE_KEY)]
    # Any other absolute path is one of another machine, and may be the whole disk on this one.
    relative = (root for root in written if "\0" not in root and not root.startswith("/"))
    return [os.path.normpath(os.path.join(folder, root)) for root in relative]


def package_dirs(folder: str) -> Iterator[tuple[str, str]]:
    """Yield each package of setuptools' `package_dir` with its folder. A root's name is empty."""
    return _package_dirs(folder, _document_of(folder))


def _package_dirs(folder: str, document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    options = tool_table(document, "setuptools")
    table = options.get("package-dir") if isinstance(options, dict) else None
    if isinstance(table, dict):
        yield from ((name, path) for name, path in table.items() if isinstance(path, str))
    for name, (value, entry) in _PACKAGE_DIR.items():
        for found in re.findall(value, _text_of(folder, name)):
            yield from re.findall(entry, re.sub("#.*", "", found))


def _document_of(folder: str) -> dict[str, Any]:
    try:
        return parse_toml(_text_of(folder, CONFIG_NAME))
    except InwardsError:
        return {}


def _text_of(folder: str, name: str) -> str:
    try:
        return read_text(os.path.join(folder, name))
    except InwardsError:
        return ""
