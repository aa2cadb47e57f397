"""Imports that look like a library's, and may reach code of the project through `sys.path`."""

import os
import re
from collections.abc import Callable

from inwards_engine.base.files import is_inside
from inwards_engine.config.patterns import is_test, last_of, lineage, top_of
from inwards_engine.facts.cache import MENTIONS
from inwards_engine.facts.literals import matches_at
from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.import_names import known_libraries
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_INIT = os.sep + "__init__.py"


def may_be_own_code(top: str, file: File, ships: bool, model: Model) -> bool:
    others = model.shared(_path_modules).get(top, set()) - {file}
    return (
        any(not (ships and is_test(other.module)) for other in others)
        # A test names the modules that it makes.
        or (is_test(file.module) and top in model.facts.from_text(quoted_names, file))
        or _lies_beside_a_script(top, file, model)
        or _may_be_put_on_path(top, file, model)
    )


def is_bundled(top: str, model: Model) -> bool:
    """Does an excluded top-level folder, such as `libs`, hold a copy of a library?"""
    folders = filter(model.config.excluded.__contains__, model.index.members(""))
    return any(model.index.files_of(f"{folder}.{top}") for folder in folders)


def _lies_beside_a_script(top: str, file: File, model: Model) -> bool:
    """Python puts a script's folder on the path, even if that is a package."""
    index = model.index
    homes = (
        package
        for package in lineage(file.package)
        if f"{package}.{top}" != file.module and index.find(f"{package}.{top}")
    )
    return any(map(model.shared(_script_folders), homes))


def _script_folders(model: Model) -> Callable[[str], bool]:
    """Return a test of whether a package holds a script."""

    def holds_script(package: str) -> bool:
        names = (f"{package}.{member}" for member in model.index.members(package))
        files = (file for name in names for file in model.index.files_of(name))
        return any(_runs_by_its_path(file, model) for file in files)

    return model.facts.memo(holds_script)


def _runs_by_its_path(file: File, model: Model) -> bool:
    """A `__main__` guard alone may be for `python -m`. It must also import a neighbour so."""
    tops = {top_of(module) for module in model.graph.modules_named(file)} - STANDARD_LIBRARY
    unknown = (top for top in tops if top not in known_libraries() and not model.index.find(top))
    has_neighbour = any(model.index.find(f"{file.package}.{top}") for top in unknown)
    return has_neighbour and model.facts.from_text(_has_main_guard, file)


def _has_main_guard(source: Source) -> bool:
    return re.search(r"""\nif __name__ == ["']__main__""", source.text) is not None


def _may_be_put_on_path(top: str, file: File, model: Model) -> bool:
    """Does the file change `sys.path`, or another below a folder with it and such a module?"""
    namesakes = model.shared(_by_last_name).get(top, set()) - {file}
    if not namesakes:
        return False
    homes = {os.path.dirname(one.path.removesuffix(_INIT)) for one in namesakes}
    return _is_path_changed_by(file, model) or any(
        model.shared(_path_changes)(home) for home in homes if is_inside(file.path, home)
    )


def _path_changes(model: Model) -> Callable[[str], bool]:
    """Return a test of whether any file below a folder, tests aside, changes `sys.path`."""
    facts = model.facts
    importers, _ = facts.tracked(
        lambda files: [file for file in files if _imports_sys(file, model)],
        [file for file in model.mentioning("sys") if not is_test(file.module)],
    )

    def is_changed_below(folder: str) -> bool:
        # This note stands for a read of every file, which each verdict would have to keep.
        facts.reads.update((MENTIONS, MENTIONS + "sys"))
        below = (file for file in importers if file.path.startswith(folder + os.sep))
        return any(facts.from_text(_changes_path, file) for file in below)

    return facts.memo(is_changed_below)


def _is_path_changed_by(file: File, model: Model) -> bool:
    return _imports_sys(file, model) and model.facts.from_text(_changes_path, file)


def _imports_sys(file: File, model: Model) -> bool:
    # Few files pass the first test, and the others' imports need not be resolved.
    texts = (text for text, _, _, _ in model.facts.imports_of(file).statements)
    return any("sys" in text for text in texts) and "sys" in model.graph.modules_named(file)


def _path_modules(model: Model) -> dict[str, set[File]]:
    """Return the files that an entry of `sys.path` could make top-level modules, by that name.

    Such an entry leads to a folder that is no package, as `apps/` often is, or to test helpers.
    """
    found: dict[str, set[File]] = {}
    packages = {file.module for file in model.files if file.is_package}
    for file in model.files:
        parent, _, name = file.module.rpartition(".")
        if parent not in packages or is_test(parent):
            found.setdefault(name, set()).add(file)
    return found


def _by_last_name(model: Model) -> dict[str, set[File]]:
    found: dict[str, set[File]] = {}
    for file in model.files:
        found.setdefault(last_of(file.module), set()).add(file)
    return found


def _changes_path(source: Source) -> bool:
    return bool(
        matches_at(r"sys\.path(?:\.(?:insert|append|extend)\(| *+\+?= )", source.text, "sys")
    )


def quoted_names(source: Source) -> set[str]:
    return set(re.findall(r"""["'/](\w++)(?:\.py)?["']""", source.text))
