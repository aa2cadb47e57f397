"""Find the modules that the code imports, and that are not meant to lie in the project."""

import os
from collections.abc import Iterator
from functools import partial

from inwards_cli.styles.survey import Survey
from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import lenient_text
from inwards_engine.base.git import ignored_among
from inwards_engine.config.patterns import is_within, top_of
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import (
    MISSING,
    is_expected_to_fail,
    is_open_namespace,
    presence_without_file,
)
from inwards_engine.graph.resolver import Request
from inwards_engine.tree.built import NESTED_SCRIPTS, extensions_in
from inwards_engine.tree.index import File

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".m", ".pxd", ".pyx", ".pyx.in", ".py.in", ".rs")
# `_speedups` may be built from `_speedupsmodule.c`.
_SOURCE_WORDS = ("", "module", "_module", "_src")
_SAMPLE_ENDINGS = [
    ending
    for word in ("default", "dist", "example", "sample", "template")
    for ending in (f".py.{word}", f".{word}.py")
]
_IGNORED = "git ignores its file"
# More files than this do not all import a module that is gone.
_MOST_STALE_IMPORTS = 2


class Absent:
    """`namespaces` are packages that other distributions add to.

    `expected` has the modules that are missing by design, each with the reason to think so.
    """

    def __init__(self, survey: Survey) -> None:
        self._model = model = survey.model
        self._renamed = survey.renamed
        # By the package that would hold it, and its own name.
        importers: dict[tuple[str, str], set[File]] = {}
        modules = set()
        for file in model.files:
            for request in model.graph.requests(file):
                for package, last in _missing_in(request, file, model):
                    importers.setdefault((package, last), set()).add(file)
                    # `from package import name` may mean a name that `__init__.py` once had.
                    is_module = request.base != package or _is_empty(package, model)
                    if is_module:
                        modules.add((package, last))
        importers = {key: own for key, own in importers.items() if top_of(key[0]) in survey.tops}
        modules &= importers.keys()
        shared = (key for key in modules if self._is_shared(key[0], len(importers[key])))
        self.namespaces = sorted({package for package, _ in shared})
        # Scripts and tests beside the packages show a namespace, but often import what is gone.
        inside = {*survey.modules, *survey.tests}
        importers = {
            key: own
            for key, files in importers.items()
            if (own := {file for file in files if file.module in inside})
        }
        self.expected = {
            f"{package}.{last}": reason
            for (package, last), own in sorted(importers.items())
            if package not in self.namespaces
            and any(
                presence_without_file(f"{package}.{last}", model.seen_from(file)) is MISSING
                for file in own
            )
            and (reason := self._reason(package, last, own, (package, last) in modules))
        }
        # CI will lack what only this checkout has.
        untracked = (name for name in survey.untracked_imports() if not model.is_generated(name))
        self.expected |= dict.fromkeys(untracked, _IGNORED)

    def _reason(self, package: str, last: str, importers: set[File], is_module: bool) -> str:
        """An entry hides all imports of its module, so all of them must fit the reason."""
        if path := self._renamed.get(f"{package}.{last}"):
            return f"package_dir takes it from {shown_path(path, self._model.config.folder)}/"
        holder = self._model.index.find(package)
        stems = [os.path.join(folder, last) for folder in (holder.folders if holder else ())]
        starts = [*stems, *(os.path.join(os.path.dirname(stem), "src", last) for stem in stems)]
        sources = (
            stem + word + end for stem in starts for word in _SOURCE_WORDS for end in _SOURCES
        )
        if source := next(filter(os.path.isfile, sources), None):
            return f"built from {os.path.basename(source)}"
        scripts = (os.path.join(os.path.dirname(s), n) for s in stems for n in NESTED_SCRIPTS)
        for script in scripts:
            name = os.path.basename(script)
            is_readable = os.path.isfile(script) and os.access(script, os.R_OK)
            data = is_readable and self._model.outside.read(script)
            if data and last in extensions_in(name, lenient_text(data)):
                return f"named in {name}"
        if not (is_module or self._model.shared(Exports).lacks(package, last)):
            return ""
        samples = (stem + ending for stem in stems for ending in _SAMPLE_ENDINGS)
        if sample := next(filter(os.path.isfile, samples), None):
            return f"copied from {os.path.basename(sample)}"
        edges = self._imports_of(package, last, importers)
        if is_module and {edge.member for _, edge in edges} == {"ffi", "lib"}:
            return "built by cffi"
        is_guarded = all(is_expected_to_fail(edge, file, self._model) for file, edge in edges)
        paths = [stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py")]
        if ignored_among(self._model.config.folder, paths):
            # INW010 spares a guarded import of such a module without being told.
            return "" if is_guarded else _IGNORED
        if not is_module:
            return ""
        if is_guarded:
            return "every import of it is guarded"
        if last[0] != "_":
            return ""
        if all(edge.statement.column > 1 for _, edge in edges):
            return "private, and imported only in branches"
        # A build that makes `_text_sdl` may leave out `_text_pango`, which is for other platforms.
        listings = (self._model.index.listing(os.path.dirname(stem)) for stem in stems)
        built = sorted(name for listing in listings for name in listing.others)
        twins = (name for name in built if name.split("_")[:2] == last.split("_")[:2])
        return next((f"an extension module like {name}" for name in twins if last[1:2] != "_"), "")

    def _is_shared(self, package: str, importers: int) -> bool:
        """An application without `__init__.py` files has modules of its own there, or is `src`."""
        index = self._model.index
        if package in ("src", "app") or not is_open_namespace(package, self._model):
            return False
        members = [index.find(f"{package}.{member}") for member in index.members(package)]
        packages = [member for member in members if member and member.folders]
        # Where the packages inside have an `__init__.py`, the outer one was left out on purpose.
        is_deliberate = 2 * sum(bool(member.home) for member in packages) > len(packages)
        is_relied_on = importers > _MOST_STALE_IMPORTS
        return len(members) in (1, len(packages)) or (is_deliberate and is_relied_on)

    def _imports_of(self, package: str, last: str, importers: set[File]) -> list[tuple[File, Edge]]:
        model = self._model

        def asks_for_it(file: File, request: Request) -> bool:
            return (package, last) in _missing_in(request, file, model)

        return [
            (file, edge)
            for file in importers
            for edge in model.graph.edges(file, partial(asks_for_it, file))
            if is_within(edge.name, f"{package}.{last}")
        ]


def _is_empty(package: str, model: Model) -> bool:
    facts = map(model.facts.of, model.index.files_of(package))
    return not any(own.names.strip() or own.statements for own in facts)


def _missing_in(request: Request, file: File, model: Model) -> Iterator[tuple[str, str]]:
    """Yield each package of the project with the name of a member that is asked for in vain."""
    names = [f"{request.base}.{name}" for name in request.names if name != "*" and name[:2] != "__"]
    index = model.resolver.seen_from(file).index
    for name in names or request.modules:
        nearest = index.nearest(name)
        if nearest and nearest.folders and nearest.name != name:
            yield index.first_missing(name)
