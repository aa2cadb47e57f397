"""Seeded moves in real packages, judged by their own test suites, beside rope on the same moves.

`--package` takes one of SUITES, or "django" for the times alone. `--runs` is the number of module
moves, and of symbol moves. `--seed` draws other moves, and `--alone` leaves rope out.
"""

import ast
import random
import re
import shutil
import statistics
import subprocess
from collections import Counter, defaultdict

from tests import tools
from tests.bench.harness import Command, cpu_seconds
from tests.shop import environment

ROPE = "rope==1.14.0"
PYTEST = "pytest==8.3.5"
USUAL = ["h11", "sqlparse", "toolz", "django"]
# By package: its version, the folder of its code, the arguments of pytest, and what its tests need.
SUITES = {
    "h11": ("0.14.0", ".", "h11", ""),
    "sqlparse": ("0.5.3", ".", "tests --deselect=tests/test_cli.py", ""),
    "toolz": ("1.0.0", ".", "toolz --ignore=toolz/tests/test_inspect_args.py", ""),
    "marshmallow": (
        "3.26.1",
        "src",
        "tests --ignore=tests/test_version_attributes.py",
        "simplejson==3.20.1",
    ),
    "mistune": ("3.1.3", "src", "tests", ""),
    "pyflakes": ("3.3.2", ".", "pyflakes --ignore=pyflakes/test/test_api.py", ""),
    "tinydb": ("4.8.2", ".", "tests -o addopts=", "pyyaml==6.0.2"),
    "pathspec": ("0.12.1", ".", "tests", ""),
    "voluptuous": ("0.15.2", ".", "voluptuous/tests/tests.py", ""),
    "click": ("8.1.8", "src", "tests", ""),
    "wsproto": ("1.2.0", "src", "test", "h11==0.14.0"),
    "isodate": ("0.7.2", "src", "tests", ""),
    "funcy": ("2.0", ".", "tests", "whatever==0.7"),
    "cachetools": ("5.5.2", "src", "tests --ignore=tests/test_threading.py", ""),
    "itsdangerous": ("2.2.0", "src", "tests", "freezegun==1.5.1"),
    "cssselect": ("1.3.0", ".", "tests", "lxml==5.3.1"),
    "hyperframe": ("6.1.0", "src", "tests", ""),
    "wtforms": ("3.2.1", "src", "tests", "markupsafe==3.0.2 email-validator==2.2.0 babel==2.17.0"),
    "glom": (
        "24.11.0",
        ".",
        "glom/test --ignore=glom/test/test_cli.py",
        "boltons==25.0.0 attrs==25.3.0 face==24.0.0 pyyaml==6.0.2",
    ),
    "jinja2": ("3.1.6", "src", "tests --ignore-glob=tests/test_async*", "markupsafe==3.0.2"),
    "jmespath": ("1.0.1", ".", "tests", ""),
    "markdown": ("3.7", ".", "tests/test_apis.py tests/test_extensions.py", "pyyaml==6.0.2"),
    "parsimonious": (
        "0.10.0",
        ".",
        "parsimonious --ignore=parsimonious/tests/test_benchmarks.py",
        "regex==2024.11.6",
    ),
    "pyasn1": ("0.6.1", ".", "tests", ""),
    "semver": ("3.0.4", "src", "tests -o addopts=", ""),
}

_WITH_ROPE = """
import sys
from rope.base.project import Project
from rope.refactor.move import create_move
old, new, source = sys.argv[1:]
project = Project(".", ropefolder=None, source_folders=[source])
module, _, name = old.partition(":")
resource = project.find_module(module)
if name:
    resource = resource.get_child("__init__.py") if resource.is_folder() else resource
    import re
    offset = re.search(rf"(?m)^(?:def |class |async def )?({name})\\b", resource.read()).start(1)
    move, target = create_move(project, resource, offset), new
else:
    move, target = create_move(project, resource), new.rpartition(".")[0]
# rope moves only into what exists.
destination = project.find_module(target)
if destination is None:
    package = project.find_module(target.rpartition(".")[0])
    last = target.rpartition(".")[2]
    destination = package.create_file(last + ".py") if name else package.create_folder(last)
    name or destination.create_file("__init__.py")
elif name and destination.is_folder():
    destination = destination.get_child("__init__.py")
project.do(move.get_changes(destination))
"""


def is_test(path):
    return not {"test", "tests", "benchmarks"}.isdisjoint(path.parts)


def seeded_moves(source, package, count, seed=""):
    """Return moves of modules into a package, and of names into a module, new or not."""
    chance = random.Random(package + seed)
    paths = sorted(p for p in (source / package).rglob("*.py") if not is_test(p))
    names = {p: ".".join(p.relative_to(source).with_suffix("").parts) for p in paths}
    modules = [name for name in names.values() if "__" not in name and "locale" not in name]
    packages = [name.removesuffix(".__init__") for name in names.values() if "__init__" in name]
    packages = [name for name in packages if "locale" not in name]
    symbols = [
        f"{name}:{getattr(node, 'name', None) or node.targets[0].id}"
        for path, name in names.items()
        if name in modules
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.Assign) and "__" not in getattr(node.targets[0], "id", "__"))
    ]
    moves = []
    while len(moves) < min(count, 2 * len(modules)):
        old = chance.choice(modules)
        new = chance.choice(packages) + chance.choice(["", ".moved", ".inner"])
        new += "." + old.rpartition(".")[2]
        moves += [(old, new)] * (new not in (*modules, *packages) and (old, new) not in moves)
    for old in chance.sample(symbols, count):
        others = [module for module in modules if module != old.partition(":")[0]]
        moves.append((old, chance.choice([chance.choice(others), f"{package}.moved"])))
    return moves


