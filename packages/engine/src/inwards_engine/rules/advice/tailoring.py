"""The words for one import that a layer may not make. `home` is the importer's part of it."""

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_within
from inwards_engine.graph.model import Model
from inwards_engine.rules.advice.moving import can_move_whole, is_open
from inwards_engine.rules.advice.places import Places
from inwards_engine.rules.advice.steps import is_settings


def for_library(layer: Layer, home: str, library: str, model: Model) -> list[str]:
    """Return the steps that turn the dependency round."""
    places = model.shared(Places)
    adapters, layers = places.adapters(library, layer, home), model.config.layers
    root = places.composition_root(layers.of(adapters) or layers.composition_root, "")
    return [
        f"Declare a typing.Protocol in {places.ports(layer, home)} for what the code needs, "
        f"implement it in {adapters or 'an outer layer'}, "
        f"and have {root or 'the caller'} pass that in."
    ]


def for_outer_code(
    layer: Layer, home: str, imported: str, closely: bool, model: Model
) -> tuple[list[str], list[str]]:
    """Return the steps that suit any importer, and those for one that can take a parameter."""
    layers, places = model.config.layers, model.shared(Places)
    found = model.index.nearest(imported)
    module = found.name if found else imported
    name = imported[len(module) + 1 :]
    owner = layers.of(imported) or layers.of(module) or layers.composition_root
    code = None
    if name.isidentifier() and closely:
        from inwards_engine.rules.advice.imported import read

        code = read(module, name, layer, home, model)
    if code and code.open_name:
        origin, _, original = code.open_name.rpartition(".")
        alias = f" as {name}" if original != name else ""
        return [f"Write `from {origin} import {original}{alias}`: {module} only passes it on."], []
    passer = places.composition_root(owner, module) or "the caller"
    if code and code.port:
        ports, _, port = code.port.rpartition(".")
        return [], [
            f"{name} implements a port: write `from {ports} import {port}`, take that as a "
            f"parameter, and have {passer} pass it in."
        ]
    inner = [other for other in layers.all if other.rank < layer.rank]
    if owner.rank == layer.rank and inner:
        # What two siblings share belongs below both.
        layer, home = inner[-1], layers.package_in(inner[-1], home)
    moving = []
    if can_move_whole(module, name, layer, model):
        what = f"What is imported from {module}" if name else module
        moving = [_moving(what, f"{module}:NAME" if name else module, layer, home, places)]
    elif code and code.needs is not None and all(is_open(n, layer, model) for n in code.needs):
        moving = [_moving(name, code.definition, layer, home, places)]
    if not moving and (name == "__version__" or (not name and is_within(home, module))):
        return [
            f"Import what the code needs from the module that defines it. If {module} does that "
            f'itself, as for a version, move the definition to a module in layer "{layer.name}".'
        ], []
    if is_settings(module) or is_settings(imported) or name.isupper():
        return moving, [f"Take the values that the code needs as parameters, from {passer}."]
    inversion = (
        f"For code that stays outside, declare a typing.Protocol in {places.ports(layer, home)}, "
        f"take it as a parameter, and have {passer} pass it in."
    )
    outward = f'Or move the code that needs it out to layer "{owner.name}".'
    return moving, [inversion] if moving or owner.holds_tests else [inversion, outward]


def _moving(what: str, old: str, layer: Layer, home: str, places: Places) -> str:
    new = places.new_module(layer, home, old.partition(":")[0].rpartition(".")[2])
    where = "" if new else f', to layer "{layer.name}"'
    return (
        f"{what} needs nothing from outer layers, so it can move inward{where}: "
        f"`inwards move {old} {new or 'MODULE'}`."
    )
