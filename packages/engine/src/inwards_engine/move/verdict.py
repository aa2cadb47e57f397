"""Check a move in memory, and carry the table and the baseline along."""

import os
from collections import Counter
from typing import NamedTuple

from inwards_engine.base.errors import ConfigError
from inwards_engine.base.files import encoded_like
from inwards_engine.base.wording import counted, listed
from inwards_engine.compare.baseline.matching import every_finding
from inwards_engine.compare.baseline.updating import Update
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Moves, Snapshot
from inwards_engine.config.config import Config
from inwards_engine.fixes.comments import removals
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.draft import Change, Draft
from inwards_engine.move.load_time import LoadTime, load_objections, shifted_modules
from inwards_engine.move.names import RefusedError
from inwards_engine.move.side_effects import side_effect_objections
from inwards_engine.move.table import carried
from inwards_engine.project import Project
from inwards_engine.report.outcome import Report
from inwards_engine.rules.finding import Finding


class Verdict(NamedTuple):
    """`cleared` are findings of the check before the move, `added` of the `report` after it."""

    cleared: list[Finding]
    added: list[Finding]
    report: Report


class Ledger:
    """Follows some findings through one move after another."""

    def __init__(self, findings: list[Finding]) -> None:
        self._findings = findings
        self._known = Snapshot.of(findings)

    def cleared_by(self, moves: Moves, later: list[Finding]) -> list[Finding]:
        known = self._known.after(moves, later)
        gone = Counter(compare(known, later).gone)
        cleared, left, identities = [], [], []
        for finding, identity in zip(self._findings, known.identities, strict=True):
            if gone[identity]:
                gone[identity] -= 1
                cleared.append(finding)
            else:
                left.append(finding)
                identities.append(identity)
        self._findings, self._known = left, known.only(identities)
        return cleared


def judge(draft: Draft, project: Project, before: Report) -> Verdict:
    """`before` is a whole check without the baseline. Objections go into the draft."""
    assert before.model
    # Read now, while the cache still holds the project as it is.
    was = before.model.shared(LoadTime)
    moved = _with_table(draft, project)
    after = moved.check(None, draft.contents(), baseline=False, advice=False)
    if _drop_idle_suppressions(draft, before, after):
        after = moved.check(None, draft.contents(), baseline=False, advice=False)
    assert after.model
    earlier, later = every_finding(before), every_finding(after)
    cleared = Ledger(earlier).cleared_by(draft.moves, later)
    # Apart from those, so that a violation that loses its suppression counts as added.
    added = compare(Snapshot.of(before.findings), after.findings, draft.moves).new
    if draft.renaming.of_symbols and tangled(later) > tangled(earlier):
        # The old module lives on, so the new one does not merely take its place in a tangle.
        grown = compare(Snapshot.of(before.findings), [f for f in after.findings if f.members]).new
        added += [finding for finding in grown if finding not in added]
    now, code = after.model.shared(LoadTime), draft.code
    if code.config.folder not in code.config.roots:
        # What lies outside the roots, as tests may, has to load too.
        was = code.model.shared(LoadTime)
        now = Codebase(code.config, draft.contents(), code).model.shared(LoadTime)
    if shifted := shifted_modules(draft, was, now):
        objections = load_objections(draft, was, now, shifted)
        draft.objections += objections or side_effect_objections(draft, was, now)
    if errors := sum(finding.is_error for finding in added):
        draft.objections.append(f"it adds {counted(errors, 'violation')}.")
    if freed := _freed(draft, before.model.config, after.model.config):
        draft.objections.append(f"it loosens the rules: they would no longer hold {listed(freed)}.")
    return Verdict(cleared, added, after)


def tangled(findings: list[Finding]) -> int:
    """Count the modules and contexts that lie on a cycle."""
    return sum(len(finding.members) for finding in findings)


def _with_table(draft: Draft, project: Project) -> Project:
    config = draft.code.config
    text = carried(config, draft.renaming)
    if text == config.text:
        return project
    old = draft.code.data(config.path)
    draft.changes[config.path] = Change(config.path, config.path, old, encoded_like(old, text))
    try:
        return Project(Config(config.path, text))
    except ConfigError as error:
        raise RefusedError(f"the table would be wrong afterwards: {error}") from None


def _drop_idle_suppressions(draft: Draft, before: Report, after: Report) -> bool:
    """A comment is copied to each part of a split import, and may have nothing to hide there."""
    assert after.model
    were_idle = {draft.new_path(f.path) for f in before.findings if f.unused_codes}
    is_changed = False
    for change in list(draft.changes.values()):
        idle = [f for f in after.findings if f.unused_codes and f.path == change.new_path]
        file = after.model.index.file_at(change.new_path)
        if idle and file and change.new_path not in were_idle:
            source = after.model.source(file)
            # The move itself put it on that line, so there is no doubt which line it meant.
            sure = [finding._replace(steps=finding.steps[:1]) for finding in idle]
            draft.edit(change.path, source, list(removals(sure, source)))
            is_changed = True
    return is_changed


def _freed(draft: Draft, old: Config, new: Config) -> list[str]:
    """Return the moved code that leaves the layers, or comes under `exclude`."""
    return [
        was
        for was, now in draft.modules.items()
        if was not in old.excluded
        if now in new.excluded or (old.layers.of(was) and not new.layers.of(now))
    ]


def carry_baseline(draft: Draft, path: str, after: Report) -> None:
    if not os.path.lexists(path):
        return
    findings = after.findings
    update = Update(path, after, accept_new=False, moves=draft.moves)
    after.findings = findings
    if update.moved or update.removed:
        old = draft.code.data(path)
        draft.changes[path] = Change(path, path, old, encoded_like(old, update.text))
