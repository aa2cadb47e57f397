"""Would a move make the program fail while it loads?

`load_order` finds the `from` imports that raise ImportError. A move is held to more: whichever
module is imported first, no code may newly use a part of a module that is not there yet.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from inwards_engine.base.wording import shown_chain
from inwards_engine.config.patterns import is_within, lineage, parent_of
from inwards_engine.facts.kinds import DYNAMIC, FUNCTION
from inwards_engine.graph.failure import Failure
from inwards_engine.graph.graph import AT_LOAD
from inwards_engine.graph.load_order import LoadOrder
from inwards_engine.graph.model import Model
from inwards_engine.graph.searches import cyclic_groups, predecessors_in, reachable
from inwards_engine.move.draft import Draft
from inwards_engine.move.load_steps import Action, LoadSteps, Step

# The modules that are parsed, to see what they read and call. Of the rest, only imports count.
_MOST_PARSED = 100

# By the dotted name that is used too early, the cycle from its user round to that again.
_EarlyUses = dict[str, list[str]]


class LoadTime:
    """One state of the project. Get it with `model.shared(LoadTime)`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.modules = self._links = model.graph.all_links()

    def _targets(self, module: str, kinds: int) -> list[str]:
        return [target for target, own in self._links.get(module, {}).items() if own & kinds]

    def running(self, module: str) -> set[str]:
        """Return the modules that may run because of a module's imports, at any time."""
        later, above = self._targets(module, FUNCTION | DYNAMIC), self.model.resolver.packages_above
        entered = (p for target in later for p in above(target) if not is_within(module, p))
        return {*later, *entered, *self.loaded(module)}

    def loaded(self, module: str) -> list[str]:
        return self._targets(module, AT_LOAD)

    def loaded_with(self, modules: Iterable[str]) -> set[str]:
        """Return all that has run once some modules are imported, libraries too."""
        return reachable({p for module in modules for p in lineage(module)}, self.loaded)

    def cyclic(self, modules: set[str]) -> set[str]:
        """Return the members of the load-time cycles that some modules lie in."""
        groups = cyclic_groups(sorted(modules), self.loaded)
        return set[str]().union(*(group for group in groups if not modules.isdisjoint(group)))

    def failures(self, modules: set[str]) -> list[Failure]:
        return self.model.shared(LoadOrder).failures(self.cyclic(modules))


class _Rehearsal:
    """Runs the steps of the modules in a fresh Python, for one first module after another."""

    def __init__(self, model: Model, involved: set[str], parsed: set[str]) -> None:
        self._steps = model.shared(LoadSteps)
        self._involved = involved
        self._parsed = parsed
        self._runs: dict[str, tuple[set[str], _EarlyUses]] = {"": (set(), {})}

    def early_uses(self, first: str) -> _EarlyUses:
        for module in lineage(first):
            if module not in self._runs:
                started, early = self._runs[parent_of(module)]
                self._runs[module] = self._run(module, set(started), dict(early))
        return self._runs[first][1]

    def _run(self, first: str, started: set[str], early: _EarlyUses) -> tuple[set[str], _EarlyUses]:
        # The modules that are loading, outermost first, with the line that each has reached.
        loading: dict[str, int] = {}
        frames: list[tuple[str, Iterator[Step]]] = []

        def start(module: str) -> None:
            if module not in started and module in self._involved:
                started.add(module)
                steps = self._steps.all if module in self._parsed else self._steps.imports
                frames.append((module, iter(steps(module))))

        start(first)
        while frames:
            user, steps = frames[-1]
            if (step := next(steps, None)) is None:
                loading.pop(frames.pop()[0], None)
                continue
            loading[user], action, module, name = step
            if action is Action.IMPORT:
                start(module)
            elif action is Action.READ and module in loading:
                for missing in self._steps.lacking(module, name, loading[module]):
                    stack = list(loading)
                    cycle = [user, *stack[stack.index(module) :]]
                    early.setdefault(f"{module}.{missing}".rstrip("."), cycle)
        return started, early


def changed_modules(draft: Draft, after: Model) -> set[str]:
    files = (after.index.file_at(change.new_path) for change in draft.changes.values())
    return {file.module for file in files if file}


def shifted_modules(draft: Draft, was: LoadTime, now: LoadTime) -> set[str]:
    """Return the modules that may now load for another set of importers, or in another order.

    A module that moves between packages which import nothing loads just as it did.
    """
    if draft.renaming.of_symbols:
        [(old, new)] = draft.modules.items()
        return {old, new} | ({*lineage(old)} ^ {*lineage(new)})
    moves = draft.renaming.names.items()
    packages = {p for old, new in moves for p in {*lineage(old)[:-1]} ^ {*lineage(new)[:-1]}}
    # Its importers come to spell a top-level module as an attribute, which is set last.
    is_top_level = any("." not in old for old, _ in moves)
    old_names = draft.old_names

    def has_new_link(module: str) -> bool:
        had = map(draft.renaming.of, was.running(old_names.get(module, module)))
        return not packages.issuperset(now.running(module).difference(had))

    if is_top_level or any(was.running(p) or now.running(p) for p in packages):
        return {*packages, *draft.modules, *old_names}
    return set(filter(has_new_link, changed_modules(draft, now.model)))


