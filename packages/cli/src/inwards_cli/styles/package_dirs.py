"""The single packages that setuptools' `package_dir` takes from other folders."""

import os

from inwards_cli.styles.vocabulary import VENDORED_NAMES
from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.config.patterns import is_import_name, is_test
from inwards_engine.tree.index import Index
from inwards_engine.views import source_roots, top_packages
from inwards_engine.views.roots import package_dirs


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
        for name, path in package_dirs(folder)
        if is_import_name(name) and not is_test(name) and "\0" not in path
    }
    return {
        name: path
        for name, path in paths.items()
        if is_inside(path, folder) and index.holds_python(path)
    }
