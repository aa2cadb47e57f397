"""The close look of INW103: is an import declared, in doubt, or missing?"""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial

from inwards_engine.base.files import is_inside
from inwards_engine.config.options import UndeclaredDependencyOptions
from inwards_engine.config.patterns import lineage
from inwards_engine.facts import kinds
from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.import_names import HOSTED
from inwards_engine.rules.dependencies.messages import no_manifest, undeclared, unreadable
from inwards_engine.rules.dependencies.needs import Needs
from inwards_engine.rules.dependencies.own_code import is_bundled, may_be_own_code
from inwards_engine.rules.dependencies.owners import Library, Owners
from inwards_engine.rules.dependencies.records import Scope, normalised
from inwards_engine.rules.dependencies.scopes import manifest_in, scope_of, script_scope
from inwards_engine.rules.dependencies.uses import SCRIPT, Uses
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File


def judge(files: dict[File, Uses], model: Model) -> Iterator[Finding]:
    outside, home = model.outside, model.config.folder

    @cache
    def judge_of(project: str) -> _Judge | None:
        scope = outside.kept(scope_of, project, home)
        return scope and _Judge(scope, model)

    def verdict_on(file: File, uses: Uses) -> tuple[list[Finding], list[Finding]] | None:
        """Return a file's findings and the warnings on its manifest, if it has one."""
        project, ships, origins = uses
        if SCRIPT in origins:
            block = model.facts.imports_of(file).script
            own: _Judge | None = _Judge(outside.kept(script_scope, file.path, block, home), model)
        else:
            own = judge_of(project)
        if own is None:
            return None
        manifest = own.scope.manifest
        # The sample projects among a test's data are often broken on purpose.
        is_warned = ships or SCRIPT in origins or is_inside(home, manifest.folder)
        # Finding a file's imports costs far more than judging the names of its libraries.
        is_suspect = manifest.is_complete and any(own.may_lack(ships, one) for one in origins)
        findings = list(own.findings(file, ships)) if is_suspect else []
        return findings, own.warnings if is_warned else []

    verdicts = model.per_file_with_outside(verdict_on, files)
    warnings: list[Finding] = []
    is_manifest_missed = False
    for (file, (_, ships, _)), verdict in zip(files.items(), verdicts, strict=True):
        if verdict:
            yield from verdict[0]
            warnings += verdict[1]
        elif ships and not is_manifest_missed and _needs_a_library(file, model):
            warnings.append(no_manifest(model))
            is_manifest_missed = True
    if model.named is None:
        yield from dict.fromkeys(warnings)


def _needs_a_library(file: File, model: Model) -> bool:
    needs = Needs(file, model.seen_from(file))
    return not all(needs.is_optional(edge) for edge, _ in needs.imports(lambda *_: True))


