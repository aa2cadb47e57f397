"""What a move renames, and how a name is spelled from another place."""

import re
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError
from inwards_engine.config.patterns import lineage


class RefusedError(InwardsError):
    """A move that would break the program. The message gives the reason."""


class Renaming(NamedTuple):
    """New dotted names by old ones. What is inside a name goes with it."""

    names: dict[str, str]
    of_symbols: bool = False
    # The module's package binds its name to something else, as `from .run import run` does.
    is_hidden: bool = False

    def of(self, name: str) -> str:
        old = next(filter(self.names.get, lineage(name)), None)
        return self.names[old] + name[len(old) :] if old else name

    def of_module(self, name: str) -> str:
        return name if self.of_symbols else self.of(name)


def word(text: str, not_after: str = ".") -> str:
    """Return a pattern for a text where a word starts. A search can skip to its first letters."""
    return rf"{re.escape(text)}(?<![\w{not_after}]{re.escape(text)})"


def in_regex(name: str) -> str:
    """Return a pattern for a dotted name as a regular expression spells it: `a\\.b` or `a[.]b`."""
    return r"(?:\\+\.|\[\.\])".join(map(re.escape, name.split(".")))
