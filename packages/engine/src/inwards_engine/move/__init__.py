"""`inwards move`: move a module, a package or top-level names, and all that refers to them.

| Module | Holds |
|---|---|
| `codebase`, `uses` | Every Python file, also outside the roots; where a file uses a name |
| `draft`, `editor` | The changes to all files, and to one |
| `importers`, `strings`, `exports` | Imports and attributes; loaders and patches; `__all__` |
| `modules`, `own_path` | Moving a module or package; the folders that it finds by its path |
| `frameworks`, `set_up` | What is found by its place; statements that moved code counts on |
| `symbols`, `definitions`, `arrival` | Moving names: the old side, what goes, the new side |
| `table`, `verdict` | pyproject.toml; the check in memory, and the baseline |
| `load_steps`, `load_time`, `side_effects` | What a module does as it loads; what would break |
| `mentions`, `writing` | What is left to the user; all or nothing on disk |

Invariant: every name in every file stays bound to the object that it had, or the move is refused.
"""

import keyword
import os

from inwards_engine.base.errors import InwardsError, did_you_mean, shown_path
from inwards_engine.config.patterns import last_of, parent_of
from inwards_engine.fixes.planning import unified
from inwards_engine.move.codebase import Codebase
from inwards_engine.move.draft import Draft
from inwards_engine.move.mentions import Mention, mentions_left
from inwards_engine.move.modules import move_module
from inwards_engine.move.names import RefusedError
from inwards_engine.move.symbols import move_symbols
from inwards_engine.move.verdict import Verdict, carry_baseline, judge
from inwards_engine.move.writing import alone_in, recover, write

__all__ = [
    "Codebase",
    "Draft",
    "Mention",
    "RefusedError",
    "Verdict",
    "alone_in",
    "carry_baseline",
    "draft_move",
    "judge",
    "mentions_left",
    "patch_of",
    "recover",
    "write",
]

_MAX_NAME_LENGTH = 200


def draft_move(code: Codebase, old: str, new: str) -> Draft:
    """`old` is a module, or `module:name` with commas between several. Paths stand for modules."""
    written, colon, listed = old.rpartition(":")
    if not colon or os.path.exists(old):
        written, colon, listed = old, "", ""
    module, target = (
        _module_named(written, code),
        _module_named(new.removesuffix(f":{listed}"), code),
    )
    names = list(dict.fromkeys(listed.split(","))) if colon else []
    for part in [*target.split("."), *names]:
        if not part.isidentifier() or keyword.iskeyword(part) or part == "__init__":
            raise InwardsError(f'"{(part or new)[:80]}" is not a name that Python can import.')
    if len(target) > _MAX_NAME_LENGTH:
        raise InwardsError(f"the new name is longer than {_MAX_NAME_LENGTH} characters.")
    if not module or len(module) > _MAX_NAME_LENGTH or not code.index.find(module):
        is_name = len(module) <= _MAX_NAME_LENGTH and code.index.files_of(parent_of(module))
        hint = did_you_mean(module, (file.module for file in code.files))
        if is_name and code.program.resolve_name(module).bindings:
            hint = f' To move a name, write "{parent_of(module)}:{last_of(module)}".'
        raise InwardsError(f'the project has no module "{written[:200]}".{hint}')
    for name in filter(code.model.resolver.addons.holds, (module, target)):
        raise RefusedError(
            f'"{name}" is in an Odoo add-on or an Ansible collection, which Python knows by '
            "another name."
        )
    draft = Draft(code)
    if names:
        move_symbols(draft, module, names, target)
    else:
        move_module(draft, module, target)
    draft.finish()
    return draft


def _module_named(written: str, code: Codebase) -> str:
    is_path = "/" in written or os.sep in written or written.endswith((".py", ".pyi"))
    if not is_path:
        return written
    path = os.path.abspath(written)
    file = code.index.file_at(path)
    if not (module := file.module if file else code.index.package_of(path)):
        raise InwardsError(f"{written[:200]} is not inside the project.")
    return module


def patch_of(draft: Draft) -> bytes:
    """Return a patch that `git apply` takes, in each file's own encoding and line ends."""
    pairs = {(change.path, change.new_path) for change in draft.changes.values()}
    for folder in filter(os.path.isdir, draft.renames):
        for inner, _, names in os.walk(folder):
            paths = [os.path.join(inner, name) for name in names if "__pycache__" not in inner]
            pairs.update((path, draft.new_path(path)) for path in paths)
    pieces = []
    for path, new_path in sorted(pairs):
        old, new = (os.fsencode(shown_path(one)) for one in (path, new_path))
        change = draft.changes.get(path)
        is_new = change is not None and change.old is None
        pieces.append(b"diff --git a/%s b/%s\n" % (old, new))
        if is_new:
            pieces.append(b"new file mode 100644\n")
        elif old != new:
            pieces.append(b"rename from %s\nrename to %s\n" % (old, new))
        if change:
            before = b"/dev/null" if is_new else b"a/" + old
            pieces.append(unified(change.old or b"", change.new, before, b"b/" + new))
    return b"".join(pieces)
