"""Turn layers of units into a layer for every module, and correct what units are too coarse for."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from inwards_cli.styles.history import Use
from inwards_cli.styles.units import Units
from inwards_cli.styles.vocabulary import DATA, DOMAIN, ENTRY, INTERFACE
from inwards_engine.config.patterns import lineage, parent_of

# A module leaves its unit's layer if that ends so many violations.
_FEWEST_MENDED = 5
_MOST_MISFITS = 8
# A large project may have one more for so many modules.
_MODULES_PER_MISFIT = 100
# Two layers are one if so many findings cross between them, and this share of their imports.
_MANY_FINDINGS = 20
_TANGLED_SHARE = 1 / 3
# They are also one if so many of the latest commits crossed between them, and this share of all.
_MANY_COMMITS = 3
_CROSSING_SHARE = 0.03

# How many findings a use draws if it points outwards.
Weigh = Callable[[Use], int]


def put_facades_outermost(groups: list[list[str]], units: Units, uses: list[Use]) -> None:
    """An `__init__.py` that only hands on names may come to hand on any."""
    imported = {use.target for use in uses if not use.is_type_only}
    for name, unit in units.all.items():
        if unit.tiers == (ENTRY,) and unit.parent == f"{name}.*" and name not in imported:
            next(group for group in groups if name in group).remove(name)
            if unit.parent in groups[-1]:
                groups.append([])
            groups[-1].append(name)
    groups[:] = filter(None, groups)


def settled_ranks(
    groups: list[list[str]],
    units: Units,
    uses: list[Use],
    exports: list[Use],
    commits: list[list[Use]],
    weigh: Weigh,
) -> dict[str, int]:
    """Return the layer of every module and package, and of each `package.*`.

    Neighbours in `groups` are joined if the code or its history keeps to no boundary between them.
    """
    uses = [use for use in uses if not use.is_type_only]
    while True:
        ranks = _Ranks(groups, units, uses, weigh)
        ranks.leave_idle_roles()
        ranks.move_misfits()
        ranks.join_exports(exports)
        rank = min([*ranks.tangled_ranks(), *ranks.often_crossed_ranks(commits)], default=None)
        if rank is None:
            return ranks.of
        groups[rank] += groups.pop(rank + 1)


class _Move(NamedTuple):
    """The greatest is best: it ends the most findings, and then is the smallest and shortest."""

    mended: int
    smallness: int
    shortness: int
    name: str
    rank: int


class _Ranks:
    """`of` has the layer of every name."""

    def __init__(
        self, groups: list[list[str]], units: Units, uses: list[Use], weigh: Weigh
    ) -> None:
        self._units = units
        self._weigh = weigh
        self._count = len(groups)
        self._of_unit = of_unit = {
            unit: rank for rank, group in enumerate(groups) for unit in group
        }
        self.of = {name: of_unit[unit] for name, unit in units.of.items()}
        self.of |= {unit: rank for unit, rank in of_unit.items() if unit.endswith(".*")}
        self._uses = [use for use in uses if use.target in self.of]
        self._touching: dict[str, list[Use]] = {}
        for use in self._uses:
            for name in {*lineage(use.importer), *lineage(use.target)}:
                self._touching.setdefault(name, []).append(use)
        self._exported = {u.target for u in uses if parent_of(u.target) == u.importer}
        domains = (rank for unit, rank in of_unit.items() if units.all[unit].tiers == (DOMAIN,))
        self._models_rank = min(domains, default=-1)

    def leave_idle_roles(self) -> None:
        """A role with no layer of its own needs no entry where its package's layer will do."""
        units, of_unit = self._units, self._of_unit
        for name, role in sorted(units.roles.items()):
            package = parent_of(name)
            around = self.of.get(f"{package}.*", self.of[package])
            if role in of_unit and around != of_unit[role] == of_unit.get(units.all[role].parent):
                moved = {m: around for m in units.within(name) if units.of[m] == role}
                if self._mended_by(moved, name) >= 0:
                    self.of |= moved

    def move_misfits(self) -> None:
        """Such as the one module of an API that gathers all its parts."""
        for _ in range(_MOST_MISFITS + len(self._units.of) // _MODULES_PER_MISFIT):
            outward: Counter[str] = Counter()
            for use in self._uses:
                if self.of[use.importer] < self.of[use.target]:
                    names = [*lineage(use.importer), *lineage(use.target)]
                    outward.update(dict.fromkeys(names, self._weigh(use)))
            suspects = [name for name, count in outward.items() if count >= _FEWEST_MENDED]
            best = max((move for name in suspects for move in self._moves(name)), default=None)
            if best is None or best.mended < _FEWEST_MENDED:
                return
            self.of |= dict.fromkeys(self._units.within(best.name), best.rank)

    def join_exports(self, exports: list[Use]) -> None:
        """No team means to forbid that `library/__init__.py` hands on `library.models`."""
        while True:
            outward = (use for use in exports if self.of[use.importer] < self.of.get(use.target, 0))
            joins = [join for use in outward for join in self._joins(use.importer, use.target)]
            mended, moved = max(joins, key=lambda join: (join[0], -len(join[1])), default=(0, {}))
            if mended <= 0:
                return
            self.of |= moved

    def _joins(self, package: str, member: str) -> Iterator[tuple[int, dict[str, int]]]:
        """Yield the moves that join the two, each after how many findings it ends."""
        inner, outer = self.of[package], self.of[member]
        # The members of a package that is split stay where their own evidence puts them.
        if f"{package}.*" in self.of:
            yield self._mended_by({package: outer}, package), {package: outer}
            return
        part = next(n for n in lineage(member) if len(n) > len(package) and self.of[n] == outer)
        for name, now, rank in (part, outer, inner), (package, inner, outer):
            moved = {one: rank for one in self._units.within(name) if self.of[one] == now}
            yield self._mended_by(moved, name), moved

    def tangled_ranks(self) -> Iterator[int]:
        """Yield each layer that the code does not keep apart from the next."""
        crossings: Counter[tuple[int, int]] = Counter()
        for use in self._uses:
            tail, head = self.of[use.importer], self.of[use.target]
            crossings[tail, head] += self._weigh(use) if tail < head else 1
        for rank in range(self._count - 1):
            outward, inward = crossings[rank, rank + 1], crossings[rank + 1, rank]
            if outward >= max(_MANY_FINDINGS, _TANGLED_SHARE * inward):
                yield rank

    def often_crossed_ranks(self, commits: list[list[Use]]) -> Iterator[int]:
        """Yield each layer from which commit after commit imported the next, mended or not."""
        crossings: Counter[int] = Counter()
        for commit in commits:
            running = (use for use in commit if not use.is_type_only)
            pairs = {(self._rank_of(use.importer), self._rank_of(use.target)) for use in running}
            crossings.update(tail for tail, head in pairs if tail + 1 == head < self._count)
        for rank, count in crossings.items():
            if count >= max(_MANY_COMMITS, _CROSSING_SHARE * len(commits)):
                yield rank

    def _rank_of(self, name: str) -> int:
        """A module that is gone counts where it would land today."""
        holders = (one for package in lineage(name)[-2::-1] for one in (f"{package}.*", package))
        return next((self.of[one] for one in (name, *holders) if one in self.of), self._count)

    def _moves(self, name: str) -> Iterator[_Move]:
        """Yield the moves of a module, or of a package that lies whole inside one unit."""
        units = self._units
        # What a domain does wrong stays.
        if name not in units.of or (tiers := units.all[units.of[name]].tiers) in (
            (DOMAIN,),
            (DATA,),
        ):
            return
        inside, now = units.within(name), self.of[name]
        is_whole = len({(units.of[other], self.of[other]) for other in inside}) == 1
        if len(inside) > 1 and (name in units.all or not is_whole):
            return
        # A part of an interface does not join the models because they import it.
        first = self._models_rank + 1 if tiers >= (INTERFACE,) else 0
        # Nor does a module move out from under the `__init__.py` that hands it on.
        for rank in range(first, now if name in self._exported else self._count):
            mended = self._mended_by(dict.fromkeys(inside, rank), name)
            yield _Move(mended, -len(inside), -abs(rank - now), name, rank)

    def _mended_by(self, moved: dict[str, int], name: str) -> int:
        mended = 0
        for use in self._touching.get(name, ()):
            tail, head = self.of[use.importer], self.of[use.target]
            is_outward = moved.get(use.importer, tail) < moved.get(use.target, head)
            if is_outward != (tail < head):
                mended += -self._weigh(use) if is_outward else self._weigh(use)
        return mended
