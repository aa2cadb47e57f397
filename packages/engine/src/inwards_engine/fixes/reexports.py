"""Find where else a name can be imported from: a public module, or the one that it went to."""

import re
from functools import cached_property

from inwards_engine.config.patterns import is_import_name, is_test, lineage, top_of
from inwards_engine.facts.kinds import FUNCTION, LOAD, TYPE_ONLY
from inwards_engine.facts.outline import Outline
from inwards_engine.facts.source import Source
from inwards_engine.facts.statements import Import, bound_name
from inwards_engine.fixes.imports import relative
from inwards_engine.fixes.startup import has_models, loaded_first
from inwards_engine.graph.exports.lookup import Exports
from inwards_engine.graph.exports.sketches import listed_names
from inwards_engine.graph.graph import AT_LOAD
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.searches import reachable, shortest_path
from inwards_engine.rules.imports.cycle_graphs import RUNS
from inwards_engine.rules.imports.public_api_only import public_exporters
from inwards_engine.rules.runner import judge_text
from inwards_engine.syntax.modules import Module


class PublicModules:
    """Remembers the imports that it has proposed, since two of them may close a cycle."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._program = model.shared(Program)
        self._by_target: dict[str, list[str]] = {}
        self._added: dict[str, set[str]] = {}

    def choose(self, imported: Import, source: Source) -> str | None:
        if imported.name in ("", "*") or _is_timed(imported, source):
            return None
        if imported.target not in self._by_target:
            self._by_target[imported.target] = self._exporters(imported.base, imported.name)
        publics = self._by_target[imported.target]
        if publics and self._is_written_to(imported, source):
            return None
        for public in publics:
            if judge_text(source.path, f"from {public} import {imported.name}\n", self._model):
                continue
            if source.kind_of(imported) == TYPE_ONLY:
                return public
            is_cyclic = shortest_path([public], self._successors, source.module.__eq__)
            if not is_cyclic and not self._loads_models_early(source.module, public):
                self._added.setdefault(source.module, set()).add(public)
                return public
        return None

    def new_home(self, imported: Import, source: Source) -> str | None:
        """Return the one module that defines a name which the imported module lacks."""
        model = self._model
        homes = set(model.shared(Exports).definers(imported.name))
        if not is_test(source.module):
            homes = {home for home in homes if not is_test(home)}
        if len(homes) != 1 or (home := homes.pop()) in (source.module, imported.base):
            return None
        is_importable = self._can_be_written(home) and model.index.files_of(home)
        tops = {top_of(imported.base), *model.config.top_packages}
        if not is_importable or top_of(home) not in tops:
            return None
        if source.kind_of(imported) == LOAD:
            if shortest_path([home], self._successors, source.module.__eq__):
                return None
            self._added.setdefault(source.module, set()).add(home)
        return relative(home, source.package) if imported.level else home

    def newly_loaded(self, module: str) -> list[str]:
        """Return the proposed modules that importing `module` did not load directly before."""
        links = self._model.graph.links(module)
        return sorted(m for m in self._added.get(module, ()) if not links.get(m, 0) & AT_LOAD)

    def _loads_models_early(self, importer: str, public: str) -> bool:
        return self._has_models(self._loaded_with(public)) and importer in self._before_models

    @cached_property
    def _before_models(self) -> set[str]:
        starts = map(self._loaded_with, loaded_first(self._model.graph.all_links()))
        return {module for loaded in starts if not self._has_models(loaded) for module in loaded}

    def _loaded_with(self, module: str) -> set[str]:
        links = self._model.graph.links
        return reachable(lineage(module), lambda m: [t for t, k in links(m).items() if k & AT_LOAD])

    def _has_models(self, modules: set[str]) -> bool:
        return "django" in modules and any(has_models(module, self._model) for module in modules)

    def _can_be_written(self, module: str) -> bool:
        """Python knows an add-on of Odoo or Ansible by another name than the table does."""
        return is_import_name(module) and not self._model.resolver.addons.holds(module)

    def _is_written_to(self, imported: Import, source: Source) -> bool:
        """After `store.link = x` elsewhere, a re-export may still hold the earlier value."""
        file = self._model.index.file_at(source.path)
        steps = self._program.resolve_import(imported.base, imported.name).names
        places = {step.rpartition(".")[::2] for step in steps}
        exports = self._model.shared(Exports)
        return file is None or any(exports.is_added(home, name, file) for home, name in places)

    def _successors(self, module: str) -> list[str]:
        links = self._model.graph.links(module)
        return [t for t, kinds in links.items() if kinds & RUNS] + [*self._added.get(module, ())]

    def _exporters(self, module: str, name: str) -> list[str]:
        origin = self._sure_origin(module, name)
        return [
            public
            for public in public_exporters(f"{module}.{name}", self._model)
            if origin and self._can_be_written(public) and self._sure_origin(public, name) == origin
            if _offers(self._model.source(self._model.index.files_of(public)[0]), name)
        ]

    def _sure_origin(self, base: str, member: str) -> str | None:
        """Return how far a name surely is a re-export. None if its value may change."""
        steps = self._program.resolve_import(base, member).names
        # Once a submodule is loaded, it takes the place of the name that its package binds.
        if any(self._program.is_module(step) for step in steps if step != steps[-1]):
            return None
        for step in steps:
            home, _, name = step.rpartition(".")
            module = self._program.module(home)
            if module is None or module.path.endswith(".pyi"):
                return step
            is_broken = self._model.facts.of(self._model.index.files_of(home)[0]).fault
            if is_broken or re.search(rf"\bglobal\b.*\b{name}\b", module.text):
                return None
            if not _surely_imports(module, name):
                return step
        return steps[-1] if steps else None


def _is_timed(imported: Import, source: Source) -> bool:
    """Does an import count on when it runs, or on how it fails?"""
    outline = Outline(source.code_until(imported.end))
    for header in outline.headers(imported.statement):
        is_of_try = header.keyword == "else" and not any(outline.earlier_branches(header))
        if is_of_try or header.keyword in ("def", "try", "except", "finally", "with"):
            return True
    return source.kind_of(imported) == FUNCTION  # a lazy import


def _surely_imports(module: Module, name: str) -> bool:
    """Does one `from` import bind the name, always, with no star import after it?"""
    scope = module.scope()
    bindings = scope.names.get(name, ())
    if len(bindings) != 1 or not bindings[0].member or name in scope.deleted:
        return False
    statement = bindings[0].node.parent
    is_overridden = re.compile(rb"\bimport[\s\\]*+\*").search(module.data, statement.end)
    return statement.parent == module.root and not is_overridden


def _offers(public: Source, name: str) -> bool:
    """Does a module mean to export a name, or may it import it only for its own use?"""
    code = public.code_until(len(public.text))
    if "__all__" in code:
        listed = listed_names(public)
        return (
            bool(re.search(f"['\"]{name}['\"]", public.text)) if listed is None else name in listed
        )
    if any(i.alias == i.name == name for i in public.statements()):
        return True
    if not any(bound_name(i) == name for i in public.statements()):
        return True  # it is defined here
    mentions = [found.start() for found in re.finditer(rf"(?<![\w.]){name}\b", code)]
    spans = public.statement_spans()
    return all(any(start <= mention < end for start, end in spans) for mention in mentions)
