"""List a project's tangles, and rank the cuts of each."""

from collections.abc import Iterator
from typing import Any

from inwards_engine.graph.cuts import Cut
from inwards_engine.graph.model import Model
from inwards_engine.graph.tangles import Tangle
from inwards_engine.project import Project
from inwards_engine.report.formats.options import Options
from inwards_engine.rules.imports.cycle_graphs import ContextGraph, ModuleGraph
from inwards_engine.views.names import names_taken
from inwards_engine.views.opening import own_files, unread_paths
from inwards_engine.views.parts import part_named, unknown


def list_cycles(project: Project, only: str | None = None, limit: int = 0) -> dict[str, Any]:
    """Return `inwards/cycles@1`: the tangles that `only` is part of, with `limit` cuts or all."""
    model = project.model(is_whole=True)
    model.graph.all_links()
    files = own_files(model)
    modules = {file.module for file in files if file.module not in model.config.excluded}
    tangles = list(_tangles(model, modules))
    if only is not None:
        part = part_named(only, model)
        if part.kind in ("library", "selector") and not any(map(part.holds, modules)):
            raise unknown(only, model)
        tangles = [tangle for tangle in tangles if any(map(part.holds, tangle.modules))]
    described = [_described(tangle, limit, model) for tangle in tangles]
    model.save()
    return {
        "schema": "inwards/cycles@1",
        "tangles": described,
        "unread": unread_paths(model, files),
    }


def _tangles(model: Model, modules: set[str]) -> Iterator[Tangle]:
    """Yield those of modules and then those of contexts, each the largest first."""
    graphs = [ModuleGraph(model, modules)]
    if "contexts" in model.config.cycles and model.config.contexts.entries:
        graphs.append(ContextGraph(model, modules))
    for graph in graphs:
        groups = [group for group, _ in graph.groups(graph.candidates())]
        for members in sorted(groups, key=lambda group: (-len(group), sorted(group))):
            yield Tangle(model, graph.name, members)


def _described(tangle: Tangle, limit: int, model: Model) -> dict[str, Any]:
    shown = Options().shown

    def described_cut(cut: Cut) -> dict[str, Any]:
        edges = tangle.edges(cut.link)
        statements = {(edge.statement, edge.target): edge for edge in edges}
        return {
            "importer": cut.link[0],
            "imported": cut.link[1],
            "names": sorted({name for edge in edges for name in names_taken(edge, model)}),
            "frees": cut.frees,
            "largestLeft": cut.largest_left,
            "loadTime": tangle.runs_at_load(cut.link),
            "imports": [
                {
                    "importer": edge.importer,
                    "imported": edge.target,
                    "file": shown(edge.statement.path),
                    "line": edge.statement.line,
                    "kind": edge.kind_name,
                }
                for edge in statements.values()
            ],
        }

    cuts = tangle.cuts()
    chosen = cuts[: limit or None]
    # Halving a tangle may free nothing, and still be worth more than freeing a few.
    evenest = min(cuts, key=lambda cut: cut.largest_left)
    chosen += [evenest] * (evenest not in chosen)
    # In this order, each file's imports are resolved once.
    described = {cut: described_cut(cut) for cut in sorted(chosen)}
    return {
        "graph": tangle.graph,
        "members": tangle.members,
        "totalCuts": len(cuts),
        "cuts": [described[cut] for cut in chosen],
    }
