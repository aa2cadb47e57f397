"""Make the contracts. `may-import` lists are read last entry first, which gives tach's steps."""

import ast
import re
from collections.abc import Iterable, Iterator

from inwards_cli.migrate.conversion import Contract, Conversion
from inwards_cli.migrate.settings import Settings
from inwards_cli.migrate.tach.external import dependency_rules, excluded_libraries
from inwards_cli.migrate.tach.globs import as_entries, has_glob, matches_module, matches_text
from inwards_cli.migrate.tach.project import REST, Interface, Module, TachProject
from inwards_cli.migrate.tach.unseen import except_unseen
from inwards_engine.config.patterns import parent_of
from inwards_engine.config.selection import marked_pattern
from inwards_engine.config.specs import Key

_LEVELS = ("error", "warn", "off")
_NOT_KEPT = {
    "plugins": "`plugins`: dependencies that are no imports are not checked.",
    "include_string_imports": "`include_string_imports`: a string counts only in a loader's call.",
    "use_regex_matching": "`use_regex_matching`: `exclude` is read as globs.",
}


def convert(settings: Settings) -> Conversion:
    project = TachProject(settings)
    made = project.conversion
    rules = settings.table("rules")
    local_imports = rules.choice("local_imports", *_LEVELS)
    inner_kinds = ["function"]
    if not settings.flag("ignore_type_checking_imports", True):
        inner_kinds.append("type-only")
    maker = _Maker(project)
    for contract in maker.contracts():
        is_whole = local_imports == "error" or (local_imports == "warn" and "severity" in contract)
        if local_imports == "warn" and contract.pop("exact", None):
            made.losses.append('`exact`: it cannot be kept beside local_imports = "warn".')
        made.add(contract | {"kinds": ["load-time", *(inner_kinds if is_whole else ())]})
        if local_imports == "warn" and not is_whole:
            twin = {"name": f"{contract['name']}, in functions", "acyclic": None}
            made.add(contract | twin | {"kinds": inner_kinds, "severity": "warning"})
    except_unseen(
        project,
        local_imports=local_imports,
        skips_guards="type-only" not in inner_kinds,
        needs_reason=rules.choice("require_ignore_directive_reasons", *_LEVELS[::-1]) == "error",
        needs_use=rules.choice("unused_ignore_directives", "warn", "error", "off") == "error",
    )
    made.rules = dependency_rules(settings, rules)
    made.losses += [loss for key, loss in _NOT_KEPT.items() if settings.get(key)]
    made.notes += [f"`{key}` bears on no check." for key in ("cache", "map") if settings.get(key)]
    if made.contracts[1:] and any("*" in key for key in project.declared):
        made.notes.append("a module that a glob matches later joins only the first contract.")
    project.report_unread(rules)
    project.report_unread(settings)
    return made


