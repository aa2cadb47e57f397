"""What a host tells us, and what we answer, in words that belong to no host.

An adapter in `hosts/` makes an `Event` of a payload and a reply of an `Answer`. Between the two
stands `session.handle(event)`, which runs the same way in the daemon and in the hook's process.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence

CLAUDE_CODE = "claude-code"
CODEX = "codex"
COPILOT = "copilot"
GEMINI = "gemini"
OPENCODE = "opencode"

SESSION_START = "SessionStart"
PROMPT = "UserPromptSubmit"  # A turn begins, if `is_from_user`.
PRE_TOOL = "PreToolUse"
POST_TOOL = "PostToolUse"  # A shell command that failed comes as this too.
STOP = "Stop"
SUBAGENT_STOP = "SubagentStop"
CONFIG_CHANGE = "ConfigChange"

# Hosts cut a message off near 10,000 characters.
MAX_MESSAGE = 9000


class NotReplayable(Exception):
    """We cannot tell exactly what text the host will make of a change."""


class Change:
    """What a tool call does to one file. This base class stands for a change we cannot read.

    `path` is absolute, with symlinks left as they are. A change that moves a file has the new
    name in `path` and the old one in `source`; in any other the two are equal.
    """

    __slots__ = ("path", "source")

    def __init__(self, path: str, source: str | None = None) -> None:
        self.path = path
        self.source = source or path

    def replay(self, before: str | None) -> str | None:
        """Return the text at `path` afterwards, given that of `source`. None is no file.

        Both have LF line ends. Raises NotReplayable.
        """
        raise NotReplayable

    def texts(self) -> Sequence[tuple[str, str]]:
        """Return the old and the new text of each piece, for `runlog.count_lines`."""
        return ()


class Write(Change):
    """Creates a file, or replaces all of it."""

    __slots__ = ("content",)

    def __init__(self, path: str, content: str) -> None:
        super().__init__(path)
        self.content = content

    def replay(self, before: str | None) -> str:
        return self.content.replace("\r\n", "\n")

    def texts(self) -> Sequence[tuple[str, str]]:
        return [("", self.content)]


class Delete(Change):
    __slots__ = ()

    def replay(self, before: str | None) -> None:
        return None


class Replace(Change):
    """Swaps strings, in order. Each edit is (old, new, whether to swap every occurrence)."""

    __slots__ = ("edits",)

    def __init__(self, path: str, edits: Sequence[tuple[str, str, bool]]) -> None:
        super().__init__(path)
        self.edits = edits

    def replay(self, before: str | None) -> str:
        text = before or ""
        for old, new, everywhere in self.edits:
            old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
            if not old:
                text = new
                continue
            # Hosts fall back on loose matching, each in its own way.
            found = text.count(old)
            if found == 0 or (found > 1 and not everywhere):
                raise NotReplayable
            text = text.replace(old, new)
        return text

    def texts(self) -> Sequence[tuple[str, str]]:
        return [(old, new) for old, new, _ in self.edits]


class Event:
    """One call of the hook.

    host        CLAUDE_CODE, CODEX, COPILOT, GEMINI or OPENCODE
    kind        SESSION_START, PROMPT, PRE_TOOL, POST_TOOL, STOP, SUBAGENT_STOP or CONFIG_CHANGE
    session_id  As sent, so UNCHECKED: never build a path from it as it is. May be empty.
                A subagent has its parent's
    agent_id    The subagent's own id (also unchecked), or "" in the main agent
    turn_id     Differs from one prompt of the user to the next; "" if the host sends none
    source      SESSION_START: "startup", "resume", "fork", "clear" or "compact".
                CONFIG_CHANGE: the kind of settings, such as "local_settings"
    project     The real path of the project's folder. It stays when the agent enters a worktree
    cwd         The agent's folder, or that of this tool call; absolute
    env         The hook's environment. The daemon also takes it on as `os.environ`, and the
                hook's working directory as its own, for the length of the event
    started     When the hook's process started, on the clock of `time.time()`
    tool        The host's name for the tool, or None
    command     The text of a shell command, or None for any other tool
    call_id     The same before and after one tool call; "" if the host sends none
    changes     What a file tool is about to do (PRE_TOOL) or has done (POST_TOOL)
    file        CONFIG_CHANGE: the settings file, absolute
    continued   STOP, SUBAGENT_STOP: the agent is here again because a hook blocked it

    is_from_user      PROMPT: false for a wake-up, a task's notification, or a blocked stop that
                      the host sends back as a prompt
    prompt            PROMPT: its text
    scheduled         STOP: the prompts that the agent has set timers for. Claude Code may send one
                      later with no mark, so that `is_from_user` is true
    has_tasks         STOP: whether a background command still runs; None if the host does not say
    start_may_follow  PROMPT: this host may send SESSION_START after the first prompt
    may_write_any     The tool may write files that it does not name: a shell command, or a tool
                      of an MCP server
    ran_for           POST_TOOL: the seconds that the tool ran, without a wait for permission; None
                      if the host does not say
    is_background     The command goes on running after POST_TOOL
    is_powershell     The command is for PowerShell, not for a POSIX shell
    can_ask           PRE_TOOL: an ASK would be put to a person
    """

    __slots__ = (
        "agent_id",
        "call_id",
        "can_ask",
        "changes",
        "command",
        "continued",
        "cwd",
        "deferred",
        "env",
        "file",
        "has_tasks",
        "host",
        "is_background",
        "is_from_user",
        "is_powershell",
        "kind",
        "may_write_any",
        "project",
        "prompt",
        "ran_for",
        "scheduled",
        "session_id",
        "source",
        "start_may_follow",
        "started",
        "tool",
        "turn_id",
    )

    def __init__(
        self,
        host: str,
        kind: str,
        project: str,
        *,
        session_id: str = "",
        agent_id: str = "",
        turn_id: str = "",
        source: str = "",
        cwd: str = "",
        env: Mapping[str, str] = os.environ,
        started: float = 0.0,
        tool: str | None = None,
        command: str | None = None,
        call_id: str = "",
        changes: Sequence[Change] = (),
        file: str | None = None,
        continued: bool = False,
        is_from_user: bool = True,
        prompt: str = "",
        scheduled: Sequence[str] = (),
        has_tasks: bool | None = None,
        start_may_follow: bool = False,
        is_mcp_tool: bool = False,
        ran_for: float | None = None,
        is_background: bool = False,
        is_powershell: bool = False,
        can_ask: bool = False,
    ) -> None:
        self.host = host
        self.kind = kind
        self.project = project
        self.session_id = session_id
        self.agent_id = agent_id
        self.turn_id = turn_id
        self.source = source
        self.cwd = cwd or project
        self.env = env
        self.started = started
        self.tool = tool
        self.command = command
        self.call_id = call_id
        self.changes = changes
        self.file = file
        self.continued = continued
        self.is_from_user = is_from_user
        self.prompt = prompt
        self.scheduled = scheduled
        self.has_tasks = has_tasks
        self.start_may_follow = start_may_follow
        self.may_write_any = is_mcp_tool or command is not None
        self.ran_for = ran_for
        self.is_background = is_background
        self.is_powershell = is_powershell
        self.can_ask = can_ask
        self.deferred: list[Callable[[int], object]] = []

    @property
    def touched(self) -> list[str]:
        """Each path that a file tool writes, deletes or moves away."""
        names = (name for change in self.changes for name in (change.source, change.path))
        return list(dict.fromkeys(names))

    def defer(self, write: Callable[[int], object]) -> None:
        """Call `write(exit_code)` once the answer is sure to reach the host, before the hook ends.

        When a daemon dies or hangs, the hook handles the same event again in its own process,
        and only that run's deferred writes happen. So defer each write that must not happen
        twice: a counter, a run-log line, crossing off what is told only once. One that fails
        changes neither the answer nor the other writes.
        """
        self.deferred.append(write)


SILENT = "silent"
CONTEXT = "context"  # The model reads `text` as a note. For SESSION_START, PROMPT and POST_TOOL.
BLOCK = "block"  # The model reads it as an error. For POST_TOOL, the stops and CONFIG_CHANGE.
DENY = "deny"  # The tool call is refused, with `text` as the reason. For PRE_TOOL.
ASK = "ask"  # The call runs only if the user says yes to `question`. For PRE_TOOL.


class Answer:
    """A verdict with `text` for the model, and a `notice` for the user alone.

    `Answer()` says nothing. A BLOCK has no room for a notice. Adapters do the rest: on Codex,
    for one, a BLOCK after an edit is sent as context. Unless the event `can_ask`, an ASK is sent as
    a DENY, so its `text` must serve as the reason for one.
    """

    __slots__ = ("notice", "question", "text", "verdict")

    def __init__(
        self, verdict: str = SILENT, text: str = "", notice: str = "", question: str = ""
    ) -> None:
        self.verdict = verdict
        self.text = text
        self.notice = notice
        self.question = question
