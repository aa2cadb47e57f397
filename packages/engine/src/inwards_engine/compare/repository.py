"""Find commits, and read old files as they are stored."""

from __future__ import annotations

import os
from collections.abc import Iterable

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_text
from inwards_engine.base.git import GitCall, work_tree_of

_DEEPEN = "Run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout."
_FETCH_ALL = (
    "This is a partial clone, and Inwards fetches nothing. Clone without `--filter`, or run "
    "`git fetch --refetch --no-filter`."
)
_PARENT = ("HEAD^", "HEAD^1", "HEAD~", "HEAD~1")


class Repository:
    """A git work tree. Its methods raise InwardsError if git fails."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._inside = os.path.join(top, "")
        self._filters: GitCall | None = None

    @classmethod
    def holding(cls, path: str) -> Repository | None:
        top = work_tree_of(path)
        return cls(top) if top else None

    def commit(self, ref: str = "HEAD") -> str | None:
        """Return the id of the commit that a ref names, if there is one."""
        return self._line("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")

    def old_commits(self, ref: str) -> list[str]:
        """Return the merge base with a ref, and the commits that are being merged in.

        There is none before the first commit.
        """
        state = self.start("rev-parse", "--is-shallow-repository", "--git-path", "MERGE_HEAD")
        filters = self._start_filters()
        base = self._line("merge-base", "--end-of-options", "HEAD", ref)
        filters.output()
        shallow, _, merge_file = os.fsdecode(self.output_of(state)).strip("\r\n").partition("\n")
        if base:
            return list(dict.fromkeys([base, *self._being_merged(merge_file)]))
        is_shallow = shallow.startswith("true")
        if not self.commit() or (ref in _PARENT and not (is_shallow or self.commit(ref))):
            return []
        raise InwardsError(f'cannot compare with "{ref}": {self._why_no_base(ref, is_shallow)}')

    def _being_merged(self, merge_file: str) -> list[str]:
        path = os.path.join(self.top, merge_file)
        if os.path.exists(path):
            return read_text(path).split()
        # A `pre-merge-commit` hook runs before that file is written.
        named = (
            name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")
        )
        return list(filter(None, map(self.commit, named)))

    def _why_no_base(self, ref: str, is_shallow: bool) -> str:
        if self.commit(ref) is None:
            problem = "git knows no such ref."
            if self.commit(f"origin/{ref}"):
                problem += f' Did you mean "origin/{ref}"?'
            elif is_shallow:
                problem += f" This is a shallow clone, so it may not be fetched yet. {_DEEPEN}"
        elif is_shallow:
            problem = f"this shallow clone does not reach back to the merge base. {_DEEPEN}"
        else:
            problem = "it shares no history with HEAD."
        return problem

    def last_change(self, path: str) -> str | None:
        """Return the latest commit that touched a file."""
        return self._line("--literal-pathspecs", "rev-list", "-1", "HEAD", "--", self.name_of(path))

    def before_removals(self, most: int) -> list[str]:
        """Return the parents of the latest commits that deleted or moved a Python file."""
        wanted = ("--no-show-signature", "--no-renames", "--diff-filter=D", "--format=%P", "-s")
        return (self._line("log", *wanted, f"-{most}", "--", "*.py", "*.pyi") or "").split()

    def latest_changes(self, folder: str, most: int) -> list[list[tuple[str, str, str]]]:
        """Return the Python files in a folder that each of the latest commits changed.

        A file is its path and the ids of its old and new blob, of which one may be empty.
        A merge counts as one commit, and a commit without a parent as none.
        """
        wanted = ("--no-show-signature", "--no-renames", "--no-abbrev", "--no-relative", "--raw")
        walk = ("-c", "log.showRoot=false", "log", "--first-parent", "-m", "-z", "--format=%H")
        output = GitCall(folder, *walk, *wanted, f"-{most}", "--", "*.py").output()
        fields = iter(os.fsdecode(output or b"").split("\0"))
        commits: list[list[tuple[str, str, str]]] = []
        for field in fields:
            if not field.lstrip().startswith(":"):
                commits.append([])
            else:
                old, new = (blob if blob.strip("0") else "" for blob in field.split()[2:4])
                commits[-1].append((self.path_of(next(fields)), old, new))
        return [changes for changes in commits if changes]

    def read(self, commit: str, paths: Iterable[str]) -> dict[str, bytes | None]:
        """Return files as a commit stores them, or None for those that it lacks."""
        paths = list(paths)
        blobs = self.blobs([f"{commit}:{self.name_of(path)}" for path in paths])
        return dict(zip(paths, blobs, strict=True))

    def start_diff(self, commit: str) -> GitCall:
        """Start git on a list of the files that may differ from a commit, in its raw format."""
        # Git pipes a file that changed a moment ago through its filter, to compare it.
        keys = os.fsdecode(self._start_filters().output() or b"").split("\0")[:-1]
        if any("=" in key for key in keys):
            raise InwardsError('the git config has a filter with "=" in its name. Rename it.')
        unfiltered = [part for key in keys for part in ("-c", f"{key}=")]
        plainly = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")
        return self.start(*unfiltered, "diff-index", *plainly, commit, "--")

    def _start_filters(self) -> GitCall:
        if self._filters is None:
            self._filters = self.start("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        return self._filters

    def blobs(self, names: list[str]) -> list[bytes | None]:
        if not names:
            return []
        # Git reads a name to a line. An empty one finds nothing.
        asked = "".join(f"{name}\n" if "\n" not in name else "\n" for name in names)
        output = self._git("cat-file", "--batch", stdin=os.fsencode(asked))
        blobs: list[bytes | None] = []
        end = 0
        for _ in names:
            start = output.index(b"\n", end) + 1
            header = output[end : start - 1].split(b" ")
            if header[-1].isdigit():
                end = start + int(header[-1]) + 1
                blobs.append(output[start : end - 1] if header[1] == b"blob" else None)
            else:
                end = start
                blobs.append(None)
        return blobs

    def name_of(self, path: str) -> str:
        """Return git's name for a path, or nothing if that is outside the work tree."""
        is_inside = path.startswith(self._inside)
        return path[len(self._inside) :].replace(os.sep, "/") if is_inside else ""

    def path_of(self, name: str) -> str:
        return self._inside + name.replace("/", os.sep)

    def start(self, *arguments: str, stdin: bytes = b"") -> GitCall:
        return GitCall(self.top, *arguments, stdin=stdin)

    def output_of(self, call: GitCall) -> bytes:
        output = call.output()
        if output is None:
            remedy = f" {_FETCH_ALL}" if "promisor" in call.reason else ""
            raise InwardsError(f"git could not read {self.top}: {call.reason[:1000]}{remedy}")
        return output

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self.output_of(self.start(*arguments, stdin=stdin))

    def _line(self, *arguments: str) -> str | None:
        return os.fsdecode(self.start(*arguments).output() or b"").strip("\r\n") or None