class _Maker:
    def __init__(self, project: TachProject) -> None:
        self._project = project
        self._parts = project.parts
        self._losses = project.conversion.losses
        self._checked = {name for name, module in self._parts.items() if not module.is_unchecked}
        self._scope = project.scope() or None
        settings = project.settings
        self._is_explicit = settings.flag("layers_explicit_depends_on")
        self._is_exact = settings.flag("exact")
        self._is_acyclic = settings.flag("forbid_circular_dependencies")
        items = ({"name": i} if isinstance(i, str) else i for i in settings.items("layers"))
        layers = [Settings(item, settings.at / "layers") for item in items]
        # Highest first, each with whether it is closed.
        self._layers = {layer.text("name"): layer.flag("closed") for layer in layers}
        self._groups: dict[str, list[str]] = {}
        self._spelled: dict[str, list[str]] = {}
        self._parts_of: dict[Module, list[str]] = {}
        for name, module in self._parts.items():
            self._parts_of.setdefault(module, []).append(name)

    def contracts(self) -> Iterator[Contract]:
        if self._project.declared:
            yield self._dependencies()
        yield from self._interfaces()
        for name, module in self._parts.items():
            yield from self._visibility(name, module)
        for module in self._parts_of:
            if not module.is_unchecked:
                yield from self._deprecated(module)
                yield from self._libraries(module)

    def _entries(self, path: str) -> list[str]:
        """Spell a path that is matched against declared modules."""
        if has_glob(path) and path not in self._spelled:
            self._spelled[path] = self._spell(path)
        return self._spelled.get(path, [path])

    def _spell(self, path: str) -> list[str]:
        found = [name for name in self._parts if matches_module(path, name)]
        entries = as_entries(path)
        if entries is None:
            self._losses.append(f'the glob "{path}": its matches are listed, so add new ones.')
            return found
        # Only those that match are left for `exact` to judge.
        used = [e for e in entries if any(map(marked_pattern(e, Key()).matches, found))] or entries
        return [e if len(used) == 1 and e in used else f"({e})" for e in entries]

    def _group(self, name: str, layer: str | None = None, utilities: bool = False) -> list[str]:
        """Return the name of a group of declared modules, if it has any."""
        keys = [
            key
            for key, module in self._project.declared.items()
            if layer in (None, module.layer) and (module.is_utility or not utilities)
        ]
        name = re.sub(r"[^\w-]", "-", name)
        while self._groups.get(name, keys) != keys:
            name += "_"
        if keys:
            self._groups[name] = keys
        return [f"@{name}"] if keys else []

    def _may_import(self, module: Module) -> list[str]:
        if module.is_unchecked:
            return ["**"]
        entries = ["**"]
        if module.depends_on is not None:
            entries = [entry for path in module.depends_on for entry in self._entries(path)]
            entries += self._group("utilities", utilities=True)
        denied = [entry for path in module.cannot_depend_on for entry in self._entries(path)]
        entries += [f"!{entry.strip('()')}" for entry in denied]
        if module.layer not in self._layers:
            if module.layer:
                self._losses.append(f'the layer "{module.layer}" is not in `layers`.')
            return entries
        rank = list(self._layers).index(module.layer)
        is_open = entries == ["**"]
        is_closed = False
        for other, (layer, closes) in enumerate(self._layers.items()):
            if other < rank or is_closed:
                entries += [f"!{group}" for group in self._group(f"layer-{layer}", layer)]
            elif other > rank and not is_open and not self._is_explicit:
                entries += self._group(f"layer-{layer}", layer)
            elif other > rank and denied:
                entries += self._group(f"utilities-{layer}", layer, utilities=True)
            is_closed |= other > rank and closes
        return entries

    def _dependencies(self) -> Contract:
        project = self._project
        table = {key: self._may_import(module) for key, module in project.declared.items()}
        names_root = any(REST in (module.depends_on or ()) for module in project.declared.values())
        if names_root and project.root_module in ("forbid", "dependenciesonly"):
            self._losses.append(f'tach stops: root_module "{project.root_module}" bars <root>.')
        return {
            "name": "dependencies",
            "type": "dependencies",
            "exact": self._is_exact or None,
            "acyclic": self._is_acyclic or None,
            "scope": self._scope,
            "groups": self._groups or None,
            "may-import": table,
        }

    def _only(self, names: Iterable[str]) -> list[str]:
        """Return entries for some parts, without the other parts that are nested in them."""
        chosen = set(names)
        nested = [
            f"!{name}"
            for name in self._parts
            if name not in chosen
            and name != REST
            and self._project.part_of(parent_of(name) or REST) in chosen
        ]
        return sorted("@project" if name == REST else name for name in chosen) + nested

    def _passes_by_layer(self, importer: Module, target: Module) -> bool:
        """Do the layers settle the import, whatever `depends_on` says?"""
        is_layered = importer.layer and target.layer and importer.layer != target.layer
        return bool(is_layered) and not self._is_explicit

    def _deprecated(self, module: Module) -> Iterator[Contract]:
        listed = module.depends_on or {}
        for name in self._parts_of[module] if any(listed.values()) else ():
            targets = [
                other
                for other, target in self._parts.items()
                if next((old for path, old in listed.items() if matches_module(path, other)), False)
                and not (other == name or target.is_utility)
                and not self._passes_by_layer(module, target)
            ]
            if targets:
                yield {
                    "name": f"deprecated dependencies of {name}",
                    "type": "forbidden",
                    "modules": self._only([name]),
                    "targets": self._only(targets),
                    "indirect": False,
                    "severity": "warning",
                    "scope": self._scope,
                }

    def _libraries(self, module: Module) -> Iterator[Contract]:
        names = self._parts_of[module]
        title = names[0] + (f" and {len(names) - 1} more" if names[1:] else "")
        if module.libraries is not None:
            yield {
                "name": f"libraries of {title}",
                "type": "allowed",
                "modules": self._only(names),
                "targets": [
                    "@project",
                    *module.libraries,
                    *excluded_libraries(self._project.settings),
                ],
                "scope": self._scope,
            }
        if module.denied_libraries:
            yield {
                "name": f"libraries denied to {title}",
                "type": "forbidden",
                "modules": self._only(names),
                "targets": module.denied_libraries,
                "indirect": False,
                "scope": self._scope,
            }

    def _visibility(self, name: str, module: Module) -> Iterator[Contract]:
        """tach limits who may list a module. Those that need not list it keep their access."""
        if module.visibility is None:
            return
        allowed = [other for other in self._parts if other not in self._checked]
        for other in sorted(self._checked - {name}):
            importer = self._parts[other]
            is_visible = any(matches_text(path, other) for path in module.visibility)
            listed = importer.depends_on
            if not is_visible and name in (listed or ()):
                self._losses.append(f'tach stops: "{other}" lists "{name}", which it may not see.')
            elif (
                is_visible
                or listed is None
                or module.is_utility
                or self._passes_by_layer(importer, module)
                or any(matches_module(path, name) for path in listed)
            ):
                allowed.append(other)
        if self._parts.keys() - {name, *allowed} and name != REST:
            yield {
                "name": f"visibility of {name}",
                "type": "protected",
                "modules": self._only([name]),
                "importers": self._only(allowed),
                "scope": self._project.scope(frozenset(self._parts)) or None,
            }

    def _strict_interfaces(self) -> list[Interface]:
        code = self._project.conversion.code
        return [
            Interface(_exported(code.source(file).text), [re.escape(name)])
            for name, module in self._parts.items()
            if module.is_strict
            for file in code.index.files_of(name)[:1]
        ]

    def _interfaces(self) -> Iterator[Contract]:
        interfaces = self._project.interfaces
        if strict := self._strict_interfaces():
            if interfaces:
                self._losses.append("`[[interfaces]]`: tach drops them while a module is `strict`.")
            interfaces = strict
        # The parts that show the same names to the same importers share a contract.
        shared: dict[tuple[tuple[str, ...], frozenset[str]], list[str]] = {}
        for name in sorted(self._parts.keys() - {REST}):
            own = [i for i in interfaces if any(re.search(f"^{s}$", name) for s in i.sources)]
            importers_by_names: dict[tuple[str, ...], set[str]] = {}
            for importer in self._checked if own else ():
                seen = [i for i in own if i.visibility is None or importer in i.visibility]
                seen = [i for i in seen if i.is_exclusive][:1] or seen
                if seen:
                    names = tuple(dict.fromkeys(_whole(p) for i in seen for p in i.expose))
                    importers_by_names.setdefault(names, set()).add(importer)
            for names, importers in sorted(importers_by_names.items()):
                shared.setdefault((names, frozenset(importers)), []).append(name)
        for (names, audience), parts in shared.items():
            scope = self._project.scope(audience)
            if REST in audience or any(not entry.startswith("!") for entry in scope):
                more = f" and {len(parts) - 1} more" if parts[1:] else ""
                yield {
                    "name": f"interface of {parts[0]}{more}",
                    "type": "public",
                    "modules": self._only(parts),
                    "names": list(names),
                    "scope": scope or None,
                }


def _whole(pattern: str) -> str:
    """tach anchors a pattern without grouping it, so `a|b` means "starts with a or ends with b"."""
    has_open_choice = "|" in re.sub(r"\([^()]*\)", "", pattern)
    return f".*(?:^{pattern}$).*" if has_open_choice else pattern


def _exported(text: str) -> list[str]:
    """Return the names in a module's `__all__ = [...]`."""
    found = re.search(r"^__all__\s*=\s*(\[[^\]]*\])", text, re.MULTILINE)
    try:
        return [str(name) for name in ast.literal_eval(found[1])] if found else []
    except (ValueError, SyntaxError):
        return []
