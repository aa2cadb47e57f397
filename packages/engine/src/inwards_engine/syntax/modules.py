"""One file's tree, parsed on demand. It knows no other file, so it holds while the text does."""

from __future__ import annotations

import re
from itertools import count
from typing import Any
from weakref import WeakSet

from inwards_engine.facts.source import Source
from inwards_engine.syntax.nodes import ABSENT, CLASS, COMPREHENSIONS, FUNCTION, Node
from inwards_engine.syntax.parts import Part, Parts
from inwards_engine.syntax.scopes import Binding, Scope, reaching

_INNER_SCOPES = (FUNCTION, CLASS, "lambda")
_OWN_KINDS = ("call", "raise_statement", "return_statement", "yield")
_STAR_IMPORT = re.compile(r"import[\s\\]*+\*").search
# A tree takes some 25 times the memory of its text.
_MAX_KEPT_BYTES = 8_000_000
# A shorter file is not worth cutting into parts.
_LONG = 20_000

_tools: dict[str, Any] = {}
_kept: dict[str, Module] = {}
# At least the sum of their weights.
_kept_bytes = [0]
_released: WeakSet[Module] = WeakSet()
_clock = count()


def _language() -> Any:
    if "language" not in _tools:
        from tree_sitter import Language

        _tools["language"] = Language(_grammar().language())
    return _tools["language"]


def _grammar() -> Any:
    """Load the compiled grammar alone: its package spends 7 ms on importing what we do not use."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec, module_from_spec

    package = find_spec("tree_sitter_python")
    folders = package.submodule_search_locations if package else None
    if folders and (compiled := PathFinder.find_spec("tree_sitter_python._binding", folders)):
        return module_from_spec(compiled)
    import tree_sitter_python

    return tree_sitter_python


def parse_python(data: bytes, part: Part | None = None) -> Any:
    """Return the root of tree-sitter's tree."""
    from tree_sitter import Parser, Range

    parser = Parser(_language())
    if part:
        parser.included_ranges = [Range((part.row, 0), (part.end_row, 0), part.start, part.end)]
    return parser.parse(data).root_node


def _captured(raw: Any) -> list[Any]:
    from tree_sitter import Query, QueryCursor

    if "query" not in _tools:
        kinds = (*_OWN_KINDS, *COMPREHENSIONS, *_INNER_SCOPES)
        _tools["query"] = Query(_language(), f"[{' '.join(f'({k})' for k in kinds)}] @node")
    return QueryCursor(_tools["query"]).captures(raw).get("node", [])


