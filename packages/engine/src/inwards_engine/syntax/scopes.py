"""Where a tree binds its names, and which of those bindings reach a use."""

from __future__ import annotations

from bisect import bisect
from typing import Any

from inwards_engine.facts.statements import absolute
from inwards_engine.syntax.nodes import ABSENT, CLASS, COMPREHENSIONS, FUNCTION, Node
from inwards_engine.syntax.unpacking import unpacked

_SCOPES = frozenset({FUNCTION, CLASS, "lambda", *COMPREHENSIONS})
_CLAUSES = frozenset(
    "if_statement elif_clause else_clause for_statement while_statement try_statement "
    "except_clause finally_clause with_statement match_statement case_clause block ERROR".split()
)
_OPTIONAL = ("if_statement", "elif_clause", "else_clause", "except_clause")
_END = 1 << 60
# More bindings than this say no more about a name.
_MAX_RIVALS = 30


class Binding:
    """One place that gives a name its value.

    | `kind` | `node` | `value` |
    |---|---|---|
    | import | the imported name | none: see `origin` and `member` |
    | def, class | the definition | none |
    | assign, alias (`type X =`) | the name | the right side, absent for a bare annotation |
    | parameter | the name | its default |
    | with, for | the name | the context manager; what is iterated over |
    | other | the name | none, but `item` is the `1` for the `a` of `a, b = 1, 2` |
    """

    __slots__ = (
        "annotation",
        "block",
        "item",
        "kind",
        "member",
        "name",
        "node",
        "origin",
        "owner",
        "position",
        "value",
    )

    def __init__(self, scope: Scope, kind: str, name: str, node: Node, value: Node) -> None:
        # Holding the scope itself would make a cycle, and a check runs with the collector off.
        self.owner = scope.owner
        self.kind = kind
        self.name = name
        self.node = node
        self.value = value.bare
        self.annotation = self.item = ABSENT
        # `from origin import member`, or `import origin`.
        self.origin = self.member = ""
        # From where it holds, and the span of the block in which it has surely run from there on.
        self.position = max(node.end, value.end)
        self.block = (0, _END)

    @property
    def imported(self) -> str:
        """The dotted name that an import binds."""
        return f"{self.origin}.{self.member}" if self.member else self.origin

    @property
    def is_declaration(self) -> bool:
        """Is it a bare annotation?"""
        return self.kind == "assign" and not self.value

    @property
    def scope(self) -> Scope:
        return self.owner.module.scope_of(self.owner.raw)

    @property
    def qualified(self) -> str:
        return f"{self.scope.name}.{self.name}"

    @property
    def is_top_level(self) -> bool:
        return self.owner.kind not in _SCOPES


