"""One imported name, where it stands and what it leads to."""

from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.facts.kinds import DYNAMIC, KIND_NAMES, STRING
from inwards_engine.facts.record import Load, Statement
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.graph.resolver import Resolver
from inwards_engine.tree.index import File


class Edge(NamedTuple):
    """In `from shop.db import Session`, the `target` is `shop.db` and the `name` `shop.db.Session`.

    A target is a module of the project, a missing one, or a library's top-level name. It is empty
    where a loader's argument cannot be read, or where dots climb out of the top-level package.
    """

    importer: str
    target: str
    name: str
    # One of the bits in `facts/kinds.py`.
    kind: int
    span: Place
    # As in `from base import member as alias`, with `base` made absolute from `level` dots.
    base: str
    member: str
    alias: str
    level: int
    # The module that it names, as `Request.modules` has it.
    module: str
    # The function that loads it or is given its name, if it is no statement.
    loader: str
    # The whole statement or call.
    statement: Place
    # The package that holds the importer, or is the importer.
    package: str

    @property
    def kind_name(self) -> str:
        """`load-time`, `function`, `type-only`, `dynamic` or `string`."""
        return KIND_NAMES[self.kind]

    @property
    def quoted(self) -> str:
        """The name for a message. A string looks nothing like an import, so it says its call."""
        return f'"{self.name}" through {self.loader}' if self.kind == STRING else f'"{self.name}"'


def statement_edges(statement: Statement, file: File, resolver: Resolver) -> Iterator[Edge]:
    text, first_line, first_column, kind = statement
    within = Source(file.path, file.module, file.package, text)

    def position(offset: int) -> tuple[int, int]:
        line, column = within.position(offset)
        return first_line + line - 1, column if line > 1 else first_column + column - 1

    whole = Place(file.path, file.module, first_line, first_column, *position(len(text)))
    for imported in resolver.imports_in(text, file.package):
        span = Place(file.path, file.module, *position(imported.start), *position(imported.end))
        yield _edge(imported, kind, span, whole, file, resolver)
        for name in resolver.taken_by_star(imported.base) if imported.name == "*" else ():
            submodule = Import(imported.base, name, level=imported.level)
            yield _edge(submodule, kind, span, whole, file, resolver)._replace(member="*")


def load_edge(load: Load, file: File, resolver: Resolver, kind: int = DYNAMIC) -> Edge:
    base, name, loader, span = load
    base = resolver.loaded_base(base, loader)
    place = Place(file.path, file.module, *span)
    return _edge(Import(base, name, loader=loader), kind, place, place, file, resolver)


def _edge(
    imported: Import, kind: int, span: Place, whole: Place, file: File, resolver: Resolver
) -> Edge:
    module = resolver.module_of(imported.base, imported.name)
    return Edge(
        importer=file.module,
        target=resolver.target_of(module, imported.level),
        name=imported.target,
        kind=kind,
        span=span,
        base=imported.base,
        member=imported.name,
        alias=imported.alias,
        level=imported.level,
        module=module,
        loader=imported.loader,
        statement=whole,
        package=file.package,
    )
