"""After a move, its importers load other modules than before. Does that matter to them?

One that they no longer load may have filled a registry. One that they now load may not load
everywhere.
"""

import re
from collections.abc import Iterator
from functools import cache

from inwards_engine.config.patterns import is_test, last_of, parent_of, top_of
from inwards_engine.facts.kinds import LOAD
from inwards_engine.fixes.startup import has_models, loaded_first
from inwards_engine.graph.model import Model
from inwards_engine.graph.program import Program
from inwards_engine.graph.searches import reachable
from inwards_engine.move.definitions import is_filled, top_statement
from inwards_engine.move.draft import Draft
from inwards_engine.move.load_steps import SUBCLASSES, Action, LoadSteps, top_name_of
from inwards_engine.move.load_time import LoadTime, changed_modules
from inwards_engine.move.uses import chain_of, global_uses, is_deferred
from inwards_engine.rules.dependencies.owners import Owners
from inwards_engine.rules.dependencies.scopes import scope_of
from inwards_engine.syntax.modules import Module
from inwards_engine.syntax.nodes import Node
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

# The definitions that are searched for what the moved code uses.
_MOST_FOLLOWED = 50
_OF_SOME_SYSTEMS = frozenset(
    "_winapi curses fcntl grp msvcrt nt posix pty pwd readline resource syslog termios tkinter "
    "tty winreg winsound".split()
)
_UNINDENTED_WARNING = r"(?m)^(?:warnings\.)?warn\("
_PLATFORM_TEST = re.compile(r"(?m)^(?:assert|if) .*(?:\bplatform\b|\bos\.name\b)")

# A module, and one of its top-level names.
_Name = tuple[str, str]


def side_effect_objections(draft: Draft, was: LoadTime, now: LoadTime) -> list[str]:
    is_renamed = not draft.renaming.of_symbols
    old_names = draft.old_names if is_renamed else {}
    # By each module that is lost or gained, under its old name, the importers who lose or gain it.
    lost: dict[str, list[str]] = {}
    gained: dict[str, list[str]] = {}
    for importer in sorted(changed_modules(draft, now.model), key=lambda m: (is_test(m), m)):
        if (old := old_names.get(importer, importer)) in was.modules:
            before = was.loaded_with([old])
            after = {old_names.get(module, module) for module in now.loaded_with([importer])}
            for module in before - after:
                lost.setdefault(module, []).append(importer)
            for module in after - before:
                gained.setdefault(module, []).append(importer)
    objections = [*_lost_fillers(draft, was, now, lost), *_new_demands(draft, now, gained)]
    objections += [*_early_models(was, now, gained, old_names), *_eager_loads(was, now, gained)]
    return [*objections, *_unguarded(draft, was, now)][:1]


def _lost_fillers(
    draft: Draft, was: LoadTime, now: LoadTime, lost: dict[str, list[str]]
) -> Iterator[str]:
    if not (modules := sorted(lost.keys() & was.modules.keys())):
        return
    steps, program = was.model.shared(LoadSteps), was.model.shared(Program)
    used = _used_by_moved_code(draft, program)
    clues = re.compile(rf"\b(?:{'|'.join(_clues_to(used, program))})\b")
    # Nothing but tests would load these any more.
    others = [module for module in now.modules if module not in lost and not is_test(module)]
    orphans = lost.keys() - reachable(others, now.running) - now.loaded_with(others)
    for module in modules:
        importer, parsed = lost[module][0], program.module(module)
        is_orphan = module in orphans and not is_test(importer)
        if not parsed or not (is_orphan or clues.search(parsed.text)):
            continue
        for line, action, home, name in steps.all(module):
            is_outside = is_orphan and home not in lost and not name.endswith(SUBCLASSES)
            matters = action is Action.FILL and ((home, name) in used or is_outside)
            if matters and not _is_moved(draft, module, line, program):
                yield (
                    f'"{importer}" would no longer load "{module}", which adds to '
                    f'"{home}.{name}" on line {line}.'
                )
                return


def _is_moved(draft: Draft, module: str, line: int, program: Program) -> bool:
    names = [last_of(name) for name in draft.renaming.names if parent_of(name) == module]
    places = (
        top_statement(d).place() for name in names for d in _definitions((module, name), program)
    )
    return draft.renaming.of_symbols and any(p.line <= line <= p.end_line for p in places)


def _definitions(name: _Name, program: Program) -> list[Node]:
    parsed = program.module(name[0])
    bindings = parsed.scope().names.get(name[1], []) if parsed else []
    return [binding.node for binding in bindings if binding.kind != "import"]


def _used_by_moved_code(draft: Draft, program: Program) -> list[_Name]:
    """Return the moved definitions, and those that they use, nearest first."""
    if draft.renaming.of_symbols:
        names = [(parent_of(name), last_of(name)) for name in draft.renaming.names]
    else:
        modules = filter(None, map(program.module, draft.modules))
        names = [(module.name, name) for module in modules for name in module.scope().names]
        names = [name for name in names if _definitions(name, program)]
    most, looks_at_subclasses = len(names) + _MOST_FOLLOWED, False
    for count, name in enumerate(names):
        for statement in map(top_statement, _definitions(name, program) if count < most else ()):
            looks_at_subclasses |= SUBCLASSES in statement.text
            words = re.findall(r"\w+", statement.text)
            for chain in filter(
                None, map(chain_of, global_uses(statement.module, words, statement))
            ):
                symbol = program.resolve(chain.root, *chain.names)
                if symbol.bindings and top_name_of(symbol) not in names:
                    names.append(top_name_of(symbol))
    return names + [(home, name + SUBCLASSES) for home, name in names if looks_at_subclasses]


