"""`affected` beside `pytest --tach`, on seeded changes that break a real package's own tests.

Each change is followed by the whole suite, which tells the test files that must be selected.
"""

import ast
import random
import re
import shutil
import statistics
from itertools import cycle

from tests import tools
from tests.bench.harness import Command

USUAL = ["boltons==25.0.0", "mistune==3.1.3"]
# The conftest.py of boltons has a hook that pytest 9 refuses.
OLDER_PYTEST = "pytest==8.4.2"
CHANGES = 30
MOST_TRIES = 150
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no", "-rfE"]
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


def run(bench):
    for requirement in bench.packages or USUAL:
        Trial(bench, requirement).report()


def break_function(file, chance):
    tree = ast.parse(file.read_bytes())
    if functions := [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        chance.choice(functions).body = ast.parse("raise SystemError").body
        file.write_text(ast.unparse(tree), encoding="utf-8")


def break_loading(file, chance):
    file.write_bytes(file.read_bytes() + b"\nraise SystemError\n")


def delete(file, chance):
    file.unlink()


def rename(file, chance):
    file.rename(file.with_stem(f"{file.stem}_renamed"))


class Trial:
    def __init__(self, bench, requirement):
        self.bench, self.name = bench, requirement.partition("=")[0]
        self.tools = tools.python_tool(tools.TACH, "tach", beside=[OLDER_PYTEST]).parent
        self.root = bench.folder / self.name
        shutil.copytree(tools.source_release(requirement), self.root)
        self.source = self.root / "src" if (self.root / "src").is_dir() else self.root
        self.modules = sorted((self.source / self.name).rglob("*.py"))
        self.configure_tach()
        self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Base")
        self.tests = self.files_in(self.pytest("-p", "no:tach", "--collect-only"))
        if not self.tests:
            raise SystemExit(f"pytest collects no test of {requirement}.")
        self.broken_already = set()
        self.broken_already = self.failures()

    def call(self, *arguments, exits=(0,)):
        env = NO_BYTECODE | {"PYTHONPATH": str(self.source)}
        return self.bench.run(Command(list(arguments), self.root, env=env, exits=exits))

    def git(self, *arguments):
        self.call("git", "-c", "gc.auto=0", *arguments)

    def pytest(self, *arguments):
        options = [*PYTEST, "--continue-on-collection-errors", *arguments]
        return self.call(self.tools / "python", *options, exits=range(6))

    def configure_tach(self):
        """Give tach its finest graph: a module for each file."""
        paths = (file.relative_to(self.source).with_suffix("") for file in self.modules)
        names = [".".join(path.parts).removesuffix(".__init__") for path in paths]
        roots = sorted({".", self.source.relative_to(self.root).as_posix()})
        tables = "".join(f'[[modules]]\npath = "{name}"\ndepends_on = []\n' for name in names)
        (self.root / "tach.toml").write_text(f"source_roots = {roots}\n{tables}")
        self.call(self.tools / "tach", "sync")

    def files_in(self, done):
        """Return the files that pytest collected, or tried to. A broken conftest stops them all."""
        if done.returncode == 4:
            return self.tests
        found = re.findall(r"(?m)^(?:ERROR (\S+\.py)\b|(\S+\.py)::)", done.stdout.decode())
        return {failed or collected for failed, collected in found}

    def failures(self):
        done = self.pytest("-p", "no:tach")
        found = re.findall(r"(?m)^(?:FAILED|ERROR) (\S+?\.py\b\S*)", done.stdout.decode())
        return (self.tests if done.returncode == 4 else set(found)) - self.broken_already

    def breaking_changes(self):
        """Make each change in turn, and yield its name and the test files that fail."""
        chance = random.Random(0)
        in_tests = sorted(path for path in (self.root / "tests").rglob("*") if path.is_file())
        support = [path for path in in_tests if not path.name.startswith("test_")]
        inits = [path for path in self.modules if path.stem == "__init__"]
        kinds = [
            *[(break_function, self.modules)] * 3,
            *[(change, self.modules) for change in (break_loading, delete, rename)],
            (break_loading, inits + [path for path in support if path.suffix == ".py"]),
            (delete, support or self.modules),
        ]
        seen = set()
        for _, (change, files) in zip(range(MOST_TRIES), cycle(kinds)):
            file = chance.choice(files)
            name = f"{change.__name__} {file.relative_to(self.root).as_posix()}"
            if name not in seen:
                change(file, chance)
                if failing := {test.partition("::")[0] for test in self.failures()}:
                    seen.add(name)
                    yield name, failing
                self.git("reset", "-q", "--hard")
                self.git("clean", "-qfdx")

    def report(self):
        shares = {"failing": [], "inwards": [], "tach": []}
        missed = {"inwards": [], "tach": []}
        times = []
        for _, (name, failing) in zip(range(CHANGES), self.breaking_changes(), strict=False):
            done = self.call(self.bench.inwards, "affected")
            times.append(done.ms)
            selected = {
                "inwards": set(done.stdout.decode().splitlines()),
                "tach": self.files_in(self.pytest("--tach", "--collect-only")),
            }
            for label, files in (selected | {"failing": failing}).items():
                shares[label].append(len(files & self.tests) / len(self.tests))
                if failing - files:
                    missed[label].append(name)
        print(f"{self.name}: {len(times)} breaking changes, {len(self.tests)} test files")
        print(f"  on average {statistics.mean(shares['failing']):.0%} of the files fail")
        for label, names in missed.items():
            share = statistics.mean(shares[label])
            print(f"  {label} selects {share:.0%}, and leaves out a failing file in {len(names)}")
            print("".join(f"    {name}\n" for name in names), end="")
        print(f"  inwards takes {statistics.median(times):.0f} ms", flush=True)
