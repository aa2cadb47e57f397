"""Find the modules that the code imports, and that are not meant to lie in the project."""

import os
from collections.abc import Iterator

from inwards_cli.styles.survey import Survey
from inwards_engine.config.patterns import is_within, lineage, top_of
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.exports.guards import expects_no_module
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import MISSING, presence_without_file
from inwards_engine.graph.resolver import Request
from inwards_engine.tree.index import File

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".m", ".pyx", ".pyx.in", ".py.in", ".rs")
# `_speedups` may be built from `_speedupsmodule.c`.
_SOURCE_WORDS = ("", "module", "_module", "_src")
# More files than this do not all import a module that is gone.
_MOST_STALE_IMPORTS = 2


class Absent:
    """`namespaces` are packages that other distributions add to. `built` modules come from a build.

    The latter cannot be told from optional add-ons, and need not be.
    """

    def __init__(self, survey: Survey) -> None:
        self._model = model = survey.model
        # By the package that would hold it, and its own name.
        importers: dict[tuple[str, str], set[File]] = {}
        modules = set()
        files = (f for m in (*survey.modules, *survey.tests) for f in model.graph.files_of(m))
        for file in files:
            for request in model.graph.requests(file):
                for package, last in _missing_in(request, model):
                    importers.setdefault((package, last), set()).add(file)
                    # `from package import name` may mean a name that `__init__.py` once had.
                    is_module = request.base != package or _is_empty(package, model)
                    if is_module:
                        modules.add((package, last))
        importers = {key: own for key, own in importers.items() if top_of(key[0]) in survey.tops}
        modules &= importers.keys()
        shared = (key for key in modules if self._is_shared(key[0], len(importers[key])))
        self.namespaces = sorted({package for package, _ in shared})
        self.built = sorted(
            f"{package}.{last}"
            for (package, last), own in importers.items()
            if self._has_source(package, last)
            or ((package, last) in modules and self._is_optional(package, last, own))
            if package not in self.namespaces
            and presence_without_file(f"{package}.{last}", model) is MISSING
        )

    def _is_shared(self, package: str, importers: int) -> bool:
        """An application without `__init__.py` files has modules of its own there, or is `src`."""
        index = self._model.index
        if package in ("src", "app") or any(
            m and m.home for m in map(index.find, lineage(package))
        ):
            return False
        members = [index.find(f"{package}.{member}") for member in index.members(package)]
        packages = [member for member in members if member and member.folders]
        # Where the packages inside have an `__init__.py`, the outer one was left out on purpose.
        is_deliberate = 2 * sum(bool(member.home) for member in packages) > len(packages)
        is_relied_on = importers > _MOST_STALE_IMPORTS
        return len(members) in (1, len(packages)) or (is_deliberate and is_relied_on)

    def _has_source(self, package: str, last: str) -> bool:
        holder = self._model.index.find(package)
        folders = holder.folders if holder else ()
        paths = (os.path.join(f, last + word) for f in folders for word in _SOURCE_WORDS)
        return any(os.path.isfile(path + end) for path in paths for end in _SOURCES)

    def _is_optional(self, package: str, last: str, importers: set[File]) -> bool:
        model, name = self._model, f"{package}.{last}"
        edges = [
            (file, edge)
            for file in importers
            for edge in model.graph.edges(
                file, lambda request: (package, last) in _missing_in(request, model)
            )
            if is_within(edge.name, name)
        ]
        is_conditional = last.startswith("_") and all(e.statement.column > 1 for _, e in edges)
        return is_conditional or any(self._is_guarded(*pair) for pair in edges)

    def _is_guarded(self, file: File, edge: Edge) -> bool:
        position = f"{edge.span.line}:{edge.span.column}"
        return self._model.facts.from_text(expects_no_module, file, position)


def _is_empty(package: str, model: Model) -> bool:
    facts = map(model.facts.of, model.index.files_of(package))
    return not any(own.names.strip() or own.statements for own in facts)


def _missing_in(request: Request, model: Model) -> Iterator[tuple[str, str]]:
    """Yield each package of the project with the name of a member that is asked for in vain."""
    names = [f"{request.base}.{name}" for name in request.names if name != "*"]
    for name in names or request.modules:
        nearest = model.index.nearest(name)
        if nearest and nearest.folders and nearest.name != name:
            yield nearest.name, top_of(name[len(nearest.name) + 1 :])
