"""What an import means is what Python does. Where Python can be asked, it is."""

import json
import subprocess
import sys

import pytest

from inwards_engine import Project
from inwards_engine.tree.standard_library import BUILT_IN, STANDARD_LIBRARY
from tests.shop import Shop

USE = "shop/application/use.py"
NAMES = 'rules.extend-select = ["INW102"]\n'


def targets(shop, module):
    return [e.target for e in Project(shop.root / "pyproject.toml").graph().edges_from(module)]


@pytest.mark.parametrize(
    "init",
    [
        *("", "part = 1", "part: int = 1", "part: int", "def part(): ...", "class part: ..."),
        *("from .part import part", "from .part import other", "from . import part"),
        *("from .part import other as part", "from .part import *", "from .rest import part"),
        *("import shop.domain.kit.part", "import os as part", "part = 1\ndel part"),
        "from .rest import part\nfrom .part import other",
        "from .part import other\nfrom .rest import part",
        "from .part import (\n    other,\n    part,\n)",
        "part = 1\nfrom .part import other",
    ],
)
def test_a_name_that_the_package_binds_wins_as_in_python(shop, init):
    shop.write(
        {
            "shop/domain/kit/__init__.py": init,
            "shop/domain/kit/part.py": "def part(): ...\nother = 1\n",
            "shop/domain/kit/rest.py": "part = 2\n",
            USE: "from shop.domain.kit import part\n",
        }
    )
    ask = "from shop.application.use import part; print(getattr(part, '__name__', ''))"
    real = subprocess.check_output([sys.executable, "-B", "-c", ask], cwd=shop.root, text=True)
    is_submodule = real.strip() == "shop.domain.kit.part"
    assert targets(shop, "shop.application.use") == ["shop.domain.kit" + ".part" * is_submodule]


def test_a_kept_link_follows_a_change_of_the_package(shop):
    shop.write({USE: "from shop.domain import order\n"})
    project = Project(shop.root / "pyproject.toml")
    assert "shop.domain.order" in project.graph().links("shop.application.use")
    shop.write({"shop/domain/__init__.py": "order = 1\n"})
    assert "shop.domain.order" not in project.graph().links("shop.application.use")


def test_a_star_loads_the_submodules_in_all(check_shop):
    files = {"shop/__init__.py": "__all__ = ['infrastructure']", USE: "from shop import *"}
    assert check_shop(files, select="INW001") == [f"INW001 {USE}:1"]
    assert check_shop({"shop/__init__.py": "__all__ = ['domain']"}, select="INW001") == []


@pytest.mark.parametrize(
    ("files", "is_module"),
    [
        (["__pycache__/a.cpython-312.pyc"], False),
        (["inner/__pycache__/a.cpython-312.pyc", "__pycache__/b.cpython-312.pyc"], False),
        (["__pycache__/a.cpython-312.pyc", "rates.json"], True),
        (["inner/.gitkeep"], True),
        (["a.pyc"], True),
    ],
)
def test_a_folder_of_leftovers_is_no_module(check_shop, files, is_module):
    written = {f"shop/domain/tariff/{name}": "" for name in files}
    found = check_shop(written | {USE: "import shop.domain.tariff"})
    assert found == [f"INW010 {USE}:1"] * (not is_module)


def test_the_standard_library_holds_this_pythons_names():
    assert sys.stdlib_module_names <= STANDARD_LIBRARY >= BUILT_IN


def test_no_project_file_hides_a_built_in_module(tmp_path):
    for name in BUILT_IN:
        (tmp_path / f"{name}.py").write_text("raise SystemExit(3)")
    code = f"import {', '.join(sorted(BUILT_IN))}"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_an_extended_path_opens_only_direct_members(check_shop):
    files = {"shop/domain/__init__.py": "__path__ += []", "shop/domain/kit/__init__.py": ""}
    files[USE] = "import shop.domain.plugin.inner\nimport shop.domain.kit.gone\n"
    assert check_shop(files) == [f"INW010 {USE}:2"]


