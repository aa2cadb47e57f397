"""Find the modules that are most like code that is not written yet.

A *feature* is a word of a module's names, or something that it imports. Likeness is the cosine
of two sets of features, in which a feature weighs more the fewer modules have it.
"""

from collections.abc import Iterable, Iterator, Set
from heapq import nlargest
from math import log, sqrt
from typing import NamedTuple
from weakref import WeakKeyDictionary

from inwards_engine.config.config import Config
from inwards_engine.config.patterns import is_test, is_within, last_of, lineage, parent_of
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import reachable
from inwards_engine.placement.words import is_name, keywords_of
from inwards_engine.project import Project
from inwards_engine.rules.imports.cycle_graphs import ModuleGraph
from inwards_engine.tree.index import File, Index
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

# A feature starts with its kind. `STEM` is a word of the file's name.
WORD, STEM, LIBRARY = "w:", "s:", "l:"
# An import of the project gives the module, the package that it is taken from, and the last parts
# of both, so that `billing.models` is like `orders.models`.
IMPORT, SOURCE, IMPORTED_NAME = "i:", "p:", "n:"
# Later names are mostly helpers, which say little of what the module is.
_NAMES_READ = 6
_LOGGERS = ("log", "logger")
_MOST_NEIGHBOURS = 15
_MOST_COMPARED = 60
_COMMON = 500
# Looking at every file of a larger project would be most of a call, so calls take turns.
_FILES_PER_CALL = 400
_NOT_OWN_CODE = frozenset({"migrations", "alembic", "_vendor", "vendor", "vendored"})
_BESIDE_THE_PRODUCT = ("docs", "doc", "examples", "benchmarks")


class Neighbour(NamedTuple):
    file: File
    likeness: float
    shared: frozenset[str]


def stem_of(file: File) -> str:
    return "__init__" if file.is_package else last_of(file.module)


def source_of(module: str, index: Index) -> str | None:
    """Return the package that an import takes code from, or None for a library."""
    found = index.nearest(module)
    if found is None:
        return None
    return found.name if found.folders else parent_of(found.name)


def import_features(module: str, index: Index) -> list[str]:
    top, _, inside = module.partition(".")
    source = source_of(module, index)
    if source is None:
        return [] if top in STANDARD_LIBRARY else [LIBRARY + module, LIBRARY + top]
    names = [IMPORTED_NAME + last_of(name) for name in (module, source) if inside]
    return [IMPORT + module, SOURCE + source, *names]


def read_features(file: File, model: Model) -> str:
    """Return a file's features between spaces, which the cache loads faster than a set."""
    defined = model.facts.of(file).names.split()
    public = [name for name in defined if name[0].isalpha() and not name.isupper()]
    names = [name for name in public if name not in _LOGGERS][:_NAMES_READ]
    stem = last_of(file.module)
    features = {WORD + word for name in (stem, *names) for word in keywords_of(name)}
    features.update(STEM + word for word in keywords_of(stem) if not file.is_package)
    imported = {m for asked in model.graph.requests(file) for m in (asked.base, *asked.modules)}
    for module in filter(None, imported):
        # A re-export does not show what the code of a package depends on.
        if file.is_package and is_within(module, file.package):
            features.add(IMPORT + module)
        else:
            features.update(import_features(module, model.index))
    return " ".join(sorted(features))


