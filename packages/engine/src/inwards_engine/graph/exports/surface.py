"""One module, read closely, for the few names that its sketches lack."""

import re
from typing import TYPE_CHECKING, NamedTuple

from inwards_engine.facts.source import Source
from inwards_engine.graph.exports.injection import into_itself
from inwards_engine.graph.exports.sketches import running_part, writes_to_callers

if TYPE_CHECKING:
    from inwards_engine.syntax.modules import Module


class Surface(NamedTuple):
    """A function of one file's text and module name."""

    # Those that a statement binds in the module, on any path through it.
    bound: frozenset[str]
    # Those that have only an annotation, which is enough for a type checker.
    declared: frozenset[str]
    # Those that it may get without such a statement: any at all if it `is_open`.
    injected: frozenset[str]
    is_open: bool
    # The imported decorators and functions that it runs on import.
    helpers: frozenset[str]

    def may_have(self, name: str, is_type_only: bool = False) -> bool:
        is_declared = is_type_only and name in self.declared
        return self.is_open or is_declared or name in self.bound or name in self.injected


def may_bind(source: Source, name: str) -> bool:
    """May running a text bind a name? One that does not mention it is not parsed."""
    text = source.text
    if name in text or "__getattr__" in text or not text.isascii():
        return running_surface_of(source).may_have(name)
    return into_itself(source).is_open or writes_to_callers(source)


def running_surface_of(source: Source) -> Surface:
    return surface_of(running_part(source))


def surface_of(source: Source) -> Surface:
    injections = into_itself(source)
    is_open = injections.is_open or writes_to_callers(source) or source.fault is not None
    bound, declared = (set(), set()) if is_open else _bound_and_declared(source)
    return Surface(
        frozenset(bound),
        frozenset(declared),
        frozenset(injections.names),
        is_open or "__getattr__" in bound,
        frozenset(injections.helpers),
    )


def _bound_and_declared(source: Source) -> tuple[set[str], set[str]]:
    # A warm check finds the result in the cache, and should not pay for this import.
    from inwards_engine.syntax.excerpts import MAX_PARSED, Cutter

    cutter = Cutter(source)
    spans = cutter.module_level()
    if sum(end - start for start, end in spans) > MAX_PARSED:
        return set(re.findall(r"\w+", source.code_until(len(source.text)))), set()
    module = cutter.excerpt(spans).module
    scope, is_stub = module.scope(), source.path.endswith(".pyi")
    bound, declared = _words_in_errors(module), set[str]()
    for name, bindings in scope.names.items():
        deleted = scope.deleted.get(name, -1)
        line_start = module.data.rfind(b"\n", 0, max(deleted, 0)) + 1
        is_gone = deleted > bindings[-1].position and module.data.startswith(b"del", line_start)
        # `from . import x` in a package needs `x`, and so is no proof of it.
        if not is_gone and any((b.origin, b.member) != (module.name, name) for b in bindings):
            has_value = is_stub or any(b.value or not b.annotation for b in bindings)
            (bound if has_value else declared).add(name)
    return bound, declared


def _words_in_errors(module: "Module") -> set[str]:
    """A statement may be half written, or in a syntax that the parser has yet to learn."""
    words = set()
    pending = [module.root]
    while pending:
        node = pending.pop()
        if node.kind == "ERROR":
            words.update(re.findall(r"\w+", node.text))
        elif node.raw.has_error:
            pending += node.children
    return words
