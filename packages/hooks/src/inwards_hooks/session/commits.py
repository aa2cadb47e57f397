"""Which commits of others the code in a checkout comes from, and what they hold."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import is_inside
from inwards_engine.base.git import run_git, work_tree_of
from inwards_engine.compare.changes import Base, Changes
from inwards_engine.compare.repository import Repository
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_hooks.guards.config import table_in
from inwards_hooks.session.checkouts import Checkout, ask_git, checkouts_of, head_of
from inwards_hooks.session.parts import Overlay, Part, files_of
from inwards_hooks.session.record import Record
from inwards_hooks.session.state import Session
from inwards_hooks.settings_files import text_now

_MOST_COMMITS = "--max-count=5000"
_MAX_TIPS = 4
# These name the commits of a merge or a rebase that has stopped at a conflict.
_UNFINISHED = ("MERGE_HEAD", "rebase-merge/stopped-sha")
# How a reflog names the steps that make a commit, as opposed to moving to one.
_REWRITING = rb".*\((?:amend|pick|squash|fixup|reword|edit|continue)\)"
_MAKING = rb"commit|cherry-pick|revert|am|.*Merge made|" + _REWRITING


def first_commit_of(checkout: Checkout) -> str:
    """Return the commit that a worktree was made from, if its reflog tells."""
    return "".join([commit for commit, _ in _steps(checkout.reflog, 0)][:1])


def brought_by_submodules(paths: set[str], checkout: Checkout) -> set[str]:
    """Return those files that are as a submodule has them, unless a commit was made in it."""
    by_top: dict[str | None, set[str]] = {}
    for path in paths:
        by_top.setdefault(work_tree_of(path), set()).add(path)
    brought: set[str] = set()
    for top in filter(None, by_top.keys() - {checkout.top}):
        inner = checkouts_of(top)[0]
        is_submodule = is_inside(inner.admin, os.path.join(checkout.admin, "modules"))
        if is_submodule and not any(re.match(_MAKING, step) for _, step in _steps(inner.reflog, 0)):
            with suppress(InwardsError):
                changes = Base(Repository(top), head_of(inner)).changes(by_top[top])
                brought |= by_top[top] - changes.old.keys()
    return brought


def made_since(session: Session, sizes: Mapping[str, int], by: bytes = _MAKING) -> set[str]:
    """Return the commits that were made in this clone since its reflogs had these sizes."""
    return {
        commit
        for checkout in session.checkouts
        for commit, step in _steps(checkout.reflog, sizes.get(checkout.reflog, 0))
        if re.match(by, step)
    }


def tips_of_others(session: Session, checkout: Checkout, start: Record) -> list[tuple[str, str]]:
    """Return the newest commits in HEAD's history that are not the agent's.

    Each comes with the agent's newest commit below it, as when a teammate built on what it pushed.
    Dates can be set at will, so a commit that a reflog shows being made in a turn is the agent's.
    If it only rebased or amended one, the original counts as part of the history.
    """
    texts = (text_now(os.path.join(checkout.admin, name)) for name in _UNFINISHED)
    unfinished = " ".join(filter(None, texts)).split()
    pending = [tip for tip in (head_of(checkout), *unfinished) if tip.isalnum()]
    granted = session.journal.users_commits.union(start.commits)
    made = made_since(session, start.reflogs) - granted
    rewritten = made_since(session, start.reflogs, _REWRITING) - granted
    originals = _originals_of(rewritten, checkout) if rewritten else {}
    starts = dict.fromkeys(chain(pending, *originals.values()))
    listed = ask_git(checkout, "rev-list", "--timestamp", "--parents", _MOST_COMMITS, *starts, "--")
    history = {words[1]: words for words in map(str.split, listed)}

    def is_others(commit: str) -> bool:
        if commit in granted or commit in made:
            return commit in granted
        return int(history[commit][0]) <= start.at or _is_fetched(checkout, commit)

    tips, visited = [], set()
    for commit in pending:
        if commit in history and commit not in visited:
            visited.add(commit)
            if is_others(commit):
                tips.append(commit)
            else:
                pending += history[commit][2:] + originals.get(commit, [])
    if len(tips) > 1:
        tips = ask_git(checkout, "merge-base", "--independent", *tips)

    def own_below(tip: str) -> str:
        below = (
            ask_git(checkout, "rev-list", "--topo-order", _MOST_COMMITS, tip, "--") if made else []
        )
        return next(filter(made.__contains__, below), "")

    found = [(tip, own_below(tip)) for tip in tips[:_MAX_TIPS]]
    # What others committed before the agent did is theirs too.
    for _, own in list(found):
        while own in made and own in history:
            own = "".join(history[own][2:3])
        found += [(own, own_below(own))] if own and own not in granted else []
    return found


def _originals_of(rewritten: set[str], checkout: Checkout) -> dict[str, list[str]]:
    """A rebase or an amend keeps a commit's author, and the time at which they wrote it."""
    listed = ask_git(checkout, "rev-list", "--reflog", "--format=%H %at %ae", _MOST_COMMITS, "--")
    by_authorship: dict[str, list[str]] = {}
    # Every other line is git's own heading.
    for commit, _, authorship in (line.partition(" ") for line in listed[1::2]):
        by_authorship.setdefault(authorship, []).append(commit)
    return {
        commit: [other for other in alike if other not in rewritten][:_MAX_TIPS]
        for alike in by_authorship.values()
        for commit in rewritten.intersection(alike)
    }


