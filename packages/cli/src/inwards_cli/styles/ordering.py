"""Put units into the layers that gain the most. This is a local search, so near the best only."""

from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise

from inwards_cli.styles.evidence import Gains
from inwards_cli.styles.units import Unit

Layers = list[list[str]]

# In the measure of `Gains`, in which all conceivable rules together are worth 1.
_LAYER_COST = 0.002
# A small project gets fewer layers: this is added, over the root of its number of modules.
_SMALL_LAYER_COST = 0.04
_ENTRY_COST = 0.0015
_MOST_LAYERS = 7
_MOST_PASSES = 12


def into_layers(
    units: Mapping[str, Unit], gains: Gains, modules: int, most: int = _MOST_LAYERS
) -> Layers:
    """Return the units' names by layer, innermost first."""
    by_gain = sorted(units, key=lambda a: (sum(gains[b][a] - gains[a][b] for b in gains[a]), a))
    search = _Search(units, gains, _LAYER_COST + _SMALL_LAYER_COST / modules**0.5, most)
    # First find an order, as if layers and entries were free. Then make it short, in several ways.
    orders = [search.sifted(start, price=0) for start in ([[a] for a in by_gain], [by_gain[:]])]
    starts = [*orders, *_even_cuts(max(orders, key=search.worth), most)]
    return max(map(search.shortened, starts), key=search.worth)


def _even_cuts(order: Layers, most: int) -> Iterator[Layers]:
    names = [name for layer in order for name in layer]
    for count in range(2, min(most, len(names)) + 1):
        bounds = (len(names) * n // count for n in range(count + 1))
        yield [names[start:end] for start, end in pairwise(bounds)]


class _Search:
    def __init__(
        self, units: Mapping[str, Unit], gains: Gains, layer_cost: float, most: int
    ) -> None:
        self._most = most
        self._layer_cost = layer_cost
        self._gains = gains
        # It takes an entry to part a unit from its parent.
        self._ties: dict[str, dict[str, float]] = {name: {} for name in units}
        for name, unit in units.items():
            if unit.parent in units:
                cost = _ENTRY_COST * unit.entries
                self._ties[name][unit.parent] = self._ties[unit.parent][name] = cost

    def worth(self, layers: Layers) -> float:
        rank = {name: rank for rank, layer in enumerate(layers) for name in layer}
        gained = sum(g for a in rank for b, g in self._gains[a].items() if rank[a] < rank[b])
        parted = sum(c for a in rank for b, c in self._ties[a].items() if rank[a] < rank[b])
        return gained - parted - self._layer_cost * len(layers)

    def shortened(self, layers: Layers) -> Layers:
        for most in (2 * self._most, *range(self._most + 3, self._most - 1, -1)):
            self._join(self.sifted(layers, price=1) if len(layers) <= most else layers, most)
        return self.sifted(layers, price=1)

    def sifted(self, layers: Layers, price: float) -> Layers:
        """Move one unit at a time to its best place, until none gains."""
        for _ in range(_MOST_PASSES):
            moves = [self._move(name, layers, price) for name in self._gains]
            if not any(moves):
                break
        return layers

    def _move(self, name: str, layers: Layers, price: float) -> bool:
        was = next(rank for rank, layer in enumerate(layers) if name in layer)
        layers[was].remove(name)
        # An odd place is a layer, and an even one the gap before it.
        old_place = 2 * was + 1
        if not layers[was]:
            del layers[was]
            old_place -= 1
        own, ties = self._gains[name], self._ties[name]
        above = [0, *accumulate(sum(self._gains[b][name] for b in layer) for layer in layers)]
        below = [0, *accumulate(sum(own[b] for b in layer) for layer in reversed(layers))][::-1]
        may_add = not price or len(layers) < self._most or old_place % 2 == 0
        worths = {}
        for rank in range(len(layers) + 1):
            if may_add:
                worths[2 * rank] = above[rank] + below[rank] - price * self._layer_cost
            if rank < len(layers):
                tied = sum(ties.get(other, 0) for other in layers[rank])
                worths[2 * rank + 1] = above[rank] + below[rank + 1] + price * tied
        place = max(worths, key=lambda place: (round(worths[place], 9), place == old_place))
        if place % 2 == 0:
            layers.insert(place // 2, [])
        layers[place // 2].append(name)
        return place != old_place

    def _join(self, layers: Layers, most: int) -> None:
        """Join neighbours while there are too many, or their boundary is not worth a layer."""

        def boundary(rank: int) -> float:
            pairs = ((a, b) for a in layers[rank] for b in layers[rank + 1])
            return sum(self._gains[a][b] - self._ties[a].get(b, 0) for a, b in pairs)

        while len(layers) > 1:
            least, rank = min((boundary(rank), rank) for rank in range(len(layers) - 1))
            if least >= self._layer_cost and len(layers) <= most:
                return
            layers[rank] += layers.pop(rank + 1)
