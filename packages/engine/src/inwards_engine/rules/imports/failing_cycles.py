"""INW004's imports that raise ImportError, because their module is still loading."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from inwards_engine.base.wording import shown_chain
from inwards_engine.graph.edges import statement_edges
from inwards_engine.graph.failure import Failure
from inwards_engine.graph.graph import AT_LOAD
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import cyclic_groups
from inwards_engine.rules.advice.steps import moving_advice
from inwards_engine.rules.finding import Finding


def failures_among(members: Collection[str], model: Model) -> list[Failure]:
    """Return the imports that fail, or may fail, in a cycle among some modules."""

    def work() -> list[tuple[Any, ...]]:
        from inwards_engine.graph.load_order import LoadOrder

        # Loading plain tuples from the cache imports no module.
        return list(map(tuple, model.shared(LoadOrder).failures(members)))

    links = {member: model.graph.links(member) for member in members}
    name = f"failing imports of {min(members)}"
    kept = model.kept_while(name, links, work) if model.named is None else work()
    return list(map(Failure._make, kept))


def failures_through(modules: Collection[str], model: Model) -> Iterator[Failure]:
    """Yield the sure failures in the load-time cycles that some modules lie in."""
    for members in _load_time_groups(modules, model):
        if not members.isdisjoint(modules):
            yield from (failure for failure in failures_among(members, model) if failure.is_sure)


def _load_time_groups(starts: Iterable[str], model: Model) -> Iterator[set[str]]:
    def successors(module: str) -> list[str]:
        links = {} if module in model.config.excluded else model.graph.links(module)
        return [target for target, kinds in links.items() if kinds & AT_LOAD]

    return map(set, cyclic_groups(starts, successors))


def findings_in(modules: Collection[str], model: Model) -> Iterator[Finding]:
    """Yield a finding on each import of some modules that fails."""
    for failure in failures_through(modules, model):
        if failure.importer in modules:
            yield from _reported(failure, model)


def _reported(failure: Failure, model: Model) -> Iterator[Finding]:
    file = model.index.source_file_of(failure.importer)
    assert file
    for statement in model.facts.of(file).statements[failure.number : failure.number + 1]:
        edges = statement_edges(statement, file, model.resolver.seen_from(file))
        for edge in [edge for edge in edges if edge.member == failure.name][:1]:
            yield Finding(
                "INW004",
                edge.span,
                f"failing {failure.base}",
                f"This import raises ImportError if {failure.first} is imported first: "
                f"{failure.base} does not have {failure.name} yet, because of the cycle "
                f"{shown_chain(list(failure.cycle))}.",
                "Break the cycle.",
                (
                    seeing_advice(failure),
                    moving_advice(failure.importer, failure.base),
                    "An import needed only for annotations may go under TYPE_CHECKING, and one "
                    "needed only in a function may go into it.",
                ),
                imported=edge.name,
            )


def seeing_advice(failure: Failure) -> str:
    return (
        f"To see the error, run `import {failure.first}` in a fresh Python. It fails where "
        f"{failure.importer} imports {failure.name} from {failure.base}."
    )
