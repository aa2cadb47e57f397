"""Which folders, files and modules exist. Each folder is listed when first asked about.

Invariant: an index sees each folder once, so one check has one view of the tree.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from inwards_engine.base.files import TOOLING_FOLDERS, VENV_MARK
from inwards_engine.tree.listings import MARKERS, SOURCE_SUFFIXES, Listing, Listings
from inwards_engine.tree.standard_library import BUILT_IN, STANDARD_LIBRARY

SEPARATOR = os.sep
# Folders below a root. Look-ups by name recurse once for each.
MAX_DEPTH = 100


class File(NamedTuple):
    """A Python file, under the name that its path gives it."""

    path: str
    module: str
    package: str

    @staticmethod
    def in_folder(folder: str, name: str, package: str) -> "File":
        stem = name[: name.rindex(".")]
        module = stem if not package else package if stem == "__init__" else f"{package}.{stem}"
        return new_file((folder + SEPARATOR + name, module, package))

    @property
    def is_package(self) -> bool:
        return self.module == self.package


# Several times faster than `File._make`.
new_file: Callable[[Iterable[str]], File] = partial(tuple.__new__, File)


class Module:
    """`folders` is empty for a plain module; `home` is empty for a namespace package."""

    __slots__ = ("files", "folders", "home", "name", "stem")

    def __init__(self, name: str, folders: list[str], home: str = "", stem: str = "") -> None:
        self.name = sys.intern(name)
        self.folders = folders
        # The folder that holds its code, and that file's name without the suffix.
        self.home = home
        self.stem = stem
        # Filled in by `Index.files_of`.
        self.files: list[File] = []


class Index:
    """The tree under the roots, as it is on disk or with unsaved files laid over it."""

    def __init__(self, roots: Sequence[str], kept: Listings | None = None) -> None:
        self.roots = roots
        self._root_starts = [(r, os.path.join(r, "")) for r in sorted(roots, key=len, reverse=True)]
        self._kept = kept or Listings()
        self._refreshed: set[str] = set()
        self._listings: dict[str, Listing] = {}
        self._modules: dict[str, Module | None] = {"": Module("", list(roots))}
        # What this root has hides its namesakes in the others. See `seen_from`.
        self._own_root = ""
        self._tops: dict[str, set[str]] = {}
        self._importable: dict[str, set[str]] = {}
        self._members: dict[str, list[str]] = {}
        self._holds_python: dict[str, bool] = {}
        # The folders whose members the overlay changes.
        self.overlaid: set[str] = set()
        # The folders that were listed on demand, for whoever keeps what was worked out from them.
        self.newly_listed: list[str] = []

    def overlay(self, unsaved: Mapping[str, object]) -> None:
        """Add a file for each text, and remove one for each None, before any look-up."""
        for path, content in unsaved.items():
            if path.endswith(SOURCE_SUFFIXES) and self.root_of(path):
                self._overlay(path, exists=content is not None)

    def _overlay(self, path: str, exists: bool) -> None:
        folder, name = os.path.split(path)
        listing = self.listing(folder)
        if (name in listing.sources) == exists:
            return
        self._listings[folder] = listing._replace(sources=listing.sources ^ {name})
        self.overlaid.add(folder)
        while exists and folder not in self.roots:
            folder, name = os.path.split(folder)
            if name in (listing := self.listing(folder)).folders:
                break
            self._listings[folder] = listing._replace(folders=listing.folders | {name})
            self.overlaid.add(folder)

    def refresh(self, folders: Sequence[str]) -> None:
        """Look at many folders at once, which can use every core."""
        if unseen := [folder for folder in folders if folder not in self._refreshed]:
            self._kept.refresh(unseen)
            self._refreshed.update(unseen)

    def refresh_kept(self) -> None:
        """Look at every folder that an earlier check saw."""
        self._refreshed.clear()
        self.refresh(list(self._kept.stamps))

    def listing(self, folder: str) -> Listing:
        listing = self._listings.get(folder)
        if listing is None:
            if folder not in self._refreshed:
                self.refresh([folder])
                self.newly_listed.append(folder)
            listing = self._listings[folder] = self._kept[folder]
        return listing

    def root_of(self, path: str) -> str | None:
        """Return the innermost root that holds an absolute path."""
        path += SEPARATOR
        return next((root for root, start in self._root_starts if path.startswith(start)), None)

    def package_of(self, folder: str) -> str | None:
        root = self.root_of(folder)
        return (
            None if root is None else folder[len(root) :].strip(SEPARATOR).replace(SEPARATOR, ".")
        )

    def file_at(self, path: str) -> File | None:
        """Name a Python file by its absolute path, whether or not it exists."""
        folder, name = os.path.split(path)
        package = self.package_of(folder) if name.endswith(SOURCE_SUFFIXES) else None
        return None if package is None else File.in_folder(folder, name, package)

    def find(self, name: str) -> Module | None:
        """Find a module as Python does: a package, else a module, else a namespace package."""
        modules = self._modules
        if name in modules:
            return modules[name]
        package, _, last = name.rpartition(".")
        parent = self.find(package)
        found = None
        portions = []
        for folder in parent.folders if parent and name not in BUILT_IN else ():
            listing = self.listing(folder)
            inner = folder + SEPARATOR + last
            if last in listing.folders and not self._is_left_by_python(inner):
                portions.append(inner)
                if not found and self.listing(inner).has_module("__init__"):
                    found = Module(name, portions, inner, "__init__")
            if not found and listing.has_module(last):
                # A stub beside a folder describes it, and does not hide it.
                is_stub = last + ".py" not in listing.sources and last not in listing.others
                found = Module(name, portions if is_stub else [], folder, last)
            if found and folder == self._own_root:
                break
        # A folder of data is no package, and a namespace never hides the standard library.
        is_importable = package or name not in STANDARD_LIBRARY
        if not found and is_importable and (package or any(map(self.holds_python, portions))):
            found = Module(name, portions) if portions else None
        modules[name] = found
        return found

    def _is_left_by_python(self, folder: str, depth: int = 0) -> bool:
        """Is a folder only compiled leftovers, such as git leaves of a package that it deletes?"""
        if folder.endswith(SEPARATOR + "__pycache__"):
            return True
        listing = self.listing(folder)
        if listing.sources or listing.others or listing.links or depth > MAX_DEPTH:
            return False
        inner = [folder + SEPARATOR + name for name in listing.folders]
        return bool(inner) and all(self._is_left_by_python(f, depth + 1) for f in inner)

    def is_compiled(self, module: Module | None) -> bool:
        """Is it an extension module? A stub, or a folder of stubs, may describe it."""
        if not module or not module.home:
            return False
        listing = self.listing(module.home)
        if module.stem + ".py" in listing.sources:
            return False
        parent, name = os.path.split(module.home)
        is_stub_folder = module.stem == "__init__" and name in self.listing(parent).others
        return is_stub_folder or module.stem in listing.others

    def is_hidden(self, file: File) -> bool:
        """Does a package beside a file, or a module built into Python, take the file's name?"""
        if file.module.partition(".")[0] in BUILT_IN:
            return True
        stem = file.path.removesuffix(".py")
        folder, _, name = stem.rpartition(SEPARATOR)
        return name in self.listing(folder).folders and self.listing(stem).has_module("__init__")

    def seen_from(self, root: str) -> "Index":
        """Return the index for the files of one root: this one, unless roots share a name."""
        others = [other for other in self.roots if other != root]
        if not any(self._top_names(root) & self._top_names(other) for other in others):
            return self
        twin = Index(self.roots, self._kept)
        twin._listings, twin._refreshed = self._listings, self._refreshed
        twin.overlaid, twin.newly_listed = self.overlaid, self.newly_listed
        twin._modules[""], twin._own_root = Module("", [root, *others]), root
        return twin

    def _top_names(self, root: str) -> set[str]:
        if root not in self._tops:
            listing = self.listing(root)
            names = {name.partition(".")[0] for name in listing.sources} | listing.folders
            self._tops[root] = names - {"__pycache__"}
        return self._tops[root]

    def nearest(self, name: str) -> Module | None:
        """Return the longest start of a dotted name that is a module of the project."""
        while name:
            if found := self.find(name):
                return found
            name = name.rpartition(".")[0]
        return None

    def first_missing(self, name: str) -> tuple[str, str]:
        """Return the package that lacks a part of a dotted name, and that part."""
        nearest = self.nearest(name)
        package = nearest.name if nearest else ""
        return package, name[len(package) :].lstrip(".").partition(".")[0]

    def source_file_of(self, name: str) -> File | None:
        return next((file for file in self.files_of(name) if file.path.endswith(".py")), None)

    def files_of(self, name: str) -> list[File]:
        """Return a module's source file and its stub, as far as they exist."""
        module = self.find(name)
        if not module or not module.home:
            return []
        if not module.files:
            package = name if module.stem == "__init__" else name.rpartition(".")[0]
            sources = self.listing(module.home).sources
            for suffix in SOURCE_SUFFIXES:
                if (source := module.stem + suffix) in sources:
                    module.files.append(new_file((module.home + SEPARATOR + source, name, package)))
        return module.files

    def importable_in(self, package: str) -> set[str]:
        """Return at least each name for which `find` finds a module inside a package."""
        if package not in self._importable:
            module = self.find(package)
            names = self._importable[package] = set()
            for listing in map(self.listing, module.folders if module else ()):
                names.update([name[: name.rindex(".")] for name in listing.sources])
                names |= listing.folders | listing.others
            names -= {"__pycache__", *MARKERS}
        return self._importable[package]

    def members(self, package: str) -> list[str]:
        """Return the names of the modules and packages directly inside a package."""
        if package not in self._members:
            self._members[package] = list(self.each_member(package))
        return self._members[package]

    def each_member(self, package: str) -> Iterator[str]:
        """Yield the `members` in order, and look into a folder only when its turn comes."""
        module = self.find(package)
        listings = {folder: self.listing(folder) for folder in (module.folders if module else ())}
        stems = {name[: name.rindex(".")] for own in listings.values() for name in own.sources}
        names = stems.union(*[own.folders for own in listings.values()]) - {"__init__"}
        for name in sorted(names):
            if name in stems or any(
                name in own.folders and self.holds_python(folder + SEPARATOR + name)
                for folder, own in listings.items()
            ):
                yield name

    def holds_python(self, folder: str, depth: int = 0) -> bool:
        if folder not in self._holds_python:
            listing = self.listing(folder)
            self._holds_python[folder] = VENV_MARK not in listing.others and (
                bool(listing.sources or listing.others - set(MARKERS))
                or any(
                    depth >= MAX_DEPTH or self.holds_python(folder + SEPARATOR + n, depth + 1)
                    for n in sorted(listing.folders.difference(listing.links, TOOLING_FOLDERS))
                )
            )
        return self._holds_python[folder]
