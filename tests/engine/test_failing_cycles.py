"""`cycles = ["failing"]`, held to what Python does."""

import importlib
import random
import sys
import traceback

import pytest

from inwards_engine import Project
from tests import shop

TABLE = """
[tool.inwards]
cycles = {cycles}
[[tool.inwards.layers]]
name = "all"
modules = ["ring"]
"""
MODULES = ["ring", "ring.a", "ring.b", "ring.c", "ring.sub", "ring.sub.d", "ring.sub.e"]


def path_of(module):
    return module.replace(".", "/") + ("/__init__.py" if module in ("ring", "ring.sub") else ".py")


def write(folder, files, cycles='["failing"]'):
    shop.write(folder, {"pyproject.toml": TABLE.format(cycles=cycles), **files})


def cycles_in(folder):
    report = Project(str(folder / "pyproject.toml"), cache=False).check()
    return [finding for finding in report.findings if finding.code == "INW004"]


def name_in(module):
    return "in_" + module.replace(".", "_")


def random_module(module, chance, starred):
    """Each module defines one name. `starred` gets those that a star import hands on."""
    name = name_in(module)
    definitions = ["{} = 1", "def {}(): ...", "class {}: ...", "if len(''): ...\nelse: {} = 1"]
    lines = [chance.choice([*definitions, "for {} in [1]: ..."]).format(name)]
    for other in chance.sample([m for m in MODULES if m != module], chance.randint(0, 3)):
        package, _, last = other.rpartition(".")
        handed_on = starred.get(other, other)
        statement = chance.choice(
            [
                f"import {other}",
                f"import {other} as alias",
                f"from {other} import {name_in(other)}",
                f"from {other} import {name_in(other)} as renamed",
                f"from {other} import {name_in(handed_on)} as renamed",
                f"from {package} import {last} as alias" if package else f"import {other}",
            ]
        )
        wrappers = [
            "def later():\n    {}",
            "if False:\n    {}",
            "if __name__ == '__main__':\n    {}",
            "if __name__ != '__main__':\n    {}",
        ]
        lines.append(chance.choice(["{}"] * 8 + wrappers).format(statement))
    if module in starred:
        lines.append(f"from {starred[module]} import *")
    chance.shuffle(lines)
    return "\n".join(lines) + "\n"


def failure_in_python(first):
    """Return the file and line at which importing a module raises ImportError, if it does."""
    try:
        importlib.import_module(first)
    except ImportError as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return frame.filename, frame.lineno
    finally:
        for module in MODULES:
            sys.modules.pop(module, None)
    return None


