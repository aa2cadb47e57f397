"""Make run logs for tests and benchmarks."""

import json
import random
from datetime import UTC, datetime, timedelta

from tests.shop import TABLE, write

START = datetime(2026, 9, 1, tzinfo=UTC)
CODES = ["INW001", "INW001", "INW001", "INW005", "INW011", "INW004"]


def run(event, session, files=(), found="", **fields):
    """One line without its time. Each letter of `found` stands for an error of INW001."""
    line = {"v": 1, "session_id": session, "event": event, "tool": None, "files": list(files)}
    line |= {"lines": [], "fingerprints": [letter * 16 for letter in found]}
    line |= {"codes": ["INW001"] * len(found), "severities": ["error"] * len(found)}
    line |= {"suppressed": 0, "rejected": [], "exit": 2 if found else 0, "durationMs": 20}
    return {name: value for name, value in (line | fields).items() if value is not ...}


def edit(found="", file="a.py", session="one", added=10, **fields):
    lines = [{"file": file, "added": added, "removed": 0}]
    return run("PostToolUse", session, [file], found, **{"tool": "Edit", "lines": lines} | fields)


def stop(found="", session="one", **fields):
    return run("Stop", session, ["a.py"], found, **fields)


def check(found="", **fields):
    return run("check", None, ["."], found, **fields)


def moment(seconds):
    time = START + timedelta(seconds=seconds)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def encoded(lines):
    """Lines that have no time get one, a second apart."""
    timed = ({"v": 1, "at": moment(at)} | line for at, line in enumerate(lines))
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in timed).encode()


def write_log(root, lines, name=".inwards/runs.jsonl"):
    write(root, {"pyproject.toml": TABLE, name: encoded(lines)})


def chaotic_log(seed):
    """A short log in which a few sessions, files and violations collide in every way."""
    chance = random.Random(seed)
    lines = []
    for _ in range(chance.randrange(60)):
        session = chance.choice("xyz")
        found = "".join(chance.choices("abcdef", k=chance.choice([0, 0, 1, 1, 2, 4])))
        fields = {
            "codes": [CODES["abcdef".index(letter)] for letter in found],
            "severities": chance.choices(["error", "warning"], [5, 1], k=len(found)),
            "rejected": [letter * 16 for letter in found if chance.random() < 0.1],
            "durationMs": chance.randrange(2000) / 10,
        }
        if chance.random() < 0.2:
            fields |= dict.fromkeys(["codes", "severities", "suppressed", "rejected"], ...)
        kinds = [
            edit(found, chance.choice(["a.py", "a.pyi", "b.py"]), session, chance.randrange(40)),
            run("PostToolUse", session, ["a.py", "b.py"], found),
            stop(found, session),
            check(found),
            run(chance.choice(["SessionStart", "PreToolUse", "PostToolUse"]), session),
        ]
        line = chance.choices(kinds, [20, 1, 4, 1, 3])[0]
        if line["files"]:
            line = {name: value for name, value in (line | fields).items() if value is not ...}
        lines.append(line)
    return lines


def lifelike_log(count, seed=0, seconds_apart=60):
    """`count` lines of sessions that mostly fix what they break."""
    chance = random.Random(seed)
    lines = []
    while len(lines) < count:
        session = f"{chance.getrandbits(144):036x}"
        files = [f"shop/domain/module_{int(chance.paretovariate(0.6)) % 500}.py" for _ in range(5)]
        broken = {file: {} for file in files}
        lines.append(run("SessionStart", session))
        for _ in range(chance.randrange(5, 40)):
            file = chance.choice(files)
            found = {key: code for key, code in broken[file].items() if chance.random() < 0.17}
            if chance.random() < 0.12:
                found[f"{chance.getrandbits(64):016x}"] = chance.choice(CODES)
            broken[file] = found
            fields = {"fingerprints": list(found), "codes": list(found.values())}
            fields["rejected"] = [key for key in found if chance.random() < 0.03]
            fields["durationMs"] = round(chance.lognormvariate(3.3, 0.6), 1)
            lines.append(run("PreToolUse", session, tool="Edit"))
            lines.append(edit("a" * len(found), file, session, chance.randrange(30), **fields))
        lines.append(stop("", session))
    return [{"at": moment(n * seconds_apart)} | line for n, line in enumerate(lines[:count])]
