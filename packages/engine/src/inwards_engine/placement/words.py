"""What a description hints at: a module name, a layer, a slice. The check has the last word."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import last_of

DEFAULT_NAME = "new_module"
_NAME_WORDS = 3
_MAX_WORD_LENGTH = 30
# What follows one of these says what the code is about, not what it is.
_PREPOSITIONS = frozenset("for of to in on from with that which by using via into over".split())
_FILLERS = _PREPOSITIONS | frozenset("a an the and or new some my our this it is at as".split())

_INNER, _MIDDLE, _OUTER = range(3)
_ADAPTER_LAYERS = "infrastructure infra persistence outbound adapter repository db database model"


class Role(NamedTuple):
    """Words for a kind of code, where it sits, and what its layers tend to be called, in order."""

    words: str
    depth: int
    layer_names: str


_ROLES = (
    Role("entity value_object aggregate", _INNER, "domain entity model core"),
    Role("port protocol", _INNER, "port domain core model"),
    Role("use_case usecase service interactor", _MIDDLE, "application use_case usecase service"),
    Role(
        "repository sql database db orm gateway client http_client api_client",
        _OUTER,
        _ADAPTER_LAYERS,
    ),
    Role(
        "http cli framework route router endpoint controller webhook",
        _OUTER,
        "presentation inbound entrypoint router route view web api cli adapter infrastructure",
    ),
    Role("adapter", _OUTER, _ADAPTER_LAYERS),
)
# Layers at either end that hold neither the model nor adapters.
_SUPPORT_LAYERS = frozenset(
    "bootstrap main project composition wiring kernel shared common".split()
)


def words_of(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[a-z0-9]+", spaced.lower())


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    return re.sub(r"(?<=ss)es$|(?<=x)es$|(?<=..[^s])s$", "", re.sub("ies$", "y", word))


def stems(text: str) -> list[str]:
    return [singular(word) for word in words_of(text)]


@lru_cache(maxsize=20_000)
def keywords_of(name: str) -> frozenset[str]:
    """Return the words of an identifier or a dotted name, in the singular."""
    spaced = re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z]{2})|(?<=[a-z])(?=[A-Z])", " ", name)
    return frozenset(singular(word) for word in words_of(spaced) if word not in _FILLERS)


@lru_cache(maxsize=20_000)
def spelling(name: str) -> str:
    """Return the same text for `gift_cards` and `giftcard`."""
    return singular("".join(word for word in words_of(name) if word not in _FILLERS))


def is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


class Description:
    def __init__(self, text: str) -> None:
        self._words = words_of(text)
        self._spaced = f" {' '.join(stems(text))} "

    @property
    def keywords(self) -> list[str]:
        return [word[:_MAX_WORD_LENGTH] for word in self._words if word not in _FILLERS]

    @property
    def module_name(self) -> str:
        terms = re.findall(r"use cases?\b|value objects?\b|\w+", " ".join(self.keywords))
        name = "_".join(terms[:_NAME_WORDS]).replace(" ", "_")
        return name if is_name(name) else f"new_{name}" if name else DEFAULT_NAME

    @property
    def endings(self) -> set[str]:
        """Its last words, run together as by `spelling`. They tend to say what the thing is."""
        head = takewhile(lambda word: word not in _PREPOSITIONS, self._words)
        phrases = self.keywords, [word for word in head if word not in _FILLERS]
        lengths = range(1, _NAME_WORDS + 1)
        return {singular("".join(words[-n:])) for words in phrases if words for n in lengths}

    def position_of(self, name: str) -> int | None:
        """Tell where a name such as `order_history` is mentioned, in the singular or plural."""
        phrase = " ".join(stems(name))
        position = self._spaced.find(f" {phrase} ") if phrase else -1
        return position if position >= 0 else None

    def mentioned(self, names: Iterable[str]) -> list[str]:
        """Return the names that it mentions: the earliest first, and of those the longest."""
        found = ((self.position_of(name), -len(name), name) for name in names)
        return [name for _, _, name in sorted(one for one in found if one[0] is not None)]

    def mentioned_last(self, names: Iterable[str]) -> list[str]:
        """Return the names before any preposition, the last first, and of those the longest."""
        ends = {
            name: position + len(" ".join(stems(name)))
            for name in names
            if (position := self.position_of(name)) is not None
        }
        in_head = [name for name in ends if ends[name] < self._head_end]
        return sorted(in_head, key=lambda name: (-ends[name], -len(name), name))

    @cached_property
    def _head_end(self) -> int:
        """Tell where the first preposition stands."""
        ends = [self.position_of(preposition) for preposition in _PREPOSITIONS]
        return min((end for end in ends if end), default=len(self._spaced))

    def layers(self, layers: Sequence[Layer]) -> list[Layer]:
        """Return the layers that it points to, likeliest first."""
        order = self.mentioned({name for layer in layers for name in _names_of(layer)})
        named = [layer for name in order for layer in layers if name in _names_of(layer)]
        return list(dict.fromkeys([*named, *self._layers_by_role(layers)]))

    def _layers_by_role(self, layers: Sequence[Layer]) -> list[Layer]:
        role = self.role()
        if not role or not layers:
            return []
        return _layers_named(role.layer_names.split(), layers) or _layers_at(role.depth, layers)

    def role(self) -> Role | None:
        """Return what kind of code it describes, if a word says so."""
        found = [
            (start + len(word), role)
            for role in _ROLES
            for word in role.words.split()
            if (start := self.position_of(word)) is not None
        ]
        # The last noun before a preposition says what a thing is: a "repository port" is a port.
        in_head = [(end, role) for end, role in found if end < self._head_end]
        found = sorted(in_head, key=lambda pair: -pair[0]) or sorted(found)
        if not found:
            return None
        roles = [role for _, role in found if role.depth == found[0][1].depth]
        # An "HTTP adapter" is an adapter, and "HTTP" says of which kind.
        return min(roles, key=lambda role: role.words == "adapter")


def _names_of(layer: Layer) -> list[str]:
    last_parts = (entry.parts[-1] for entry in layer.modules)
    return [layer.name, *(part for part in last_parts if "*" not in part)]


def _layers_named(names: Iterable[str], layers: Sequence[Layer]) -> list[Layer]:
    """Return the layers whose name or prefix ends in one of the names."""
    own = {layer: {"_".join(stems(last_of(name))) for name in _names_of(layer)} for layer in layers}
    return [layer for name in names for layer in layers if name in own[layer]]


def _layers_at(depth: int, layers: Sequence[Layer]) -> list[Layer]:
    """Go by position alone, for layers whose names say nothing."""
    support = _layers_named(_SUPPORT_LAYERS, layers)
    core = [layer for layer in layers if layer not in support and not layer.holds_tests] or list(
        layers
    )
    if depth == _MIDDLE:
        return [layer for layer in core if core[0].rank < layer.rank < core[-1].rank] or core[:1]
    return [layer for layer in core if layer.rank == core[0 if depth == _INNER else -1].rank]
