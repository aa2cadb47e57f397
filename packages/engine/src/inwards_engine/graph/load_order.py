"""Which imports of a cycle raise ImportError, found by running imports in Python's order."""

from collections.abc import Callable, Collection, Container, Iterator
from itertools import islice
from typing import NamedTuple

from inwards_engine.facts.cache import STATEMENTS
from inwards_engine.facts.kinds import LOAD
from inwards_engine.graph.exports.partial import PartialModules, Stage
from inwards_engine.graph.failure import Failure
from inwards_engine.graph.graph import AT_LOAD
from inwards_engine.graph.model import Model
from inwards_engine.graph.resolver import Request
from inwards_engine.graph.searches import cyclic_groups, reachable

# In one cycle. Each costs a pass through all of it.
MOST_FAILURES = 50
# Modules run for one cycle: before it pays to look for what can fail at all, and in all.
_FEW_STEPS = 5_000
_MOST_STEPS = 200_000
# A line below any file's last.
_END = 1 << 30


class _Step(NamedTuple):
    """An import statement that runs at load time, and the modules that it loads, in order."""

    number: int
    request: Request
    loads: list[str]
    is_indented: bool


class LoadOrder:
    """One check's view. Get it with `model.shared(LoadOrder)`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._above = model.resolver.packages_above
        self._partial = PartialModules(model)
        self._steps = model.facts.memo(self._find_steps)
        self._loaded = model.facts.memo(self._find_loaded)
        self._called_for = model.facts.memo(self._find_called_for)
        self._facade = model.facts.memo(self._find_facade)
        self._failure_from = model.facts.memo(self._find_failure)

    def _find_loaded(self, module: str) -> list[str]:
        # Load-time links change only with the statements, and so count as a read of those.
        links, _ = self._model.facts.tracked(self._model.graph.links, module)
        self._model.facts.reads.add(module + STATEMENTS)
        return [target for target, kinds in links.items() if kinds & AT_LOAD]

    def _find_steps(self, module: str) -> list[_Step]:
        file = self._partial.source_of(module)
        if file is None:
            return []
        resolver, steps = self._model.resolver.seen_from(file), []
        for number, (text, _, column, kind) in enumerate(self._model.facts.statements_of(file)):
            if kind == LOAD:
                request = resolver.statement(text, file.package)
                loads = [m for target in request.targets for m in (*self._above(target), target)]
                # Libraries have no say.
                if loads and (len(loads) > 1 or self._model.index.find(loads[0])):
                    steps.append(_Step(number, request, loads, column > 1))
        return steps

    def _sure_steps(self, module: str) -> list[_Step]:
        from inwards_engine.graph.load_doubts import conditional_statements

        steps, facts = self._steps(module), self._model.facts
        if not any(step.is_indented for step in steps):
            return steps
        file = self._partial.source_of(module)
        assert file
        skipped = facts.from_text(conditional_statements, file)
        return [step for step in steps if step.number not in skipped]

    def failures(self, modules: Collection[str]) -> list[Failure]:
        """Return each import that fails in a cycle among some modules."""

        def successors(module: str) -> list[str]:
            return [target for target in self._loaded(module) if target in modules]

        found: dict[tuple[str, int], Failure] = {}
        for group in cyclic_groups(sorted(modules), successors):
            for failure in islice(self._failures_in(set(group)), MOST_FAILURES):
                found.setdefault((failure.importer, failure.number), failure)
        return sorted(found.values())

    def _find_failure(self, first: str) -> Failure | None:
        """Return the import that fails if a fresh Python imports a module."""
        run = _Run(self, None)
        failure = run.failure_on_the_way_to(first)
        return failure and failure._replace(is_sure=self._is_sure(failure, first, run))

    def _is_sure(self, failure: Failure, first: str, run: "_Run") -> bool:
        """It must also fail if branches are skipped, and no call may load the cycle sooner."""
        plain: Failure | None = failure
        if run.has_met_indented:
            run = _Run(self, None, skips_branches=True)
            plain = run.failure_on_the_way_to(first)
        if plain is None or plain[:2] != failure[:2]:
            return False
        passed: set[str] = set()
        done = dict.fromkeys(above for above in self._above(first) if above not in run.loading)
        for module, reached in (done | run.loading).items():
            passed.add(module)
            if targets := self._called_for((module, reached)):
                loaded = reachable(targets, lambda m: () if m in passed else self._loaded(m))
                if not (loaded - passed).isdisjoint(["", *plain.cycle]):
                    return False
        return True

    def _find_called_for(self, stage: Stage) -> set[str]:
        """Return the modules that a module's calls so far may have loaded."""
        from inwards_engine.graph.load_doubts import imported_by_calls

        module, reached = stage
        if not (file := self._partial.source_of(module)):
            return set()
        line = _END if reached is None else self._model.facts.of(file).statements[reached][1]
        targets = imported_by_calls(file, line, self._model)
        return targets.union(*map(self._above, targets))

    def _find_facade(self, top: str) -> set[str]:
        """Return the modules that have run before any other in a top-level package can."""
        return reachable([top], self._loaded) if self._above(top + ".") else set()

    def _failures_in(self, members: set[str]) -> Iterator[Failure]:
        """Import each member first, since any other start enters the group at one of them."""
        top, *other_tops = {member.partition(".")[0] for member in members}
        facade = set() if other_tops else self._facade(top)
        if not facade.isdisjoint(members):
            # There is only one order, and one run serves all such groups.
            failure = self._failure_from(top)
            yield from [failure] if failure and failure.base in members else []
            return
        requests = (step.request for member in sorted(members) for step in self._steps(member))
        if not any(request.names and request.base in members for request in requests):
            return
        packages = {package for member in members for package in self._above(member)}
        involved = packages | self._leading_to(members, packages - members - facade, facade)
        # A cycle round one of those packages can change where the group is entered.
        outside = involved - members - facade
        around = cyclic_groups(sorted(outside), lambda m: outside.intersection(self._loaded(m)))
        starts = sorted(members) + sorted(
            m for g in around if not packages.isdisjoint(g) for m in g
        )
        packages.update(*map(self._above, starts))
        involved |= packages
        confirmed: set[tuple[str, int]] = set()
        # Of each package, the starts below it that need no try: it loads them, or fails itself.
        covered: dict[str, Container[str]] = {}

        def is_open(first: str) -> bool:
            return not any(first in covered.get(package, ()) for package in self._above(first))

        for first in self._worth_trying(starts, is_open, involved, confirmed):
            run, way = _Run(self, involved), (*self._above(first), first)
            for module in way:
                failure = run.failure_of(module)
                if module in packages and module not in covered:
                    covered[module] = set(starts if failure else run.started)
                if failure:
                    break
            if failure and failure.base in members and failure[:2] not in confirmed:
                # Elsewhere an import may fail sooner, and then this one is never reached.
                real = self._failure_from(first)
                if real and real[:2] == failure[:2]:
                    confirmed.add(failure[:2])
                    yield real

    def _worth_trying(
        self,
        starts: list[str],
        is_open: Callable[[str], bool],
        involved: set[str],
        confirmed: set[tuple[str, int]],
    ) -> Iterator[str]:
        """Each run may pass all of a group. In a large one, stop once no other import can fail."""
        rest = iter(starts)
        yield from islice(filter(is_open, rest), _FEW_STEPS // len(involved))
        if not (left := list(filter(is_open, rest))):
            return
        risks = self._risks(involved)
        bases = set(risks.values())
        likely_first = filter(is_open, sorted(left, key=lambda start: start not in bases))
        for first in islice(likely_first, max(_MOST_STEPS // len(involved), MOST_FAILURES)):
            if confirmed.issuperset(risks):
                return
            yield first

    def _risks(self, modules: set[str]) -> dict[tuple[str, int], str]:
        """Return the statements that take a name which a module may lack yet, with that module."""
        steps = {module: self._steps(module) for module in modules}
        # A module has the fewest names at its first import of another.
        earliest = {
            module: next((s.number for s in own if not modules.isdisjoint(s.loads)), None)
            for module, own in steps.items()
        }
        return {
            (module, number): base
            for module, own in steps.items()
            for number, (base, names, *_), _, _ in own
            if base in modules
            and not all(self._partial.surely_has((base, earliest[base]), name) for name in names)
        }

    def _leading_to(self, members: set[str], starts: set[str], done: set[str]) -> set[str]:
        """Return the members, and the modules on the ways from some others to them."""
        importers: dict[str, list[str]] = {}

        def successors(module: str) -> list[str]:
            targets = [] if module in members or module in done else self._loaded(module)
            for target in targets:
                importers.setdefault(target, []).append(module)
            return targets

        reachable(starts, successors)
        return reachable(members, lambda module: importers.get(module, ()))


class _Run:
    """One interpreter, in which only the `involved` modules run, or else all."""

    def __init__(
        self, order: LoadOrder, involved: Container[str] | None, skips_branches: bool = False
    ) -> None:
        self.started: set[str] = set()
        self.has_met_indented = False
        self._above = order._above
        self._steps = order._sure_steps if skips_branches else order._steps
        self._partial = order._partial
        self._involved = involved
        # The modules that are loading, outermost first, with the statement that each has reached.
        self.loading: dict[str, int] = {}
        # What a module's star import took from one that lacked names, by the statement's number.
        self._short_stars: dict[str, dict[int, Stage]] = {}

    def failure_on_the_way_to(self, first: str) -> Failure | None:
        return next(filter(None, map(self.failure_of, (*self._above(first), first))), None)

    def failure_of(self, first: str) -> Failure | None:
        """Import a module, once the packages above it have run."""
        # Generators in place of recursion, since a chain of imports may be long.
        frames = [] if first in self.started else [self._execute(first)]
        while frames:
            match next(frames[-1], None):
                case None:
                    frames.pop()
                case str(module):
                    frames.append(self._execute(module))
                case failure:
                    return failure._replace(first=first)
        return None

    def _execute(self, module: str) -> Iterator[str | Failure]:
        """Yield each module that has to run before this one can go on."""
        started, loading, involved = self.started, self.loading, self._involved
        started.add(module)
        for number, request, loads, is_indented in self._steps(module):
            self.has_met_indented |= is_indented
            loading[module] = number
            for other in loads:
                if other not in started and (involved is None or other in involved):
                    yield other
            base = request.base
            if base != module and (base in loading or base in self._short_stars):
                stage = (base, loading.get(base))
                if request.names == ["*"]:
                    self._short_stars.setdefault(module, {})[number] = stage
                elif (name := self._first_lacking(stage, request)) and not self._is_caught():
                    stack = list(loading)
                    way_back = stack[stack.index(base) :] if base in loading else [base]
                    yield Failure(module, number, base, name, "", (module, *way_back))
        loading.pop(module, None)

    def _first_lacking(self, stage: Stage, request: Request) -> str | None:
        lacks = self._partial.lacks_yet
        return next((name for name in request.names if lacks(stage, name, self._short_stars)), None)

    def _is_caught(self) -> bool:
        return any(self._partial.catches(*frame) for frame in self.loading.items())
