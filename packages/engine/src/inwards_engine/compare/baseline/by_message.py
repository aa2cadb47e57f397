"""Read older entries. Inwards 0.7 writes no `subject`, so the names that they quote must do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from inwards_engine.compare.baseline.entries import Entry
from inwards_engine.compare.snapshot import CYCLES
from inwards_engine.graph.graph import ENTERS
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import cyclic_groups
from inwards_engine.rules.finding import Finding, Identity, linked_subject
from inwards_engine.rules.imports.cycle_graphs import RUNS

Links = set[tuple[str, str]]

_ON_IMPORTS = ("INW001", "INW002", "INW003", "INW005", "INW011")


def identify(
    entries: list[Entry], findings: list[Finding], model: Model
) -> Iterator[tuple[Identity, Entry]]:
    live = {(f.code, f.module, f.subject): f.identity for f in findings}
    unclaimed: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        unclaimed.setdefault((finding.code, finding.module), []).append(finding)
    for entry in entries:
        code, module = entry["code"], entry["module"]
        if "subject" in entry:
            yield from _refiled(entry, findings)
        elif subjects := _subjects(entry):
            readings = [(code, module, subject) for subject in subjects]
            yield next((live[r] for r in readings if r in live), readings[0]), entry
        elif code != CYCLES:
            yield from _by_likeness(entry, unclaimed.get((code, module), []))
    if cycles := [entry for entry in entries if entry["code"] == CYCLES]:
        yield from _cycles(cycles, [f for f in findings if f.code == CYCLES], model)


def _refiled(entry: Entry, findings: list[Finding]) -> Iterator[tuple[Identity, Entry]]:
    """Find the modules of copies that 0.8.0 stored under none, or under the subject's last word."""
    stored = code, module, subject = entry["code"], entry["module"], entry["subject"]
    is_misfiled = module in ("", subject.rpartition(" ")[2])
    alike = [f for f in findings if is_misfiled and (f.code, f.subject) == (code, subject)]
    for finding in alike[: entry["count"]]:
        yield finding.identity, entry | {"count": 1}
    if (left := entry["count"] - len(alike)) > 0:
        yield stored, entry | {"count": left}


def _subjects(entry: Entry) -> list[str]:
    """Return what the subject may be, for the rules whose messages quote it in a known place."""
    code, message = entry["code"], entry["message"]
    quoted = message.split('"')[1::2]
    if not quoted:
        return []
    first, second = (*quoted, "?")[:2]
    if code in _ON_IMPORTS:
        return [second]
    if code == "INW006" and entry["module"]:
        return [second, f"link {entry['module']}", f"unassigned {first}"]
    if code == "INW010":
        climbing = re.match(r"`from (\.[\w.]*)", message)
        return [climbing[1] if climbing else first]
    return {
        "INW000": [first, first.lower()],
        "INW006": [f"dead {first}"],
        "INW007": [f"{first} in {quoted[-1]}"],
        "INW008": [f"{second} in {first}"],
    }.get(code, [])


def _by_likeness(entry: Entry, unclaimed: list[Finding]) -> Iterator[tuple[Identity, Entry]]:
    """Give each copy the finding, of its rule and module, that holds most of the quoted names."""
    quoted = " ".join(re.findall(r'`[^`]*`|"[^"]*"', entry["message"]))
    # Of a faulty suppression, only the advice is quoted.
    names = set() if entry["code"] == "INW009" else set(re.findall(r"\w+", quoted))
    leading = re.search(r"\w+", quoted) if names else None

    def words(finding: Finding) -> set[str]:
        return set(re.findall(r"\w+", f"{finding.subject} {finding.message}"))

    alike = [finding for finding in unclaimed if not leading or leading[0] in words(finding)]
    claimed = sorted(alike, key=lambda finding: -len(names & words(finding)))[: entry["count"]]
    for finding in claimed:
        unclaimed.remove(finding)
        yield finding.identity, entry | {"count": 1}
    if left := entry["count"] - len(claimed):
        yield (entry["code"], entry["module"], entry["message"]), entry | {"count": left}


class _Cycle:
    """All that such an entry tells of a cyclic group: one path in it, and its size."""

    def __init__(self, entry: Entry) -> None:
        message = entry["message"]
        path = re.search(r"(?<!\S)\S+(?: -> \S+)+", message)
        size = re.search(r"\b(\d{1,9}) (?:modules|contexts) and (\d{1,9}) links", message)
        self.entry = entry
        self.graph = "contexts" if "context" in message.partition(":")[0].lower() else "modules"
        self.path = path[0].rstrip(".").split(" -> ") if path else []
        self.members, self.links = map(int, size.groups() if size else [len(self.path) - 1] * 2)

    def covers(self, graph: str, group: Links) -> bool:
        members = {tail for tail, _ in group}
        if graph != self.graph or len(members) > self.members or len(group) > self.links:
            return False
        # A group that has not shrunk must still hold the path.
        if len(group) == self.links:
            return group.issuperset(pairwise(self.path))
        return len(members.intersection(self.path)) > 1


def _cycles(
    entries: list[Entry], findings: list[Finding], model: Model
) -> Iterator[tuple[Identity, Entry]]:
    cycles = [_Cycle(entry) for entry in entries]
    through: dict[str, list[_Cycle]] = {}
    for cycle in cycles:
        for member in cycle.path:
            through.setdefault(member, []).append(cycle)
    used = set()
    for finding in findings:
        graph = finding.graph
        covering = [
            next((c for t, _ in group for c in through.get(t, ()) if c.covers(graph, group)), None)
            for group in _written_groups(finding, model)
        ]
        if covering and all(covering) and covering[0]:
            used.update(covering)
            yield finding.identity, covering[0].entry
    for cycle in cycles:
        if cycle not in used:
            subject = linked_subject(cycle.graph, pairwise(cycle.path))
            yield (CYCLES, cycle.entry["module"], subject), cycle.entry


def _written_groups(finding: Finding, model: Model) -> Iterator[Links]:
    """Yield a finding's groups as 0.7 sees them, which counts no run of an `__init__.py`."""
    imports = model.graph
    if finding.graph == "modules":
        # The verdict is kept between checks, and asking for links leaves no note of a read.
        for member in finding.members:
            for file in imports.files_of(member):
                model.facts.imports_of(file)
    heads: dict[str, list[str]] = {}
    for tail, head in finding.links:
        if finding.graph != "modules" or imports.links(tail).get(head, 0) & RUNS & ~ENTERS:
            heads.setdefault(tail, []).append(head)
    for group in cyclic_groups(sorted(heads), lambda node: heads.get(node, [])):
        members = set(group)
        yield {(tail, head) for tail in group for head in heads[tail] if head in members}
