"""A text search for the names that may stand for a blocking client.

If it finds nothing, a file is not parsed, and neither are those that its names come from. It
follows imports, and the words of the statements that define a name. In doubt it answers yes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from inwards_engine.config.patterns import lineage
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, bound_target
from inwards_engine.graph.exports.stars import Stars
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.rules.code.blocking.clients import Clients
from inwards_engine.rules.code.blocking.definitions import Definitions, definitions_in
from inwards_engine.rules.code.mentions import dotted_names, uses_of
from inwards_engine.syntax.nodes import Node

# A longer search counts as a yes, so that no name costs more than this many steps.
_MAX_STEPS = 400
_MAX_PARTS = 8
# A name that is remembered takes about a kilobyte.
_MAX_REMEMBERED = 60_000


class _Name(NamedTuple):
    """A dotted name inside a module.

    With `may_be_helper`, a function or class that only uses a client counts too.
    """

    module: str
    dotted: str
    may_be_helper: bool


def _statements_behind(name: _Name, definitions: Definitions) -> Iterator[tuple[str, str, bool]]:
    """Yield what a name's definitions mention, the attributes left over, and `may_be_helper`."""
    for key in lineage(name.dotted)[:2]:
        for text in definitions.values(key):
            yield text, name.dotted[len(key) :], name.may_be_helper
    for text in definitions.bodies(name.dotted) if name.may_be_helper else ():
        yield text, "", False


def _shortened(dotted: str) -> str:
    """End the growth of a name that is defined by way of itself."""
    return ".".join(dotted.split(".")[:_MAX_PARTS])


class TextFilter:
    """Get it with `model.shared(TextFilter)`. A `_find` method gives None for "may block"."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._program = model.shared(Program)
        self._clients = model.shared(Clients)
        self._definitions = model.facts.memo(self._read_definitions)
        self._namespaces = model.facts.memo(self._find_namespaces)
        self._forget()

    def _forget(self) -> None:
        memo = self._model.facts.memo
        self._may_block = memo(self._search)
        self._mentioned = memo(self._find_mentioned)
        self._sources = memo(self._find_sources)
        self._remembered = 0

    def passes_file(self, source: Source) -> bool:
        """May a file make a blocking call, itself or through a helper?"""
        if self._remembered > _MAX_REMEMBERED:
            self._forget()
        clients = self._clients
        # A pattern may name a built-in, or something that this very file defines.
        if clients.has_patterns and any(
            clients.knows(name) or clients.knows(f"{source.module}.{name}")
            for name in dotted_names(source.text)
        ):
            return True
        return any(
            self._may_block(name)
            for imported in source.statements()
            for name in self._taken_from(imported, source.text)
        )

    def passes(self, expression: Node, attributes: str, may_be_helper: bool = False) -> bool:
        """May a name in an expression, with some attributes after it, give a client?"""
        # On real code, the search misses a few of the clients that a project's own patterns name.
        if self._clients.has_patterns:
            return True
        names = dotted_names(re.sub(r"[\s\\]*+\.\s*+", ".", expression.text))
        module = expression.module
        # Of several files with one module name, the search reads only the first.
        if [file.path for file in self._model.index.files_of(module.name)[:1]] != [module.path]:
            return True
        return any(
            self._may_block(_Name(module.name, n + attributes, may_be_helper)) for n in names
        )

    def _taken_from(self, imported: Import, text: str) -> list[_Name]:
        index, target = self._model.index, bound_target(imported)
        top = target.partition(".")[0]
        is_own = self._program.is_module(top)
        if not is_own and not self._clients.may_be_in(top):
            return []
        module = imported.base if imported.name else target
        is_member = is_own and imported.name not in ("", "*") and not index.find(target)
        if is_member and not self._clients.has_patterns:
            return [_Name(module, imported.name, True)]
        return [_Name(module, name[len(module) + 1 :], True) for _, name in uses_of(imported, text)]

    def _search(self, name: _Name) -> bool:
        self._remembered += 1
        found, seen = [name], {name}
        for known in found:
            sources = self._sources(known)
            if sources is None or len(found) > _MAX_STEPS:
                return True
            for source in sources:
                # Many helpers mention the same names, so those get a search of their own.
                if source.may_be_helper != name.may_be_helper:
                    if self._may_block(source):
                        return True
                elif source not in seen:
                    seen.add(source)
                    found.append(source)
        return False

    def _find_sources(self, name: _Name) -> list[_Name] | None:
        """Return the names that one may take its value from."""
        module, dotted, may_be_helper = name
        if self._is_client(module, dotted):
            return None
        if not dotted or not self._program.is_module(module):
            return []
        if (namespaces := self._namespaces(module)) is None:
            return None
        root, dot, rest = dotted.partition(".")
        found = []
        if self._program.is_module(f"{module}.{root}"):
            found.append(_Name(f"{module}.{root}", rest, may_be_helper))
        for home, definitions in namespaces:
            if home != module and self._may_hold_clients(home) and self._is_client(home, dotted):
                return None
            for imported in definitions.imports.get(root, ()):
                if imported.name:
                    found.append(_Name(imported.base, imported.name + dot + rest, may_be_helper))
                else:
                    found.append(_Name(bound_target(imported), rest, may_be_helper))
            for text, suffix, is_helper in _statements_behind(name, definitions):
                mentioned = self._mentioned((home, text))
                if mentioned is None:
                    return None
                found += [_Name(home, _shortened(one + suffix), is_helper) for one in mentioned]
        return found

    def _find_mentioned(self, statement: tuple[str, str]) -> list[str] | None:
        """Return the names in a statement, without those that its module cannot have."""
        module, text = statement
        if (namespaces := self._namespaces(module)) is None:
            return None
        names = text.split()
        homes = [home for home, _ in namespaces if self._may_hold_clients(home)]
        if any(self._is_client(home, name) for home in homes for name in names):
            return None
        tables = [definitions for _, definitions in namespaces]
        return [name for name in names if any(name.partition(".")[0] in t for t in tables)]

    def _may_hold_clients(self, module: str) -> bool:
        return self._clients.may_be_in(module.partition(".")[0])

    def _is_client(self, module: str, dotted: str) -> bool:
        if not self._may_hold_clients(module):
            return self._clients.knows(dotted)
        names = [dotted, *lineage(f"{module}.{dotted}" if dotted else module)]
        return any(map(self._clients.knows, names))

    def _find_namespaces(self, module: str) -> list[tuple[str, Definitions]] | None:
        """Return the definitions of a module, and of all that it star-imports."""
        stars = self._model.shared(Stars)
        modules = [module, *islice(stars.behind(stars.of(module)), _MAX_STEPS)]
        return None if len(modules) > _MAX_STEPS else [(m, self._definitions(m)) for m in modules]

    def _read_definitions(self, module: str) -> Definitions:
        for file in self._model.index.files_of(module)[:1]:
            text = self._model.source(file).text
            return definitions_in(file.path, file.module, file.package, text)
        return Definitions(Source("", module, module, ""))
