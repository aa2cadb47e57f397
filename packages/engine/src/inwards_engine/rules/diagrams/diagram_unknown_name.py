"""INW017: a diagram names a layer, context or module that does not exist."""

from __future__ import annotations

from collections.abc import Iterator

from inwards_engine.base.errors import ConfigError, did_you_mean
from inwards_engine.base.wording import listed
from inwards_engine.config.patterns import layer_entry
from inwards_engine.config.specs import Key
from inwards_engine.graph.model import Model
from inwards_engine.rules.diagrams.meaning import Drawing, drawings, faults, subject_in
from inwards_engine.rules.diagrams.reading import matched_files
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.structure.dead_entries import is_alive

# Finding a close name takes a pass over all names, so only this many findings get one.
_MAX_HINTS = 50


def check(model: Model) -> Iterator[Finding]:
    if model.named is None:
        yield from _idle_entries(model)
    yield from faults(model, "INW017")
    for drawing in model.shared(drawings):
        yield from _unknown_names(drawing, model)
        yield from _unknown_modules(drawing, model)


def _idle_entries(model: Model) -> Iterator[Finding]:
    config = model.config
    for index, files in enumerate(model.shared(matched_files)):
        if not files:
            entry = config.diagrams[index]
            yield Finding(
                "INW017",
                config.place_of(config.at / "diagrams" / index),
                f"entry {entry}",
                f'The diagrams entry "{entry}" matches no file.',
                "Restore the file, or correct the entry.",
                (
                    "If the diagram was moved or deleted in this change, put it back.",
                    "Otherwise ask the user to correct the entry. It is a path or a glob from the "
                    'config\'s folder: a folder needs "/*" after it, and braces do not expand.',
                ),
            )


def _unknown_names(drawing: Drawing, model: Model) -> Iterator[Finding]:
    noun = drawing.noun
    unknown = [node for node, name in drawing.subjects.items() if name is None]
    choices = f"The config has {listed(drawing.known, 12) or 'none'}."
    for number, node in enumerate(unknown):
        hint = did_you_mean(node.name, drawing.known) if number < _MAX_HINTS else ""
        yield Finding(
            "INW017",
            drawing.document.place(node.span),
            subject_in(drawing.document, model, noun, node.name),
            f'The diagram draws "{node.name}", but no {noun} has that name.{hint}',
            f"Give the node the name of a {noun}, or tag it external.",
            (
                f"If it stands for a {noun}, use that {noun}'s name as its id. {choices}",
                "If it is outside the code, tag it: `:::external` in Mermaid, `<<external>>` in "
                "PlantUML.",
            ),
        )


def _unknown_modules(drawing: Drawing, model: Model) -> Iterator[Finding]:
    unknown = (
        (node, label)
        for node in drawing.diagram.nodes.values()
        for label in node.labels
        if not node.is_external and not _exists(label, model)
    )
    for number, (node, label) in enumerate(unknown):
        package, dot, last = label.removeprefix("=")[:500].rpartition(".")
        members = model.index.members(package) if number < _MAX_HINTS else []
        hint = did_you_mean(last, members).replace('"', f'"{package}{dot}', 1)
        yield Finding(
            "INW017",
            drawing.document.place(node.labels[label]),
            subject_in(drawing.document, model, "label", node.name, label),
            f'The label "{label}" of "{node.name}" matches no module of the project.{hint}',
            "Correct the module, or make the label a caption.",
            (
                "If the code was moved or renamed, write its present name.",
                "If it is only a caption, put a space in it or, in Mermaid, drop its quotes.",
            ),
        )


def _exists(label: str, model: Model) -> bool:
    try:
        return len(label) < 500 and is_alive(layer_entry(label.removeprefix("="), Key()), model)
    except ConfigError:
        return False
