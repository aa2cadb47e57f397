"""Seeded programs that import their own modules in every style, and a way to run them."""

import json
import re
import subprocess
import sys
from itertools import count

from inwards_engine.fixes.imports import relative

MODULES = (
    "app.core.base app.core.util app.web.util app.core app.data.store.rows app.data.store "
    "lib.text app.data.query solo app.web.views app.web lib app tests.test_all"
).split()
PACKAGES = {"app", "app.core", "app.web", "app.data", "app.data.store", "lib", "tests"}
TABLE = """[tool.inwards]
root = "src"
layers = [{ name = "all", modules = ["app", "lib", "solo", "new", "fresh", "other"] }]
"""

# It starts at each module in turn, since an import cycle may fail from one start alone.
_RUN = """
import importlib, json, pathlib, re, sys, typing
sys.path[:0] = ["src", "."]
paths = [*pathlib.Path("src").rglob("*.py"), *pathlib.Path("tests").rglob("*.py")]
paths += pathlib.Path().glob("*.py")
names = [".".join(path.with_suffix("").parts) for path in paths]
names = [name.removeprefix("src.").removesuffix(".__init__") for name in names]
clean, values = set(sys.modules), {}
for name in names:
    for loaded in set(sys.modules) - clean:
        del sys.modules[loaded]
    module = importlib.import_module(name)
    text = open(module.__file__).read()
    for own in re.findall(r"(?m)^(?:def |class )?(n\\d+)\\b", text):
        value = getattr(module, own)
        value = value().get if isinstance(value, type) else value
        values[own] = value() if callable(value) else value
print(json.dumps(values, sort_keys=True))
"""


def run(root):
    """Return the value of every definition, or the error that stopped the program."""
    done = subprocess.run(
        [sys.executable, "-BS", "-c", _RUN], cwd=root, capture_output=True, text=True
    )
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def path_of(module):
    folder = "" if module.startswith("tests") else "src/"
    return folder + module.replace(".", "/") + ("/__init__.py" if module in PACKAGES else ".py")


class Program:
    def __init__(self, chance):
        self.chance = chance
        self.count = 0
        # Each definition's module, name, and how its value is taken.
        self.defined = []
        self.files = {path_of(package): "" for package in PACKAGES} | {"pyproject.toml": TABLE}
        numbers = count()
        for module in MODULES:
            text = re.sub("# x", lambda _: f"# x{next(numbers)}", self._module(module))
            self.files[path_of(module)] = text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))

    def _module(self, module):
        chance, imports, body, names = self.chance, [], [], []
        for _ in range(chance.randint(1, 3)):
            self.count += 1
            name, inner = f"n{self.count}", []
            kind = chance.choice(["def", "def", "class", "constant", "helped"])
            terms = [repr(name)]
            for used in chance.sample(self.defined, min(len(self.defined), chance.randint(0, 3))):
                is_inner = kind != "constant" and chance.random() < 0.3
                terms.append(self._use(used, module, inner if is_inner else imports, is_inner))
            value = f"'(' + {' + '.join(terms)} + ')'"
            lines = [*inner, f"return {value}"]
            if kind == "constant":
                body.append(f"{name} = {value}  # é")
            elif kind == "class":
                body.append(f"class {name}:\n    def get(self):" + _block(lines, 8))
            elif kind == "helped":
                body.append(f"def _{name}():" + _block(lines, 4))
                body.append(f"# About {name}.\ndef {name}():\n    return _{name}()")
            else:
                body.append(f"def {name}():" + _block(lines, 4))
            call = {"constant": "", "class": "().get()"}.get(kind, "()")
            self.defined.append((module, name, call))
            names.append(name)
        head = ['"""Doc."""'] * chance.randint(0, 1) + list(dict.fromkeys(imports))
        head += [f"__all__ = {names}"] * (chance.random() < 0.3)
        return "\n\n\n".join(["\n".join(head), *body]).lstrip() + "\n" * chance.randint(0, 1)

    def _use(self, used, module, imports, is_inner):
        """Add an import to `imports`, and return an expression for a definition's value."""
        chance, (home, name, call) = self.chance, used
        if home == module:
            return name + call
        package = module if module in PACKAGES else module.rpartition(".")[0]
        parent, _, last = home.rpartition(".")
        spelled = (lambda m: relative(m, package)) if chance.random() < 0.5 else str
        alias = f"alias{chance.randrange(10**6)}"
        others = [n for m, n, _ in self.defined if m == home and n != name]
        listed = chance.sample([name, *others], len(others) + 1)
        styles = [
            (f"from {spelled(home)} import {name}", name),
            (f"from {spelled(home)} import {name} as {alias}", alias),
            (f"from {spelled(home)} import {', '.join(listed)}  # noqa", name),
            (f"from {spelled(home)} import (\n    " + ",  # x\n    ".join(listed) + ",\n)", name),
            (f"import {home}", f"{home}.{name}"),
            (f"import os, {home} as {alias}; import sys", f"{alias}.{name}"),
            (f"try:\n    from {home} import {name}\nexcept KeyError:\n    {name} = None", name),
            ("import importlib", f"importlib.import_module('{home}').{name}"),
        ]
        if not is_inner:
            styles.append((f"from {spelled(home)} import *", name))
        if parent:
            styles += [
                (f"from {spelled(parent)} import {last} as {alias}", f"{alias}.{name}"),
                (f"import {home}\nimport {parent} as {alias}", f"{alias}.{last}.{name}"),
            ]
            if last != "util":
                styles += [(f"from {spelled(parent)} import {last}", f"{last}.{name}")] * 2
        statement, expression = chance.choice(styles)
        imports.append(statement)
        return expression + call

    def some_move(self):
        chance = self.chance
        homes = [module for module in MODULES if module != "tests.test_all"]
        if chance.random() < 0.5:
            module, name, _ = chance.choice(self.defined)
            return f"{module}:{name}", chance.choice([*homes, "app.fresh", "app.a.b", "fresh"])
        old = chance.choice([*homes, "app.data"])
        package = chance.choice(
            ["", "new.", "app.a.b.", f"{old}.", *(f"{p}." for p in sorted(PACKAGES))]
        )
        return old, package + chance.choice([old.rpartition(".")[2], "other"])


def _block(lines, width):
    return "".join(f"\n{' ' * width}{line}" for line in "\n".join(lines).split("\n"))
