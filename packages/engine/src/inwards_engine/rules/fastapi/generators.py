"""Tell a generator that may be a dependency from one that has another job."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from inwards_engine.config.patterns import is_test
from inwards_engine.graph.annotations import lineage
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.fastapi.dependencies import MARKERS
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node

_NEVER_DEPENDENCIES = ("contextmanager", "asynccontextmanager", "fixture", "property")
_NO_USES = ("dotted_name", "aliased_import")


def may_be_dependency(function: Node, program: Program) -> bool:
    """One that nothing in the project uses may be a dependency of another project."""
    decorators = [program.callee(decorator.first) for decorator in function.decorators]
    if any(n.rpartition(".")[2] in _NEVER_DEPENDENCIES for d in decorators for n in d.names):
        return False
    has_other_job = any(map(_takes_over, decorators)) or _is_called_for_its_class(function, program)
    for use in _uses(function, program):
        if _is_injected(use, program):
            return True
        # A test drives a dependency by hand, and `yield from` passes errors on to one.
        has_other_job |= not is_test(use.module.name) and use.parent.parent.kind != "yield"
    return not has_other_job


def _takes_over(decorator: Symbol) -> bool:
    """Tell a library's decorator, or an object's method, such as a route's or a hook's."""
    return bool(decorator.rest) or (not decorator.bindings and "." in decorator.name)


def _is_called_for_its_class(function: Node, program: Program) -> bool:
    """Tell a method that Python calls, such as `__iter__`, or that a library's class may."""
    owner = next((n for n in function.ancestors() if n.kind in (CLASS, FUNCTION)), ABSENT)
    if owner.kind != CLASS or function.name == "__call__":
        return False
    bases = lineage(Symbol.defined_by(owner), program)
    is_foreign = any(not b.class_ and not b.name.startswith(("abc.", "typing.")) for b in bases)
    return is_foreign or function.name.endswith("__")


def _uses(function: Node, program: Program) -> Iterator[Node]:
    """Yield the names that stand for a function, those of its own file first.

    An attribute of an object counts by its name alone.
    """
    model, name, home = program.model, function.name, function.module
    is_method = Symbol.defined_by(function).bindings[0].owner.kind == CLASS
    others = (model.source(file) for file in model.files if file.path != home.path)
    modules = (program.open(source) for source in others if name in source.text)
    for module in chain([home], modules):
        for word in module.words(*module.spellings(name)):
            parent = word.parent
            if parent.kind in _NO_USES or parent.field("name") == word:
                continue
            use = parent if parent.field("attribute") == word else word
            symbol = program.resolve(use)
            is_it = symbol.function == function and parent.field("left") != word
            if is_it or (is_method and use is parent and not symbol.function):
                yield use


def _is_injected(use: Node, program: Program) -> bool:
    """Is a function given to `Depends`, or put in `dependency_overrides`?"""
    for outer in use.ancestors():
        if outer.kind == "call" and program.callee(outer).name.rpartition(".")[2] in MARKERS:
            return True
        if outer.kind == "return_statement":
            # A function that makes dependencies.
            return outer.first == use
        if outer.kind == "expression_statement":
            return "dependency_overrides" in outer.text
    return False
