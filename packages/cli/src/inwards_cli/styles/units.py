"""Split a project into units: the packages, modules and roles that can each be given a layer."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from inwards_cli.styles.outline import Outline
from inwards_cli.styles.roles import find_roles
from inwards_cli.styles.vocabulary import (
    BINDING,
    CONSTANT_NAMES,
    ENTRY,
    INTERFACE,
    SHARED,
    word_of,
)
from inwards_engine.config.patterns import last_of, lineage, parent_of

# The members of a package with this share of the modules are units of their own.
_SPLIT_SHARE = 0.1
_APP_SPLIT_SHARE = 0.3
_FEWEST_TO_SPLIT = 8
# Ordering takes time by the square of the units. The smallest of more stay with their package.
_MOST_UNITS = 150


class Unit(NamedTuple):
    """A package or module, less the units inside it. Or a role, such as every app's `models`.

    A package that is split has the unit `package.*`, for the members that are yet to be written.
    """

    name: str
    # The unit that would own its modules if the table did not name it.
    parent: str
    # What its name and those round it suggest: `api.serializers` has (INTERFACE, BINDING).
    tiers: tuple[int, ...]
    # About how many entries it takes to give it another layer than its parent.
    entries: int = 1


class Units:
    """`of` has the unit of every module, and of every package above one."""

    def __init__(self, outline: Outline, facades: Collection[str], chosen: Collection[str]) -> None:
        """`facades` import their own members. The `chosen` packages are split however small."""
        self._outline = outline
        self._facades = facades
        self._chosen = chosen
        self.roles = find_roles(outline)
        self.all: dict[str, Unit] = {}
        self.of: dict[str, str] = {}
        for top in outline.members(""):
            self._main = main = outline.unwrapped(top)
            self._add(main, None, is_split=True)
            self.of |= dict.fromkeys(lineage(main)[:-1], self.nearest(f"{main}.*") or main)
        self._unfolded = self.all, self.of
        self._fold_smallest()

    def nearest(self, name: str) -> str | None:
        """Return the unit of any dotted name, which need not exist."""
        if name in self.of:
            return self.of[name]
        package = parent_of(name)
        if f"{package}.*" in self.all:
            return f"{package}.*"
        return self.nearest(package) if package else None

    def within(self, name: str) -> list[str]:
        """Return a name, and those of all the modules and packages inside it."""
        return [
            name,
            *(one for member in self._outline.members(name) for one in self.within(member)),
        ]

    def unfold(self, parents: Collection[str]) -> list[str]:
        """Bring back the packages and modules that were left to some units for being small."""
        units, of = self._unfolded
        folded = units.keys() - self.all.keys() - set(self.roles.values())
        back = sorted(name for name in folded if units[name].parent in parents)
        self.all |= {name: units[name] for name in back}
        self.of |= {name: unit for name, unit in of.items() if unit in back}
        return back

    def _add(self, name: str, outer: Unit | None, is_split: bool) -> None:
        """`outer` is the unit round `name`, and `is_split` says whether its members are units."""
        # Within `utils` or `common`, a name means what it would mean anywhere.
        context = () if outer is None or outer.tiers == (SHARED,) else outer.tiers
        tier = self._outline.tier(name)
        tiers = context if tier is None else (*context, tier)
        parent = outer.name if outer else self._peers_of(name)
        splits = False
        if role := self.roles.get(name):
            if tier == SHARED and word_of(name) not in CONSTANT_NAMES:
                tiers = context  # the `utils` or `types` of an app may well use its models
            if not context:
                rest = f"{self._main}.*"
                parent = self._peers_of(self._main) or (rest if rest in self.all else parent)
            unit = self.all.get(role) or Unit(role, parent, tiers)
        elif outer is None or (is_split and last_of(name).isidentifier()):
            splits = name in self._chosen or (tier in (None, SHARED) and self._is_large(name))
            # To part an app from its like is to part it from its own roles, and explain why.
            roles = sum(member in self.roles for member in self._outline.members(name))
            entries = 1 + 2 * roles
            unit = Unit(f"{name}.*" if splits else name, parent, tiers, entries)
        elif not context and word_of(name) in ("cli", "cmd") and self._outline.members(name):
            # A command line is outermost, however deep it lies.
            unit = Unit(name, parent, tiers)
        elif context == (INTERFACE,) and tier == BINDING and parent == parent_of(name):
            unit = Unit(name, parent, tiers)
        else:
            unit = outer
        self.all[unit.name] = unit
        self.of[name] = unit.name
        if splits and name in self._facades:
            self.all[name] = Unit(name, unit.name, () if outer else (ENTRY,))
            self.of[name] = name
        for member in self._outline.members(name):
            self._add(member, unit, splits)

    def _peers_of(self, top: str) -> str:
        """Top-level apps share no package, so a unit without modules holds them together."""
        if not self._outline.is_one_of_apps(top):
            return ""
        name = self._outline.roots[top] + "/"
        return self.all.setdefault(name, Unit(name, "", ())).name

    def _is_large(self, package: str) -> bool:
        outline = self._outline
        size = outline.sizes[package]
        # `core` may hold settings, the database or business rules, so it is always looked into.
        if word_of(package) == "core":
            return bool(outline.members(package))
        is_main = (
            package == self._main and 2 * size > len(outline.modules) and outline.members(package)
        )
        # Modules that only lie side by side, as plug-ins or helpers do, belong in one layer.
        if package != self._main and len(outline.packages_in(package)) < 2:
            return False
        share = _APP_SPLIT_SHARE if outline.is_one_of_apps(package) else _SPLIT_SHARE
        return bool(is_main) or size >= max(_FEWEST_TO_SPLIT, share * len(outline.modules))

    def _fold_smallest(self) -> None:
        sizes = Counter(self.of[module] for module in self._outline.modules)
        parents = {unit.parent for unit in self.all.values()}
        leaves = [unit for unit in self.all.values() if unit.parent and unit.name not in parents]
        leaves.sort(key=lambda unit: (bool(unit.tiers), sizes[unit.name], unit.name))
        folded = {u.name: u.parent for u in leaves[: max(0, len(self.all) - _MOST_UNITS)]}
        self.all = {name: unit for name, unit in self.all.items() if name not in folded}
        self.of = {name: folded.get(unit, unit) for name, unit in self.of.items()}
