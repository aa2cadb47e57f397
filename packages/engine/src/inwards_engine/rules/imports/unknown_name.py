"""INW102: a `from` import names something that its module does not have."""

from collections.abc import Iterator

from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File


def check(model: Model) -> Iterator[Finding]:
    files, switch = model.checked, model.config.rules["INW102"]
    for file, unmet in zip(files, model.per_file(unmet_imports, files), strict=True):
        if unmet and switch.reports_in(file.module):
            from inwards_engine.rules.imports.missing_names import findings_in

            yield from findings_in(file, unmet, model)


def unmet_imports(file: File, model: Model) -> list[Edge]:
    # A warm check has the answer, and need not import the search.
    from inwards_engine.rules.imports.missing_names import unmet_in

    return unmet_in(file, model)
