"""INW011: a loader's target cannot be read, or it points outwards."""

from collections.abc import Iterator

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_within
from inwards_engine.facts.record import DISGUISED
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.layer_dependency import forbidden_owner, outward
from inwards_engine.rules.libraries import denials, may_use


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        for edge in model.graph.load_edges(file):
            if not (layer := model.config.layers.of(file.module)):
                break
            if not edge.base:
                yield from filter(None, [_unreadable(edge, layer, model)])
            elif owner := forbidden_owner(layer, edge, model):
                yield outward(edge, layer, owner, model)


def _unreadable(edge: Edge, layer: Layer, model: Model) -> Finding | None:
    layers = model.config.layers
    if edge.member == DISGUISED:
        argument = "bytes that cannot be decoded, so it could load any layer"
    elif layer.rank >= layers.composition_root.rank:
        return None
    elif not edge.member:
        given = "text" if edge.loader in ("eval", "exec") else "a target"
        argument = f"{given} that is not constant, so it could load any layer"
    elif barred := _barred_module(edge, layer, model):
        argument = f'a name that starts with "{edge.member}", so it could load "{barred}"'
    else:
        return None
    verb = "reads" if edge.loader == "sys.modules" else "calls"
    message = f'Layer "{layer.name}" {verb} {edge.loader} with {argument}.'
    return Finding("INW011", edge.span, "?", message, *_advice(edge, model))


def _barred_module(edge: Edge, layer: Layer, model: Model) -> str | None:
    """Return a module that a name's fixed start can lead to, and the importer may not import."""
    start, index = edge.member, model.index
    package = start.rpartition(".")[0]
    if not model.resolver.is_first_party(package) and not model.config.layers.of(package):
        return _barred_library(edge, layer, model)
    pending = [f"{package}.{member}" for member in index.members(package)]
    pending = [module for module in pending if module.startswith(start)]
    # With nothing there yet, whatever is added will be judged like its package.
    pending = pending or [package]
    for module in pending:
        if not _may_import(edge.importer, layer, module, model):
            return module
        if module != package and _is_divided(module, model):
            pending += [f"{module}.{member}" for member in index.members(module)]
    return None


def _is_divided(module: str, model: Model) -> bool:
    config = model.config
    context = config.contexts.of(module)
    return (
        config.layers.owners.may_differ_below(module)
        or config.contexts.owners.may_differ_below(module)
        or bool(context and context.entry.is_public_alone(module))
    )


def _may_import(importer: str, layer: Layer, module: str, model: Model) -> bool:
    layers, contexts = model.config.layers, model.config.contexts
    owner = layers.of(module)
    if owner is None:
        # A package that only holds layers is judged by its members.
        return layers.owners.may_differ_below(module) and bool(model.index.members(module))
    own, other = contexts.of(importer), contexts.of(module)
    if other is None or other is own:
        return layer.may_import(owner)
    is_declared = own is None or own.may_import(other)
    return layer.may_import(owner) and is_declared and other.entry.is_public(module)


def _barred_library(edge: Edge, layer: Layer, model: Model) -> str | None:
    package = edge.member.rpartition(".")[0]
    if not may_use(layer, package):
        return package
    own = [d for d in model.config.derived(denials) if edge.importer in d.modules]
    entries = [entry for denial in own for entry in denial.libraries]
    entries += [entry for entry in layer.denied if entry.startswith(edge.member)]
    return next((e for e in entries if e.startswith(edge.member) or is_within(package, e)), None)


def _advice(edge: Edge, model: Model) -> tuple[str, tuple[str, ...]]:
    from inwards_engine.rules.advice.places import Places

    layers = model.config.layers
    outermost = layers.composition_root
    root = model.shared(Places).composition_root(outermost, "")
    home = root or f'layer "{outermost.name}"'
    if edge.loader == "eval":
        return "Parse the data without running it, or run the text in the outermost layer.", (
            "If the text is data, read it with ast.literal_eval, json.loads or int.",
            "If it names a function or an attribute, use getattr or a dictionary.",
            f"If it really is code, run it in {home} and pass the result in.",
        )
    if edge.loader == "exec":
        return "Write the code out, or run the text in the outermost layer.", (
            "If the code is known, write it out, with plain imports.",
            f"If it is made at run time, run it in {home} and pass the result in.",
        )
    return "Name the module, or load it in the outermost layer.", (
        "If the module is known, replace the call with a plain import.",
        "If it is one of a package's modules, start the name with that package, as in "
        'f"package.{name}".',
        f"If it can be any module, load it in {home} and pass the result in.",
        "Do not rename the loader or build the name from pieces: both are followed.",
    )
