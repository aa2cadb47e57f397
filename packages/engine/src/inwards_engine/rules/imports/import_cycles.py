"""INW004: modules, or contexts, import each other in a cycle."""

from collections.abc import Iterator

from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding


def check(model: Model) -> Iterator[Finding]:
    def work() -> list[Finding]:
        # A warm check has the answer, and need not import the searches.
        from inwards_engine.rules.imports.cycle_findings import in_whole_project, through_edit

        return list(in_whole_project(model) if model.named is None else through_edit(model))

    if model.named is None:
        yield from model.kept_while("cycles", model.graph.all_links(), work)
    elif model.is_edit and model.follows_links:
        yield from work()