class Scope:
    """The names of a module, `def`, class, lambda or comprehension, read statement by statement."""

    __slots__ = (
        "_block",
        "_name",
        "deleted",
        "is_module",
        "names",
        "outer_names",
        "owner",
        "stars",
    )

    def __init__(self, owner: Node) -> None:
        self.owner = owner
        self.is_module = owner.kind not in _SCOPES
        self.names: dict[str, list[Binding]] = {}
        self.stars: list[str] = []
        # Those declared `global` or `nonlocal`.
        self.outer_names: set[str] = set()
        # Where the last `del` of a name stands.
        self.deleted: dict[str, int] = {}
        self._name = ""
        self._block = (0, _END)
        for parameter in owner.parameters:
            binding = self._bind("parameter", parameter.node, parameter.default)
            binding.annotation = parameter.annotation
        if owner.kind in COMPREHENSIONS:
            for clause in owner.children:
                if clause.kind == "for_in_clause":
                    self._bind_targets("for", clause.field("left"), clause.field("right"))
        elif owner.kind != "lambda":
            self._read(owner if self.is_module else owner.field("body"))

    @staticmethod
    def joined(name: str, parts: list[Scope]) -> Scope:
        """Give the scopes of a module's parts all their bindings of one name, and return one."""
        if bindings := [binding for part in parts for binding in part.names.get(name, ())]:
            bindings.sort(key=_position_of)
            for part in parts:
                part.names[name] = bindings
        if name == "*":
            parts[0].stars = [origin for part in parts for origin in part.stars]
        return parts[0]

    @property
    def name(self) -> str:
        if not self._name:
            owners = [self.owner, *self.owner.ancestors()]
            names = [node.name for node in owners if node.kind in (FUNCTION, CLASS)]
            self._name = ".".join([self.owner.module.name, *names[::-1]])
        return self._name

    def reaching(self, name: str, position: int = _END - 1) -> list[Binding]:
        """Return the bindings that may be in force at a position, or once the scope has run."""
        found = []
        bindings = self.names.get(name, [])
        count = bisect(bindings, position, key=_position_of)
        for binding in reversed(bindings[max(count - _MAX_RIVALS, 0) : count]):
            found.append(binding)
            if binding.block[0] <= position < binding.block[1] and not binding.is_declaration:
                break
        return found[::-1]

    def _read(self, body: Node) -> None:
        pending = [(statement, self._block) for statement in reversed(body.children)]
        while pending:
            node, self._block = pending.pop()
            if node.kind not in _CLAUSES:
                self._read_simple(node.definition)
                continue
            # What a `with` holds runs whenever the `with` does.
            is_sure = node.kind == "with_statement"
            block = self._block = self._block if is_sure else (node.start, node.end + 1)
            self._read_header(node)
            for child in reversed(node.children):
                if child.kind == "block" and (is_sure or node.kind == "match_statement"):
                    pending += [(inner, block) for inner in reversed(child.children)]
                elif child.kind in _CLAUSES or node.kind in ("block", "ERROR"):
                    pending.append((child, block))
        self._read_rare(body)

    def _read_rare(self, body: Node) -> None:
        """Add the bindings that stand inside expressions, or in inner functions."""
        self._block = (0, 0)
        count = sum(map(len, self.names.values()))
        self._read_walruses(body)
        if self.owner.kind != CLASS:
            self._read_inner_writes(body)
        if count != sum(map(len, self.names.values())):
            for bindings in self.names.values():
                bindings.sort(key=_position_of)

    def _read_walruses(self, body: Node) -> None:
        module = self.owner.module
        position = body.start
        while (position := module.data.find(b":=", position + 1, body.end)) >= 0:
            node = module.node_at(position, position + 2)
            if node.kind == "named_expression":
                # The grammar ends the value of `x := a if b else c` too early.
                is_cut = node.parent.kind == "conditional_expression" and node.parent.first == node
                homes = (raw for raw in _scopes_round(node) if raw.type not in COMPREHENSIONS)
                home = next((Node(module, raw) for raw in homes), ABSENT)
                if home == (ABSENT if self.is_module else self.owner):
                    value = node.parent if is_cut else node.field("value")
                    self._bind("assign", node.field("name"), value)

    def _read_inner_writes(self, body: Node) -> None:
        """Add what functions bind here by way of `global` or `nonlocal`."""
        module = self.owner.module
        for word in module.words("global" if self.is_module else "nonlocal", within=body):
            function = word.enclosing(FUNCTION)
            for name in word.parent.children if function and function != self.owner else ():
                is_ours = self.is_module or name.text in self.names
                for inner in module.scope(function).names.get(name.text, ()) if is_ours else ():
                    outer = self._bind(inner.kind, inner.node, inner.value, inner.name)
                    outer.origin, outer.member = inner.origin, inner.member
                    outer.position = _END - 1

    def _read_header(self, node: Node) -> None:
        if node.kind == "for_statement":
            self._bind_targets("for", node.field("left"), node.field("right"))
        elif node.kind == "with_statement":
            for item in node.first.children:
                if (value := item.field("value").bare).kind == "as_pattern":
                    self._bind_targets("with", value.field("alias").first, value.first)
        elif node.kind == "except_clause":
            self._bind_targets("other", node.field("value").field("alias"))
        elif node.kind == "case_clause":
            pending = [child for child in node.children if child.kind == "case_pattern"]
            while pending:
                inner = (pattern := pending.pop()).children
                if pattern.kind == "identifier":
                    self._bind("other", pattern)
                elif pattern.kind != "dotted_name" or len(inner) == 1:
                    pending += inner[pattern.kind in ("class_pattern", "keyword_pattern") :]

    def _read_simple(self, node: Node) -> None:
        kind = node.kind
        if kind == "expression_statement":
            self._read_assignment(node.first)
        elif kind in (FUNCTION, CLASS):
            self._bind("def" if kind == FUNCTION else "class", node, name=node.name)
        elif kind in ("import_statement", "import_from_statement"):
            self._read_import(node)
        elif kind == "type_alias_statement":
            name = node.field("left").bare
            self._bind_targets("alias", name.first or name, node.field("right"))
        elif kind in ("global_statement", "nonlocal_statement"):
            self.outer_names.update(name.text for name in node.children)
        elif kind == "delete_statement":
            self.deleted.update((name.text, node.end) for name, _ in unpacked(node.first, ABSENT))

    def _read_assignment(self, node: Node) -> None:
        if node.kind == "augmented_assignment":
            self._bind_targets("other", node.field("left"))
        targets = []
        annotation = node.field("type")
        while node.kind == "assignment":
            targets.append(node.field("left"))
            node = node.field("right")
        for target in targets:
            if target.kind == "identifier":
                self._bind("assign", target, node).annotation = annotation
            else:
                self._bind_items(target, node)

    def _read_import(self, node: Node) -> None:
        origin = None
        if written := "".join(node.field("module_name").text.replace("\\", " ").split()):
            name = written.lstrip(".")
            origin = absolute(len(written) - len(name), name, node.module.package) or ""
            if origin and node.raw.named_child(node.raw.named_child_count - 1).text == b"*":
                self.stars.append(origin)
        for item in node.fields("name"):
            name = (item.field("name") or item).text
            alias = item.field("alias").text
            bound = alias or name.partition(".")[0]
            binding = self._bind("other" if origin == "" else "import", item, name=bound)
            if origin is None:
                binding.origin = name if alias else bound
            else:
                binding.origin, binding.member = origin, name

    def _bind_targets(self, kind: str, target: Node, value: Node = ABSENT) -> None:
        if target.kind == "identifier":
            self._bind(kind, target, value)
        else:
            self._bind_items(target, ABSENT)

    def _bind_items(self, targets: Node, values: Node) -> None:
        for target, value in unpacked(targets, values):
            if target.kind == "identifier":
                self._bind("other", target).item = value

    def _bind(self, kind: str, node: Node, value: Node = ABSENT, name: str = "") -> Binding:
        binding = Binding(self, kind, name or node.text, node, value)
        binding.block = self._block
        self.names.setdefault(binding.name, []).append(binding)
        return binding