GUARDED = "try:\n    {}\nexcept {}:\n    pass\n"
LOADS = "__import__('shop.domain.gone')"


@pytest.mark.parametrize(
    ("path", "source", "is_reported"),
    [
        ("tests/test_a.py", "import shop.domain.gone", True),
        ("tests/test_a.py", "import helpers.gone", False),
        ("tests/test_a.py", "from ... import far", False),
        ("tests/test_a.py", GUARDED.format("import shop.gone", "ModuleNotFoundError"), False),
        ("tests/test_a.py", "with raises(ImportError):\n    import shop.gone", False),
        ("tests/data/use.py", "import shop.of_the_test", False),
        (USE, GUARDED.format("import shop.domain.gone", "ImportError"), True),
        (USE, LOADS, True),
        (USE, GUARDED.format(LOADS, "ImportError"), False),
        (USE, "import importlib.util\nimportlib.util.find_spec('shop.domain.gone')", False),
    ],
)
def test_where_a_missing_module_is_reported(check_shop, path, source, is_reported):
    files = {path: source, "tests/data/shop/of_the_test.py": ""}
    assert len(check_shop(files, select="INW010")) == is_reported


def test_only_a_module_that_git_ignores_may_be_absent(shop, check_shop):
    shop.commit()
    files = {USE: GUARDED.format("from .local import *", "ImportError")}
    assert check_shop(files) == [f"INW010 {USE}:2"]
    assert check_shop({".gitignore": "local.py\n"}) == []
    assert check_shop({USE: "from .local import *"}) == [f"INW010 {USE}:1"]


@pytest.mark.parametrize(
    "build",
    [
        '[tool.maturin]\nmodule-name = "shop.domain.made"',
        '[[tool.setuptools.ext-modules]]\nname = "shop.domain.made"',
        '[[tool.setuptools-rust.ext-modules]]\ntarget = "shop.domain.made"',
        '[tool.setuptools_scm]\nwrite_to = "shop/domain/made.py"',
        '[tool.hatch.build.hooks.vcs]\nversion-file = "shop/domain/made.py"',
        '[tool.hatch.build.targets.wheel.hooks.version]\npath = "./shop/domain/made.py"',
    ],
)
def test_a_module_that_the_build_makes_exists(check_shop, build):
    files = {USE: "from shop.domain.made import a\nfrom shop.domain import made, other"}
    assert check_shop(files, NAMES + build) == [f"INW102 {USE}:2"]


