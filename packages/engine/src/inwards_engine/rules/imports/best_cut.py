"""INW004's advice: the import whose removal frees most of a tangle."""

from inwards_engine.base.wording import capped
from inwards_engine.graph.model import Model
from inwards_engine.rules.advice.steps import moving_advice
from inwards_engine.rules.finding import Finding

_MOST_NAMES = 3


def advise(finding: Finding, model: Model) -> Finding:
    members = sorted({tail for tail, _ in finding.links})
    # In a plain ring every cut is as good. An import that is new or fails is the one to cut.
    if finding.imported or finding.failing or len(finding.links) == len(members):
        return finding
    modules = members if finding.graph == "modules" else list(model.graph.all_links())
    best = model.kept_while(
        f"best cut of {finding.graph} {members[0]}",
        (members, modules, list(map(model.graph.links, modules))),
        lambda: _best_cut(finding.graph, members, model),
    )
    command = f"`inwards cycles {finding.module}`"
    if best is None:
        step = f"No single cut parts these {finding.graph}. {command} lists all their links."
        return finding._replace(steps=(*finding.steps, step))
    removing, moving = best
    steps = (f"{removing} {command} ranks the others.", moving, *finding.steps[2:])
    return finding._replace(steps=steps)


def _best_cut(graph: str, members: list[str], model: Model) -> tuple[str, str] | None:
    """Say which import to remove, and what to do instead."""
    # A warm check has the answer, and need not import the search.
    from inwards_engine.graph.tangles import Tangle

    tangle = Tangle(model, graph, members)
    best = tangle.best_cut()
    if not best or best.largest_left == len(members) or not (edges := tangle.edges(best.link)):
        return None
    names = capped(list(dict.fromkeys(edge.name for edge in edges)), _MOST_NAMES)
    importers = capped(list(dict.fromkeys(edge.importer for edge in edges)), _MOST_NAMES)
    outcome = f"frees {best.frees:,} of" if best.frees else "splits"
    removing = (
        f"Remove the import of {names} in {importers}. That {outcome} the {len(members):,} "
        f"{graph}, and no single cut does more."
    )
    return removing, moving_advice(*best.link)
