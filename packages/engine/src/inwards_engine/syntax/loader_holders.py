"""Which names and attributes of a file hold a loader, or a module that leads to one.

A *symbol* is the dotted name of such an object, as in `importlib.import_module`.
"""

import builtins
import re
from collections.abc import Iterator

from inwards_engine.syntax.loader_calls import LOADERS
from inwards_engine.syntax.lookups import Lookups
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import CLASS, Node
from inwards_engine.syntax.scopes import Scope, home_of

# What each name holds where the file does not bind it.
Unbound = dict[str, set[str]]
# A scope, for its variables and for its class's attributes. Else the name before the dot.
Owner = Scope | str

SYMBOLS = frozenset(
    symbol.rsplit(".", cut)[0]
    for symbol in (*LOADERS, "builtins.globals")
    for cut in range(symbol.count(".") + 1)
)
# Attributes that lead from a built-in function, or from any module, to `builtins`.
TO_BUILTINS = ("__self__", "__builtins__")
_SYNONYMS = {"importlib.__import__": "builtins.__import__", "builtins.__builtins__": "builtins"}
_ANY_CLASS = "<class>"
_WORD = re.compile(rb"[\w\x80-\xff]++").finditer


def known(symbol: str) -> str:
    """Return a symbol's usual spelling if it can lead to a loader, else nothing."""
    symbol = _SYNONYMS.get(symbol, symbol)
    return symbol if symbol in SYMBOLS else ""


class Holders:
    """Starts from some `names`, and learns each alias as it is found."""

    def __init__(self, module: Module, lookups: Lookups, names: set[str], unbound: Unbound) -> None:
        self.names = set(names)
        self.attributes: set[str] = set(TO_BUILTINS)
        self._module = module
        self._lookups = lookups
        self._unbound = unbound
        self._held: dict[tuple[str, Owner], set[str]] = {}
        self._imported: dict[tuple[str, Scope], set[str]] = {}
        self._owners_with: dict[str, set[Owner]] = {}
        self._pending = self.names | self.attributes
        self._spans: dict[bytes, list[tuple[int, int]]] = {}
        for word in _WORD(module.data):
            self._spans.setdefault(word[0], []).append(word.span())

    def add(self, target: Node, symbol: str, scope: Scope | None = None) -> None:
        """Note that a name or an attribute gets a symbol. A parameter comes with its `scope`."""
        if target.kind == "attribute":
            name, owner = target.field("attribute").text, self._owner(target.field("object"))
        elif target.kind == "identifier":
            name, owner = target.text, scope or home_of(target)
            self.names.add(name)
        else:
            return
        is_member = isinstance(owner, Scope) and owner.owner.kind == CLASS
        if is_member or target.kind == "attribute":
            self.attributes.add(name)
        for key in [(name, owner), (name, _ANY_CLASS)] if is_member else [(name, owner)]:
            if symbol not in self._held.setdefault(key, set()):
                self._held[key].add(symbol)
                self._pending.add(name)

    def uses(self) -> Iterator[tuple[str, Node]]:
        """Yield the symbol and node of each use of a holder, those added meanwhile included."""
        while self._pending:
            name = self._pending.pop()
            for node in self._mentions(name):
                if node.kind == "attribute":
                    symbols = self._of_attribute(name, node) if name in self.attributes else set()
                else:
                    symbols = self.of_name(name, node) if name in self.names else set()
                for symbol in sorted(symbols):
                    yield symbol, node

    def _mentions(self, name: str) -> Iterator[Node]:
        """Yield each identifier of that name, or the attribute that ends in it."""
        for start, end in self._spans.get(name.encode(errors="replace"), ()):
            node = self._module.node_at(start, end)
            if node.kind == "identifier":
                parent = node.parent
                if parent.kind not in ("dotted_name", "aliased_import"):
                    yield parent if parent.kind == "attribute" and parent.end == end else node

    def of_name(self, name: str, use: Node) -> set[str]:
        held: set[str] = set()
        if bindings := self._lookups.bindings(use, name):
            key = (name, bindings[0].scope)
            if key not in self._imported:
                targets = (b.imported for b in bindings if b.kind == "import")
                self._imported[key] = set(map(known, targets)) - {""}
            held = self._imported[key] | self._held.get(key, held)
        if name in self._unbound and self._lookups.is_builtin(use, name):
            return held | self._unbound[name]
        return held

    def _of_attribute(self, name: str, attribute: Node) -> set[str]:
        if name in TO_BUILTINS:
            is_builtin = name == "__builtins__" or attribute.field("object").text in vars(builtins)
            return {"builtins"} if is_builtin else set()
        owner = self._owner(attribute.field("object"))
        held = self._held.get((name, owner), set())
        # It may be inherited, unless the class has such a member of its own.
        if not held and isinstance(owner, Scope) and not self._has_member(owner, name):
            return self._held.get((name, _ANY_CLASS), held)
        return held

    def _has_member(self, class_scope: Scope, name: str) -> bool:
        if name not in self._owners_with:
            attributes = (node for node in self._mentions(name) if node.kind == "attribute")
            assigned = (node for node in attributes if node.parent.field("left") == node)
            self._owners_with[name] = {self._owner(node.field("object")) for node in assigned}
        return name in class_scope.names or class_scope in self._owners_with[name]

    def _owner(self, node: Node, hops: int = 2) -> Owner:
        """Return the class that an expression is, or is an instance of. Else its last name."""
        node = node.bare
        node = node.field("function") or node
        if node.kind != "identifier":
            return node.field("attribute").text
        if node.text in ("self", "cls"):
            class_ = node.enclosing(CLASS)
            return self._module.scope(class_) if class_ else node.text
        for binding in self._lookups.bindings(node)[:1] if hops else ():
            if binding.kind == "class":
                return self._module.scope(binding.node)
            is_made = binding.kind == "assign" and binding.value.kind == "call"
            if is_made and isinstance(owner := self._owner(binding.value, hops - 1), Scope):
                return owner
        return node.text
