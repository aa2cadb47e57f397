"""Part of INW006: a layer imports code that no layer owns."""

from collections.abc import Iterator

from inwards_engine.config.layers import Layer
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import PRESENT, presence_of
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.structure.misnamed_imports import misnamed_imports
from inwards_engine.rules.structure.path_imports import path_imports
from inwards_engine.rules.structure.unassigned_module import unassigned_package


def check(model: Model) -> Iterator[Finding]:
    sure = list(misnamed_imports(model))
    yield from sure
    yield from (one for one in path_imports(model) if all(one.place != s.place for s in sure))
    layers = model.config.layers
    for layer, edge in model.edges_where(_is_unowned, layers.of):
        if model.layer_of(edge) or not model.resolver.is_first_party(edge.module, edge.level):
            continue
        presence = presence_of(edge, model)
        # A missing module is for INW010.
        if presence is PRESENT:
            yield from filter(None, [_unassigned_import(edge, layer, model)])


def _is_unowned(_: Layer, module: str, model: Model) -> bool:
    is_own = bool(module and model.index.find(module.partition(".")[0]))
    if not is_own or model.config.layers.of(module):
        return False
    # What an extension module imports could not be checked in a layer either.
    return not model.index.is_compiled(model.index.find(module.partition(".")[0]))


def _unassigned_import(edge: Edge, layer: Layer, model: Model) -> Finding | None:
    layers = model.config.layers
    module = edge.module
    # A version number belongs to no layer. Its module may be imported where all else may be.
    is_generated = layer.rank >= layers.composition_root.rank or not model.index.find(module)
    package = unassigned_package(module, model)
    is_own_version = (
        edge.member == "__version__" and module.partition(".")[0] in layers.top_packages
    )
    if is_own_version or (module.endswith("._version") and is_generated):
        return None
    home = layers.package_in(layer, edge.package)
    if package is None:
        message = f'"{module}" is a package above the layers, and could pass on anything'
        first = f"Import it from the module that defines it, not from {module}."
    else:
        message = f'"{package}" is in no layer, so nothing checks what it imports'
        first = f"Move the code you need from {module} into {home}, or into a layer further in."
    return Finding(
        "INW006",
        edge.span,
        edge.name,
        f'Layer "{layer.name}" imports "{edge.name}", but {message}.',
        "Import only code that a layer owns.",
        (
            first,
            f"Or ask the user which layer {package or module} belongs to. Do not edit "
            "[tool.inwards] yourself: `ignore` does not allow this import.",
        ),
        imported=edge.name,
        statement=edge.statement.line,
    )
