"""The answers behind `Graph`'s public methods, which take selectors.

Invariant: a selector that matches nothing is an error, and so is one that takes in a file that
cannot be read. No rule passes for lack of input.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise

from inwards_engine.base.errors import ConfigError, InwardsError, did_you_mean, shown_path
from inwards_engine.config.patterns import Pattern, lineage
from inwards_engine.config.selection import PROJECT, STDLIB, Selection, read_entry
from inwards_engine.config.specs import Key
from inwards_engine.facts.kinds import KIND_NAMES
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.searches import (
    cyclic_groups,
    followed,
    predecessors_in,
    reachable,
    shortest_path,
    towards,
)
from inwards_engine.graph.selectors import origin_of
from inwards_engine.tree.index import File, Index

Selectors = str | Sequence[str]


class Queries:
    """Questions about the imports of some kinds."""

    def __init__(
        self,
        links: Mapping[str, Mapping[str, int]],
        edges_between: Callable[[str, str, int], list[Edge]],
        index: Index,
        kinds: int,
        unread: Sequence[File],
    ) -> None:
        self._unread = unread
        self._kinds = kinds
        self._edges_between = edges_between
        self._origin_of = partial(origin_of, index=index)
        self._imported = set().union(*links.values())
        self._known_modules = {name for module in links for name in lineage(module)}
        self._known_targets = self._known_modules.union(*map(lineage, self._imported))
        self._targets = {
            module: [target for target, own in links[module].items() if own & self._kinds]
            for module in sorted(links)
        }

    def modules(self, selectors: Selectors) -> list[str]:
        entries = self._entries(selectors)
        # A rule may ask about each module in turn, and must not search them all each time.
        if len(entries) == 1 and entries[0].is_exact and entries[0].text in self._targets:
            return [entries[0].text]
        return self._modules_in(self._selection(entries), selectors)

    def imports(self, importers: Selectors, targets: Selectors) -> list[Edge]:
        self._refuse_unread(importers)
        return self._imports_of(self.modules(importers), self._entries(targets, of_targets=True))

    def chains(self, importers: Selectors, targets: Selectors) -> list[list[Edge]]:
        starts, entries = self.modules(importers), self._entries(targets, of_targets=True)
        reached = reachable(starts, lambda module: self._targets.get(module, ()))
        self._refuse_unread(importers, reached)
        ends = self._selection(entries)
        between = {module for module in self._targets if not ends[module]}.difference(starts)
        last = {edge.importer: edge for edge in self._imports_of(between, entries)[::-1]}
        predecessors = predecessors_in({m: self._targets[m] for m in sorted(between)})
        routes = towards(last, predecessors)
        chains = [[edge] for edge in self._imports_of(starts, entries)]
        for module in starts:
            for second in filter(routes.__contains__, self._targets[module]):
                path = [module, *followed(routes, second)]
                chains.append([*map(self._first_edge, pairwise(path)), last[path[-1]]])
        return sorted(chains, key=lambda chain: chain[0].span)

    def cycles(self, selectors: Selectors) -> list[list[Edge]]:
        self._refuse_unread(selectors)
        selection = self._selection(self._entries(selectors))
        # For each match, the matches that it imports, each with one link between their modules.
        steps: dict[str, dict[str, tuple[str, str]]] = {}
        for module in self._modules_in(selection, selectors):
            own = selection.nearest(module)
            onward = steps.setdefault(own, {})
            for target in self._targets[module]:
                if (other := selection.nearest(target)) not in ("", own):
                    onward.setdefault(other, (module, target))
        if len(steps) < 2:
            [only] = steps
            raise InwardsError(
                f'"{only}" is the only match, and a cycle needs two. Write "{only}.*" for its '
                f'members, or "{only}.**" for all its modules.'
            )

        def successors(unit: str) -> Iterable[str]:
            return steps.get(unit, ())

        firsts = sorted(map(min, cyclic_groups(steps, successors)))
        paths = (shortest_path([first], successors, first.__eq__) or [] for first in firsts)
        return [[self._first_edge(steps[a][b]) for a, b in pairwise(path)] for path in paths]

    def _refuse_unread(self, importers: Selectors, reached: Collection[str] = ()) -> None:
        for file in self._unread:
            if file.module in reached or self._selection(self._entries(importers))[file.module]:
                raise InwardsError(
                    f"{shown_path(file.path)} cannot be read, so its imports are unknown. "
                    "`inwards check` says why. Mend it, or list it in `exclude`."
                )

    def _first_edge(self, link: tuple[str, str]) -> Edge:
        return self._edges_between(*link, self._kinds)[0]

    def _imports_of(self, modules: Iterable[str], entries: list[Pattern]) -> list[Edge]:
        selection = self._selection(entries)
        found: list[Edge] = []
        for module in modules:
            for target in self._targets[module]:
                if self._origin_of(target) == PROJECT:
                    if selection[target]:
                        found += self._edges_between(module, target, self._kinds)
                # A library is one node, so its parts show only in the names that are imported.
                elif selection[target] or any(entry.may_match_below(target) for entry in entries):
                    edges = self._edges_between(module, target, self._kinds)
                    found += [edge for edge in edges if selection[edge.name]]
        return sorted(found, key=lambda edge: edge.span)

    def _selection(self, entries: list[Pattern]) -> Selection:
        return Selection(entries, self._origin_of)

    def _modules_in(self, selection: Selection, selectors: Selectors) -> list[str]:
        modules = list(filter(selection.__getitem__, self._targets))
        if not modules:
            raise InwardsError(f"{selectors!r} selects no module of the project.")
        return modules

    def _entries(self, selectors: Selectors, of_targets: bool = False) -> list[Pattern]:
        try:
            written = [selectors] if isinstance(selectors, str) else selectors
            entries = [read_entry(text, Key()) for text in written]
        except ConfigError as error:
            raise InwardsError(error.problem) from None
        if not entries:
            raise InwardsError("an empty list selects no module.")
        known = self._known_targets if of_targets else self._known_modules
        for entry in entries:
            is_library = of_targets and self._is_known_library(entry.parts[0])
            is_excused = entry.is_optional or entry.is_group or is_library
            if not (is_excused or entry.text in known or any(map(entry.matches, known))):
                hint = did_you_mean(entry.text, known)
                raise InwardsError(
                    f'"{entry.text}" matches no module.{hint} If it need not exist or be imported '
                    f'anywhere, write "({entry.with_mark})".'
                )
        return entries

    def _is_known_library(self, top: str) -> bool:
        origin = self._origin_of(top)
        return origin == STDLIB or (origin != PROJECT and top in self._imported)


def bits_of(kinds: Collection[str]) -> int:
    names = dict.fromkeys(KIND_NAMES.values())
    if not kinds or not set(kinds) <= names.keys():
        raise InwardsError(f"kinds must be a list of some of: {', '.join(names)}.")
    return sum(bit for bit, name in KIND_NAMES.items() if name in kinds)
