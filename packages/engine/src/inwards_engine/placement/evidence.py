"""Measure what speaks for and against putting new code in a package.

It rests on the code that exists. That some module imports one that is missing is no evidence.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from math import log, sqrt

from inwards_engine.config.patterns import is_within, last_of, lineage, parent_of
from inwards_engine.placement.neighbours import IMPORT, IMPORTED_NAME, LIBRARY, SOURCE, WORD
from inwards_engine.placement.question import Question
from inwards_engine.placement.words import keywords_of, spelling
from inwards_engine.tree.index import File

# A measure's name, and its value. Most run from 0 to 1.
Measures = Iterator[tuple[str, float]]

_KINDS = {"word": WORD, "import": IMPORT, "library": LIBRARY, "imported_name": IMPORTED_NAME}
_CATCH_ALLS = frozenset("common core helper kit lib seedwork shared util".split())
# What is usual round a package counts as much as so many modules in it.
_PRIOR_MODULES = 3
_MOST_PEERS = 20


class Evidence:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._known = known = question.known
        self._rarity = {f: known.rarity(f) for f in question.features if f in known.files_with}
        self._sources = sorted(set(question.sources.values()))
        self._imported_words = {word for name in question.sources for word in keywords_of(name)}
        near = {file.package for file in question.votes}
        self._peers = sorted(question.packages_with_name, key=lambda p: (p not in near, p))
        self._members = cache(known.members)
        # Many of the packages have the same parent or the same name.
        self._counts_within = cache(lambda name: self._counts(known.files_within.get(name, set())))
        self._counts_in_namesakes = cache(lambda name: self._counts(known.files_in_namesakes[name]))

    def of(self, package: str) -> dict[str, float]:
        parts = (
            self._neighbours,
            self._file_names,
            self._features,
            self._package_name,
            self._imports,
            self._circumstances,
        )
        return {name: value for part in parts for name, value in part(package)}

    def _neighbours(self, package: str) -> Measures:
        """Where are the most similar modules?"""
        name, parent = last_of(package), parent_of(package)
        votes = self._question.votes
        others = [file for file in votes if file.package != package]

        def share(counts: Callable[[File], bool]) -> float:
            return sqrt(sum(votes[file] for file in others if counts(file)))

        yield "neighbours_here", sqrt(sum(votes[f] for f in votes if f.package == package))
        yield "neighbours_below", share(lambda file: file.package.startswith(package + "."))
        yield "neighbours_beside", share(lambda file: parent_of(file.package) == parent)
        yield "neighbours_in_namesakes", share(lambda file: last_of(file.package) == name)
        yield "analogy", sqrt(self._question.analogies.get(package, 0))
        members = self._members(package)
        yield "has_neighbours_name", share(lambda file: last_of(file.module) in members)
        lacking = (file for file in others if last_of(file.module) not in members)
        alike = sum(votes[file] * self._overlap(package, file.package) for file in lacking)
        yield "lacks_neighbours_name", alike

    def _file_names(self, package: str) -> Measures:
        """Does it have the file that the description names, or do packages like it?"""
        has_name = package in self._question.packages_with_name
        yield "has_described_file", has_name
        overlaps = (self._overlap(package, peer) for peer in self._peers[:_MOST_PEERS])
        yield "lacks_described_file", 0 if has_name else max(overlaps, default=0)
        yield "packages_with_described_file", log(1 + len(self._peers))

    def _overlap(self, package: str, other: str) -> float:
        """How far do two packages have members of the same names?"""
        own, theirs = self._members(package), self._members(other)
        shared = len(own & theirs)
        return shared / (len(own) + len(theirs) - shared or 1)

    def _features(self, package: str) -> Measures:
        """Do its modules have the code's words and imports?"""
        known, rarity = self._known, self._rarity
        files = known.packages[package]
        here = self._counts(files)
        lifts = self._lifts(package, here)
        for name, kind in _KINDS.items():
            asked = [feature for feature in rarity if feature.startswith(kind)]
            held = [feature for feature in asked if here[feature]]
            own = (here[f] / (len(known.files_with[f]) + 1) for f in held)
            yield f"own_{name}", max(own, default=0)
            usual = (rarity[f] * here[f] / (len(files) + 1) for f in held)
            yield f"usual_{name}", max(usual, default=0)
            yield f"{name}_lift", sum(lifts[f] for f in asked) / sqrt(len(asked) or 1)

    def _counts(self, files: set[File]) -> dict[str, int]:
        return {feature: self._known.count(feature, files) for feature in self._rarity}

    def _lifts(self, package: str, here: dict[str, int]) -> dict[str, float]:
        """Return the logarithm of how much more usual each feature is here than in the project.

        A small package is taken to be like its parent, and like the others of its name.
        """
        known, name, parent = self._known, last_of(package), parent_of(package)
        size = len(known.packages[package])
        within, within_size = self._counts_within(parent), len(known.files_within.get(parent, ()))
        named, named_size = self._counts_in_namesakes(name), len(known.files_in_namesakes[name])
        lifts = {}
        for feature, count in here.items():
            everywhere = len(known.files_with[feature]) / len(known)
            around = _smoothed(within[feature], within_size, everywhere)
            in_namesakes = _smoothed(named[feature] - count, named_size - size, everywhere)
            expected = (everywhere + around + in_namesakes) / 3
            lifts[feature] = log(_smoothed(count, size, expected) / everywhere)
        return lifts

    def _package_name(self, package: str) -> Measures:
        """Does the description mention it, or a package above it?"""
        known, question = self._known, self._question
        name = keywords_of(last_of(package))
        above = keywords_of(parent_of(package).partition(".")[2]) - name

        def mentioned(words: Iterable[str]) -> float:
            return sum(known.rarity(WORD + w) for w in sorted(words) if question.mentions(w))

        yield "name_mentioned", mentioned(name)
        yield "parent_mentioned", mentioned(above)
        yield "name_is_last_words", spelling(last_of(package)) in question.endings
        yield "name_unexplained", not all(map(question.mentions, name - self._imported_words))
        # If every module of `orders` says "order", code that does not is no part of it.
        modules = {file for file in known.packages[package] if not file.is_package}
        saying = (known.count(WORD + w, modules) for w in name | above if not question.mentions(w))
        yield "name_expected", max(saying, default=0) / (len(modules) + 1)
        yield "name_fits_role", not question.usual_names.isdisjoint(name | above)
        yield "name_is_catch_all", bool(name) and name <= _CATCH_ALLS

    def _imports(self, package: str) -> Measures:
        """How does it lie to the code that is imported, and which way do its imports run?"""
        known, sources = self._known, self._question.sources
        files, above = known.packages[package], lineage(package)
        local = [IMPORT + module for module, source in sources.items() if source == package]
        yield "imports_from_here", len(local) / (len(sources) or 1)
        yield "imports_package", package in sources
        private = (
            (known.count(f, files) + 1) / (len(known.files_with.get(f, ())) + 1) for f in local
        )
        yield "imports_what_stays_here", max(private, default=0)
        nearness = (
            known.rarity(IMPORT + module) * sum(is_within(source, p) for p in above)
            for module, source in sources.items()
        )
        yield "imports_from_near", max(nearness, default=0) / len(above)
        inside = known.count(SOURCE + package, files)
        yield "local_import_expected", 0 if local else inside / (len(files) + 1)
        backward = (self._backward(package, other) for other in self._sources if other != package)
        yield "imports_its_users", max(backward, default=0)
        named = self._counts_in_namesakes(last_of(package))
        usual = sum(bool(named.get(IMPORTED_NAME + last_of(source))) for source in self._sources)
        yield "sources_usual_for_name", usual / (len(self._sources) or 1)
        taken = sum(map(known.source_count, files)) - inside
        given = len(known.files_with.get(SOURCE + package, ())) - inside
        yield "outwardness", (taken - given) / (taken + given + 2)

    def _backward(self, package: str, source: str) -> float:
        """Near 1 if the imports between two packages run only from `source` to `package`."""
        known = self._known
        theirs = known.count(SOURCE + package, known.packages.get(source, set()))
        ours = known.count(SOURCE + source, known.packages[package])
        return theirs / (theirs + 2 * ours + 1)

    def _circumstances(self, package: str) -> Measures:
        """These say how far the rest can be trusted."""
        known, question = self._known, self._question
        size = len(known.packages[package])
        yield "size", log(size)
        yield "size_below", log(1 + len(known.files_within[package]) - size)
        yield "is_top_level", "." not in package
        yield "project_size", log(len(known))
        yield "project_locality", known.locality
        yield "best_likeness", max((one.likeness for one in question.neighbours), default=0)
        yield "imports_given", log(1 + len(question.imports))


def _smoothed(count: int, size: int, expected: float) -> float:
    return (count + _PRIOR_MODULES * expected) / (size + _PRIOR_MODULES)
