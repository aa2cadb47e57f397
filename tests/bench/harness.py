"""What every benchmark suite needs: the tools, real projects, and interleaved timing."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tests import tools
from tests.shop import REPOSITORY, environment


@dataclass
class Command:
    """One whole process. `before` runs untimed ahead of each run; `exits` are the good codes."""

    arguments: list
    cwd: Path
    stdin: bytes = b""
    env: dict = field(default_factory=dict)
    before: object = None
    exits: tuple = (0, 1)


def cpu_seconds():
    """Return the CPU time of all child processes that have ended."""
    return sum(os.times()[2:4])


class Bench:
    def __init__(self, folder, runs, packages=None, clones=(), seed="", is_alone=False):
        self.folder = folder
        self.runs = runs
        self.packages = packages
        self.clones = clones
        self.seed = seed
        self.is_alone = is_alone
        self.home = folder / "home"
        self.home.mkdir()
        self._copies = 0

    @cached_property
    def inwards(self):
        """This checkout's command, installed from its wheel as a user would have it."""
        venv = self.folder / "inwards"
        tools.uv("venv", "--python", sys.executable, venv)
        fresh = ["--reinstall-package", "inwards", "--compile-bytecode"]
        tools.uv("pip", "install", *fresh, "--python", venv, f"{REPOSITORY}[all]")
        return venv / tools.BIN / "inwards"

    @cached_property
    def peer(self):
        return tools.python_tool(tools.PEER, "inwards")

    @cached_property
    def import_linter(self):
        return tools.python_tool(tools.IMPORT_LINTER, "lint-imports")

    @cached_property
    def tach(self):
        return tools.python_tool(tools.TACH, "tach")

    @cached_property
    def ruff(self):
        return tools.python_tool(tools.RUFF, "ruff")

    def project(self, name, table=None):
        """Copy a real package into a new folder, with `table` or else its usual layers."""
        from tests.bench.layerings import inwards_table, layering_of, top_package

        source = top_package(tools.corpus(name))
        self._copies += 1
        root = self.folder / f"{source.name}-{self._copies}"
        shutil.copytree(source, root / source.name)
        (root / "pyproject.toml").write_text(table or inwards_table(layering_of(root)))
        return root

    def run(self, command):
        """Run a command once. Returns what `subprocess.run` does, with `ms` added."""
        if command.before:
            command.before()
        env = environment(self.home, **command.env)
        started = time.perf_counter()
        done = subprocess.run(
            command.arguments, cwd=command.cwd, env=env, input=command.stdin, capture_output=True
        )
        done.ms = (time.perf_counter() - started) * 1000
        if done.returncode not in command.exits:
            said = (done.stderr or done.stdout)[-2000:].decode(errors="replace")
            raise SystemExit(f"{command.arguments} exited {done.returncode}: {said}")
        return done

    def time(self, commands, runs=None):
        """Return each command's median ms. They take turns, after a run that warms their caches."""
        times = {label: [] for label in commands}
        for _ in range((runs or self.runs) + 1):
            for label, command in commands.items():
                times[label].append(self.run(command).ms)
        return {label: statistics.median(own[1:]) for label, own in times.items()}

    def peak_megabytes(self, command):
        """Return the peak resident memory of a command's largest process."""
        measure = (
            "import resource, subprocess, sys;"
            "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        arguments = [sys.executable, "-c", measure, *map(os.fspath, command.arguments)]
        peak = int(self.run(Command(arguments, command.cwd, env=command.env)).stdout)
        return peak / (2**20 if sys.platform == "darwin" else 2**10)

    @staticmethod
    def show(title, times, ours="inwards"):
        """Print one row: our time, then each other time and how many times ours it is."""
        others = (
            f"{label} {ms:,.1f} ({ms / times[ours]:.2f}x)"
            for label, ms in times.items()
            if label != ours
        )
        print(f"{title}: {ours} {times[ours]:,.1f} ms; {', '.join(others)}", flush=True)
