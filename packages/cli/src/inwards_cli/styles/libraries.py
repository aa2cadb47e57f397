"""Keep frameworks and I/O out of the layers that do without them today."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inwards_cli.pyproject import Commented
from inwards_cli.styles.presets import Table
from inwards_cli.styles.survey import Survey
from inwards_engine.config.layers import DEFAULT_DENIED
from inwards_engine.config.patterns import is_within, top_of
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_STANDARD_IO = [name for name in DEFAULT_DENIED if top_of(name) in STANDARD_LIBRARY]
_WEB = {"falcon", "fastapi", "flask", "litestar", "quart", "rest_framework", "sanic", "starlette"}
_MORE_DRIVERS = (
    "aio_pika aiokafka aiosqlite confluent_kafka elasticsearch flask_sqlalchemy kafka motor "
    "pyramid stripe tornado tortoise twisted"
).split()
# Code that uses one of these is not pure, whatever else it does.
IMPURE = {*DEFAULT_DENIED, *_WEB, *_MORE_DRIVERS}.difference(_STANDARD_IO)
# It stands in for the standard library, so any layer may come to need it.
_BACKPORT = "typing_extensions"
# A layer with more libraries or modules than this will soon take up another library.
_LARGEST_PURE_LAYER = 60
_MOST_OF_A_PURE_LAYER = 2
# A layer that takes the rest, and holds no more than this share of the modules, is no core.
_LEFTOVERS = 0.1


class LayerCode(NamedTuple):
    modules: list[str]
    # Whether it holds a package that is named as a domain.
    is_domain: bool
    # Whether it is free of adapters, interfaces and entry points, by their names.
    is_inner: bool
    # Whether new packages land in it, which may bring any library.
    takes_the_rest: bool


def library_keys(layers: Sequence[LayerCode], survey: Survey) -> Iterator[Table]:
    """Yield the keys on libraries for each layer, innermost first."""
    used = [
        {use.target for use in survey.uses_of(layer.modules) if survey.is_library(use.target)}
        - STANDARD_LIBRARY
        for layer in layers
    ]
    everywhere = set().union(*used)
    for rank, (layer, own) in enumerate(zip(layers, used, strict=True)):
        keys: Table = {}
        denied: list[str] = []
        is_pure = not own & IMPURE and len(own - {_BACKPORT, "_typeshed"}) <= _MOST_OF_A_PURE_LAYER
        # In a project without frameworks, most layers are pure only by chance.
        is_pure &= len(layer.modules) <= _LARGEST_PURE_LAYER
        is_pure &= not layer.takes_the_rest or len(layer.modules) > _LEFTOVERS * len(survey.modules)
        is_kept_pure = is_pure and layer.is_inner and (not rank or everywhere & IMPURE)
        if rank < len(layers) - 1 and (layer.is_domain or is_kept_pure):
            comment = "The libraries that it uses today. Any other is an error."
            keys[Commented("allow-libraries", comment)] = sorted(own | (everywhere & {_BACKPORT}))
            unused = _unused_io(layer.modules, survey)
            denied = unused if layer.is_domain or (not rank and unused == _STANDARD_IO) else []
        elif not any(_WEB & libraries for libraries in used[: rank + 1]):
            denied = sorted(everywhere & _WEB)
        if rank and denied:
            keys["deny-libraries"] = denied
        elif not rank and denied != _STANDARD_IO and (len(layers) > 1 or survey.tests):
            comment = "In place of the default ban on frameworks and I/O."
            keys[Commented("deny-libraries", comment)] = denied
        yield keys


def _unused_io(modules: Sequence[str], survey: Survey) -> list[str]:
    graph = survey.model.graph
    names = {edge.name for module in modules for edge in graph.edges_from(module)}
    return [io for io in _STANDARD_IO if not any(is_within(name, io) for name in names)]
