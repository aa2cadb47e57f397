"""Suggest the package in which the project keeps similar code."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from inwards_engine.config.patterns import is_within, lineage, parent_of
from inwards_engine.graph.model import Model
from inwards_engine.placement.conventions import file_names
from inwards_engine.placement.names import ModuleOption, module_options
from inwards_engine.placement.neighbours import IMPORT, LIBRARY, WORD, Neighbour, feature_index
from inwards_engine.placement.probe import Prober, Verdict
from inwards_engine.placement.question import Question
from inwards_engine.placement.ranking import chances
from inwards_engine.placement.words import Description, is_name, keywords_of, singular
from inwards_engine.project import Project
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.cycle_graphs import RUNS

# From this chance on, the first package is right about four times in five.
CONFIDENT_CHANCE = 0.5
# How much of a refusing package's chance goes to the others. The fault may also be the import's.
_PASSED_ON = 0.75
_LEAST_CHANCE = 0.02
_FAIR_CHANCE = 0.1
_MOST_PACKAGES = 4
_OTHERS_SHOWN = 2
_MOST_NAMES = 4
_NEIGHBOURS_SHOWN = 3


class Match(NamedTuple):
    verdict: Verdict
    package: str
    chance: float
    neighbours: list[Neighbour]

    @property
    def is_confident(self) -> bool:
        return self.chance >= CONFIDENT_CHANCE

    @property
    def is_likely(self) -> bool:
        return self.chance >= CONFIDENT_CHANCE / 2


class SimilarCode:
    """Make it before any probe is checked: after another check, a model has to copy the cache."""

    def __init__(
        self, project: Project, model: Model, description: Description, imports: Sequence[str]
    ) -> None:
        self._model = model
        self._description = description
        self._known = known = feature_index(project, model)
        question = Question(known, model.index, description, imports)
        # In a large project, the neighbours may have been edited since their last turn.
        if known.read([one.file for one in question.neighbours], model):
            question = Question(known, model.index, description, imports)
        self._question = question
        likeliest = chances(question)[:_MOST_PACKAGES] if question.neighbours else []
        self._chances = [
            (package, chance) for package, chance in likeliest if chance >= _LEAST_CHANCE
        ]
        # The packages that refuse an import, with their chances.
        self._refusing: dict[str, float] = {}
        # The verdict in a package that would be a confident answer, but refuses an import.
        self.refused: Verdict | None = None

    def best(self, prober: Prober, planned_name: str) -> Match | None:
        """Return the likeliest package that has a place where the probe passes."""
        for rank, (package, chance) in enumerate(self._chances):
            # Outside the layers every import passes, so that is no refuge for refused code.
            harmless = ("INW008",) if rank else ("INW008", "INW006")
            for verdict in self._verdicts(package, planned_name, prober):
                if self.refusals(verdict):
                    self._refusing[package] = chance
                    if chance >= CONFIDENT_CHANCE:
                        self.refused = verdict
                elif all(found.code in harmless for found in verdict.objections):
                    self._refusing.pop(package, None)
                    left = 1 - _PASSED_ON * sum(self._refusing.values())
                    return Match(verdict, package, chance / left, self._shown(package))
        return None

    def refusals(self, verdict: Verdict) -> list[tuple[str, Finding]]:
        """Return the refused imports that speak against a place.

        A package round the module, such as `shop`, mostly stands for `from shop import db`. A
        missing module that others import too is generated or installed, and a new library has to
        be declared, wherever the code goes.
        """
        package = parent_of(verdict.module)
        importers = self._known.files_with
        return [
            (name, found)
            for name, found in verdict.blocked
            if not is_within(package, name)
            and found.code != "INW103"
            and not (found.code == "INW010" and len(importers.get(IMPORT + name, ())) > 1)
        ]

    def others(self, package: str) -> list[str]:
        """Return the further packages that have a fair chance."""
        fair = (p for p, chance in self._chances if chance >= _FAIR_CHANCE)
        return [p for p in fair if p != package and p not in self._refusing][:_OTHERS_SHOWN]

    def is_only_package(self, module: str) -> bool:
        """Has a module's layer no other package, but for those that the description rules out?"""
        layers = self._model.config.shown_layers
        layer = layers.of(module)
        prefixes = tuple(entry.literal_prefix for entry in layer.modules) if layer else ()
        own = parent_of(module)
        mentioned = set(filter(self._question.mentions, keywords_of(own)))
        return not any(
            layers.of(file.module) is layer
            for package, files in self._known.packages.items()
            if package.startswith(prefixes) and package != own and mentioned <= keywords_of(package)
            for file in files
        )

    def _verdicts(self, package: str, planned_name: str, prober: Prober) -> Iterator[Verdict]:
        """Probe the usual names. Another name in the same layer would cure no refused import."""
        layers, refusing = self._model.config.shown_layers, []
        options = (
            (module, as_package)
            for module, as_package in self._options(package, planned_name)
            if layers.of(module) not in refusing
            and not prober.enclosing_module(module)
            and not self._closes_cycle(module)
        )
        for module, as_package in islice(options, _MOST_NAMES):
            verdict = prober.verdict(module, as_package, is_acyclic=True)
            # An existing module may complete a chain, where a new one would not.
            if self.refusals(verdict) and not verdict.exists:
                refusing.append(layers.of(module))
            yield verdict

    def _closes_cycle(self, module: str) -> bool:
        """Does an import that an existing module does not have yet lead back to it?"""
        model = self._model
        if IMPORT + module not in self._known.files_with or not model.index.files_of(module):
            return False
        links = model.graph.links(module)
        # An import also runs the packages on its way, but for those round the module.
        entered = {name for one in self._question.sources for name in lineage(one)[:-1]}
        loaded = entered.difference(lineage(module)).union(self._question.sources)
        added = (name for name in loaded - {module} if not links.get(name, 0) & RUNS)
        return module in self._known.reached_from(added, model)

    def _options(self, package: str, planned_name: str) -> Iterator[ModuleOption]:
        description, index = self._description, self._model.index
        usual = file_names(package, description, self._question.neighbours, self._known)
        taken = {member.lower() for member in index.members(package)}
        for name in islice(dict.fromkeys(filter(is_name, chain([planned_name], usual))), 2):
            found = index.find(f"{package}.{name}")
            if not found.folders if found else name.lower() not in taken:
                yield f"{package}.{name}", False
        name = planned_name or description.module_name
        yield from module_options(package, name, description, self._model)

    def _shown(self, package: str) -> list[Neighbour]:
        """Return the nearest neighbours, those in the package first."""
        neighbours = self._question.neighbours
        alike = [one for one in neighbours if 4 * one.likeness >= neighbours[0].likeness]
        return sorted(alike, key=lambda one: one.file.package != package)[:_NEIGHBOURS_SHOWN]


def shared_with(neighbour: Neighbour, description: Description) -> tuple[list[str], list[str]]:
    """Return the imports and the words that a neighbour has in common with the code."""
    imports = sorted(f[len(IMPORT) :] for f in neighbour.shared if f.startswith((IMPORT, LIBRARY)))
    words = dict.fromkeys(description.keywords)
    return imports, [word for word in words if WORD + singular(word) in neighbour.shared]
