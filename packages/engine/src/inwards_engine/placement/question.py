"""Hold a description and some imports against the modules of a project."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nsmallest

from inwards_engine.config.patterns import last_of, parent_of
from inwards_engine.placement.neighbours import STEM, WORD, FeatureIndex, import_features, source_of
from inwards_engine.placement.words import Description, singular, spelling
from inwards_engine.tree.index import Index

# "auth" mentions `authentication`, and "repository" `repos`.
_SHORTEST_PREFIX = 4
_VOTE_POWER = 3
# So many of the largest packages are weighed, whether or not anything points to them.
_LARGEST_PACKAGES = 20
_NEAREST = 5


class Question:
    def __init__(
        self, known: FeatureIndex, index: Index, description: Description, imports: Sequence[str]
    ) -> None:
        self.known = known
        words = [singular(word) for word in description.keywords]
        self._long_words = tuple(word for word in words if len(word) >= _SHORTEST_PREFIX)
        self._mentions = {*words, *map(str.__add__, words, words[1:])} | {
            word[:end] for word in self._long_words for end in range(_SHORTEST_PREFIX, len(word))
        }
        role = description.role()
        self.usual_names = set(role.layer_names.split()) if role else set()
        self.endings = description.endings
        # The packages that have a file named by the description's last words.
        self.packages_with_name = {
            file.package
            for name, files in known.files_named.items()
            if spelling(name) in self.endings
            for file in files
        }
        self.imports = sorted({_module_of(name, index) for name in imports})
        # The imported modules of the project, each with its `source_of`.
        self.sources = {
            module: source
            for module in self.imports
            if (source := source_of(module, index)) is not None
        }
        features = {feature for name in self.imports for feature in import_features(name, index)}
        features.update(WORD + word for word in words)
        # What a thing is tends to come last, and so does the word that its file is named by.
        features |= known.files_with.keys() & {STEM + word for word in words[-2:]}
        self.features = sorted(features)
        self.neighbours = known.nearest(features)
        total = sum(one.likeness**_VOTE_POWER for one in self.neighbours)
        # Each neighbour's share of the say.
        self.votes = {one.file: one.likeness**_VOTE_POWER / total for one in self.neighbours}
        self.analogies = self._find_analogies()

    def mentions(self, word: str) -> bool:
        return word in self._mentions or word.startswith(self._long_words)

    def packages(self) -> list[str]:
        """Return the packages that are worth weighing."""
        packages = self.known.packages
        found = {file.package for file in self.votes} | self.analogies.keys()
        found.update(self.sources.values(), map(parent_of, self.sources.values()))
        for word, named in self.known.packages_by_word.items():
            if word in self.usual_names or self.mentions(word):
                found |= packages.keys() & named
        # If the neighbours are in `orders.api` and the code imports from `carts`, try `carts.api`.
        names = {last_of(one.file.package) for one in self.neighbours[:_NEAREST]}
        found |= {f"{package}.{name}" for package in found for name in names}
        found.update(nsmallest(_LARGEST_PACKAGES, packages, key=lambda p: (-len(packages[p]), p)))
        return sorted(found & packages.keys())

    def _find_analogies(self) -> dict[str, float]:
        """Where a neighbour's import differs from ours in one part, swap that in its package."""
        ours: defaultdict[str, set[str]] = defaultdict(set)
        for module in self.sources:
            for pattern, part in _with_one_blank(module):
                ours[pattern].add(part)
        analogies: defaultdict[str, float] = defaultdict(float)
        for file, vote in self.votes.items():
            parts = file.package.split(".")
            swapped = {
                ".".join(our_part if part == their_part else part for part in parts)
                for module in self.known.imports_of(file)
                for pattern, their_part in _with_one_blank(module)
                if their_part in parts
                for our_part in ours.get(pattern, set()) - {their_part}
            }
            packages = self.known.packages.keys() & swapped
            for package in packages:
                analogies[package] += vote / len(packages)
        return analogies


def _with_one_blank(module: str) -> list[tuple[str, str]]:
    """Return `*.b` with `a`, and `a.*` with `b`, for `a.b`."""
    parts = module.split(".")
    return [(".".join([*parts[:i], "*", *parts[i + 1 :]]), part) for i, part in enumerate(parts)]


def _module_of(name: str, index: Index) -> str:
    """Drop the class from the end of a dotted name."""
    is_class = "." in name and last_of(name)[0].isupper() and not index.find(name)
    return parent_of(name) if is_class else name
