"""Which findings a baseline accepts, and which of its entries are fixed."""

from __future__ import annotations

from inwards_engine.compare.baseline.entries import Entry, identity_of, read_entries
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Snapshot
from inwards_engine.config.patterns import lineage
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import ERROR, Finding, Identity

_UNREAD = "INW000"
# 0.8.0 filed a finding in a function of such a name under another module than its own.
_MISFILED = ("project ", "unassigned ")


def every_finding(report: Report) -> list[Finding]:
    """Return all that a check found, whatever hides it."""
    return [*(report.baselined or ()), *report.findings, *(pair[0] for pair in report.suppressed)]


def identified(entries: list[Entry], report: Report) -> list[tuple[Identity, Entry]]:
    """Pair entries with what they accept. The findings help to read those of older versions."""
    pairs, older = [], []
    for entry in entries:
        if "subject" in entry and not entry["subject"].startswith(_MISFILED):
            pairs.append((identity_of(entry), entry))
        else:
            older.append(entry)
    if older:
        from inwards_engine.compare.baseline.by_message import identify

        assert report.model
        pairs += identify(older, every_finding(report), report.model)
    return pairs


def accepted_by(text: str, path: str, report: Report) -> Snapshot:
    """Return what a baseline accepts."""
    known = []
    for identity, entry in identified(read_entries(text, path), report):
        known += [identity] * entry["count"]
    return Snapshot.stored(known)


def fixed_among(gone: Snapshot, report: Report) -> list[Identity]:
    """Of the entries that no error matches, return those that are known to be fixed."""
    assert report.model
    if not gone.identities:
        return []
    lenient = [finding for finding in report.findings if not finding.is_error]
    lenient += [finding for finding, _ in report.suppressed]
    switches = report.model.config.rules
    judged = {c: s for c, s in switches.items() if s.severity_in_force == ERROR}
    unread = {finding.module for finding in every_finding(report) if finding.code == _UNREAD}

    def is_unread(identity: Identity) -> bool:
        code, module, _ = identity
        _, links, members = gone.linked.get(identity, ("", (), ()))
        modules = (module, *members, *(tail for tail, _ in links))
        return code != _UNREAD and any(not unread.isdisjoint(lineage(m)) for m in modules)

    return [
        identity
        for identity in compare(gone, lenient).gone
        if identity[0] in judged and judged[identity[0]].reports_in(identity[1])
        if not (unread and is_unread(identity))
    ]


def matched(
    report: Report, text: str, path: str
) -> tuple[set[int], list[Identity] | None, Snapshot]:
    """Return an `accepting.Outcome`. Only a whole check knows which entries are fixed."""
    known = accepted_by(text, path, report)
    _, old, gone = compare(known, [found for found in report.findings if found.severity == ERROR])
    # Two copies may be equal, and only one of them accepted.
    copies = set(map(id, old))
    accepted = {number for number, found in enumerate(report.findings) if id(found) in copies}
    is_whole = report.model and report.model.named is None
    resolved = fixed_among(known.only(gone), report) if is_whole else None
    return accepted, resolved, known.only(list(known.linked))