SCRIPTS = {
    "setup.py": 'Extension(\n  name="shop.domain.made",\n)  # Extension("shop.domain.other")',
    "CMakeLists.txt": "nanobind_add_module(made STABLE_ABI made.cpp)\nadd_library(other a.c)",
    "meson.build": "py.extension_module(\n  'made', 'other.c')",
    "Cargo.toml": '[package]\nname = "other"\n[lib]\nname = "made"',
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_an_extension_module_that_a_build_script_names_exists(shop, script):
    shop.write({USE: "import shop.domain.made\nimport shop.domain.other"})
    project = Project(shop.root / "pyproject.toml")
    assert project.check().violations == 2
    shop.write({script: SCRIPTS[script]})
    found = [one.subject for one in project.check().findings if one.code == "INW010"]
    assert found == ["shop.domain.other"]


def test_the_stub_of_an_extension_module_need_not_be_whole(check_shop):
    files = {USE: "from shop.domain.made import a", "shop/domain/made.pyi": "b: int"}
    assert check_shop(files, NAMES) == [f"INW102 {USE}:1"]
    assert check_shop({"setup.py": 'Extension("shop.domain.made")'}, NAMES, "INW102") == []


def test_maturin_names_a_module_after_its_package(check_shop):
    build = '[tool.maturin]\nstrip = true\n[project]\nname = "shop"'
    files = {USE: "import shop.shop\nimport shop.gone"}
    assert check_shop(files, build, select="INW010") == [f"INW010 {USE}:2"]


def test_an_extension_module_does_not_excuse_a_package_of_its_name(check_shop):
    files = {"Cargo.toml": '[lib]\nname = "shop"', USE: "import shop.shop\nimport shop.gone"}
    assert check_shop(files, select="INW010") == [f"INW010 {USE}:2"]


def test_the_build_of_a_member_counts_and_is_read_again(tmp_path):
    table = '[tool.inwards]\nroot = "mill/src"\nlayers = [{ name = "a", modules = ["mill"] }]'
    files = {"pyproject.toml": table, "mill/src/mill/__init__.py": "import mill._core"}
    shop = Shop(tmp_path, files | {f"mill/src/mill/m{n}.py": "" for n in range(30)})
    project = Project(shop.root / "pyproject.toml")
    assert project.check().violations == 1
    shop.write({"mill/pyproject.toml": '[tool.maturin]\nmodule-name = "mill._core"'})
    assert project.check().violations == 0


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"])
def test_an_environment_adds_to_a_namespace_package(shop, variable):
    added = "../env/lib/python3.12/site-packages/shop/plugin.py"
    shop.write({"shop/__init__.py": None, USE: "import shop.plugin", added: ""})
    assert "namespace-packages" in shop.run("check").stdout
    assert shop.run("check", env={variable: str(shop.root.parent / "env")}).returncode == 0


def test_a_missing_module_of_a_named_outer_layer_still_points_outwards(check_shop):
    assert check_shop({USE: "import shop.infrastructure.gone"}) == [f"INW001 {USE}:1"]


@pytest.mark.parametrize(
    ("root", "prefix", "source", "needed"),
    [
        ("back/src", "", "from src.mill.edge import db", "back"),
        ("back/src", "", "import back.src.mill.edge.db", "."),
        ("back/src", "", "from src import mill", "back"),
        (".", "back.src.", "from mill.edge import db", "back/src"),
        (".", "back.src.", "from src.mill.edge.db import Db", "back"),
        ("back", "src.", "import mill", "back/src"),
        ("back", "src.", "from redis import cached", "back/src"),
        ("back", "src.", "from redis import Redis", None),
        ("back", "src.", "import redis.asyncio", None),
        ("back", "src.", "import json", None),
        ("back/src", "", "import src.other", None),
    ],
)
def test_an_import_under_another_prefix_names_the_root(tmp_path, root, prefix, source, needed):
    layers = [{"name": n, "modules": [f"{prefix}mill.{n}"]} for n in ("core", "edge")]
    files = dict.fromkeys(["mill/__init__.py", "mill/edge/__init__.py", "json.py"], "")
    files |= {"mill/edge/db.py": "", "mill/core/a.py": source, "redis.py": "cached = 1"}
    shop = Shop(tmp_path, {f"back/src/{name}": text for name, text in files.items()})
    table = json.dumps(layers).replace('":', '" =')
    shop.write({"pyproject.toml": f'[tool.inwards]\nroot = "{root}"\nlayers = {table}'})
    findings = Project(shop.root / "pyproject.toml").check().findings
    said = [
        f.message.rpartition(" needs ")[2] for f in findings if f.is_error and f.code == "INW006"
    ]
    assert said == ([f'root = "{needed}".'] if needed else [])


def two_services(tmp_path, files):
    table = (
        '[tool.inwards]\nroot = ["mill", "forge"]\nlayers = [{ name = "a", modules = ["app"] }]\n'
    )
    inits = {"mill/app/__init__.py": "", "forge/app/__init__.py": ""}
    shop = Shop(
        tmp_path, inits | files | {"pyproject.toml": table + NAMES + 'cycles = ["modules"]'}
    )
    return [(f.code, f.module) for f in Project(shop.root / "pyproject.toml").check().findings]


def test_the_importers_own_root_hides_the_others(tmp_path):
    files = {"mill/app/a.py": "", "mill/app/b.py": "B = 1", "forge/app/b.py": ""}
    files["forge/app/c.py"] = "import app.a\nfrom app.b import B\n"
    assert two_services(tmp_path, files) == [("INW010", "app.c"), ("INW102", "app.c")]
