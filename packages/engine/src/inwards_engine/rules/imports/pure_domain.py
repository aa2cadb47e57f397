"""INW005: a layer, or a module that `deny` names, uses a library or a name that it may not."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from inwards_engine.config.config import Config
from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_within, top_of
from inwards_engine.facts.kinds import LOAD, TYPE_ONLY
from inwards_engine.graph.edges import Edge, load_edge
from inwards_engine.graph.model import Model
from inwards_engine.graph.presence import ELSEWHERE, MISSING, presence_of
from inwards_engine.rules.advice.steps import USE_A_PROTOCOL, no_dodges, step_for_importer
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.imports.attribute_uses import Root, name_after_loader, roots_of, uses_of
from inwards_engine.rules.imports.library_aliases import other_names
from inwards_engine.rules.libraries import Denial, denials, longest_entry, may_use
from inwards_engine.tree.index import File
from inwards_engine.tree.standard_library import STANDARD_LIBRARY


class _Limits(NamedTuple):
    """What restricts the libraries of a module."""

    layer: Layer | None
    denials: tuple[Denial, ...]
    # The denied entries of both. One may name a part of a library, as in `http.client`.
    entries: tuple[str, ...]
    tops: frozenset[str]
    # The names of the denied built-ins.
    builtins: tuple[str, ...]
    # The entries that may name a method of a class.
    methods: tuple[str, ...]
    # Each other name that an entry has, with the entry. `entries` holds those names too.
    aliases: tuple[tuple[str, str], ...]

    def denied_start(self, name: str) -> str:
        """Return the start of a dotted name that is denied, or nothing."""
        return self._listed_start(name) or (self._alias_in(name) if self.aliases else "")

    def as_listed(self, name: str) -> str:
        """Return a denied name as its entry spells it."""
        alias = "" if self._listed_start(name) else self._alias_in(name)
        return dict(self.aliases).get(alias, "") + name[len(alias) :]

    def _alias_in(self, name: str) -> str:
        entries = dict(self.aliases)
        alias = name[: longest_entry(list(entries), name)]
        is_denied = alias and self._listed_start(entries[alias] + name[len(alias) :])
        is_allowed = self.layer and longest_entry(self.layer.allowed, name) >= len(alias)
        return alias if is_denied and not is_allowed else ""

    def _listed_start(self, name: str) -> str:
        if self.layer and not may_use(self.layer, name):
            return name[: longest_entry(self.layer.denied, name)] or name.partition(".")[0]
        return name[: max([longest_entry(d.libraries, name) for d in self.denials], default=0)]

    def exempts(self, edge: Edge) -> bool:
        return edge.kind == TYPE_ONLY and self.layer is not None and self.layer.allows_type_imports


def check(model: Model) -> Iterator[Finding]:
    limits_of = model.config.derived(_limits_of)
    imports: dict[str, list[Edge]] = {}
    for limits, edge in model.edges_where(_may_be_refused, limits_of):
        if not limits.exempts(edge) and _is_library(edge, limits.layer, model):
            imports.setdefault(edge.span.path, []).append(edge)
            if limits.denied_start(edge.name):
                yield _refused(edge, limits, model, "import")
    for file in model.checked:
        own = limits_of(file.module)
        if own and (own.builtins or file.path in imports):
            for use in _denied_uses(file, imports.get(file.path, []), own, model):
                yield _refused(use, own, model, "use")
        if own and own.methods:
            from inwards_engine.rules.imports.method_uses import method_uses

            for use in method_uses(own.methods, file, model):
                if own.denied_start(use.name):
                    yield _refused(use, own, model, "use")


def _limits_of(config: Config) -> Callable[[str], _Limits | None]:
    layers, all_denials = config.layers, config.derived(denials)

    @cache
    def combined(layer: Layer | None, denied: tuple[Denial, ...]) -> _Limits | None:
        entries = (*(layer.denied if layer else ()), *(e for d in denied for e in d.libraries))
        is_limited = entries or (layer and layer.allowed is not None)
        aliases = tuple(other_names(entries))
        methods = tuple(filter(_may_be_method, entries))
        entries += tuple(alias for alias, _ in aliases)
        builtins = tuple(_members("builtins", entries))
        tops = frozenset(map(top_of, entries))
        limits = _Limits(layer, denied, entries, tops, builtins, methods, aliases)
        return limits if is_limited else None

    # The rule asks about one file after another.
    @lru_cache(1)
    def limits_of(module: str) -> _Limits | None:
        return combined(layers.of(module), tuple([d for d in all_denials if module in d.modules]))

    return limits_of


def _may_be_method(entry: str) -> bool:
    """Only in the standard library is a class likely to have a name in lower case."""
    parts = entry.split(".")
    return len(parts) > 2 and (parts[-2][:1].isupper() or parts[0] in STANDARD_LIBRARY)


def _may_be_refused(limits: _Limits, module: str, model: Model) -> bool:
    if not module or model.config.layers.of(model.resolver.owned_name(module, "")):
        return False
    return top_of(module) in limits.tops or bool(limits.layer and not may_use(limits.layer, module))


def _members(module: str, entries: Iterable[str]) -> list[str]:
    """Return the names in a module that entries lead through: `environ` for `os.environ`."""
    below = (entry[len(module) + 1 :] for entry in entries if entry.startswith(module + "."))
    return list(dict.fromkeys(rest.partition(".")[0] for rest in below))


def _denied_uses(file: File, imports: list[Edge], limits: _Limits, model: Model) -> Iterator[Edge]:
    """Yield the uses of denied names that come with an allowed import, or need none."""
    allowed = [edge for edge in imports if not limits.denied_start(edge.name)]
    roots = [r for r in roots_of(allowed) if any(is_within(e, r.target) for e in limits.entries)]
    roots += [
        Root(name, f"{edge.base}.{name}", edge.kind, is_implicit=True)
        for edge in allowed
        if edge.member == "*"
        for name in _members(edge.base, limits.entries)
    ]
    kind = TYPE_ONLY if file.path.endswith(".pyi") else LOAD
    roots += [Root(name, f"builtins.{name}", kind, is_implicit=True) for name in limits.builtins]
    # An import that is reported already is the one cause of the uses below it.
    reported = [e.name for e in imports if not (e in allowed or e.member or e.alias or e.loader)]
    for root in dict.fromkeys(roots):
        for use in uses_of(root, limits.denied_start, file, model):
            if not (limits.exempts(use) or any(is_within(m, use.name) for m in reported)):
                yield use
    for edge in (edge for edge in allowed if edge.loader):
        reached = name_after_loader(edge, file, model)
        if longest_entry(limits.entries, reached) and (name := limits.denied_start(reached)):
            base, _, member = name.rpartition(".")
            yield load_edge((base, member, "", edge.span[2:]), file, model.resolver, edge.kind)


def _is_library(edge: Edge, layer: Layer | None, model: Model) -> bool:
    if not edge.base or model.layer_of(edge):
        return False
    if not model.resolver.is_first_party(edge.module, edge.level):
        return True
    presence = layer and presence_of(edge, model)
    if presence is MISSING:
        from inwards_engine.rules.imports.supplied_modules import is_from_a_dependency

        return is_from_a_dependency(edge.base, model)
    return presence is ELSEWHERE


def _refused(edge: Edge, limits: _Limits, model: Model, act: str) -> Finding:
    layer, target = limits.layer, limits.as_listed(edge.name)
    library = limits.denied_start(target)
    shown = f'"{target}"' if target == edge.name else f'"{target}" as "{edge.name}"'
    named = [denial for denial in limits.denials if longest_entry(denial.libraries, target)]
    steps = [denial.reason for denial in named if denial.reason]
    if layer and not may_use(layer, target):
        verdict = "which it may not" if act == "use" else f'but may not use "{library}"'
        message = f'Layer "{layer.name}" {act}s {shown}, {verdict}.'
    else:
        library = target[: longest_entry(named[0].libraries, target)]
        owner = named[0].modules.match(edge.importer)
        denied = "which" if act == "use" else f'but "{library}"'
        message = (
            f'Module "{edge.importer}" {act}s {shown}, {denied} is denied '
            f'to "{owner and owner.pattern}".'
        )
    layers = model.config.layers.all
    has_home = layer and any(o.rank > layer.rank and may_use(o, target) for o in layers)
    moving = f"Move the code that needs {library} to a module that may use it."
    steps.append(step_for_importer(edge, model) or (USE_A_PROTOCOL if has_home else moving))
    return Finding(
        "INW005",
        edge.span,
        target,
        message,
        f'Keep "{library}" in code that may use it.',
        tuple([*steps, no_dodges(layer)] if layer and act == "import" else steps),
        imported=edge.name,
        statement=edge.statement.line,
    )
