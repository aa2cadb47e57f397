"""The imports that a project's latest commits added: the best sample of those to come."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import lenient_text
from inwards_engine.compare.repository import Repository
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File

_MOST_COMMITS = 200
# Bounds the time. A commit that changes very many files is a move or a reformatting.
_MOST_VERSIONS = 800
_MOST_FILES_OF_A_COMMIT = 50


class Use(NamedTuple):
    """One module imports another, or a library."""

    importer: str
    target: str
    is_type_only: bool


def recent_additions(model: Model, is_product: Callable[[str], bool]) -> list[list[Use]]:
    """Return what each of the latest commits to the product added, newest first."""
    repository = Repository.holding(model.config.folder)
    if repository is None:
        return []
    commits: list[list[tuple[File, str, str]]] = []
    room = _MOST_VERSIONS
    for changes in repository.latest_changes(model.config.folder, _MOST_COMMITS):
        files = ((model.index.file_at(path), old, new) for path, old, new in changes)
        kept = [(file, old, new) for file, old, new in files if file and is_product(file.module)]
        if 0 < len(kept) <= _MOST_FILES_OF_A_COMMIT and (room := room - len(kept)) >= 0:
            commits.append(kept)
    ids = sorted({blob for commit in commits for _, *pair in commit for blob in pair if blob})
    try:
        found = zip(ids, repository.blobs(ids), strict=True)
    except InwardsError:
        return []
    blobs = {blob: data for blob, data in found if data is not None}

    @cache
    def uses(file: File, blob: str) -> set[Use]:
        return _uses_in(file, blobs.get(blob, b""), model)

    additions = []
    # A partial clone lacks old files.
    for commit in (c for c in commits if all(b in blobs for _, *pair in c for b in pair if b)):
        moved = {use.target for file, old, new in commit if not new for use in uses(file, old)}
        added = []
        for file, old, new in commit:
            had = {use.target for use in uses(file, old)} if old else moved
            added += sorted(use for use in uses(file, new) if use.target not in had)
        additions.append(added)
    return additions


def _uses_in(file: File, data: bytes, model: Model) -> set[Use]:
    text = lenient_text(data)
    return {
        Use(file.module, target, kind == TYPE_ONLY)
        for statement, _, _, kind in Source(*file, text).written_statements()
        for target in model.seen_from(file).resolver.statement(statement, file.package).targets
    }
