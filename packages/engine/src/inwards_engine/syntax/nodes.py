"""A tree-sitter node that knows its file. Kinds and field names are tree-sitter-python's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from inwards_engine.base.place import Place

if TYPE_CHECKING:
    from inwards_engine.syntax.modules import Module

FUNCTION = "function_definition"
CLASS = "class_definition"
COMPREHENSIONS = (
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
)
STRINGS = ("string", "concatenated_string")
_WRAPPERS = ("parenthesized_expression", "type")
# Longer chains are not names that anything resolves.
_MAX_ATTRIBUTES = 50


class Node:
    """`start` and `end` count bytes. Nodes are equal if they are the same piece of one file.

    A node of a string annotation has that string as its `anchor`, which gives it place and scope.
    """

    __slots__ = ("anchor", "kind", "module", "raw")

    def __init__(self, module: Module, raw: Any, anchor: Node | None = None) -> None:
        self.module = module
        self.raw = raw
        self.anchor = anchor
        self.kind: str = "" if raw is None else raw.type

    def __bool__(self) -> bool:
        return self.raw is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text[:60]!r}>"

    def _key(self) -> tuple[object, ...]:
        if self.raw is None:
            return ()
        return self.module.path, self.raw.byte_range, self.kind, self.anchor

    @property
    def start(self) -> int:
        return 0 if self.raw is None else self.raw.start_byte

    @property
    def end(self) -> int:
        return 0 if self.raw is None else self.raw.end_byte

    @property
    def text(self) -> str:
        return "" if self.raw is None else self.raw.text.decode(errors="replace")

    def holds(self, other: Node) -> bool:
        return self.start <= other.start and other.end <= self.end

    def place(self, until: Node | None = None) -> Place:
        """Return the span of this node, or from its start to the end of `until`."""
        if self.anchor:
            return self.anchor.place()
        module = self.module
        first = module.position(self.start, self.raw.start_point)
        last = module.position((until or self).end, (until or self).raw.end_point)
        return Place(module.path, module.name, *first, *last)

    def field(self, name: str) -> Node:
        raw = None if self.raw is None else self.raw.child_by_field_name(name)
        return ABSENT if raw is None else Node(self.module, raw, self.anchor)

    def fields(self, name: str) -> list[Node]:
        raws = () if self.raw is None else self.raw.children_by_field_name(name)
        return [Node(self.module, raw, self.anchor) for raw in raws if raw.is_named]

    @property
    def children(self) -> list[Node]:
        """The named children, without comments."""
        raws = () if self.raw is None else self.raw.named_children
        return [Node(self.module, r, self.anchor) for r in raws if not r.is_extra or r.is_error]

    @property
    def first(self) -> Node:
        children = self.children
        return children[0] if children else ABSENT

    @property
    def parent(self) -> Node:
        raw = None if self.raw is None else self.raw.parent
        return ABSENT if raw is None else Node(self.module, raw, self.anchor)

    def ancestors(self) -> list[Node]:
        """Return the nodes round this one, innermost first. Cheaper than a chain of `parent`."""
        if self.anchor:
            return self.anchor.ancestors()
        return [Node(self.module, raw) for raw in self.module.path_to(self.raw)] if self else []

    def enclosing(self, *kinds: str) -> Node:
        """Return the nearest node of one of some kinds round this one."""
        return next((outer for outer in self.ancestors() if outer.kind in kinds), ABSENT)

    @property
    def bare(self) -> Node:
        """The expression inside any brackets, or inside an annotation's `type` node."""
        node = self
        while node.kind in _WRAPPERS:
            node = node.first
        return node

    def dotted(self) -> tuple[Node, list[str]]:
        """Split `a().b.c` into the node `a()` and `["b", "c"]`."""
        node = self.bare
        names: list[str] = []
        while node.kind in ("attribute", "member_type") and len(names) < _MAX_ATTRIBUTES:
            if node.kind == "attribute":
                name, node = node.field("attribute"), node.field("object").bare
            else:
                name, node = node.children[-1], node.first.bare
            names.append(name.text)
        return node, names[::-1]

    def chain_root(self) -> Node:
        """Return the `a` of `(await a.b()[0]).c()`."""
        node = self.bare
        while True:
            if node.kind == "await":
                node = node.first.bare
            elif field := _CHAIN_FIELDS.get(node.kind):
                node = node.field(field).bare
            else:
                return node

    @property
    def arguments(self) -> Arguments:
        """Those of a call, or the bases and keywords of a class."""
        return Arguments(self.field("superclasses" if self.kind == CLASS else "arguments"))

    @property
    def name(self) -> str:
        """The name of a `def`, a `class` or a keyword argument."""
        return self.field("name").text

    @property
    def is_async(self) -> bool:
        return bool(self and self.raw.child_count and self.raw.child(0).type == "async")

    @property
    def decorators(self) -> list[Node]:
        """The decorator nodes of a `def` or `class`, top down. Each one's `first` is its value."""
        parent = self.parent
        is_decorated = parent.kind == "decorated_definition"
        return [n for n in parent.children if n.kind == "decorator"] if is_decorated else []

    @property
    def definition(self) -> Node:
        """This statement without its decorators."""
        return self.field("definition") if self.kind == "decorated_definition" else self

    @property
    def statements(self) -> list[Node]:
        """The statements in the body of a `def`, a `class` or a clause."""
        body = self.field("body") or self.field("consequence")
        return (body or next((n for n in self.children if n.kind == "block"), ABSENT)).children

    @property
    def is_docstring(self) -> bool:
        """Is this statement only a string?"""
        return self.kind == "expression_statement" and self.first.bare.kind in STRINGS

    @property
    def parameters(self) -> list[Parameter]:
        """Those of a `def` or lambda."""
        found = []
        is_positional = True
        for node in self.field("parameters").children:
            name = node.field("name") or (node.first if node.kind == "typed_parameter" else node)
            is_splat = name.kind.endswith("splat_pattern")
            is_positional = is_positional and not is_splat and node.kind != "keyword_separator"
            name = name.first if is_splat else name
            if name.kind == "identifier":
                found.append(Parameter(name, node, is_positional, is_splat))
        return found

    def returned(self) -> list[Node]:
        """Return the value of each `return` of a `def`. That of a bare one is absent."""
        return [statement.first.bare for statement in self.own("return_statement")]

    def own(self, *kinds: str) -> list[Node]:
        """Return the nodes of some kinds in a `def`, in order, without those of inner scopes.

        The kinds are: call, raise_statement, return_statement, yield, lambda, the
        `COMPREHENSIONS`, `FUNCTION` and `CLASS`. A class or a module's root works too.
        """
        return [node for node in self.module.own(self) if node.kind in kinds] if self else []


