"""Turn layers of units into a layer for every module, and correct what units are too coarse for."""

from collections import Counter
from collections.abc import Callable

from inwards_cli.styles.history import Use
from inwards_cli.styles.units import Units
from inwards_cli.styles.vocabulary import DATA, DOMAIN, ENTRY, INTERFACE
from inwards_engine.config.patterns import is_within, lineage

# A module leaves its unit's layer if that ends so many violations.
_FEWEST_MENDED = 5
_MOST_MISFITS = 8
# A large project may have one more for so many modules.
_MODULES_PER_MISFIT = 100
# Two layers are one if so many findings cross between them, and this share of their imports.
_MANY_FINDINGS = 20
_TANGLED_SHARE = 1 / 3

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
    groups: list[list[str]], units: Units, uses: list[Use], weigh: Weigh
) -> dict[str, int]:
    """Return the layer of every module and package, and of each `package.*`.

    Neighbours in `groups` are joined if the code keeps to no boundary between them.
    """
    uses = [use for use in uses if not use.is_type_only]
    while True:
        ranks = _module_ranks(groups, units, uses, weigh)
        crossings: Counter[tuple[int, int]] = Counter()
        for use in (use for use in uses if use.target in ranks):
            tail, head = ranks[use.importer], ranks[use.target]
            crossings[tail, head] += weigh(use) if tail < head else 1
        tangled = [
            rank
            for rank in range(len(groups) - 1)
            if crossings[rank, rank + 1]
            >= max(_MANY_FINDINGS, _TANGLED_SHARE * crossings[rank + 1, rank])
        ]
        if not tangled:
            return ranks
        groups[tangled[0]] += groups.pop(tangled[0] + 1)


def _module_ranks(
    groups: list[list[str]], units: Units, uses: list[Use], weigh: Weigh
) -> dict[str, int]:
    of_unit = {unit: rank for rank, group in enumerate(groups) for unit in group}
    ranks = {name: of_unit[unit] for name, unit in units.of.items()}
    ranks |= {unit: rank for unit, rank in of_unit.items() if unit.endswith(".*")}
    uses = [use for use in uses if use.target in ranks]
    touching: dict[str, list[Use]] = {}
    for use in uses:
        for name in {*lineage(use.importer), *lineage(use.target)}:
            touching.setdefault(name, []).append(use)

    def mended_by(moved: dict[str, int], name: str) -> int:
        mended = 0
        for use in touching.get(name, ()):
            tail, head = ranks[use.importer], ranks[use.target]
            if change := (tail < head) - (
                moved.get(use.importer, tail) < moved.get(use.target, head)
            ):
                mended += change * weigh(use)
        return mended

    # A role that got no layer of its own needs no entry where its package's layer does as well.
    for name, role in sorted(units.roles.items()):
        package = name.rpartition(".")[0]
        around = ranks.get(f"{package}.*", ranks[package])
        if role in of_unit and around != of_unit[role] == of_unit.get(units.all[role].parent):
            moved = {m: around for m in units.of if units.of[m] == role and is_within(m, name)}
            if mended_by(moved, name) >= 0:
                ranks |= moved

    # Such as the one module of an API that gathers all its parts. What a domain does wrong stays.
    # Nor does a part of an interface join the models because they import it.
    models = min(
        (r for unit, r in of_unit.items() if units.all[unit].tiers == (DOMAIN,)), default=-1
    )
    # Nor does a module move out from under the `__init__.py` that hands it on.
    exported = {use.target for use in uses if use.target.rpartition(".")[0] == use.importer}
    for _ in range(_MOST_MISFITS + len(units.of) // _MODULES_PER_MISFIT):
        outward: Counter[str] = Counter()
        for use in (use for use in uses if ranks[use.importer] < ranks[use.target]):
            outward.update(
                dict.fromkeys([*lineage(use.importer), *lineage(use.target)], weigh(use))
            )
        options = [
            (
                mended_by(dict.fromkeys(inside, rank), name),
                -len(inside),
                -abs(rank - ranks[name]),
                name,
                rank,
            )
            for name, count in outward.items()
            if count >= _FEWEST_MENDED and (inside := _movable(name, ranks, units))
            for rank in range(len(groups))
            if rank > models or units.all[units.of[name]].tiers < (INTERFACE,)
            if rank < ranks[name] or name not in exported
        ]
        mended, _, _, name, rank = max(options, default=(0, 0, 0, "", 0))
        if mended < _FEWEST_MENDED:
            break
        ranks |= dict.fromkeys(_movable(name, ranks, units), rank)
    return ranks


def _movable(name: str, ranks: dict[str, int], units: Units) -> list[str]:
    """Return a module, or a package inside a unit with all that it holds, if that may leave."""
    if name not in units.of or units.all[units.of[name]].tiers in ((DOMAIN,), (DATA,)):
        return []
    inside = units.within(name)
    is_part = name not in units.all and all(
        (units.of[other], ranks[other]) == (units.of[name], ranks[name]) for other in inside
    )
    return inside if len(inside) == 1 or is_part else []
