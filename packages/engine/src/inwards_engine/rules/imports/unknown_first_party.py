"""INW010: an import names a module of the project that does not exist."""

import os
from collections.abc import Iterator

from inwards_engine.config.layers import Layer
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import (
    MISSING,
    is_expected_to_fail,
    may_mean_a_neighbour,
    presence_of,
)
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.layer_dependency import forbidden_owner
from inwards_engine.rules.libraries import may_mean_a_library

# The other loaders only ask whether a module is there, or take a file's path.
_IMPORTING_LOADERS = ("import_module", "__import__", "run_module", "import_string", "resolve_name")


def check(model: Model) -> Iterator[Finding]:
    for _, edge in model.edges_where(_may_be_missing, bool):
        layer = model.config.layers.of(edge.importer)
        if not edge.base:
            # Outside the layers, a folder may be imported as part of a package further out.
            if layer and not edge.loader:
                yield _climbing(edge)
        elif _is_missing(edge, layer, model):
            yield from filter(None, [_unless_expected(edge, layer, model)])


def _may_be_missing(_: bool, module: str, model: Model) -> bool:
    if not module or model.index.find(module):
        return not module
    top = module.partition(".")[0]
    return top in model.config.layers.top_packages or model.index.find(top) is not None


def _is_missing(edge: Edge, layer: Layer | None, model: Model) -> bool:
    if edge.loader and not edge.loader.endswith(_IMPORTING_LOADERS):
        return False
    if layer and forbidden_owner(layer, edge, model):
        return False
    if not (model.layer_of(edge) or model.resolver.is_first_party(edge.module, edge.level)):
        return False
    if may_mean_a_library(edge, model):
        return False
    if presence_of(edge, model) is not MISSING or may_mean_a_neighbour(edge, model.index):
        return False
    from inwards_engine.rules.imports import supplied_modules as supplied

    name = edge.base
    return not (
        supplied.is_from_a_dependency(name, model) or supplied.is_from_a_nested_build(name, model)
    )


def _unless_expected(edge: Edge, layer: Layer | None, model: Model) -> Finding | None:
    """The code may make the module, or expect to lack it. In a layer, git must then ignore it."""
    from inwards_engine.graph.exports.registration import may_register

    file = model.index.file_at(edge.span.path)
    package, part = model.index.first_missing(edge.base)
    if file and edge.statement.column > 1 and may_register(file, part, model):
        return None
    if not (file and is_expected_to_fail(edge, file, model)):
        return _missing(edge, model)
    if layer is None or edge.loader:
        return None
    found = model.index.find(package)
    stems = [os.path.join(folder, part) for folder in (found.folders if found else ())]
    paths = [stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py")]
    return _missing(edge, model)._replace(unless_ignored=tuple(paths))


def _missing(edge: Edge, model: Model) -> Finding:
    package, part = model.index.first_missing(edge.base)
    lack = f'"{package}" holds no module "{part}"' if package else f'there is no "{part}"'
    return Finding(
        "INW010",
        edge.span,
        edge.base,
        f'Module "{edge.base}" does not exist: {lack}.',
        "Import a module that exists, or write this one first.",
        (
            f"Look through {package or 'the project'} for the code you mean, and import that.",
            f"If it is new, create {edge.base} before you import it.",
            *_other_answers(package, model),
            "Do not wrap the import in try/except or add an empty file to quiet this.",
        ),
        imported=edge.base,
        statement=edge.statement.line,
    )


def _other_answers(package: str, model: Model) -> list[str]:
    found = model.index.find(package)
    if package and found and not found.home:
        return [
            "If another distribution adds it, "
            f'ask the user to list "{package}" in `namespace-packages`.'
        ]
    return ["If a build makes it, ask the user to list it in `generated`."]


def _climbing(edge: Edge) -> Finding:
    top = edge.importer.partition(".")[0]
    return Finding(
        "INW010",
        edge.span,
        edge.member,
        f'The relative import "{edge.member}" leaves the top-level package "{top}", '
        "which Python refuses.",
        "Use fewer dots, or an absolute import.",
        (f"In {edge.importer}, import the module by its full name, starting at its package.",),
    )
