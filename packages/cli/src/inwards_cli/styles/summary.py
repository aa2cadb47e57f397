"""Say what a proposed table guards, what it does not, and how well the evidence bears it out."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from inwards_cli.styles.dependencies import imports_between
from inwards_cli.styles.history import Use
from inwards_cli.styles.package_dirs import renaming_note
from inwards_cli.styles.survey import Survey
from inwards_engine.base.wording import capped, counted
from inwards_engine.config.config import Config
from inwards_engine.config.layers import Layer
from inwards_engine.config.options import UndeclaredDependencyOptions
from inwards_engine.rules.libraries import may_use

_WIDTH = 100
_MOST_NAMES = 6
# With fewer imports between the layers, their order rests on their names.
_ENOUGH_IMPORTS = 20


def summary(survey: Survey, config: Config) -> list[str]:
    layers = [layer for layer in config.layers.all if not layer.holds_tests]
    sizes = Counter(map(config.layers.of, survey.modules))
    return [
        *_section("The table guards:", _guarded(layers, sizes, config)),
        *_section("It does not guard:", _unguarded(layers, sizes, survey, config)),
        *_section("The evidence:", _evidence(layers, survey, config)),
    ]


def _section(heading: str, items: Iterable[str]) -> Iterator[str]:
    yield from ("", heading)
    for item in items:
        yield from textwrap.wrap(
            item, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
        )


def _guarded(layers: list[Layer], sizes: Counter[Layer | None], config: Config) -> Iterator[str]:
    if len(layers) > 1:
        order = " < ".join(f"{layer.name} ({sizes[layer]:,})" for layer in layers)
        yield f"No layer imports one to its right, shown here with its modules: {order}."
    for layer in layers:
        if layer.allowed is not None:
            but = f" but {capped(layer.allowed, _MOST_NAMES)}" if layer.allowed else ""
            yield f"{layer.name} imports no third-party library{but}."
    denying = [layer for layer in layers if layer.allowed is None and layer.denied]
    if denying:
        names = ", ".join(layer.name for layer in denying)
        yield f"No {' or '.join(denying[0].denied)} in {names}."
    for contract in config.contracts:
        yield f"{contract.name}, among {counted(len(contract.may_import), 'part')}."
    if config.is_on("INW103") and not config.rules["INW103"].severity:
        yield "No import of a library that the project does not declare."
    which = "" if "modules" in config.cycles else " that raises ImportError"
    yield f"No import cycle{which}, and no import of a module or name that does not exist."


def _unguarded(
    layers: list[Layer], sizes: Counter[Layer | None], survey: Survey, config: Config
) -> Iterator[str]:
    if layers:
        largest = max(layers, key=sizes.__getitem__)
        share = sizes[largest] / sizes.total()
        yield f"Imports within a layer. The largest, {largest.name}, has {share:.0%} of the code."
    else:
        yield "Imports within a part, further imports along today's dependencies, and libraries."
    if free := [*survey.others, *(["the tests in the packages"] if survey.tests else [])]:
        yield f"These may import whatever exists: {capped(free, _MOST_NAMES)}."
    if habits := config.options(UndeclaredDependencyOptions).ignore:
        yield f"These libraries are much used, and pass undeclared: {capped(habits, _MOST_NAMES)}."
    if config.rules["INW103"].severity:
        yield "Undeclared libraries only draw a warning, since the code imports several already."
    for package, path in survey.renamed.items():
        yield renaming_note(package, path, survey.folder)
    if survey.excluded:
        yield f"These are not checked: {capped(survey.excluded, 3)}."
    if absent := [text[1:] for text in config.generated.texts if text.startswith("/")]:
        yield f"These are missing, and `generated` lets them pass: {capped(absent, _MOST_NAMES)}."


def _evidence(layers: list[Layer], survey: Survey, config: Config) -> Iterator[str]:
    owners = ((config.layers.of(u.importer), config.layers.of(u.target)) for u in survey.uses)
    inward = sum(bool(tail and head and head.rank < tail.rank) for tail, head in owners)
    if len(layers) == 1:
        yield (
            "It is weak: neither the imports nor the names show an order, so all code is in one "
            "layer. Split it by hand, or see `inwards init --list-styles`."
        )
    elif layers:
        is_weak = inward < _ENOUGH_IMPORTS
        doubt = " That is weak evidence, so check the order before you keep it." if is_weak else ""
        yield f"{counted(inward, 'import')} between the layers point inwards.{doubt}"
    if survey.commits:
        last = counted(len(survey.commits), "commit")
        yield f"Its rules would have blocked {_blocked(survey, config)} of the last {last}."
    else:
        yield "There is no git history to show which boundaries have held."


def _blocked(survey: Survey, config: Config) -> int:
    """Count the commits that added an import against the layers, or a dependency between parts."""
    is_frozen = not config.layers.all
    parts = config.contracts[0].may_import if is_frozen else {}
    left = imports_between(parts, survey.uses)
    blocked = 0
    for commit in survey.commits:
        pairs = imports_between(parts, commit)
        # Newest first, so what is left are the imports that were there before this commit.
        left -= pairs
        is_first = any(pair not in left for pair in pairs)
        blocked += is_first or any(_is_refused(use, survey, config) for use in commit)
    return blocked


def _is_refused(use: Use, survey: Survey, config: Config) -> bool:
    # Most imports of a package are of a name in it, which `package.*` owns.
    layer, other = config.layers.of(use.importer), config.layers.of(f"{use.target}._")
    if layer is None or (use.is_type_only and layer.allows_type_imports):
        return False
    if other:
        return not layer.may_import(other)
    return survey.is_library(use.target) and not may_use(layer, use.target)
