"""Find the imports, and the chains of imports, that a contract's bans forbid.

Routes between two modules are too many to list, so a chain is known by three `identity_links`.
For `low -> a -> b -> top.x` they are its first import `low -> a`, its last import `b -> top.x`,
and `a -> top.**`, which says what its second module leads to. The search reports each such link
at least once, and adding an import never takes one away. So a chain is new if one of them is.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, NamedTuple

from inwards_engine.base.memo import Memo
from inwards_engine.graph.searches import Routes, cyclic_groups, followed, predecessors_in, towards
from inwards_engine.rules.contracts.bans import Bans, Label, LayerOrder
from inwards_engine.rules.contracts.contract_graph import ContractGraph
from inwards_engine.rules.finding import Link

# With fewer containers, searching each in full is quicker than finding its bounds.
_MANY_CONTAINERS = 8


class Breach(NamedTuple):
    """A banned path of modules. `blamed` is the index of the importer that gets the finding."""

    bans: Bans[Any]
    path: list[str]
    blamed: int = 0
    identity_links: frozenset[Link] = frozenset()
    # The identity links that `path` does not show, each with the routes to its targets.
    further: tuple[tuple[Link, Routes], ...] = ()

    @property
    def blamed_link(self) -> Link:
        return self.path[self.blamed], self.path[self.blamed + 1]


class _Reach:
    """The modules that some starts lead to, by way of those that are passable."""

    def __init__(
        self, graph: ContractGraph, starts: Iterable[str], is_passable: Callable[[str], bool]
    ) -> None:
        self.passed: list[str] = []
        self.reached = fresh = set(starts)
        while frontier := list(filter(is_passable, fresh)):
            self.passed += frontier
            fresh = graph.targets_of_all(frontier) - self.reached
            self.reached |= fresh


class _ChainSearch(Generic[Label]):
    """The chains under one set of bans. None leaves `bounds`, if there are any."""

    def __init__(self, graph: ContractGraph, bans: Bans[Label], bounds: set[str] | None) -> None:
        self._graph = graph
        self._bans = bans
        self._bounds = bounds
        self._reported: set[Link] = set()
        self._first_links: list[Link] = []

    def _is_passable(self, module: str) -> bool:
        if self._bounds is not None and module not in self._bounds:
            return False
        return not (self._bans.targets[module] or self._bans.importers[module])

    def breaches(self) -> Iterator[Breach]:
        bans, graph = self._bans, self._graph
        starts = bans.restricted(graph.shared.modules_in(bans.importer_prefixes))
        seconds = filter(self._is_passable, graph.targets_of_all(starts))
        reach = _Reach(graph, seconds, self._is_passable)
        ends: dict[Label, list[str]] = {}
        for module in sorted(reach.reached.difference(reach.passed)):
            if label := bans.targets[module]:
                ends.setdefault(label, []).append(module)
        start_labels = {bans.importers[module] for module in starts}
        banned = [label for label in ends if any(bans.ban(own, label) for own in start_labels)]
        if not banned:
            return
        importers = predecessors_in({m: graph.targets[m] for m in sorted(reach.passed)})
        if graph.counts_package_inits:
            for end in (end for label in banned for end in ends[label]):
                importers[end] = [m for m in importers[end] if self._is_own_end(m, end)]
        routes = {label: towards(ends[label], importers) for label in banned}
        yield from self._by_first_link(starts, routes)
        for label in banned:
            last_links = [(module, end) for end in ends[label] for module in importers[end]]
            yield from self._by_last_link(last_links, label, routes[label])

    def _is_own_end(self, module: str, end: str) -> bool:
        return any(self._bans.adds_to(end, one) for one in self._graph.leading_to(module, end))

    def _by_first_link(self, starts: list[str], routes: dict[Label, Routes]) -> Iterator[Breach]:
        """One breach for each import that starts a chain, with the shortest such chain."""
        bans, graph = self._bans, self._graph

        def labels_from(module: str) -> list[Label]:
            """Return the labels that a module leads to, nearest first."""
            labels = [label for label in routes if module in routes[label]]
            if not (labels and self._is_passable(module)):
                return []
            return sorted(labels, key=lambda label: routes[label][module][0])

        leads_to = Memo(labels_from)
        # By second module, the labels that it leads to and that no breach stands for yet.
        unreported = Memo(leads_to.__getitem__)
        for module in starts:
            own = bans.importers[module]
            for second in filter(leads_to.__getitem__, graph.targets[module]):
                nearest = next((one for one in leads_to[second] if bans.ban(own, one)), None)
                if nearest is None:
                    continue
                self._first_links.append((module, second))
                path = [module, *followed(routes[nearest], second)]
                reach_links = {
                    label: (second, f"{bans.name_of(label)}.**")
                    for label in unreported[second]
                    if bans.ban(own, label)
                }
                links = frozenset([(path[-2], path[-1]), *reach_links.values()])
                # A suppressed finding reaches no baseline, so others must carry its links.
                if not links <= self._reported and graph.is_suppressed(module, second):
                    yield Breach(bans, path, 0, frozenset([(module, second)]))
                    continue
                links |= {(module, second)}
                self._reported |= links
                unreported[second] = [one for one in unreported[second] if one not in reach_links]
                reach_links.pop(nearest, None)
                further = tuple((link, routes[label]) for label, link in reach_links.items())
                yield Breach(bans, path, 0, links, further)

    def _by_last_link(
        self, last_links: list[Link], label: Label, routes: Routes
    ) -> Iterator[Breach]:
        """One breach for each import that ends a chain, and that no shortest chain shows."""
        bans, graph = self._bans, self._graph
        last_links = [link for link in last_links if link not in self._reported]
        came_from: dict[str, str] = {}
        for module, second in self._first_links if last_links else ():
            is_open = second in routes and second not in came_from
            is_banned = is_open and bans.ban(bans.importers[module], label)
            if is_banned and not graph.is_suppressed(module, second):
                came_from[second] = module
        frontier = list(came_from)
        for module in frontier:
            for target in graph.targets[module]:
                # A distance of 0 marks an end.
                if target not in came_from and target in routes and routes[target][0]:
                    came_from[target] = module
                    frontier.append(target)
        excluded = graph.shared.model.config.excluded
        for module, end in last_links:
            if module in came_from:
                path = [end, module]
                while path[-1] in came_from:
                    path.append(came_from[path[-1]])
                path.reverse()
                # An excluded file can draw no finding, so the import that leads into it does.
                blamed = max(at for at, name in enumerate(path[:-1]) if name not in excluded)
                yield Breach(bans, path, blamed, frozenset([(module, end)]))


def _direct_breaches(graph: ContractGraph, bans: Bans[Label]) -> Iterator[Breach]:
    labels = bans.targets
    verdicts: dict[Label, dict[Label, str]] = {}
    for module in bans.restricted(bans.possible_importers()):
        for target in filter(labels.__getitem__, graph.targets[module]):
            own, other = bans.importers[module], labels[target]
            known = verdicts.get(own) or verdicts.setdefault(own, {})
            if other not in known:
                known[other] = bans.ban(own, other)
            if known[other]:
                yield Breach(bans, [module, target])


def breaches(
    graph: ContractGraph, bans: Bans[Label], bounds: set[str] | None = None
) -> Iterator[Breach]:
    """Find the banned imports of the checked modules, and the banned chains of the project."""
    yield from _direct_breaches(graph, bans)
    if graph.follows_chains:
        yield from _ChainSearch(graph, bans, bounds).breaches()


def breaches_in_containers(graph: ContractGraph, order: LayerOrder) -> Iterator[Breach]:
    """Each container is judged alone, so a chain may pass through the layers of another."""
    modules_in = graph.shared.modules_in if graph.follows_chains else graph.shared.checked_in
    modules = modules_in(entry.literal_prefix for entry in graph.contract.modules)
    containers = {container for module in modules for container in order.containers[module]}
    is_bounded = graph.follows_chains and len(containers) > _MANY_CONTAINERS
    bounds = _bounds_of_containers(graph, order, modules) if is_bounded else {}
    for container in sorted(containers):
        outermost = order.containers[container][0]
        yield from breaches(graph, order.bans_in(container), bounds.get(outermost))


def _bounds_of_containers(
    graph: ContractGraph, order: LayerOrder, contained: list[str]
) -> dict[str, set[str]]:
    """A chain that leaves a container and comes back stays in the container's cyclic group."""
    members: dict[str, list[str]] = {}
    node_of = {}
    for module in contained:
        if units := order.containers[module]:
            members.setdefault(units[0], []).append(module)
            node_of[module] = units[0]

    def successors(node: str) -> set[str]:
        targets = graph.targets_of_all(members.get(node, [node]))
        return set(map(node_of.get, targets, targets))

    bounds = {container: set(modules) for container, modules in members.items()}
    for group in cyclic_groups(members, successors):
        modules = {module for node in group for module in members.get(node, [node])}
        bounds.update(dict.fromkeys(members.keys() & group, modules))
    return bounds
