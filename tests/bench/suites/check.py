"""A whole check with module cycles and INW102, cold and warm, against every rival."""

import itertools
import json
import shutil
import statistics
import tomllib
from importlib.metadata import distributions

from tests import tools
from tests.bench.harness import Command
from tests.bench.layerings import (
    AS_INIT_WRITES,
    import_linter_config,
    inwards_table,
    layering_of,
    tach_config,
)

USUAL = ["django", "prefect", "sympy", "homeassistant"]
BASELINE_SIZE = 5000
COMPARED = ("INW001", "INW005")
RIVALS = ("import-linter", "tach", "peer")


def run(bench):
    leads = {}
    for name in bench.packages or USUAL:
        root = bench.project(name)
        layering = layering_of(root)
        # The peer lacks INW102, so it gets the layers alone, like the other rivals.
        (root / "layers.toml").write_text(inwards_table(layering))
        (root / "pyproject.toml").write_text(inwards_table(layering) + AS_INIT_WRITES)
        (root / ".importlinter").write_text(import_linter_config(layering, root))
        (root / "tach.toml").write_text(tach_config(layering))
        files = sorted(root.glob("*/**/*.py"), key=lambda file: (file.stat().st_size, file))
        one = files[len(files) * 3 // 4].relative_to(root)
        loaded = with_everything_on(bench, name, layering)
        declaring = with_dependencies(bench, name)

        cold = commands(bench, root, lambda root=root: clear_caches(bench, root))
        print(f"\n{name}: {len(files):,} files, {bench.peak_megabytes(cold['inwards']):.0f} MB")
        warm = commands(bench, root, editor_of(root / one))
        warm["loaded"] = Command([bench.inwards, "check"], loaded, before=editor_of(loaded / one))
        for own, before in ((cold, cold["inwards"].before), (warm, editor_of(declaring / one))):
            own["with INW103"] = Command([bench.inwards, "check"], declaring, before=before)
        for title, own in (("cold", cold), ("warm", warm)):
            # A cache of the unedited file would spare its owner the loss of the last edit's name.
            clear_caches(bench, root)
            times = bench.time(own)
            loaded_ms = times.pop("loaded", None)
            fastest = min(map(times.get, RIVALS))
            ours = {title: times["inwards"], f"{title} with INW103": times.pop("with INW103")}
            for label, ms in ours.items():
                bench.show(f"  {label}", times | {"inwards": ms})
                leads.setdefault(label, []).append(fastest / ms)
        title = f"  warm, with contexts, a contract and {BASELINE_SIZE:,} baseline entries"
        bench.show(title, times | {"inwards": loaded_ms})

        programs = {"inwards": bench.inwards, "peer": bench.peer}
        checks = {
            label: Command([p, "check", "--config", "layers.toml", one], root)
            for label, p in programs.items()
        }
        bench.show("  one file", bench.time(checks, runs=bench.runs * 2))
        found, theirs = (positions(bench, program, root) for program in programs.values())
        print(f"  {len(found):,} INW001 and INW005 findings, {len(found ^ theirs)} unlike the peer")
    for title, own in leads.items():
        mean = statistics.geometric_mean(own)
        print(
            f"{title}, against the fastest rival: {mean:.2f}x in the mean, {min(own):.2f}x at least"
        )


def commands(bench, root, before):
    return {
        "inwards": Command([bench.inwards, "check"], root, before=before),
        "import-linter": Command(
            [bench.import_linter], root, env={"PYTHONPATH": "."}, before=before
        ),
        "tach": Command([bench.tach, "check"], root, before=before),
        "peer": Command([bench.peer, "check", "--config", "layers.toml"], root, before=before),
    }


def clear_caches(bench, root):
    for folder in (bench.home / ".cache", *root.glob(".*/")):
        shutil.rmtree(folder, ignore_errors=True)


def editor_of(file):
    """Return a function that gives the file another new line each time."""
    text, numbers = file.read_bytes(), itertools.count()
    return lambda: file.write_bytes(text + b"\nedit%d = 1\n" % next(numbers))


def positions(bench, program, root):
    arguments = [program, "check", "--config", "layers.toml", "--format", "json"]
    report = json.loads(bench.run(Command(arguments, root)).stdout)
    return {
        (d["code"], d["file"], d["line"], d["column"], d["endLine"], d["endColumn"])
        for d in report["diagnostics"]
        if d["code"] in COMPARED
    }


def with_dependencies(bench, name):
    """Return a copy that declares what the wheel requires, with INW103 as `init` sets it up."""
    root = bench.project(name)
    (wheel,) = distributions(path=[str(tools.corpus(name))])
    config = root / "pyproject.toml"
    table = config.read_text() + AS_INIT_WRITES.replace('"INW102"', '"INW102", "INW103"')
    manifest = (
        f'[project]\nname = "{wheel.name}"\ndependencies = {json.dumps(wheel.requires or [])}\n'
    )
    config.write_text(manifest)
    bench.run(Command([bench.inwards, "init", "--write"], root, exits=(0,)))
    options = tomllib.loads(config.read_text())["tool"]["inwards"]["rules"].get(
        "undeclared-dependency", {}
    )
    ignored = json.dumps(options.get("ignore", []))
    config.write_text(f"{table}rules.undeclared-dependency.ignore = {ignored}\n{manifest}")
    return root


def with_everything_on(bench, name, layering):
    """Return a copy with a context for each subpackage, a contract and a large baseline."""
    root = bench.project(name)
    top = layering[-1][0]
    parent = next(
        (f"{top}.{p}" for p in ("components", "contrib") if (root / top / p).is_dir()), top
    )
    public = f"={parent}.*" if parent != top else f"{parent}.*"
    config = root / "pyproject.toml"
    config.write_text(
        config.read_text()
        + AS_INIT_WRITES.replace('"modules"', '"modules", "contexts"')
        + '[[tool.inwards.contracts]]\nname = "apart"\ntype = "forbidden"\n'
        + f"modules = {json.dumps(layering[0])}\ntargets = {json.dumps(layering[1])}\n"
        + '[[tool.inwards.contexts]]\nname = "part"\n'
        + f'modules = ["{parent}.*"]\npublic = ["{public}"]\ndepends-on = ["part"]\n'
    )
    bench.run(Command([bench.inwards, "baseline"], root))
    path = root / "inwards-baseline.json"
    baseline = json.loads(path.read_text())
    entries = baseline["violations"]
    # Entries that have since been fixed make up the number.
    model = next(entry for entry in entries if entry["code"] not in ("INW004", "INW101"))
    entries += [
        model | {"module": f"{top}.gone{number}"} for number in range(BASELINE_SIZE - len(entries))
    ]
    path.write_text(json.dumps(baseline, indent=2))
    return root
