"""A move's changes to the files, before any of them is written."""

import os
from typing import NamedTuple

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.compare.moves import name_move
from inwards_engine.config.patterns import last_of, parent_of
from inwards_engine.facts.source import Source
from inwards_engine.fixes.text import Edit, applied, applied_to_bytes
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import RefusedError, Renaming
from inwards_engine.syntax.modules import parse_python
from inwards_engine.tree.index import File

# Where setuptools is given each package by name, and so would leave a new one out.
_PACKAGE_LISTS = {
    "pyproject.toml": r"(?m)^\[tool\.setuptools\]\n(?:[^\[\n].*\n|\n)*?packages *= *\[",
    "setup.cfg": r"(?m)^packages *=(?!\s*find)",
    "setup.py": r"\bpackages *= *[\[(]",
}


class Change(NamedTuple):
    """One file as it is and as it will be. A new file has no `old`."""

    path: str
    new_path: str
    old: bytes | None
    new: bytes


class Draft:
    def __init__(self, code: Codebase) -> None:
        self.code = code
        self.renaming = Renaming({})
        # The new name of each module that moves, or the module that its names go to.
        self.modules: dict[str, str] = {}
        # The files and folders that are renamed.
        self.renames: dict[str, str] = {}
        # By their present paths.
        self.changes: dict[str, Change] = {}
        # Reasons to refuse that `--force` overrides.
        self.objections: list[str] = []
        # Regular expressions for the mentions that are left to the user: by a text that their
        # matches hold, and by the one path in which they are sought.
        self.sought: dict[str, list[str]] = {}
        self.sought_in: dict[str, list[str]] = {}
        self._editors: dict[str, Editor] = {}
        self._created: set[str] = set()

    @property
    def old_names(self) -> dict[str, str]:
        return {new: old for old, new in self.modules.items()}

    @property
    def moves(self) -> dict[str, str]:
        """What a comparison of findings has to be told."""
        if not self.renaming.of_symbols:
            return self.modules
        [(old, new)] = self.modules.items()
        entries = (name_move(last_of(name), old, new) for name in self.renaming.names)
        return {key: value for own in entries for key, value in own.items()}

    def new_path(self, path: str) -> str:
        old = next((old for old in self.renames if is_inside(path, old)), None)
        return self.renames[old] + path[len(old) :] if old else path

    def editor(self, file: File) -> Editor:
        if file.path not in self._editors:
            code = self.code
            moved = code.index.file_at(self.new_path(file.path)) or file
            editor = Editor(file, code.source(file), code.imports(file), moved.package)
            self._editors[file.path] = editor
        return self._editors[file.path]

    def create(self, path: str) -> Editor:
        file = self.code.index.file_at(path)
        assert file
        self._created.add(path)
        self._editors[path] = Editor(file, Source(*file, ""), [], file.package)
        return self._editors[path]

    def finish(self) -> None:
        """Turn the editors' work into `changes`."""
        for path, editor in self._editors.items():
            if editor.source.fault:
                names = "|".join(map(last_of, self.renaming.names))
                self.sought_in.setdefault(path, []).append(rf"\b(?:{names})\b")
            edits, new_path = editor.edits(), self.new_path(path)
            if path in self._created:
                self.changes[path] = Change(path, path, None, applied("", edits).encode())
            elif edits or new_path != path:
                old = self.code.data(path)
                self.changes[path] = Change(path, new_path, old, old)
                if edits:
                    self.edit(path, editor.source, edits)

    def edit(self, path: str, source: Source, edits: list[Edit]) -> None:
        change = self.changes[path]
        is_typed = isinstance(self.code.contents.get(path), str)
        new = (
            applied(change.new.decode(), edits).encode()
            if is_typed
            else applied_to_bytes(change.new, source, edits)
        )
        if new is None and b"\0" in change.new:
            before = change.new.partition(b"\0")[0] + b"\0"
            raise RefusedError(
                f"{shown_path(path)}:{len(before.splitlines())} has a NUL byte, which Python "
                "does not accept. Remove it, and try again."
            )
        if new is None:
            raise RefusedError(f"{shown_path(path)} cannot be rewritten in its encoding.")
        if path.endswith(".py") and _breaks_syntax(source.text, edits):
            raise RefusedError(f"{shown_path(path)} would not parse. Reformat it, and try again.")
        self.changes[path] = change._replace(new=new)

    def extend(self, later: "Draft") -> None:
        """Take in a move of modules that was drafted on the `contents` of this one."""
        paths = {change.new_path: change.path for change in self.changes.values()}
        for change in later.changes.values():
            first = self.changes[paths[change.path]] if change.path in paths else change
            self.changes[first.path] = change._replace(path=first.path, old=first.old)
        self.renames |= later.renames
        self.modules |= later.modules
        self.objections += later.objections
        self.renaming = Renaming(self.renaming.names | later.renaming.names)

    def contents(self) -> dict[str, str | bytes | None]:
        """Return the Python files as a check should see them."""
        contents = dict(self.code.contents)
        for change in self.changes.values():
            if change.path.endswith((".py", ".pyi")):
                is_typed = isinstance(contents.get(change.path), str)
                contents[change.path] = None
                contents[change.new_path] = change.new.decode() if is_typed else change.new
        return contents

    def place_of(self, module: str, root: str) -> str:
        """Return a new module's path without a suffix, and create the packages on the way."""
        index, package = self.code.index, parent_of(module)
        nearest = index.nearest(package)
        while nearest and not nearest.folders:
            if nearest.name not in self.renaming.names:
                raise RefusedError(f'"{nearest.name}" is a module, so it cannot hold "{module}".')
            nearest = index.nearest(parent_of(nearest.name))
        folder = (nearest.home or nearest.folders[0]) if nearest else root
        *packages, last = module[len(nearest.name) + 1 if nearest else 0 :].split(".")
        neighbours = [os.path.join(folder, name) for name in index.listing(folder).folders]
        neighbours = list(filter(index.holds_python, neighbours))
        has_init = any(index.listing(f).has_module("__init__") for f in [folder, *neighbours])
        for name, pattern in _PACKAGE_LISTS.items() if packages else ():
            path = os.path.join(self.code.config.folder, name)
            self.sought_in.setdefault(path, []).append(pattern)
        for name in packages:
            folder = os.path.join(folder, name)
            if has_init or not (neighbours or nearest):
                self.create(os.path.join(folder, "__init__.py"))
        return os.path.join(folder, last)


def _breaks_syntax(text: str, edits: list[Edit]) -> bool:
    """Only new lines can split a statement, so most importers need not be parsed."""

    def has_error(text: str) -> bool:
        return bool(parse_python(text.encode(errors="replace")).has_error)

    adds_lines = any("\n" in edit.text for edit in edits)
    return adds_lines and has_error(applied(text, edits)) and not has_error(text)
