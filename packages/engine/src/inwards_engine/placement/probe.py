"""Ask the real check what it would say of a module that holds only some imports."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from inwards_engine.config.patterns import lineage
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.rules.finding import Finding

# Findings on a whole file stand on line 1, so the imports start below it.
_FIRST_LINE = 2
# After unsaved text, a project searches all its kept results for stale ones. A twin keeps few.
_TWINS: WeakKeyDictionary[Project, Project] = WeakKeyDictionary()


class Verdict(NamedTuple):
    """`blocked` pairs imports with findings; `objections` are to the module itself."""

    module: str
    path: str
    exists: bool
    blocked: list[tuple[str, Finding]]
    objections: list[Finding]


class Prober:
    def __init__(self, project: Project, model: Model, imports: Sequence[str]) -> None:
        self._project = project
        if project not in _TWINS or _TWINS[project].config is not model.config:
            _TWINS[project] = Project(model.config, cache=False)
        self._has_contracts = bool(model.config.contracts)
        self._index = model.index
        self._contexts = model.config.contexts
        self._imports = imports
        self._text = "\n".join(["", *map(_statement, imports), ""])

    def enclosing_module(self, module: str) -> str | None:
        """Return the plain module that a name lies inside, which can hold no other module."""
        outer = self._index.nearest(module)
        return outer.name if outer and outer.name != module and not outer.folders else None

    def verdict(
        self,
        module: str,
        as_package: bool = False,
        is_named: bool = False,
        is_acyclic: bool = False,
    ) -> Verdict:
        """`is_acyclic` says that the imports are known to close no cycle of modules."""
        path = self._path_of(module, as_package)
        verdict = Verdict(module, path, os.path.lexists(path), [], [])
        starts_package = not os.path.isdir(os.path.dirname(path))
        # The check of an edit also looks for cycles, chains and missing members. That search is
        # slow, and needless for a new module, which nothing imports, unless it joins a context.
        may_close = verdict.exists and (self._has_contracts or not is_acyclic)
        edit = bool(is_named or may_close or starts_package or self._contexts.of(module))
        project = self._project if edit or self._has_contracts else _TWINS[self._project]
        report = project.check([path], {path: self._text}, edit=edit, baseline=False, advice=False)
        for found in report.findings:
            if found.path == path and found.line >= _FIRST_LINE:
                verdict.blocked.append((self._imports[found.line - _FIRST_LINE], found))
            # What a package lacks already is not the new module's doing.
            elif found.path == path and (found.code != "INW008" or starts_package):
                verdict.objections.append(found)
        return verdict

    def _path_of(self, module: str, as_package: bool) -> str:
        index = self._index
        if files := index.files_of(module):
            return files[0].path
        packages = (found for name in lineage(module)[::-1] if (found := index.find(name)))
        package = next((found for found in packages if found.folders), None)
        inside = module[len(package.name) :] if package else module
        stem = os.path.join(package.folders[0] if package else index.roots[0], *inside.split("."))
        return os.path.join(stem, "__init__.py") if as_package or not inside else stem + ".py"


def _statement(name: str) -> str:
    module, _, last = name.rpartition(".")
    return f"from {module} import {last}" if module and last[0].isupper() else f"import {name}"
