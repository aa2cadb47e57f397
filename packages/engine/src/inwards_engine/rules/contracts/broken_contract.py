"""INW101: the imports break one of the project's named contracts."""

from collections.abc import Iterable, Iterator

from inwards_engine.config.contracts import Contract
from inwards_engine.graph.model import Model
from inwards_engine.rules.contracts import drift
from inwards_engine.rules.contracts.bans import BY_TYPE, Dependencies, LayerOrder
from inwards_engine.rules.contracts.chains import Breach, breaches, breaches_in_containers
from inwards_engine.rules.contracts.contract_graph import ContractGraph
from inwards_engine.rules.contracts.named_files import in_named_files
from inwards_engine.rules.contracts.reporting import Reporter
from inwards_engine.rules.contracts.shared_graph import SharedGraph
from inwards_engine.rules.contracts.siblings import Siblings
from inwards_engine.rules.finding import Finding


def check(model: Model) -> Iterator[Finding]:
    shared = SharedGraph(model)
    named = {file.path for file in model.named or ()}
    links = shared.links() if shared.is_whole_check else None
    for number, contract in enumerate(model.config.contracts):

        def work(contract: Contract = contract) -> list[Finding]:
            return list(_check(ContractGraph(contract, shared)))

        if not shared.is_whole_check:
            # A module's stub may be named without its source, and the other way round.
            yield from (finding for finding in work() if finding.path in named)
        elif contract.type == "public":
            # It reads the names that every file uses, which links do not tell.
            yield from work()
        else:
            yield from model.kept_while(f"contract {number}", links, work)


def _check(graph: ContractGraph) -> Iterator[Finding]:
    contract, shared = graph.contract, graph.shared
    if shared.is_whole_check:
        yield from drift.dead_entries(graph)
    if contract.type == "acyclic":
        reporter = Reporter(graph)
        for cycle in Siblings(graph).cycles() if shared.model.follows_links else ():
            yield from reporter.of_cycle(cycle)
    elif contract.type == "layers":
        order = LayerOrder(contract, shared)
        if shared.is_whole_check:
            yield from drift.missing_layers(graph, order)
        if contract.exhaustive:
            yield from drift.unlisted_members(graph, order)
        if contract.modules:
            yield from _reported(graph, breaches_in_containers(graph, order))
        else:
            yield from _reported(graph, breaches(graph, order.bans_in("")))
    else:
        bans = BY_TYPE[contract.type](contract, shared)
        if shared.is_whole_check and isinstance(bans, Dependencies):
            yield from drift.faulty_dependencies(graph, bans)
        yield from _reported(graph, breaches(graph, bans))


def _reported(graph: ContractGraph, found: Iterable[Breach]) -> Iterator[Finding]:
    reporter = Reporter(graph)
    for breach in found if graph.shared.is_whole_check else in_named_files(found, graph):
        yield from reporter.of_breach(breach)
