"""Does a module of the project exist, though it has no file under the roots?"""

import os

from inwards_engine.base.files import folders_upward
from inwards_engine.config.discovery import workspace_members
from inwards_engine.config.patterns import is_within, lineage
from inwards_engine.facts.store import OUTSIDE
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.tree.environments import site_packages
from inwards_engine.tree.index import File, Index

PRESENT, MISSING, ELSEWHERE = "present", "missing", "in another distribution"


def presence_of(edge: Edge, model: Model) -> str:
    """Judge an import that leads into the project, or into a layer."""
    index = model.index
    if module := index.find(edge.base):
        # `from namespace import x` names a module, since a namespace holds nothing else.
        if module.home or edge.name == edge.base or index.find(edge.name):
            return PRESENT
        return ELSEWHERE if _is_elsewhere(edge.name, model) else PRESENT
    # No name leads to a folder like `v1.2`, so nothing can be said of its relative imports.
    if edge.level and not index.find(edge.package):
        return PRESENT
    return presence_without_file(edge.base, model)


def presence_without_file(name: str, model: Model) -> str:
    nearest = model.index.nearest(name)
    # An extension module may register submodules as it loads.
    if any(map(model.is_generated, lineage(name))) or model.index.is_compiled(nearest):
        return PRESENT
    if _is_elsewhere(name, model):
        return ELSEWHERE
    from inwards_engine.graph.exports.registration import is_made_at_run_time

    return PRESENT if nearest and is_made_at_run_time(name, nearest, model) else MISSING


def is_expected_to_fail(edge: Edge, file: File, model: Model) -> bool:
    """Does the import of a missing module catch the error, or stand behind a `find_spec` for it?"""
    from inwards_engine.graph.exports.guards import expects_no_module

    probes = (load for load in model.graph.load_edges(file) if load.loader.endswith("find_spec"))
    asked = (probe.base for probe in probes if not model.index.find(probe.base))
    if edge.statement.column > 1 and any(is_within(edge.name, name) for name in asked):
        return True
    return model.facts.from_text(expects_no_module, file, f"{edge.span.line}:{edge.span.column}")


def may_mean_a_neighbour(edge: Edge, index: Index) -> bool:
    """A script, or a test outside any package, finds the modules beside it first."""
    top = edge.base.partition(".")[0]
    if edge.level or not edge.package or edge.package.partition(".")[0] == top:
        return False
    beside = index.listing(folder := start_folder(edge.span.path, index))
    return folder not in index.roots and (beside.has_module(top) or top in beside.folders)


def start_folder(path: str, index: Index) -> str:
    """Return the folder above a file's outermost package, which pytest puts on the path."""
    folder = os.path.dirname(path)
    while index.listing(folder).has_module("__init__") and folder not in index.roots:
        folder = os.path.dirname(folder)
    return folder


def is_open_namespace(package: str, model: Model) -> bool:
    """Can others add to a folder? Not if an `__init__.py` above it leaves `__path__` as it is."""
    regular = [m.name for m in map(model.index.find, lineage(package)) if m and m.home]
    if not regular or package in regular:
        return not regular
    from inwards_engine.graph.exports.registration import extends_path

    return all(extends_path(name, model) for name in regular)


def _is_elsewhere(name: str, model: Model) -> bool:
    """Is a missing module in a namespace package that other distributions add to?"""
    nearest = model.index.nearest(name)
    if nearest is None or not is_open_namespace(nearest.name, model):
        return False
    if nearest.name in model.config.namespace_packages:
        return True
    model.facts.reads.add(OUTSIDE)
    return model.shared(_other_distributions).find(name) is not None


def _other_distributions(model: Model) -> Index:
    """Index the other workspace members, and the project's virtual environment."""
    homes, roots = [model.config.folder], []
    for folder in folders_upward(model.config.folder):
        if (members := workspace_members(folder)) is not None:
            homes.append(folder)
            roots = [src if os.path.isdir(src := os.path.join(m, "src")) else m for m in members]
            break
    roots += site_packages(homes)
    return Index([root for root in roots if root not in model.config.roots])
