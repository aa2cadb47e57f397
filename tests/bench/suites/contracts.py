"""Indirect contracts on Home Assistant: beside import-linter, and in the per-edit hook."""

import json
import re
import tempfile

import tomlkit

from tests.bench.harness import Command
from tests.bench.suites.hooks import Hooks

TOP = "homeassistant"


def named(*names):
    return [f"{TOP}.{name}" for name in names]


CONTRACTS = {
    "order": {"type": "layers", "layers": named("components", "helpers", "core", "util", "const")},
    "plain data": {
        "type": "forbidden",
        "source_modules": named("generated", "const"),
        "forbidden_modules": named("components", "helpers"),
    },
    "core without devices": {
        "type": "forbidden",
        "source_modules": named("core", "util", "auth"),
        "forbidden_modules": [*named("components.hue", "components.zha"), "sqlalchemy"],
    },
    "vendors": {
        "type": "independence",
        "modules": named(*(f"components.{name}" for name in ("hue", "sonos", "shelly", "unifi"))),
    },
}
# Far slower in import-linter, so it is timed apart and once.
IN_EACH_INTEGRATION = {
    "slices": {
        "type": "layers",
        "containers": named("components.*"),
        "layers": ["(sensor) : (light) : (switch)", "(entity)", "(coordinator)", "(const)"],
    }
}


def converted(bench, root, contracts):
    """Give both tools the same contracts, and return the TOML of ours."""
    settings = {
        "root_package": TOP,
        "include_external_packages": True,
        "exclude_type_checking_imports": True,
        "contracts": [{"name": name} | keys for name, keys in contracts.items()],
    }
    (root / "importlinter.toml").write_text(tomlkit.dumps(settings))
    table = bench.run(Command([bench.inwards, "import-config"], root, exits=(0,))).stdout.decode()
    (root / "pyproject.toml").write_text(table)
    return table[table.index("[[tool.inwards.contracts]]") :]


def whole(bench, root, title, runs):
    theirs = Command([bench.import_linter], root, env={"PYTHONPATH": ".", "COLUMNS": "200"})
    ours = Command([bench.inwards, "check", "--format", "json"], root)
    found = json.loads(bench.run(ours).stdout)["diagnostics"]
    broken = {finding["contract"] for finding in found if finding["severity"] == "error"}
    expected = set(re.findall(r"^(.+) BROKEN", bench.run(theirs).stdout.decode(), re.MULTILINE))
    if broken != expected:
        raise SystemExit(f"We break {sorted(broken)}, and import-linter {sorted(expected)}.")
    commands = {"inwards": Command([bench.inwards, "check"], root), "import-linter": theirs}
    bench.show(
        f"{title}, {len(broken)} broken, {len(found):,} findings", bench.time(commands, runs)
    )


def run(bench):
    root = bench.project(TOP)
    contracts = converted(bench, root, CONTRACTS)
    whole(bench, root, f"{len(CONTRACTS)} contracts", min(bench.runs, 5))
    converted(bench, root, IN_EACH_INTEGRATION)
    whole(bench, root, "layers in each integration", 1)
    # The benchmark's own folder has a name too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        # The peer has no contracts, so it checks the layers alone, and we check both.
        ours = Hooks(bench, bench.inwards, TOP, sockets)
        ours.configure(contracts)
        peer = Hooks(bench, bench.peer, TOP, sockets)
        both = {"inwards": ours, "peer": peer}
        try:
            for daemon in ("1", "0"):
                for hooks in both.values():
                    hooks.env["INWARDS_DAEMON"] = daemon
                    hooks.session = f"daemon{daemon}"
                    bench.run(hooks.event("SessionStart", source="startup"))
                edits = {
                    "an inner file": lambda hooks: hooks.edit(hooks.inner),
                    "an integration": lambda hooks: hooks.edit(hooks.outer),
                }
                for title, edit in edits.items():
                    times = bench.time({label: edit(hooks) for label, hooks in both.items()})
                    bench.show(f"edit of {title}, INWARDS_DAEMON={daemon}", times)
        finally:
            for hooks in both.values():
                hooks.stop_daemon()
