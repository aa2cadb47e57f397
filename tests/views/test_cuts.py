"""The ranking of cuts, against taking each link out and searching again."""

import random
from itertools import pairwise

import pytest

from inwards_engine.graph.cuts import Cut, splitting_cuts
from inwards_engine.graph.searches import cyclic_groups


def tangles_of(routes):
    heads = {}
    for (tail, _), reached in routes.items():
        heads.setdefault(tail, []).extend(reached)
    return cyclic_groups(heads, lambda node: heads.get(node, ()))


def random_tangle(chance):
    """Grow a tangle by paths from one member to another, so that it has many weak links."""
    names = [f"m{number}" for number in chance.sample(range(1000), 200)]
    members, routes = [names.pop()], {}
    for turn in range(chance.randint(1, 14)):
        fresh = [names.pop() for _ in range(chance.randint(turn == 0, 3))]
        near = members[-chance.choice([3, 99]) :]
        path = [chance.choice(near), *fresh, chance.choice(near)]
        for tail, head in pairwise(path):
            passed = {chance.choice(members)} - {tail, head} if chance.random() < 0.15 else ()
            if tail != head:
                routes.setdefault((tail, head), (*passed, head))
        members += fresh
    return routes


@pytest.mark.parametrize("seed", range(10))
def test_each_cut_does_what_a_search_without_the_link_finds(seed):
    chance = random.Random(seed)
    for _ in range(60):
        routes = random_tangle(chance)
        [members] = tangles_of(routes)
        expected = []
        for link in routes:
            left = list(map(len, tangles_of({k: v for k, v in routes.items() if k != link})))
            if left != [len(members)]:
                expected.append(Cut(link, len(members) - sum(left), max(left, default=0)))
        assert splitting_cuts(routes) == expected


def test_long_rings_and_chains_need_no_recursion():
    names = [f"m{number:04}" for number in range(3000)]
    ring = {link: link[1:] for link in pairwise([*names, names[0]])}
    assert {cut[1:] for cut in splitting_cuts(ring)} == {(3000, 0)}
    chain = {link: link[1:] for order in (names, names[::-1]) for link in pairwise(order)}
    cuts = sorted(splitting_cuts(chain), key=lambda cut: (-cut.frees, cut.largest_left))
    assert (cuts[0][1:], cuts[4][1:]) == ((1, 2999), (0, 1500))
