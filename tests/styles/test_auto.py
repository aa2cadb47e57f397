import os
import shutil
import subprocess
import tomllib
from itertools import permutations

import pytest
from hypothesis import given, strategies as st

from inwards_cli.styles.inference import inferred_table
from inwards_cli.styles.ordering import best_order
from inwards_engine import Config, Project
from tests import tools
from tests.bench.layerings import top_package
from tests.shop import SCRIPTS, SHOP, Shop, environment, write

CODE = {name: text for name, text in SHOP.items() if name.endswith(".py")}
TANGLED = CODE | {
    "shop/domain/order.py": "import shop.infrastructure.db\n",
    "shop/infrastructure/a.py": "import shop.domain.order\n",
    "shop/infrastructure/b.py": "import shop.domain.order\n",
}


def slices(parent, roles):
    return {
        f"{parent}/{name}/{role}.py": f"from . import {inner}" if inner else ""
        for name in ("cart", "pay", "stock")
        for inner, role in zip(["", *roles], roles, strict=False)
    }


CASES = {
    "names break ties": (CODE, [["shop.domain"], ["shop.application"], ["shop.infrastructure"]]),
    "imports beat names": (
        {"app/domain.py": "import app.web", "app/web.py": "", "app/__init__.py": ""},
        [["app.web"], ["app.domain"]],
    ),
    "an imported top package is placed": (
        {"app/__init__.py": "X = 1", "app/a.py": "from app import X"},
        [["app"], ["app.a"]],
    ),
    "slices": (
        slices("src/app/modules", ["domain", "service", "api"]) | {"src/app/main.py": ""},
        [["app.modules.*.domain"], ["app.modules.*.service"], ["app.modules.*.api"], ["app.main"]],
    ),
    "slices with names of their own": (
        slices("app", ["zeta", "alpha"]),
        [["app.*.zeta"], ["app.*.alpha"]],
    ),
    "several top packages": (
        {"one/a.py": "import two.b", "two/b.py": "", "docs/conf.py": ""},
        [["two"], ["one"]],
    ),
    "a wrapper package": (
        {"acme/bank/a.py": "import acme.bank.b", "acme/bank/b.py": ""},
        [["acme.bank.b"], ["acme.bank.a"]],
    ),
    "tests inside the package come last": (
        {"app/a/x.py": "", "app/a/tests/t.py": "import app.b", "app/b.py": "import app.a.x"},
        [["app.a"], ["app.b"], ["app.**.tests"]],
    ),
    "tooling that the product imports": (
        {"app/a.py": "import tools.x", "app/b.py": "import app.a", "tools/x.py": ""},
        [["tools"], ["app.a"], ["app.b"]],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=list(CASES))
def test_layers(tmp_path, files, expected):
    write(tmp_path, files)
    table = inferred_table(str(tmp_path), None)
    assert [layer["modules"] for layer in table["layers"]] == expected
    config = Config(str(tmp_path / "pyproject.toml"), "", {"tool": {"inwards": table}})
    assert Project(config).check().findings == []


UNITS = "abcde"


@given(st.dictionaries(st.permutations(UNITS).map(lambda p: tuple(p[:2])), st.integers(1, 9)))
def test_no_order_has_fewer_backward_imports(imports):
    weights = {a: {head: n for (tail, head), n in imports.items() if tail == a} for a in UNITS}

    def backward(order):
        return sum(n for (a, b), n in imports.items() if order.index(a) < order.index(b))

    best = best_order(weights, dict.fromkeys(UNITS, 0))
    assert backward(best) == min(map(backward, permutations(UNITS)))


def test_a_long_ring_is_cut_at_its_weakest_link():
    names = [f"u{n:02}" for n in range(30)]
    weights = {name: {names[n - 1]: 1 if n == 7 else 5} for n, name in enumerate(names)}
    assert best_order(weights, dict.fromkeys(names, 0)) == names[7:] + names[:7]


def test_a_proposal_lists_backward_imports_and_writes_nothing(tmp_path):
    project = Shop(tmp_path, TANGLED | {".importlinter": "[importlinter]\nroot_package = shop\n"})
    done = project.run("init", "--style", "auto")
    assert done.returncode == 0
    assert len(tomllib.loads(done.stdout)["tool"]["inwards"]["layers"]) == 3
    assert "shop/domain/order.py:1" in done.stderr
    assert "import-config" in done.stderr
    assert project.run("init").returncode == 2
    assert not (project.root / "pyproject.toml").exists()


def adopt(project):
    for arguments in (["init", "--style", "auto", "--write"], ["baseline"], ["check"]):
        done = project.run(*arguments)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    assert "warning" not in done.stdout


def test_three_commands_make_a_tangled_project_green(tmp_path):
    adopt(Shop(tmp_path, TANGLED))


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("django", ["utils", "db", "contrib"]),
        ("sympy", ["external", "core", "physics"]),
        ("homeassistant", ["const", "core", "helpers", "components"]),
    ],
)
def test_real_packages(tmp_path, name, order):
    project = Shop(tmp_path, {})
    shutil.copytree(top_package(tools.corpus(name)), project.root / name)
    adopt(project)
    layers = Project(project.root / "pyproject.toml").config.layers
    ranks = [layers.of(f"{name}.{part}").rank for part in order]
    assert ranks == sorted(set(ranks))


def test_a_terminal_is_asked_and_offered_a_baseline(tmp_path):
    pty = pytest.importorskip("pty")
    project = Shop(tmp_path, TANGLED)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n\n\n")
    streams = {"stdin": terminal, "stdout": terminal, "stderr": subprocess.DEVNULL}
    options = {"cwd": project.root, "env": environment(project.home), "timeout": 60}
    subprocess.run([SCRIPTS / "inwards", "init"], check=True, **options, **streams)
    os.close(terminal)
    os.close(keyboard)
    assert (project.root / "inwards-baseline.json").exists()
    assert project.run("check").returncode == 0
