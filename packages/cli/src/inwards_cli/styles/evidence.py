"""Weigh each rule of the form "this unit may not import that one".

A rule is worth more, the more code it covers and the surer it is that the project means it. It
costs the share of future imports that it is likely to refuse.
tests/bench/trial.py tries these figures.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

from inwards_cli.styles.history import Use
from inwards_cli.styles.units import Units
from inwards_cli.styles.vocabulary import ADAPTER, DOMAIN, INTERFACE, SHARED, usual_order
from inwards_engine.config.patterns import parent_of
from inwards_engine.graph.searches import reachable

# How many imports lead from one unit to another.
Pairs = Counter[tuple[str, str]]
# `gains[inner][outer]`: what it is worth to put one unit in a layer further in than another.
# All conceivable rules together are worth about 1.
Gains = dict[str, dict[str, float]]

# Fewer imports than this show no direction.
_FEWEST_IMPORTS = 3
# How sure an order is that rests on a chain of units, or only on who imports and who is imported.
_CHAIN_SURENESS = 0.6
_LEVEL_SURENESS = 0.5
_PURITY_SURENESS = 0.6
# Only links that are this sure make a chain.
_CHAIN_LINK_SURENESS = 0.4
# Below 1, so that small units count for more than their size.
_SIZE_EXPONENT = 0.7
# Teams think in models and views, so a rule between such units says more to them.
_NAMED_WEIGHT = 1.5
# The worth of keeping a pure domain and a framework out of one layer.
_PURE_DOMAIN = 0.05

# What it costs to refuse all imports to come.
_RISK_COST = 2.5
# In a small project, one import is still only one.
_SMALLEST_SAMPLE = 100
# How many imports two busy units that have none today are expected to get.
_UNSEEN = 0.12
# For each import of a small module, so many will lead to or from one that is yet to be written.
_NEWCOMERS = 0.1


class Evidence:
    def __init__(
        self,
        units: Units,
        modules: Collection[str],
        uses: Sequence[Use],
        recent: Sequence[Use],
        impure: Collection[str],
    ) -> None:
        """`impure` names the modules that use a framework or a driver."""
        self._units = units
        self._sizes = Counter(units.of[module] for module in modules)
        self._impure = {units.of[module] for module in impure}
        # Packages with roles in them, of which a project gets more.
        self._slices = {parent_of(member) for member in units.roles}
        self._imports = self._between(uses)
        # A layer can be allowed its imports under TYPE_CHECKING, so only the others put it at risk.
        self._running = self._between(use for use in uses if not use.is_type_only)
        self._recent = self._between(use for use in recent if not use.is_type_only)
        self._given, self._taken = _totals(self._imports)
        self.tiers = {name: self._credible_tiers(name) for name in units.all}
        self.weights = {
            name: self._bulk(name) * (_NAMED_WEIGHT if tiers[-1:] > (SHARED,) else 1)
            for name, tiers in self.tiers.items()
        }
        needs: dict[str, list[str]] = {name: [] for name in units.all}
        for outer, inner in self._imports:
            if self._by_imports(inner, outer) >= _CHAIN_LINK_SURENESS:
                needs[outer].append(inner)
        self._below = {name: reachable(needs[name], needs.__getitem__) for name in needs}
        self.domains = self._find_domains()

    def gains(self) -> Gains:
        whole = sum(map(self._bulk, self._units.all)) ** 2 / 2
        gains: Gains = {name: {} for name in self._units.all}
        for (inner, outer), risk in self._risks().items():
            worth = self.weights[inner] * self.weights[outer] * self._sureness(inner, outer) / whole
            pair = (inner, outer)
            if not (self.domains.isdisjoint(pair) or self._impure.isdisjoint(pair)):
                worth += _PURE_DOMAIN / len(self._impure)
            gains[inner][outer] = worth - _RISK_COST * risk
        return gains

    def _between(self, uses: Iterable[Use]) -> Pairs:
        pairs = ((self._units.nearest(u.importer), self._units.nearest(u.target)) for u in uses)
        return Counter((tail, head) for tail, head in pairs if tail and head and tail != head)

    def _credible_tiers(self, name: str) -> tuple[int, ...]:
        """A library's `urls` is no Django module: much imports it, and it imports little."""
        tiers = self._units.all[name].tiers
        given, taken = self._given[name], self._taken[name]
        if len(tiers) == 1 and tiers[0] >= INTERFACE:
            inner = (unit.name for unit in self._units.all.values() if unit.tiers < (INTERFACE,))
            if sum(self._imports[other, name] for other in inner) > taken + _FEWEST_IMPORTS:
                return ()
        if len(tiers) == 1 and tiers[0] <= DOMAIN and taken > 2 * given + _FEWEST_IMPORTS:
            return ()
        return tiers

    def _bulk(self, name: str) -> float:
        """How much of the project a unit is, by its modules and by the imports that touch it."""
        by_size = self._sizes[name] / self._sizes.total()
        by_use = (self._given[name] + self._taken[name]) / (2 * self._imports.total() or 1)
        return float((by_size + by_use) ** _SIZE_EXPONENT)

    def _find_domains(self) -> set[str]:
        """Return the pure units that are named as a domain. Failing that, the most imported one."""
        pure = [name for name in self._units.all if name not in self._impure]
        if named := {name for name in pure if self.tiers[name] == (DOMAIN,)}:
            return named
        if not self._impure or (DOMAIN,) in self.tiers.values():
            return set()
        plain = [n for n in pure if not self.tiers[n] and self._given[n] > self._taken[n]]
        return {max(plain, key=self.weights.__getitem__)} if plain else set()

    def _sureness(self, inner: str, outer: str) -> float:
        """How sure is it, from 0 to 1, that `inner` is not meant to import `outer`?"""
        forward, backward = self._imports[outer, inner], self._running[inner, outer]
        by_names = usual_order(self.tiers[inner], self.tiers[outer])
        # Only the plainest rules, such as that models need no views, stand against the imports.
        if backward > forward and (by_names < 1 or backward >= _FEWEST_IMPORTS):
            return 0
        is_chained = inner in self._below[outer] and outer not in self._below[inner]
        # Code that needs no framework lies inside the adapters that do, whatever it is called.
        is_adapter = outer in self._impure and self.tiers[outer] >= (ADAPTER,)
        is_pure = not (self.tiers[inner] or inner in self._impure)
        return max(
            by_names,
            _PURITY_SURENESS * (is_pure and is_adapter),
            self._by_imports(inner, outer),
            _CHAIN_SURENESS * is_chained,
            _LEVEL_SURENESS * (self._level(outer) - self._level(inner)),
        )

    def _by_imports(self, inner: str, outer: str) -> float:
        forward, backward = self._imports[outer, inner], self._running[inner, outer]
        if forward < _FEWEST_IMPORTS:
            return 0
        return max(0, forward - 3 * backward) / (forward + _FEWEST_IMPORTS)

    def _level(self, name: str) -> float:
        """Near -1 for a unit that is only imported, near 1 for one that only imports."""
        given, taken = self._given[name], self._taken[name]
        lead = max(0, abs(taken - given) - _FEWEST_IMPORTS) / (taken + given + _FEWEST_IMPORTS)
        return lead if taken > given else -lead

    def _risks(self) -> dict[tuple[str, str], float]:
        """Return the share of future imports that each pair of units is expected to get."""
        expected: dict[tuple[str, str], float] = dict.fromkeys(permutations(self._units.all, 2), 0)
        # The latest imports together count as much as all others, if there are enough of them.
        boost = max(1, self._running.total() / (self._recent.total() + 3 * _SMALLEST_SAMPLE))
        given = dict.fromkeys(self._units.all, 1.0)
        taken = given.copy()
        for tail, head in self._running + self._recent:
            # A boundary that was crossed and then mended has held only by half.
            lately = self._recent[tail, head] * boost * (1 if self._running[tail, head] else 0.5)
            count = self._running[tail, head] + lately
            shares = {(self._heir(tail), head): _NEWCOMERS, (tail, self._heir(head)): _NEWCOMERS}
            for pair, share in (shares | {(tail, head): 1}).items():
                if pair in expected:
                    expected[pair] += share * count
                    taken[pair[0]] += share * count
                    given[pair[1]] += share * count
        total = max(sum(expected.values()), _SMALLEST_SAMPLE)
        for tail, head in expected:
            by_chance = taken[tail] * given[head] / total
            is_unusual = usual_order(self.tiers[tail], self.tiers[head])
            unseen = _UNSEEN * by_chance / (by_chance + _UNSEEN) * (1 - 0.8 * is_unusual)
            expected[tail, head] = (expected[tail, head] + unseen) / total
        return expected

    def _heir(self, name: str) -> str:
        """Return the unit that a new module like this one would fall into."""
        unit = self._units.all[name]
        is_small = self._sizes[name] <= 2 and "*" not in name and not unit.tiers
        return unit.parent if (is_small or name in self._slices) and unit.parent else name


def _totals(pairs: Pairs) -> tuple[Counter[str], Counter[str]]:
    """Return how often each unit is imported, and how often it imports."""
    given: Counter[str] = Counter()
    taken: Counter[str] = Counter()
    for (tail, head), count in pairs.items():
        taken[tail] += count
        given[head] += count
    return given, taken
