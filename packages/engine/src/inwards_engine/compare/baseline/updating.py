"""Write a first baseline, or shrink the one that is there."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from typing import Any

from inwards_engine.base.consent import check_links
from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text, rewrite_text
from inwards_engine.base.git import conflict_sides
from inwards_engine.compare.baseline.accepting import as_shown
from inwards_engine.compare.baseline.entries import (
    Entry,
    entry_for,
    identity_of,
    read_document,
    written,
)
from inwards_engine.compare.baseline.matching import (
    every_finding,
    fixed_among,
    identified,
)
from inwards_engine.compare.changes import Base
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.relocation import relocated
from inwards_engine.compare.repository import Repository
from inwards_engine.compare.snapshot import Groups, Linked, Moves, Snapshot
from inwards_engine.graph.model import Model
from inwards_engine.report.formats.wording import bounded
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding, Identity

# How far back moves are looked for, while the baseline itself has no history.
_MOST_REMOVALS = 10


class Update:
    """Writes the baseline at `path` from a whole check that was made without one.

    The errors that it does not accept are left as the report's `findings`.
    `total`, `added`, `removed` and `moved` count violations. Given `moves` that are yet to be
    made, it writes nothing, and leaves the new `text` to the caller.
    """

    def __init__(
        self, path: str, report: Report, accept_new: bool, moves: Moves | None = None
    ) -> None:
        assert report.model
        self.path = path
        self.is_first = not os.path.lexists(path)
        text, document = _existing(path, accept_new)
        pairs = identified(document.get("violations", []), report)
        copies = [pair for pair in pairs for _ in range(pair[1]["count"])]
        before = known = Snapshot.stored([identity for identity, _ in copies])
        errors = [finding for finding in report.findings if finding.is_error]
        new, old, gone = compare(known, errors)
        if copies and (new or gone):
            names = _moves(path, report.model) if moves is None else moves
            known = known.after(names, every_finding(report))
            new, old, gone = compare(known, errors)
        fixed = Counter(fixed_among(known.only(gone), report))
        added = new if accept_new or self.is_first else []

        earlier = dict(zip(known.identities, (entry for _, entry in copies), strict=True))
        entries = _entries(old + added, known, earlier)
        for identity, count in (Counter(gone) - fixed).items():
            count += entries.get(identity, {}).get("count", 0)
            entries[identity] = _kept(
                identity, known.linked.get(identity), earlier[identity], count
            )
        for identity, rest in _rest_of_grown(known, [] if added else new):
            shrunk = (*identity[:2], rest.subject)
            entries[shrunk] = _kept(shrunk, rest, earlier[identity], 1)

        self.total = sum(entry["count"] for entry in entries.values())
        self.added = len(added)
        self.removed = fixed.total()
        carried = zip(before.identities, known.identities, strict=True)
        self.moved = sum(was != now and now not in fixed for was, now in carried)
        report.findings = [] if added else as_shown(new, known, report.model)
        self.text = written(document, entries.values())
        self.is_changed = self.text != text.replace("\r\n", "\n")
        if self.is_changed and moves is None:
            check_links([path])
            rewrite_text(path, self.text)


def _existing(path: str, may_discard: bool) -> tuple[str, dict[str, Any]]:
    try:
        if os.path.lexists(path):
            text = read_text(path)
            with suppress(InwardsError):
                if sides := conflict_sides(text):
                    return text, _merged(*(read_document(side, path) for side in sides))
            return text, read_document(text, path)
    except InwardsError:
        if not may_discard:
            raise
    return "", {}


def _merged(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """Accept what either side of a merge conflict does. What one has fixed then drops out."""
    entries = {
        identity_of({"subject": entry["message"]} | entry): entry
        for entry in sorted(theirs["violations"] + ours["violations"], key=itemgetter("count"))
    }
    return theirs | ours | {"violations": list(entries.values())}


def _entries(
    findings: list[Finding], known: Snapshot, earlier: dict[Identity, Entry]
) -> dict[Identity, Entry]:
    """Return an entry for each identity, made from its earlier one if there is any."""
    # A tangle that has shrunk or grown is still the same to whoever annotated it.
    tangles = {
        (group.graph, member): earlier[identity]
        for identity, group in known.linked.items()
        for member in group.members
    }
    entries: dict[Identity, Entry] = {}
    for finding in findings:
        if (identity := finding.identity) not in entries:
            alike = (tangles.get((finding.graph, member)) for member in finding.members)
            was = earlier.get(identity) or next(filter(None, alike), {})
            group, message = Linked.of(finding), bounded(finding.message)
            entries[identity] = entry_for(identity, group, was, message=message, count=0)
        entries[identity]["count"] += 1
    return entries


def _kept(identity: Identity, group: Linked | None, entry: Entry, count: int) -> Entry:
    # Without a subject, an entry says more than what was read from it, unless its module moved.
    if "subject" not in entry and entry["module"] == identity[1]:
        return entry | {"count": count}
    return entry_for(identity, group, entry, message=entry["message"], count=count)


def _rest_of_grown(known: Snapshot, new: list[Finding]) -> Iterator[tuple[Identity, Linked]]:
    """Yield each accepted tangle or chain that has grown, with what is left of it.

    That stays accepted, so taking the new import out again is enough to pass.
    """
    grown = Groups(Linked.of(finding) for finding in new if finding.graph)
    for identity, group in known.linked.items():
        if grown.meet(group):
            links = grown.links(group.graph).intersection(group.links)
            members = (one for one in group.members if grown.tangle_of(group.graph, one))
            yield identity, Linked(group.graph, tuple(sorted(links)), tuple(members))


def _moves(path: str, model: Model) -> dict[str, str]:
    """Return the modules and names that have moved since the baseline was last committed."""
    repository = Repository.holding(os.path.dirname(path))
    head = repository.commit() if repository else None
    if not repository or not head:
        return {}
    last = repository.last_change(path)
    names: dict[str, str] = {}
    files = [file.path for file in model.files]
    past = [last] if last else repository.before_removals(_MOST_REMOVALS)
    for commit in dict.fromkeys([head, *past]):
        changes = Base(repository, commit).changes([*files, model.config.path])
        names |= relocated(changes, model.config, repository).new_names(model.index)
    return names
