"""What removing each single link does to a tangle: a group of nodes that all reach each other.

Searching again without each link would take time in the square of the tangle's size. Two searches
from one root do instead, one along the links and one against them. A link cuts a node off from the
root if it lies on every path between them, and what is cut off falls apart into the loops of that
search. See Georgiadis, Italiano and Parotsidis, "Strong Connectivity in Directed Graphs under
Failures, with Applications".

Sets of links, and of nodes, are the bits of an integer.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

Link = tuple[str, str]
# By node, its neighbours in one direction.
_Neighbours = list[list[int]]


class Cut(NamedTuple):
    """Without `link`, `frees` nodes are on no cycle, and the largest tangle has `largest_left`."""

    link: Link
    frees: int
    largest_left: int


class _Part(NamedTuple):
    """What one search learns of a node: the links that cut it off from the root.

    Without one of `heading`, it is the first node of a group of `size` that still reach each other.
    """

    cutting: int
    heading: int
    size: int


def splitting_cuts(routes: Mapping[Link, tuple[str, ...]]) -> list[Cut]:
    """Return a cut for each link of one tangle without which it is no longer one.

    `routes` has all the nodes that each link leads to. There may be more than its head, since an
    import of `a.b` also runs `a`.
    """
    members = {name: node for node, name in enumerate(sorted({tail for tail, _ in routes}))}
    # A link that leads to several members goes to a junction, which is a node that does not count.
    ends: dict[tuple[str, ...], int] = {(name,): node for name, node in members.items()}
    steps = {
        link: (members[link[0]], ends.setdefault(reached, len(ends)))
        for link, reached in routes.items()
    }
    onward: _Neighbours = [[] for _ in ends]
    back: _Neighbours = [[] for _ in ends]
    forks = [(node, members[name]) for end, node in ends.items() if end[1:] for name in end]
    for tail, head in (*steps.values(), *forks):
        onward[tail].append(head)
        back[head].append(tail)
    outcomes = _outcomes(onward, back, len(members))
    return [Cut(link, *outcomes[step]) for link, step in steps.items() if step in outcomes]


def _outcomes(
    onward: _Neighbours, back: _Neighbours, members: int
) -> dict[tuple[int, int], tuple[int, int]]:
    """Return `frees` and `largest_left` for each link that splits the tangle.

    The first `members` nodes count, and node 0 is the root.
    """
    along, against = _Search(onward, back), _Search(back, onward)
    # A link that lies on every path to a node lies on the path that the search took.
    along_links = [(parent, node) for node, parent in along.parents.items()]
    against_links = list(against.parents.items())
    links = list(dict.fromkeys(along_links + against_links))
    bits = {link: 1 << place for place, link in enumerate(links)}
    first = along.parts({head: bits[tail, head] for tail, head in along_links}, members)
    second = against.parts({tail: bits[tail, head] for tail, head in against_links}, members)
    both = list(zip(first[:members], second[:members], strict=True))
    cut_off = _count_bits(a.cutting | b.cutting for a, b in both)
    frees = _count_bits(a.heading * (a.size == 1) | b.heading * (b.size == 1) for a, b in both)
    largest: dict[int, int] = {}
    settled = 0
    for part in sorted(first + second, key=lambda part: -part.size):
        if part.size > 1:
            largest.update(dict.fromkeys(_places(part.heading & ~settled), part.size))
            settled |= part.heading
    outcomes = {}
    for place, count in cut_off.items():
        with_root = members - count
        left = max(largest.get(place, 0), with_root if with_root > 1 else 0)
        outcomes[links[place]] = (frees[place] + (with_root == 1), left)
    return outcomes


class _Search:
    """A depth-first search from node 0, which reaches every node."""

    def __init__(self, onward: _Neighbours, back: _Neighbours) -> None:
        self._back = back
        self.parents: dict[int, int] = {}
        # The nodes as they are first seen. Those found from a node follow it, up to its `_ends`.
        self._seen = [0]
        self._ends: dict[int, int] = {}
        path = [(0, iter(onward[0]))]
        while path:
            node, rest = path[-1]
            for following in rest:
                if following and following not in self.parents:
                    self.parents[following] = node
                    self._seen.append(following)
                    path.append((following, iter(onward[following])))
                    break
            else:
                self._ends[path.pop()[0]] = len(self._seen)

    def parts(self, entries: Mapping[int, int], members: int) -> list[_Part]:
        """`entries` has the bit of the link by which the search came to each node."""
        cutting = self._unavoidable_links(entries)
        heads, sizes = self._loops(members)
        return [
            _Part(links, links & ~cutting[heads[node]], sizes[node])
            for node, links in enumerate(cutting)
        ]

    def _unavoidable_links(self, entries: Mapping[int, int]) -> list[int]:
        """Return for each node the links that every path from the root to it takes."""
        found = [0] + [-1] * len(entries)  # -1 is the set of all links
        # In this order, most of the ways into a node are known before it.
        unsettled = list(reversed(self._ends))[1:]
        has_changed = True
        while has_changed:
            has_changed = False
            for node in unsettled:
                parent = self.parents[node]
                common = found[parent] | entries[node]
                for earlier in self._back[node]:
                    if earlier != parent and not (common := common & found[earlier]):
                        break
                has_changed |= common != found[node]
                found[node] = common
            unsettled = [node for node in unsettled if found[node]]
        return found

    def _loops(self, members: int) -> tuple[list[int], list[int]]:
        """Return for each node the head of the nearest loop round it, and its own loop's size.

        A node's loop is itself, and the nodes found from it that lead back to it among themselves.
        """
        bits = [0] * len(self._seen)
        for place, node in enumerate(self._seen):
            bits[node] = 1 << place
        loops = bits.copy()
        ways_in = [sum(map(bits.__getitem__, earlier)) for earlier in self._back]
        sizes = [int(node < members) for node in range(len(bits))]
        heads = [0] * len(bits)
        # For each node, a loop that holds it. Following these leads to the widest so far.
        wider = list(range(len(bits)))
        for node in reversed(self._seen):
            found_from_it = (1 << self._ends[node]) - bits[node]
            while leading_back := ways_in[node] & found_from_it & ~loops[node]:
                inner = self._seen[leading_back.bit_length() - 1]
                while wider[inner] != inner:
                    wider[inner] = wider[wider[inner]]
                    inner = wider[inner]
                heads[inner] = wider[inner] = node
                loops[node] |= loops[inner]
                ways_in[node] |= ways_in[inner]
                sizes[node] += sizes[inner]
        return heads, sizes


def _places(bits: int) -> Iterator[int]:
    while bits:
        yield (place := bits.bit_length() - 1)
        bits ^= 1 << place


def _count_bits(sets: Iterable[int]) -> Counter[int]:
    """Count, for each place, the sets that have its bit."""
    # All the counts go up at once, in binary: `digits[n]` holds the nth digit of each.
    digits: list[int] = []
    for carry in sets:
        for at, digit in enumerate(digits):
            digits[at], carry = digit ^ carry, digit & carry
            if not carry:
                break
        if carry:
            digits.append(carry)
    counts: Counter[int] = Counter()
    for at, digit in enumerate(digits):
        counts.update(dict.fromkeys(_places(digit), 1 << at))
    return counts
