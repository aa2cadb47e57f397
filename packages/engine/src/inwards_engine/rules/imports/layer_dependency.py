"""INW001: an inner layer imports an outer one, or a sibling. Through a loader, that is INW011."""

from collections.abc import Iterator

from inwards_engine.config.layers import Layer
from inwards_engine.facts.kinds import DYNAMIC, TYPE_ONLY
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import MISSING, presence_of
from inwards_engine.graph.resolver import Request
from inwards_engine.rules.advice.steps import USE_A_PROTOCOL, no_dodges, step_for_importer
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.outward_attributes import outward_uses


def check(model: Model) -> Iterator[Finding]:
    layers = model.config.layers

    def names_outer_code(layer: Layer, request: Request) -> bool:
        names = [request.base, *request.modules, *(f"{request.base}.{n}" for n in request.names)]
        return any(layers.forbids(layer, name) for name in names)

    for layer, edge in model.edges_where(may_point_outwards, layers.of, names_outer_code):
        is_exempt = layer.allows_type_imports and edge.kind == TYPE_ONLY
        if edge.kind == DYNAMIC or is_exempt:
            continue
        if owner := forbidden_owner(layer, edge, model):
            yield outward(edge, layer, owner, model)
    for file in model.checked:
        if own := layers.of(file.module):
            for use in outward_uses(file, own, model):
                if owner := forbidden_owner(own, use, model):
                    yield outward(use, own, owner, model, "use")


def may_point_outwards(layer: Layer, module: str, model: Model) -> bool:
    layers = model.config.layers
    if layers.forbids(layer, module):
        return True
    # A layer may also own a name in the module that is no module, or is not written yet.
    return layers.owners.may_differ_below(module)


def forbidden_owner(layer: Layer, edge: Edge, model: Model) -> Layer | None:
    """Return the layer that an edge leads into, if `layer` may not import it."""
    owner = model.layer_of(edge)
    if owner is None or layer.may_import(owner):
        return None
    return None if _is_missing_from_catch_all(edge, model) else owner


def _is_missing_from_catch_all(edge: Edge, model: Model) -> bool:
    """An entry that takes whatever others leave says nothing of where a missing module belongs."""
    config = model.config
    if model.index.find(edge.base) or not config.rules["INW010"].reports_in(edge.importer):
        return False
    match = config.layers.owners.match(edge.base)
    is_catch_all = match is not None and config.layers.owners.may_differ_below(match.prefix)
    return is_catch_all and not edge.loader and presence_of(edge, model) is MISSING


def outward(edge: Edge, layer: Layer, owner: Layer, model: Model, act: str = "import") -> Finding:
    is_sibling = owner.rank == layer.rank
    relation = "sibling" if is_sibling else "outer"
    through = f" through {edge.loader}" if edge.loader else ""
    return Finding(
        "INW011" if edge.kind == DYNAMIC else "INW001",
        edge.span,
        edge.name,
        f'Layer "{layer.name}" {act}s "{edge.name}"{through}, '
        f'which is in the {relation} layer "{owner.name}".',
        f'Keep "{layer.name}" from depending on "{owner.name}".',
        (step_for_importer(edge, model) or USE_A_PROTOCOL, no_dodges(layer)),
        imported=edge.name,
        statement=edge.statement.line,
    )
