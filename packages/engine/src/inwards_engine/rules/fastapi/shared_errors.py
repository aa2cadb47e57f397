"""The errors that apps, routers and inclusions add to the routes below them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.config.fastapi_options import ErrorResponseOptions
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.values import entries
from inwards_engine.rules.fastapi.dependencies import listed_take_input
from inwards_engine.rules.fastapi.exceptions import CATCH_ALL, class_name
from inwards_engine.rules.fastapi.outcomes import Outcome, outcomes_of_listed, returned_codes
from inwards_engine.rules.fastapi.owners import owner_of
from inwards_engine.rules.fastapi.wiring import alternatives
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import FUNCTION, Node
from inwards_engine.tree.index import File

# By exception class, the codes that its handler answers with.
Handlers = dict[str, list[int]]

_MAY_SHARE = re.compile(r"dependencies(?<=[\s(,]dependencies) *+=|exception_handlers? *+[(=]")


class SharedErrors(NamedTuple):
    # By the place of its value: what a `dependencies=` can raise.
    dependencies: dict[Place, list[Outcome]]
    # Those with a parameter to validate, for which FastAPI lists 422 by itself.
    with_input: set[Place]
    # By the place of its value: an `exception_handlers=`.
    listed_handlers: dict[Place, Handlers]
    # By the key of their app: the handlers that calls and decorators add.
    added_handlers: dict[str, Handlers]


def shared_errors(model: Model) -> SharedErrors:
    """Return those of the whole project."""
    whole = SharedErrors({}, set(), {}, {})
    for own in filter(None, model.per_file(read_shared_errors, model.files)):
        whole.dependencies.update(own.dependencies)
        whole.with_input.update(own.with_input)
        whole.listed_handlers.update(own.listed_handlers)
        for app, handlers in own.added_handlers.items():
            whole.added_handlers.setdefault(app, {}).update(handlers)
    return whole


def read_shared_errors(file: File, model: Model) -> SharedErrors | None:
    source = model.source(file)
    if not _MAY_SHARE.search(source.text):
        return None
    program = model.shared(Program)
    module = program.open(source)
    depth = model.config.options(ErrorResponseOptions).max_depth
    found = SharedErrors({}, set(), {}, {})
    for value in _values_of("dependencies", module):
        found.dependencies[value.place()] = outcomes_of_listed(value, depth, program)
        if listed_take_input(value, program):
            found.with_input.add(value.place())
    for value in _values_of("exception_handlers", module):
        found.listed_handlers[value.place()] = _handlers(entries(value, program) or (), program)
    for call in module.calls_to("exception_handler", "add_exception_handler"):
        app = owner_of(call.field("function").field("object"), program)
        if app and not file.path.endswith(".pyi"):
            added = _handlers(_added_by(call, program), program)
            found.added_handlers.setdefault(app.key, {}).update(added)
    return found


def _values_of(keyword: str, module: Module) -> Iterator[Node]:
    """Yield what calls pass for a keyword. Decorators are left out: those are routes."""
    for argument in module.keyword_arguments(keyword):
        if argument.parent.parent.parent.kind != "decorator":
            yield from filter(None, [argument.field("value").bare])


def _added_by(call: Node, program: Program) -> Iterator[tuple[Node, Node]]:
    caught = call.arguments.get("exc_class_or_status_code", 0)
    if call.parent.kind == "decorator":
        handler = call.parent.parent.definition
    else:
        handler = call.arguments.get("handler", 1)
    classes = [one for one, rest in alternatives(caught, program) if not rest]
    functions = [one for one, rest in alternatives(handler, program) if not rest]
    functions *= len(classes) if len(functions) == 1 else 1
    return (pair for pair in zip(classes, functions, strict=False) if all(pair))


def _handlers(pairs: Iterable[tuple[Node, Node]], program: Program) -> Handlers:
    handlers = {}
    for caught, function in pairs:
        if function.kind not in (FUNCTION, "lambda"):
            function = program.resolve(function).function
        if (name := class_name(program.resolve(caught))) not in ("", *CATCH_ALL):
            handlers[name] = list(returned_codes(function, program))
    return handlers
