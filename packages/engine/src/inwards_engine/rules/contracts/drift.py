"""Where a contract and the code have drifted apart: entries that match nothing, unlisted code."""

from collections.abc import Iterator

from inwards_engine.base.place import Place
from inwards_engine.config.contracts import REST
from inwards_engine.config.patterns import Pattern, lineage, selects
from inwards_engine.config.selection import PROJECT
from inwards_engine.config.specs import Key
from inwards_engine.graph.searches import cyclic_groups
from inwards_engine.rules.contracts.bans import Dependencies, LayerOrder
from inwards_engine.rules.contracts.contract_graph import ContractGraph
from inwards_engine.rules.finding import WARNING, Finding
from inwards_engine.rules.structure.dead_entries import dead_entry, is_alive


def _about(graph: ContractGraph, finding: Finding) -> Finding:
    name = graph.contract.name
    return finding._replace(subject=f"contract {name}: {finding.subject}", contract=name)


def _in_config(
    graph: ContractGraph, at: Key, subject: str, message: str, fix: str, severity: str
) -> Finding:
    place = graph.shared.model.config.place_of(at)
    steps = [f"Ask the owner of the config to {fix}."]
    return _about(
        graph,
        Finding("INW101", place, subject, message, f"{fix.capitalize()}.", tuple(steps), severity),
    )


def _exists(entry: Pattern, graph: ContractGraph) -> bool:
    shared = graph.shared
    if not entry.is_literal:
        modules = shared.checked_in([entry.literal_prefix])
        if any(entry.matches(name) for module in modules for name in lineage(module)):
            return True
    elif shared.model.index.find(entry.text) or is_alive(entry, shared.model):
        return True
    return any(
        shared.origin_of(name) != PROJECT or shared.model.is_generated(name)
        for name in filter(entry.matches, shared.imported_in([entry.literal_prefix]))
    )


def dead_entries(graph: ContractGraph) -> Iterator[Finding]:
    contract, shared = graph.contract, graph.shared
    name = contract.name
    for entries in (contract.modules, contract.targets, contract.importers, contract.scope):
        for entry in entries:
            if entry.is_group or entry.is_negated:
                continue
            top = entry.parts[0]
            is_foreign = "*" not in top and shared.origin_of(top) != PROJECT
            if is_foreign and len(entry.parts) > 1 and _exists(Pattern(top, entry.at), graph):
                message = f'"{entry}" of contract "{name}" can never match: a library is "{top}".'
                fix = "name the whole library, or deny a part of it in rules.pure-domain"
                yield _in_config(graph, entry.at, f"dead {entry}", message, fix, "")
                continue
            # A ban on a library that nothing imports is at work.
            is_library = is_foreign and entries is contract.targets and len(entry.parts) == 1
            if not (entry.is_optional or is_library or _exists(entry, graph)):
                severity = contract.stale if entry.is_literal else WARNING
                message = f'"{entry}" of contract "{name}" matches no module, so it has no effect.'
                yield _about(graph, dead_entry(entry, shared.model, message, severity, "INW101"))
    for exemption in contract.exceptions:
        if not exemption.is_optional and not graph.is_used(exemption):
            message = f'The exception "{exemption}" of contract "{name}" matches no import.'
            subject = f"stale {exemption}".replace("->", "to")
            fix = "remove the exception"
            yield _in_config(graph, exemption.at, subject, message, fix, contract.stale)


def missing_layers(graph: ContractGraph, order: LayerOrder) -> Iterator[Finding]:
    contract, shared = graph.contract, graph.shared
    prefixes = [""]
    if contract.modules:
        modules = shared.checked_in(entry.literal_prefix for entry in contract.modules)
        prefixes = sorted({f"{c}." for module in modules for c in order.containers[module]})
    for member in order.members:
        for prefix in () if member.is_optional else prefixes:
            entry = Pattern(prefix + member.text, member.at)
            if not (shared.checked_in([entry.text]) or _exists(entry, graph)):
                message = f'The layer "{entry}" of contract "{contract.name}" does not exist.'
                finding = dead_entry(entry, shared.model, message, contract.severity, "INW101")
                yield _about(graph, finding)


def unlisted_members(graph: ContractGraph, order: LayerOrder) -> Iterator[Finding]:
    """An exhaustive contract's members that are no layer. One finding, on a member's first file."""
    contract, shared = graph.contract, graph.shared
    seen = set()
    for module in shared.checked_in(entry.literal_prefix for entry in contract.modules):
        for container in order.containers[module]:
            name = module[len(container) + 1 :].partition(".")[0]
            member = f"{container}.{name}"
            if (
                not name
                or member in seen
                or not graph.reads(module)
                or module in shared.model.config.excluded
            ):
                continue
            seen.add(member)
            if selects(order.members, name) or selects(contract.skip, name):
                continue
            steps = [
                f"Move its code into one of the layers of {container}.",
                "Or ask the user which rank it has. Do not edit the contract yourself.",
            ]
            finding = Finding(
                "INW101",
                Place(shared.files[module][0].path, member),
                "unlisted",
                f'Contract "{contract.name}" is broken: "{member}" is none of its layers.',
                "Keep every member of the container in a layer.",
                (*filter(None, [contract.reason]), *steps),
                contract.severity,
            )
            yield _about(graph, finding)


def faulty_dependencies(graph: ContractGraph, bans: Dependencies) -> Iterator[Finding]:
    """Judge what `may-import` declares for the parts that it names in full."""
    contract = graph.contract
    name, severity = contract.name, contract.severity
    declared = {
        part: [e for e in entries if not (e.is_negated or e.text == "**" or e.is_group)]
        + [e for e in entries if e.text == REST and not e.is_negated]
        for part, entries in contract.may_import.items()
    }
    if contract.exact:
        used: dict[str, set[str]] = {part: set() for part in declared}
        for module in graph.shared.checked_in(bans.importer_prefixes):
            if (part := bans.importers[module]) in used:
                used[part].update(
                    filter(None, map(bans.targets.__getitem__, graph.targets[module]))
                )
        for part, entries in declared.items():
            for entry in entries if "*" not in part else ():
                if not (entry.is_optional or any(map(entry.matches, used[part] - {part}))):
                    message = f'"{part}" may import "{entry}" by contract "{name}", but does not.'
                    subject, fix = f"unused {part} {entry}", "remove the dependency"
                    yield _in_config(graph, entry.at, subject, message, fix, severity)
    if contract.acyclic:
        for group in cyclic_groups(declared, lambda p: [e.text for e in declared.get(p, ())]):
            parts = ", ".join(sorted(group))
            message = f'The dependencies that contract "{name}" declares form a cycle: {parts}.'
            at = contract.at / "may-import" / min(group)
            yield _in_config(graph, at, f"cycle {parts}", message, "break the cycle", severity)
