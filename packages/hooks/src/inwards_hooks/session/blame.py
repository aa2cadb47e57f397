"""Old or new: check a checkout under the terms in force, and compare with what its record knows."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from inwards_engine.base.files import is_inside
from inwards_engine.compare.blame import on_added_imports, own_link, shown_links
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Moves, Snapshot, is_linked
from inwards_engine.config.patterns import parent_of, top_of
from inwards_engine.graph.model import Model
from inwards_engine.report.outcome import Report
from inwards_engine.report.policy import in_order
from inwards_engine.rules.finding import ERROR, WARNING, Finding, Identity
from inwards_hooks.session.configs import config_of
from inwards_hooks.session.origins import BASELINED, SUPPRESSED, Origin
from inwards_hooks.session.parts import Part
from inwards_hooks.session.state import Session
from inwards_hooks.session.store import short_hash
from inwards_hooks.settings_files import text_now

# What the record holds, by standing.
Known = dict[str, list[Identity]]

_ENDINGS = (".py", ".pyi", f"{os.sep}__init__.py", f"{os.sep}__init__.pyi")


class Verdict(NamedTuple):
    """What one config's check found.

    `rejected` has the findings whose suppression the agent added, which are new or old too.
    `gone` has the recorded files that are no more, `moves` the new paths of some, and `modules`
    their new names.
    """

    new: list[Finding]
    old: list[Finding]
    rejected: list[Finding]
    suppressed: list[Finding]
    baselined: list[Finding]
    model: Model
    gone: Set[str] = frozenset()
    moves: Mapping[str, str] = {}
    modules: Mapping[str, str] = {}

    def excuse(self, findings: Iterable[Finding]) -> None:
        """Make some findings old, and honour their suppressions."""
        excused = set(findings)
        honoured = excused.intersection(self.rejected)
        self.old.extend(filter(excused.__contains__, self.new))
        self.old[:] = [finding for finding in self.old if finding not in honoured]
        self.new[:] = [finding for finding in self.new if finding not in excused]
        self.suppressed.extend(filter(honoured.__contains__, self.rejected))
        self.rejected[:] = [finding for finding in self.rejected if finding not in honoured]


def key_of(finding: Finding, copy: int = 1) -> str:
    return key_for(finding.identity, finding.path, copy)


def key_for(identity: Identity, path: str, copy: int = 1) -> str:
    # Which of its files a cycle is shown on may change.
    return short_hash(("" if is_linked(identity) else path, identity, copy))


def step_of(finding: Finding) -> str:
    """Name the import that a cycle or chain stands on. Its key changes with each module in it."""
    return short_hash((finding.graph, own_link(finding))) if shown_links(finding) else ""


def keyed(findings: Iterable[Finding]) -> dict[Finding, str]:
    """Give each finding a key that lasts from one check to the next, and each copy its own."""
    copies: Counter[str] = Counter()
    keys = {}
    for finding in findings:
        copies[key := key_of(finding)] += 1
        keys[finding] = key if copies[key] == 1 else key_of(finding, copies[key])
    return keys


def judge(origin: Origin, part: Part, paths: Sequence[str] | None = None) -> Verdict:
    """Judge the edited `paths`, or all that a config governs. Raises InwardsError."""
    session = origin.session
    report, model = part.check(paths, follow=not paths or _may_add_link(session, part, paths))
    _drop_foreign(report, origin, model)
    known = _known(origin, part, model)
    verdict = _compare(report, known, model, {})
    suspects = verdict.new + verdict.rejected
    # No move explains a finding of a rule that had none before.
    codes = {identity[0] for own in known.values() for identity in own} if suspects else ()
    familiar = [finding for finding in suspects if finding.code in codes]
    # Nor one in an edit that names no new file. Finding out for sure takes a walk of the project.
    named = paths_named((f for f in familiar if f.is_error or f in verdict.rejected), part)
    may_have_moved = not paths or any(os.path.isfile(p) and p not in part.marks for p in named)
    gone = part.gone_from(model) if may_have_moved else set()
    if not (suspects or gone):
        return verdict
    from inwards_engine.since.stranded import stranded
    from inwards_hooks.session.moves import moved

    moves, modules, names = moved(origin, model, gone, bool(suspects), bool(familiar and not paths))
    if not moves.items() <= session.journal.moves.items():
        session.note(moves=moves)
    if suspects and names:
        verdict = _compare(report, known, model, names)
    verdict.new.extend(stranded(report, gone))
    linked = [finding for finding in verdict.new if finding.graph]
    # An edit's check finds a cycle on each import that lies on one. With one, there is no choice.
    if linked and not (paths and len(linked) == 1 and linked[0].members):
        from inwards_hooks.session.marks import added_links

        # One whose comment is refused stays with the comment.
        free = [finding for finding in verdict.new if finding not in verdict.rejected]
        refused = [finding for finding in verdict.new if finding in verdict.rejected]
        earlier = Snapshot.stored(known[BASELINED] + known[ERROR] + known[WARNING])
        is_added = added_links(model, part.marks, moves | modules)
        blamed = on_added_imports(free, earlier.after(names, free), model, is_added)
        verdict.new[:] = in_order(blamed, model) + refused
    return verdict._replace(gone=gone, moves=moves, modules=modules)


def paths_named(findings: Iterable[Finding], part: Part) -> Iterator[str]:
    """Yield each path at which a module that the findings speak of could be."""
    names: set[str] = set()
    for finding in findings:
        names.update((finding.module, finding.imported, parent_of(finding.imported)))
        names.update(*finding.links)
    for root in part.project().config.roots:
        for name in filter(None, names):
            stem = root + os.sep + name.replace(".", os.sep)
            yield from (stem + ending for ending in _ENDINGS)


def _may_add_link(session: Session, part: Part, paths: Sequence[str]) -> bool:
    """The search for a cycle reads many files. Undo an edit in memory to see if it is needed."""
    path, options = paths[0], part.project().config
    edits = session.event.changes if session.call and len(paths) == 1 else ()
    pieces = [piece for edit in edits for piece in edit.texts()]
    is_owing = any(error.path == path for error in session.journal.unfixed.values())
    if is_owing or not pieces or not (options.has_cycle_graph or options.contracts):
        return True
    model, before = part.project().model(), text_now(path)
    file = model.index.file_at(path)
    if not (file and before) or any({edit.path, edit.source} != {path} for edit in edits):
        return True
    for old, new in reversed(pieces):
        if not (old and new) or before.count(new) != 1:
            return True
        before = before.replace(new, old)
    was = model.with_text(path, before, with_results=False).graph.read_links(file)
    return any(kinds & ~was.get(to, 0) for to, kinds in model.graph.read_links(file).items())


def _compare(report: Report, known: Known, model: Model, moves: Moves) -> Verdict:
    suppressed, baselined = [finding for finding, _ in report.suppressed], report.baselined or []
    rejected: list[Finding] = []
    if suppressed and model.config.agent_suppressions == "deny":
        rejected, suppressed, _ = compare(Snapshot.stored(known[SUPPRESSED]), suppressed, moves)
    findings, added = report.findings + rejected, set()
    if errors := [finding for finding in findings if finding.is_error]:
        # The baseline's findings use up their share of what is known, and are never reported.
        errors[:0] = [finding for finding in baselined if not finding.graph]
        added.update(compare(Snapshot.stored(known[BASELINED] + known[ERROR]), errors, moves).new)
    if warnings := [finding for finding in findings if not finding.is_error]:
        added.update(compare(Snapshot.stored(known[WARNING]), warnings, moves).new)
    new = [finding for finding in findings if finding in added]
    old = [finding for finding in findings if finding not in added]
    return Verdict(new, old, rejected, suppressed, baselined, model)


def _known(origin: Origin, part: Part, model: Model) -> Known:
    edited = {file.path: file.module for file in model.named or ()}
    modules = set(edited.values())
    # A record that was made late and without git may hold the agent's own errors.
    is_blind = origin.record.has_acted and not any(origin.record.commits)
    touched = origin.session.journal.seen.keys() | edited.keys() if is_blind else ()
    known: Known = {ERROR: [], WARNING: [], BASELINED: [], SUPPRESSED: []}
    for code, module, subject, path, standing in part.known:
        # A stub shares its module's name, and not its excuses.
        identity = (code, module, subject)
        is_twin = module in modules and path not in edited and not is_linked(identity)
        if path not in touched and not (is_twin and os.path.exists(path)):
            known[standing].append(identity)
    return known


def _drop_foreign(report: Report, origin: Origin, model: Model) -> None:
    """Leave out what belongs to a nearer config, or to a worktree or copy beside the layers."""
    config, folder, tops = model.config.path, model.config.folder, model.config.layers.top_packages
    twins = [t for t in (*origin.session.worktree_tops, *origin.copies) if not is_inside(folder, t)]
    inner = [os.path.dirname(c) for c in origin.parts if c != config and is_inside(c, folder)]

    def is_own(finding: Finding) -> bool:
        if any(is_inside(finding.path, twin) for twin in twins):
            return top_of(finding.module) in tops
        is_nested = finding.module and any(is_inside(finding.path, other) for other in inner)
        return not is_nested or config_of(origin, finding.path) in (config, None)

    if twins or inner:
        report.findings = list(filter(is_own, report.findings))
        report.suppressed = [pair for pair in report.suppressed if is_own(pair[0])]
