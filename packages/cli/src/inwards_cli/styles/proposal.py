"""Put together the table for code that exists."""

from inwards_cli.pyproject import Commented
from inwards_cli.styles.absent import Absent
from inwards_cli.styles.dependencies import Workspace, frozen_contract
from inwards_cli.styles.inference import inferred_layers
from inwards_cli.styles.presets import Table, new_table
from inwards_cli.styles.survey import Survey
from inwards_engine.config.patterns import last_of, lineage
from inwards_engine.graph.searches import cyclic_groups
from inwards_hooks.wiring.init import IGNORED

# Where this many modules lie on cycles, more will join them in the course of ordinary work.
_LARGE_TANGLE = 8


def proposed_table(survey: Survey, is_frozen: bool = False) -> Table:
    if is_frozen:
        layers, contracts = [], [frozen_contract(survey)]
    else:
        workspace = Workspace(survey)
        layers = inferred_layers(survey, workspace.declared_uses())
        contracts = workspace.contracts()
    placed = {entry for layer in layers for entry in layer["modules"]}
    others = [f"/{top}" for top in survey.others if top not in (*IGNORED, *placed)]
    table = new_table(
        survey.roots[0] if len(survey.roots) == 1 else survey.roots,
        layers,
        ignore=IGNORED + others if layers else [],
        exclude=_exclusions(survey),
        contracts=contracts,
    )
    absent = Absent(survey)
    table["namespace-packages"] = absent.namespaces
    if absent.expected:
        defaults = survey.model.config.generated.texts
        table["generated"] = [
            *defaults,
            *(Commented(f"/{m}", why) for m, why in absent.expected.items()),
        ]
    comments = {
        "exclude": "Code that draws no finding: migrations, vendored code, templates or samples.",
        "generated": "Modules that may be absent. Take out any that is missing by mistake.",
        "namespace-packages": "Other distributions add modules to these.",
    }
    if (size := _tangled_modules(survey)) >= _LARGE_TANGLE:
        table["cycles"] = ["failing"]
        comments["cycles"] = (
            f"{size:,} modules already lie on cycles, so only the cycles that raise ImportError "
            'count. "modules" would count all.'
        )
    return {
        Commented(key, comments[key]) if key in comments else key: value
        for key, value in table.items()
        if value
    }


def _exclusions(survey: Survey) -> list[str]:
    """Write a bare name, such as `migrations`, unless code that is checked has that name too."""
    checked = {
        last_of(name) for module in (*survey.modules, *survey.tests) for name in lineage(module)
    }
    patterns = set()
    for package in survey.excluded:
        last = last_of(package)
        is_plain = last not in checked and (last == "migrations" or "vendor" in last)
        patterns.add("*{{*" if "{{" in last else last if is_plain else f"/{package}")
    return sorted(patterns)


def _tangled_modules(survey: Survey) -> int:
    needs: dict[str, list[str]] = {}
    for use in survey.uses:
        if not use.is_type_only:
            needs.setdefault(use.importer, []).append(use.target)
    return sum(map(len, cyclic_groups(needs, lambda module: needs.get(module, ()))))
