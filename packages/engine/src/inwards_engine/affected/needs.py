"""What a file needs when it runs, as names that other files answer to.

Names are not resolved to one file each. `sys.path` is open in a test run, and a name must still
match the module that has just been deleted.
"""

import os
import re
from collections.abc import Iterator

from inwards_engine.config.patterns import is_test, lineage, parent_of, top_of
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.resolver import PATH_LOADERS
from inwards_engine.rules.imports.attribute_uses import imported_modules, module_reached, uses_of
from inwards_engine.tree.index import File, Index
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

# A name that ends so stands for all the product's modules that start with the rest of it.
ANY = "*"
# Among a file's needs: it runs a file by a computed path, which may be any that is not a test.
ANY_FILE = "@file"
# Among a file's needs, this marks it as Django's settings.
SETTINGS = "@settings"

# For each name: how the file comes to need it, and on which line.
Needs = dict[str, tuple[str, int]]

# A module or an object in quotes, or the end of a path to a Python file.
_QUOTED = re.compile(r"""["'/]([^\W\d][\w.-]*+)(?::[\w.]++)?(?=["'])|-m ([\w.]++)""")
_RUNS_TEXT = ("eval", "exec", "compile", "sys.modules")


def read_needs(file: File, model: Model) -> Needs:
    needs: Needs = {}
    for name, via, line in _needed(file, model.seen_from(file)):
        needs.setdefault(name, (via, line))
        for package in lineage(name)[:-1]:
            needs.setdefault(package, ("package-init" if via == "import" else via, line))
    return needs


def _needed(file: File, model: Model) -> Iterator[tuple[str, str, int]]:
    if model.facts.of(file).fault:
        yield ANY, "unreadable", 1
    for edge in model.graph.edges(file):
        # A stub's imports may be a lazy loader's list.
        if edge.kind != TYPE_ONLY or file.path.endswith(".pyi"):
            yield from _of_edge(edge)
    for root in imported_modules(file, lambda name: bool(model.index.importable_in(name)), model):

        def submodule(name: str, package: str = root.target) -> str:
            return "" if (reached := module_reached(package, name, model)) == package else reached

        for use in uses_of(root, submodule, file, model):
            if use.kind != TYPE_ONLY:
                yield use.name, "attribute", use.span.line
    yield from _in_strings(model.source(file))


def _of_edge(edge: Edge) -> Iterator[tuple[str, str, int]]:
    via, line = "loader" if edge.loader else "import", edge.span.line
    if edge.base:
        yield edge.base, via, line
        yield edge.name, via, line
    elif edge.loader and edge.loader not in _RUNS_TEXT:
        top = top_of(edge.package)
        own_package = "" if is_test(edge.importer) or not top else f"{top}."
        yield (edge.member or own_package) + ANY, "computed-name", line
        if edge.loader.endswith(PATH_LOADERS):
            yield ANY_FILE, "computed-name", line


def _in_strings(source: Source) -> Iterator[tuple[str, str, int]]:
    """`mock.patch`, `pytest_plugins`, `python -m` and frameworks all take modules by name."""
    is_settings = bool(re.search(r"(?m)^INSTALLED_APPS\b", source.text))
    # Elsewhere, a single word is too often just a word.
    takes_words = is_settings or is_test(source.module)
    if is_settings:
        yield SETTINGS, "string", 1
    # The graph has this loader only where its path is a constant.
    if run := re.search(r"""run_path\((?!\s*+["'][^"']*+["']\s*+[,)])""", source.text):
        yield ANY_FILE, "computed-name", source.position(run.start())[0]
    for found in _QUOTED.finditer(source.text):
        name = found[1] or found[2]
        if takes_words or "." in name:
            line = source.position(found.start())[0]
            yield name, "string", line
            if takes_words:
                yield f"{name}.__main__", "string", line
            if is_settings:
                # Django finds an app's models, views and commands by itself.
                app = re.split(r"\.apps\.[A-Z]", name)[0]
                yield f"{app}.{ANY}", "django-app", line


def names_of(file: File, index: Index) -> list[str]:
    """Return a file's name from each folder that could be on `sys.path`: one that is no package."""
    folder, name = os.path.split(file.path)
    stem = parent_of(name)
    parts = [] if stem == "__init__" else [stem]
    names = [file.module]
    while index.root_of(folder):
        is_package = not parts or index.listing(folder).has_module("__init__")
        if not is_package and parts[0] not in STANDARD_LIBRARY:
            names.append(".".join(parts))
        folder, package = os.path.split(folder)
        if not package:
            break
        parts.insert(0, package)
    return list(dict.fromkeys(names))
