"""All that every check needs to know of a file."""

from collections.abc import Callable
from typing import NamedTuple

from inwards_engine.base.place import Place
from inwards_engine.facts.comments import Directive, directives, may_have_either, script_block
from inwards_engine.facts.definitions import defined_names
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.tree.index import File

# The records inside `FileFacts` are plain tuples, which `marshal` stores and loads fastest.
# A span is a line and column, then the same of its end.
Span = tuple[int, int, int, int]
# An import statement's text, its line and column, and its kind.
Statement = tuple[str, int, int, int]
# What a loader call imports: `Import.base`, `Import.name`, the loader, and the call's span.
Load = tuple[str, str, str, Span]
# A `Directive`, with a span for its place.
Suppression = tuple[Span, tuple[str, ...], str, str, int, int, tuple[int, int] | None]

# Stands in for the name of a load that has no target: its bytes could hide any.
DISGUISED = "<disguised>"

# Following loaders takes a parser, which lives in a layer further out.
FindLoads = Callable[[Source], list[Import]]


class FileFacts(NamedTuple):
    """A function of a file's bytes and its module's name, so it holds until the file changes."""

    statements: list[Statement]
    loads: list[Load]
    # See `defined_names`.
    names: str
    suppressions: list[Suppression]
    # Why the file could not be read, as a subject and a reason.
    fault: tuple[str, str] | None
    # The TOML in which a script lists its own dependencies.
    script: str | None

    def directives(self, file: File) -> list[Directive]:
        return [
            Directive(Place(file.path, file.module, *kept[0]), *kept[1:])
            for kept in self.suppressions
        ]


def facts_of(source: Source, find_loads: FindLoads) -> FileFacts:
    loads = [
        (load.base, load.name, load.loader, source.span(load.start, load.end))
        for load in find_loads(source)
    ]
    statements = source.written_statements()
    suppressions: list[Suppression] = []
    has_comments = may_have_either(source.text)
    if has_comments and (comments := directives(source)):
        wrapped = [(line, line + text.count("\n")) for text, line, _, _ in statements]
        wrapped += [(span[0], span[2]) for _, _, _, span in loads]
        by_line = {line: lines for lines in wrapped if lines[0] < lines[1] for line in lines}
        suppressions = [(c.place[2:], *c[1:6], by_line.get(c.place.line)) for c in comments]
    script = script_block(source) if has_comments else None
    names = defined_names(source.text, source.code_so_far)
    return FileFacts(statements, loads, names, suppressions, source.fault, script)