@pytest.mark.parametrize("seed", range(6))
def test_the_failing_imports_are_those_that_fail_in_python(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    chance, failed = random.Random(seed), 0
    for number in range(50):
        folder = tmp_path / str(number)
        starred = dict([chance.sample(MODULES, 2)]) if number % 2 else {}
        files = {path_of(m): random_module(m, chance, starred) for m in MODULES}
        write(folder, files)
        with monkeypatch.context() as patch:
            patch.syspath_prepend(folder)
            real = {first: failure_in_python(first) for first in MODULES}
        found = cycles_in(folder)
        assert {(f.path, f.line) for f in found} == set(real.values()) - {None}, files
        for finding in found:
            first = finding.message.split(" if ")[1].split()[0]
            assert real[first] == (finding.path, finding.line), files
        failed += bool(found)
    assert 10 < failed < 45


@pytest.mark.parametrize(
    ("second", "fails"),
    [
        ("from ring.a import A\nB = 1\n", True),
        ("try:\n    from ring.a import A\nexcept ImportError:\n    A = None\nB = 1\n", False),
        (
            "try:\n    from ring.a import A\n    print(A)\nexcept Exception:\n    ...\nB = 1\n",
            False,
        ),
        ("try:\n    from ring.a import A\nexcept KeyError:\n    ...\nB = 1\n", True),
        ("MYPY = False\nif MYPY:\n    from ring.a import A\nB = 1\n", False),
        ("MYPY = True\nif MYPY:\n    from ring.a import A\nB = 1\n", True),
        ("ON = True\nif len(''):\n    ON = False\nif ON:\n    from ring.a import A\n", False),
        ("ON = True\nfrom os import *\nif ON:\n    from ring.a import A\n", False),
        ("ON = True\nglobals()['NO'[::-1]] = 0\nif ON:\n    from ring.a import A\n", False),
        ("if ON:\n    pass\nelse:\n    from ring.a import A\n", False),
        ("if TYPE_CHECKING:\n    pass\nelse:\n    from ring.a import A\n", True),
        ("if not TYPE_CHECKING:\n    from ring.a import A\n", True),
        ("try:\n    import fast\nexcept KeyError:\n    from ring.a import A\n", False),
        ("from ring.a import __name__\nB = 1\n", False),
        ("from ring.a import Absent\nB = 1\n", False),
    ],
)
def test_what_fails(second, fails, tmp_path):
    write(tmp_path, {"ring/a.py": "import ring.b\nA = 1\n", "ring/b.py": second})
    assert bool(cycles_in(tmp_path)) == fails


@pytest.mark.parametrize(
    ("above", "fails"),
    [
        ("def __getattr__(name): ...", False),
        ("globals().update(A=1)", False),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from x import A", True),
        ("class Other:\n    A = 1", True),
    ],
)
def test_names_bound_so_far(above, fails, tmp_path):
    files = {"ring/a.py": f"{above}\nimport ring.b\nA = 1\n", "ring/b.py": "from ring.a import A\n"}
    write(tmp_path, files)
    assert bool(cycles_in(tmp_path)) == fails


def test_a_module_that_the_build_makes_is_never_too_late(tmp_path):
    files = {"ring/__init__.py": "import ring.a", "ring/a.py": "from ring import _version"}
    write(tmp_path, files)
    assert not cycles_in(tmp_path)


LOADER = "def load():\n    import ring.b\n"
CALLS = {
    "its own function": LOADER + "load()",
    "a value": LOADER + "STATE = load()",
    "through another": "def start():\n    from ring.c import load\n    load()\nstart()",
    "imported": "from ring import c\nif True:\n    c.load()",
    "a loader": "import importlib\nimportlib.import_module('ring.b')",
    "any module": "import importlib\nfor n in ['ring.b'.lower()]:\n    importlib.import_module(n)",
    "never called": LOADER,
    "called for a script": LOADER + "if __name__ == '__main__':\n    load()",
    "another module": "def load():\n    import ring.c\nload()",
}


@pytest.mark.parametrize("package", CALLS.values(), ids=list(CALLS))
def test_a_call_may_load_a_cycle_in_the_order_that_works(package, tmp_path, monkeypatch):
    cycle = {"ring/a.py": "import ring.b\nA = 1\n", "ring/b.py": "from ring.a import A\n"}
    write(tmp_path, {"ring/__init__.py": package + "\n", "ring/c.py": LOADER, **cycle})
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    assert bool(cycles_in(tmp_path)) == bool(failure_in_python("ring.a"))


def test_a_tangle_in_doubt_says_neither(tmp_path):
    files = {"ring/a.py": "import ring.b\nA = 1\n", "ring/b.py": "if ON:\n  from ring.a import A"}
    write(tmp_path, files, '["modules"]')
    [finding] = cycles_in(tmp_path)
    assert "ImportError" not in finding.message


def test_the_one_start_that_fails_is_found_in_a_long_ring(tmp_path):
    files = {f"ring/m{n}.py": f"X = 1\nfrom ring.m{n + 1} import X as Y\n" for n in range(999)}
    write(tmp_path, files | {"ring/m999.py": "from ring.m0 import X as Y\nX = 1\n"})
    assert [finding.module for finding in cycles_in(tmp_path)] == ["ring.m998"]


def test_a_tangle_says_whether_it_fails_and_sees_a_definition_move(tmp_path):
    files = {"ring/a.py": "A = 1\nimport ring.b\n", "ring/b.py": "from ring.a import A\n"}
    write(tmp_path, files, '["modules"]')
    project = Project(str(tmp_path / "pyproject.toml"))
    [loading] = project.check().findings
    assert "raises no ImportError" in loading.message
    (tmp_path / "ring/a.py").write_text("import ring.b\nA = 1\n")
    [failing] = project.check().findings
    assert "Importing ring.a first raises ImportError" in failing.message
    assert failing.failing == (("ring.b", "ring.a"),)


def test_a_cycle_round_the_package_above_may_change_the_order(tmp_path):
    files = {
        "ring/x.py": "import ring.sub.e\n",
        "ring/sub/__init__.py": "import ring.x\nimport ring.sub.d\n",
        "ring/sub/d.py": "import ring.sub.e\nD = 1\n",
        "ring/sub/e.py": "from ring.sub.d import D\n",
    }
    write(tmp_path, files)
    [finding] = cycles_in(tmp_path)
    assert finding.module == "ring.sub.e"
    assert "if ring.x is imported first" in finding.message


def test_a_long_ring_needs_no_deep_stack(tmp_path):
    files = {f"ring/m{n}.py": f"import ring.m{n + 1}\nX = 1\n" for n in range(1200)}
    ends = {"ring/__init__.py": "import ring.m0\n", "ring/m1200.py": "from ring.m0 import X\n"}
    write(tmp_path, files | ends)
    assert [finding.module for finding in cycles_in(tmp_path)] == ["ring.m1200"]
