"""Build lists of contract entries that hold just the modules that another tool looks at."""

from collections.abc import Iterable, Mapping

from inwards_engine.config.patterns import lineage, parent_of
from inwards_engine.config.selection import Selection, marked_pattern
from inwards_engine.config.specs import Key


def selection_of(entries: Iterable[str]) -> Selection:
    return Selection([marked_pattern(text, Key()) for text in entries])


def corrected(entries: list[str], wanted: Mapping[str, bool], from_all: bool = False) -> list[str]:
    """Extend a list of entries, by few names, until it holds just the wanted modules.

    With `from_all`, the list starts from the whole project.
    """
    below: dict[str, set[bool]] = {}
    for module, is_wanted in wanted.items():
        for name in lineage(module):
            below.setdefault(name, set()).add(is_wanted)
    given = selection_of(entries)
    holds = {"": from_all}
    entries = list(entries)
    for name in sorted(below):
        is_held = bool(given[name])
        if name not in given.entry_of:
            is_held = holds[parent_of(name)]
        # A folder that is no module itself needs an entry only if all below it agree.
        holds[name] = wanted.get(name, is_held if is_held in below[name] else not is_held)
        if holds[name] != is_held:
            entries.append(name if holds[name] else f"!{name}")
    is_mixed = not all(entry.startswith("!") for entry in entries)
    return ["@project", *entries] if from_all and is_mixed else entries
