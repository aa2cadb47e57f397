"""Could outer code move into an inner layer?"""

from collections.abc import Callable

from inwards_engine.config.layers import DEFAULT_DENIED, Layer
from inwards_engine.graph.model import Model
from inwards_engine.rules.libraries import longest_entry, may_use


def can_move_whole(module: str, name: str, layer: Layer, model: Model) -> bool:
    """Could a layer take in a module as it is, with the name that is imported from it?"""
    names = model.shared(_movable_names)((module, layer))
    return names is not None and (not name or name in names)


def _movable_names(model: Model) -> Callable[[tuple[str, Layer]], set[str] | None]:
    """Return a lookup of the names that a module defines, or None if it cannot move."""

    def find(wanted: tuple[str, Layer]) -> set[str] | None:
        module, layer = wanted
        files = model.index.files_of(module)
        if not files or model.index.members(module) or model.facts.imports_of(files[0]).fault:
            return None
        can_move = all(
            is_open(imported, layer, model)
            for request in model.graph.requests(files[0])
            for imported in request.dotted_names
        )
        return set(model.facts.names_of(files[0]).names.split()) if can_move else None

    return model.facts.memo(find)


def is_open(name: str, layer: Layer, model: Model) -> bool:
    """Could code in a layer import a dotted name, and stay inner code?"""
    if name and not model.resolver.is_first_party(name):
        return _is_inner_library(name, layer, model)
    owner = model.config.layers.of(name)
    return owner is not None and layer.may_import(owner)


def _is_inner_library(name: str, layer: Layer, model: Model) -> bool:
    """Code that does I/O is outer code, unless even the innermost layer may do it."""
    is_io = longest_entry(DEFAULT_DENIED, name) > 0
    return may_use(layer, name) and (not is_io or may_use(model.config.layers.all[0], name))
