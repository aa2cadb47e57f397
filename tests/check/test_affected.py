"""Which tests `inwards affected` selects."""

import json

import jsonschema
import pytest

from inwards_engine import Config
from inwards_engine.affected import select_tests
from tests.shop import Shop, schema

TABLE = '[tool.inwards]\nroot = "src"\nlayers = [{ name = "all", modules = ["shop"] }]\n'
PRICE, STOCK = "src/shop/price.py", "src/shop/store/stock.py"
A, B = "tests/test_a.py", "tests/deep/test_b.py"
FILES = {
    "pyproject.toml": TABLE,
    "src/shop/__init__.py": "",
    PRICE: "def total(): ...\n",
    "src/shop/cart.py": "from .price import total\n",
    "src/shop/store/__init__.py": "",
    STOCK: "",
    A: "from shop import cart\n",
    B: "",
}
LOAD = "from importlib import import_module\n"
PYTEST = TABLE + "[tool.pytest.ini_options]\n"
# The further files, the one that changed, and the tests that are selected.
CASES = {
    "through a module": ({}, PRICE, [A]),
    "unused": ({}, STOCK, []),
    "the test itself": ({}, B, [B]),
    "a deleted test": ({}, "tests/test_gone.py", []),
    "in a function": ({B: "def f():\n    import shop.store.stock"}, STOCK, [B]),
    "for types only": ({B: "if TYPE_CHECKING:\n    import shop.store.stock"}, STOCK, []),
    "an __init__ on the way": ({B: "import shop.store.stock"}, "src/shop/store/__init__.py", [B]),
    "what that __init__ imports": (
        {"src/shop/__init__.py": "from .store import stock"},
        STOCK,
        [A],
    ),
    "the tests' own package": ({"tests/deep/__init__.py": "import shop.store.stock"}, STOCK, [B]),
    "a conftest": ({"tests/deep/conftest.py": ""}, "tests/deep/conftest.py", [B]),
    "a deleted conftest": ({}, "tests/deep/conftest.py", [B]),
    "what a conftest imports": ({"conftest.py": "import shop.store.stock"}, STOCK, [B, A]),
    "a helper beside the test": (
        {B: "import helpers", "tests/deep/helpers.py": "import shop.store.stock"},
        STOCK,
        [B],
    ),
    "a helper by its whole name": (
        {B: "from tests.kit import db", "tests/kit/db.py": ""},
        "tests/kit/db.py",
        [B],
    ),
    "a deleted module": ({B: "from shop import gone"}, "src/shop/gone.py", [B]),
    "a deleted package": ({B: "import old.x"}, "src/old/__init__.py", [B]),
    "a module that hides a library": ({B: "import json", "src/json.py": ""}, "src/json.py", [B]),
    "an attribute": ({B: "import shop\nshop.store.stock.count()"}, STOCK, [B]),
    "a constant loader": ({PRICE: LOAD + "import_module('.stock', 'shop.store')"}, STOCK, [A]),
    "a fixed start": ({PRICE: LOAD + "import_module(f'shop.store.{x}')"}, STOCK, [A]),
    "another fixed start": ({PRICE: LOAD + "import_module(f'shop.pay.{x}')"}, STOCK, []),
    "any name": ({PRICE: LOAD + "import_module(x)"}, STOCK, [A]),
    "a helper that is also run by its path": (
        {
            PRICE: "import runpy\nrunpy.run_path(path)",
            B: "from tests.kit import plan",
            "tests/kit/plan.py": "",
        },
        "tests/kit/plan.py",
        [B, A],
    ),
    "a patch": ({B: "patch('shop.store.stock.count')"}, STOCK, [B]),
    "pytest_plugins": (
        {"conftest.py": "pytest_plugins = ['kit']", "kit.py": "import shop.store.stock"},
        STOCK,
        [B, A],
    ),
    "python -m": ({B: "run(['-m', 'shop'])"}, "src/shop/__main__.py", [B]),
    "a script": ({B: "run('bin/fill.py')", "bin/fill.py": ""}, "bin/fill.py", [B]),
    "a command": (
        {
            B: "run('re-fill')",
            "pyproject.toml": TABLE + "[project.scripts]\nre-fill = 'shop.store.stock:f'",
        },
        STOCK,
        [B],
    ),
    "a plugin": ({"pyproject.toml": PYTEST + "addopts = '-q -p shop.store.stock'"}, STOCK, [B, A]),
    "a Django app": ({"src/conf.py": "INSTALLED_APPS = ['shop.store.apps.A']"}, STOCK, [B, A]),
    "an app in settings.configure": (
        {"tests/conftest.py": "settings.configure(\n    INSTALLED_APPS=['shop.store'],\n)"},
        STOCK,
        [B, A],
    ),
    "an app in a dict": ({"conftest.py": "S = {'INSTALLED_APPS': ['shop.store']}"}, STOCK, [B, A]),
    "a list of apps by itself": (
        {"own.py": "LOCAL_APPS = ('shop.store',)", "s.py": "import own\nINSTALLED_APPS = own.x"},
        STOCK,
        [B, A],
    ),
    "apps that are not Django's": ({"own.py": "KNOWN_APPS = ['shop.store']"}, STOCK, []),
    "an app of one test's": ({B: "@override(INSTALLED_APPS=['shop.store'])"}, STOCK, [B]),
    "apps that are only read": ({PRICE: "if 'shop.store' in s.INSTALLED_APPS: ..."}, STOCK, []),
    "a migration": (
        {B: "from alembic.command import upgrade", "db/versions/1.py": "from alembic import op"},
        "db/versions/1.py",
        [B],
    ),
    "what the migrations import": (
        {B: "run('alembic upgrade head')", "db/env.py": "import shop.store.stock, alembic.context"},
        STOCK,
        [B],
    ),
    "a migration that no test runs": ({"db/1.py": "from alembic import op"}, "db/1.py", []),
    "a command of setup.py": (
        {
            B: "run('re-fill')",
            "setup.py": "entry_points={'console_scripts': ['a=b:c', 're-fill=shop.store.stock:f']}",
        },
        STOCK,
        [B],
    ),
    "a command of setup.cfg": (
        {
            B: "run('fill --all')",
            "setup.cfg": "[options.entry_points]\nconsole_scripts =\n fill = shop.store.stock:f",
        },
        STOCK,
        [B],
    ),
    "a plugin of setup.cfg": (
        {"setup.cfg": "[options.entry_points]\npytest11 =\n    kit = shop.store.stock"},
        STOCK,
        [B, A],
    ),
    "scripts that a test finds": (
        {B: "for path in EXAMPLES.glob('*.py'): run(path)", "demo/a.py": "import shop.store.stock"},
        STOCK,
        [B],
    ),
    "a script with a computed name": ({B: "run(f'bin/{x}.py')", "bin/a.py": ""}, "bin/a.py", [B]),
    "plugins with computed names": (
        {
            "conftest.py": "pytest_plugins = [f'tests.kit.{name}' for name in names]",
            "tests/kit/db.py": "import shop.store.stock",
        },
        STOCK,
        [B, A],
    ),
    "a patch with a computed name": ({B: "patch('shop.store.%s.count' % name)"}, STOCK, [B]),
    "a helper with a computed name": (
        {B: LOAD + "import_module(x)", A: "import tests.kit", "tests/kit.py": ""},
        "tests/kit.py",
        [B, A],
    ),
    "code for another process": ({B: "run(['-c', 'import shop.store.stock; go()'])"}, STOCK, [B]),
    "code in a test's text": ({B: 'make(f"""\n  from shop.store import stock\n""")'}, STOCK, [B]),
    "code with escaped lines": ({B: r"write('x = 1\nimport shop.store.stock\n')"}, STOCK, [B]),
    "a docstring's example": ({PRICE: '""">>> import shop.store.stock"""'}, STOCK, []),
    "a doctest": (
        {
            PRICE: '"""\n>>> from shop.store import stock\n"""',
            "pyproject.toml": PYTEST + f"addopts = '--doctest-modules'\ntestpaths = ['{PRICE}']",
        },
        STOCK,
        [PRICE],
    ),
    "python -m in the product": ({PRICE: 'run([py, "-m", "shop"])'}, "src/shop/__main__.py", [A]),
    "python -m in one word": ({B: "run([py, '-mshop'])"}, "src/shop/__main__.py", [B]),
    "a scan of the package": ({PRICE: "app.autodiscover_tasks()"}, STOCK, [A]),
    "a scan in prose": ({PRICE: "# Unlike walk_packages(), this loads nothing."}, STOCK, []),
    "the examples in the docs": ({B: "# See find_examples.\nfind_examples('docs')"}, STOCK, [B]),
    "text that a test runs": ({B: "exec(README.read_text())"}, STOCK, [B]),
    "a list of the modules": ({B: "names = pkgutil.walk_packages(shop.__path__)"}, STOCK, [B]),
    "an unreadable test": ({B: b"\xff"}, STOCK, [B]),
    "data": ({"src/shop/rates.csv": ""}, "src/shop/rates.csv", [B, A]),
    "the lock": ({}, "uv.lock", [B, A]),
    "the build": ({"setup.py": ""}, "setup.py", [B, A]),
    "a product module named setup": ({B: "import shop.setup"}, "src/shop/setup.py", [B]),
    "Python as data": ({"tests/samples/one.py": ""}, "tests/samples/one.py", [B, A]),
    "outside the project": ({}, "../other.py", [B, A]),
    "a folder": ({B: "import shop.store.stock"}, "src/shop/store", [B]),
    "testpaths": ({"pyproject.toml": PYTEST + "testpaths = ['tests/d*']"}, "uv.lock", [B]),
    "norecursedirs": ({"tox.ini": "[pytest]\nnorecursedirs = x\n  tests/deep"}, "uv.lock", [A]),
    "ignore": ({"setup.cfg": "[tool:pytest]\naddopts = --ignore=tests/deep"}, "uv.lock", [A]),
    "python_files": ({"pytest.ini": "\ufeff[pytest]\r\npython_files = *_a.py\r\n"}, "uv.lock", [A]),
    "build output": ({"build/lib/test_c.py": ""}, "uv.lock", [B, A]),
}


