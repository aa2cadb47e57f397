"""Gather the safe fixes of a report, and keep those that bring no new finding."""

from __future__ import annotations

import os
import re
from collections import Counter
from difflib import diff_bytes, unified_diff
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_behind_symlink, is_inside, read_stamped, write_atomically
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Snapshot
from inwards_engine.config.catalog import RULES
from inwards_engine.facts.statements import bound_name
from inwards_engine.fixes.comments import removals
from inwards_engine.fixes.reexports import PublicModules
from inwards_engine.fixes.statements import Written, rewritten
from inwards_engine.fixes.text import applied_to_bytes

if TYPE_CHECKING:
    from inwards_engine.facts.source import Source
    from inwards_engine.fixes.text import Edit
    from inwards_engine.project import Project
    from inwards_engine.report.outcome import Report
    from inwards_engine.rules.finding import Finding


class FixedFile(NamedTuple):
    path: str
    old: bytes
    new: bytes
    fixes: int
    # The public modules that the file did not load before.
    loaded: list[str]

    def diff(self) -> bytes:
        """Return a patch that `git apply` takes, in the file's own encoding and line ends."""
        name = os.fsencode(shown_path(self.path))
        return unified(self.old, self.new, b"a/" + name, b"b/" + name)

    def write(self, project_folder: str) -> None:
        """The draft is made outside the package, where a killed run would leave it behind."""
        if read_stamped(self.path)[0] != self.old:
            raise InwardsError(f"{shown_path(self.path)} changed while it was being fixed.")
        git_folder = os.path.join(project_folder, ".git")
        drafts = git_folder if os.path.isdir(git_folder) else project_folder
        try:
            write_atomically(self.path, self.new, drafts=drafts)
        except InwardsError:
            # That folder is read-only, or on another file system.
            write_atomically(self.path, self.new)


def unified(old: bytes, new: bytes, old_name: bytes, new_name: bytes) -> bytes:
    before, after = (BytesIO(data).readlines() for data in (old, new))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in diff_bytes(unified_diff, before, after, old_name, new_name)
    )


def edits_for(
    findings: list[Finding], source: Source, publics: PublicModules
) -> tuple[list[Edit], int]:
    """Return the edits for findings of one file, and how many findings they fix."""
    removed = list(removals(findings, source))
    edits = removed.copy()
    fixed = len(edits)
    finders = {"INW003": publics.choose, "INW102": publics.new_home}
    wanted = {(f.line, f.place.column): finders[f.code] for f in findings if f.code in finders}
    for _, group in groupby(source.statements() if wanted else (), lambda name: name.statement):
        names = list(group)
        chosen = {
            name: Written(module, name.name, name.alias)
            for name in names
            if (find := wanted.get(source.position(name.start))) and (module := find(name, source))
        }
        # Where a name is bound twice, the order decides.
        is_plain = len(set(map(bound_name, names))) == len(names)
        own = rewritten(names, chosen, (), source) if chosen and is_plain else []
        # A name that takes its comment along waits until the comment is dealt with.
        waits = any(e.start < other.end and other.start < e.end for e in own for other in removed)
        if own and not waits and _keeps_comments(own, source):
            edits += own
            fixed += len(chosen)
    return edits, fixed


def _keeps_comments(edits: list[Edit], source: Source) -> bool:
    """A statement that has to be written anew loses those between its names."""
    before = _comments_in("\n".join(source.text[edit.start : edit.end] for edit in edits))
    return before <= _comments_in("\n".join(edit.text for edit in edits))


def _comments_in(statements: str) -> Counter[str]:
    return Counter(comment.rstrip() for comment in re.findall("#.*", statements))


def plan(project: Project, paths: list[str] | None, report: Report) -> list[FixedFile]:
    """Return each file that has safe fixes for the findings of a check of `paths`."""
    model = report.model
    assert model
    by_path: dict[str, list[Finding]] = {}
    for finding in report.findings:
        if RULES[finding.code].has_fix and _is_own(finding.path, model.config.roots):
            by_path.setdefault(finding.path, []).append(finding)
    publics = PublicModules(model)
    planned = {}
    for path, findings in by_path.items():
        if file := model.index.file_at(path):
            source = model.source(file)
            edits, fixes = edits_for(findings, source, publics)
            old = read_stamped(path)[0] if edits else b""
            if edits and (new := applied_to_bytes(old, source, edits)) is not None:
                planned[path] = FixedFile(path, old, new, fixes, publics.newly_loaded(file.module))
    if not planned:
        return []
    # A fix may break a contract, or part a line from the comment that covered it.
    known = Snapshot.of(project.check(paths, baseline=False).findings)
    while planned:
        contents = {path: fixed.new for path, fixed in planned.items()}
        after = project.check(paths, contents, baseline=False).findings
        blamed = {finding.path for finding in compare(known, after).new}
        if not blamed:
            break
        planned = {p: fixed for p, fixed in planned.items() if p not in blamed}
        if len(planned) == len(contents):
            return []
    return list(planned.values())


def _is_own(path: str, roots: list[str]) -> bool:
    """A file behind a symlink is another module too, or another project's."""
    return any(is_inside(path, root) and not is_behind_symlink(path, root) for root in roots)
