"""Tell a generator that may be a dependency from one that has another job."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.config.patterns import is_test, last_of
from inwards_engine.facts.source import Source
from inwards_engine.graph.annotations import lineage
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.rules.fastapi.dependencies import MARKERS
from inwards_engine.syntax.nodes import CLASS, FUNCTION, Node

_NEVER_DEPENDENCIES = ("contextmanager", "asynccontextmanager", "fixture", "property")
_NO_USES = ("dotted_name", "aliased_import")


def may_be_dependency(function: Node, program: Program) -> bool:
    """One that nothing in the project uses may be a dependency of another project."""
    decorators = [program.callee(decorator.first) for decorator in function.decorators]
    if any(last_of(n) in _NEVER_DEPENDENCIES for d in decorators for n in d.names):
        return False
    has_other_job = any(map(_takes_over, decorators)) or _is_called_for_its_class(function, program)
    model, home = program.model, function.module.path
    for file in sorted(model.files, key=lambda file: file.path != home):
        if has_other_job and file.path != home and not model.facts.from_text(_injects, file):
            continue
        for use in _uses(function, model.source(file), program):
            if _is_injected(use, program):
                return True
            # A test drives a dependency by hand. An alias or a `yield from` may lead to one.
            is_passed_on = use.parent.parent.kind == "yield" or use.parent.field("right") == use
            has_other_job |= not (is_test(file.module) or is_passed_on)
    return not has_other_job


def _injects(source: Source) -> bool:
    return any(word in source.text for word in (*MARKERS, "dependency_overrides"))


def _takes_over(decorator: Symbol) -> bool:
    """Tell a library's decorator, or an object's method, such as a route's or a hook's."""
    return bool(decorator.rest) or (not decorator.bindings and "." in decorator.name)


def _is_called_for_its_class(function: Node, program: Program) -> bool:
    """Tell a method that Python calls, such as `__iter__`, or that a library's class may."""
    owner = function.enclosing(CLASS, FUNCTION)
    if owner.kind != CLASS or function.name == "__call__":
        return False
    bases = lineage(Symbol.defined_by(owner), program)
    is_foreign = any(not b.class_ and not b.name.startswith(("abc.", "typing.")) for b in bases)
    return is_foreign or function.name.endswith("__")


def _uses(function: Node, source: Source, program: Program) -> Iterator[Node]:
    """Yield the names that stand for a function. An object's attribute counts by its name alone."""
    if function.name not in source.text:
        return
    module = program.open(source)
    is_method = function.enclosing(CLASS, FUNCTION).kind == CLASS
    for word in module.words(*module.spellings(function.name)):
        parent = word.parent
        if parent.kind in _NO_USES or word in (parent.field("name"), parent.field("left")):
            continue
        use = parent if parent.field("attribute") == word else word
        meant = program.resolve(use).function
        if meant == function or (is_method and use is parent and not meant):
            yield use


def _is_injected(use: Node, program: Program) -> bool:
    """Is a function given to `Depends`, or put in `dependency_overrides`?"""
    for outer in use.ancestors():
        if outer.kind == "call" and last_of(program.callee(outer).name) in MARKERS:
            return True
        if outer.kind == "return_statement":
            # A function that makes dependencies.
            return outer.first == use
        if outer.kind == "expression_statement":
            return "dependency_overrides" in outer.text
    return False
