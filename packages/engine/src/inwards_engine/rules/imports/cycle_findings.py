"""The search for the cycles that INW004 reports, and their wording."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from inwards_engine.base.wording import shown_chain
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.failure import Failure
from inwards_engine.graph.graph import AT_LOAD
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import shortest_path
from inwards_engine.rules.advice.steps import moving_advice
from inwards_engine.rules.finding import Finding, Link, linked_subject
from inwards_engine.rules.imports import failing_cycles
from inwards_engine.rules.imports.cycle_graphs import ContextGraph, ModuleGraph


def through_edit(model: Model) -> Iterator[Finding]:
    for view in _views(model):
        yield from _through_named(view)
    yield from _failing({file.module for file in model.checked}, model)


def in_whole_project(model: Model) -> Iterator[Finding]:
    for view in _views(model):
        yield from _tangles(view, view.candidates())
    yield from _failing(model.graph.all_links(), model)


def reached_from(modules: list[str], model: Model) -> Iterator[Finding]:
    """Yield a whole check's findings on the tangles that some modules lie in or lead to."""
    for view in _views(model):
        yield from _tangles(view, filter(None, map(view.node_of, modules)))
    yield from _failing(modules, model)


def _failing(modules: Collection[str], model: Model) -> Iterable[Finding]:
    return failing_cycles.findings_in(modules, model) if "failing" in model.config.cycles else ()


def through_link(tangle: Finding, link: Link, model: Model) -> Finding:
    """Return a finding on the shortest cycle that starts with one of a tangle's links."""
    view = next(view for view in _views(model) if view.name == tangle.graph)
    path = next(_cycles_from(link[0], [link[1]], view))
    return next(_reported(view, view.modules_of(link[0]), path, [link], 0, None), tangle)


def _views(model: Model) -> Iterator[ModuleGraph]:
    config = model.config
    if "modules" in config.cycles:
        yield ModuleGraph(model)
    if "contexts" in config.cycles and config.contexts.entries:
        yield ContextGraph(model)


def _tangles(view: ModuleGraph, starts: Iterable[str]) -> Iterator[Finding]:
    """One finding for each strongly connected group."""
    for group, root in view.groups(starts):
        first = min(group)
        path = shortest_path([first], group.__getitem__, first.__eq__)
        assert path
        links = [(tail, head) for tail, heads in group.items() for head in heads]
        failures = failing_cycles.failures_among(group, view.model) if view.tells_failures else None
        if failures:
            # In doubt, the finding says neither that the cycle fails nor that it does not.
            failures = [failure for failure in failures if failure.is_sure] or None
        yield from _reported(view, view.modules_of(first), path, links, len(group), failures, root)


def _through_named(view: ModuleGraph) -> Iterator[Finding]:
    """One finding for each link of an edited file that lies on a cycle."""
    for module in dict.fromkeys(file.module for file in view.model.checked):
        tail = view.node_of(module)
        if tail and view.counts(module):
            links = view.graph.links(module)
            added = (target for target in links if view.model.is_added(module, target))
            heads = {view.node_of(target) for target in added if links[target] & view.kinds}
            paths = list(_cycles_from(tail, sorted(filter(None, heads - {tail})), view))
            may_fail = any(links.get(path[1], 0) & AT_LOAD for path in paths)
            asked = [module] if may_fail and view.tells_failures else []
            failures = list(failing_cycles.failures_through(asked, view.model))
            for path in paths:
                link = (tail, path[1])
                own = [
                    f
                    for f in failures
                    if link in pairwise(f.cycle) and all(map(view.counts, f.cycle))
                ]
                yield from _reported(view, [module], path, [link], 0, own or None)


def _cycles_from(tail: str, heads: list[str], view: ModuleGraph) -> Iterator[list[str]]:
    # What a failed search has seen cannot lead back, so no later one goes there.
    hopeless: set[str] = set()
    seen: list[str] = []

    def successors(node: str) -> set[str]:
        seen.append(node)
        return set(view.successors(node)) - hopeless

    for head in heads:
        seen.clear()
        if back := shortest_path([head], successors, tail.__eq__):
            yield [tail, *back]
        else:
            hopeless.update(seen)


def _reported(
    view: ModuleGraph,
    modules: list[str],
    path: list[str],
    links: list[Link],
    size: int,
    failures: list[Failure] | None,
    root: str | None = None,
) -> Iterator[Finding]:
    """Put the finding on the first import, in `modules`, that makes the path's first link.

    `failures` is None where the finding does not say whether the cycle fails.
    """
    imports: Iterator[Edge] = (
        found
        for module in modules
        for target in view.graph.links(module)
        if view.node_of(target) == path[1]
        for found in view.graph.edges_between(module, target, view.kinds)
    )
    if root:
        root_of = view.model.index.root_of
        imports = iter(sorted(imports, key=lambda found: root_of(found.span.path) != root))
    first = next(imports, None)
    if first is None:
        return  # the file changed while it was being checked
    tangle = f" It is one of the cycles among {size:,} {view.name}." if size >= len(path) else ""
    steps = [
        f"Remove one import on the path, such as that of {first.base} in {first.importer}.",
        moving_advice(path[0], path[1]),
        "An import needed only for annotations may go under TYPE_CHECKING. Moving one into a "
        "function leaves the cycle in place, and is still reported.",
    ]
    if view.name == "modules" and first.target != path[1]:
        steps[0] += f" It runs the __init__.py of {path[1]} on its way."
    if failures:
        tangle += f" Importing {failures[0].first} first raises ImportError."
        steps.insert(0, failing_cycles.seeing_advice(failures[0]))
    elif failures is not None:
        tangle += " It raises no ImportError."
    failing = tuple(sorted({(failure.importer, failure.base) for failure in failures or ()}))
    members = tuple(sorted(set().union(*links)))
    yield Finding(
        "INW004",
        first.span,
        linked_subject(view.name, failing, members),
        f"These {view.name} form an import cycle: {shown_chain(path)}.{tangle}",
        "Break the cycle.",
        tuple(steps),
        imported="" if size else first.name,
        graph=view.name,
        links=tuple(sorted(links)),
        members=members,
        failing=failing,
        cycle=tuple(path),
    )