def run(bench):
    for name in bench.packages or USUAL:
        if name in SUITES:
            judge(bench, name, *SUITES[name])
        else:
            time_on(bench, name)


def with_rope(root, source, move):
    return Command([tools.python_tool(ROPE, "python"), "-c", _WITH_ROPE, *move, source], root)


def statement_at(path, line):
    """Return the lines of the simple statement that holds a line."""
    nodes = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.stmt))
    spans = (range(n.lineno, n.end_lineno + 1) for n in nodes if not hasattr(n, "body"))
    return next((span for span in spans if line in span), [line])


def judge(bench, name, version, source, arguments, needs):
    original, root = tools.source_release(f"{name}=={version}"), bench.folder / name
    python = tools.python_tool(PYTEST, "python", beside=needs.split())

    def restore():
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(original, root)
        with open(root / "pyproject.toml", "a") as config:
            layer = f'{{ name = "all", modules = ["{name}"] }}'
            config.write(f'\n[tool.inwards]\nroot = "{source}"\nlayers = [{layer}]\n')

    def failure():
        quietly = ["-qx", "--tb=short", "-p", "no:cacheprovider", "--assert=plain"]
        env = environment(bench.home, PYTHONPATH=source, PYTHONDONTWRITEBYTECODE="1")
        command = [python, "-m", "pytest", *quietly, *arguments.split()]
        done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True)
        return done.stdout + done.stderr if done.returncode else ""

    def is_at(listed, output, move):
        """Is the failure at a listed line? If those lines are renamed, is any other left?"""
        old, _, symbol = move[0].partition(":")
        names = (f"{old}.{symbol}", f"{move[1]}.{symbol}") if symbol else move
        for path, number in listed:
            lines = (root / path).read_bytes().split(b"\n")
            for spelled in (str, re.escape):
                was, now = (spelled(name).encode() for name in names)
                lines[int(number) - 1] = lines[int(number) - 1].replace(was, now)
            (root / path).write_bytes(b"\n".join(lines))
        if not listed or names_any(output, listed):
            return bool(listed)
        return not (output := failure()) or names_any(output, listed)

    def names_any(output, listed):
        failing = re.findall(r"(?m)^(\S+\.py):(\d+): in ", output)
        return any(
            path == other and int(number) in statement_at(root / path, int(line))
            for path, number in listed
            for other, line in failing
        )

    restore()
    assert not failure(), failure()
    counts = defaultdict(Counter)
    for move in seeded_moves(original / source, name, bench.runs, bench.seed):
        commands = {"inwards": Command([bench.inwards, "move", *move], root)}
        if not bench.is_alone:
            commands["rope"] = with_rope(root, source, move)
        outcomes = {}
        for tool, command in commands.items():
            restore()
            done = bench.run(command)
            output = "" if done.returncode else failure()
            mentions = done.stdout.decode().partition("by hand")[2]
            listed = re.findall(r"(?m)^  (\S+?):(\d+): ", mentions)
            outcome = "refused" if done.returncode else "broken" if output else "passing"
            if outcome == "broken" and is_at(listed, output, move):
                outcome = "failing at a listed mention"
            if tool == "rope" and done.returncode and b"RefactoringError" not in done.stderr:
                outcome = "crashed"
            counts[tool][outcome] += 1
            outcomes[tool] = outcome
            if outcome != "passing":
                said = done.stderr.decode() + output
                why = re.findall(r"(?m)^(?:Refused:|E |[\w.]*Error).*", said)[-1:]
                outcomes[tool] += f" ({''.join(why)[:110]})"
        print(f"  {' '.join(move)}: {'; rope '.join(outcomes.values())}", flush=True)
    for tool, own in counts.items():
        print(f"{name}, {tool}: {', '.join(f'{n} {what}' for what, n in sorted(own.items()))}")


def time_on(bench, name):
    """Each tool starts without a cache, on a fresh copy. Each time is the median of three."""
    root = bench.project(name)
    [package] = [path for path in root.iterdir() if path.is_dir()]
    shutil.copytree(root, original := bench.folder / f"original-{name}")

    def restore():
        for folder in (root, bench.home / ".cache"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(original, root)

    moves = seeded_moves(root, package.name, 2)
    if name == "django":
        moves = [("django.utils.functional", "django.utils.moved.functional")]
        moves += [("django.utils.functional:cached_property", "django.utils.caching")]
    for move in moves:
        commands = {
            "inwards": Command([bench.inwards, "move", "--force", *move], root, exits=(0,)),
            "rope": with_rope(root, ".", move),
        }
        times = {tool: [] for tool in commands}
        for tool, command in [*commands.items()] * 3:
            restore()
            started = cpu_seconds()
            bench.run(command)
            times[tool].append((cpu_seconds() - started) * 1000)
        times = {tool: statistics.median(own) for tool, own in times.items()}
        bench.show(f"{' '.join(move)}, CPU", times)
