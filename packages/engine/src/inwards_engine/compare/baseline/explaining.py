"""Say what is new about a cycle or chain, as far as a baseline can tell. It knows no old code."""

from collections import Counter
from collections.abc import Iterator, Sequence

from inwards_engine.base.wording import counted, listed
from inwards_engine.compare.blame import own_link, shown_links, standing_for
from inwards_engine.compare.snapshot import Groups, Snapshot
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding, Link
from inwards_engine.rules.imports.cycle_findings import through_link


def explained(findings: Sequence[Finding], baseline: Snapshot, model: Model) -> list[Finding]:
    """Return the findings of a whole check that a baseline has not accepted, as they are shown."""
    known = Groups(baseline.linked.values())
    acyclic = {contract.name for contract in model.config.contracts if contract.type == "acyclic"}
    shown = []
    chains: dict[str, list[Finding]] = {}
    for finding in findings:
        if not (finding.graph and finding.is_error):
            shown.append(finding)
        elif finding.members:
            shown.append(_on_joiner(finding, known, model))
        elif finding.contract in acyclic:
            shown.append(_with_new_links(finding, known))
        else:
            chains.setdefault(finding.graph, []).append(finding)
    for graph, own in chains.items():
        shown += _fewest_imports(own, known.links(graph), model)
    return shown


def _on_joiner(tangle: Finding, known: Groups, model: Model) -> Finding:
    """Move a grown tangle's finding to a member that has joined it, and name that one's links."""
    shares = Counter(filter(None, (known.tangle_of(tangle.graph, one) for one in tangle.members)))
    accepted, size = max(shares.items(), key=lambda share: share[1], default=(frozenset(), 0))
    joiners = [member for member in tangle.members if member not in accepted]
    if size < 2 or not joiners:
        return tangle
    # Those that were pulled in by another joiner say less.
    joiner, head = min((a, b) for a, b in tangle.links if a not in accepted and b in accepted)
    found = through_link(tangle, (joiner, head), model)
    importers = listed(a for a, b in tangle.links if b == joiner)
    imported = listed(b for a, b in tangle.links if a == joiner)
    message = (
        f'"{joiner}" has joined an accepted tangle of {size:,} {tangle.graph}: it imports '
        f"{imported}, and is imported by {importers}."
    )
    steps = ["To see which of these imports was added, run `inwards check --since REF`."]
    if others := [member for member in joiners if member != joiner]:
        message += f" With it came {listed(others)}."
        entries = [f"{a} -> {b}" for a, b in tangle.links if a in accepted and b not in accepted]
        steps.insert(0, f"The tangle reaches them by {listed(entries)}.")
    found = found._replace(message=f"{message} {found.message}", steps=(*steps, *found.steps))
    return standing_for([tangle], found)


def _with_new_links(cycle: Finding, known: Groups) -> Finding:
    lacking = known.lacking(cycle)
    if len(lacking) == len(cycle.links):
        return cycle
    links = listed(f"{tail} -> {head}" for tail, head in lacking)
    return cycle._replace(
        steps=(f"The baseline accepts this tangle but for {links}.", *cycle.steps)
    )


def _fewest_imports(chains: list[Finding], accepted: set[Link], model: Model) -> Iterator[Finding]:
    """Report new chains on the imports that the most of them share: one of those was added."""
    leading_on = {tail for tail, _ in accepted}
    passing: dict[Link, list[int]] = {}
    for number, chain in enumerate(chains):
        path = shown_links(chain)
        # Beyond a module that is known to lead on, only the chain's own line can be new.
        suspects = [path[0], own_link(chain)] if path[0][1] in leading_on else path
        for link in dict.fromkeys(suspects):
            if link not in accepted or link == own_link(chain):
                passing.setdefault(link, []).append(number)
    standing = set(map(own_link, chains))
    left = set(range(len(chains)))
    for link in sorted(passing, key=lambda link: (-len(passing[link]), link not in standing)):
        if own := [chains[number] for number in passing[link] if number in left]:
            left.difference_update(passing[link])
            yield standing_for(own, _standing_on(link, own, model))


def _standing_on(link: Link, chains: list[Finding], model: Model) -> Finding:
    if len(chains) == 1:
        return chains[0]
    shown = next((chain for chain in chains if own_link(chain) == link), chains[0])
    if own_link(shown) != link:
        line = next(hop.line for hop in shown.chain if (hop.importer, hop.imported) == link)
        spans = (edge.span for edge in model.graph.edges_between(*link))
        shown = shown._replace(place=next((s for s in spans if s.line == line), shown.place))
    step = f"{counted(len(chains), 'new chain')} pass the import of {link[1]} in {link[0]}."
    return shown._replace(steps=(step, *shown.steps))
