"""The functions behind each rule of `config/catalog.py`.

Invariant: a rule is imported only when it is asked for, so one that is off costs nothing.
"""

from collections.abc import Callable, Iterable

from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.index import File

# The one signature of a rule. It yields the findings of `model.checked`, and changes nothing.
Check = Callable[[Model], Iterable[Finding]]
Advise = Callable[[Finding, Model], Finding]
Reader = Callable[[File, Model], object]


def local_check(code: str) -> Check | None:
    """Return the part of a rule that judges each file by itself, whatever else is checked.

    It may read other files. Its findings are kept until one of those changes.
    """
    match code:
        case "INW000":
            from inwards_engine.rules.structure.unsupported_encoding import check_files as check
        case "INW001":
            from inwards_engine.rules.imports.layer_dependency import check
        case "INW002":
            from inwards_engine.rules.imports.context_independence import check
        case "INW003":
            from inwards_engine.rules.imports.public_api_only import check
        case "INW005":
            from inwards_engine.rules.imports.pure_domain import check
        case "INW006":
            from inwards_engine.rules.structure.unassigned_imports import check
        case "INW010":
            from inwards_engine.rules.imports.unknown_first_party import check
        case "INW011":
            from inwards_engine.rules.imports.dynamic_import import check
        case "INW012":
            from inwards_engine.rules.code.thin_endpoint import check_endpoints as check
        case "INW013":
            from inwards_engine.rules.code.async_blocking import check
        case "INW014":
            from inwards_engine.rules.code.ports_abstract import check
        case "INW015":
            from inwards_engine.rules.code.construct_only_in import check
        case "INW020":
            from inwards_engine.rules.code.adapter_conformance import check
        case "INW021":
            from inwards_engine.rules.imports.private_module import check
        case "FAPI007":
            from inwards_engine.rules.fastapi.yield_dependency_swallows import check
        case "FAPI009":
            from inwards_engine.rules.fastapi.depends_called import check
        case _:
            return None
    return check


def project_check(code: str) -> Check | None:
    """Return the part of a rule that weighs files against each other. It runs on every check."""
    match code:
        case "INW000":
            from inwards_engine.rules.structure.unsupported_encoding import check_folders as check
        case "INW004":
            from inwards_engine.rules.imports.import_cycles import check
        case "INW005":
            from inwards_engine.rules.dependencies.distribution_entries import check
        case "INW006":
            from inwards_engine.rules.structure.unassigned_module import check_layout as check
        case "INW007":
            from inwards_engine.rules.structure.package_shape import check
        case "INW008":
            from inwards_engine.rules.structure.missing_member import check
        case "INW012":
            from inwards_engine.rules.code.thin_endpoint import check_options as check
        case "INW016":
            from inwards_engine.rules.code.orm_naming import check
        case "INW017":
            from inwards_engine.rules.diagrams.diagram_unknown_name import check
        case "INW018":
            from inwards_engine.rules.diagrams.diagram_forbidden_edge import check
        case "INW019":
            from inwards_engine.rules.diagrams.diagram_missing_dependency import check
        case "INW101":
            from inwards_engine.rules.contracts.broken_contract import check
        case "INW102":
            from inwards_engine.rules.imports.unknown_name import check
        case "INW103":
            from inwards_engine.rules.dependencies.undeclared_dependency import check
        case "INW104":
            from inwards_engine.rules.dependencies.unused_dependency import check
        case "FAPI001":
            from inwards_engine.rules.fastapi.endpoint_metadata import check
        case "FAPI002":
            from inwards_engine.rules.fastapi.undocumented_error_response import check
        case "FAPI003":
            from inwards_engine.rules.fastapi.router_wiring import check
        case "FAPI005":
            from inwards_engine.rules.fastapi.route_shadowing import check
        case "FAPI006":
            from inwards_engine.rules.fastapi.lifespan_events import check
        case "FAPI008":
            from inwards_engine.rules.fastapi.duplicate_operation_id import check
        case _:
            return None
    return check


def readers(code: str) -> list[Reader]:
    """Return what a project check will ask `model.per_file` for, so that one pass serves all."""
    match code:
        case "INW016":
            from inwards_engine.rules.code.orm_naming import read_convention, read_names

            return [read_names, read_convention]
        case "INW102":
            from inwards_engine.rules.imports.unknown_name import unmet_imports

            return [unmet_imports]
        case "INW103":
            from inwards_engine.rules.dependencies.uses import uses_of

            return [uses_of]
        case "FAPI001":
            from inwards_engine.rules.fastapi.endpoint_metadata import read_gaps
            from inwards_engine.rules.fastapi.wiring import read_inclusions

            return [read_gaps, read_inclusions]
        case "FAPI002":
            from inwards_engine.rules.fastapi.shared_errors import read_shared_errors
            from inwards_engine.rules.fastapi.undocumented_error_response import read_endpoints
            from inwards_engine.rules.fastapi.wiring import read_inclusions

            return [read_endpoints, read_inclusions, read_shared_errors]
        case "FAPI003" | "FAPI005" | "FAPI008":
            from inwards_engine.rules.fastapi.routes import read_routes
            from inwards_engine.rules.fastapi.wiring import read_inclusions

            return [read_routes, read_inclusions]
        case "FAPI006":
            from inwards_engine.rules.fastapi.lifespan_events import read_events
            from inwards_engine.rules.fastapi.wiring import read_inclusions

            return [read_events, read_inclusions]
    return []


def adviser(code: str) -> Advise | None:
    """Return what adds costly advice to a finding, once that is known to be shown."""
    match code:
        case "INW001" | "INW005" | "INW011":
            from inwards_engine.rules.advice.outward import advise
        case "INW003":
            from inwards_engine.rules.imports.public_api_only import advise
        case "INW004":
            from inwards_engine.rules.imports.best_cut import advise
        case "INW010":
            from inwards_engine.rules.advice.similar_modules import advise
        case "INW102":
            from inwards_engine.rules.imports.unknown_name import advise
        case _:
            return None
    return advise
