"""Read the single packages that setuptools' `package_dir` takes from other folders."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from inwards_cli.styles.vocabulary import VENDORED_NAMES
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_inside, read_text
from inwards_engine.config.config import parse_toml, tool_table
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.patterns import is_import_name, is_test
from inwards_engine.tree.index import Index
from inwards_engine.views import source_roots, top_packages

# By file: the value of `package_dir`, and a package with its folder in that.
_PATTERNS = {
    "setup.py": (
        r"""(?m)^[^#\n]*\bpackage_dir["'\]]* *[=:] *(\{[^}]*\})""",
        r"""[{,]\s*["']([\w.]+)["']\s*:\s*["']([\w./-]+)["']\s*(?=[,}])""",
    ),
    "setup.cfg": (r"(?m)^package_dir *=(.*(?:\n[ \t].*)*)", r"([\w.]+) *= *([\w./-]+)"),
}


def guessed_roots(folder: str) -> list[str]:
    """Return `source_roots`, after those that they lack, as `pkg` for `{"shop": "pkg/shop"}`."""
    roots = source_roots(folder)
    declared = [shown_path(root, folder) for root in package_roots(folder)]
    more = [root for root in declared if root not in (*roots, ".")]
    if not more:
        return roots
    # The folder round `pkg` stays a root only if it has packages of its own.
    holders = {root.partition("/")[0] for root in more}
    needed = {root for name, root in top_packages(folder, roots).items() if name not in holders}
    return more + [root for root in roots if root in needed or root in declared]


def package_roots(folder: str) -> list[str]:
    """Return the paths of the folders in which the packages lie under their own names."""
    roots = (_root_for(name, path, folder) for name, path in _package_folders(folder).items())
    return [r for r in dict.fromkeys(roots) if r and os.path.basename(r) not in VENDORED_NAMES]


def renamed_folders(folder: str) -> dict[str, str]:
    """Return the path of each package that no root can name, as in `{"shop": "lib"}`."""
    entries = _package_folders(folder).items()
    return {name: path for name, path in entries if not _root_for(name, path, folder)}


def renaming_note(package: str, path: str, folder: str) -> str:
    return (
        f'package_dir installs {shown_path(path, folder)}/ as "{package}". Inwards names modules '
        f'by their folders, so it cannot follow imports of "{package}". To have them checked, '
        f"move that code to {package.replace('.', '/')}/ and update package_dir."
    )


def _root_for(package: str, path: str, folder: str) -> str:
    root = path.removesuffix(os.sep + package.replace(".", os.sep))
    return root if root != path and is_inside(root, folder) else ""


def _package_folders(folder: str) -> dict[str, str]:
    index = Index([folder])
    paths = {
        name: os.path.normpath(os.path.join(folder, path))
        for name, path in _entries(folder)
        if is_import_name(name) and not is_test(name) and "\0" not in path
    }
    return {
        name: path
        for name, path in paths.items()
        if is_inside(path, folder) and index.holds_python(path)
    }


def _entries(folder: str) -> Iterator[tuple[str, str]]:
    for name, (value, entry) in _PATTERNS.items():
        with suppress(InwardsError):
            for found in re.findall(value, read_text(os.path.join(folder, name))):
                yield from re.findall(entry, re.sub("#.*", "", found))
    with suppress(InwardsError):
        options = tool_table(parse_toml(read_text(os.path.join(folder, CONFIG_NAME))), "setuptools")
        table = options.get("package-dir") if isinstance(options, dict) else None
        if isinstance(table, dict):
            yield from ((name, path) for name, path in table.items() if isinstance(path, str))
