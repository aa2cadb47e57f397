"""Turn the name that a user typed into a part of the project, or a library."""

import os
from collections.abc import Callable
from typing import NamedTuple

from inwards_engine.base.errors import ConfigError, InwardsError, did_you_mean
from inwards_engine.config.patterns import (
    Owners,
    is_import_name,
    is_within,
    package_selector,
    top_of,
)
from inwards_engine.config.specs import Key
from inwards_engine.graph.model import Model
from inwards_engine.report.formats.wording import printable


class Part(NamedTuple):
    """`kind` is module, package, selector, layer, context, library, name or project.

    A name is spelled `module:member`, and holds that module.
    """

    kind: str
    name: str
    holds: Callable[[str], bool]
    member: str = ""


def part_or_name(word: str, model: Model) -> Part:
    """Like `part_named`, but `MODULE:NAME` is a top-level name of a module."""
    owner, _, member = word.rpartition(":")
    if not (owner and member.isidentifier()) or (owner in _FINDERS and not model.index.find(owner)):
        return part_named(word, model)
    if owner in _FINDERS and (holds := _FINDERS[owner](member, model)):
        return Part(owner, member, holds)
    module = part_named(owner, model)
    if module.kind == "library":
        return module._replace(name=f"{owner}.{member}")
    if module.kind not in ("module", "package"):
        raise InwardsError(f'"{owner}" is a {module.kind}, and only a module has names.')
    if model.index.find(submodule := f"{module.name}.{member}"):
        return part_named(submodule, model)
    from inwards_engine.graph.exports.lookup import Exports

    exports = model.shared(Exports)
    if exports.lacks(module.name, member):
        close = did_you_mean(member, exports.offered(module.name))
        raise InwardsError(f'"{module.name}" has no name "{member}".{close}')
    return Part("name", f"{module.name}:{member}", module.name.__eq__, member)


def part_named(word: str, model: Model) -> Part:
    """A module wins over a layer, a context and then a path, unless `layer:` or `context:` leads.

    Any other name outside the project's packages is a library's.
    """
    index = model.index
    if len(word) > 500 or not word.isprintable():
        raise InwardsError(f'"{printable(word[:80])}" is not the name of a module.')
    if all(word.split(".")) and (module := index.find(word)):
        return Part("package" if module.folders else "module", word, lambda m: is_within(m, word))
    prefix, _, rest = word.partition(":")
    kinds, name = ([prefix], rest) if prefix in _FINDERS and rest else (list(_FINDERS), word)
    for kind in kinds:
        if holds := _FINDERS[kind](name, model):
            return Part(kind, name, holds)
    if os.path.exists(word):
        path = os.path.abspath(word)
        file = index.file_at(path)
        if (name := file.module if file else index.package_of(path) or "") and index.find(name):
            return part_named(name, model)
    if "*" in word:
        try:
            return Part("selector", word, Owners.of([package_selector(word, Key())]).__contains__)
        except ConfigError as error:
            raise InwardsError(error.problem) from None
    is_dotted = is_import_name(word) and not word.endswith(".py")
    if is_dotted and not index.nearest(word):
        return Part("library", word, top_of(word).__eq__)
    raise unknown(word, model)


def unknown(word: str, model: Model) -> InwardsError:
    return InwardsError(
        f'"{word}" is no module, package, layer or context of this project.{hint(word, model)}'
    )


def hint(word: str, model: Model) -> str:
    config, index = model.config, model.index
    package, part = index.first_missing(word)
    if package:
        close = did_you_mean(part, index.members(package))
        return close.replace('"', f'"{package}.', 1) or f' Did you mean "{package}"?'
    inner = [file.module for file in model.files if file.module.endswith(f".{word}")]
    if inner:
        return f' Did you mean "{min(inner, key=len)}"?'
    names = [part.name for part in config.shown_layers.all]
    names += [part.name for part in config.contexts.entries]
    return did_you_mean(word.rpartition(":")[2], names + index.members(""))


def _layer(name: str, model: Model) -> Callable[[str], bool] | None:
    layers = model.config.shown_layers
    layer = next((layer for layer in layers.all if layer.name == name), None)
    return (lambda module: layers.of(module) is layer) if layer else None


def _context(name: str, model: Model) -> Callable[[str], bool] | None:
    contexts = model.config.contexts

    def holds(module: str) -> bool:
        context = contexts.of(module)
        return context is not None and name in (context.name, context.entry.name)

    is_likely = any(is_within(name, entry.name) for entry in contexts.entries)
    return holds if is_likely and any(holds(file.module) for file in model.files) else None


_FINDERS = {"layer": _layer, "context": _context}
