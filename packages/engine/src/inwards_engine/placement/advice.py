"""Probe each layer and the packages of similar code, and choose."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.wording import listed
from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import last_of, parent_of
from inwards_engine.placement.conflicts import conflicts
from inwards_engine.placement.names import module_options
from inwards_engine.placement.neighbours import Neighbour
from inwards_engine.placement.probe import Prober, Verdict
from inwards_engine.placement.similar import Match, SimilarCode, shared_with
from inwards_engine.placement.slices import Slices
from inwards_engine.placement.words import Description, is_name
from inwards_engine.project import Project

MAX_IMPORTS = 500
MAX_DESCRIPTION_LENGTH = 5000
_MAX_NAME_LENGTH = 200
_MAX_PACKAGES = 6
_MAX_NAMES_PER_PACKAGE = 12

Answer = dict[str, Any]


def place(
    project: Project,
    description: str = "",
    imports: Iterable[str] = (),
    module: str | None = None,
    cwd: str = ".",
    save_cache: bool = False,
) -> Answer:
    """Say where code belongs, as schemas/placement-1.json describes. Paths start at `cwd`.

    It writes no file, unless `save_cache` leaves the modules' features to the next process.
    """
    names = list(dict.fromkeys(_dotted(name, "import") for name in imports))
    if len(names) > MAX_IMPORTS:
        raise InwardsError(f"give at most {MAX_IMPORTS} imports, not {len(names):,}.")
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise InwardsError(f"keep the description under {MAX_DESCRIPTION_LENGTH:,} characters.")
    planned = _dotted(module, "module").removesuffix(".__init__") if module else ""
    adviser = _Adviser(project, Description(description), names, planned, cwd)
    if save_cache:
        adviser.model.save()
    return adviser.answer()


def _dotted(name: str, what: str) -> str:
    name = name.strip()
    if len(name) > _MAX_NAME_LENGTH or not all(map(is_name, name.split("."))):
        raise InwardsError(
            f"the {what} {name[:80]!r} is not an absolute dotted name, such as shop.domain.order."
        )
    return name


class _Adviser:
    def __init__(
        self, project: Project, description: Description, imports: list[str], module: str, cwd: str
    ) -> None:
        self.model = model = project.model()
        self._config = model.config
        self._layers = model.config.shown_layers
        self._description = description
        self._imports = imports
        self._module = module
        self._cwd = cwd
        self._planned_name = last_of(module)
        self._name = self._planned_name or description.module_name
        self._subject = description if description.keywords else Description(self._planned_name)
        self._similar = SimilarCode(project, model, self._subject, imports)
        self._prober = Prober(project, model, imports)
        self._slices = Slices(model, description, module, imports)
        # Layers whose verdict comes from a sample slice, with the packages to choose from.
        self._undecided: dict[Layer, list[str]] = {}
        self._notes: list[str] = []

    def answer(self) -> Answer:
        verdicts = {layer: v for layer in self._layers.all if (v := self._candidate(layer))}
        answer = self._architecture()
        suggestion = None
        if self._module:
            named = self._prober.verdict(self._module, is_named=True)
            answer["module"] = self._judged_module(named)
            if self._accepts(named):
                suggestion = self._located(named) | {"basis": "module", "confident": True}
        answer["candidates"] = [
            self._located(verdict) | {"blocked": _blocked(verdict)}
            for layer, verdict in verdicts.items()
            if layer not in self._undecided
        ]
        if suggestion := suggestion or self._suggestion(verdicts):
            answer["suggestion"] = suggestion
        elif verdicts and all(verdict.blocked for verdict in verdicts.values()):
            answer["conflicts"] = self._conflicts(verdicts)
        return answer | ({"notes": self._notes} if self._notes else {})

    def _architecture(self) -> Answer:
        layers = self._layers.all
        return {
            "config": shown_path(self._config.path, self._cwd),
            "layers": [
                {
                    "name": layer.name,
                    "modules": [str(entry) for entry in layer.entries],
                    "mayImport": [other.name for other in layers if layer.may_import(other)],
                }
                for layer in layers
            ],
            "contexts": [
                {
                    "name": context.name,
                    "modules": [str(entry) for entry in context.written.modules],
                    "public": [entry.with_mark for entry in context.public_entries],
                    "dependsOn": list(context.depends_on),
                }
                for context in self._config.contexts.entries
            ],
        }

    def _candidate(self, layer: Layer) -> Verdict | None:
        prefixes = [entry.text for entry in layer.modules if entry.is_literal]
        # A package has room for a new module, and is quicker to probe than a module in use.
        prefixes.sort(
            key=lambda name: bool((one := self.model.index.find(name)) and not one.folders)
        )
        if verdict := self._first(self._best_in_each(prefixes, layer), lambda one: not one.exists):
            return verdict
        hinted, every = self._slices.packages_of(layer)
        if not hinted:
            self._undecided[layer] = every
        packages = hinted or every[:1]
        return self._first(self._best_in_each(packages, layer), lambda one: not one.blocked)

    @staticmethod
    def _first(verdicts: Iterator[Verdict], is_good: Callable[[Verdict], bool]) -> Verdict | None:
        """Return the first good verdict, or else the first. Probing stops at a good one."""
        first = None
        for verdict in verdicts:
            if is_good(verdict):
                return verdict
            first = first or verdict
        return first

    def _best_in_each(self, packages: list[str], layer: Layer) -> Iterator[Verdict]:
        """Yield, of each package, the best module that the check has nothing against."""
        for package in packages[:_MAX_PACKAGES]:
            usable = (
                (module, as_package)
                for module, as_package in module_options(
                    package, self._name, self._description, self.model
                )
                if self._layers.of(module) is layer
                and all(map(is_name, module.split(".")))
                and not self._prober.enclosing_module(module)
            )
            tried = (self._prober.verdict(*one) for one in islice(usable, _MAX_NAMES_PER_PACKAGE))
            yield from islice((verdict for verdict in tried if not verdict.objections), 1)

    def _located(self, verdict: Verdict) -> Answer:
        layer = self._layers.of(verdict.module)
        return {
            **({"layer": layer.name} if layer else {}),
            "module": verdict.module,
            "file": shown_path(verdict.path, self._cwd),
            **({"exists": True} if verdict.exists else {}),
        }

    def _judged_module(self, named: Verdict) -> Answer:
        for objection in named.objections:
            self._notes.append(f"{named.module} draws {objection.code}: {objection.message}")
            # Where no layer rule looks, an import has not passed.
            if objection.code == "INW006" and not named.blocked:
                named.blocked.extend((name, objection) for name in self._imports)
        if holder := self._prober.enclosing_module(named.module):
            self._notes.append(f"{named.module} cannot be imported: {holder} is not a package.")
        context = self._config.contexts.of(named.module)
        own = {"context": context.name} if context else {}
        return self._located(named) | own | {"blocked": _blocked(named)}

    def _accepts(self, named: Verdict) -> bool:
        # A new package lacks its other members only until they are written.
        is_refused = any(found.is_error and found.code != "INW008" for found in named.objections)
        return not (named.blocked or is_refused or self._prober.enclosing_module(named.module))

    def _suggestion(self, verdicts: dict[Layer, Verdict]) -> Answer | None:
        """Weigh where similar code is against what the layers alone say."""
        match = self._similar.best(self._prober, self._planned_name)
        by_layer, notes = self._by_layer(verdicts)
        if (refused := self._similar.refused) and not (
            match and match.package == parent_of(refused.module)
        ):
            name, found = self._similar.refusals(refused)[0]
            self._notes.append(
                f"The most similar code is in {parent_of(refused.module)}, but "
                f"{refused.module} could not import {name} ({found.code})."
            )
        if not match or (by_layer and not self._is_better(match, by_layer)):
            self._notes += notes
            if match and by_layer and match.is_likely and _package_of(by_layer) != match.package:
                return by_layer | {"confident": False, "alternatives": [match.package]}
            return by_layer
        self._notes += [
            f"`import {name}` would still draw {found.code} there: {found.message}"
            for name, found in match.verdict.blocked
        ]
        is_confirmed = bool(by_layer and by_layer["confident"])
        is_confident = match.is_confident or is_confirmed
        suggestion = self._located(match.verdict) | {"basis": "similar", "confident": is_confident}
        suggestion["neighbours"] = list(map(self._neighbour, match.neighbours))
        others = [] if is_confident else self._similar.others(match.package)
        return suggestion | ({"alternatives": others} if others else {})

    def _is_better(self, match: Match, by_layer: Answer) -> bool:
        if _package_of(by_layer) == match.package:
            # They agree, and one module makes no convention to name the file by.
            examples = sum(one.file.package == match.package for one in match.neighbours)
            return examples > 1 or (match.is_confident and not by_layer["confident"])
        if match.is_confident or by_layer["confident"]:
            return match.is_confident
        layer = self._layers.of(match.verdict.module)
        return by_layer["basis"] == "imports" or bool(layer and layer.name == by_layer["layer"])

    def _neighbour(self, neighbour: Neighbour) -> Answer:
        imports, words = shared_with(neighbour, self._subject)
        file = shown_path(neighbour.file.path, self._cwd)
        return {"module": neighbour.file.module, "file": file, "imports": imports, "words": words}

    def _by_layer(self, verdicts: dict[Layer, Verdict]) -> tuple[Answer | None, list[str]]:
        """Return the candidate that the description or the imports point to, and notes on it."""
        passing = [layer for layer, verdict in verdicts.items() if not verdict.blocked]
        hinted = self._description.layers(self._layers.all)
        passing = [layer for layer in passing if not layer.holds_tests or layer in hinted[:1]]
        choices = [(layer, "description") for layer in hinted if layer in passing]
        choices += [(layer, "imports") for layer in passing if self._imports]
        notes = []
        if hinted and hinted[0] not in verdicts:
            notes.append(
                f'The description points to layer "{hinted[0].name}", which has no place for a '
                "new module. Name a module in it to have that judged."
            )
        if not choices:
            return None, notes
        layer, basis = choices[0]
        if layer in self._undecided:
            notes.append(
                f'The code belongs in layer "{layer.name}", but nothing says in which slice: '
                f"there is {listed(self._undecided[layer])}. Name one in the description, or give "
                "a module, which may start a new slice."
            )
            return None, notes
        is_layer_clear = basis == "description" or len(passing) == 1
        is_confident = is_layer_clear and self._similar.is_only_package(verdicts[layer].module)
        return self._located(verdicts[layer]) | {"basis": basis, "confident": is_confident}, notes

    def _conflicts(self, verdicts: dict[Layer, Verdict]) -> list[Answer]:
        refused = {layer.name: dict(verdict.blocked) for layer, verdict in verdicts.items()}
        accepted_in = {
            name: [layer for layer in refused if name not in refused[layer]]
            for name in self._imports
        }
        groups = conflicts({name: frozenset(layers) for name, layers in accepted_in.items()})
        return [
            {"imports": group, "acceptedIn": {name: accepted_in[name] for name in group}}
            for group in groups
        ]


def _package_of(place: Answer) -> str:
    return parent_of(str(place["module"]))


def _blocked(verdict: Verdict) -> list[dict[str, str]]:
    return [
        {"import": name, "code": found.code, "message": found.message}
        for name, found in verdict.blocked
    ]
