"""Propose layers from what a project's code imports."""

from inwards_cli.pyproject import Commented
from inwards_cli.styles.entries import entries_for
from inwards_cli.styles.evidence import Evidence
from inwards_cli.styles.foundation import split_foundation
from inwards_cli.styles.history import Use
from inwards_cli.styles.libraries import IMPURE, LayerCode, library_keys
from inwards_cli.styles.naming import layer_names
from inwards_cli.styles.ordering import into_layers
from inwards_cli.styles.presets import Table
from inwards_cli.styles.ranks import put_facades_outermost, settled_ranks
from inwards_cli.styles.survey import Survey
from inwards_cli.styles.units import Units
from inwards_cli.styles.vocabulary import (
    DOMAIN_NAMES,
    ENTRY,
    INTERFACE,
    SERVICE,
    is_about_package,
    tier_of,
    word_of,
)
from inwards_engine.config.patterns import is_within, lineage


def inferred_layers(survey: Survey, declared: list[Use]) -> list[Table]:
    """`declared` are the imports that the project allows itself, and may not have yet."""
    exports = survey.exports()
    # An `__init__.py` that only gives the version is there for all code to import.
    facades = {use.importer for use in exports if not is_about_package(use.target)}
    units = Units(survey.outline, facades, lineage(survey.package or ""))
    uses = [_as_judged(use, units, survey) for use in survey.uses if survey.is_product(use.target)]
    commits = [
        [_as_judged(use, units, survey) for use in commit if survey.is_product(use.target)]
        for commit in survey.commits
    ]
    recent = [use for commit in commits for use in commit]
    impure = {use.importer for use in survey.uses if use.target in IMPURE}
    # A re-export that points outwards would be a violation that nobody can mend.
    weighty = [use for use in exports if units.all[units.of[use.importer]].tiers == (ENTRY,)] * 4
    facts = survey.modules, uses + declared + weighty, recent, impure
    groups = into_layers(units.all, Evidence(units, *facts).gains(), len(survey.modules))
    groups[:1] = innermost = split_foundation(groups[0], units, *facts)
    evidence = Evidence(units, *facts)
    put_facades_outermost(groups, units, uses)
    handed_on = [_as_judged(use, units, survey) for use in exports]
    ranks = settled_ranks(groups, units, uses, handed_on, commits, survey.findings_from)
    interfaces = [name for name in units.roles if tier_of(name) == INTERFACE]
    entries = entries_for(ranks, survey.tests, survey.test_helpers(), len(groups), interfaces)
    catch_all = _catch_all(entries, survey)
    code = [
        LayerCode(
            modules=[module for module in survey.modules if ranks[module] == rank],
            is_domain=any(word_of(unit) in DOMAIN_NAMES and evidence.tiers[unit] for unit in group),
            is_inner=all(evidence.tiers[unit] <= (SERVICE,) for unit in group),
            takes_the_rest=entries.get(catch_all or "") == rank,
        )
        for rank, group in enumerate(groups)
    ]
    outward = (use for use in uses if ranks[use.importer] < ranks.get(use.target, 0))
    with_type_imports = {ranks[use.importer] for use in outward if survey.has_type_import(use)}
    layer_sizes = [len(layer.modules) for layer in code]
    has_base = len(innermost) > 1
    names = layer_names(groups, evidence, entries, survey.outline.sizes, layer_sizes, has_base)
    # Without a layer, they could not be imported.
    entries |= dict.fromkeys(survey.foreign_tops(), 0)
    layers = []
    for rank, libraries in enumerate(library_keys(code, survey)):
        own = sorted(entry for entry in entries if entries[entry] == rank)
        comment = _explanation(own, catch_all, entries)
        key = Commented("modules", comment) if comment else "modules"
        layer: Table = {"name": names[rank], key: own}
        if rank in with_type_imports:
            layer["allow-type-imports"] = True
        layers.append(layer | libraries)
    tests = sorted(entry for entry in entries if entries[entry] == len(groups))
    layers.append({"name": "tests", "modules": tests})
    return [layer for layer in layers if layer["modules"]]


def _as_judged(use: Use, units: Units, survey: Survey) -> Use:
    """`from shop import Order` imports `shop.Order`, and so leads to the layer of `shop.*`."""
    rest = f"{use.target}.*"
    if rest not in units.all:
        return use
    edges = survey.model.graph.edges_between(use.importer, use.target)
    return use._replace(target=rest) if all(e.member not in ("", "*") for e in edges) else use


def _explanation(own: list[str], catch_all: str | None, entries: dict[str, int]) -> str:
    """Return the comment on a layer's entries, if they need one."""
    shared = sorted((rank, entry) for entry, rank in entries.items() if entry.startswith("*."))
    if shared and shared[0][1] in own:
        return 'A leading "*" is each top-level package that a layer lists.'
    if catch_all not in own:
        return ""
    if shared:
        return "List each new app here. These take all that no other layer names."
    return f'"{catch_all}" takes all that no other layer names.'


def _catch_all(entries: dict[str, int], survey: Survey) -> str | None:
    """Return the entry that takes the main package's modules which no other entry names."""
    main = max(survey.outline.members(""), key=survey.outline.sizes.__getitem__)
    if len({rank for entry, rank in entries.items() if is_within(entry, main)}) < 3:
        return None
    rest = f"{survey.outline.unwrapped(main)}.*"
    return rest if rest in entries else main
