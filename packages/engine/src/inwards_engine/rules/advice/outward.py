"""The advice of INW001, INW005 and INW011. A warm check finds it in the cache."""

from inwards_engine.config.patterns import parent_of
from inwards_engine.graph.model import Model
from inwards_engine.rules.advice.steps import USE_A_PROTOCOL
from inwards_engine.rules.finding import Finding

# For a longer report, no code is parsed: it is surveyed, or baselined, rather than worked through.
_SHORT_REPORT = 60


def advise(finding: Finding, model: Model) -> Finding:
    owners = model.config.layers.owners
    match = owners.match(finding.module)
    if match is None or not finding.imported:
        return finding
    # Importers in one part of a layer share their advice. A catch-all entry names no such part.
    home = match.prefix
    if finding.module != home and owners.may_differ_below(home):
        package = parent_of(finding.module)
        home = package if model.config.layers.of(package) is match.value else finding.module
    is_library, closely = finding.code == "INW005", model.advised <= _SHORT_REPORT
    steps = model.kept_answer(_tailored, home, finding.imported, finding.steps, is_library, closely)
    return finding._replace(steps=steps)


def _tailored(
    model: Model, home: str, imported: str, steps: tuple[str, ...], is_library: bool, closely: bool
) -> tuple[str, ...]:
    from inwards_engine.rules.advice import tailoring

    layer = model.config.layers.of(home)
    assert layer
    first: list[str] = []
    if is_library:
        inversion = tailoring.for_library(layer, home, imported, model)
    else:
        first, inversion = tailoring.for_outer_code(layer, home, imported, closely, model)
    rest = (new for step in steps for new in (inversion if step == USE_A_PROTOCOL else [step]))
    return (*first, *rest)
