"""Why one part of the code depends on another, and what it would take to part them."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from heapq import nsmallest
from itertools import pairwise
from typing import Any

from inwards_engine.base.errors import InwardsError
from inwards_engine.config.patterns import is_within
from inwards_engine.facts.kinds import ALL_KINDS, KIND_NAMES, TYPE_ONLY
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.graph import Use
from inwards_engine.graph.minimum_cut import minimum_cut
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import followed, predecessors_in, reachable, towards
from inwards_engine.project import Project
from inwards_engine.report.formats.options import Options
from inwards_engine.rules.finding import Link
from inwards_engine.tree.index import File
from inwards_engine.views.names import may_take
from inwards_engine.views.opening import own_files, unread_paths
from inwards_engine.views.parts import Part, hint, part_or_name, unknown
from inwards_engine.views.uses import uses_in


def explain(
    project: Project,
    first: str | None,
    second: str,
    *,
    runtime: bool = False,
    limit: int = 10,
    cut_limit: int = 0,
) -> dict[str, Any]:
    """Return `inwards/why@1`, with at most `limit` chains, or all of them for 0.

    With no `first`, the chains start anywhere in the project. With a `cut_limit`, `cut` has only
    its first imports, and `totalCut` counts all.
    """
    model = project.model(is_whole=True)
    model.graph.all_links()
    everything = Part("project", os.path.basename(project.folder), lambda module: True)
    origin = everything if first is None else part_or_name(first, model)
    target = part_or_name(second, model)
    files = own_files(model)
    modules = {file.module for file in files}
    stubbed = {file.module for file in files if file.path.endswith(".pyi")}
    starts, is_goal = _apart(origin, target, modules, model)
    imports = _Imports(model, ALL_KINDS & ~TYPE_ONLY if runtime else ALL_KINDS, origin, target)
    targets: dict[str, list[str]] = {}

    def follow(module: str) -> list[str]:
        if module in starts or (module in modules and not is_goal(module)):
            targets[module] = imports.targets_of(module, starts)
        return targets.get(module, [])

    goals = set(filter(is_goal, reachable(starts, follow) - starts))
    links, chains = _chains(targets, starts, goals)
    counts = imports.counts(links)
    cut = minimum_cut(counts, starts, goals)
    shown_chains = [chain for _, chain in _first(limit, zip(map(len, chains), chains, strict=True))]
    shown_cut = [hop for link in _first(cut_limit, cut) for hop in imports.hops(link)]
    suggestion = hint(target.name, model) if target.kind == "library" and not goals else ""
    # A file that cannot be read has no links, though its stub may.
    unlinked = (module for module in targets if not model.graph.links(module) or module in stubbed)
    passed = [file for module in unlinked for file in model.graph.files_of(module)]
    model.save()
    answer = {
        "schema": "inwards/why@1",
        "from": {"name": origin.name, "kind": origin.kind},
        "to": {"name": target.name, "kind": target.kind},
        "totalChains": len(chains),
        "chains": [[imports.hops(link)[0] for link in pairwise(chain)] for chain in shown_chains],
        "cut": shown_cut[: cut_limit or None],
        "unread": unread_paths(model, passed),
    }
    if cut_limit:
        answer["totalCut"] = sum(map(counts.__getitem__, cut))
    return answer | ({"hint": suggestion.strip()} if suggestion else {})


def _first(limit: int, items: Iterable[tuple[Any, ...]]) -> list[Any]:
    return nsmallest(limit, items) if limit else sorted(items)


def _apart(
    origin: Part, target: Part, modules: Iterable[str], model: Model
) -> tuple[set[str], Callable[[str], bool]]:
    """Return the starts and a test for goals. What both parts hold counts for the smaller."""
    starts = set(filter(origin.holds, modules))
    if not starts and origin.kind in ("library", "selector"):
        raise unknown(origin.name, model)
    if target.kind == "selector" and not any(map(target.holds, modules)):
        raise unknown(target.name, model)
    if outside := {module for module in starts if not target.holds(module)}:
        return outside, target.holds
    if starts and all(module in starts for module in modules if target.holds(module)):
        raise InwardsError(f'"{origin.name}" and "{target.name}" are the same code.')
    return starts, lambda module: target.holds(module) and not origin.holds(module)


class _Imports:
    """The imports that a chain may follow."""

    def __init__(self, model: Model, kinds: int, origin: Part, goal: Part) -> None:
        self._model = model
        self._needed = cache(self._find_needed)
        self._graph = model.graph
        self._kinds = kinds
        self._origin, self._goal = origin, goal
        # The graph knows modules, and libraries by their top-level name. An end that is narrower
        # than its node takes a look at the edges.
        is_in_library = goal.kind == "library" and "." in goal.name
        self._wide_origin = origin.name.partition(":")[0] if origin.member else None
        self._wide_goal = None
        if goal.member or is_in_library:
            self._wide_goal = goal.name.partition(":" if goal.member else ".")[0]
        self._shown = Options().shown

    def targets_of(self, module: str, left_out: set[str]) -> list[str]:
        links = self._graph.links(module)
        if module == self._wide_origin or self._wide_goal in links:
            files = self._graph.files_of(module)
            links = {target: kind for file in files for target, _, kind in self._uses(file)}
        followed_kinds = self._kinds
        return [t for t, kinds in links.items() if t not in left_out and kinds & followed_kinds]

    def counts(self, links: list[Link]) -> dict[Link, int]:
        """Return the number of imports behind each link."""
        counts = dict.fromkeys(links, 0)
        importers = {importer for importer, _ in links}
        files = [file for file in self._model.files if file.module in importers]
        heads = {target for _, target in links}
        follows_all = self._kinds == ALL_KINDS and not (self._wide_origin or self._wide_goal)
        for file, uses in zip(files, uses_in(files, self._model), strict=True):
            targets = uses.targets if follows_all else [u[0] for u in self._uses(file, uses.rows())]
            for target in filter(heads.__contains__, targets):
                if (link := (file.module, target)) in counts:
                    counts[link] += 1
        return counts

    def hops(self, link: Link) -> list[dict[str, Any]]:
        """Return each import behind a link."""
        importer, imported = link
        return [
            {
                "importer": importer,
                "imported": imported,
                "file": self._shown(file.path),
                "line": line,
                "kind": KIND_NAMES[kind],
            }
            for file in self._graph.files_of(importer)
            for target, line, kind in self._uses(file)
            if target == imported
        ]

    def _find_needed(self, file: File) -> set[tuple[str, int]]:
        """Return the target and line of each import that the named definition needs."""
        # Slow to import, as it parses.
        from inwards_engine.views.needs import edges_needed_by

        edges = edges_needed_by(self._origin.member, file, self._model)
        return {(edge.target, edge.statement.line) for edge in edges}

    def _uses(self, file: File, every: list[Use] | None = None) -> list[Use]:
        """Return those of a file's imports that a chain may follow."""
        uses = self._graph.uses(file) if every is None else every
        if self._kinds != ALL_KINDS:
            uses = [use for use in uses if use[2] & self._kinds]
        if file.module == self._wide_origin:
            needed = self._needed(file)
            uses = [use for use in uses if use[:2] in needed]
        if self._wide_goal and any(use[0] == self._wide_goal for use in uses):
            edges = self._graph.edges(file, lambda request: self._wide_goal in request.targets)
            lines = {edge.statement.line for edge in edges if self._takes_goal(edge)}
            uses = [use for use in uses if use[0] != self._wide_goal or use[1] in lines]
        return uses

    def _takes_goal(self, edge: Edge) -> bool:
        if not self._goal.member:
            return is_within(edge.name, self._goal.name)
        return edge.target == self._wide_goal and may_take(edge, self._goal.member, self._model)


def _chains(
    targets: dict[str, list[str]], starts: set[str], goals: set[str]
) -> tuple[list[Link], set[tuple[str, ...]]]:
    """Return the links on any way from a start to a goal, and the chains to show.

    Those are the shortest through each link that leaves the starts or enters a goal.
    """
    importers = predecessors_in({module: targets[module] for module in sorted(targets)})
    to_goal = towards(goals, importers, starts)
    to_start = towards(starts, targets)
    links = [(tail, head) for head in to_goal for tail in importers[head]]
    chains: set[tuple[str, ...]] = set()
    for head in to_goal:
        onward = tuple(followed(to_goal, head))
        for tail in importers[head]:
            if tail in starts:
                chains.add((tail, *onward))
            elif head in goals:
                chains.add((*followed(to_start, tail)[::-1], head))
    return links, chains
