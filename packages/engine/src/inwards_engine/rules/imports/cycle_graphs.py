"""The two graphs in which INW004 looks for cycles."""

from collections.abc import Container, Iterable, Iterator

from inwards_engine.facts.kinds import RUNNING_KINDS, STRING
from inwards_engine.graph.graph import ENTERS
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import Successors, cyclic_groups

# The members of a strongly connected group, each with those that it imports.
Group = dict[str, set[str]]

RUNS = RUNNING_KINDS | ENTERS


class ModuleGraph:
    """The graph of modules. Given `counted`, those modules have links and no others."""

    name = "modules"
    kinds = RUNS

    def __init__(self, model: Model, counted: Container[str] | None = None) -> None:
        self.model = model
        self.graph = model.graph
        self._counted = counted
        self._successors: dict[str, list[str]] = {}
        # With "failing" on, each such import has a finding of its own.
        self.tells_failures = self.name == "modules" and "failing" not in model.config.cycles

    def node_of(self, module: str) -> str | None:
        return module

    def modules_of(self, node: str) -> list[str]:
        return [node]

    def candidates(self) -> Iterable[str]:
        """Only what something imports can lie on a cycle."""
        return self.graph.all_links().keys() & set().union(*self.graph.all_links().values())

    def counts(self, module: str) -> bool:
        if self._counted is not None:
            return module in self._counted
        return module not in self.model.config.excluded

    def successors(self, node: str) -> list[str]:
        if node not in self._successors:
            self._successors[node] = self._find_successors(node)
        return self._successors[node]

    def groups(self, starts: Iterable[str]) -> Iterator[tuple[Group, str | None]]:
        """Yield the groups that some nodes lie in or lead to, with the root if that matters."""
        for group in _groups(starts, self.successors):
            views = self._by_root(group)
            apart = {
                frozenset(found): (found, root)
                for root, view in views.items()
                for found in _groups(group, view.__getitem__)
            }
            yield from apart.values() if views else [(group, None)]

    def _by_root(self, group: Group) -> dict[str | None, Group]:
        """Return a group as each root sees it, if some members have files in several roots.

        Such namesakes share a node, but no cycle runs through both.
        """
        index = self.model.index
        if self.name != "modules" or len(index.roots) == 1:
            return {}
        views: dict[str | None, Group] = {}
        for module in sorted(group):
            files = self.graph.files_of(module)
            own: dict[str | None, set[str]] = {}
            for file, links in zip(files, self.graph.links_of_files(files), strict=True):
                own.setdefault(index.root_of(file.path), set()).update(
                    t for t in group[module] if links.get(t, 0) & RUNS
                )
            for root in own if len(own) > 1 else ():
                views.setdefault(root, dict(group))[module] = own[root]
        return views

    def _find_successors(self, node: str) -> list[str]:
        links = self.graph.links(node)
        return (
            [t for t, kinds in links.items() if kinds & RUNS] if links and self.counts(node) else []
        )


class ContextGraph(ModuleGraph):
    """The graph of contexts."""

    name = "contexts"
    kinds = RUNS | STRING

    def __init__(self, model: Model, counted: Container[str] | None = None) -> None:
        super().__init__(model, counted)
        self._nodes: dict[str, str | None] = {}
        self._in_no_context: set[str] = set()
        self._homes: dict[str, list[str]] = {}
        self._members: dict[str, list[str]] = {}
        if model.named is None:
            for module in self.graph.all_links():
                if node := self.node_of(module):
                    self._members.setdefault(node, []).append(module)

    def node_of(self, module: str) -> str | None:
        if module not in self._nodes:
            context = self.model.config.contexts.of(module)
            self._nodes[module] = context.name if context else None
            if context is None:
                self._in_no_context.add(module)
            elif context.name not in self._homes and self.model.named is not None:
                self._homes[context.name] = context.modules
        return self._nodes[module]

    def candidates(self) -> Iterable[str]:
        return list(self._members)

    def modules_of(self, node: str) -> list[str]:
        if node not in self._members:
            # A context that only an import of an absent module names has no home.
            homes = self._homes.get(node, [])
            found = filter(None, map(self.model.index.find, homes))
            folders = [folder for module in found for folder in module.folders]
            modules = {*homes, *(f.module for f in self.model.walk(folders).files)}
            self._members[node] = sorted(m for m in modules if self.node_of(m) == node)
        return [module for module in self._members[node] if self.counts(module)]

    def _find_successors(self, node: str) -> list[str]:
        links = list(map(self.graph.links, self.modules_of(node)))
        others = {
            other
            for target in set().union(*links) - self._in_no_context
            if (other := self.node_of(target))
            and other != node
            and any(own.get(target, 0) & self.kinds for own in links)
        }
        return list(others)


def _groups(starts: Iterable[str], successors: Successors) -> Iterator[Group]:
    for members in map(set, cyclic_groups(starts, successors)):
        yield {node: members.intersection(successors(node)) for node in members}
