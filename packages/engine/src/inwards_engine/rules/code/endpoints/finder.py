"""The endpoints of a file, in FastAPI, Flask, Litestar and Django."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.config.code_options import ThinEndpointOptions
from inwards_engine.config.fastapi_options import VERBS
from inwards_engine.config.wildcards import NamePatterns
from inwards_engine.graph.annotations import annotation, lineage
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.graph.values import items, text_of
from inwards_engine.rules.fastapi.model import WEBSOCKET
from inwards_engine.rules.fastapi.owners import CLASSES, owner_of
from inwards_engine.rules.fastapi.routes import DECORATOR, operations_in
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node

# A function, and the paths that it serves as far as they can be read.
Found = tuple[Node, list[str | None]]

_ACTIONS = (*VERBS, "list", "create", "retrieve", "update", "partial_update", "destroy")
_VIEW_METHOD = re.compile(rf"def (?:{'|'.join(_ACTIONS)}|dispatch_request) *+\(")
_FLASK_DECORATOR = re.compile(r"@ *+(?:\w++\.)++(?:route|get|post|put|patch|delete) *+\(")
# By framework: its route decorators, and the classes that have them.
_RECEIVERS = {
    "fastapi": (DECORATOR, NamePatterns(CLASSES)),
    "flask": (
        _FLASK_DECORATOR,
        NamePatterns(["flask.Flask", "flask.app.Flask", "flask.*Blueprint"]),
    ),
}
_LITESTAR = ("get", "post", "put", "patch", "delete", "head", "route", "HTTPRouteHandler")
_DECORATORS = {
    "litestar": [
        f"litestar.{at}{name}" for at in ("", "handlers.", "handlers.*.") for name in _LITESTAR
    ],
    "django": ["rest_framework.decorators.api_view", "rest_framework.decorators.action"],
}
# By framework: base classes, and the methods that are endpoints below them.
_VIEWS = (
    ("flask", ["flask.views.MethodView"], VERBS),
    ("flask", ["flask.views.View", "flask.views.MethodView"], ("dispatch_request",)),
    (
        "django",
        ["django.views.*", *(f"rest_framework.{m}.*" for m in ("views", "generics", "viewsets"))],
        _ACTIONS,
    ),
)
# By the name that is called: its framework, the packages that it must be from (a method may be
# anyone's), and the keywords of its path and of its handler, with the handler's position.
_REGISTRARS = {
    "add_api_route": ("fastapi", (), "path", "endpoint", 1),
    "APIRoute": ("fastapi", ("fastapi.",), "path", "endpoint", 1),
    "Route": ("fastapi", ("starlette.", "fastapi."), "path", "endpoint", 1),
    "add_url_rule": ("flask", (), "rule", "view_func", 2),
    "path": ("django", ("django.urls.",), "route", "view", 1),
    "re_path": ("django", ("django.urls.",), "route", "view", 1),
}
_REGISTERING_WORDS = ("add_api_route", "add_url_rule", "Route", "django.urls", "import urls")


class Endpoint:
    """`at` is where a handler of another module is registered, and absent for the file's own."""

    __slots__ = ("at", "function", "paths")

    def __init__(self, function: Node, at: Node) -> None:
        self.function = function
        self.at = at
        self.paths: list[str] = []


