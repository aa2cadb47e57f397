"""The project's files as one program: what a name stands for, wherever it is defined."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any, TypeVar

from inwards_engine.config.patterns import lineage
from inwards_engine.facts.source import Source
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.syntax.modules import Module, is_full
from inwards_engine.syntax.nodes import ABSENT, CLASS, FUNCTION, Node
from inwards_engine.syntax.scopes import Binding
from inwards_engine.tree.index import File

Result = TypeVar("Result")

# Imports and aliases followed for one name, which also ends cycles.
_MAX_HOPS = 40


class Symbol:
    """What a name, or a chain of attributes, stands for.

    `name` is where it is defined: `shop.db.session`, `fastapi.Depends`, or a bare built-in.
    `names` adds each name that it went by on the way there.
    In project code, `bindings` are those that may define it, and `rest` the attributes that were
    taken from that value: `["get"]` for `client.get`.
    """

    __slots__ = ("bindings", "name", "names", "rest")

    def __init__(
        self, names: list[str], bindings: list[Binding] | None = None, rest: list[str] | None = None
    ) -> None:
        self.names = names
        self.name = names[-1] if names else ""
        self.bindings = bindings or []
        self.rest = rest or []

    def __bool__(self) -> bool:
        return bool(self.name)

    def __repr__(self) -> str:
        return f"<Symbol {self.name}>"

    @classmethod
    def defined_by(cls, definition: Node) -> Symbol:
        """Return the symbol of a `def` or `class` node."""
        module = definition.module
        owner = definition.enclosing(CLASS, FUNCTION)
        scope = module.scope(owner) if owner else module.scope_with(definition.name)
        bindings = [
            b for b in scope.reaching(definition.name, definition.end) if b.node == definition
        ]
        return cls([f"{scope.name}.{definition.name}"], bindings)

    @property
    def binding(self) -> Binding | None:
        """The one binding that defines it, if there is no doubt."""
        return self.bindings[0] if len(self.bindings) == 1 and not self.rest else None

    @property
    def function(self) -> Node:
        """The project's `def` that it is, if any."""
        return self._node_of("def")

    @property
    def class_(self) -> Node:
        return self._node_of("class")

    @property
    def value(self) -> Node:
        """The expression that was assigned to it, if there is just one."""
        binding = self.binding
        return binding.value if binding and binding.kind in ("assign", "alias") else ABSENT

    def _node_of(self, kind: str) -> Node:
        binding = self.binding
        return binding.node if binding and binding.kind == kind else ABSENT


UNKNOWN = Symbol([])


