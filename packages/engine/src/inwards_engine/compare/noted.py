"""The moves that `inwards move` made, for hooks: no renamed file tells of a top-level name.

The notes are in the user's cache folder. Without them, a violation that moved is taken for new.
"""

import json
import os
import time
from zlib import crc32

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.files import read_stamped, write_atomically
from inwards_engine.base.folders import cache_folder
from inwards_engine.compare.moves import name_move

_MOST_NOTES = 200


def _path_for(config: str) -> str:
    name = f"moves-{crc32(os.fsencode(os.path.realpath(config))):08x}.json"
    return os.path.join(cache_folder(), name)


def _notes(config: str) -> list[tuple[float, dict[str, str]]]:
    try:
        notes = json.loads(read_stamped(_path_for(config))[0])
        return [(float(at), dict(names)) for at, names in notes]
    except (OSError, ValueError, TypeError):
        return []


def note_moves(config: str, names: dict[str, str]) -> None:
    if names and os.path.isabs(path := _path_for(config)):
        notes = [*_notes(config), (time.time(), names)][-_MOST_NOTES:]
        try:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            write_atomically(path, json.dumps(notes).encode(), 0o600)
        except (InwardsError, OSError):
            pass


def noted_moves(config: str, since: float) -> dict[str, str]:
    """Return the present name of all that has moved since a time, by its name then."""
    moves: dict[str, str] = {}
    for at, names in _notes(config):
        if at >= since:
            earlier = {new: old for old, new in moves.items() if ":" not in old}
            for old, new in list(names.items()):
                module, colon, name = old.partition(":")
                if colon and module in earlier:
                    names |= name_move(name, earlier[module], new)
            moves = names | {old: _followed(old, new, names) for old, new in moves.items()}
    return moves


def _followed(old: str, new: str, later: dict[str, str]) -> str:
    """Return where a name is after a later move: of itself, or of the module that it went to."""
    _, colon, name = old.partition(":")
    if colon:
        return later.get(f"{new}:{name}") or later.get(new, new)
    module, _, name = new.rpartition(".")
    return later.get(new) or f"{later.get(module, module)}.{name}".lstrip(".")
