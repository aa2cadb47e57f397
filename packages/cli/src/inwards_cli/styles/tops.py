"""Choose the top-level packages and modules that make up the product."""

from collections import Counter
from collections.abc import Collection, Mapping

from inwards_cli.styles.scaffolding import project_name
from inwards_cli.styles.vocabulary import ENTRY, tier_of
from inwards_engine.config.patterns import is_test, top_of
from inwards_engine.graph.graph import Links
from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.import_names import known_libraries
from inwards_engine.views.roots import is_tooling


def main_tops(links: Mapping[str, Links], root_of: Mapping[str, str], model: Model) -> list[str]:
    """Return the packages that ship, and the top-level modules that start them."""
    sizes = Counter(map(top_of, links))
    tops = [top for top in sorted(sizes) if top.isidentifier()]
    # A library may well be called `alembic` or `tools`.
    named = [top for top in tops if not is_tooling(top)]
    named = named or [top for top in tops if sizes[top] > 1]
    found = {top: module for top in named if not is_test(top) and (module := model.index.find(top))}
    loose = [top for top, module in found.items() if not module.folders]
    regular = [top for top, module in found.items() if module.folders and module.home]
    # An `__init__.py` alone that imports nothing only keeps a folder in git.
    regular = [top for top in regular if sizes[top] > 1 or links.get(top)] or regular
    bare = [top for top, module in found.items() if not module.home]
    folder = model.config.folder
    other_roots = {folder, *(root_of[top] for top in regular)}
    largest = max((sizes[top] for top in regular), default=0)
    used_inside, libraries = _uses_of_bare(bare, links, sizes)
    # A bare folder beside a package is more often `docker/` or `deploy/` than a namespace.
    packages = regular + [
        top
        for top in bare
        if top not in libraries or sizes[top] == max(map(sizes.__getitem__, found))
        if sizes[top] > largest or root_of[top] not in other_roots or top in used_inside
    ]
    # What lies beside the package that a project is named after only serves it, except in `src/`.
    name = project_name(folder)
    if name in packages and root_of[name] == folder:
        rivals = [top for top in packages if top != name and root_of[top] == folder]
        if 2 * sum(sizes[top] for top in rivals) < sizes[name]:
            packages = [top for top in packages if top not in rivals]
    starters = [top for top in loose if tier_of(top) == ENTRY or top == "app"]
    return sorted(packages + (starters if packages else loose))


def _uses_of_bare(
    bare: Collection[str], links: Mapping[str, Links], sizes: Counter[str]
) -> tuple[set[str], set[str]]:
    """Return the folders that import their own modules, and those whose name means a library."""
    inner: Counter[str] = Counter()
    named, reached = set(), set()
    for module, targets in links.items():
        for target in targets:
            named.add(top_of(target))
            if target in links:
                reached.add(top_of(target))
                inner[top_of(target)] += top_of(target) == top_of(module)
    libraries = (named - reached) | (named & known_libraries())
    return {top for top in bare if inner[top] >= max(3, sizes[top] / 2)}, libraries
