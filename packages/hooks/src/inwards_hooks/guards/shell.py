"""Refuse a shell command that names a protected file and does more than read it.

This follows quotes, variables, `cd`, wildcards, pipes and nested shells. It cannot see into a
script, so the Stop gate checks the outcome as well.
"""

from __future__ import annotations

import os
import re

from inwards_engine.base.files import is_inside
from inwards_hooks.events import Event
from inwards_hooks.guards import places, programs
from inwards_hooks.guards.effects import Effects
from inwards_hooks.guards.places import ASK_THE_USER, Places, refusal
from inwards_hooks.guards.shell_reader import DOLLAR, OUTPUT, Command, TooDeep, read_commands
from inwards_hooks.guards.shell_scope import LONGEST_PATH, MOST_SPELLINGS, Scope

MAX_COMMAND = 2**21
_COST_OF_A_PATH = 1000  # Looking one up takes as long as reading this many characters.
_MOST_NAMES = 200
# No wildcard or variable, and a name at its end.
_PLAIN_PATH = r"[\w./-]{,1000}\w/?"
_MENTIONS = {
    places.CACHE: r"\.cache[/\\]inwards(?![\w-])|\binwards[/\\][\w*]*\.facts\b",
    places.STATE: r"(?<![\w.-])(?<!tool\\)\.inwards(?![\w-])|\binwards[/\\]sessions\b",
    places.BASELINE: r"(?<![\w.-])inwards-baseline\.json(?![\w.-])",
    places.SETTINGS: r"\.claude\W{1,6}settings(?:\.local)?\.json(?![\w.-])"
    r"|\.codex\W{1,6}(?:hooks\.json|config\.toml)|plugins\W{1,6}inwards\.js\b"
    r"|\.gemini\W{1,6}settings\.json(?![\w.-])|hooks\W{1,6}inwards\.json(?![\w.-])"
    r"|copilot\W{1,6}settings(?:\.local)?\.json(?![\w.-])",
}
_OUR_COMMAND = (
    r"(?<![\w.-])inwards(?:[-_](?:hooks|cli))?(?:\.exe|\.main|(?:@|==)[\w.]{1,40})?"
    r"""[\s"',\[]++(?:--\s++)?(accept|baseline|hook|init)(?![\w./-])|\binwards_hooks\.(client)\b"""
)


class _Refused(Exception):
    pass


def objection(event: Event, text: str, effects: Effects) -> str | None:
    try:
        if len(text) > MAX_COMMAND:
            raise TooDeep
        _Walk(event, effects).script(text, event.is_powershell, 0)
    except _Refused as refused:
        return str(refused)
    except TooDeep:
        return "Inwards cannot check a command this long or this deeply nested. Split it up."
    return None


