"""Choose the roots under which a project's imports resolve, with its tests among them."""

import os
from collections import Counter

from inwards_cli.styles.bundles import bundles_among
from inwards_cli.styles.package_dirs import guessed_roots, renamed_folders
from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import folders_upward, is_inside
from inwards_engine.base.git import ignored_among
from inwards_engine.base.memo import Memo
from inwards_engine.config.config import Config
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.patterns import is_within, top_of
from inwards_engine.graph.edges import Edge
from inwards_engine.project import Project
from inwards_engine.tree.index import Index
from inwards_engine.tree.standard_library import STANDARD_LIBRARY
from inwards_engine.views import top_packages
from inwards_engine.views.roots import is_tooling

# By the path of a file.
Imports = dict[str, list[Edge]]

_MOST_FILES_READ = 300
# A folder that nothing else points to is a root if this share of the files import from it.
_ROOT_SHARE = 0.1
# So many files that need a folder as a root outweigh one that needs it as a package.
_VOTES_PER_STRAY = 10
_TEST_FOLDERS = ("test", "testing", "tests")


def roots_and_bundles(folder: str) -> tuple[list[str], list[str]]:
    """Return the roots, and the paths of the folders on Python's path that hold libraries."""
    bundles: list[str] = []
    # The many files of a bundle outvote the project's, and those of a smaller bundle.
    while True:
        roots = _resolving_roots(folder, bundles)
        paths = [os.path.normpath(os.path.join(folder, root)) for root in roots]
        found = [path for path in bundles_among(paths, folder) if path not in bundles]
        if not found:
            return roots, bundles
        bundles += found


def _resolving_roots(folder: str, skipped: list[str]) -> list[str]:
    """Start from what the layout and the build config suggest, and let the imports correct it."""
    guessed = [os.path.normpath(os.path.join(folder, root)) for root in guessed_roots(folder)]
    # The imports of a renamed package resolve nowhere, or in its own folders by chance.
    imports = _sampled_imports(folder, [*skipped, *renamed_folders(folder).values()])
    votes = _votes(imports, folder, guessed)
    roots = []
    for root in guessed:
        # As where `src/` looks like a root, but the code says `from src.shop import ...`.
        chosen = Counter(vote for path, vote in votes.items() if is_inside(path, root))
        roots.append(max(folders_upward(root), key=chosen.__getitem__))
    counts = Counter(votes.values())
    found = [root for root in sorted(counts) if counts[root] >= _ROOT_SHARE * len(votes)]
    found = [root for root in found if not _is_package(root, imports, folder, guessed)]
    roots = [root for root in found if root not in roots] + roots
    roots += _imported_projects(imports, folder, roots)
    homes = [home for root in roots if (home := _home_of_tests(root, folder))]
    return [shown_path(root, folder) for root in dict.fromkeys(roots + homes)]


