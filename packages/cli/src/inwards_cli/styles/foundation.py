"""Split the innermost layer of a project whose plug-ins outweigh the code that they build on."""

from collections.abc import Collection

from inwards_cli.styles.evidence import Evidence
from inwards_cli.styles.history import Use
from inwards_cli.styles.ordering import Layers, into_layers
from inwards_cli.styles.units import Units

# So many modules have an order of their own, which counts for nothing below this share of all.
_FEWEST_MODULES = 100
_DWARFED_SHARE = 0.05


def split_foundation(
    group: list[str],
    units: Units,
    modules: list[str],
    uses: list[Use],
    recent: list[Use],
    impure: Collection[str],
) -> Layers:
    """Return one layer or two, going by the imports among its units alone. May add to `units`."""
    # Roles are parts of the plug-ins.
    roles = set(units.roles.values())
    names = [name for name in group if name not in roles]
    own = [module for module in modules if units.of[module] in names]
    if not _FEWEST_MODULES <= len(own) < _DWARFED_SHARE * len(modules):
        return [group]
    names += units.unfold(names)

    def is_inside(use: Use) -> bool:
        return units.nearest(use.importer) in names and units.nearest(use.target) in names

    uses, recent = list(filter(is_inside, uses)), list(filter(is_inside, recent))
    gains = Evidence(units, own, uses, recent, impure).gains()
    gains = {a: {b: gains[a][b] for b in names if b != a} for a in names}
    layers = into_layers({name: units.all[name] for name in names}, gains, len(own), most=2)
    layers[-1] += [name for name in group if name in roles]
    return layers
