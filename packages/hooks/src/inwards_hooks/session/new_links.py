"""Tell the edits that cannot have closed a cycle, since the search for one reads many files."""

from __future__ import annotations

from inwards_engine import Source, links_of
from inwards_hooks.settings_files import text_now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from inwards_engine import Project
    from inwards_hooks.events import Change


def may_add_link(project: Project, path: str, changes: Sequence[Change]) -> bool:
    """Undo the changes in memory and compare the file's imports. When in doubt, say yes."""
    after = before = text_now(path)
    codebase = project.codebase()
    file = codebase.index.file_at(path)
    pieces = [piece for change in changes for piece in change.texts()]
    if not (file and after and before and pieces) or any(c.path != c.source for c in changes):
        return True
    for old, new in reversed(pieces):
        if not (old and new) or before.count(new) != 1:
            return True
        before = before.replace(new, old)
    was, now = (
        links_of(Source(path, file.module, file.package, t), codebase) for t in (before, after)
    )
    return any(kinds & ~was.get(target, 0) for target, kinds in now.items())
