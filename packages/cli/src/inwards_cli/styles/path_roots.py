"""Find the roots that only a trial of the table shows: folders that the code has on `sys.path`."""

from inwards_engine.base.errors import shown_path
from inwards_engine.config.patterns import is_within
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.rules.structure.path_imports import is_in_a_package, path_imports_of


def missed_roots(report: Report) -> list[str]:
    """Return the folders that imports count on, and that nothing needs as a package."""
    model = report.model
    assert model
    files = (file for file in model.files if file.module not in model.config.excluded)
    packages = {one.package for file in files for one in path_imports_of(file, model)}
    free = [p for p in packages if not is_in_a_package(p, model) and not _is_needed(p, model)]
    found = filter(None, map(model.index.find, free))
    return sorted(shown_path(module.folders[0], model.config.folder) for module in found)


def _is_needed(package: str, model: Model) -> bool:
    """Does an import spell a package's name, or climb to it with dots?"""

    def passes_it(edge: Edge) -> bool:
        return not edge.level or edge.package.count(".") + 1 - edge.level <= package.count(".")

    importers = (
        module
        for module, links in model.graph.all_links().items()
        if any(is_within(target, package) for target in links)
    )
    edges = (edge for module in importers for edge in model.graph.edges_from(module))
    return any(is_within(edge.base, package) and passes_it(edge) for edge in edges)
