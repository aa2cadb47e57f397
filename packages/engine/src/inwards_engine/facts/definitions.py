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


def defined_names(text: str, known: str = "") -> str:
    """Return the names that an unindented `def`, `class` or assignment binds, between spaces.

    `known` is the start of the text with its literals blanked, if the caller has that already.
    """
    pieces = _SPLIT_AT_DOCSTRINGS(text[len(known) :])
    rest = '"'.join(pieces[::2])
    if len(pieces) % 2 and not _HAS_OTHER_QUOTES(rest):
        code = f"\n{known}{rest}"
    else:
        code = "\n" + blanked(text, len(text), known)
    found = _DEFINITIONS(code)
    names = " ".join(found).replace(",", "")
    if "del" in found:
        deleted = set(re.findall(r"\w+", " ".join(re.findall(r"\ndel .*", code))))
        kept = [name for name in names.split() if name not in deleted]
        return " ".join(kept + [DELETED + name for name in sorted(deleted)])
    return names