def _is_fetched(checkout: Checkout, commit: str) -> bool:
    fetched = (text_now(os.path.join(checkout.admin, "FETCH_HEAD")) or "").splitlines()
    tips = [line.split("\t")[0] for line in fetched if not line.endswith(" of .")]
    known = filter(str.isalnum, tips[:100])
    return not ask_git(checkout, "rev-list", "-1", commit, "--not", "--remotes", *known, "--")


def _steps(reflog: str, offset: int) -> list[tuple[str, bytes]]:
    """Return each commit that HEAD moved to, with the kind of step that moved it."""
    try:
        with open(reflog, "rb") as file:
            file.seek(offset)
            lines = [line.partition(b"\t") for line in file]
    except OSError:
        return []
    steps = []
    for fields, _, message in lines:
        commit = b"".join(fields.split()[1:2])
        step, _, rest = message.partition(b": ")
        if commit.isalnum():
            steps.append((commit.decode(), step + b" " + rest[: len(b"Merge made")]))
    return steps


def texts_at(checkout: Checkout, commit: str, paths: list[str]) -> dict[str, str]:
    stored = Repository(checkout.top).read(commit, paths)
    return {path: data.decode("utf-8-sig", "replace") for path, data in stored.items() if data}


def parts_at(checkout: Checkout, commit: str) -> list[Part]:
    if not commit:
        return []
    listed = run_git(checkout.folder, "ls-tree", "-r", "-z", "--name-only", commit)
    if listed is None:
        raise InwardsError(f"git cannot read commit {commit[:12]} in {checkout.top}.")
    names = [name.split("/") for name in os.fsdecode(listed).split("\0")]
    configs = [
        os.path.join(checkout.folder, *parts)
        for parts in names
        if parts[-1] == CONFIG_NAME and not any(part.startswith(".") for part in parts)
    ]
    texts = texts_at(checkout, commit, [path for config in configs for path in files_of(config)])
    parts = (Part(config, {p: texts.get(p) for p in files_of(config)}) for config in configs)
    return [part for part in parts if table_in(part.text) is not None]


def changes_since(checkout: Checkout, commit: str, model: Model) -> Changes:
    return Base(Repository(checkout.top), commit).changes(file.path for file in model.files)


def overlay_at(checkout: Checkout, commit: str, has_changed: Callable[[str], bool]) -> Overlay:
    """Put the commit's text in the place of each file that has changed."""

    def overlay(project: Project) -> dict[str, bytes | None]:
        old = changes_since(checkout, commit, project.model()).old
        return {path: data for path, data in old.items() if has_changed(path)}

    return overlay