def _sampled_imports(folder: str, skipped: list[str]) -> Imports:
    model = Project(Config.bare(folder, ["."]), cache=False).model()
    files = [file for file in model.files if not any(map(is_tooling, file.module.split(".")))]
    # A folder of stubs describes other code, and so imports by names that are not its own.
    files = [file for file in files if file.path.endswith(".py")]
    files = [file for file in files if not any(is_inside(file.path, other) for other in skipped)]
    files = files[:: len(files) // _MOST_FILES_READ + 1]
    ignored = ignored_among(folder, [file.path for file in files])
    return {file.path: model.graph.edges(file) for file in files if file.path not in ignored}


def _imported_projects(imports: Imports, folder: str, roots: list[str]) -> list[str]:
    """Return the roots of the projects inside a monorepo that the code imports by their names."""
    index = Index(roots)
    named = {top_of(e.base) for edges in imports.values() for e in edges if e.base and not e.level}
    unresolved = {name for name in named if not ((found := index.find(name)) and found.home)}
    above = {home for path in imports for home in folders_upward(path) if is_inside(home, folder)}
    found_roots = []
    for home in sorted(above - {folder}):
        listing = index.listing(home)
        # Inside a package, setup.py is a module like any other.
        has_script = "setup.py" in listing.sources and not listing.has_module("__init__")
        if has_script or CONFIG_NAME in listing.others:
            packages = top_packages(home, guessed_roots(home))
            found_roots += [
                os.path.join(home, packages[p]) for p in unresolved.intersection(packages)
            ]
    return sorted(map(os.path.normpath, found_roots))


def _votes(imports: Imports, folder: str, guessed: list[str]) -> dict[str, str]:
    """For each file, return the folder above it that resolves most of its imports."""
    climbers = Counter(
        top
        for path, edges in imports.items()
        for top in {folders_upward(path)[e.level - 1] for e in edges if e.level and e.base}
    )
    scores = _scores(imports, folder, guessed)

    def votes_without(packages: set[str]) -> dict[str, str]:
        votes = {}
        for path, counts in scores.items():
            if roots := [root for root in counts if counts[root] and root not in packages]:
                votes[path] = max(roots, key=lambda root: (counts[root], root in guessed))
        return votes

    voters = Counter(votes_without(set()).values())
    # A folder that relative imports climb to is a package, unless they are strays.
    packages = {one for one in climbers if voters[one] < _VOTES_PER_STRAY * climbers[one]}
    return votes_without(packages.difference(guessed))


def _scores(imports: Imports, folder: str, guessed: list[str]) -> dict[str, dict[str, int]]:
    """For each file, return how well each folder above it resolves its imports."""
    indexes = Memo(lambda root: Index([root]))
    expected = Index(guessed)
    scores = {}
    for path, edges in imports.items():
        absolute = [edge for edge in edges if edge.base and not (edge.level or edge.loader)]
        absolute = [edge for edge in absolute if top_of(edge.base) not in STANDARD_LIBRARY]
        counts = {}
        for root in folders_upward(path):
            if is_inside(root, folder):
                index = indexes[root]
                is_package = root not in guessed and index.listing(root).has_module("__init__")
                visible = (e for e in absolute if not _is_hidden(top_of(e.base), index, expected))
                resolved = {e.base for e in visible if _resolves(e, index, path, is_package)}
                # A long name seldom resolves by chance, as `grpc` does inside `acme/grpc/`.
                counts[root] = sum(base.count(".") + 1 for base in resolved)
        scores[path] = counts
    return scores


def _is_hidden(top: str, index: Index, expected: Index) -> bool:
    """A bare `yaml/` of Cython sources yields to the package `lib/yaml/`, as it does in Python."""
    found, other = index.find(top), expected.find(top)
    return bool(found and not found.home and other and other.home)


def _is_package(root: str, imports: Imports, folder: str, guessed: list[str]) -> bool:
    """Does a folder only look like a root, since a member of it is named like a library?"""
    index = Index([root])
    edges = (edge for path, own in imports.items() if is_inside(path, root) for edge in own)
    named = {edge.base for edge in edges if edge.base and not edge.level}
    if index.listing(root).has_module("__init__") and os.path.basename(root) in map(top_of, named):
        return True
    # So is `src/acme/tracing/`, with no `__init__.py`, if its code imports `acme.tracing.grpc`.
    for above in (one for one in guessed if one != root and is_inside(root, one)):
        name = os.path.relpath(root, above).replace(os.sep, ".")
        if (above != folder or "." in name) and any(is_within(one, name) for one in named):
            return True
    # As a root, the folder above `acme/sqlalchemy/` lacks most modules that are asked of it.
    tops = {top for top in map(top_of, named) if (found := index.find(top)) and found.home}
    is_found = Counter(bool(index.find(name)) for name in named if top_of(name) in tops)
    return is_found[False] > is_found[True]


def _resolves(edge: Edge, index: Index, importer: str, is_package: bool) -> bool:
    """A library may share its name with a module, as in `shop/celery.py`, or with a bare folder."""
    found = index.find(edge.base)
    if found and "." not in edge.base and (is_package or not found.home):
        found = index.find(edge.name) if edge.member else None
    return bool(found) and all(file.path != importer for file in index.files_of(edge.base))


def _home_of_tests(root: str, folder: str) -> str | None:
    """Return the folder above a root that holds its tests: its own project's, or the outermost."""
    above = [home for home in folders_upward(root) if is_inside(home, folder)]
    # The tests in a package are a part of it. As a root, it would lose its name.
    above = [h for h in above if h == root or not Index([h]).listing(h).has_module("__init__")]
    own = next((home for home in above if os.path.isfile(os.path.join(home, CONFIG_NAME))), folder)
    for home in (*(home for home in above if is_inside(home, own)), folder):
        if any(name.lower() in _TEST_FOLDERS for name in Index([home]).members("")):
            return home
    return None
