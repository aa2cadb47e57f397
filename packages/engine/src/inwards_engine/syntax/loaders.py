"""What a file imports through loader calls, such as `importlib.import_module` and `exec`.

Only an excerpt is parsed: at first the statements that name a loader. If following those asks
about further names, their statements are added and it is followed again.
"""

import re

from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import (
    MAX_NAME_LENGTH,
    Import,
    bound_name,
    bound_target,
    normalised,
)
from inwards_engine.syntax.constants import NotConstantError
from inwards_engine.syntax.excerpts import MAX_PARSED, Cutter, Excerpt
from inwards_engine.syntax.loader_flow import Flow
from inwards_engine.syntax.loader_holders import SYMBOLS, TO_BUILTINS, Holders, Unbound, known
from inwards_engine.syntax.lookups import Lookups
from inwards_engine.syntax.nodes import Node

_BUILTINS = ("exec", "eval", "compile", "__import__", "__builtins__", "globals")
_SYMBOL_MODULES = ("importlib", "runpy", "pkgutil", "pydoc", "builtins", "sys", "module_loading")
_MAX_NESTED_SOURCES = 5
# Past either of these, parsing the whole file is cheaper than more excerpts.
_MAX_EXCERPTS = 8
_MAX_NAMES = 100


def loader_imports(source: Source) -> list[Import]:
    """Return the imports of each call. One with no `base` has a target that cannot be read."""
    return _imports_of(source, {}, 0)


def _imports_of(source: Source, inherited: Unbound, depth: int) -> list[Import]:
    names, unbound = _starting_names(source, inherited)
    cutter = Cutter(source)
    attributes, bound = set(TO_BUILTINS), set[str]()
    # `sys` stands in many statements, but leads to a loader only through this attribute.
    if "sys" in names:
        attributes.add("modules")
        bound.add("sys")
    spans = cutter.spans(names - {"sys"}, attributes, bound)
    if not spans:
        return []
    # The statements that name a loader, for a file that is too large to follow.
    first = spans
    for _ in range(_MAX_EXCERPTS):
        if sum(end - start for start, end in spans) > MAX_PARSED:
            break
        excerpt = cutter.excerpt(spans)
        if excerpt.module.root.raw.has_error and _parses_better_whole(source, cutter):
            break
        reading = _Reading(excerpt, names, unbound, depth)
        names, attributes = reading.holders.names, attributes | reading.holders.attributes
        bound |= reading.lookups.asked
        if len(names) + len(attributes) + len(bound) > _MAX_NAMES:
            break
        earlier, spans = spans, cutter.spans(names - {"sys"}, attributes, bound)
        if spans == earlier:
            return reading.imports
    if len(source.text) > MAX_PARSED:
        start = first[-1][0]
        return [Import("", "", start, start + 1, start, loader="a loader")]
    return _Reading(cutter.whole(), names, unbound, depth).imports


def _parses_better_whole(source: Source, cutter: Cutter) -> bool:
    """An error in an excerpt may come from the cutting."""
    return len(source.text) <= MAX_PARSED and not cutter.whole().module.root.raw.has_error


def _starting_names(source: Source, inherited: Unbound) -> tuple[set[str], Unbound]:
    """Return the names that hold a symbol before any alias, and those that need no binding."""
    unbound = {name: {known(f"builtins.{name}")} for name in _BUILTINS} | inherited
    names = set()
    for imported in source.statements(_may_import_symbol):
        if imported.name == "*":
            for symbol in SYMBOLS if imported.base in SYMBOLS else ():
                owner, _, name = symbol.rpartition(".")
                if owner == imported.base:
                    unbound[name] = {symbol, *unbound.get(name, ())}
        elif known(bound_target(imported)):
            names.add(bound_name(imported))
    return names.union(unbound), unbound


def _may_import_symbol(statement: str) -> bool:
    return any(map(statement.__contains__, _SYMBOL_MODULES)) or not statement.isascii()


class _Reading:
    """The `imports` of one excerpt, and the names that they rest on."""

    def __init__(self, excerpt: Excerpt, names: set[str], unbound: Unbound, depth: int) -> None:
        self._depth = depth
        self.lookups = Lookups()
        self.holders = Holders(excerpt.module, self.lookups, names, unbound)
        self.imports = []
        for call in Flow(self.holders, self.lookups, self._run).calls():
            start, end = excerpt.span_of(call.node)
            loader = call.loader.removeprefix("builtins.").removeprefix(
                "django.utils.module_loading."
            )
            for base, name in call.targets():
                cut = (base[:MAX_NAME_LENGTH], name[:MAX_NAME_LENGTH])
                self.imports.append(Import(*cut, start, end, start, loader=loader))

    def _run(self, text: str, call: Node) -> list[Import]:
        """Return the imports of source that a call runs, which sees the caller's names."""
        if self._depth >= _MAX_NESTED_SOURCES:
            raise NotConstantError
        holders, module = self.holders, call.module
        named = holders.names.intersection(re.findall(r"\w+", normalised(text)))
        inherited = {name: holders.of_name(name, call) for name in named}
        inner = Source(module.path, module.name, module.package, text)
        return inner.statements() + _imports_of(inner, inherited, self._depth + 1)
