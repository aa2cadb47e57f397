"""What a file uses without importing it by name.

`import os` gives `os.environ`, and after `import shop.domain.order`, `shop.infrastructure.db` works
too. A file is parsed only if a search of its text finds a use that the rule asks for.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from inwards_engine.config.patterns import top_of
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.literals import matches_at
from inwards_engine.facts.record import Span
from inwards_engine.facts.source import Source
from inwards_engine.graph.edges import Edge, load_edge
from inwards_engine.graph.model import Model
from inwards_engine.tree.index import File

# `.x`, or how `getattr(name, "x")`, `vars(name)["x"]` and `name.__dict__["x"]` go on.
_ATTRIBUTE = r"""\)?[\s\\]*+\.[\s\\]*+(\w++)|(?:\s*+,\s*+|\)?\[)["'](\w++)["'](?:[^][()]*+[])])?"""
_USE = rf"""(?<![."'`])\w++(?>((?:{_ATTRIBUTE}){{0,20}}))(?! import\b)"""
# What stands before the value in `alias = name` or `alias: Type = name`.
_ASSIGNED = r"[ \t]*+(\w++) *+(?::[^=]*+)?= *+(?:getattr\()*+"
_MAX_ALIASES = 50


class Root(NamedTuple):
    """A name in a file, and the dotted name that it stands for."""

    name: str
    target: str
    # The kind of the import that binds it.
    kind: int
    # A built-in, or a name from a star import: it holds wherever nothing else is bound to it.
    is_implicit: bool = False


def roots_of(edges: Iterable[Edge]) -> list[Root]:
    """Return the names that some imports bind. `import a.b` binds `a`."""
    roots: dict[tuple[str, str], Root] = {}
    for edge in edges:
        if edge.base and not edge.loader and edge.member != "*":
            target = edge.name if edge.alias or edge.member else edge.name.partition(".")[0]
            name = edge.alias or edge.member or target
            roots.setdefault((name, target), Root(name, target, edge.kind))
    return list(roots.values())


def imported_modules(file: File, may_matter: Callable[[str], bool], model: Model) -> list[Root]:
    """Return the names that a file binds to whole modules, of those that pass a test."""
    # Most statements take plain names from a module, and are passed over at once.
    binding = [
        request
        for request in model.graph.requests(file)
        if not request.names or request.modules != [request.base]
        if any(may_matter(m if request.names else m.partition(".")[0]) for m in request.modules)
    ]
    edges = model.graph.edges(file, binding.__contains__) if binding else ()
    roots = roots_of(edge for edge in edges if edge.module == edge.name)
    return [root for root in roots if may_matter(root.target)]


def attributes_written(root: Root, file: File, model: Model) -> set[str]:
    """Return what follows a root in a file's text, as in `.db.connect`. Comments count too."""
    return model.facts.from_text(_attributes_in_text, file, root.name)[0]


def uses_of(root: Root, wanted: Callable[[str], str], file: File, model: Model) -> Iterator[Edge]:
    """Yield an edge for each use of a root that `wanted` picks out.

    It is given the whole dotted name, such as `os.environ.get`, and returns the start of it that
    the edge is to name, or nothing. A use in an annotation is type-only.
    """
    written, aliases = model.facts.from_text(_attributes_in_text, file, root.name)
    if not any(wanted(root.target + attributes) for attributes in written):
        return
    if root.is_implicit and _comes_from_a_star(root.name, file, model):
        return
    imported = "" if root.is_implicit else root.target
    for use in model.facts.from_text(_uses_in_code, file, root.name, imported, *aliases):
        attributes, of_alias, span, is_annotation = use
        # After `env = os.environ`, the uses of `env` have that line as their one cause.
        if of_alias is not None and wanted(root.target + of_alias):
            continue
        if name := wanted(root.target + attributes):
            base, member = (name, "") if model.index.find(name) else name.rpartition(".")[::2]
            kind = TYPE_ONLY if is_annotation else root.kind
            yield load_edge((base or name, base and member, "", span), file, model.resolver, kind)


def name_after_loader(edge: Edge, file: File, model: Model) -> str:
    """Return the dotted name that `__import__("os").environ` reaches."""
    end = f"{edge.span.end_line}:{edge.span.end_column}"
    start = top_of(edge.base) if edge.loader == "__import__" and not edge.member else edge.base
    return start + model.facts.from_text(_attributes_after, file, end)


def _attributes_after(source: Source, position: str) -> str:
    found = re.compile(rf"(?:{_ATTRIBUTE}){{0,20}}").match(source.text, source.offset_of(position))
    return _dotted(found[0] if found else "")


def _dotted(written: str) -> str:
    taken = map("".join, re.findall(_ATTRIBUTE, written))
    return "".join(f".{one}" for one in taken if one != "__dict__")


def _comes_from_a_star(name: str, file: File, model: Model) -> bool:
    """Does a star import of the project's own code bind a name?"""
    from inwards_engine.graph.exports.sketches import evident_names
    from inwards_engine.graph.exports.stars import Stars

    stars = model.shared(Stars)
    return any(
        name in model.facts.from_text(evident_names, other)
        for origin in stars.behind(stars.of(file.module), name)
        for other in model.index.files_of(origin)
    )


def module_reached(package: str, name: str, model: Model) -> str:
    """Return the innermost module that the attributes from a package to a dotted name pass."""
    reached = package
    for attribute in name[len(package) :].split(".")[1:]:
        if (inner := model.resolver.module_of(reached, attribute)) == reached:
            break
        reached = inner
    return reached


def _attributes_in_text(source: Source, name: str) -> tuple[set[str], list[str]]:
    """Return what may follow a name or its aliases, as in `.infrastructure.db`, and the aliases."""
    text = source.text
    written = set()
    names = [(name, "")]
    for own, before in names:
        for found in matches_at(_USE, text, own):
            attributes = before + _dotted(found[1])
            written.add(attributes)
            alias = _alias_made(text, found)
            if alias and (alias, attributes) not in names and len(names) <= _MAX_ALIASES:
                names.append((alias, attributes))
    return written, sorted({alias for alias, _ in names} - {name})


def _alias_made(text: str, value: re.Match[str]) -> str:
    start, end = value.span()
    if not text.endswith(("=", "= ", "getattr("), 0, start) or text.startswith(
        ("(", "[", ","), end
    ):
        return ""
    assigned = re.fullmatch(_ASSIGNED, text[max(start - 200, 0) : start].rpartition("\n")[2])
    return assigned[1] if assigned else ""


def _uses_in_code(
    source: Source, name: str, imported: str, *aliases: str
) -> list[tuple[str, str | None, Span, bool]]:
    """Return each use's attributes, those that its alias holds, its span, and if it is a type."""
    from inwards_engine.syntax.attributes import attributes_taken
    from inwards_engine.syntax.excerpts import MAX_PARSED, Cutter

    cutter, names = Cutter(source), [name, *aliases]
    spans = cutter.spans(names, [], names)
    excerpt = cutter.excerpt(
        spans if sum(end - start for start, end in spans) <= MAX_PARSED else []
    )
    return [
        (
            attributes,
            of_alias,
            source.span(*excerpt.span_of(node)),
            any(outer.kind == "type" for outer in node.ancestors()),
        )
        for node, attributes, of_alias in attributes_taken(excerpt.module, name, imported, aliases)
    ]
