"""All the Python that a move may have to rewrite, which is more than a check covers."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_behind_symlink, read_stamped
from inwards_engine.base.git import ignored_among
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import last_of, top_of
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.facts.store import Contents
from inwards_engine.graph.program import Program
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import RefusedError
from inwards_engine.project import Project
from inwards_engine.syntax.modules import Module
from inwards_engine.tree.index import File

_STAR_IMPORT = re.compile(rb"import[\s\\]*+\*").search


class Codebase:
    """The roots, and the rest of the project's folder: tests often lie outside the roots.

    `earlier` is a view of the same files under other `contents`, to which these only add.
    Its reading is taken over.
    """

    def __init__(
        self, config: Config, contents: Contents, earlier: "Codebase | None" = None
    ) -> None:
        self.config = config
        self.contents = contents
        roots = list(dict.fromkeys([*config.roots, config.folder]))
        self._project: Project = (
            earlier._project if earlier else Project(Config.bare(config.folder, roots), cache=False)
        )
        self._saved: dict[str, bytes] = earlier._saved if earlier else {}
        self.model = self._project.model(contents)
        self.index = self.model.index
        self.program = self.model.shared(Program)
        self._ignored: set[str] = earlier._ignored if earlier else self._build_output()
        self.files = [file for file in self.model.files if file.path not in self._ignored]
        self._found: dict[str, list[File]] = {}
        self._near: dict[str, list[File]] = {}
        self._found_saved: dict[str, set[str]] = earlier._found_saved if earlier else {}
        self._sources: dict[str, Source] = {}
        self._imports: dict[str, list[Import]] = {}

    def _build_output(self) -> set[str]:
        tops = self.config.top_packages
        outside = [f.path for f in self.model.files if top_of(f.module) not in tops]
        return ignored_among(self.config.folder, outside)

    def data(self, path: str) -> bytes:
        """Return a file's bytes, which are empty if it cannot be read."""
        if (unsaved := self.contents.get(path)) is not None:
            return unsaved if isinstance(unsaved, bytes) else unsaved.encode(errors="replace")
        if path not in self._saved:
            try:
                self._saved[path] = read_stamped(path)[0]
            except OSError:
                self._saved[path] = b""
        return self._saved[path]

    def mentioning(self, word: str) -> list[File]:
        """Return at least the files that hold a word. A symlink is left to its target."""
        # How other characters are stored depends on each file's encoding.
        plain = max(re.findall(r"[\0-~]*", word), key=len).encode()
        return self._having(word, lambda data: plain in data)

    def _having(self, key: str, test: Callable[[bytes], object]) -> list[File]:
        if key not in self._found:
            if key not in self._found_saved:
                saved = (file.path for file in self.files if file.path not in self.contents)
                self._found_saved[key] = {path for path in saved if test(self.data(path))}
            paths = self._found_saved[key].difference(self.contents)
            paths.update(path for path in self.contents if test(self.data(path)))
            self._found[key] = [
                file for file in self.files if file.path in paths and not self.is_linked(file.path)
            ]
        return self._found[key]

    def near(self, module: str) -> list[File]:
        """Return the files that may import a module. Those inside it can do so with dots alone."""
        if module not in self._near:
            inside = [file for file in self.files if file.module.startswith(module + ".")]
            self._near[module] = list(dict.fromkeys([*self.mentioning(last_of(module)), *inside]))
        return self._near[module]

    def is_linked(self, path: str) -> bool:
        return bool(self.model.tree.links) and is_behind_symlink(
            path, self.index.root_of(path) or ""
        )

    def source(self, file: File) -> Source:
        if file.path not in self._sources:
            self._sources[file.path] = self.model.facts.read(file)[0]
        return self._sources[file.path]

    def check_movable(self, file: File) -> None:
        if self.is_linked(file.path):
            raise RefusedError(f"{shown_path(file.path)} is reached through a symlink.")
        if fault := self.source(file).fault:
            raise RefusedError(f"{shown_path(file.path)} cannot be read: {fault[1]}.")

    def parsed(self, file: File) -> Module:
        return Module.of(self.source(file))

    def imports(self, file: File) -> list[Import]:
        if file.path not in self._imports:
            self._imports[file.path] = self.source(file).statements()
        return self._imports[file.path]

    def scratch_editor(self, file: File) -> Editor:
        """Return an editor for asking about a file. No draft takes in its changes."""
        return Editor(file, self.source(file), self.imports(file), file.package)

    def star_importers(self, module: str) -> Iterator[tuple[File, Import]]:
        yield from self._stars.get(module, ())

    @cached_property
    def _stars(self) -> dict[str, list[tuple[File, Import]]]:
        found: dict[str, list[tuple[File, Import]]] = {}
        for file in self._having("import *", _STAR_IMPORT):
            for imported in self.imports(file):
                if imported.name == "*":
                    found.setdefault(imported.base, []).append((file, imported))
        return found

    def takers(
        self, module: str, name: str, by_star: bool = True, passed: tuple[str, ...] = ()
    ) -> Iterator[File]:
        """Yield the other files whose code may take a name from a module."""
        for file in self.near(module):
            is_absent = name.isascii() and name.encode() not in self.data(file.path)
            if file.module != module and not is_absent and self._takes(file, module, name):
                yield file
        for file, _ in self.star_importers(module) if by_star else ():
            if file.module not in passed and (
                re.search(rf"{name}(?<!\w{name})\b", self.source(file).text)
                or any(self.takers(file.module, name, passed=(*passed, module)))
            ):
                yield file

    def _takes(self, file: File, module: str, name: str) -> bool:
        imports, source, last = self.imports(file), self.source(file), last_of(module)
        if any(imported.base == module and imported.name == name for imported in imports):
            return True
        if re.search(f"[\"']{re.escape(module)}[\"']", source.text):
            # A loader may give it the module.
            return bool(re.search(rf"[.\"']{name}\b", source.text))
        holders = [i.alias or last for i in imports if i.target == module] or [last]
        # A pattern that starts with plain text is found many times faster than one with `\b`.
        starts = "|".join(rf"{holder}(?<!\w{holder})" for holder in holders)
        taken = rf"(?:{starts})(?:\s*\.\s*{name}\b|,\s*[\"']{name}[\"'])"
        found = re.finditer(taken, source.text)
        return any(source.is_code(one.start()) for one in found)
