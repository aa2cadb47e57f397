"""Ask the real check what it would say of a module that holds only some imports."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from inwards_engine.config.patterns import lineage
from inwards_engine.findings import Finding
from inwards_engine.index import Index
from inwards_engine.project import Project

# Findings on a whole file stand on line 1, so the imports start below it.
_FIRST_LINE = 2


@dataclass
class Verdict:
    """`blocked` pairs imports with findings; `objections` are to the module itself."""

    module: str
    path: str
    exists: bool
    blocked: list[tuple[str, Finding]]
    objections: list[Finding]


class Prober:
    def __init__(self, project: Project, index: Index, imports: Sequence[str]) -> None:
        self._project = project
        self._index = index
        self._imports = imports
        self._text = "\n".join(["", *map(_statement, imports), ""])

    def holder_of(self, module: str) -> str | None:
        """Return the plain module that a name lies inside, which can hold no other module."""
        outer = self._index.nearest(module)
        return outer.name if outer and outer.name != module and not outer.folders else None

    def verdict(self, module: str, as_package: bool = False) -> Verdict:
        path = self._path_of(module, as_package)
        # As an edit, so that rules also follow the import graph from the probe.
        report = self._project.check([path], {path: self._text}, edit=True, baseline=False)
        verdict = Verdict(module, path, os.path.lexists(path), [], [])
        starts_package = not os.path.isdir(os.path.dirname(path))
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
