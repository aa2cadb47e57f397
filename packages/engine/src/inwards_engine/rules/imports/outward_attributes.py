"""Forbidden modules that a file reaches through the attributes of a package, for INW001-INW003."""

from collections.abc import Callable, Iterator
from functools import partial

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_within
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.rules.imports.attribute_uses import imported_modules, module_reached, uses_of
from inwards_engine.tree.index import File

ModuleTest = Callable[[str], bool]

# In a larger package, searching the importer's text is cheaper than looking at every module.
_MOST_LOOKED_AT = 300


def outward_uses(file: File, layer: Layer, model: Model) -> Iterator[Edge]:
    """Yield a file's uses of the modules of layers that its own may not import."""
    layers = model.config.layers
    is_forbidden = partial(layers.forbids, layer)

    def may_lead_out(package: str) -> bool:
        return layers.owners.may_differ_below(package) and (
            _may_hold_forbidden(package, layer, is_forbidden, model)
        )

    if layer in layers.limited:
        yield from _first_uses(file, may_lead_out, is_forbidden, layer.allows_type_imports, model)


def _may_hold_forbidden(package: str, layer: Layer, is_forbidden: ModuleTest, model: Model) -> bool:
    """An entry such as `shop.**.tests` could match in any package, and few have such a module."""
    known = model.shared(_answers)
    if (package, layer) not in known:
        below = [package]
        for module in below:
            members = [f"{module}.{name}" for name in model.index.importable_in(module)]
            below += members
            if len(below) > _MOST_LOOKED_AT or any(map(is_forbidden, members)):
                known[package, layer] = True
                break
    return known.setdefault((package, layer), False)


def _answers(_: Model) -> dict[tuple[str, Layer], bool]:
    return {}


def uses_across_contexts(file: File, is_forbidden: ModuleTest, model: Model) -> Iterator[Edge]:
    """Yield a file's uses of the modules of other contexts that `is_forbidden` picks out."""
    contexts = model.config.contexts
    own = contexts.of(file.module)

    def may_lead_out(package: str) -> bool:
        is_foreign = contexts.of(package) not in (None, own)
        is_open = is_foreign and not is_forbidden(package)
        has_members = bool(model.index.importable_in(package))
        return has_members and (is_open or contexts.owners.may_differ_below(package))

    allows_types = bool(own and own.entry.allows_type_imports)
    return _first_uses(file, may_lead_out, is_forbidden, allows_types, model)


def _first_uses(
    file: File, may_lead_out: ModuleTest, is_forbidden: ModuleTest, allows_types: bool, model: Model
) -> Iterator[Edge]:
    """Yield the first use of each forbidden module that the file does not import as well."""
    roots = imported_modules(file, may_lead_out, model)
    if not roots:
        return
    # An import that is reported already is the one cause of the uses below it.
    edges = model.graph.edges(file, lambda request: any(map(is_forbidden, request.modules)))
    imported = (e.name for e in edges if not e.loader and (not e.member or e.name == e.module))
    reported = set(filter(is_forbidden, imported))

    def unreported_module(package: str, name: str) -> str:
        """Return the submodule that a package's attributes lead to, if it is forbidden."""
        reached = module_reached(package, name, model)
        if reached == package or not is_forbidden(reached):
            return ""
        is_reported = any(is_within(reached, one) or is_within(one, reached) for one in reported)
        return "" if is_reported else reached

    firsts: dict[str, Edge] = {}
    for root in roots:
        for use in uses_of(root, partial(unreported_module, root.target), file, model):
            if not (allows_types and use.kind == TYPE_ONLY):
                firsts.setdefault(use.name, use)
    yield from firsts.values()
