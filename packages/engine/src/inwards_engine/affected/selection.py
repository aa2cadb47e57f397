"""Follow what files need backwards, from the changed files to the tests."""

import os
from collections.abc import Container, Iterable, Iterator
from typing import Any

from inwards_engine.affected.mentions import ANY, ANY_FILE, SETTINGS
from inwards_engine.affected.needs import Needs, names_of, read_doctest_needs, read_needs
from inwards_engine.affected.suite import Suite
from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import TOOLING_FOLDERS, folders_upward, is_inside
from inwards_engine.compare.changes import Base
from inwards_engine.compare.repository import Repository
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import is_test, lineage
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import Routes, followed, predecessors_in, towards
from inwards_engine.project import Project
from inwards_engine.tree.index import File

# These run before any test, and nothing imports them.
_START_UP_FILES = ("setup.py", "build.py", "hatch_build.py", "pdm_build.py", "sitecustomize.py")
_NEVER_RUN_BY_PATH = ("conftest.py", "__init__.py")
# Alembic runs the files that import these, for whoever uses it or a wrapper of it.
_IN_MIGRATIONS = frozenset({"alembic.op", "alembic.context"})
_MIGRATORS = ("alembic", "flask_migrate", "pytest_alembic")
# Test runs and Inwards itself write here, and not every project has git ignore them.
_OUTPUT_FOLDERS = frozenset({*TOOLING_FOLDERS, ".inwards", ".git"})


def changed_since(ref: str, folder: str) -> list[str]:
    """Return the files that differ from the merge base with a ref, committed or not."""
    repository = Repository.holding(folder)
    if repository is None:
        raise InwardsError(f'cannot compare with "{ref}" outside git. Name the changed files.')
    bases = [Base(repository, commit) for commit in repository.old_commits(ref)]
    if not bases:
        raise InwardsError(f'cannot compare with "{ref}": there is no such commit yet.')
    paths = {path for base in bases for path in base.changed_paths()}
    return [p for p in paths if _OUTPUT_FOLDERS.isdisjoint(repository.name_of(p).split("/"))]


def select_tests(config: Config, paths: Iterable[str]) -> dict[str, Any]:
    """Return `inwards/affected@1` for some changed files and folders."""
    model = _model_with_tests(config)
    changed = sorted({file for path in paths for file in _files_at(os.path.abspath(path))})
    search = _Search(model, changed)
    starts = search.files.keys() & changed
    if model.tree.links:
        real = set(map(os.path.realpath, changed))
        starts.update(path for path in search.files if os.path.realpath(path) in real)
    model.save()
    unplaced = [path for path in changed if not search.can_place(path)]
    routes = towards(starts, search.dependents)
    return {
        "schema": "inwards/affected@1",
        "changed": list(map(shown_path, changed)),
        "unplaced": list(map(shown_path, unplaced)),
        "tests": [shown_path(path) for path in search.tests if unplaced or path in routes],
        "totalTests": len(search.tests),
        "modules": [search.described(path, routes) for path in search.files if path in routes],
    }


def _model_with_tests(config: Config) -> Model:
    """Tests often lie outside the roots. The model has a name, and so a cache, of its own."""
    is_covered = any(is_inside(config.folder, root) for root in config.roots)
    table = {"root": config.roots if is_covered else [*config.roots, config.folder]}
    return Project(Config(f"{config.path}#affected", "", {"tool": {"inwards": table}})).model()


def _files_at(path: str) -> list[str]:
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = set(inner) - _OUTPUT_FOLDERS
        found += [os.path.join(folder, name) for name in names]
    return found or [path]


