"""What was found at an earlier time. A baseline, a commit and a session's start each give one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from inwards_engine.config.patterns import last_of, lineage
from inwards_engine.rules.finding import Finding, Identity, Link, linked_subject

CYCLES = "INW004"
# The new name of each module that moved, by its old name. If only its `f` went from `a` to `b`,
# there are two entries: "a.f" gives "b.f", and "a:f" gives "b".
Moves = Mapping[str, str]


class Linked(NamedTuple):
    """What a tangle or a contract's chain is known by.

    A chain is known by its links. A tangle is known by its members, and by the links that fail.
    """

    graph: str
    links: tuple[Link, ...]
    members: tuple[str, ...] = ()

    @classmethod
    def of(cls, finding: Finding) -> "Linked":
        links = finding.failing if finding.members else finding.links
        return cls(finding.graph, links, finding.members)

    @property
    def subject(self) -> str:
        return linked_subject(self.graph, self.links, self.members)


class Snapshot(NamedTuple):
    """`identities` has each copy of each finding. Tangles and chains are in `linked` too."""

    identities: Sequence[Identity]
    linked: Mapping[Identity, Linked]

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "Snapshot":
        linked = {finding.identity: Linked.of(finding) for finding in findings if finding.graph}
        return cls([finding.identity for finding in findings], linked)

    @classmethod
    def stored(cls, identities: Sequence[Identity]) -> "Snapshot":
        """Read identities that come from a file. Nothing else takes a subject apart."""
        linked = {}
        for identity in filter(is_linked, identities):
            graph, *lines = identity[2].split("\n")
            links = tuple(line.partition(" -> ")[::2] for line in lines if " -> " in line)
            members = {line for line in lines if " -> " not in line}
            # 0.8.0 stored all links of a tangle and no members. Any of them may have failed.
            members.update(*(links if identity[0] == CYCLES else ()))
            linked[identity] = Linked(graph, links, tuple(sorted(members)))
        return cls(identities, linked)

    def only(self, identities: Sequence[Identity]) -> "Snapshot":
        """Return the part that holds these of its identities."""
        return Snapshot(identities, {i: self.linked[i] for i in identities if i in self.linked})

    def joined(self, other: "Snapshot") -> "Snapshot":
        """Return all that either holds, each identity as often as the one that has it most."""
        most = Counter(self.identities) | Counter(other.identities)
        return Snapshot(list(most.elements()), {**self.linked, **other.linked})

    def after(self, moves: Moves, findings: Sequence[Finding]) -> "Snapshot":
        """Return the snapshot as it reads after some moves, in the same order.

        An old name may live on, as when `db.py` becomes `db/core.py` and `db` passes its names on.
        So of the ways to read an identity, the one that is among `findings` wins.
        """
        if not moves:
            return self
        unclaimed = Counter(finding.identity for finding in findings)
        live = Groups(Linked.of(finding) for finding in findings if finding.graph)
        heirs = _heirs(moves)
        identities, linked = [], {}
        for identity in self.identities:
            code, module, subject = identity
            new_module = moves.get(module, module)
            if identity in self.linked:
                group = _moved_group(self.linked[identity], moves, heirs, live)
                carried = (code, new_module, group.subject)
                linked[carried] = group
            else:
                new_subject = renamed_in(subject, moves)
                subjects = [subject, new_subject]
                for old in filter(subject.__contains__, heirs):
                    subjects += [renamed_in(subject, {old: new}) for new in heirs[old]]
                readings = product([code], [module, new_module, *heirs.get(module, ())], subjects)
                carried = next(filter(unclaimed.get, readings), (code, new_module, new_subject))
                unclaimed[carried] = max(unclaimed[carried] - 1, 0)
            identities.append(carried)
        return Snapshot(identities, linked)


class Groups:
    """Some tangles and chains taken together. Tangles that share a member count as one."""

    def __init__(self, groups: Iterable[Linked]) -> None:
        self._links: dict[str, set[Link]] = {}
        self._tangles: dict[str, dict[str, frozenset[str]]] = {}
        for graph, links, members in groups:
            self._links.setdefault(graph, set()).update(links)
            tangles = self._tangles.setdefault(graph, {})
            overlapping = {tangles[member] for member in members if member in tangles}
            tangle = frozenset(members).union(*overlapping)
            tangles.update(dict.fromkeys(tangle, tangle))

    def links(self, graph: str) -> set[Link]:
        return self._links.get(graph, set())

    def tangle_of(self, graph: str, member: str) -> frozenset[str]:
        return self._tangles.get(graph, {}).get(member, frozenset())

    def hold(self, group: Linked) -> bool:
        """Are all of a group's links here, and all its members in one tangle?"""
        graph, links, members = group
        is_inside = not members or self.tangle_of(graph, members[0]).issuperset(members)
        return is_inside and self.links(graph).issuperset(links)

    def meet(self, group: Linked) -> bool:
        """Is any part of a group here: a link, or two members in one tangle?"""
        graph, links, members = group
        tangles = [tangle for member in members if (tangle := self.tangle_of(graph, member))]
        return len(set(tangles)) < len(tangles) or not self.links(graph).isdisjoint(links)

    def lacking(self, finding: Finding) -> list[Link]:
        """Return the links that take a chain or a tangle beyond these groups."""
        graph = finding.graph
        if finding.members:
            return [(a, b) for a, b in finding.links if b not in self.tangle_of(graph, a)]
        return [link for link in finding.links if link not in self.links(graph)]


