"""INW102: a `from` import names something that its module does not have.

A warm check has the answers, so the search is imported only where it is needed.
"""

from collections.abc import Iterator

from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File


def check(model: Model) -> Iterator[Finding]:
    found = model.per_file(unmet_imports, model.checked)
    unmet = [(file, edges) for file, edges in zip(model.checked, found, strict=True) if edges]

    def work() -> list[Finding]:
        from inwards_engine.rules.imports.missing_names import findings_in

        return [finding for file, edges in unmet for finding in findings_in(file, edges, model)]

    if unmet:
        yield from model.kept_while(__name__, unmet, work) if model.named is None else work()


def unmet_imports(file: File, model: Model) -> list[Edge]:
    from inwards_engine.rules.imports.missing_names import unmet_in

    return unmet_in(file, model) if model.config.rules["INW102"].reports_in(file.module) else []


def advise(finding: Finding, model: Model) -> Finding:
    hints = model.kept_answer(_hints, finding.imported, finding.module)
    return finding._replace(steps=(*hints, *finding.steps))


def _hints(model: Model, imported: str, importer: str) -> list[str]:
    from inwards_engine.rules.imports.missing_names import hints_for

    return hints_for(imported, importer, model)
