"""One config's part of a record: the terms that its code is held to, and what a check found."""

import json
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from zlib import compress, decompress

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text
from inwards_engine.config.config import Config
from inwards_engine.graph.model import Model
from inwards_engine.project import BASELINE_NAME, Project
from inwards_engine.report.outcome import Report
from inwards_hooks.session.record import STAMP_WIDTH

# A finding's code, module, subject, path and standing.
Entry = tuple[str, str, str, str, str]
# Gives the text that some files had at an earlier time.
Overlay = Callable[[Project], Mapping[str, bytes | None]]

# Stands first in the place of a text that cannot be read, before the reason.
_UNREADABLE = "\0"


class PackedMarks(bytes):
    """The marks name every file, and only a search for changed files needs them."""

    @classmethod
    def of(cls, marks: Mapping[str, str]) -> "PackedMarks":
        return cls(compress(json.dumps(marks).encode(), 1))

    @cached_property
    def by_path(self) -> dict[str, str]:
        return json.loads(decompress(self)) if self else {}


class Part(NamedTuple):
    """With a `fault`, there was no check."""

    config: str
    # By the path of the config and the baseline: its text in force, and the versions that are not
    # the agent's, to which it may return.
    terms: Mapping[str, str | None] = {}
    granted: Mapping[str, list[str | None]] = {}
    # The config as TOML reads it, by its text. Loading the parser is a twentieth of an edit.
    parsed: Mapping[str, dict[str, Any]] = {}
    fault: str = ""
    known: Sequence[Entry] = ()
    # The stamp of each other file that the rules read: diagrams, and lists of dependencies.
    documents: Mapping[str, str] = {}
    # Each symlink with its target.
    links: Mapping[str, str] = {}
    packed_marks: PackedMarks = PackedMarks()

    @classmethod
    def on_disk(cls, config: str) -> "Part":
        return cls(config, {path: text_at(path) for path in files_of(config)})

    @property
    def text(self) -> str | None:
        return self.terms.get(self.config)

    @property
    def marks(self) -> Mapping[str, str]:
        """The mark of each file as it was before the agent changed it. See `marks.py`."""
        return self.packed_marks.by_path

    def stamp_of(self, path: str) -> str:
        """Return a file's stamp as it was recorded, or nothing if it was not."""
        return self.marks.get(path, "")[:STAMP_WIDTH] or self.documents.get(path, "")

    def gone_from(self, model: Model) -> set[str]:
        return self.marks.keys() - {file.path for file in model.files}

    def project(self) -> Project:
        """Raises InwardsError for a config that cannot be used."""
        kept, text = _kept_for(self.config), readable(self.text) or ""
        if text not in kept or not all(map(os.path.isdir, kept[text].config.roots)):
            kept.clear()
            kept[text] = Project(Config(self.config, text, self.parsed.get(text)))
            # What an edit's check misses through a user's save, the gate's whole check does not.
            kept[text].hears_of_edits = True
        return kept[text]

    def check(
        self, paths: Sequence[str] | None = None, past: Overlay | None = None, follow: bool = True
    ) -> tuple[Report, Model]:
        """Check under these terms, whatever the files say now. Raises InwardsError."""
        project = self.project()
        text = readable(self.terms.get(project.baseline_path))
        contents, baseline = past(project) if past else None, False if text is None else text
        report = project.check(
            paths, contents, edit=paths is not None, follow=follow, baseline=baseline, advice=False
        )
        assert report.model
        return report, report.model


def written(parts: Collection[Part]) -> bytes:
    """Return a line of JSON that has the length of each part's marks, and then those marks."""
    text = json.dumps([(*part[:-1], len(part.packed_marks)) for part in parts], default=str)
    return b"".join([text.encode(), b"\n", *(part.packed_marks for part in parts)])


@lru_cache(8)
def read(data: bytes) -> Mapping[str, Part]:
    file, parts = BytesIO(data), {}
    for *fields, length in json.loads(file.readline() or "[]"):
        part, marks = Part(*fields), PackedMarks(file.read(length))
        parts[part.config] = part._replace(known=[(*e,) for e in part.known], packed_marks=marks)
    return parts


def files_of(config: str) -> tuple[str, str]:
    return config, os.path.join(os.path.dirname(config), BASELINE_NAME)


def text_at(path: str) -> str | None:
    try:
        return read_text(path) if os.path.lexists(path) else None
    except InwardsError as error:
        return f"{_UNREADABLE}{error}"


def readable(text: str | None) -> str | None:
    if text and text.startswith(_UNREADABLE):
        raise InwardsError(text.removeprefix(_UNREADABLE))
    return text


@lru_cache(256)
def _kept_for(config: str) -> dict[str, Project]:
    """A project holds the facts of all files, so only that of the latest text is kept."""
    return {}
