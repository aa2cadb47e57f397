"""What the value of an expression may be, and which function a call runs.

It goes by annotations, assignments and what the project's functions return. It knows little of
what a library returns, so such a value is mostly named after the call that gave it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from inwards_engine.config.patterns import last_of
from inwards_engine.graph.annotations import annotation, lineage
from inwards_engine.graph.program import UNKNOWN, Program, Symbol
from inwards_engine.rules.fastapi.dependencies import target_of
from inwards_engine.syntax.constants import operands
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node
from inwards_engine.syntax.scopes import Binding

# How the result of a call is taken: as it is, by `await`, by `with`, or by `next` or `Depends`.
_PLAIN, _AWAITED, _ENTERED, _DRAWN = range(4)
_PROPERTIES = frozenset({"property", "cached_property"})
_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
# The decorators that leave a function's result as it is.
_HARMLESS = frozenset(
    "abstractmethod cache classmethod final lru_cache override staticmethod".split()
)
_SESSIONS = {
    "sessionmaker": "sqlalchemy.orm.Session",
    "scoped_session": "sqlalchemy.orm.Session",
    "async_sessionmaker": "sqlalchemy.ext.asyncio.AsyncSession",
    "async_scoped_session": "sqlalchemy.ext.asyncio.AsyncSession",
}
# What gives another path, if it is taken from one of pathlib's.
_TO_A_PATH = frozenset(
    "absolute expanduser joinpath parent relative_to resolve with_name with_stem "
    "with_suffix".split()
)
_NAMES = ("identifier", "attribute")
_MAX_DEPTH = 20
_MAX_MAKERS = 12


class Maker(NamedTuple):
    """The class of a value, or a function that returned it, with the call or annotation."""

    symbol: Symbol
    written: Node


class Member(NamedTuple):
    """What a class has under one name: a method, or the types and values that it is given."""

    method: Node = ABSENT
    given: tuple[tuple[Node, Node], ...] = ()


class Objects:
    """Serves one file or function, since it holds nodes.

    `passed` holds what a caller gave for some parameters.
    """

    def __init__(self, program: Program, passed: Mapping[Node, list[Maker]] | None = None) -> None:
        self._program = program
        self._passed = passed or {}
        self._known: dict[tuple[Node, int], list[Maker]] = {}
        self._held: dict[tuple[Binding, ...], list[Maker]] = {}
        self._symbols: dict[object, Symbol] = {}
        self._depth = 0

    def makers(self, node: Node, how: int = _PLAIN) -> list[Maker]:
        key = (node.bare, how)
        if node and key not in self._known and self._depth < _MAX_DEPTH:
            self._known[key] = []
            self._depth += 1
            found = {
                maker.symbol.name: maker for maker in self._find(node.bare, how) if maker.symbol
            }
            self._known[key] = list(found.values())[:_MAX_MAKERS]
            self._depth -= 1
        return self._known.get(key, [])

    def results(self, call: Node) -> list[Maker]:
        """Return what a call gives, be it at once, when it is awaited, or to a `with`."""
        return [maker for how in (_AWAITED, _ENTERED) for maker in self._result(call, how)]

    def classes(self, node: Node) -> list[Symbol]:
        """Return a value's makers, and all that they descend from."""
        if node.kind == "call" and node.field("function").text == "super":
            return self.family(_own_class(node))[1:]
        return [base for maker in self.makers(node) for base in self.family(maker.symbol)]

    def family(self, symbol: Symbol) -> list[Symbol]:
        bases = symbol.class_.field("superclasses")
        return lineage(symbol, self._program) if bases else [symbol]

    def symbol(self, node: Node) -> Symbol:
        """Resolve a name, unless it is a local variable that holds a value of its own."""
        root, attributes = node.dotted()
        if root.kind != "identifier":
            return UNKNOWN
        bindings = root.module.bindings(root.text, root)
        is_name = (
            any(b.is_top_level or b.kind == "import" for b in bindings)
            or all(b.kind == "assign" and b.value.kind in _NAMES for b in bindings)
            or bindings[0].kind in ("def", "class")
        )
        key = (root.module, root.text, *bindings, *attributes)
        if is_name and key not in self._symbols:
            self._symbols[key] = self._program.resolve(node)
        return self._symbols.get(key, UNKNOWN)

    def function(self, callee: Node) -> Node:
        """Return the project's function or method that a name stands for, if there is one."""
        symbol = self.symbol(callee)
        return symbol.function or self.member(self._holders(callee), _attribute(callee)).method

    def member(self, classes: Iterable[Symbol], name: str) -> Member:
        """Look a name up in some classes, nearest first."""
        given: list[tuple[Node, Node]] = []
        for symbol in classes if name else ():
            own = member_of(symbol.class_, name)
            if own.method and not given:
                return own
            given += own.given
        return Member(ABSENT, tuple(given))

    def _holders(self, attribute: Node) -> list[Symbol]:
        """Return the classes in which an attribute is looked up."""
        holder = attribute.bare.field("object")
        named = self.symbol(holder)
        return self.family(named) if named.class_ else self.classes(holder)

    def _find(self, node: Node, how: int) -> list[Maker]:
        if node.kind == "await":
            return self.makers(node.first, _AWAITED)
        if node.kind in ("boolean_operator", "conditional_expression"):
            first, *_, last = node.children
            return self.makers(first, how) + self.makers(last, how)
        if how == _ENTERED:
            return self._entered(node)
        if paths := self._paths_behind(node):
            return paths
        if node.kind == "call":
            return self._result(node, how)
        if node.kind == "identifier":
            bindings = node.module.bindings(node.text, node)
            if bindings and all(binding.kind != "import" for binding in bindings):
                return self._bound_to(bindings)
        elif node.kind != "attribute":
            return []
        symbol = self.symbol(node)
        if symbol.bindings and not symbol.rest:
            return self._bound_to(symbol.bindings)
        method, given = self.member(self._holders(node), _attribute(node))
        if not _PROPERTIES.isdisjoint(self._decorators(method)):
            return self._returned(method, _PLAIN)
        return [m for type_, value in given for m in self._typed(type_) + self.makers(value)]

    def _paths_behind(self, node: Node) -> list[Maker]:
        """Return the class of `path / name`, `path.parent` and their like."""
        taken = node.field("function") or node
        origins = (
            [taken.field("object")] if _attribute(taken) in _TO_A_PATH else operands(node, "/")
        )
        found = (maker for origin in origins for maker in self.makers(origin))
        return [maker for maker in found if maker.symbol.name == "pathlib.Path"]

    def _entered(self, node: Node) -> list[Maker]:
        """A library's object is taken to enter as itself."""
        found = []
        for maker in self._result(node, _ENTERED) if node.kind == "call" else self.makers(node):
            family = self.family(maker.symbol)
            entry = self.member(family, "__enter__").method
            entry = entry or self.member(family, "__aenter__").method
            entered = self._returned(entry, _AWAITED if entry.is_async else _PLAIN, [maker])
            found += entered if entry else [maker]
        return found

    def _result(self, call: Node, how: int) -> list[Maker]:
        callee, arguments = call.field("function").bare, call.arguments
        if callee.kind == "subscript":
            callee = callee.field("value")
        name = last_of(callee.text)
        if name in ("next", "anext") and callee.kind == "identifier":
            return self.makers(arguments.get("", 0), _DRAWN)
        if name == "cast" and self._program.resolve(callee).name == "typing.cast":
            return self._typed(arguments.get("typ", 0))
        symbol = self.symbol(callee)
        named = [Maker(symbol, call)]
        if symbol.class_ or (symbol and not symbol.bindings):
            return named
        if function := self.function(callee):
            holders = [] if function.parent.parent.kind == "module" else self._holders(callee)
            own = [Maker(holder, call) for holder in holders[:1]]
            return named + self._returned(function, how, own)
        if callee.text == "cls":
            return self.makers(callee)
        # `factory()`, or a method that a library's class has.
        found = [m for maker in self.makers(callee) for m in self._sessions_of(maker)]
        for maker in self.makers(callee.field("object")) if name == "begin" else ():
            found += self._sessions_of(maker)
        library = [h for h in self._holders(callee) if h and not h.bindings]
        return found + [Maker(Symbol([f"{h.name}.{name}"]), call) for h in library]

    def _sessions_of(self, factory: Maker) -> list[Maker]:
        """Return what a session factory of SQLAlchemy makes."""
        name, written = factory.symbol.name, factory.written
        made = _SESSIONS.get(last_of(name)) if name.startswith("sqlalchemy.") else None
        if not made:
            return []
        if chosen := written.arguments.get("class_"):
            return [Maker(self._program.resolve(chosen), written)]
        if written.kind == "call" or "async" in name:
            return [Maker(Symbol([made]), written)]
        # A bare `sessionmaker` annotation may stand for either kind.
        types = annotation(written, self._program).types
        return [maker for type_ in types for one in type_.arguments for maker in self._typed(one)]

    def _returned(self, function: Node, how: int, own: list[Maker] | None = None) -> list[Maker]:
        """Return what a function gives. `own` is the object or class that it is a method of."""
        decorators = self._decorators(function)
        if not function or decorators - _HARMLESS - _PROPERTIES - _MANAGERS:
            return []
        declared, yields = function.field("return_type"), function.own("yield")
        if yields:
            if how != (_ENTERED if decorators & _MANAGERS else _DRAWN):
                return []
            types = annotation(declared, self._program).types
            declared = next((t.arguments[0] for t in types if t.arguments), ABSENT)
        elif function.is_async and how not in (_AWAITED, _DRAWN):
            return []
        if last_of(declared.text.strip("\"'")) == "Self":
            return own or []
        if _is_informative(declared):
            return self._typed(declared)
        values = [node.first for node in yields] or function.returned()
        is_own = own and any(v.text == "self" or v.field("function").text == "cls" for v in values)
        return own if own and is_own else [m for value in values for m in self.makers(value)]

    def _decorators(self, function: Node) -> set[str]:
        """Return the last name of each, as it is imported."""
        callees = (self._program.callee(d.first).name for d in function.decorators)
        return {last_of(name) for name in callees}

    def _bound_to(self, bindings: list[Binding]) -> list[Maker]:
        if (key := tuple(bindings)) not in self._held:
            self._held[key] = self._find_held(bindings)
        return self._held[key]

    def _find_held(self, bindings: list[Binding]) -> list[Maker]:
        found = []
        for binding in bindings:
            found += self._typed(binding.annotation)
            if binding.kind == "parameter" and not binding.annotation:
                found += self._passed.get(binding.node) or self._filled_in(binding)
            elif binding.kind == "with":
                found += self.makers(binding.value, _ENTERED)
            # A branch that copies another name has mostly narrowed that name's type first.
            elif binding.kind != "for" and (
                len(bindings) == 1 or binding.value.kind != "identifier"
            ):
                found += self.makers(binding.value)
        if not any(binding.annotation for binding in bindings):
            # A declared type holds for later values too.
            siblings = bindings[0].scope.names[bindings[0].name]
            found += [
                maker for b in siblings if b.annotation for maker in self._typed(b.annotation)
            ]
        return found

    def _filled_in(self, parameter: Binding) -> list[Maker]:
        """Return what a parameter without a type holds, going by its name or its default."""
        if parameter.name in ("self", "cls"):
            return [Maker(_own_class(parameter.node), parameter.node)]
        if not (target := target_of(parameter.value, self._program)):
            return self.makers(parameter.value)
        symbol = self.symbol(target)
        return [Maker(symbol, target), *self._returned(symbol.function, _DRAWN)]

    def _typed(self, type_: Node) -> list[Maker]:
        return [Maker(symbol, type_) for symbol in annotation(type_, self._program).symbols]