class Finder:
    """Get it with `model.shared(Finder)`."""

    __slots__ = ("_decorators", "_frameworks", "_has_plain_views", "_is_open", "_views")

    def __init__(self, model: Model) -> None:
        options = model.config.options(ThinEndpointOptions)
        self._frameworks = frameworks = options.frameworks
        known = [name for framework in frameworks for name in _DECORATORS.get(framework, ())]
        self._decorators = NamePatterns(known + options.decorators)
        self._is_open = bool(options.decorators)
        self._views = [(NamePatterns(b), names) for f, b, names in _VIEWS if f in frameworks]
        if options.base_classes:
            self._views.append((NamePatterns(options.base_classes), _ACTIONS))
        self._has_plain_views = "django" in frameworks and options.modules is not None

    def may_hold_any(self, text: str) -> bool:
        return bool(
            DECORATOR.search(text)
            or _FLASK_DECORATOR.search(text)
            or self._may_be_decorated(text)
            or (self._views and _VIEW_METHOD.search(text))
            or _may_register(text)
            or (self._has_plain_views and "request" in text)
        )

    def endpoints(self, module: Module, program: Program) -> dict[Node, Endpoint]:
        """Return those that a file defines or registers, by function."""
        found = self._own(module, program)
        homes: dict[str, dict[Node, Endpoint]] = {}
        for at, (function, paths) in self._registered(module, program):
            home = function.module
            if home.path != module.path:
                if home.path not in homes:
                    homes[home.path] = self._own(home, program)
                if function not in homes[home.path]:
                    found.setdefault(function, Endpoint(function, at)).paths += filter(None, paths)
        return found

    def _own(self, module: Module, program: Program) -> dict[Node, Endpoint]:
        found: dict[Node, Endpoint] = {}
        registered = [pair for _, pair in self._registered(module, program)]
        for function, paths in [*self._marked(module, program), *registered]:
            if function.module.path == module.path:
                found.setdefault(function, Endpoint(function, ABSENT)).paths += filter(None, paths)
        return found

    def _may_be_decorated(self, text: str) -> bool:
        return "@" in text and (self._is_open or "litestar" in text or "rest_framework" in text)

    def _marked(self, module: Module, program: Program) -> Iterator[Found]:
        if "fastapi" in self._frameworks and DECORATOR.search(module.text):
            for operation in operations_in(module, program):
                route = operation.route
                if not operation.function or route.methods == (WEBSOCKET,):
                    continue
                # A router at `/health` holds probes, but one at `/health-plans` does not.
                last = (route.owner.settings.prefix or "").rpartition("/")[2]
                yield operation.function, [route.path, last if last.isalpha() else None]
        for framework, (pattern, classes) in _RECEIVERS.items():
            for decorator in module.matches(pattern) if framework in self._frameworks else ():
                call = decorator.first
                if decorator.kind == "decorator" and _is_route(call, framework, classes, program):
                    yield from _decorated(decorator, program)
        for function in module.definitions("def") if self._may_be_decorated(module.text) else ():
            for decorator in function.decorators:
                if self._decorators.has_any(program.callee(decorator.first).names):
                    yield from _decorated(decorator, program)
        yield from self._view_methods(module, program)
        for statement in module.root.children if self._has_plain_views else ():
            parameters = statement.definition.parameters
            if parameters and parameters[0].name == "request":
                yield statement.definition, []

    def _view_methods(self, module: Module, program: Program) -> Iterator[Found]:
        for method in module.matches(_VIEW_METHOD) if self._views else ():
            class_ = method.enclosing(CLASS, FUNCTION)
            if method.kind == FUNCTION and class_.field("superclasses"):
                bases = lineage(Symbol.defined_by(class_), program)[1:]
                names = [name for base in bases for name in base.names]
                if any(method.name in n and b.has_any(names) for b, n in self._views):
                    yield method, []

    def _registered(self, module: Module, program: Program) -> Iterator[tuple[Node, Found]]:
        if not _may_register(module.text):
            return
        for name, (framework, packages, path, handler, position) in _REGISTRARS.items():
            for call in module.calls_to(name) if framework in self._frameworks else ():
                if not packages or program.callee(call).name.startswith(packages):
                    argument = call.arguments.get(handler, position)
                    if function := program.resolve(argument).function:
                        yield argument, (function, [text_of(call.arguments.get(path, 0), program)])


def _may_register(text: str) -> bool:
    return any(word in text for word in _REGISTERING_WORDS)


def _decorated(decorator: Node, program: Program) -> Iterator[Found]:
    function, arguments = decorator.parent.definition, decorator.first.arguments
    written = arguments.get("path", 0) or arguments.get("rule") or arguments.get("url_path")
    if function.kind == FUNCTION:
        yield function, [text_of(path, program) for path in items(written, program) or [written]]


def _is_route(call: Node, framework: str, owners: NamePatterns, program: Program) -> bool:
    """Judge a decorator that the FastAPI model does not know, by what it is taken from."""
    receiver = call.field("function").field("object")
    if owner_of(receiver, program):
        return False
    symbol = program.resolve(receiver)
    for binding in () if symbol.rest else symbol.bindings:
        maker = program.callee(binding.value)
        declared = binding.annotation or maker.function.field("return_type")
        classes = [maker, *annotation(declared, program).symbols]
        made = [base for one in classes for base in lineage(one, program)]
        if any(known.has_any(base.names) for _, known in _RECEIVERS.values() for base in made):
            return any(owners.has_any(base.names) for base in made)
    # An import or a parameter of unknown make counts where the framework is about, given a path.
    root = receiver.dotted()[0]
    texts = [call.module.text, *(binding.node.module.text for binding in symbol.bindings)]
    path = call.arguments.get("path", 0) or call.arguments.get("rule")
    return (
        any(b.kind in ("import", "parameter") for b in call.module.bindings(root.text, root))
        and any(framework in text for text in texts)
        and (text_of(path, program) or "").startswith("/")
    )