class Parameter:
    __slots__ = ("annotation", "default", "is_positional", "is_splat", "name", "node")

    def __init__(self, name: Node, whole: Node, is_positional: bool, is_splat: bool) -> None:
        self.node = name
        self.name = name.text
        self.annotation = whole.field("type")
        self.default = whole.field("value")
        self.is_positional = is_positional
        self.is_splat = is_splat


class Arguments:
    """`positional` stops at the first `*x`, if it `has_star`. A `**x` makes it `is_open`."""

    __slots__ = ("has_star", "is_open", "keywords", "positional")

    def __init__(self, listed: Node, after: Node | None = None) -> None:
        self.positional: list[Node] = []
        self.keywords: dict[str, Node] = {}
        self.is_open = False
        self.has_star = False
        for node in [listed] if listed.kind == "generator_expression" else listed.children:
            if after and node.start < after.end:
                continue
            if node.kind == "keyword_argument":
                self.keywords[node.name] = node.field("value").bare
            elif node.kind == "dictionary_splat":
                self.is_open = True
            elif node.kind == "list_splat" or node.module.data[node.start] == ord("*"):
                self.has_star = True
            elif not self.has_star:
                self.positional.append(node.bare)

    def get(self, keyword: str, position: int | None = None) -> Node:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword, ABSENT)

    def by_parameter(self, function: Node) -> list[tuple[Parameter, Node]]:
        """Pair the parameters of a function or bound method with what this call passes."""
        parameters = function.parameters
        is_bound = bool(parameters) and parameters[0].name in ("self", "cls")
        pairs = (
            (parameter, self.get(parameter.name, position if parameter.is_positional else None))
            for position, parameter in enumerate(parameters[is_bound:])
            if not parameter.is_splat
        )
        return [pair for pair in pairs if pair[1]]


_CHAIN_FIELDS = {"attribute": "object", "call": "function", "subscript": "value"}
ABSENT = Node(None, None)  # type: ignore[arg-type]