class FeatureIndex:
    """The features of a project's modules, and the modules that have each feature."""

    def __init__(self) -> None:
        self._features: dict[File, str] = {}
        self.files_with: dict[str, set[File]] = {}
        # The files directly in each package.
        self.packages: dict[str, set[File]] = {}
        # By `stem_of`.
        self.files_named: dict[str, set[File]] = {}
        # The files in each package or below it, and those in the packages of each last name.
        self.files_within: dict[str, set[File]] = {}
        self.files_in_namesakes: dict[str, set[File]] = {}
        # The packages that were ever seen, by each word of their last name.
        self.packages_by_word: dict[str, set[str]] = {}
        # The last names of the packages that were ever seen in each package.
        self._subpackages: dict[str, set[str]] = {}
        # How many sources all files have together, and how many of those are their own package.
        self._sources = self._own_sources = 0
        # By module, what it imports as it runs. None until that is asked, after each of its turns.
        self._running: dict[str, list[str] | None] = {}
        self._examples: list[File] = []
        self._layout: object = None
        self._calls = 0

    def update(self, model: Model) -> None:
        """Look for edits in the files whose turn it is, and follow added and removed files."""
        self._calls += 1
        turns = len(self._examples) // _FILES_PER_CALL + 1
        if turns > 1:
            # This also looks at every folder, which makes the count of their changes current.
            self.read(self._examples[self._calls % turns :: turns], model)
        if turns == 1 or self._layout != _layout_of(model):
            self._examples = [file for file in model.files if _is_example(file, model.config)]
            for file in self._features.keys() - set(self._examples):
                self.remove(file)
            self.read([f for f in self._examples if turns == 1 or f not in self._features], model)
            self._layout = _layout_of(model)

    def read(self, files: list[File], model: Model) -> bool:
        """Bring some files' features up to date, and tell whether any had changed."""
        read = zip(files, model.per_file(read_features, files), strict=True)
        changed = [(file, new) for file, new in read if new != self._features.get(file)]
        for file, features in changed:
            if file in self._features:
                self.remove(file)
            self._features[file] = features
            for feature in features.split():
                self.files_with.setdefault(feature, set()).add(file)
            for groups, key in self._groups_of(file):
                groups.setdefault(key, set()).add(file)
            for word in keywords_of(last_of(file.package)):
                self.packages_by_word.setdefault(word, set()).add(file.package)
            for package in lineage(file.package):
                self._subpackages.setdefault(parent_of(package), set()).add(last_of(package))
            self._count_sources(file, 1)
        self._running.update((file.module, None) for file in files)
        return bool(changed)

    def remove(self, file: File) -> None:
        self._count_sources(file, -1)
        self._running.pop(file.module, None)
        for feature in self._features.pop(file).split():
            _discard(self.files_with, feature, file)
        for groups, key in self._groups_of(file):
            _discard(groups, key, file)

    def _groups_of(self, file: File) -> Iterator[tuple[dict[str, set[File]], str]]:
        yield self.packages, file.package
        yield self.files_named, stem_of(file)
        yield self.files_in_namesakes, last_of(file.package)
        for package in lineage(file.package):
            yield self.files_within, package

    def _count_sources(self, file: File, sign: int) -> None:
        self._sources += sign * self.source_count(file)
        self._own_sources += sign * (f"{SOURCE}{file.package} " in self._features[file] + " ")

    def source_count(self, file: File) -> int:
        return self._features[file].count(SOURCE)

    @property
    def locality(self) -> float:
        """The share of the project's imports that stay within a package."""
        return self._own_sources / (self._sources + 1)

    def count(self, feature: str, files: Set[File]) -> int:
        """Return how many of some files have a feature."""
        holders = self.files_with.get(feature)
        return len(holders & files) if holders else 0

    def imports_of(self, file: File) -> list[str]:
        features = self._features[file].split()
        return [feature.removeprefix(IMPORT) for feature in features if feature.startswith(IMPORT)]

    def reached_from(self, modules: Iterable[str], model: Model) -> set[str]:
        """Return the modules that some others lead to by imports that run, and those others."""
        graph = ModuleGraph(model)

        def successors(module: str) -> list[str]:
            if (found := self._running.get(module)) is None:
                found = graph.successors(module)
                if module in self._running:
                    self._running[module] = found
            return found

        return reachable(modules, successors)

    def members(self, package: str) -> set[str]:
        """Return the last names of the modules and packages directly in a package."""
        stems = {last_of(file.module) for file in self.packages[package] if not file.is_package}
        inner = self._subpackages.get(package, ())
        return stems.union(name for name in inner if f"{package}.{name}" in self.files_within)

    def __len__(self) -> int:
        return len(self._features)

    def rarity(self, feature: str) -> float:
        """Return 1 for a feature of one module at most, falling towards 0 for one that all have."""
        total = len(self._features) + 2
        return log(total / (len(self.files_with.get(feature, ())) or 1)) / log(total)

    def nearest(self, features: Iterable[str]) -> list[Neighbour]:
        """Return the modules that share features with some code, the most alike first."""
        weights = {feature: self.rarity(feature) ** 2 for feature in sorted(features)}
        overlaps: dict[File, float] = {}
        for feature in sorted(weights, key=lambda feature: -weights[feature]):
            holders = self.files_with.get(feature, set())
            # In a large project, a common feature only sorts the modules that rarer ones found.
            if len(holders) > _COMMON and len(overlaps) >= _MOST_COMPARED:
                holders = holders.intersection(overlaps)
            for file in holders:
                overlaps[file] = overlaps.get(file, 0) + weights[feature]
        length = sqrt(sum(weights.values()))
        found = []
        for overlap, file in nlargest(_MOST_COMPARED, ((o, f) for f, o in overlaps.items())):
            own = self._features[file].split()
            # The 1 keeps a nearly empty module from being like all that share its one word.
            likeness = (
                overlap / length / sqrt(1 + sum(self.rarity(feature) ** 2 for feature in own))
            )
            found.append(Neighbour(file, likeness, frozenset(weights.keys() & own)))
        return sorted(found, key=lambda one: (-one.likeness, one.file))[:_MOST_NEIGHBOURS]


_INDEXES: WeakKeyDictionary[Project, FeatureIndex] = WeakKeyDictionary()


def feature_index(project: Project, model: Model) -> FeatureIndex:
    """Return a project's index, which is kept for as long as the project."""
    index = _INDEXES.setdefault(project, FeatureIndex())
    index.update(model)
    return index


def _layout_of(model: Model) -> object:
    """Return what differs once the config is edited, or a file is added or removed."""
    return model.config, model.facts.cache.listings.changes


def _is_example(file: File, config: Config) -> bool:
    """Does a file show where the project's own code goes?"""
    parts = file.module.split(".")
    if is_test(file.module) or file.module in config.excluded:
        return False
    is_product = _NOT_OWN_CODE.isdisjoint(parts) and parts[0] not in _BESIDE_THE_PRODUCT
    return is_product and bool(file.package) and all(map(is_name, parts))


def _discard(groups: dict[str, set[File]], key: str, file: File) -> None:
    groups[key].remove(file)
    if not groups[key]:
        del groups[key]
