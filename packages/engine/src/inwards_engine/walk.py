"""List the Python files that a check covers."""

from __future__ import annotations

import os

from inwards_engine.index import SEPARATOR, File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from inwards_engine.index import Index, Listing

_TOOLING = ("node_modules", "__pycache__")
# Links that lead to each other's folders would otherwise multiply the tree without end.
_MAX_LINKS_IN_A_PATH = 3


class Tree:
    """What a walk found.

    Nothing is skipped inside the `guarded` top-level packages. The `excluded` folders belong to
    other configs.
    """

    __slots__ = ("_excluded", "_guarded", "_index", "files", "links", "projects", "unreadable")

    def __init__(self, index: Index, guarded: Container[str], excluded: Container[str]) -> None:
        self._index = index
        self._guarded = guarded
        self._excluded = excluded
        self.files: list[File] = []
        # Each symlink with the name that it gives, and each folder that cannot be listed with why.
        self.links: list[File] = []
        self.unreadable: list[tuple[File, str]] = []
        # Folders with a pyproject.toml of their own.
        self.projects: list[str] = []

    def add(self, start: str) -> None:
        index = self._index
        pending: list[tuple[str, str, tuple[str, ...]]] = [
            (start, index.package_of(start) or "", ())
        ]
        while pending:
            folder, package, followed = pending.pop()
            listing = index.listing(folder)
            is_guarded = package.partition(".")[0] in self._guarded
            if "pyvenv.cfg" in listing.others and not is_guarded and folder != start:
                continue
            if listing.error:
                self.unreadable.append((File(folder, package, package), listing.error))
            if "pyproject.toml" in listing.others:
                self.projects.append(folder)
            self.files += [File.in_folder(folder, name, package) for name in listing.sources]
            prefix = package + "." if package else ""
            for name in listing.folders:
                inner = folder + SEPARATOR + name
                if (name in _TOOLING and not is_guarded) or inner in self._excluded:
                    continue
                if name not in listing.links:
                    pending.append((inner, prefix + name, followed))
                elif self._may_follow(inner, followed):
                    pending.append((inner, prefix + name, (*followed, os.path.realpath(folder))))
            if listing.links and not followed:
                self._note_links(folder, package, listing)

    def _note_links(self, folder: str, package: str, listing: Listing) -> None:
        for name in listing.links & listing.sources:
            self.links.append(File.in_folder(folder, name, package))
        for name in listing.links & listing.folders:
            module = f"{package}.{name}".lstrip(".")
            self.links.append(File(folder + SEPARATOR + name, module, module))

    def _may_follow(self, link: str, followed: tuple[str, ...]) -> bool:
        target = os.path.realpath(link) + SEPARATOR
        passed = (*followed, os.path.realpath(os.path.dirname(link)))
        is_loop = any((folder + SEPARATOR).startswith(target) for folder in passed)
        is_inside = any(
            target.startswith(os.path.realpath(r) + SEPARATOR) for r in self._index.roots
        )
        return is_inside and not is_loop and len(followed) < _MAX_LINKS_IN_A_PATH