def load_objections(draft: Draft, was: LoadTime, now: LoadTime, shifted: set[str]) -> list[str]:
    changed = changed_modules(draft, now.model)
    objection = _failing_import(draft, was, now, changed)
    objection = objection or _early_use(draft, was, now, changed, shifted)
    return [objection] if objection else []


def _failing_import(draft: Draft, was: LoadTime, now: LoadTime, changed: set[str]) -> str:
    old_names = draft.old_names

    def earlier(module: str) -> set[str]:
        return {module, old_names.get(module, module)}

    failures = now.failures(changed)
    known = was.failures(set().union(*map(earlier, changed))) if failures else []
    # A cycle that may fail already can work by luck, which a change of its imports would end.
    reordered = {*old_names, *draft.modules} if draft.renaming.of_symbols else set()
    for failure in failures:
        is_old = any(
            f.importer in earlier(failure.importer) and f.name == failure.name for f in known
        )
        if not is_old or any(reordered.intersection(lineage(m)) for m in failure.cycle):
            return (
                f"it {'disturbs' if is_old else 'adds'} a failing import cycle, "
                f'{shown_chain(list(failure.cycle))}: "{failure.base}" does not have '
                f'"{failure.name}" yet when "{failure.first}" is imported first.'
            )
    return ""


def _early_use(
    draft: Draft, was: LoadTime, now: LoadTime, changed: set[str], shifted: set[str]
) -> str:
    ahead = reachable(shifted, lambda module: was.running(module) | now.running(module))
    tangled = set[str]().union(*cyclic_groups(sorted(ahead), now.running))
    # `a.b.c.f()` fails while `a.b` loads, though its module has no link to `a.b`.
    suspects = tangled | {m for m in changed & ahead if not ahead.isdisjoint(lineage(m)[:-1])}
    if not suspects:
        return ""
    near = changed & ahead | shifted
    # In a large tangle, only the load-time cycles round the changed modules are parsed.
    wider = near | suspects if len(suspects) <= _MOST_PARSED else now.cyclic(near)
    by_risk = [*sorted(shifted), *sorted(near & wider), *sorted(wider)]
    parsed = list(islice(dict.fromkeys(by_risk), _MOST_PARSED))
    firsts = [m for m in dict.fromkeys([*parsed, *sorted(changed)]) if m in now.modules]

    old_names = draft.old_names
    later = _rehearsal(now, firsts, set(parsed))
    found = [(first, early) for first in firsts if (early := later.early_uses(first))]
    if not found:
        return ""
    # A new module is held against the one that it came from.
    origins = {m: m if m in was.modules else old_names.get(m, m) for m in firsts}
    if not draft.renaming.of_symbols:
        origins |= old_names
    earlier = _rehearsal(was, [*origins.values()], {origins.get(m, m) for m in parsed})
    for first, early in found:
        known = {draft.renaming.of(name) for name in earlier.early_uses(origins[first])}
        for name, cycle in early.items():
            if name not in known:
                return (
                    f'in the import cycle {shown_chain(cycle)}, "{cycle[0]}" would use "{name}" '
                    f'before that may have finished loading, when "{first}" is imported first.'
                )
    return ""


def _rehearsal(state: LoadTime, firsts: list[str], parsed: set[str]) -> _Rehearsal:
    """Leave out the modules that lead to no cycle, which are most."""
    steps = state.model.shared(LoadSteps)

    @cache
    def needed(module: str) -> set[str]:
        own = steps.all(module) if module in parsed else ()
        # The packages round a module are started before it, so to import them does nothing.
        used = {
            step.module
            for step in own
            if step.action is Action.READ or not is_within(module, step.module)
            if step.action is not Action.FILL and step.module != module
        }
        return used.union(state.loaded(module))

    links = {m: needed(m) for m in reachable({p for m in firsts for p in lineage(m)}, needed)}
    importers = predecessors_in(links)
    cyclic = set[str]().union(*cyclic_groups(sorted(links), links.__getitem__))
    # A module that reads from itself is in no cycle, and may fail all the same.
    cyclic.update(m for m in parsed if any(s[1:3] == (Action.READ, m) for s in steps.all(m)))
    return _Rehearsal(state.model, reachable(cyclic, lambda m: importers.get(m, ())), parsed)