def reaching(name: str, use: Node, is_deferred: bool = False) -> list[Binding]:
    """Look a name up as Python does. No binding means a built-in, or a star import."""
    module = use.module
    position = use.start
    is_innermost = True
    for raw in _scopes_round(use):
        kind = raw.type
        if kind != CLASS or is_innermost:
            scope = module.scope_of(raw)
            if name in scope.names and name not in scope.outer_names:
                found = scope.reaching(name, _END - 1 if is_deferred else position)
                # A class's bare field hides nothing, as in `date: date`.
                if kind != CLASS or any(not b.is_declaration or b.node == use for b in found):
                    return found or scope.names[name][:_MAX_RIVALS]
        is_innermost = False
        is_deferred = is_deferred or kind in (FUNCTION, "lambda")
    scope = module.scope_with(name)
    found = [] if is_deferred else scope.reaching(name, position)
    # An annotation may name what is defined further down.
    return found or scope.reaching(name)


def home_of(target: Node) -> Scope:
    """Return the scope that gets a name which is assigned to."""
    module = target.module
    for depth, raw in enumerate(_scopes_round(target)):
        scope = module.scope_of(raw)
        is_bound = target.text in scope.names and target.text not in scope.outer_names
        if is_bound and (raw.type != CLASS or not depth):
            return scope
    return module.scope()


def may_be_builtin(name: str, use: Node) -> bool:
    """Can a use find the name unbound, and so get the built-in?"""
    found = reaching(name, use)
    if not found or not found[0].is_top_level:
        return not found
    scope = found[0].scope
    bindings = [b for b in scope.names[name] if not b.is_declaration]
    if not any(raw.type in (FUNCTION, "lambda") for raw in _scopes_round(use)):
        bindings = [b for b in bindings if b.position <= use.start or b.position == _END - 1]
    if not bindings or bindings[-1].position <= scope.deleted.get(name, -1) <= use.start:
        return True
    branch = bindings[0].node.enclosing(*_OPTIONAL)
    return len(bindings) == 1 and bool(branch) and not branch.holds(use)


def _scopes_round(node: Node) -> list[Any]:
    """Return the raw nodes of the scopes that a node runs in, innermost first."""
    path = node.module.path_to(node.raw)
    return [raw for raw in path if raw.type in _SCOPES and _is_inside(raw, node.start)]


def _position_of(binding: Binding) -> int:
    return binding.position


def _is_inside(scope: Any, position: int) -> bool:
    """Defaults, annotations, bases and a comprehension's first iterable are read outside."""
    if scope.type in COMPREHENSIONS:
        clause = next((c for c in scope.named_children if c.type == "for_in_clause"), None)
        first = clause and clause.child_by_field_name("right")
        return not (first and first.start_byte <= position < first.end_byte)
    body = scope.child_by_field_name("body")
    return body is not None and body.start_byte <= position