class Module:
    """`memo` is for whatever else is worked out from this text.

    Until `root` is asked for, names in a long file are looked up in the trees of its parts.
    """

    __slots__ = (
        "__weakref__",
        "_own",
        "_parts",
        "_root",
        "_scopes",
        "_trees",
        "data",
        "has_star_import",
        "last_use",
        "memo",
        "name",
        "package",
        "path",
        "text",
        "weight",
    )

    def __init__(self, path: str, name: str, package: str, text: str) -> None:
        self.path = path
        self.name = name
        self.package = package
        self.text = text
        self.data = text.encode(errors="replace")
        self.has_star_import = _STAR_IMPORT(text) is not None
        self.last_use = 0
        self.memo: dict[object, Any] = {}
        self.weight = 0
        self._root = ABSENT
        self._parts: Parts | None = None
        self._trees: dict[Part, Any] = {}
        self._own: dict[Node, list[Node]] = {}
        self._scopes: dict[object, Scope] = {}

    @classmethod
    def of(cls, source: Source) -> Module:
        if is_full():
            _trim()
        path, module = source.path, _kept.get(source.path)
        if module is None or module.name != source.module or module.text != source.text:
            if module:
                module._release()
            module = _kept[path] = cls(path, source.module, source.package, source.text)
            # Two copies of the text.
            module._weigh(len(module.data) // 10)
        module.last_use = next(_clock)
        return module

    def _weigh(self, size: int) -> None:
        self.weight += size
        _kept_bytes[0] += size

    def _release(self) -> None:
        """Break the cycles that would keep the tree alive. It is parsed again if need be."""
        self._root, self._trees, self._own, self._scopes, self.memo = ABSENT, {}, {}, {}, {}
        _released.add(self)

    @property
    def root(self) -> Node:
        if not self._root:
            self._root = Node(self, parse_python(self.data))
            self._weigh(len(self.data))
        return self._root

    def _cut(self) -> Parts | None:
        if self._root or len(self.data) < _LONG:
            return None
        self._parts = self._parts or Parts(self.text)
        return self._parts

    def _tree_of(self, part: Part) -> Any:
        if part not in self._trees:
            self._trees[part] = parse_python(self.data, part)
            self._weigh(part.end - part.start)
        return self.root.raw if self._trees[part].has_error else self._trees[part]

    def _tree_at(self, offset: int) -> Any:
        parts = self._cut()
        return self._tree_of(parts.at(offset)) if parts else self.root.raw

    def expression_in(self, string: Node, text: str) -> Node:
        """Parse the text of a string annotation."""
        root = parse_python(f"({text}\n)".encode(errors="replace"))
        return ABSENT if root.has_error else Node(self, root, string.anchor or string).first.first

    def position(self, offset: int, point: tuple[int, int]) -> tuple[int, int]:
        row, column = point
        if len(self.data) != len(self.text):
            before = self.data[offset - column : offset].decode(errors="replace")
            column = len(before.encode("utf-16-le")) // 2
        return row + 1, column + 1

    def path_to(self, raw: Any) -> list[Any]:
        """Return the raw nodes round a raw node, innermost first."""
        path = []
        node = self._tree_at(raw.start_byte)
        while node is not None and node != raw:
            path.append(node)
            node = node.child_with_descendant(raw)
        if node is None:
            # The node is of a tree that has been released or replaced since.
            path, node = [], raw
            while (node := node.parent) is not None:
                path.append(node)
            return path
        return path[::-1]

    def node_at(self, start: int, end: int) -> Node:
        """Return the smallest named node that holds a span of bytes."""
        return Node(self, self._tree_at(start).named_descendant_for_byte_range(start, end))

    def matches(self, pattern: re.Pattern[str]) -> list[Node]:
        """Return the smallest named node round each match of a pattern in the text."""
        found = []
        offset = known = 0
        for match in pattern.finditer(self.text):
            offset += len(self.text[known : match.start()].encode(errors="replace"))
            known = match.start()
            found.append(self.node_at(offset, offset + len(match[0].encode(errors="replace"))))
        return found

    def keyword_arguments(self, *names: str) -> list[Node]:
        """Return each `name=value` that a call passes."""
        pairs = ((word, word.parent) for word in self.words(*names))
        return [p for word, p in pairs if p.kind == "keyword_argument" and p.start == word.start]

    def words(self, *words: str, within: Node = ABSENT) -> list[Node]:
        """Return the identifiers and keywords that are one of `words`, in order.

        A keyword's kind is itself, and its `parent` is the statement or expression.
        """
        data = self.data
        first, last = (within.start, within.end) if within else (0, len(data))
        spans = []
        for word in map(str.encode, set(words)):
            start = data.find(word, first, last)
            while start >= 0:
                end = start + len(word)
                if not (data[start - 1 : start].isalnum() or data[end : end + 1].isalnum()):
                    spans.append((start, end))
                start = data.find(word, end, last)
        found = []
        for span in sorted(spans):
            raw = self._tree_at(span[0]).descendant_for_byte_range(*span)
            if raw.byte_range == span and raw.type not in ("string_content", "comment"):
                found.append(Node(self, raw))
        return found

    def spellings(self, *names: str) -> list[str]:
        """Return `names`, and what the file's `import ... as` and `x = name` may call them."""
        present = "|".join(re.escape(name) for name in names if name in self.text)
        if not present:
            return []
        found = list(names)
        for match in re.finditer(
            rf"(?:{present})(?:[\s\\]++as[\s\\]++(\w++)| *+$)", self.text, re.M
        ):
            line = self.text[self.text.rfind("\n", 0, match.start()) + 1 : match.start()]
            if alias := match[1] or (line.partition("=")[0].strip() if "=" in line else ""):
                found.append(alias)
        return found

    def calls_to(self, *names: str) -> list[Node]:
        """Return the calls of `name(...)` and `x.name(...)`, under any alias in this file."""
        calls = []
        for word in self.words(*self.spellings(*names)):
            parent = word.parent
            if parent.kind == "attribute" and parent.end == word.end:
                word, parent = parent, parent.parent
            if parent.kind == "call" and parent.start == word.start:
                calls.append(parent)
        return calls

    def definitions(self, keyword: str) -> list[Node]:
        """Return every `def`, `class` or `async` def of the file, at any depth."""
        parents = (word.parent for word in self.words(keyword))
        return [node for node in parents if node.kind in (FUNCTION, CLASS)]

    def own(self, owner: Node) -> list[Node]:
        if owner not in self._own:
            body = owner.field("body") or owner
            nodes = self._own[owner] = []
            skipped = 0
            for raw in sorted(_captured(body.raw), key=lambda n: (n.start_byte, -n.end_byte)):
                if raw.start_byte >= skipped and raw.is_named:
                    nodes.append(node := Node(self, raw))
                    if node.kind in _INNER_SCOPES:
                        skipped = node.end
        return self._own[owner]

    def scope(self, owner: Node = ABSENT) -> Scope:
        """Return the names of a `def`, class, lambda or comprehension, or else of the module."""
        return self.scope_of(owner.raw if owner else self.root.raw)

    def scope_with(self, name: str) -> Scope:
        """Return the module's scope as far as one name goes, or for "*" as far as `stars` do."""
        if not (parts := self._cut()):
            return self.scope()
        if name not in self._scopes:
            trees = list(map(self._tree_of, parts.binding(name)))
            if self._root:
                return self.scope()
            self._scopes[name] = Scope.joined(name, list(map(self.scope_of, trees)))
        self.last_use = next(_clock)
        return self._scopes[name]

    def scope_of(self, raw: Any) -> Scope:
        self.last_use = next(_clock)
        key = (raw.byte_range, raw.kind_id)
        if key not in self._scopes:
            self._scopes[key] = Scope(Node(self, raw))
        return self._scopes[key]

    def bindings(self, name: str, at: Node = ABSENT) -> list[Binding]:
        """Return the bindings of a name that may reach a use of it, or an importer."""
        if not at:
            return self.scope_with(name).reaching(name) if name in self.text else []
        if at.anchor:
            return reaching(name, at.anchor, is_deferred=True)
        self.last_use = next(_clock)
        if (key := (name, *at.raw.byte_range)) not in self.memo:
            self.memo[key] = reaching(name, at)
        found: list[Binding] = self.memo[key]
        return found


def is_full() -> bool:
    """Will the next `Module.of` drop trees? Whoever holds nodes should then let go of them."""
    return _kept_bytes[0] > _MAX_KEPT_BYTES


def _trim() -> None:
    """Drop the modules that have gone unused for longest."""
    _kept_bytes[0] = sum(module.weight for module in _kept.values())
    for module in sorted(_kept.values(), key=lambda module: module.last_use):
        if _kept_bytes[0] <= _MAX_KEPT_BYTES * 0.7:
            break
        _kept_bytes[0] -= module.weight
        _kept.pop(module.path)._release()
    # These were still in use when they were released, and may have been filled again.
    for module in list(_released):
        module._release()