class _Walk:
    """Follows commands in order, with the folder and the variables that they set."""

    def __init__(self, event: Event, effects: Effects) -> None:
        self.event = event
        self.effects = effects
        self.places = Places(event)
        self.scope = Scope(event.cwd, event.env)
        self.budget = 4 * MAX_COMMAND
        self.cleared: set[tuple[str, str, str]] = set()

    def script(self, text: str, powershell: bool, depth: int) -> None:
        self._spend(len(text))
        outer, self.scope.powershell = self.scope.powershell, powershell
        self._run(read_commands(text, powershell, depth), depth)
        self.scope.powershell = outer

    def _spend(self, effort: int) -> None:
        self.budget -= effort
        if self.budget < 0:
            raise TooDeep

    def _run(
        self, commands: list[Command], depth: int, given: list[str] | None = None
    ) -> list[str]:
        """Check commands that share a folder. Return the file names that they may print."""
        folder, printed = self.scope.folder, []
        piped: list[str] = []
        for command in commands:
            piped = self._command(command, piped if command.feeder else given or [], depth)
            printed += piped
        self.scope.folder = folder
        return printed[-MOST_SPELLINGS:]

    def _command(self, command: Command, piped: list[str], depth: int) -> list[str]:
        given = piped if self.scope.powershell else None
        inner = [name for group in command.inner for name in self._run(group, depth + 1, given)]
        for target in command.writes:
            self._bound([] if target == "/dev/null" or target.isdigit() else [target])
            self._check(self.scope.spellings(target, inner), "tee")
        words = programs.unwrapped(command.words)
        is_job = (command.is_job and not self.scope.powershell) or words[:1] == ["setsid"]
        self.effects.detaches = (self.effects.detaches or is_job) and words != ["wait"]
        if self._assigns(command.words, words, inner, piped) or not words:
            return []
        if words[0] == OUTPUT and (self.scope.powershell or len(words) == 1):
            return inner  # a bracketed group
        words = [spelling for word in words for spelling in self.scope.spellings(word, inner)]
        if DOLLAR in command.words[0]:  # The variable may hold a launcher, or arguments.
            words = programs.unwrapped(words[0].split() + words[1:]) or words
        name = programs.name_of(words[0])
        is_literal = not any(DOLLAR in word or OUTPUT in word for word in command.words)
        self._bound(programs.writes_at_most(command.words) if is_literal else None)
        for old, new in programs.moved_by(words)[:_MOST_NAMES]:
            self.effects.moves.append((self.scope.absolute(old), self.scope.absolute(new)))
        self.effects.rewrites_tree |= programs.rewrites_tree(words)
        if "xargs" in command.words or (self.scope.powershell and name in programs.WRITERS):
            words += piped
        if name in programs.FOLDER_CHANGERS:
            folder = next((word for word in words[1:] if not word.startswith("-")), "~")
            # A folder that we cannot work out is most often the project's own.
            is_known = words[1:] != ["-"] and folder != OUTPUT
            self.scope.folder = self.scope.absolute(folder) if is_known else self.event.project
        elif name in programs.POSIX_SHELLS or name in programs.POWERSHELLS:
            self._shell(name, words, self._input_of(command), depth)
        else:
            self._program(name, words, command)
        if name in programs.LISTERS or (name == "git" and "ls-files" in words):
            named = [word for word in programs.selected_by(words) if not word.startswith("-")]
            return named[:MOST_SPELLINGS] + piped[:MOST_SPELLINGS]
        return piped if name in ("grep", "sort", "head", "tail", "uniq") else []

    def _bound(self, written: list[str] | None) -> None:
        """Names are kept without their folders, as we may be wrong about where a command runs."""
        bounds = self.effects.bounds
        is_plain = all(re.fullmatch(_PLAIN_PATH, word) for word in written or ())
        if bounds is None or written is None or not is_plain or len(bounds + written) > _MOST_NAMES:
            self.effects.bounds = None
            return
        paths = [self.scope.absolute(word.rstrip("/")) for word in written]
        bounds += (os.path.basename(p).lower() for p in (*paths, *map(os.path.realpath, paths)))

    def _assigns(
        self, all_words: list[str], words: list[str], inner: list[str], piped: list[str]
    ) -> bool:
        """Note the variables that a command sets. Tell whether that is all it does."""
        for word in all_words[: len(all_words) - len(words)]:
            if assignment := programs.ASSIGNMENT.match(word):
                self.scope.variables[assignment[1]] = self.scope.spellings(assignment[2], inner)
        if words[:1] == ["read"]:
            self.scope.variables |= dict.fromkeys(words[1:], piped or [""])
            return True
        if words[:1] == ["for"] and words[2:3] == ["in"]:
            name, values = words[1], words[3:]
        elif self.scope.powershell and words[1:2] == ["="] and len(words) == 3:
            name, values = words[0].lstrip(DOLLAR), words[2:]
        elif self.scope.powershell and words[1:2] == ["="]:
            del words[:2]
            return False
        else:
            return False
        self.scope.variables[name] = [
            one for value in values for one in self.scope.spellings(value, inner)
        ]
        return True

    def _input_of(self, command: Command) -> list[str]:
        feeder = command.feeder
        if feeder is None:
            return command.texts
        echoes = feeder.words[:1] in (["echo"], ["printf"], ["Write-Output"])
        return [*command.texts, *feeder.texts, *([" ".join(feeder.words[1:])] if echoes else [])]

    def _shell(self, name: str, words: list[str], input_texts: list[str], depth: int) -> None:
        powershell = name in programs.POWERSHELLS
        flag = r"(?i)[-/]c(ommand)?$" if powershell else r"-[abd-z]*+c[a-z]*+$"
        start = next((at for at, word in enumerate(words) if re.match(flag, word)), None)
        if name in ("eval", "iex", "invoke-expression"):
            texts = [" ".join(words[1:])]
        elif start is None:
            self._check(words[1:], name)
            texts = []
        elif powershell:
            texts = [" ".join(words[start + 1 :])]
        else:
            self._check(words[start + 2 :], name)
            texts = words[start + 1 : start + 2]
        for text in texts + input_texts:
            self.script(text, powershell, depth + 1)

    def _program(self, name: str, words: list[str], command: Command) -> None:
        if name in ("apply_patch", "applypatch"):
            from inwards_hooks.patches import read_patch

            changes = read_patch("\n".join(words[1:] + command.texts), self.scope.folder)
            self._check(
                [path for change in changes for path in (change.source, change.path)], "tee"
            )
            return
        if programs.sweeps_ignored_files(words) and self._sweeps_ours(words):
            raise _Refused(
                "Inwards: this would also remove the git-ignored files that hold its hooks and "
                f"its records of this session. Name the folders to clean. {ASK_THE_USER}"
            )
        if programs.uninstalls_inwards(words):
            raise _Refused(f"Inwards: uninstalling it would end its hooks. {ASK_THE_USER}")
        changed = programs.changed_by(words)
        if changed is None:
            return
        # What goes into `tee` and its like is data; for any other program it may be a script.
        scripts = [] if name in programs.WRITERS - {"perl"} else self._input_of(command)
        self._check_our_commands(" ".join(changed + scripts))
        self._check(changed, name)
        for script in scripts:
            self._check_mentions(script)

    def _sweeps_ours(self, words: list[str]) -> bool:
        """`git clean` acts below its folder, and `git stash` on the whole work tree."""
        from inwards_engine.base.git import work_tree_of

        given, action, _ = programs.git_parts(words[1:])
        folder = os.path.realpath(self.scope.absolute(given or "."))
        if OUTPUT in folder or any(word.startswith(("--git-dir", "--work-tree")) for word in words):
            return True
        folder = (work_tree_of(folder) or folder) if action == "stash" else folder
        ours = (path for path in self.places.known if is_inside(path, self.event.project))
        return any(is_inside(path, folder) for path in ours) or bool(self.places.kind_of(folder))

    def _only_shrinks(self, text: str) -> bool:
        """Would `inwards baseline` find a file wherever it writes? A first one accepts all."""
        from inwards_engine.config.discovery import (
            CONFIG_NAME,
            find_config,
            has_table,
            workspace_members,
        )

        if "--accept" in text or OUTPUT in text:
            return False
        named = re.search(r"--config[ =](\S+)", text)
        config = self.scope.absolute(named[1]) if named else find_config(self.scope.folder)
        folder = os.path.dirname(config) if config else self.scope.folder
        folders = [folder, *(workspace_members(folder) or ())]
        tabled = [one for one in folders if has_table(os.path.join(one, CONFIG_NAME))]
        return bool(tabled) and all(
            os.path.isfile(f"{one}/{places.BASELINE_FILE}") for one in tabled
        )

    def _check_our_commands(self, text: str) -> None:
        if "inwards" not in text.lower() or re.search(r" (--help|-h)$", text):
            return
        for match in re.finditer(_OUR_COMMAND, text, re.IGNORECASE):
            action = (match[1] or "hook").lower()
            if action == "init" and (
                "--dry-run" in text or not re.search("--agent|--remove", text)
            ):
                continue
            if action == "baseline" and self._only_shrinks(text):
                continue
            reason = {
                "accept": "it makes violations old, which is the user's decision. Fix the code",
                "baseline": "here it would accept new violations, which is the user's decision. "
                "Fix the code",
                "hook": "only the host may send hook events. To check code, run `inwards check`",
                "init": "it rewrites the settings that run the hooks",
            }[action]
            raise _Refused(f"Inwards: do not run `inwards {action}`: {reason}. {ASK_THE_USER}")

    def _check(self, words: list[str], program: str) -> None:
        for word in words:
            if not word or (self.scope.folder, program, word) in self.cleared:
                continue
            self._spend(_COST_OF_A_PATH + 4 * len(self.scope.folder))
            self.cleared.add((self.scope.folder, program, word))
            if word.endswith((".py", ".pyi", ".toml")) and len(word) < LONGEST_PATH:
                paths = self.effects.written if program in programs.WRITERS else self.effects.named
                paths.append(self.scope.absolute(word))
            if len(word) < LONGEST_PATH and (kind := self._kind_of(word, program)):
                raise _Refused(refusal(_shown(word), kind))
            # An absolute path has had its verdict, which may be that it lies outside the project.
            if not (word.startswith("/") and re.fullmatch(r"/[\w./-]{,1000}", word)):
                self._check_mentions(word)

    def _check_mentions(self, text: str) -> None:
        text = text.lower()
        if any(word in text for word in ("inwards", ".claude", ".codex", ".gemini", "copilot")):
            for kind, pattern in _MENTIONS.items():
                if match := re.search(pattern, text):
                    raise _Refused(refusal(_shown(match[0]), kind))

    def _kind_of(self, word: str, program: str) -> str | None:
        if word.startswith("-"):
            word = re.sub(r"^-[\w-]*[=:]?", "", word)
        if not word or OUTPUT in word:
            return None
        path = self.scope.absolute(word)
        if kind := self.places.kind_of(path):
            return kind
        # `ruff check *` may match the baseline and mean no harm.
        wild = any(mark in word for mark in "*?[") and (
            program in programs.WRITERS or "inw" in word
        )
        destroys = program in programs.DESTROYERS
        return self.places.reached_by(path, destroys) if wild or destroys else None


def _shown(word: str) -> str:
    return word.replace(OUTPUT, "...")[:200]