class Program:
    """One check's view. Get it with `model.shared(Program)`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._plain: dict[object, tuple[Any, set[str]]] = {}
        self._forget()

    def _forget(self) -> None:
        self._modules: dict[str, Module] = {}
        self._imported = self.model.facts.memo(self._follow_import)
        self._remembered = self.model.facts.memo(self._work_out)

    def open(self, source: Source) -> Module:
        if is_full():
            self._forget()
        return Module.of(source)

    def is_module(self, name: str) -> bool:
        """Is this the name of a module or package of the project?"""
        return self.model.index.find(name) is not None

    def module(self, name: str) -> Module | None:
        """Return a module of the project that has source, or else a stub."""
        files = self.model.index.files_of(name)
        return self._load(files[0]) if files else None

    def _load(self, file: File) -> Module:
        self.model.facts.reads.add(file.path)
        module = self._modules.get(file.path) or self.open(self.model.source(file))
        self._modules[file.path] = module
        return module

    def remembered(self, work: Callable[[Node, Program], Result], node: Node) -> Result:
        """Return `work(node, self)`, worked out once for this check."""
        result: Result = self._remembered((work, node))
        return result

    def remembered_plain(self, work: Callable[[Node, Program], Result], node: Node) -> Result:
        """The same for a result that holds no node, and so can stay when trees are dropped."""
        facts, key = self.model.facts, (work, node.module.path, node.start)
        if key not in self._plain:
            self._plain[key] = facts.tracked(self._work_out, (work, node))
        result: Result = self._plain[key][0]
        facts.reads |= self._plain[key][1]
        return result

    def _work_out(self, job: tuple[Callable[[Node, Program], Any], Node]) -> Any:
        work, node = job
        return work(node, self)

    def _follow_import(self, path: tuple[str, ...]) -> Symbol:
        return self._follow([], path[0], list(path[1:]), [])

    def resolve(self, node: Node, *attributes: str) -> Symbol:
        """Follow a name or a chain of attributes through imports, re-exports and aliases."""
        root, rest = node.dotted()
        rest += attributes
        if root.kind != "identifier":
            return UNKNOWN
        bindings, origin, rest = self._look_up(root, rest)
        if len(bindings) != 1 or (imported := bindings[0]).kind != "import":
            return self._follow(bindings, origin, rest, [])
        return self._imported((imported.origin, *filter(None, [imported.member]), *rest))

    def resolve_name(self, name: str) -> Symbol:
        """Resolve an absolute dotted name."""
        origin = next(filter(self.is_module, reversed(lineage(name))), name.partition(".")[0])
        return self._follow([], origin, name[len(origin) :].split(".")[1:], [])

    def resolve_import(self, module: str, name: str) -> Symbol:
        """Resolve `from module import name`, where a bound name wins over a submodule."""
        return self._imported((module, name))

    def callee(self, node: Node) -> Symbol:
        """Resolve what a call calls. Anything else, such as a bare decorator, is resolved as is."""
        node = node.bare
        return self.resolve(node.field("function") if node.kind == "call" else node)

    def _look_up(self, name: Node, rest: list[str]) -> tuple[list[Binding], str, list[str]]:
        """Return a name's bindings, or else the module or built-in to go on from."""
        text, module = name.text, name.module
        bindings = module.bindings(text, name)
        if not bindings and module.has_star_import:
            bindings, library = self._starred(module, text)
            if library and not bindings and not hasattr(builtins, text):
                return [], library, [text, *rest]
        return bindings, "" if bindings else f".{text}", rest

    def _starred(self, module: Module, name: str) -> tuple[list[Binding], str]:
        """Look a name up in what a module star-imports. Also name a library that it may be from."""
        library = ""
        for origin in self.model.shared(Stars).behind(module.scope_with("*").stars, name):
            if other := self.module(origin):
                if bindings := other.bindings(name):
                    return bindings, ""
            elif not name.startswith("_"):
                library = library or origin
        return [], library

    def _follow(
        self, bindings: list[Binding], origin: str, rest: list[str], names: list[str]
    ) -> Symbol:
        """Go on from some bindings, or else from a module. A dot in front marks a built-in."""
        seen: list[Binding] = []
        for _ in range(_MAX_HOPS):
            if not bindings:
                names.append(".".join([origin.removeprefix("."), *rest]))
                if not rest or origin[0] == "." or not self.is_module(origin):
                    return Symbol(names)
                bindings = [b for b in self._members(origin, rest[0]) if b not in seen]
                if not bindings:
                    origin = f"{origin}.{rest[0]}"
                rest = rest[1:]
                continue
            bindings = _likely(bindings)
            first = bindings[0]
            seen.append(first)
            if first.kind == "import":
                member = [first.member] if first.member else []
                bindings, origin, rest = [], first.origin, member + rest
                continue
            names.append(".".join([first.qualified, *rest]))
            if len(bindings) > 1:
                return Symbol(names, bindings, rest)
            if first.kind == "class" and rest:
                if inner := first.node.module.scope(first.node).reaching(rest[0]):
                    bindings, rest = inner, rest[1:]
                    continue
            elif first.kind in ("assign", "alias"):
                root, attributes = first.value.dotted()
                if root.kind == "identifier":
                    target = self._look_up(root, attributes + rest)
                    # An attribute of an object is a value of its own, not another name for one.
                    if not attributes or all(b.kind in ("import", "class") for b in target[0]):
                        bindings, origin, rest = target
                        continue
            return Symbol(names, bindings, rest)
        return UNKNOWN

    def _members(self, origin: str, name: str) -> list[Binding]:
        module = self.module(origin)
        if module is None:
            return []
        bindings = module.bindings(name)
        if bindings or not module.has_star_import or self.is_module(f"{origin}.{name}"):
            return bindings
        return self._starred(module, name)[0]


def _likely(bindings: list[Binding]) -> list[Binding]:
    """Drop placeholders: a bare annotation, `x = None`, and the fallback for a failed import."""
    if len(bindings) == 1:
        return bindings
    real = [b for b in bindings if b.kind != "assign" or b.value.kind not in ("", "none")]
    return real[:1] if real and real[0].kind == "import" else real or bindings[:1]
