"""Where a project keeps its ports and adapters, and where it is put together.

Folder listings suggest the candidates, so that the check of one edit reads only a few files.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_test, last_of, lineage
from inwards_engine.facts.record import Statement
from inwards_engine.graph.model import Model
from inwards_engine.rules.libraries import may_use

_PORTS = ("ports", "port", "interfaces", "protocols", "abstractions", "gateways")
_ADAPTERS = ("infrastructure", "infra", "adapters", "outbound", "persistence", "repos", "db")
# The likeliest first.
_ROOTS = (
    "composition_root composition bootstrap container containers wiring ioc di injection "
    "main __main__ app"
).split()
_MOST_LISTED = 300
_MOST_READ = 40


def is_named_for_ports(module: str) -> bool:
    return any(part in _PORTS for part in module.split("."))


class Places:
    """One check's view. Get it with `model.shared(Places)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._index = model.index
        self._layers = model.config.layers
        self._modules: dict[tuple[Layer, str], list[str]] = {}
        self.protocol_modules = model.facts.memo(self._find_protocol_modules)
        self.ports = cache(self._find_ports)
        self._root_candidates = model.facts.memo(self._find_root_candidates)

    def new_module(self, layer: Layer, home: str, name: str) -> str:
        """Return a free name for a module in a layer, if the layer is one plain package."""
        module, entries = f"{home}.{name}", layer.modules
        is_one_package = len(entries) == 1 and not self._layers.owners.may_differ_below(home)
        is_free = self._can_grow(layer, home) and not self._index.find(module)
        return module if is_one_package and is_free else ""

    def _find_ports(self, layer: Layer, home: str) -> str:
        """Name the module that holds a layer's ports, or would."""
        inside = islice(self._below([home]), _MOST_LISTED)
        modules = (module for module in inside if last_of(module) in _PORTS)
        if found := next((module for module in modules if self._layers.of(module) is layer), None):
            return found
        return f"{home}.ports" if self._can_grow(layer, home) else f'layer "{layer.name}"'

    def adapters(self, library: str, inner: Layer, home: str) -> str:
        """Return the package of adapters in which an outer layer may use a library, if any."""
        layers = self._layers
        outer = [o for o in layers.all if o.rank > inner.rank and may_use(o, library)]
        packages = [
            *(layers.package_in(o, home) for o in outer if o.name in _ADAPTERS),
            *(f"{above}.{name}" for above in lineage(home)[::-1] for name in _ADAPTERS),
        ]
        return next((p for p in packages if self._index.find(p) and layers.of(p) in outer), "")

    def composition_root(self, owner: Layer, implementation: str) -> str:
        """Return the module that does, or could, hand a layer's code to inner ones, if any."""
        return self._model.kept_answer(_composition_root, owner.name, implementation)

    def find_root(self, owner: Layer, implementation: str) -> str:
        ranked = []
        for order, (module, imports) in enumerate(self._root_candidates(owner)):
            is_named = _root_rank(module) < len(_ROOTS)
            # A table of URLs imports views only to list them.
            builds_it = implementation in imports and not module.endswith(".urls")
            if module != implementation and (builds_it or (is_named and imports)):
                uses_layer = any(self._layers.of(other) is owner for other in imports)
                ranked.append((not is_named, not builds_it, not uses_layer, order, module))
        return min(ranked)[-1] if ranked else ""

    def _find_protocol_modules(self, place: tuple[Layer, str]) -> list[str]:
        """Return the modules that import `Protocol`, of those that a part of a layer may use."""
        layer, home = place
        usable = [other for other in self._layers.all[::-1] if layer.may_import(other)]
        modules = [module for other in usable for module in self._modules_of(other, home)]
        modules.sort(key=lambda module: not is_named_for_ports(module))
        return [
            file.module
            for module in modules[:_MOST_READ]
            for file in self._index.files_of(module)[:1]
            if any(map(_may_bring_protocol, self._model.facts.statements_of(file)))
        ]

    def _find_root_candidates(self, owner: Layer) -> list[tuple[str, set[str]]]:
        """Return those that may import a layer, each with the project's modules that it does."""
        layers, index = self._layers, self._index
        outermost = layers.composition_root
        tops = sorted(layers.top_packages)
        nearby = [*_ROOTS, *(f"{top}.{name}" for top in tops for name in _ROOTS)]
        outer = [o for o in layers.all[::-1] if o.may_import(owner) and not o.holds_tests]
        listed = [*nearby, *(module for o in outer for module in self._modules_of(o, ""))]
        candidates = sorted((m for m in listed if _root_rank(m) < len(_ROOTS)), key=_root_rank)
        if outermost is not owner:
            candidates += self._modules_of(outermost, "")
        files = (
            file
            for module in dict.fromkeys(candidates)
            if (layers.of(module) or outermost).may_import(owner) and not is_test(module)
            for file in index.files_of(module)[:1]
        )
        return [
            (file.module, set(filter(index.find, self._model.graph.modules_named(file))))
            for file in islice(files, _MOST_READ)
        ]

    def _can_grow(self, layer: Layer, package: str) -> bool:
        found = self._index.find(package)
        return bool(found and found.folders) and self._layers.of(f"{package}.ports") is layer

    def _modules_of(self, layer: Layer, near: str) -> list[str]:
        """Return some of a layer's modules: the shallowest, and first those round `near`."""
        if (layer, near) not in self._modules:
            starts = [s for e in layer.modules for s in sorted(e.tops or [e.literal_prefix])]
            if near:
                starts = [near, self._layers.package_in(layer, near), *starts]
            below = islice(self._below(dict.fromkeys(starts)), _MOST_LISTED)
            self._modules[layer, near] = [m for m in below if self._layers.of(m) is layer]
        return self._modules[layer, near]

    def _below(self, packages: Iterable[str]) -> Iterator[str]:
        """Yield each module as soon as it is found, since one package may hold thousands."""
        pending = list(filter(self._index.find, packages))
        starts = set(pending)
        yield from pending
        for package in pending:
            for name in self._index.each_member(package):
                if (member := f"{package}.{name}") not in starts and not is_test(member):
                    pending.append(member)
                    yield member


def _composition_root(model: Model, owner: str, implementation: str) -> str:
    layer = next(layer for layer in model.config.layers.all if layer.name == owner)
    return model.shared(Places).find_root(layer, implementation)


def _may_bring_protocol(statement: Statement) -> bool:
    return "Protocol" in statement[0] or statement[0].startswith("import typing")


def _root_rank(module: str) -> int:
    """A module in a package such as `shop.ioc` counts as that."""
    *packages, last = module.split(".")
    names = [last, *(name for name in packages[1:][-1:] if name != "app")]
    return min((_ROOTS.index(name) for name in names if name in _ROOTS), default=len(_ROOTS))
