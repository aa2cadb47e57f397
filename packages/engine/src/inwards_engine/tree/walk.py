"""List the Python files that a check covers."""

import os
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK, is_inside
from inwards_engine.tree.index import MAX_DEPTH, SEPARATOR, File, Index
from inwards_engine.tree.listings import Listing

# A folder, its package, and the real folders of the links that led there.
_Step = tuple[str, str, tuple[str, ...]]

# Links that lead to each other's folders would otherwise multiply the tree without end.
_MAX_LINKS_IN_A_PATH = 3


class Tree(NamedTuple):
    """What a walk found."""

    files: list[File]
    # Each symlink with the name that it gives, and each folder that cannot be listed with why.
    links: list[File]
    unreadable: list[tuple[File, str]]
    # Folders with a pyproject.toml of their own.
    projects: list[str]


def walk(
    index: Index, starts: Sequence[str], guarded: Container[str], foreign: Container[str]
) -> Tree:
    """Nothing is skipped inside the `guarded` top-level packages, but for the `foreign` folders."""
    tree = Tree([], [], [], [])
    level: list[_Step] = [(folder, index.package_of(folder) or "", ()) for folder in starts]
    while level:
        index.refresh([step[0] for step in level])
        below: list[_Step] = []
        for folder, package, followed in level:
            if len(package) > MAX_DEPTH and package.count(".") >= MAX_DEPTH:
                reason = f"It is nested deeper than the limit of {MAX_DEPTH} folders"
                if index.holds_python(folder):
                    tree.unreadable.append((File(folder, package, package), reason))
                continue
            listing = index.listing(folder)
            is_guarded = package.partition(".")[0] in guarded
            if VENV_MARK in listing.others and not (is_guarded or folder in starts):
                continue
            if "pyproject.toml" in listing.others:
                tree.projects.append(folder)
            if listing.error:
                tree.unreadable.append((File(folder, package, package), listing.error))
            for name in listing.sources:
                tree.files.append(File.in_folder(folder, name, package))
            for name in listing.folders:
                inner = folder + SEPARATOR + name
                if (name in TOOLING_FOLDERS and not is_guarded) or inner in foreign:
                    continue
                module = f"{package}.{name}" if package else name
                if name not in listing.links:
                    below.append((inner, module, followed))
                elif _may_follow(inner, followed, index.roots):
                    below.append((inner, module, (*followed, os.path.realpath(folder))))
            if listing.links and not followed:
                tree.links.extend(_links_in(folder, package, listing))
        level = below
    tree.files.sort()
    return tree


def is_walked(path: str, roots: Sequence[str], guarded: Container[str]) -> bool:
    """Would a walk of the roots come to this file? This lists no folder."""
    root = max((root for root in roots if is_inside(path, root)), key=len, default="")
    names = path[len(root) + 1 :].split(SEPARATOR)
    if not root or any(name.startswith(".") for name in names):
        return False
    if names[0] in guarded:
        return True
    folders = (os.path.join(root, *names[:length]) for length in range(1, len(names)))
    return set(names).isdisjoint(TOOLING_FOLDERS) and not any(
        os.path.exists(os.path.join(folder, VENV_MARK)) for folder in folders
    )


def _links_in(folder: str, package: str, listing: Listing) -> Iterable[File]:
    for name in listing.links & listing.sources:
        yield File.in_folder(folder, name, package)
    for name in listing.links & listing.folders:
        module = f"{package}.{name}".lstrip(".")
        yield File(folder + SEPARATOR + name, module, module)


def _may_follow(link: str, followed: tuple[str, ...], roots: Sequence[str]) -> bool:
    target = os.path.realpath(link)
    passed = (*followed, os.path.realpath(os.path.dirname(link)))
    is_loop = any(is_inside(folder, target) for folder in passed)
    is_in_root = any(is_inside(target, os.path.realpath(root)) for root in roots)
    return is_in_root and not is_loop and len(followed) < _MAX_LINKS_IN_A_PATH
