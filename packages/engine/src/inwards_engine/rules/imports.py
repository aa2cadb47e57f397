"""Judge each import of a file.

For a file in a layer, at most one of INW001 (or INW011), INW010, INW006 and INW005 speaks, in
that order. A context rule comes on top.
"""

from __future__ import annotations

from inwards_engine.config.patterns import lineage
from inwards_engine.rules import layer_dependency, pure_domain, unknown_first_party
from inwards_engine.rules.unknown_first_party import ELSEWHERE, MISSING
from inwards_engine.scan.kinds import TYPE_ONLY
from inwards_engine.scan.source import Import
from inwards_engine.scan.statements import absolute, names_after, origin_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from inwards_engine.codebase import Codebase
    from inwards_engine.config.contexts import Context
    from inwards_engine.config.layers import Layer
    from inwards_engine.findings import Finding
    from inwards_engine.rules.pure_domain import Denial
    from inwards_engine.scan.source import Source


class Standing:
    """All that a verdict knows of the importer. Files that share it share what was cleared."""

    __slots__ = ("cleared", "context", "denials", "layer", "relative_cleared")

    def __init__(
        self, layer: Layer | None, context: Context | None, denials: tuple[Denial, ...]
    ) -> None:
        self.layer = layer
        self.context = context
        self.denials = denials
        # Heads that draw no finding, whatever names they list. Relative ones go by package.
        self.cleared: set[str] = set()
        self.relative_cleared: dict[str, set[str]] = {}


class Judge:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._config = config = codebase.config
        self._denials = pure_domain.denials(config)
        self._has_contexts = bool(config.contexts.entries)
        self._standings: dict[tuple[object, ...], Standing] = {}
        self._origins: dict[str, tuple[int, str, int, int] | None] = {}
        self._is_uniform: dict[str, bool] = {}
        lists = [
            entries for layer in config.layers.all for entries in (layer.denied, layer.allowed)
        ]
        lists += [denial.libraries for denial in self._denials]
        self._split_libraries = {
            package
            for entries in lists
            for entry in entries or ()
            for package in lineage(entry)[:-1]
        }

    def standing_of(self, module: str) -> Standing | None:
        """Return None for a module whose imports no rule here looks at."""
        layer = self._config.layers.of(module)
        context = self._config.contexts.of(module) if self._has_contexts else None
        denials = tuple(d for d in self._denials if module in d.modules) if self._denials else ()
        if not (layer or self._has_contexts or denials):
            return None
        key = (layer, context, denials)
        return self._standings.get(key) or self._standings.setdefault(key, Standing(*key))

    def check(self, source: Source) -> list[Finding]:
        standing = self.standing_of(source.module)
        if standing is None:
            return []
        suspects = set(source.heads()) - standing.cleared
        if suspects:
            nearby = standing.relative_cleared.setdefault(source.package, set())
            suspects = {
                h for h in suspects - nearby if not self._clear(h, source, standing, nearby)
            }
        imports = source.statements(suspects) + source.loaded() if suspects else source.loaded()
        return [found for imported in imports for found in self._judge(imported, source, standing)]

    def _clear(self, head: str, source: Source, standing: Standing, nearby: set[str]) -> bool:
        """Try a head as if it took everything from its module, and remember it if it passes."""
        if head not in self._origins:
            self._origins[head] = origin_of(head)
        origin = self._origins[head]
        if origin is None:
            probes = [Import(name[0]) for name in names_after(head, head.index("import") + 6)]
        else:
            base = absolute(origin[0], origin[1], source.package)
            if base is None or not self._names_cannot_matter(base):
                return False
            probes = [Import(base, "*", level=origin[0])]
        for probe in probes:
            if self._judge(probe, source, standing, is_probe=True) or source.is_volatile:
                return False
        (nearby if origin and origin[0] else standing.cleared).add(head)
        return True

    def _names_cannot_matter(self, base: str) -> bool:
        if base not in self._is_uniform:
            config = self._config
            context = config.contexts.of(base) if self._has_contexts else None
            self._is_uniform[base] = not (
                base in self._split_libraries
                or config.layers.owners.looks_below(base)
                or (self._has_contexts and config.contexts.owners.looks_below(base))
                or (context and context.entry.opens_only(base))
            )
        return self._is_uniform[base]

    def _judge(
        self, imported: Import, source: Source, standing: Standing, is_probe: bool = False
    ) -> list[Finding]:
        found = self._layer_finding(imported, source, standing)
        findings = [found] if found else []
        if found and standing.layer and standing.layer.allows_types and not is_probe:
            is_exempt = found.code in ("INW001", "INW005") and source.kind_of(imported) == TYPE_ONLY
            findings = [] if is_exempt else findings
        if self._has_contexts and imported.base:
            found = self._context_finding(imported, source, standing.context)
            own = standing.context
            if found and (
                is_probe
                or not (own and own.entry.allows_types and source.kind_of(imported) == TYPE_ONLY)
            ):
                findings.append(found)
        return findings

    def _layer_finding(
        self, imported: Import, source: Source, standing: Standing
    ) -> Finding | None:
        codebase, layer = self._codebase, standing.layer
        if not imported.base:
            if layer and imported.loader:
                from inwards_engine.rules.dynamic_import import unreadable

                return unreadable(imported, source, layer, codebase)
            return unknown_first_party.climbing(imported, source) if layer else None
        owner = self._config.layers.of(imported.target)
        if owner or codebase.index.find(imported.base.partition(".")[0]):
            if layer is None:
                return None
            if owner and not layer.may_import(owner):
                return layer_dependency.outward(imported, source, layer, owner, codebase)
            presence = unknown_first_party.presence_of(imported, source, codebase)
            if presence is MISSING and not imported.loader:
                return unknown_first_party.missing(imported, source, codebase)
            if owner:
                return None
            if presence is not ELSEWHERE:
                from inwards_engine.rules.unassigned_module import unassigned_import

                return unassigned_import(imported, source, layer, codebase)
        return pure_domain.refused(imported, source, layer, standing.denials, codebase)

    def _context_finding(
        self, imported: Import, source: Source, own: Context | None
    ) -> Finding | None:
        index = self._codebase.index
        module = imported.base
        if imported.target != module and index.find(imported.target):
            module = imported.target
        other = self._config.contexts.of(module)
        if other is None or other is own:
            return None
        if (
            own
            and not own.may_import(other)
            and self._config.switches["INW002"].reports_in(source.module)
        ):
            from inwards_engine.rules.context_independence import undeclared

            return undeclared(imported, source, own, other)
        if other.entry.is_public(module):
            return None
        from inwards_engine.rules.public_api_only import private

        return private(imported, source, module, own, other, self._codebase)
