"""Which libraries a layer or a module may use."""

from collections.abc import Sequence

from inwards_engine.config.config import Config
from inwards_engine.config.layers import Layer
from inwards_engine.config.options import LibraryDenial, PureDomainOptions
from inwards_engine.config.patterns import Owners, lineage
from inwards_engine.tree.standard_library import STANDARD_LIBRARY


class Denial:
    __slots__ = ("libraries", "modules", "reason")

    def __init__(self, entry: LibraryDenial) -> None:
        self.modules = Owners.of(entry.modules)
        self.libraries: list[str] = entry.libraries
        self.reason = entry.reason


def denials(config: Config) -> list[Denial]:
    return [Denial(entry) for entry in config.options(PureDomainOptions).deny]


def longest_entry(entries: Sequence[str] | None, target: str) -> int:
    """Return the length of the longest entry that holds a dotted name, or 0."""
    if not entries or not target.startswith(tuple(entries)):
        return 0
    return next((len(start) for start in reversed(lineage(target)) if start in entries), 0)


def may_use(layer: Layer, target: str) -> bool:
    denied, allowed = longest_entry(layer.denied, target), longest_entry(layer.allowed, target)
    if denied or allowed:
        return allowed >= denied
    return layer.allowed is None or target.partition(".")[0] in STANDARD_LIBRARY
