"""The packages of a layer that new code may go in."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import Pattern, last_of, lineage
from inwards_engine.graph.model import Model
from inwards_engine.placement.words import Description, is_name


class Slices:
    """A *slice* is what a selector matches up to its last wildcard: `shop.cart` in `shop.*.db`."""

    def __init__(
        self, model: Model, description: Description, module: str, imports: Sequence[str]
    ) -> None:
        self._model = model
        self._layers = model.config.shown_layers
        self._description = description
        self._module = module
        self._imports = imports
        self._slices: dict[tuple[str, bool], list[str]] = {}

    def packages_of(self, layer: Layer) -> tuple[list[str], list[str]]:
        """Return a layer's packages in the slices that the question hints at, and in all."""
        hinted, every = [], []
        for stem, tail in map(_split, layer.modules):
            slices = self._slices_of(stem, has_tail=bool(tail))
            hinted += [(rank, name + tail) for rank, name in self._hinted(stem, slices)]
            every += [name + tail for name in slices]
        hinted.sort(key=lambda pair: pair[0])
        return self._owned([package for _, package in hinted], layer), self._owned(every, layer)

    def _owned(self, packages: list[str], layer: Layer) -> list[str]:
        return [package for package in dict.fromkeys(packages) if self._layers.of(package) is layer]

    def _hinted(self, stem: Pattern, slices: list[str]) -> Iterator[tuple[int, str]]:
        """Yield slices with the weight of the hint, strongest first. `module` may start one."""
        for name in lineage(self._module)[::-1]:
            is_package = name != self._module or name in slices
            if name in slices or (is_package and stem.matches(name) and self._may_be_slice(name)):
                yield 0, name
        by_word: dict[str, list[str]] = {}
        for name in slices:
            by_word.setdefault(last_of(name), []).append(name)
        for word in self._description.mentioned(by_word):
            yield from ((1, name) for name in by_word[word])
        for imported in self._imports:
            yield from ((2, name) for name in lineage(imported)[::-1] if name in slices)

    def _may_be_slice(self, name: str) -> bool:
        """Is a package free to become a slice, or does a layer name it outright?"""
        owner = self._layers.owners.match(name)
        # Top-level packages are slices just because a layer lists them.
        return "." not in name or not (owner and owner.pattern.text == name)

    def _slices_of(self, stem: Pattern, has_tail: bool) -> list[str]:
        """Return the packages that match, if they hold any layer's part of a slice."""
        key = (stem.text, has_tail)
        if key not in self._slices:
            tails = {t for own, t in self._selectors if own == stem and bool(t) == has_tail}
            find = self._model.index.find
            self._slices[key] = [
                name
                for name in self._packages_matching(stem, "")
                if self._may_be_slice(name) and any(find(name + tail) for tail in tails)
            ]
        return self._slices[key]

    @cached_property
    def _selectors(self) -> list[tuple[Pattern, str]]:
        entries = (entry for layer in self._layers.all for entry in layer.modules)
        return [_split(entry) for entry in entries]

    def _packages_matching(self, stem: Pattern, package: str) -> Iterator[str]:
        index = self._model.index
        tops = sorted(stem.tops or stem.parts[:1])
        for member in filter(is_name, index.members(package)) if package else tops:
            name = f"{package}.{member}".lstrip(".")
            matches, leads_on = stem.matches(name), stem.may_match_below(name)
            if (matches or leads_on) and (found := index.find(name)) and found.folders:
                if matches:
                    yield name
                if leads_on and not self._is_link(name):
                    yield from self._packages_matching(stem, name)

    def _is_link(self, name: str) -> bool:
        """Tell a symlink below the top level, which may lead round in a circle."""
        package, _, last = name.rpartition(".")
        index = self._model.index
        parent = index.find(package) if package else None
        return bool(parent and any(last in index.listing(f).links for f in parent.folders))


def _split(entry: Pattern) -> tuple[Pattern, str]:
    """Split after the last wildcard. The slices of a prefix are the packages inside it."""
    selector = entry.child("*") if entry.is_literal else entry
    cut = selector.text.rindex("*") + 1
    stem = Pattern(selector.text[:cut], selector.at)
    stem.tops = entry.tops
    return stem, selector.text[cut:]
