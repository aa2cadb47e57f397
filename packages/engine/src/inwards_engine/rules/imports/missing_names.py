"""The search for the names that INW102 reports, and their wording."""

from collections.abc import Iterator

from inwards_engine.config.patterns import is_test, lineage
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.graph.edges import Edge
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import MISSING, may_mean_a_neighbour, presence_without_file
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.layer_dependency import forbidden_owner
from inwards_engine.rules.libraries import may_mean_a_library
from inwards_engine.rules.spelling import Speller
from inwards_engine.tree.index import File

_MAX_HOMES = 3
_NO_QUIETING = "Do not wrap the import in try/except or add a placeholder to quiet this."


def findings_in(file: File, unmet: list[Edge], model: Model) -> Iterator[Finding]:
    """Yield a finding for each of a file's `unmet_in` that no other file makes up for."""
    exports = model.shared(Exports)
    for edge in unmet:
        if _has_to_go(edge, model) or _is_supplied(edge, model.seen_from(file)):
            continue
        if exports.is_added(edge.base, edge.member, file):
            continue
        if exports.lacks(edge.base, edge.member):
            yield _unknown(edge)
        elif _surely_runs(edge, file, model):
            yield _never_bound(edge)


def _has_to_go(edge: Edge, model: Model) -> bool:
    """An edit's import that INW001 forbids is not worth a search of the project for its name."""
    layer = model.config.layers.of(edge.importer)
    if not (model.is_edit and layer and model.config.rules["INW001"].reports_in(edge.importer)):
        return False
    return edge.kind != TYPE_ONLY and forbidden_owner(layer, edge, model) is not None


def _is_supplied(edge: Edge, model: Model) -> bool:
    from inwards_engine.rules.imports import supplied_modules as supplied

    module = model.index.find(edge.base)
    name = edge.name if module and module.folders else edge.base
    # These findings are kept while the build's scripts stand, so the note not to keep them can go.
    is_built, _ = model.facts.tracked(lambda _: supplied.is_from_a_nested_build(name, model), None)
    return is_built or supplied.is_from_a_dependency(name, model)


def _surely_runs(edge: Edge, file: File, model: Model) -> bool:
    from inwards_engine.graph.exports.guards import sets_type_checking

    if edge.statement.column > 1 and model.facts.from_text(sets_type_checking, file):
        return False
    return not model.shared(Exports).is_for_type_checkers(file.module)


def _unknown(edge: Edge) -> Finding:
    return Finding(
        "INW102",
        edge.span,
        edge.name,
        f'Module "{edge.base}" has no name "{edge.member}".',
        "Import a name that exists, or define this one first.",
        (
            "If it was renamed or removed, change every import of it, or put it back.",
            f"If it is new, define it in {edge.base} before you import it.",
            _NO_QUIETING,
        ),
        imported=edge.name,
        statement=edge.statement.line,
    )


def _never_bound(edge: Edge) -> Finding:
    return _unknown(edge)._replace(
        message=f'Module "{edge.base}" has no name "{edge.member}" at run time: it is only '
        "annotated, or bound in a branch that an import skips, such as `if TYPE_CHECKING:`.",
        fix="Import it from the module that defines it, or only for type checking.",
        steps=(
            "If only annotations need it here, put this import under TYPE_CHECKING too.",
            f"If {edge.base} should give it, bind it there in code that runs.",
            _NO_QUIETING,
        ),
    )


def unmet_in(file: File, model: Model) -> list[Edge]:
    """Return the imports of names that their modules, left to themselves, do not have."""
    exports = model.shared(Exports)
    statements = zip(
        model.facts.imports_of(file).statements, model.graph.requests(file), strict=False
    )
    suspects = {
        id(request)
        for (_, _, _, kind), request in statements
        if exports.may_lack_any(request, kind == TYPE_ONLY)
    }
    return [
        edge
        for edge in (model.graph.edges(file, lambda r: id(r) in suspects) if suspects else ())
        if edge.member.isidentifier()
        and exports.lacks(edge.base, edge.member, edge.kind == TYPE_ONLY)
        and not _may_lie_elsewhere(edge, model)
        and not _is_optional(edge, file, model)
    ]


def _may_lie_elsewhere(edge: Edge, model: Model) -> bool:
    """Could Python find another module of that name, or a submodule outside the project?"""
    index, top = model.index, edge.base.partition(".")[0]
    outermost, module = index.find(top), index.find(edge.base)
    assert outermost
    assert module
    if not edge.level:
        # An installed `alembic` wins over a folder of migrations with that name.
        if not module.home and model.resolver.yields_to_libraries(outermost):
            return True
        if may_mean_a_neighbour(edge, index) or may_mean_a_library(edge, model):
            return True
    if not module.folders:
        return False
    return presence_without_file(edge.name, model) is not MISSING


def _is_optional(edge: Edge, file: File, model: Model) -> bool:
    from inwards_engine.graph.exports.guards import guarded_imports

    return (edge.span.line, edge.span.column) in model.facts.from_text(guarded_imports, file)


def hints_for(imported: str, importer: str, model: Model) -> list[str]:
    """Say where a missing name is defined, and which names are close to it."""
    module, _, name = imported.rpartition(".")
    similar = [] if model.shared(Speller).is_spent else model.kept_answer(_similar, module, name)
    hints = [f"Did you mean {other}?" for other in similar]
    if homes := _homes(name, module, importer, model):
        hints.insert(0, f"{name} is defined in {' and in '.join(homes)}.")
    return hints


def _similar(model: Model, module: str, name: str) -> list[str]:
    return model.shared(Speller).closest(name, model.shared(Exports).offered(module) - {name})


def _homes(name: str, near: str, importer: str, model: Model) -> list[str]:
    """Return the nearest modules that define a name and that the importer's layer may use."""
    layers = model.config.layers
    own = layers.of(importer)
    definers = dict.fromkeys(model.shared(Exports).definers(name))
    # A common name has thousands of definers, so only the nearest are looked at.
    nearest_first = (
        home
        for start in [*(package + "." for package in reversed(lineage(near))), ""]
        for home in definers
        if (home + ".").startswith(start)
    )
    homes: list[str] = []
    for home in nearest_first:
        if home in (importer, near, *homes) or (is_test(home) and not is_test(importer)):
            continue
        if not (own and (layer := layers.of(home)) and not own.may_import(layer)):
            homes.append(home)
        if len(homes) == _MAX_HOMES:
            break
    return homes