class _Search:
    """`dependents` leads from a file to its names, and from those to the files that need them."""

    def __init__(self, model: Model, changed: list[str]) -> None:
        present = model.files
        self._suite = Suite(model.config.folder, model.tree.projects)
        self._needs = {
            file.path: needs
            for file, needs in zip(present, model.per_file(read_needs, present), strict=True)
        }
        deleted = (model.index.file_at(path) for path in changed if not os.path.lexists(path))
        self.files = {file.path: file for file in sorted([*present, *filter(None, deleted)])}
        self._collected = set(filter(self._suite.collects, self.files))
        self.tests = [file.path for file in present if file.path in self._collected]
        doctested = [f for f in present if f.path in self._collected and not is_test(f.module)]
        for file, needs in zip(
            doctested, model.per_file(read_doctest_needs, doctested), strict=True
        ):
            self._needs[file.path] = needs | self._needs[file.path]
        common = self._needs_of_every_test()
        for path in self.tests:
            self._needs[path] = common | _around(path) | self._needs[path]
        for path, needs in self._needs.items():
            if commands := needs.keys() & self._suite.scripts.keys():
                run = {n: needs[c] for c in commands for n in lineage(self._suite.scripts[c])}
                self._needs[path] = run | needs
        self.dependents = predecessors_in(self._needs)
        starts = {name.removesuffix(ANY) for name in self.dependents if name.endswith(ANY)}
        for path, file in self.files.items():
            names = [*_answered(file, names_of(file, model.index), starts)]
            if not (path in self._collected or os.path.basename(path) in _NEVER_RUN_BY_PATH):
                names += (ANY_FILE, ANY)
            if not _IN_MIGRATIONS.isdisjoint(self._needs.get(path, ())):
                names += _MIGRATORS
            self.dependents.setdefault(path, []).extend(filter(self.dependents.get, names))

    def _needs_of_every_test(self) -> Needs:
        plugins = (name for plugin in self._suite.plugins for name in lineage(plugin))
        common: Needs = dict.fromkeys(plugins, ("plugin", 0))
        if settings := [path for path, needs in self._needs.items() if SETTINGS in needs]:
            # Which variant of the settings is in force may be chosen outside the project.
            settings += [
                path for path, f in self.files.items() if "settings" in f.module.split(".")
            ]
            common |= dict.fromkeys(settings, ("django-settings", 0))
        return common

    def can_place(self, path: str) -> bool:
        file, name = self.files.get(path), os.path.basename(path)
        if file is None or (name in _START_UP_FILES and not self._is_in_package(path)):
            return False
        is_named = set(self.dependents[path]) - {ANY_FILE, ANY}
        is_used = is_named or name == "conftest.py" or path in self._collected
        # A file among the tests that nothing imports is one that they read.
        return bool(is_used) or not is_test(file.module)

    def _is_in_package(self, path: str) -> bool:
        return os.path.join(os.path.dirname(path), "__init__.py") in self.files

    def described(self, path: str, routes: Routes) -> dict[str, Any]:
        steps = followed(routes, path)
        chain = []
        for at, step in enumerate(steps[:-1]):
            if step in self.files:
                via, line = self._needs[step][steps[at + 1]]
                via = "migration" if steps[at + 1] in _MIGRATORS else via
                needed = next(later for later in steps[at + 1 :] if later in self.files)
                hop = {"file": shown_path(step), "needs": shown_path(needed), "via": via}
                chain.append(hop | {"line": line or None})
        return {"module": self.files[path].module, "file": shown_path(path), "chain": chain}


def _around(test: str) -> Needs:
    """Return the files that pytest loads for a test, whether or not they exist."""
    return {
        os.path.join(folder, name): (via, 0)
        for folder in folders_upward(test)
        for name, via in (("conftest.py", "conftest"), ("__init__.py", "package-init"))
    }


def _answered(file: File, names: list[str], starts: Container[str]) -> Iterator[str]:
    """Yield the needs that a file meets. Tests also name scripts by their file names."""
    yield from names
    if not file.is_package:
        yield os.path.basename(file.path)
    is_product = not is_test(file.module)
    for start in (name[:length] for name in names for length in range(len(name) + 1)):
        # `shop.*` does not mean the tests in `shop.tests`, but `shop.tests.*` does.
        if start in starts and (is_product or is_test(start)):
            yield start + ANY
