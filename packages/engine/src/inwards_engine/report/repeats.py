"""A file that a symlink gives a second name is checked under both, but is fixed only once."""

import os
import re
from functools import cache

from inwards_engine.base.files import is_inside
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import LINE, Finding


def without_repeats(report: Report) -> Report:
    """Keep one of the findings that say the same of one line, but for the name of a link.

    This is only for showing. The baseline and snapshots keep each name, since a check of one
    file knows only the name that it was given.
    """
    if report.model:
        report.findings = once_each(report.findings, report.model)
    return report


def once_each(findings: list[Finding], model: Model) -> list[Finding]:
    repeats = repeats_in(findings, model)
    return [found for found in findings if found not in repeats] if repeats else findings


def repeats_in(findings: list[Finding], model: Model) -> dict[Finding, Finding]:
    """Map each repeat to the finding that is shown for it."""
    if len(findings) < 2 or (model.named is None and not model.tree.links):
        return {}
    real_path = cache(os.path.realpath)
    renaming = cache(lambda path: _renaming(path, model))
    firsts: dict[object, Finding] = {}
    repeats = {}
    on_lines = [found for found in findings if found.stands_for == LINE]
    # The one under the real path comes first, and so stays.
    for found in sorted(on_lines, key=lambda found: renaming(found.path) is not None):
        message = found.message
        if names := renaming(found.path):
            message = names[1].join(re.split(rf"(?<![\w.]){re.escape(names[0])}(?!\w)", message))
        said = (found.code, found.severity, message, found.line, found.place.column)
        first = firsts.setdefault((real_path(found.path), said), found)
        if first.path != found.path:
            repeats[found] = first
    return repeats


def _renaming(path: str, model: Model) -> tuple[str, str] | None:
    """Return the name of the last symlink on the way to a file, and the name of its target."""
    index = model.index

    def is_link(step: str) -> bool:
        return os.path.basename(step) in index.listing(os.path.dirname(step)).links

    link = path
    while link not in index.roots and index.root_of(link) and not is_link(link):
        link = os.path.dirname(link)
    if link in index.roots or not index.root_of(link):
        return None
    target = os.path.realpath(link)
    for root in index.roots:
        if is_inside(target, real_root := os.path.realpath(root)):
            return _name_of(link, model), _name_of(root + target[len(real_root) :], model)
    return _name_of(link, model), target


def _name_of(path: str, model: Model) -> str:
    file = model.index.file_at(path)
    return file.module if file else model.index.package_of(path) or ""