def _is_informative(return_type: Node) -> bool:
    return bool(return_type) and last_of(return_type.text) not in ("Any", "object")


def member_of(class_: Node, name: str) -> Member:
    """Return what the body of a class binds under a name, and its methods assign to `self`."""
    if not class_:
        return Member()
    module, key = class_.module, (member_of, class_, name)
    if key not in module.memo:
        bindings = module.scope(class_).names.get(name, ())
        methods = [binding.node for binding in bindings if binding.kind == "def"]
        given = [(b.annotation, b.value) for b in bindings if b.kind == "assign"]
        for word in () if methods else module.words(name, within=class_):
            statement = word.parent.parent
            if statement.kind == "assignment" and statement.field("left").text == f"self.{name}":
                owners = [node for node in statement.ancestors() if node.kind in (CLASS, FUNCTION)]
                if owners[1:2] == [class_]:
                    given.append((statement.field("type"), statement.field("right")))
        # A property comes before its setter, and an implementation after its overloads.
        real = (m for m in methods if not any("overload" in d.text for d in m.decorators))
        module.memo[key] = Member(next(real, ABSENT), tuple(given))
    found: Member = module.memo[key]
    return found


def _own_class(node: Node) -> Symbol:
    class_ = node.enclosing(CLASS)
    return Symbol.defined_by(class_) if class_ else UNKNOWN


def _attribute(node: Node) -> str:
    return node.bare.field("attribute").text
