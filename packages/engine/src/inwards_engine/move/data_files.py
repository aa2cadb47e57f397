"""A module may find data by its own path, and lose it in a move."""

import os
import re
from collections.abc import Iterator

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.move.draft import Draft
from inwards_engine.move.uses import global_uses
from inwards_engine.tree.index import File

PLACE_ABOVE = r"__file__.*(?:parents\[|parent\.parent|\.\.)|dirname\(.*dirname\(.*__file__"
# The first name in a string that is joined to a path: `join(here, "a/b")`, `here / "a"`.
_JOINED = re.compile(
    r"""(?:\bjoin\([^"'\n]*,(?:\s*["']\.\.["'],)*|\b(?:joinpath|with_name)\(|/)"""
    r"""\s*["'](?:\.\.?/)*(\.?\w[\w.-]*)["'/]"""
).findall


def data_left_behind(draft: Draft, file: File) -> Iterator[str]:
    """Object to each file or folder that a moved file joins to its path, and would not find."""
    text = draft.code.source(file).text
    if "__file__" not in text or not global_uses(draft.code.parsed(file), ["__file__"]):
        return
    names, looks_above = dict.fromkeys(_JOINED(text)), re.search(PLACE_ABOVE, text)
    old, new = os.path.dirname(file.path), os.path.dirname(draft.new_path(file.path))
    while is_inside(old, draft.code.config.folder) and old != new:
        for name in names:
            path, sought = os.path.join(old, name), os.path.join(new, name)
            is_lost = draft.new_path(path) != sought and not os.path.exists(sought)
            if is_lost and os.path.exists(path):
                yield f'"{file.module}" would no longer find {shown_path(path)} from `__file__`.'
        if not looks_above or old == draft.code.config.folder:
            return
        old, new = os.path.dirname(old), os.path.dirname(new)
