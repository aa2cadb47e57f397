"""A whole check and a check of one file, against every rival with its cache warm."""

import json

from tests.bench.harness import Command
from tests.bench.layerings import import_linter_config, layering_of, tach_config

USUAL = ["django", "sympy", "homeassistant"]
BASELINE_SIZE = 5000
COMPARED = ("INW001", "INW005")


def run(bench):
    for name in bench.packages or USUAL:
        root = bench.project(name)
        layering = layering_of(root)
        (root / ".importlinter").write_text(import_linter_config(layering, root))
        (root / "tach.toml").write_text(tach_config(layering))
        loaded = with_everything_on(bench, name, layering)
        ours = Command([bench.inwards, "check"], root)
        times = bench.time(
            {
                "inwards": ours,
                "loaded": Command([bench.inwards, "check"], loaded),
                "import-linter": Command([bench.import_linter], root, env={"PYTHONPATH": "."}),
                "tach": Command([bench.tach, "check"], root),
                "peer": Command([bench.peer, "check"], root),
                "ruff analyze graph": Command([bench.ruff, "analyze", "graph"], root),
            }
        )
        files = sorted(root.glob("*/**/*.py"))
        print(f"\n{name}: {len(files):,} files, {bench.peak_megabytes(ours):.0f} MB")
        loaded_ms = times.pop("loaded")
        bench.show("  default rules", times)
        accepted = json.loads((loaded / "inwards-baseline.json").read_text())["violations"]
        title = f"  with contexts, module cycles and {len(accepted):,} baseline entries"
        bench.show(title, times | {"inwards": loaded_ms})
        one = sorted(files, key=lambda file: file.stat().st_size)[len(files) * 3 // 4]
        programs = {"inwards": bench.inwards, "peer": bench.peer}
        checks = {label: Command([p, "check", one], root) for label, p in programs.items()}
        bench.show("  one file", bench.time(checks, runs=bench.runs * 2))
        found, theirs = (positions(bench, program, root) for program in programs.values())
        print(f"  {len(found):,} INW001 and INW005 findings, {len(found ^ theirs)} unlike the peer")


def positions(bench, program, root):
    report = json.loads(bench.run(Command([program, "check", "--format", "json"], root)).stdout)
    return {
        (d["code"], d["file"], d["line"], d["column"], d["endLine"], d["endColumn"])
        for d in report["diagnostics"]
        if d["code"] in COMPARED
    }


def with_everything_on(bench, name, layering):
    """Return a copy with a context for each subpackage, module cycles and a large baseline."""
    root = bench.project(name)
    top = layering[-1][0]
    parent = next(
        (f"{top}.{p}" for p in ("components", "contrib") if (root / top / p).is_dir()), top
    )
    public = f"={parent}.*" if parent != top else f"{parent}.*"
    config = root / "pyproject.toml"
    config.write_text(
        config.read_text()
        + 'cycles = ["modules", "contexts"]\n[[tool.inwards.contexts]]\nname = "part"\n'
        + f'modules = ["{parent}.*"]\npublic = ["{public}"]\ndepends-on = ["part"]\n'
    )
    bench.run(Command([bench.inwards, "baseline"], root))
    path = root / "inwards-baseline.json"
    baseline = json.loads(path.read_text())
    entries = baseline["violations"]
    # Entries that have since been fixed make up the number.
    model = next(entry for entry in entries if entry["code"] != "INW004")
    entries += [
        model | {"module": f"{top}.gone{number}"} for number in range(BASELINE_SIZE - len(entries))
    ]
    path.write_text(json.dumps(baseline, indent=2))
    return root
