"""Which imports keep each other out of every layer."""

from collections.abc import Mapping
from itertools import combinations, islice

_MAX_PAIRS = 10


def conflicts(accepted_in: Mapping[str, frozenset[str]]) -> list[list[str]]:
    """Return smallest sets of imports that no layer accepts together.

    Of imports that the same layers accept, the first stands for all.
    """
    hopeless = [[name] for name, layers in accepted_in.items() if not layers]
    kinds: dict[frozenset[str], str] = {}
    for name, layers in accepted_in.items():
        if layers:
            kinds.setdefault(layers, name)
    if not kinds or frozenset.intersection(*kinds):
        return hopeless
    pairs = ([kinds[one], kinds[other]] for one, other in combinations(kinds, 2) if not one & other)
    if found := list(islice(pairs, _MAX_PAIRS)):
        return hopeless + found
    needed = list(kinds)
    for layers in kinds:
        others = [other for other in needed if other != layers]
        if not frozenset.intersection(*others):
            needed = others
    return [*hopeless, [kinds[layers] for layers in needed]]
