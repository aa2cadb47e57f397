"""Moves that may clear violations of the layers. They are guesses until they are proved."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from inwards_engine.config.layers import Layer
from inwards_engine.config.patterns import is_test, is_within, last_of, parent_of
from inwards_engine.facts.kinds import TYPE_ONLY
from inwards_engine.facts.statements import Import, bound_name
from inwards_engine.graph.graph import ENTERS
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import predecessors_in
from inwards_engine.move.arrival import imports_for
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.definitions import Definitions, top_statement
from inwards_engine.move.editor import Editor
from inwards_engine.move.names import RefusedError
from inwards_engine.move.uses import global_uses
from inwards_engine.rules.finding import Finding
from inwards_engine.rules.libraries import may_use
from inwards_engine.tree.index import File

# More names than this are a redesign, and no step of a plan.
_MOST_NAMES = 12


class Candidate(NamedTuple):
    """The arguments of `inwards move`, and how many violations it should clear."""

    old: str
    new: str
    gain: int


class _Offence(NamedTuple):
    importer: str
    target: str
    # Empty if the module is imported as a whole.
    name: str


class Candidates:
    """What an inner layer needs may move inward, or the code that needs it outward."""

    def __init__(
        self, findings: list[Finding], model: Model, code: Codebase, earlier: "Candidates | None"
    ) -> None:
        self._known: dict[object, list[Candidate]] = earlier._known if earlier else {}
        self._model = model
        self._code = code
        self._layer_of = model.config.layers.of
        self._offences = [
            _Offence(found.module, target.name, found.imported[len(target.name) + 1 :])
            for found in findings
            if found.code == "INW001" and (target := model.index.nearest(found.imported))
            if self._layer_of(found.module) and self._layer_of(target.name)
        ]
        self._importers = predecessors_in(
            {
                module: [imported for imported, kinds in links.items() if kinds != ENTERS]
                for module, links in model.graph.all_links().items()
            }
        )

    def ranked(self) -> Iterator[Candidate]:
        """Yield the best first. A module is read only once its offences could outdo the best."""
        by_target: dict[str, list[_Offence]] = {}
        by_importer: dict[str, list[_Offence]] = {}
        for offence in self._offences:
            by_target.setdefault(offence.target, []).append(offence)
            by_importer.setdefault(offence.importer, []).append(offence)
        groups = [(own, self._inward) for own in by_target.values()]
        groups += [(own, self._outward) for own in by_importer.values()]
        found: list[Candidate] = []
        for offences, search in sorted(groups, key=lambda group: -len(group[0])):
            while found and found[0].gain >= len(offences):
                yield found.pop(0)
            key = (search.__name__, *offences)
            if key not in self._known:
                self._known[key] = list(search(offences))
            found = sorted([*found, *self._known[key]], key=lambda one: -one.gain)
        yield from found

    def _layer(self, module: str) -> Layer:
        layer = self._layer_of(module)
        assert layer
        return layer

    def _may_import(self, layer: Layer, module: str, kinds: int) -> bool:
        if kinds == TYPE_ONLY and layer.allows_type_imports:
            return True
        if not self._model.index.nearest(module):
            return may_use(layer, module)
        return not self._model.config.layers.forbids(layer, module)

    def _inward(self, offences: list[_Offence]) -> Iterator[Candidate]:
        target = offences[0].target
        for layer in dict.fromkeys(self._layer(offence.importer) for offence in offences):
            served = [o for o in offences if self._layer(o.importer).may_import(layer)]
            own = [o.importer for o in served if self._layer(o.importer) is layer]
            links = self._model.graph.links(target).items()
            if all(
                self._may_import(layer, other, kinds & ~ENTERS)
                for other, kinds in links
                if kinds != ENTERS
            ):
                yield from self._whole(target, layer, own[0], len(served))
            names: list[str] = []
            for name in dict.fromkeys(o.name for o in served if o.name and o.importer in own):
                names = self._closure(target, [*names, name], layer) or names
            if names:
                users = Counter(o.importer for o in served if o.name in names)
                user = max((user for user in users if user in own), key=users.__getitem__)
                homes = self._homes(layer, target, user, len(users) == 1)
                for home in homes[:2]:
                    yield Candidate(f"{target}:{','.join(names)}", home, users.total())
                if homes and (more := self._with_users(target, names, layer)):
                    yield Candidate(f"{target}:{','.join(more)}", homes[0], users.total())

    def _with_users(self, module: str, names: list[str], layer: Layer) -> list[str]:
        """Add what uses some names in their module, which then need not import them back."""
        moved = self._definitions(self._code.index.files_of(module)[0], names)
        if not moved:
            return []
        using = {top_statement(use) for name in moved.names for use in moved.uses_left(name)}
        users = [
            name
            for name, bindings in moved.module.scope().names.items()
            if top_statement(bindings[0].node) in using
        ]
        return self._closure(module, [*names, *users], layer) if users else []

    def _outward(self, offences: list[_Offence]) -> Iterator[Candidate]:
        importer = offences[0].importer
        files = self._code.index.files_of(importer)
        for layer in dict.fromkeys(self._layer(o.target) for o in offences) if files else ():
            served = [o for o in offences if layer.may_import(self._layer(o.target))]
            target = next(o.target for o in served if self._layer(o.target) is layer)
            users = self._importers.get(importer, [])
            # A module that nothing imports is found by its place, as a command or a plugin is.
            if not all(map(is_test, users)) and all(self._may_use(user, layer) for user in users):
                yield from self._whole(importer, layer, target, len(served))
            names: list[str] = []
            gain = 0
            for imported in self._code.imports(files[0]):
                if any(imported.target in (o.target, f"{o.target}.{o.name}") for o in served):
                    using = self._users_of(bound_name(imported), files[0], layer)
                    if using and len({*names, *using}) <= _MOST_NAMES:
                        names, gain = [*dict.fromkeys([*names, *using])], gain + 1
            for home in self._homes(layer, importer, target)[:2] if names else ():
                yield Candidate(f"{importer}:{','.join(names)}", home, gain)

    def _may_use(self, user: str, layer: Layer) -> bool:
        own = self._layer_of(user)
        return own is None or own.may_import(layer)

    def _homes(self, layer: Layer, module: str, other: str, is_alone: bool = False) -> list[str]:
        """Return places in a layer for code from `module`, the most fitting first.

        `other` is the module of that layer at the import's other end, and may be its one user.
        """
        index, last, words = self._model.index, last_of(module), set(module.split("."))
        own = index.find(module)
        package = module if own and own.folders else parent_of(module)
        members = [m for m in self._model.graph.all_links() if self._layer_of(m) is layer]
        members = [m for m in members if not is_test(m)]
        members.sort(key=lambda m: (-len(words.intersection(m.split("."))), m.count("."), m))
        # `orders.flows`, if `billing.flows` is imported; `core.utils`, for `graphql.core.utils`.
        is_role = any(e.parts[-1] == last_of(other) and not e.is_literal for e in layer.modules)
        sibling = [f"{package}.{last_of(other)}"] * (is_role or is_within(other, package))
        namesakes = [m for m in members[:1] if last_of(m) == last and words >= set(m.split("."))]
        packages = [m for m in members[:3] if (found := index.find(m)) and found.folders]
        holders = [p for p in packages if len(words.intersection(p.split("."))) > 1]
        fresh = [
            name
            for holder in [*holders, parent_of(other)]
            for name in (f"{holder}.{last}", f"{holder}.{last_of(parent_of(module))}_{last}")
            if holder and not index.find(name) and last_of(holder) != last
        ]
        is_close = is_alone or is_within(other, package)
        homes = [*[other] * is_close, *namesakes, *sibling * (not is_close), *fresh, other]
        return [home for home in dict.fromkeys(homes) if self._layer_of(home) is layer]

    def _whole(self, module: str, layer: Layer, neighbour: str, gain: int) -> Iterator[Candidate]:
        index = self._model.index
        files = index.files_of(module)
        # A name such as `models` or `tasks` tells a framework where to look.
        roles = {entry.parts[-1] for one in self._model.config.layers.all for entry in one.modules}
        if files and not files[0].is_package and last_of(module) not in roles:
            for home in self._homes(layer, module, neighbour):
                if not index.find(home) and last_of(home).endswith(last_of(module)):
                    yield Candidate(module, home, gain)
                    return

    def _definitions(self, file: File, names: list[str]) -> Definitions | None:
        try:
            moved = Definitions(file, names, self._code) if len(names) <= _MOST_NAMES else None
        except RefusedError:
            return None
        return moved if moved and not moved.registered() else None

    def _closure(self, module: str, names: list[str], layer: Layer) -> list[str]:
        """Add what names need from their own module. Return none if a layer cannot hold them."""
        files = self._code.index.files_of(module)
        while moved := files and self._definitions(files[0], list(dict.fromkeys(names))):
            editor = self._code.scratch_editor(files[0])
            staying = []
            for name in filter(moved.bindings, moved.needs):
                imports = imports_for(name, moved, editor)
                if not all(self._allows(layer, imported, editor) for imported in imports):
                    return []
                staying += [name] * (not imports)
            if not staying:
                return list(dict.fromkeys(names))
            names = names + staying
        return []

    def _allows(self, layer: Layer, imported: Import, editor: Editor) -> bool:
        return self._may_import(layer, imported.target, editor.source.kind_of(imported))

    def _users_of(self, name: str, file: File, layer: Layer) -> list[str]:
        """Return the top-level names that rest on an import, if they can all go to a layer."""
        parsed = self._code.parsed(file)
        defined = {
            top_statement(binding.node): own
            for own, bindings in parsed.scope().names.items()
            for binding in bindings
            if binding.kind != "import"
        }
        names = [name]
        for known in names:
            uses = global_uses(parsed, [known]) or [
                use
                for use in parsed.words(known)
                if known == name and top_statement(use) in defined
            ]
            for statement in map(top_statement, uses):
                if statement not in defined or len(names) > _MOST_NAMES:
                    return []
                names += [defined[statement]] * (defined[statement] not in names)
        takers = (
            taker.module for own in names[1:] for taker in self._code.takers(file.module, own)
        )
        can_go = names[1:] and all(self._may_use(taker, layer) for taker in takers)
        return names[1:] if can_go and self._definitions(file, names[1:]) else []