class _Judge:
    """Judges the files under one manifest."""

    def __init__(self, scope: Scope, model: Model) -> None:
        self.scope = scope
        self.warnings = [unreadable(one, scope.manifest, model) for one in scope.manifest.problems]
        self._model = model
        self._ignored = {*HOSTED, *model.config.options(UndeclaredDependencyOptions).ignore}
        self._lacking = cache(self._find_lacking)
        self._listed_in = cache(self._find_listed_in)

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self.scope, self._model)

    def may_lack(self, ships: bool, origin: str, *modules: str) -> bool:
        """May any import from an origin, or only from a module of it, be undeclared?"""
        return all(
            self._owners.is_shared(name) or self._lacking(name, origin, ships)
            for name in (origin, *modules)
        )

    def findings(self, file: File, ships: bool) -> Iterator[Finding]:
        said, home = set(), self._model.config.folder
        ships = ships and not self._is_left_out(file)
        needs = Needs(file, self._model.seen_from(file))
        for edge, origin in needs.imports(partial(self.may_lack, ships)):
            imported, line = edge.name.removesuffix(".*"), edge.statement.line
            # A module that ships may hold a demo or a tool under its `__main__` guard.
            if edge.kind == kinds.SCRIPT and not self._lacking(imported, origin, False):
                continue
            library = self._lacking(imported, origin, ships)
            # A statement gets one finding for a library, however many names it takes from it.
            if library is None or (library.name, line) in said or needs.is_optional(edge):
                continue
            # A backport may have outlived the Pythons that needed it.
            pythons = needs.pythons_running(edge)
            if pythons is not None and pythons.isdisjoint(self.scope.manifest.pythons):
                continue
            if not self._is_nearby(imported, library, file, ships):
                said.add((library.name, line))
                yield undeclared(edge.span, imported, library, ships, self._owners, home)

    def _is_left_out(self, file: File) -> bool:
        """Does the build name other folders than the file's, or run the file as its backend?"""
        manifest, outside = self.scope.manifest, self._model.outside
        if any(is_inside(file.path, folder) for folder in manifest.backend):
            return True
        first, _, rest = os.path.relpath(file.path, manifest.folder).partition(os.sep)
        if not rest or any(fnmatchcase(first, pattern) for pattern in manifest.built_from):
            return False
        # Names that are no folders here are mapped to others, and tell nothing.
        folders = (os.path.join(manifest.folder, p.rstrip("*")) for p in manifest.built_from)
        return any(outside.ask(os.path.isdir, folder) for folder in folders)

    def _find_lacking(self, imported: str, origin: str, ships: bool) -> Library | None:
        declared = self.scope.shipped if ships else self.scope.development
        if not self._ignored.isdisjoint(lineage(imported)):
            return None
        if os.path.isabs(origin):
            other = self._model.outside.kept(scope_of, origin, self._model.config.folder)
            name = other.manifest.name if other else ""
            if not name or name in declared or self._owners.providers(imported, declared):
                return None
            # A script runs from a checkout, where it may put the project on its path.
            is_script = self.scope.manifest.path.endswith(".py") and not self.scope.manifest.name
            return None if is_script else Library(self._owners.library_of(imported).name, [name])
        owners = self._owners
        if owners.providers(imported, declared):
            return None
        library = owners.library_of(imported)
        if owners.forks_of(library, declared):
            return None
        named = owners.named_after(imported, self.scope.development)
        if not (library.distributions or named):
            named = owners.named_after(imported, owners.requires)
        if library.distributions:
            return library
        if named:
            # With `acme-core` declared, what is missing is `acme.schema` and not `acme`.
            exact = (prefix for prefix in lineage(imported) if normalised(prefix) == named[0])
            return Library(next(exact, library.name), named[:1])
        return None if owners.may_provide(imported, declared) else library

    def _is_nearby(self, imported: str, library: Library, file: File, ships: bool) -> bool:
        """Could the import mean code of the project, or what a nearer requirements file lists?"""
        model, home = self._model, self.scope.homes[0]
        below_home = self._folders_below_home(os.path.dirname(file.path))
        for names in filter(None, map(self._listed_in, below_home)):
            if self._owners.may_provide(imported, names):
                return True
        # Another member's code may lie within reach, and still has to be declared.
        if any(name in self.scope.local for name in library.distributions):
            return False
        top, is_known = imported.partition(".")[0], bool(library.distributions)
        # Code beside the roots is on the path when the project runs from its folder.
        for folder in (home, os.path.join(home, "src"), *(() if ships else below_home)):
            path = os.path.join(folder, top)
            modules = {path + ".py", os.path.join(path, "__init__.py")} - {file.path}
            if any(model.outside.ask(os.path.isfile, module) for module in modules):
                return True
            # An installed library wins over a bare folder of its name, such as `alembic/`.
            if not is_known and model.outside.ask(os.path.isdir, path):
                return True
        return is_bundled(top, model) or (not is_known and may_be_own_code(top, file, ships, model))

    def _folders_below_home(self, folder: str) -> list[str]:
        home = self.scope.homes[0]
        is_below = folder != home and is_inside(folder, home)
        return [folder, *self._folders_below_home(os.path.dirname(folder))] if is_below else []

    def _find_listed_in(self, folder: str) -> frozenset[str]:
        outside = self._model.outside
        nearer = outside.names_in(folder, "requirements", "Pipfile", "environment") and manifest_in(
            outside, folder
        )
        return frozenset(one.name for one in (nearer.declarations if nearer else ()))
