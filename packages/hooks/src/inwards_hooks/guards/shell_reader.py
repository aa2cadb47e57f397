"""Split a POSIX shell or PowerShell command line into simple commands, running nothing.

Invariant: any text gives a result in linear time. A quote or bracket left open runs to the end.
"""

from __future__ import annotations

import re

MAX_DEPTH = 40
# Stand-ins within a word: for a substitution's output, and for a `$` that expands.
OUTPUT, DOLLAR = "\0", "\1"

_BLANK = re.compile(r"(?:[ \t\r]|\\\r?\n)*+")
_REDIRECT = re.compile(r"(?:[0-9]{1,3}|[&*])?(<<<|<<-|<<|>>|>\||>&|<&|<>|>|<)(?!\()")
_PLAIN = re.compile(r"[^ \t\r\n;&|<>()'\"\\`$]++")
# Most commands need none of these, and compiling takes longer than reading one.
_BLANK_POWERSHELL = r"(?:[ \t\r]|`\r?\n)*+"
_PLAIN_POWERSHELL = r"[^ \t\r\n;&|<>(){},'\"`$]++"
_IN_QUOTES = r"[^\"\\`$]++"
_ANSI_QUOTED = r"(?s)(?:[^\\']|\\.)*+"
_ANSI_ESCAPE = r"(?s)\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))"
_HERE_STRING = r"(?s)@(['\"])\r?\n(.*?)(?:\r?\n\1@|\Z)"


class TooDeep(Exception):
    """More than MAX_DEPTH substitutions, groups or shells, one within the other."""


class Command:
    """A simple command, with its quotes removed.

    writes   The targets of its output redirections
    texts    Its here-documents and here-strings
    inner    Each substitution or bracketed group that it holds, as a list of commands
    feeder   The command that is piped into it
    is_job   It ends in `&`, and so runs in the background
    """

    __slots__ = ("feeder", "inner", "is_job", "texts", "words", "writes")

    def __init__(self, feeder: Command | None = None) -> None:
        self.words: list[str] = []
        self.writes: list[str] = []
        self.texts: list[str] = []
        self.inner: list[list[Command]] = []
        self.feeder = feeder
        self.is_job = False


def read_commands(text: str, powershell: bool = False, depth: int = 0) -> list[Command]:
    return _Reader(text.replace(OUTPUT, "_").replace(DOLLAR, "$"), powershell).commands("", depth)


