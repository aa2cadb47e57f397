"""The names that a file plainly defines, found with no Python step for a line or a literal."""

import re

from inwards_engine.facts.literals import blanked

# Marks, among the names, one that an unindented `del` may remove.
DELETED = "-"

_DEFINITIONS = re.compile(
    r"\n\b(?:class |def |async def |type |(?=\w++(?:, \w++)*+ =|\w++: [^=\n]*+=|del ))"
    r"(\w++(?:, \w++)*+)",
    re.ASCII,
).findall
# `re` finds these faster than `str` does.
_SPLIT_AT_DOCSTRINGS = re.compile('"""').split
_HAS_OTHER_QUOTES = re.compile("'''").search


def defined_names(text: str) -> str:
    """Return the names that an unindented `def`, `class` or assignment binds, between spaces."""
    pieces = _SPLIT_AT_DOCSTRINGS(text)
    pieces[0] = "\n" + pieces[0]
    code = '"'.join(pieces[::2])
    if not len(pieces) % 2 or _HAS_OTHER_QUOTES(code):
        code = "\n" + blanked(text, len(text))
    found = _DEFINITIONS(code)
    names = " ".join(found).replace(",", "")
    if "del" in found:
        deleted = set(re.findall(r"\w+", " ".join(re.findall(r"\ndel .*", code))))
        kept = [name for name in names.split() if name not in deleted]
        return " ".join(kept + [DELETED + name for name in sorted(deleted)])
    return names
