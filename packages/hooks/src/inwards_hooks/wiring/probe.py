"""Run a wired command for `doctor`, if it is safe to, and have it check a trial violation.

Invariant: settings come with a clone, so a command runs unasked only if it starts this
installation, or Inwards by way of a well-known launcher.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from inwards_engine.base.errors import InwardsError
from inwards_engine.base.wording import escaped
from inwards_hooks.dispatch import TRIAL_KEY
from inwards_hooks.wiring.commands import Command, installed
from inwards_hooks.wiring.handlers import PROGRAMS, is_client, words_in

# A string is for a shell.
Runnable = str | tuple[str, ...]

_TIMEOUT_SECONDS = 60
_LAUNCHERS = [[name, "run"] for name in ("uv", "poetry", "pdm", "hatch", "pipenv", "pixi", "rye")]
# Other options can name a package to install, or a program to run.
_HARMLESS_OPTIONS = {"--", "--frozen", "--locked", "--no-sync", "--offline", "--quiet", "-q"}


class Fault(InwardsError):
    """A reason why wiring that is there will not work."""


def shown(command: Runnable) -> str:
    return escaped(command if isinstance(command, str) else shlex.join(command))


def is_known(command: Runnable) -> bool:
    """Raises Fault for a program that is not there, since nobody need be asked about that."""
    words = words_in(command) or []
    if words and os.path.isabs(words[0]) and not os.path.exists(words[0]):
        raise Fault(f"The wired command does not start: there is no {escaped(words[0])}.")
    if len(words) < 3 or words[-2] != "hook":
        return False
    if is_client(words):
        import_path = Command("inwards").hook_words(words[-1])[5]
        return _is_same(words[0], sys.executable) and Path(words[5]) == Path(import_path)
    *launcher, program = words[:-2]
    if program not in PROGRAMS:
        return not launcher and any(_is_same(program, installed(name)) for name in PROGRAMS)
    return not launcher or (launcher[:2] in _LAUNCHERS and set(launcher[2:]) <= _HARMLESS_OPTIONS)


def run(command: Runnable, folder: Path, config: str, with_daemon: bool) -> str:
    """Say how the trial went. Raises Fault."""
    # Windows would look for a program in the project before it does on PATH.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(folder)}
    if not with_daemon:
        env["INWARDS_DAEMON"] = "0"
    if words := words_in(command):
        words = [word.replace("${CLAUDE_PROJECT_DIR}", str(folder)) for word in words]
        words[0] = os.path.expanduser(words[0])
    else:
        words = [git_bash() if os.name == "nt" else "/bin/sh", "-c", str(command)]
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=env,
            input=json.dumps({TRIAL_KEY: config}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Fault(f"The wired command gave no answer in {_TIMEOUT_SECONDS} s.") from None
    except (OSError, ValueError) as error:
        raise Fault(f"The wired command does not start: {error}.") from error
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2][:300].rstrip(".")
        raise Fault(f"The wired command exits {done.returncode}: {last_line}.")
    try:
        codes = json.JSONDecoder().raw_decode(done.stdout)[0][TRIAL_KEY]
    except (ValueError, KeyError, TypeError):
        raise Fault("The wired command runs, but did not answer the trial.") from None
    if codes is None:
        return "The wired command runs; with no layers, there is no trial violation to make."
    if not codes:
        raise Fault("The trial violation did not come back; see whether INW001 is turned off.")
    return f"The wired command runs, and the trial violation came back as {codes[0]}."


def git_bash() -> str:
    """Find the shell that Claude Code uses on Windows. The `bash` on PATH there may be WSL's."""
    git = shutil.which("git")
    beside = (folder / "bin" / "bash.exe" for folder in (Path(git).parents if git else ()))
    found = next(filter(Path.is_file, beside), "bash")
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or str(found)


def _is_same(program: str, ours: str | None) -> bool:
    """`python` and `python3` in one folder are the same; a link from another environment is not."""
    if ours is None or not os.path.isabs(program):
        return False
    return Path(program).parent.samefile(Path(ours).parent) and Path(program).samefile(ours)