class _Reader:
    def __init__(self, text: str, powershell: bool) -> None:
        self.text = text
        self.at = 0
        self.powershell = powershell
        self.escape = "`" if powershell else "\\"
        self.blank = re.compile(_BLANK_POWERSHELL) if powershell else _BLANK
        self.plain = re.compile(_PLAIN_POWERSHELL) if powershell else _PLAIN
        self.in_backticks = False
        # Each is the command, the closing line, and whether the text expands.
        self.awaited_documents: list[tuple[Command, str, bool]] = []

    def commands(self, closer: str, depth: int) -> list[Command]:
        if depth > MAX_DEPTH:
            raise TooDeep
        text, found = self.text, [Command()]
        while (start := self._skip(self.blank)) < len(text):
            char, command = text[start], found[-1]
            if char == closer:
                self.at += 1
                break
            if char == "#":
                self._up_to("\n", stay=True)
            elif self.powershell and text.startswith("<#", start):
                self._up_to("#>")
            elif redirect := _REDIRECT.match(text, start):
                self.at = redirect.end()
                self._redirect(redirect[1], command, depth)
            elif char in "\n;&|)" or (self.powershell and char == "}"):
                piped = char == "|" and not text.startswith("||", start)
                command.is_job = char == "&" and not text.startswith("&&", start)
                self.at += 2 if text.startswith(("||", "&&", "|&"), start) else 1
                if char == "\n":
                    self._read_documents(depth)
                if command.words or command.writes or command.inner or command.texts:
                    found.append(Command(command if piped else None))
            elif self.powershell and char == ",":
                self.at += 1
            else:
                command.words.append(self._word(command, depth))
        return [one for one in found if one.words or one.writes or one.inner or one.texts]

    def _redirect(self, operator: str, command: Command, depth: int) -> None:
        start = self._skip(self.blank)
        target = self._word(command, depth)
        if operator == "<<<":
            command.texts.append(target)
        elif operator.startswith("<<"):
            expands = not any(quote in self.text[start : self.at] for quote in "'\"\\")
            self.awaited_documents.append((command, target, expands))
        elif ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
            command.writes.append(target)

    def _read_documents(self, depth: int) -> None:
        awaited, self.awaited_documents = self.awaited_documents, []
        for command, last_line, expands in awaited:
            lines = []
            while self.at < len(self.text) and (line := self._up_to("\n")).strip() != last_line:
                lines.append(line)
            command.texts.append("\n".join(lines))
            if expands:
                _Reader(command.texts[-1], powershell=False)._quoted(command, depth + 1, closer="")

    def _word(self, command: Command, depth: int) -> str:
        text, pieces = self.text, []
        if self.powershell and (here := re.compile(_HERE_STRING).match(text, self.at)):
            self.at = here.end()
            return here[2]
        while (start := self.at) < len(text):
            char = text[start]
            if self._skip(self.plain) > start:
                pieces.append(text[start : self.at])
            elif char == "'":
                self.at += 1
                pieces.append(self._up_to("'"))
            elif char == '"':
                self.at += 1
                pieces.append(self._quoted(command, depth))
            elif char == self.escape:
                self.at += 2
                pieces.append(text[start + 1 : start + 2].replace("\n", ""))
            elif text.startswith("$'", start) and not self.powershell:
                self.at += 2
                quoted = text[start + 2 : self._skip(re.compile(_ANSI_QUOTED))]
                pieces.append(re.sub(_ANSI_ESCAPE, _unescape, quoted))
                self.at += 1
            elif char == "$" or (char == "`" and not self.in_backticks):
                pieces.append(self._expansion(command, depth))
            elif char in "({" or text.startswith(("<(", ">("), start):
                self.at += 1 if char in "({" else 2
                pieces.append(self._nested(command, "}" if char == "{" else ")", depth))
            else:
                break
        return "".join(pieces)

    def _quoted(self, command: Command, depth: int, closer: str = '"') -> str:
        text, plain, pieces = self.text, re.compile(_IN_QUOTES), []
        while (start := self.at) < len(text):
            char, following = text[start], text[start + 1 : start + 2]
            if self._skip(plain) > start:
                pieces.append(text[start : self.at])
            elif char == self.escape and (self.powershell or following in '$`"\\\n'):
                self.at += 2
                pieces.append(following.replace("\n", ""))
            elif char in "$`":
                pieces.append(self._expansion(command, depth))
            else:
                self.at += 1
                if char == closer:
                    break
                pieces.append(char)
        return "".join(pieces)

    def _expansion(self, command: Command, depth: int) -> str:
        char = self.text[self.at]
        self.at += 1
        if char == "`":
            return self._nested(command, "`", depth)
        if self.text.startswith("((", self.at) and not self.powershell:
            # Arithmetic, where `<<` starts no here-document.
            awaited = len(self.awaited_documents)
            self.at += 1
            self._nested(command, ")", depth)
            del self.awaited_documents[awaited:]
            return OUTPUT
        if self.text.startswith("(", self.at):
            self.at += 1
            return self._nested(command, ")", depth)
        if self.powershell and self.text.startswith("{", self.at):
            return DOLLAR + self._up_to("}") + "}"
        return DOLLAR

    def _nested(self, command: Command, closer: str, depth: int) -> str:
        outside, self.in_backticks = self.in_backticks, closer == "`"
        command.inner.append(self.commands(closer, depth + 1))
        self.in_backticks = outside
        return OUTPUT

    def _skip(self, pattern: re.Pattern[str]) -> int:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return self.at

    def _up_to(self, end: str, stay: bool = False) -> str:
        start, stop = self.at, self.text.find(end, self.at)
        stop = len(self.text) if stop < 0 else stop
        self.at = stop if stay else stop + len(end)
        return self.text[start:stop]


def _unescape(match: re.Match[str]) -> str:
    hexadecimal, octal, char = match.groups()
    if char:
        return {"n": "\n", "t": "\t"}.get(char, char)
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))
