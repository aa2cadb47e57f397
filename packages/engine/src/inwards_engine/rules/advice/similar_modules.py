"""INW010's advice: the modules whose names are close to a missing one's."""

from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.spelling import Speller


def advise(finding: Finding, model: Model) -> Finding:
    if finding.subject.startswith(".") or model.shared(Speller).is_spent:
        return finding
    if names := " or ".join(model.kept_answer(_similar, finding.subject)):
        return finding._replace(steps=(f"Did you mean {names}?", *finding.steps))
    return finding


def _similar(model: Model, missing: str) -> list[str]:
    package, part = model.index.first_missing(missing)
    similar = model.shared(Speller).closest(part, model.index.members(package), 3)
    return [f"{package}.{name}".lstrip(".") for name in similar]
