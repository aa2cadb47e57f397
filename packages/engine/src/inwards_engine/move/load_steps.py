"""What a module does while it loads, in order, together with the functions that it calls.

Conditions are not followed: whatever may run counts as run.
"""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from inwards_engine.config.patterns import top_of
from inwards_engine.facts.kinds import DYNAMIC, FUNCTION, LOAD
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.move.definitions import (
    is_filled,
    is_main_guard,
    is_set_up,
    top_statement,
    with_bases,
)
from inwards_engine.move.uses import Chain, chain_of, is_deferred, unquoted_variables
from inwards_engine.syntax.nodes import CLASS, Node

# Definitions followed from one module's load-time calls.
_MAX_CALLED = 200
# The name that stands for the list of a class's subclasses, after the class's own.
SUBCLASSES = ".__subclasses__"
# Names with an attribute, a call or an item; decorators; a call's first argument.
_USED_WORDS = re.compile(r"(?<![\w.])(\w+)\s*[.(\[]|@(\w+)|(?<=\()(\w+)(?=[,)])").findall


_Uses = list[tuple[Node, list[tuple[Node, Chain]]]]


class Action(Enum):
    IMPORT = 1
    # Takes a name from the module. Without a name, takes the module from its package.
    READ = 2
    # Adds to the value of one of the module's names, as to a registry.
    FILL = 3


class Step(NamedTuple):
    """`line` is in the module that is loading, also for a step of a function that it calls."""

    line: int
    action: Action
    module: str
    name: str = ""


class _Call(NamedTuple):
    line: int
    definition: Node


class LoadSteps:
    """One state of the project. Get it with `model.shared(LoadSteps)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._program = model.shared(Program)
        self.edges = model.facts.memo(self._find_edges)
        self.imports = model.facts.memo(self._find_imports)
        self.all = model.facts.memo(self._find_all)
        self._own = model.facts.memo(self._find_own)

    def _find_edges(self, module: str) -> list[Edge]:
        file = self._model.index.source_file_of(module)
        return self._model.graph.edges(file) if file else []

    def _find_imports(self, module: str) -> list[Step]:
        """Return only the steps of its import statements, for which the file is not parsed."""
        return [s for edge in self.edges(module) if edge.kind == LOAD for s in self._of_edge(edge)]

    def _of_edge(self, edge: Edge) -> Iterator[Step]:
        line = edge.statement.line
        for module in (*self._model.resolver.packages_above(edge.target), edge.target):
            yield Step(line, Action.IMPORT, module)
        if edge.member and edge.target == edge.base:
            yield Step(line, Action.READ, edge.base, edge.member)

    def _find_all(self, module: str) -> list[Step]:
        parsed = self._program.module(module)
        if not parsed or not parsed.path.endswith(".py"):
            return []
        steps, called = [], set[Node]()
        pending = self._own(parsed.root)[::-1]
        while pending:
            if isinstance(step := pending.pop(), Step):
                steps.append(step)
            elif step.definition not in called and len(called) < _MAX_CALLED:
                called.add(step.definition)
                pending += [s._replace(line=step.line) for s in self._own(step.definition)[::-1]]
        return steps

    def _find_own(self, body: Node) -> list[Step | _Call]:
        """Return what a module's top level does itself, or a function, or any part of a class."""
        is_top = body == body.module.root
        steps: list[Step | _Call] = [*self._imports_in(body, is_top)]
        for part, uses in _uses_by_part(body, is_top):
            for use, chain in uses:
                steps += self._of_use(use, chain, is_top)
            if is_top and part.definition.kind == CLASS:
                steps += self._of_subclassing(part.definition)
        return sorted(steps, key=lambda step: step.line)

    def _imports_in(self, body: Node, is_top: bool) -> Iterator[Step]:
        place = body.place()
        for edge in self.edges(body.module.name):
            if not is_top:
                is_inside = place.line <= edge.span.line <= place.end_line
                runs = is_inside and edge.kind in (FUNCTION, DYNAMIC)
            elif edge.kind == DYNAMIC:
                point = (edge.span.line - 1, edge.span.column - 1)
                call = Node(body.module, body.raw.named_descendant_for_point_range(point, point))
                runs = not is_deferred(call)
            else:
                runs = edge.kind == LOAD
            if runs and edge.target:
                yield from self._of_edge(edge)

    def _of_use(self, use: Node, chain: Chain, is_top: bool) -> Iterator[Step | _Call]:
        program, line = self._program, use.place().line
        if use.text == "cls" and is_filled(use):
            yield Step(line, Action.FILL, use.module.name, top_statement(use).definition.name)
        bindings = use.module.bindings(use.text, use)
        if not is_top and bindings and all(binding.is_top_level for binding in bindings):
            yield Step(line, Action.READ, use.module.name, use.text)
        holder = program.resolve(use)
        module = "" if holder.bindings or not program.is_module(holder.name) else holder.name
        for name in chain.names if module else ():
            if not program.is_module(f"{module}.{name}"):
                yield Step(line, Action.READ, module, name)
                break
            yield Step(line, Action.READ, module := f"{module}.{name}")
        whole = chain.attributes[-1].parent if chain.attributes else use
        symbol = program.resolve(use, *chain.names)
        if whole.parent.kind == "call" and (edge := self._loaded_by(whole.parent)):
            whole = whole.parent.parent
            yield Step(line, Action.READ, edge.target, name := whole.field("attribute").text)
            symbol = program.resolve_import(edge.target, name)
        if whole.parent.kind in ("call", "decorator") and (one := symbol.function or symbol.class_):
            yield _Call(line, one)
        elif symbol.bindings and (
            is_filled(use) or (is_top and is_set_up(use, symbol.bindings[-1]))
        ):
            yield Step(line, Action.FILL, *top_name_of(symbol))

    def _loaded_by(self, call: Node) -> Edge | None:
        """Return the import of `import_module("a")`, if an attribute is taken from that call."""
        edges = self.edges(call.module.name) if call.parent.kind == "attribute" else ()
        loads = (edge for edge in edges if edge.kind == DYNAMIC and edge.target)
        return next((edge for edge in loads if edge.span == call.place()), None)

    def _of_subclassing(self, class_: Node) -> Iterator[Step | _Call]:
        line = class_.place().line
        for own in with_bases(class_, self._program):
            if metaclass := self._program.resolve(own.arguments.get("metaclass")).class_:
                yield _Call(line, metaclass)
            if own != class_:
                yield Step(line, Action.FILL, own.module.name, own.name + SUBCLASSES)
                hooks = own.module.scope(own).names.get("__init_subclass__", ())
                yield from (_Call(line, hook.node) for hook in hooks)

    def lacking(self, module: str, name: str, line: int) -> list[str]:
        """Return what a read does not find in a module at a line. A star reads every name."""
        parsed = self._program.module(module) if name == "*" else None
        names = [name, *(parsed.scope().names if parsed else ())]
        return [one for one in names if not self._has_yet(module, one, line)]

    def _has_yet(self, module: str, name: str, line: int) -> bool:
        """Has a module bound a name by the time that it reaches a line?"""
        if not (parsed := self._program.module(module)) or name in ("", "*"):
            return False
        if bindings := parsed.scope().names.get(name):
            typed = {e.span.line for e in self.edges(module) if e.kind != LOAD and not e.loader}
            lines = {binding.node.place().line for binding in bindings} - typed
            if min(lines, default=line) < line:
                return True
        stars = (e for e in self.edges(module) if e.member == "*" and e.statement.line < line)
        return any(self._program.resolve_import(star.base, name).bindings for star in stars)