@pytest.fixture
def project(tmp_path):
    return Shop(tmp_path, FILES)


@pytest.mark.parametrize(("files", "changed", "tests"), CASES.values(), ids=list(CASES))
def test_selection(project, monkeypatch, files, changed, tests):
    project.write(files)
    monkeypatch.chdir(project.root)
    answer = select_tests(Config("pyproject.toml", TABLE), [changed])
    assert answer["tests"] == tests
    jsonschema.validate(answer, schema("affected"))


def test_a_change_reaches_the_other_names_of_a_file(project):
    project.write({"common/rates.py": "", B: "import shop.linked.rates"})
    (project.root / "src/shop/linked").symlink_to(project.root / "common")
    assert project.run("affected", "common/rates.py").stdout == f"{B}\n"


def test_json_explains_each_module(project):
    answer = json.loads(project.run("affected", PRICE, "--json").stdout)
    chains = {module["module"]: module["chain"] for module in answer["modules"]}
    assert list(chains) == ["shop.cart", "shop.price", "tests.test_a"]
    assert chains["tests.test_a"] == [
        {"file": A, "needs": "src/shop/cart.py", "via": "import", "line": 1},
        {"file": "src/shop/cart.py", "needs": PRICE, "via": "import", "line": 1},
    ]


def test_since_takes_commits_renames_and_new_files(project):
    project.commit()
    project.git("checkout", "-q", "-b", "work")
    project.git("mv", PRICE, "src/shop/cost.py")
    project.commit()
    project.write({STOCK: FILES[STOCK], "src/shop/__pycache__/cart.pyc": ""})
    done = project.run("affected")
    assert (done.stdout, done.stderr) == ("", "No test is selected: nothing has changed.\n")
    assert project.run("affected", "--since", "main").stdout == f"{A}\n"
    project.write({"tests/test_new.py": ""})
    assert project.run("affected", cwd="tests").stdout == "test_new.py\n"
    project.write({"rates.csv": ""})
    done = project.run("affected")
    assert len(done.stdout.split()) == 3
    assert '"rates.csv"' in done.stderr


def test_it_needs_no_config_and_says_when_nothing_is_selected(project):
    project.write({"pyproject.toml": ""})
    assert project.run("affected", PRICE).stdout == f"{A}\n"
    done = project.run("affected", STOCK)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("No test is selected")


@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [({}, [], "outside git"), ({"pytest.ini": "testpaths"}, [PRICE], "pytest.ini: not a valid")],
)
def test_bad_input(project, files, arguments, said):
    project.write(files)
    done = project.run("affected", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
