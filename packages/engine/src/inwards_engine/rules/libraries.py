"""Which libraries a layer or a module may use."""

from collections.abc import Sequence

from inwards_engine.config.config import Config
from inwards_engine.config.layers import Layer
from inwards_engine.config.options import LibraryDenial, PureDomainOptions
from inwards_engine.config.patterns import Owners, lineage, top_of
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.tree.standard_library import STANDARD_LIBRARY


class Denial:
    __slots__ = ("libraries", "modules", "reason")

    def __init__(self, entry: LibraryDenial) -> None:
        self.modules = Owners.of(entry.modules)
        self.libraries: list[str] = entry.libraries
        self.reason = entry.reason


def denials(config: Config) -> list[Denial]:
    return [Denial(entry) for entry in config.options(PureDomainOptions).deny]


def may_mean_a_library(edge: Edge, model: Model) -> bool:
    """If `mcp` is installed, Python takes that over a bare folder `mcp/`, whatever it holds."""
    top = None if edge.level else model.index.find(top_of(edge.base))
    if not (top and model.resolver.yields_to_libraries(top)):
        return False
    from inwards_engine.rules.dependencies.import_names import known_libraries

    return top.name in known_libraries()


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
