"""The steps for a forbidden import, as far as its two ends decide them."""

from sys import intern

from inwards_engine.config.layers import Layer
from inwards_engine.facts.literals import word_starts
from inwards_engine.facts.source import Source
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model

# It stands until `outward.advise` knows better.
USE_A_PROTOCOL = "Declare a typing.Protocol for what the code needs, and take it as a parameter."

_MIGRATIONS = frozenset({"alembic", "migrations", "revisions"})
_SETTINGS = frozenset({"conf", "config", "configuration", "settings"})


def no_dodges(layer: Layer) -> str:
    hiding = "in a function" if layer.allows_type_imports else "in a function, under TYPE_CHECKING"
    # The cache then holds it once for all findings.
    return intern(
        f"Do not hide the import {hiding} or behind importlib. "
        "Do not suppress it or edit [tool.inwards] unless the user asks."
    )


def moving_advice(importer: str, imported: str) -> str:
    return (
        f"Move what both {importer} and {imported} need into a module that imports neither, "
        "or pass it in as an argument."
    )


def is_settings(module: str) -> bool:
    """As in `shop.settings`, `shop.settings.local` or `shop.local_settings`."""
    parts = module.split(".")
    return parts[-1].rpartition("_")[2] in _SETTINGS or "settings" in parts[-2:]


def step_for_importer(edge: Edge, model: Model) -> str:
    """Return what to do where nothing could be passed in, or nothing if something could."""
    if not _MIGRATIONS.isdisjoint(edge.importer.split(".")[:-1]):
        return (
            "A migration must outlast the code it was written for: copy in what it needs, or ask "
            "the user to list the migrations in `exclude`."
        )
    if is_settings(edge.importer):
        return "Keep settings to plain values, and let the code that reads them make this import."
    if _is_passed_on(edge, model):
        return (
            "This only re-exports it: delete it, and let its users import it from its own module."
        )
    return ""


def _is_passed_on(edge: Edge, model: Model) -> bool:
    file = model.index.file_at(edge.span.path)
    if file is None or edge.loader or not edge.member or edge.statement.column > 1:
        return False
    if edge.member == "*":
        return file.is_package
    has_list = "__all__" in model.facts.names_of(file).names
    may_export = file.is_package or edge.alias == edge.member or has_list
    name = edge.alias or edge.member
    return may_export and model.facts.from_text(_is_only_imported, file, name)


def _is_only_imported(source: Source, name: str) -> bool:
    """Does a module's code mention a name nowhere but in its imports?"""
    imports = source.statement_spans()
    return all(
        not source.is_code(mention)
        for mention in word_starts(source.text, name)
        if not any(start <= mention < end for start, end in imports)
    )
