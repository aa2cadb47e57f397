"""What the nodes of the checked diagrams stand for under a config."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.base.errors import shown_path
from inwards_engine.config.contexts import Context
from inwards_engine.graph.model import Model
from inwards_engine.rules.diagrams.model import LAYERS, Arrow, Diagram, Document, Node
from inwards_engine.rules.diagrams.reading import documents
from inwards_engine.rules.diagrams.spelling import id_of
from inwards_engine.rules.finding import WARNING, Finding
from inwards_engine.rules.structure.dead_entries import module_names

_CODES = ("INW017", "INW018", "INW019")


class Drawing:
    """One diagram, read against the config.

    `subjects` holds the nodes that should name a layer or context, each with the name or None.
    `names` holds the name for those, and for every node inside a context's group.
    """

    __slots__ = ("diagram", "document", "known", "names", "noun", "subjects")

    def __init__(self, document: Document, diagram: Diagram, model: Model) -> None:
        self.document = document
        self.diagram = diagram
        self.noun = diagram.kind.removesuffix("s")
        self.known = model.shared(_layers if diagram.kind == LAYERS else _contexts)
        by_module: dict[str, str | None] = {}
        for name, modules in self.known.items():
            if id_of(name, diagram.language) != name:
                by_module.update({m: None if m in by_module else name for m in modules})
        self.subjects: dict[Node, str | None] = {}
        for node in subjects_of(diagram):
            labelled = (by_module.get(label) for label in node.labels)
            is_known = node.name in self.known
            self.subjects[node] = node.name if is_known else next(filter(None, labelled), None)
        self.names = {
            node: found
            for node in diagram.nodes.values()
            if not node.is_external and (found := self.subjects.get(subject_of(node, diagram)))
        }

    def arrows(self) -> Iterator[tuple[str, str, Arrow]]:
        """Yield the arrows whose ends both have names."""
        for arrow in self.diagram.arrows:
            tail, head = self.names.get(arrow.tail), self.names.get(arrow.head)
            if tail and head and (tail != head or is_loop(arrow)):
                yield tail, head, arrow


def subjects_of(diagram: Diagram) -> list[Node]:
    nodes = [node for node in diagram.nodes.values() if not node.is_external]
    if diagram.kind == LAYERS:
        return [node for node in nodes if not node.is_group]
    return [node for node in nodes if node.parent is None]


def subject_of(node: Node, diagram: Diagram) -> Node:
    return node if diagram.kind == LAYERS else node.lineage[0]


def is_loop(arrow: Arrow) -> bool:
    """On a context with selectors, a loop says that its matches may import each other."""
    return arrow.tail is arrow.head and arrow.tail.parent is None


def drawings(model: Model) -> list[Drawing]:
    found = model.shared(documents)
    return [Drawing(each, diagram, model) for each in found for diagram in each.diagrams]


def faults(model: Model, code: str) -> Iterator[Finding]:
    """The first diagram rule that is on says what could not be read. Markers are INW017's."""
    if code != next(filter(model.config.is_on, _CODES)):
        return
    for document in model.shared(documents):
        for fault in document.faults:
            if code == "INW017" or fault.subject != "marker":
                place = document.place(fault.span)
                subject = subject_in(document, model, fault.subject)
                yield Finding(code, place, subject, fault.problem, fault.fix, (fault.fix,), WARNING)


def subject_in(document: Document, model: Model, *words: str) -> str:
    """A diagram is no module, so its path is part of a finding's subject."""
    return " ".join([shown_path(document.path, model.config.folder), *words])


def matched_contexts(model: Model) -> dict[str, Context]:
    """Return the contexts that selectors make, by name."""
    contexts = model.config.contexts
    if not any(entry.has_selectors for entry in contexts.entries):
        return {}
    found = map(contexts.of, sorted(model.shared(module_names)))
    return {context.name: context for context in found if context and context.captures}


def _layers(model: Model) -> dict[str, list[str]]:
    return {layer.name: [m.text for m in layer.modules] for layer in model.config.shown_layers.all}


def _contexts(model: Model) -> dict[str, list[str]]:
    matches = {name: each.modules for name, each in model.shared(matched_contexts).items()}
    entries = model.config.contexts.entries
    return matches | {entry.name: [m.text for m in entry.modules] for entry in entries}
