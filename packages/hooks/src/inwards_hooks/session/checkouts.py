"""The project's folder, and its twin in each linked worktree of its repository.

This reads git's own files, since most events cannot afford to run git.
"""

import os
from typing import NamedTuple

from inwards_engine.base.git import run_git, work_tree_of
from inwards_hooks.session.store import short_hash
from inwards_hooks.settings_files import text_now


class Checkout(NamedTuple):
    """`top` is its work tree and `admin` git's folder for that. Without git, both are empty."""

    folder: str
    top: str = ""
    admin: str = ""
    is_linked: bool = False

    @property
    def reflog(self) -> str:
        return os.path.join(self.admin, "logs", "HEAD")

    def position(self) -> str:
        """Return a value that changes whenever HEAD moves or a merge begins or ends."""
        if not self.admin:
            return ""
        head, merging = (text_now(os.path.join(self.admin, n)) for n in ("HEAD", "MERGE_HEAD"))
        if size := size_of(self.reflog):
            return short_hash((self.admin, head, merging, size))
        return short_hash((self.admin, merging, head_of(self)))


def checkouts_of(project: str) -> list[Checkout]:
    """Return the project first, and then the worktrees."""
    top = work_tree_of(project)
    if top is None:
        return [Checkout(project)]
    admin = os.path.join(top, ".git")
    common = admin
    if not os.path.isdir(admin):
        admin = _named_in(admin, "gitdir:")
        common = _named_in(os.path.join(admin, "commondir")) or admin
    found = [Checkout(project, top, admin)]
    try:
        linked = sorted(entry.path for entry in os.scandir(os.path.join(common, "worktrees")))
    except OSError:
        linked = []
    for own in linked:
        other = os.path.dirname(_named_in(os.path.join(own, "gitdir")))
        if other and other != top and os.path.isdir(folder := other + project[len(top) :]):
            found.append(Checkout(folder, other, own, is_linked=True))
    return found


def head_of(checkout: Checkout) -> str:
    """Return the commit that is checked out, or nothing."""
    commit = (checkout.admin and text_now(os.path.join(checkout.admin, "HEAD"))) or ""
    if commit.startswith("ref: refs/heads/"):
        commit = text_now(os.path.join(checkout.admin, commit[len("ref: ") :].strip())) or ""
    # A branch is usually a file, and running git would take a third of a start's time.
    if commit.strip().isalnum():
        return commit.strip()
    return "".join(ask_git(checkout, "rev-parse", "--verify", "--quiet", "HEAD"))


def ask_git(checkout: Checkout, *arguments: str) -> list[str]:
    output = run_git(checkout.top, *arguments) if checkout.top else None
    return (output or b"").decode(errors="replace").splitlines()


def size_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def _named_in(file: str, prefix: str = "") -> str:
    name = (text_now(file) or "").removeprefix(prefix).strip().replace("\0", "")
    return name and os.path.realpath(os.path.join(os.path.dirname(file), name))
