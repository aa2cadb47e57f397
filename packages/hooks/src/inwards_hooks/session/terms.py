"""The terms that code is held to: a config's text, and that of the baseline beside it."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text
from inwards_engine.config.config import Config
from inwards_engine.graph.model import Model
from inwards_engine.project import BASELINE_NAME, Project
from inwards_engine.report.outcome import Report

Terms = Sequence[str | None]
# Gives the text that some files had at an earlier time.
Overlay = Callable[[Project], Mapping[str, bytes | None]]

# Stands first in the place of a text that cannot be read, before the reason.
_UNREADABLE = "\0"
# Each version of a config that is kept holds the facts of all files.
_MOST_VERSIONS = 3


def files_of(config: str) -> tuple[str, str]:
    return config, os.path.join(os.path.dirname(config), BASELINE_NAME)


def text_at(path: str) -> str | None:
    try:
        return read_text(path) if os.path.lexists(path) else None
    except InwardsError as error:
        return f"{_UNREADABLE}{error}"


def terms_now(config: str) -> Terms:
    return list(map(text_at, files_of(config)))


def check_readable(text: str | None) -> None:
    if text and text.startswith(_UNREADABLE):
        raise InwardsError(text.removeprefix(_UNREADABLE))


def project_of(config: str, text: str | None, document: dict[str, Any] | None = None) -> Project:
    """Raises InwardsError for a config that cannot be used. Without a text it has no layers."""
    check_readable(text)
    versions = _versions_of(config)
    project = versions.pop(text, None)
    if project is None or not all(map(os.path.isdir, project.config.roots)):
        folder = os.path.dirname(config)
        project = Project(
            Config(config, text, document) if text is not None else Config.bare(folder, ["."])
        )
        # What an edit's check misses through a user's save, the Stop gate's whole check does not.
        project.hears_of_edits = True
    if len(versions) >= _MOST_VERSIONS:
        del versions[next(iter(versions))]
    versions[text] = project
    return project


@lru_cache(256)
def _versions_of(config: str) -> dict[str | None, Project]:
    return {}


def check(
    config: str,
    terms: Terms,
    paths: Sequence[str] | None = None,
    overlay: Overlay | None = None,
    follow: bool = True,
) -> tuple[Report, Model]:
    """Check under the given terms, whatever the files say now. Raises InwardsError."""
    text, baseline = terms
    project = project_of(config, text)
    check_readable(baseline)
    contents = overlay(project) if overlay else None
    accepted = False if baseline is None else baseline
    report = project.check(
        paths, contents, edit=paths is not None, follow=follow, baseline=accepted, advice=False
    )
    assert report.model
    return report, report.model
