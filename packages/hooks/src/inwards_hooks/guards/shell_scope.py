"""What a shell's words stand for, as far as that shows without running anything."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping

from inwards_hooks.guards.shell_reader import DOLLAR, OUTPUT
from inwards_hooks.settings_files import home_folder

MOST_SPELLINGS = 32
LONGEST_PATH = 1024
_VARIABLE = rf"{DOLLAR}(?:\{{(?:env:)?(\w+)[^}}{DOLLAR}]*+\}}|(?:env:)?(\w+))"
_BRACES = r"\{([^{},]*+,[^{}]*+)\}"


class Scope:
    """The folder that the shell is in, and each value that its variables may have."""

    def __init__(self, folder: str, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = env
        self.variables: dict[str, list[str]] = {}
        self.powershell = False

    def absolute(self, word: str) -> str:
        if self.powershell:
            word = word.replace("\\", "/")
        elif sys.platform == "win32":  # Git Bash spells C:\ as /c/.
            word = re.sub(r"^/(?:cygdrive/)?([A-Za-z])(?:/|$)", r"\1:/", word)
        if word == "~" or word.startswith("~/"):
            word = home_folder(self.env) + word[1:]
        return os.path.join(self.folder, word.replace(OUTPUT, "_"))[-4 * LONGEST_PATH :]

    def spellings(self, word: str, printed: list[str]) -> list[str]:
        """List what a word may expand to, given what its substitutions may print."""
        found, pending = [], [word]
        for _ in range(8 * MOST_SPELLINGS):
            if not pending:
                break
            text = pending.pop()
            expanded = list(self._expand_once(text, printed)) if len(text) < LONGEST_PATH else []
            if expanded:
                pending += reversed(expanded)
            else:
                found.append(text)
        return [text.replace(DOLLAR, "$") for text in found + pending[-MOST_SPELLINGS:]]

    def _expand_once(self, word: str, printed: list[str]) -> Iterator[str]:
        if DOLLAR in word and (variable := re.search(_VARIABLE, word)):
            name = variable[1] or variable[2]
            known = self.folder if name.upper() == "PWD" else self.env.get(name, OUTPUT)
            values = printed if name == "_" else self.variables.get(name)
            for value in (values or [known])[:MOST_SPELLINGS]:
                yield word[: variable.start()] + value + word[variable.end() :]
        elif OUTPUT in word and printed:
            for value in printed[:MOST_SPELLINGS]:
                yield word.replace(OUTPUT, value.replace(OUTPUT, "_"))
        elif "{" in word and not re.search(r"\s", word) and (braces := re.search(_BRACES, word)):
            for value in braces[1].split(",")[:MOST_SPELLINGS]:
                yield word[: braces.start()] + value + word[braces.end() :]
