"""A group of modules, or of contexts, that all import each other, and where to cut it."""

from collections.abc import Iterable

from inwards_engine.facts.kinds import LOAD, RUNNING_KINDS, STRING
from inwards_engine.graph.cuts import Cut, Link, splitting_cuts
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.graph import ENTERS
from inwards_engine.graph.model import Model


class Tangle:
    """`graph` is "modules" or "contexts".

    A link here is what one would delete: all of a member's imports that lead to another member.
    An import of `a.b` also runs `a`. It belongs to the link to `a.b` if that is a member, and else
    to the link to `a`.
    """

    def __init__(self, model: Model, graph: str, members: Iterable[str]) -> None:
        self.graph = graph
        self.members = sorted(members)
        self._model = model
        # A string ties contexts, but loads no module.
        self._kinds = RUNNING_KINDS | STRING if graph == "contexts" else RUNNING_KINDS
        self._member_of = {member: member for member in self.members}
        # The members' modules.
        self.modules = self.members
        if graph == "contexts":
            # An import of a module that is missing leads into a context too.
            links, context_of = model.graph.all_links(), model.config.contexts.of
            self._member_of = {
                module: context.name
                for module in set(links).union(*links.values())
                if (context := context_of(module)) and context.name in self._member_of
            }
            self.modules = sorted(m for m in self._member_of if m not in model.config.excluded)
        self._routes: dict[Link, tuple[str, ...]] = {}
        # The modules at both ends of the imports behind each link, and their kinds.
        self._imports: dict[Link, list[tuple[str, str, int]]] = {}
        for module in self.modules:
            self._add_links_of(module)

    def _add_links_of(self, module: str) -> None:
        member_of, above = self._member_of, self._model.resolver.packages_above
        tail, links = member_of[module], self._model.graph.links(module)
        entered = {target for target, kinds in links.items() if kinds & ENTERS} & member_of.keys()
        for target, kinds in links.items():
            reached = [target] if kinds & self._kinds and target in member_of else []
            if entered and kinds & LOAD and not entered.isdisjoint(above(target)):
                reached[:0] = filter(entered.__contains__, above(target))
            if reached and (heads := [h for m in reached if (h := member_of[m]) != tail]):
                link = (tail, heads[-1])
                self._routes[link] = tuple({*heads, *self._routes.get(link, ())})
                self._imports.setdefault(link, []).append((module, target, kinds))

    def cuts(self) -> list[Cut]:
        """Return a cut for each link, the best first."""
        cuts = {link: Cut(link, 0, len(self.members)) for link in self._routes}
        cuts.update((cut.link, cut) for cut in splitting_cuts(self._routes))
        return sorted(cuts.values(), key=self._rank)

    def best_cut(self) -> Cut | None:
        """Return the first of the `cuts`, unless none makes the tangle smaller."""
        return min(splitting_cuts(self._routes), key=self._rank, default=None)

    def _rank(self, cut: Cut) -> tuple[int, int, bool, Link]:
        # Of equal cuts, an import that was moved into a function is likelier to be the wrong one.
        return -cut.frees, cut.largest_left, self.runs_at_load(cut.link), cut.link

    def runs_at_load(self, link: Link) -> bool:
        return any(kinds & LOAD for _, _, kinds in self._imports[link])

    def edges(self, link: Link) -> list[Edge]:
        """Return the imports that make a link."""
        found: list[Edge] = []
        for module, target, _ in self._imports[link]:
            # An import in a function is not taken to run the packages on its way.
            kinds = self._kinds if self._member_of.get(target) == link[1] else LOAD
            found += self._model.graph.edges_between(module, target, kinds)
        return sorted(found, key=lambda edge: edge.span)
