"""Find the marked diagrams of a file, and say why one that was meant to be checked is not."""

from __future__ import annotations

import os
from collections.abc import Iterator

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_stamped, read_text
from inwards_engine.graph.model import Model
from inwards_engine.rules.diagrams.comments import marker, stray_marker
from inwards_engine.rules.diagrams.fences import fences
from inwards_engine.rules.diagrams.listing import LANGUAGE_BY_SUFFIX, files_of
from inwards_engine.rules.diagrams.model import (
    LAYERS,
    MERMAID,
    PLANTUML,
    Diagram,
    Document,
    Fault,
    TooLargeError,
)

_BY_TAG = {"mermaid": MERMAID, "plantuml": PLANTUML, "puml": PLANTUML}
_MARKER_PLACES = {
    MERMAID: '"%% {}" on the line before the "flowchart" header',
    PLANTUML: '"\' {}" on the line after @startuml',
}


def matched_files(model: Model) -> list[list[str]]:
    """Return the files of each entry of `diagrams`."""
    config = model.config
    return [files_of(entry, config.folder, model.contents) for entry in config.diagrams]


def documents(model: Model) -> list[Document]:
    """Return the diagram files that a check covers."""
    paths = model.documents
    if model.named is None:
        paths = [path for files in model.shared(matched_files) for path in files]
    return [read_document(path, model.contents.get(path)) for path in sorted(set(paths))]


def read_document(path: str, content: str | bytes | None = None) -> Document:
    language = LANGUAGE_BY_SUFFIX.get(os.path.splitext(path)[1].lower())
    try:
        content = read_stamped(path)[0] if content is None else content
        text = content if isinstance(content, str) else content.decode()
    except OSError as error:
        return _unread(path, f"it cannot be read ({error.strerror})", "Make it readable.")
    except UnicodeDecodeError as error:
        # A glob may well match pictures, and prose that holds no diagram.
        if not language and b"inwards" not in error.object.replace(b"\0", b""):
            return Document(path, "")
        return _unread(path, "it is not UTF-8 text", "Save it as UTF-8.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    document = Document(path, text)
    if language:
        _read_block(document, language, 0, len(text), is_fenced=False)
    elif "```" in text or "~~~" in text:
        for tag, start, end in fences(text):
            if tag in _BY_TAG:
                _read_block(document, _BY_TAG[tag], start, end, is_fenced=True)
    return document


def _unread(path: str, reason: str, fix: str) -> Document:
    document = Document(path, "")
    document.faults.append(Fault((0, 0), f"This file is not checked: {reason}.", fix))
    return document


def _read_block(document: Document, language: str, start: int, end: int, is_fenced: bool) -> None:
    text = document.text
    try:
        if language == MERMAID:
            from inwards_engine.rules.diagrams import mermaid

            # The line before a fence is a likely place for a marker to stray to.
            before = text.rfind("\n", 0, max(text.rfind("\n", 0, max(start - 1, 0)), 0)) + 1
            _keep(document, mermaid.read(text, start, end), before, end)
        else:
            from inwards_engine.rules.diagrams import plantuml

            for before, first, last in plantuml.blocks(text, start, end, is_fenced):
                _keep(document, plantuml.read(text, first, last), before, last)
    except TooLargeError as error:
        reason, span = error.args
        document.faults.append(Fault(span, f"This diagram is not checked: {reason}.", "Split it."))


def _keep(document: Document, diagram: Diagram | None, start: int, end: int) -> None:
    if diagram and diagram.kind:
        document.diagrams.append(diagram)
        document.faults += _unchecked_lines(document, diagram)
    elif diagram and (stray := stray_marker(document.text, start, end)):
        span, kind = stray
        written = document.text[span[0] : span[1]]
        wrong = "misplaced" if "".join(written.split()) == f"inwards:{kind}" else "misspelt"
        problem = f'This diagram is not checked: its marker "{written[:80]}" is {wrong}.'
        fix = f"Write {_MARKER_PLACES[diagram.language].format(marker(kind))}."
        document.faults.append(Fault(span, problem, fix, "marker"))


def _unchecked_lines(document: Document, diagram: Diagram) -> Iterator[Fault]:
    for start, end in diagram.unread:
        line = " ".join(document.text[start:end].split())[:80]
        problem = f'This line is not checked: "{line}" cannot be read as nodes and arrows.'
        yield Fault((start, end), problem, "Correct it, or make it a comment.", f"line {line}")
    for span, name in diagram.includes:
        if _draws(os.path.join(os.path.dirname(document.path), name)):
            problem = f'This line is not checked: "{name[:80]}" draws a part of the diagram.'
            yield Fault(span, problem, "Copy its nodes and arrows here.", f"include {name}")


def _draws(path: str) -> bool:
    """Tell an included file that has nodes from one that only styles."""
    from inwards_engine.rules.diagrams import plantuml

    try:
        text = read_text(path)
        return bool(plantuml.read(text, 0, len(text), LAYERS).nodes)
    except (InwardsError, ValueError):
        return False
    except TooLargeError:
        return True
