"""What a diagram says, whichever language it is written in."""

from __future__ import annotations

from typing import NamedTuple

from inwards_engine.base.place import Place

# Offsets in the text of the diagram's file.
Span = tuple[int, int]

MERMAID, PLANTUML = "mermaid", "plantuml"
LAYERS, CONTEXTS = KINDS = ("layers", "contexts")


class Node:
    """A node or a group. `name` is its id, unless a comment gives it one that no id could hold.

    `labels` holds each module label with where it is first written.
    """

    __slots__ = ("id", "is_group", "labels", "name", "parent", "span", "tags")

    def __init__(self, id: str, span: Span = (0, 0)) -> None:
        self.id = self.name = id
        self.span = span
        self.labels: dict[str, Span] = {}
        self.tags: set[str] = set()
        self.parent: Node | None = None
        self.is_group = False

    def __repr__(self) -> str:
        return f"<Node {self.id}>"

    @property
    def lineage(self) -> list[Node]:
        """The groups round it, outermost first, and then itself."""
        nodes = [self]
        while (parent := nodes[-1].parent) is not None:
            nodes.append(parent)
        return nodes[::-1]

    @property
    def is_external(self) -> bool:
        return any("external" in node.tags for node in self.lineage)


class Arrow:
    """The tail may import the head."""

    __slots__ = ("head", "span", "tail")

    def __init__(self, tail: Node, head: Node, span: Span = (0, 0)) -> None:
        self.tail = tail
        self.head = head
        self.span = span


class TooLargeError(Exception):
    """A diagram past a limit. Its arguments are what is wrong, and where."""


class Diagram:
    """`kind` is empty until a marker is read. Nodes are in the order of their first mention.

    `unread` holds the lines that were not understood, and `includes` those that name another file.
    """

    __slots__ = "arrows", "includes", "kind", "language", "marker", "nodes", "open_groups", "unread"

    # Far above what either language's own tools will draw.
    MAX_ARROWS = 100_000
    MAX_NESTING = 50

    def __init__(self, language: str, kind: str = "") -> None:
        self.language = language
        self.kind = kind
        self.marker: Span = (0, 0)
        self.nodes: dict[str, Node] = {}
        self.arrows: list[Arrow] = []
        self.unread: list[Span] = []
        self.includes: list[tuple[Span, str]] = []
        # While reading: the groups that have not ended. None is a block that groups nothing.
        self.open_groups: list[Node | None] = []

    @property
    def group(self) -> Node | None:
        return next(filter(None, reversed(self.open_groups)), None)

    def mention(self, id: str, span: Span = (0, 0)) -> Node:
        if id not in self.nodes:
            self.nodes[id] = Node(id, span)
        return self.nodes[id]

    def open_group(self, group: Node | None, span: Span) -> None:
        if group and not group.is_group:
            group.is_group = True
            group.parent = self.group
        self.open_groups.append(group)
        if max(len(self.open_groups), len(group.lineage) if group else 0) > self.MAX_NESTING:
            raise TooLargeError(f"its groups nest more than {self.MAX_NESTING} deep", span)

    def close_group(self) -> None:
        del self.open_groups[-1:]

    def connect(self, tails: list[Node], heads: list[Node], span: Span = (0, 0)) -> None:
        if len(self.arrows) + len(tails) * len(heads) > self.MAX_ARROWS:
            raise TooLargeError(f"it has more than {self.MAX_ARROWS:,} arrows", span)
        self.arrows += [Arrow(tail, head, span) for tail in tails for head in heads]


class Document:
    """A file's marked diagrams. Each of the `faults` is why something in it is not checked."""

    __slots__ = ("_line_starts", "diagrams", "faults", "path", "text")

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.diagrams: list[Diagram] = []
        self.faults: list[Fault] = []
        self._line_starts: list[int] = []

    def place(self, span: Span) -> Place:
        from bisect import bisect_right
        from itertools import accumulate

        text, starts = self.text, self._line_starts
        if not starts:
            starts += accumulate((len(line) + 1 for line in text.split("\n")), initial=0)
        first, last = ((bisect_right(starts, at), Place.column_of(text, at)) for at in span)
        return Place(self.path, "", *first, *last)


class Fault(NamedTuple):
    span: Span
    problem: str
    fix: str
    # What tells it from the file's other faults.
    subject: str = "unread"