def is_linked(stored: Identity) -> bool:
    """Is a stored identity that of a tangle, or of a chain that breaks a contract?"""
    return stored[0] in (CYCLES, "INW101") and "\n" in stored[2]


def _heirs(moves: Moves) -> dict[str, list[str]]:
    """Return the modules that each module's names went to, and so perhaps its violations."""
    heirs: dict[str, list[str]] = {}
    for old, new in moves.items():
        if ":" in old:
            heirs.setdefault(old.partition(":")[0], []).append(moves.get(new, new))
    return heirs


def renamed_in(text: str, moves: Moves) -> str:
    """Rewrite each word that names a module that moved, or something in one."""

    def moved(word: re.Match[str]) -> str:
        owner = max(filter(moves.__contains__, lineage(word[0])), key=len, default="")
        return moves.get(owner, "") + word[0][len(owner) :]

    return re.sub(r"[^ ()=!]+", moved, text)


def _moved_group(group: Linked, moves: Moves, heirs: dict[str, list[str]], live: Groups) -> Linked:
    graph, live_links = group.graph, live.links(group.graph)
    links: set[Link] = set()

    def moved(name: str) -> str:
        # A chain's link may lead to a whole unit, as in `shop.db.**`.
        return renamed_in(name, moves) if name.endswith(".**") else moves.get(name, name)

    for tail, head in group.links:
        tails, heads = ((one, moved(one), *heirs.get(one, ())) for one in (tail, head))
        links |= live_links.intersection(product(tails, heads)) or {(tails[1], heads[1])}
        # What was one module may be two now, which import each other.
        links |= live_links.intersection([*product(tails, tails), *product(heads, heads)])
    if graph == "contexts":
        moves = _moved_contexts(group.members, moves, live)
    members = {moves.get(member, member) for member in group.members}
    homes = (home for member in group.members for home in (member, *heirs.get(member, ())))
    members.update(home for home in homes if live.tangle_of(graph, home))
    return Linked(graph, tuple(sorted(links)), tuple(sorted(members)))


def _moved_contexts(contexts: Sequence[str], moves: Moves, live: Groups) -> Moves:
    """A context such as `slice.cart` has its name from its package, and is renamed with it."""
    return {
        context: renamed
        for context in contexts
        if not live.tangle_of("contexts", context)
        for old, new in moves.items()
        if last_of(old) == last_of(context)
        if live.tangle_of("contexts", renamed := context.removesuffix(last_of(old)) + last_of(new))
    }
