"""INW015: code outside the composition root imports or builds a guarded adapter."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inwards_engine.base.place import Place
from inwards_engine.base.wording import listed
from inwards_engine.config.code_options import ConstructOnlyInOptions
from inwards_engine.config.patterns import Owners, last_of, lineage
from inwards_engine.facts.kinds import DYNAMIC, TYPE_ONLY
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program, Symbol
from inwards_engine.graph.resolver import Request
from inwards_engine.rules.code.mentions import uses_of
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.objects import Objects
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.index import File

_EXEMPT_ENDINGS = ("Error", "Exception", "Warning")


class _Guard:
    """The options of one check."""

    def __init__(self, model: Model) -> None:
        options = model.config.options(ConstructOnlyInOptions)
        self._index = model.index
        self.is_idle = not options.role
        self.roots = list(map(str, options.allowed_in))
        self.role = Owners.of(options.role)
        self.allowed = Owners.of(options.allowed_in)

    def may_matter(self, request: Request) -> bool:
        return any(map(self.may_pass_on, request.modules))

    def may_pass_on(self, module: str) -> bool:
        """Is a module one whose re-exports are followed? Any other is reported for its import."""
        is_near = module in self.role or module in self.allowed
        if is_near or not (
            self.role.may_differ_below(module) or self.allowed.may_differ_below(module)
        ):
            return is_near
        return bool((found := self._index.find(module)) and found.folders)

    def holds(self, symbol: Symbol) -> bool:
        """Is a symbol a top-level class or function of the role, passed on by the usual ways?"""
        definition, binding = symbol.class_ or symbol.function, symbol.binding
        if not (binding and binding.is_top_level and definition):
            return False
        homes = filter(None, map(self._index.nearest, symbol.names[1:]))
        return definition.module.name in self.role and all(self.may_pass_on(h.name) for h in homes)

    def is_adapter(self, symbol: Symbol) -> bool:
        name = symbol.class_.name
        is_guarded = name[:1].isupper() and not name.endswith(_EXEMPT_ENDINGS)
        return is_guarded and symbol.class_.module.name in self.role


def check(model: Model) -> Iterator[Finding]:
    for file in model.checked:
        yield from _check_file(file, model)


def _check_file(file: File, model: Model) -> Iterator[Finding]:
    guard, home = model.shared(_Guard), file.module
    if guard.is_idle or home in guard.role or home in guard.allowed:
        return
    if not model.config.layers.of(home):
        return
    reported, others = [], []
    for edge in model.graph.edges(file, guard.may_matter):
        if not edge.base or edge.member.endswith(_EXEMPT_ENDINGS):
            continue
        if edge.module in guard.role and edge.kind != TYPE_ONLY:
            reported.append(edge)
            if not _is_outward(edge, model):
                yield _finding(edge.span, "imports", edge.name, guard)
        elif not edge.loader and guard.may_pass_on(edge.module):
            others.append(Import(edge.base, edge.member, alias=edge.alias))
    if others:
        source, program = model.source(file), model.shared(Program)
        for call, name in _constructions(source, others, reported, program):
            yield _finding(call.field("function").place(), "builds", name, guard)


def _is_outward(edge: Edge, model: Model) -> bool:
    """Does the layer rule report this import already?"""
    config = model.config
    layer, owner = config.layers.of(edge.importer), model.layer_of(edge)
    is_on = config.rules["INW011" if edge.kind == DYNAMIC else "INW001"].reports_in(edge.importer)
    return bool(is_on and layer and owner and not layer.may_import(owner))


def _constructions(
    source: Source, imports: list[Import], reported: list[Edge], program: Program
) -> Iterator[tuple[Node, str]]:
    """Yield the calls that build a class of the role, and come by way of some imports."""
    guard = program.model.shared(_Guard)
    words = {
        last_of(written)
        for imported in imports
        for written, name in uses_of(imported, source.text)
        if re.search(re.escape(written) + r"\s*+\(", source.text)
        and any(guard.holds(program.resolve_name(one)) for one in lineage(name)[-2:])
    }
    if not words:
        return
    module = program.open(source)
    positions = {(edge.span.line, edge.span.column) for edge in reported}
    for call in module.calls_to(*words):
        root = call.field("function").dotted()[0]
        bindings = module.bindings(root.text, root)
        places = (b.node.place() for near in bindings for b in near.scope.names[near.name])
        is_starred = not bindings and any(edge.member == "*" for edge in reported)
        is_reported = is_starred or any((p.line, p.column) in positions for p in places)
        if not is_reported and (name := _class_built(call, guard, program)):
            yield call, name


def _class_built(call: Node, guard: _Guard, program: Program) -> str:
    """Return the adapter that `Db()`, `Db.create()` or a factory function of the role gives."""
    callee, objects = call.field("function"), Objects(program)
    holder = program.resolve(callee.field("object"))
    is_method = bool(holder.class_) and guard.holds(holder)
    if not is_method and not guard.holds(program.resolve(callee)):
        return ""
    if is_method and not objects.function(callee):
        # What a class is asked for, and has from a library, is mostly a `from_url` or the like.
        made = [holder]
    else:
        made = [maker.symbol for maker in objects.results(call)]
    return next((symbol.name for symbol in made if guard.is_adapter(symbol)), "")


def _finding(place: Place, verb: str, name: str, guard: _Guard) -> Finding:
    roots = listed(guard.roots) if guard.roots else "the guarded modules themselves"
    return Finding(
        "INW015",
        place,
        name if verb == "imports" else f"{name}()",
        f'Module "{place.module}" {verb} "{name}", which only {roots} may import or build.',
        "Take the adapter as a parameter, typed with its port.",
        (
            f"Remove this use of {name}, and take the object as a parameter of the port's type.",
            f"Build it where the program is wired ({roots}), and pass it in.",
            "If only an annotation needs the name, import it under `if TYPE_CHECKING:`.",
        ),
        imported=name if verb == "imports" else "",
    )
