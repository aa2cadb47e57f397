"""What a file imports from outside its own project. The reader is for `Model.per_file`."""

import os
from collections.abc import Callable
from functools import cache

from inwards_engine.base.files import is_inside
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.options import UndeclaredDependencyOptions
from inwards_engine.config.patterns import Owners, is_test, last_of, top_of
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

# The records are plain tuples, since a warm check loads one for each file.
# The file's project folder, whether it ships, and its origins. An origin is a library's
# top-level name, or another project's folder.
Uses = tuple[str, bool, tuple[str, ...]]

# Among the origins of a script that has a list of its own.
SCRIPT = "# /// script"
_DEVELOPMENT_FOLDERS = frozenset(
    "bench benchmark benchmarks bin ci demo demos dev doc docs e2e example examples hack "
    "notebooks samples sandbox script scripts".split()
)
_TEST_FOLDERS = frozenset(
    "pytest test tests testing test_suite testsuite test_utils testutils unittests".split()
)
# A tool runs these in an environment of its own, as PyInstaller does with `hook-*.py`.
_TOOL_FILES = ("noxfile.py", "toxfile.py")
# Beside a manifest, these are hooks of the build or tasks for developers.
_BUILD_FILES = ("build.py", "hatch_build.py", "pdm_build.py", "dodo.py", "fabfile.py", "tasks.py")
# Only pytest loads files whose names start so.
_PLUG_INS = ("pytest_plugin", "_pytest_plugin")


def uses_of(file: File, model: Model) -> Uses | None:
    projects = model.shared(Projects)
    folder, name = os.path.split(file.path)
    own = projects.holding(folder)
    # A stub never runs, and a template's imports are those of the project that it will make.
    if name.endswith(".pyi") or "{{" in file.module:
        return None
    if name in _TOOL_FILES or name.startswith("hook-"):
        return None
    if name == "setup.py" and _is_build_script(file, folder, model):
        return None
    origins = {projects.origin_of(module) for module in model.graph.modules_named(file)} - {"", own}
    if not origins:
        return None
    if model.facts.imports_of(file).script is not None:
        origins.add(SCRIPT)
    uses = (own, projects.ships(file, own), tuple(sorted(origins)))
    # Equal records that are one object are stored once.
    return projects.records.setdefault(uses, uses)


def _is_build_script(file: File, folder: str, model: Model) -> bool:
    """A module such as `app/db/setup.py` is none."""
    names = (name for request in model.graph.requests(file) for name in request.dotted_names)
    return CONFIG_NAME in model.index.listing(folder).others or any(
        top_of(name) in ("distutils", "setuptools") or last_of(name) == "setup" for name in names
    )


class Projects:
    """Places files and modules in projects. What it remembers rests on folder listings alone."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._development = Owners.of(model.config.options(UndeclaredDependencyOptions).development)
        self.records: dict[Uses, Uses] = {}
        self.holding: Callable[[str], str] = cache(self._find_holder)
        self.origin_of: Callable[[str], str] = cache(self._find_origin)

    def _find_holder(self, folder: str) -> str:
        """Return the nearest folder that may be a project, or else the root."""
        index = self._model.index
        listing, parent = index.listing(folder), os.path.dirname(folder)
        is_project = CONFIG_NAME in listing.others or (
            "setup.py" in listing.sources and not listing.has_module("__init__")
        )
        is_last = folder in index.roots or parent == folder
        return folder if is_project or is_last else self.holding(parent)

    def _find_origin(self, module: str) -> str:
        """It is empty for the standard library, and where a module is another rule's business."""
        model, top = self._model, module.partition(".")[0]
        if not top.isidentifier() or top in STANDARD_LIBRARY:
            return ""
        if not model.resolver.is_first_party(module):
            is_own = model.config.layers.of(module) or model.is_generated(module)
            return "" if is_own else top
        found = model.index.nearest(module)
        return self.holding(found.home) if found and found.home else ""

    def ships(self, file: File, project: str) -> bool:
        config, module = self._model.config, file.module
        # A root such as `tests` or `scripts` is no part of its modules' names.
        has_manifest = CONFIG_NAME in self._model.index.listing(project).others
        start = project if has_manifest or not is_inside(project, config.folder) else config.folder
        first = file.path[len(start) + 1 :].partition(os.sep)[0]
        parts = file.path.removeprefix(config.folder + os.sep).removesuffix(".py").split(os.sep)
        layer = config.layers.of(module)
        is_outside_layers = (
            config.layers.all
            and start == config.folder
            and (module.partition(".")[0] not in config.top_packages)
        )
        return not (
            is_test(module)
            or any(part in _TEST_FOLDERS or part.endswith("_tests") for part in parts)
            or parts[-1].startswith(_PLUG_INS)
            or first in _DEVELOPMENT_FOLDERS
            or self._is_tooling(start, first, layer is not None)
            # Nor does a sample project in the manual.
            or parts[0] in ("doc", "docs")
            or (has_manifest and first in _BUILD_FILES)
            or is_outside_layers
            or (layer and layer.holds_tests)
            or module in self._development
        )

    def _is_tooling(self, project: str, name: str, is_in_layer: bool) -> bool:
        """Judge the top-level folders whose names suit a part of the product just as well."""
        model = self._model
        if name == "features":
            # behave keeps its code in `steps`.
            return "steps" in model.index.listing(os.path.join(project, name)).folders
        if name == "tasks" and is_in_layer:
            own = model.index.file_at(os.path.join(project, name, "__init__.py"))
            return own is not None and "invoke" in map(top_of, model.graph.modules_named(own))
        return name in ("tasks", "tools") and not is_in_layer