def _clues_to(used: list[_Name], program: Program) -> set[str]:
    """Return some names, and the functions that fill them. A module that fills one names any."""
    clues = {top_of(name) for _, name in used}
    for home, name in used:
        parsed = program.module(home)
        for use in filter(is_filled, global_uses(parsed, [name]) if parsed else ()):
            clues.add(top_statement(use).definition.name or name)
    return clues


def _new_demands(draft: Draft, now: LoadTime, gained: dict[str, list[str]]) -> Iterator[str]:
    """Object to what is sure not to load everywhere. List what may not, among the mentions."""
    model, steps = now.model, now.model.shared(LoadSteps)
    need_of = cache(lambda library: _need_of(library, model))
    # The moved code brings imports to its new module, which is no gain of that module itself.
    for module in sorted({*gained, *draft.modules.values()} & now.modules.keys()):
        if is_test(module) or not (parsed := model.shared(Program).module(module)):
            continue
        sought = draft.sought_in.setdefault(parsed.path, [])
        for edge in steps.edges(module):
            is_sure = edge.kind == LOAD and edge.statement.column == 1
            if not is_sure or edge.target not in gained or edge.target in now.modules:
                continue
            if (need := need_of(edge.module)) == "unknown":
                sought.append(rf"(?m)^(?:from|import) {re.escape(edge.module)}\b")
            elif need != "present":
                yield (
                    f'"{gained[edge.target][0]}" would need "{edge.target}", which {need}, '
                    f'since "{module}" imports that.'
                )
        if module in gained:
            if re.search(_UNINDENTED_WARNING, parsed.text):
                sought.append(_UNINDENTED_WARNING)
            if line := _refusal_to_load(parsed):
                yield (
                    f'"{gained[module][0]}" would load "{module}", which may refuse to load, '
                    f"on line {line}."
                )


def _unguarded(draft: Draft, was: LoadTime, now: LoadTime) -> Iterator[str]:
    """Code from a module for one system may not load on the others."""
    for old, new in draft.modules.items() if draft.renaming.of_symbols else ():
        source, home = was.model.shared(Program).module(old), now.model.shared(Program).module(new)
        if source and home and (line := _refusal_to_load(source)) and not _refusal_to_load(home):
            yield f'"{old}" loads only on some systems, by line {line}, and "{new}" on all.'


def _refusal_to_load(module: Module) -> int:
    """Return the line of a top-level `assert sys.platform == ...`, or of such a test's `raise`."""
    if _PLATFORM_TEST.search(module.text):
        for word in module.words("assert", "raise"):
            statement = top_statement(word)
            if _PLATFORM_TEST.match(statement.text) and not is_deferred(word):
                return word.place().line
    return 0


def _need_of(imported: str, model: Model) -> str:
    """Return "present", "unknown", or why a library may be absent."""
    if top_of(imported) in STANDARD_LIBRARY or model.resolver.is_first_party(imported):
        return "some systems lack" if top_of(imported) in _OF_SOME_SYSTEMS else "present"
    folder = model.config.folder
    if (scope := model.outside.kept(scope_of, folder, folder)) is None:
        return "unknown"
    owners, declarations = Owners(scope, model), scope.manifest.declarations
    required = frozenset(one.name for one in declarations if one.ships and not one.is_optional)
    others = scope.development - required
    if owners.providers(imported, required):
        return "present"
    if owners.providers(imported, others):
        return "is not a required dependency"
    return "present" if owners.may_provide(imported, required) else "unknown"


def _eager_loads(was: LoadTime, now: LoadTime, gained: dict[str, list[str]]) -> Iterator[str]:
    """A top-level package may keep a module out of its start by importing it in functions."""
    importers = {importer for own in gained.values() for importer in own}
    packages = {top_of(module) for module in now.modules if "." in module}
    tops = {top for top in map(top_of, importers) if top in packages and not is_test(top)}
    for top in sorted(tops):
        loaded = was.loaded_with([top])
        deferred = (set[str]().union(*map(was.running, loaded)) - loaded) & was.modules.keys()
        for module in sorted(deferred & now.loaded_with([top]) & gained.keys()):
            yield f'importing "{top}" would load "{module}", which so far loads only when needed.'


def _early_models(
    was: LoadTime, now: LoadTime, gained: dict[str, list[str]], old_names: dict[str, str]
) -> Iterator[str]:
    if not any("django" in now.loaded(module) for module in gained):
        return
    is_of_models = cache(lambda module: has_models(module, now.model))
    for first in loaded_first(now.modules):
        nearest_first = [*now.loaded(first), *sorted(now.loaded_with([first]))]
        for module in (one for one in nearest_first if one in gained and is_of_models(one)):
            # One that has loaded models all along is not as early as it looks.
            if not any(map(is_of_models, was.loaded_with([old_names.get(first, first)]))):
                yield f'"{first}" would load the models of "{module}" before Django is set up.'
            break