def top_name_of(symbol: Symbol) -> tuple[str, str]:
    """Return the module of a definition of the project, and the top-level name that holds it."""
    module = symbol.bindings[0].node.module.name
    return module, top_of(symbol.name[len(module) + 1 :])


def _uses_by_part(body: Node, is_top: bool) -> _Uses:
    """This rests on the text alone, and so serves each state of the project that has the file."""
    if (key := (_uses_by_part, body)) not in body.module.memo:
        parts = [s for s in body.children if not is_main_guard(s.text)] if is_top else [body]
        body.module.memo[key] = [(part, list(_uses_in(part, is_top))) for part in parts]
    found: _Uses = body.module.memo[key]
    return found


def _uses_in(part: Node, is_top: bool) -> Iterator[tuple[Node, Chain]]:
    words = {a or b or c for a, b, c in _USED_WORDS(_eager_text(part) if is_top else part.text)}
    for piece in _pieces(part, is_top):
        # Each word is a search of its own, and a long class has thousands.
        for use in unquoted_variables(words.intersection(re.findall(r"\w+", piece.text)), piece):
            if not (is_top and is_deferred(use)) and (chain := chain_of(use)):
                yield use, chain


def _pieces(node: Node, is_top: bool) -> Iterator[Node]:
    """Cut a class into its statements. At the top level, leave out the bodies of functions."""
    if is_top and node.kind == "function_definition":
        yield from (child for child in node.children if child != node.field("body"))
    elif node.kind in (CLASS, "decorated_definition", "block"):
        for child in node.children:
            yield from _pieces(child, is_top)
    else:
        yield node


def _eager_text(statement: Node) -> str:
    """Leave out a top-level function's body, which is most of a file."""
    if statement.definition.kind != "function_definition":
        return statement.text
    end = statement.definition.field("body").start
    return statement.module.data[statement.start : end].decode()
