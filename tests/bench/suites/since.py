"""`check --since` on a branch with edits, a move and a new violation, against a whole check."""

import json

from tests.bench.harness import Command

USUAL = ["django", "homeassistant"]
EDITED = 20


def run(bench):
    for name in bench.packages or USUAL:
        root = bench.project(name)
        whole = Command([bench.inwards, "check"], root)
        since = Command([bench.inwards, "check", "--since", "main"], root)
        old = findings(bench, whole)
        branch_off(bench, root, next(d for d in old if d["code"] == "INW001"))
        times = bench.time({"whole check": whole, "--since": since})
        new = findings(bench, since)
        bench.show(f"{name}, {len(new)} new among {len(old):,} old findings", times, "whole check")


def findings(bench, command):
    as_json = Command([*command.arguments, "--format", "json"], command.cwd)
    return json.loads(bench.run(as_json).stdout)["diagnostics"]


def branch_off(bench, root, violation):
    def git(*arguments):
        bench.run(Command(["git", "-c", "gc.auto=0", *arguments], root, exits=(0,)))

    git("init", "-qb", "main")
    git("add", "*.py*", "pyproject.toml")
    git("commit", "-qm", "Base")
    git("checkout", "-qb", "work")
    files = [f for f in sorted(root.glob("*/**/*.py")) if f.stem != "__init__" and f.stat().st_size]
    for file in files[:: len(files) // EDITED]:
        file.write_bytes(file.read_bytes() + b"\n# edited\n")
    files[1].rename(files[1].with_name("moved_here.py"))
    git("add", "*.py*")
    git("commit", "-qm", "Work")
    target = violation["message"].split('"')[3]
    offender = root / violation["file"]
    offender.write_bytes(offender.read_bytes() + f"\nimport {target}\n".encode())
