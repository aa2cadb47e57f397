"""The folders on Python's path that `init` makes roots, and those that it excludes."""

import tomllib

import pytest

from inwards_engine.views.roots import declared_roots
from tests.shop import Shop

PRODUCT = {"shop/__init__.py": "", "shop/core.py": "", "shop/web.py": "import shop.core"}


def written_table(tmp_path, files):
    shop = Shop(tmp_path, files)
    done = shop.run("init", "--write")
    assert done.returncode == 0, done.stderr
    return tomllib.loads((shop.root / "pyproject.toml").read_text())["tool"]["inwards"]


def with_rare_libraries(folder, versions):
    files = PRODUCT | {"shop/tv.py": "import rare0, rare1, rare2"}
    for number, version in enumerate(versions):
        files[f"{folder}/rare{number}/__init__.py"] = f'__version__ = "{version}.0"'
        files[f"{folder}/rare{number}/part.py"] = f"import rare{number}.base"
        files[f"{folder}/rare{number}/base.py"] = ""
    return files


@pytest.mark.parametrize(
    ("versions", "source", "is_bundle"),
    [("123", "", True), ("111", "", False), ("123", "import shop.core", False)],
    ids=["released apart", "one release", "uses the product"],
)
def test_a_bundle_of_rare_libraries_is_known_by_its_versions(tmp_path, versions, source, is_bundle):
    files = with_rare_libraries("lib", versions)
    table = written_table(tmp_path, files | {"lib/rare0/hook.py": source})
    expected = (".", ["/lib"]) if is_bundle else (["lib", "."], None)
    assert (table["root"], table.get("exclude")) == expected


@pytest.mark.parametrize(
    ("other", "root"),
    [
        ("", ["backend", "."]),
        ("from . import rates", ["backend", "."]),
        ("from .. import mailer", "."),
        ("import backend.mailer", "."),
    ],
)
def test_a_folder_on_the_path_is_a_root_unless_it_is_a_package_too(tmp_path, other, root):
    files = dict.fromkeys(["__init__", "mailer", "services/__init__", "services/rates"], "")
    files["services/billing"] = f"{other}\ndef charge(): ..."
    files = {f"backend/{name}.py": text for name, text in files.items()}
    files["shop/pay.py"] = "from services.billing import charge"
    assert written_table(tmp_path, PRODUCT | files)["root"] == root


@pytest.mark.parametrize(
    ("build", "declared"),
    [
        ('[tool.hatch.build.targets.wheel]\npackages = ["/shop"]', ["."]),
        ('[tool.hatch.build.targets.wheel]\npackages = ["/code/shop/"]', ["code"]),
        ('[tool.setuptools.packages.find]\nwhere = ["/"]', []),
    ],
)
def test_a_leading_slash_never_leads_out_of_the_project(tmp_path, build, declared):
    (tmp_path / "pyproject.toml").write_text(build)
    assert declared_roots(str(tmp_path)) == [str(tmp_path / root) for root in declared]


@pytest.mark.parametrize(
    "build",
    [
        {"setup.py": "# package_dir={'': 'tasks'}\nsetup(package_dir={\n    '': 'code/python'})"},
        {"setup.cfg": "[options]\r\npackage_dir =\r\n    = code/python\r\n"},
    ],
)
def test_the_package_folder_of_setuptools_is_the_root(tmp_path, build):
    files = {"code/python/shop/__init__.py": "", "tasks/__init__.py": "", "tasks/a.py": ""}
    assert written_table(tmp_path, files | build)["root"] == "code/python"


def test_a_namespace_is_no_root_though_its_member_is_named_like_a_library(tmp_path):
    files = {"__init__": "import acme.tracing.grpc.client", "client": "import grpc"}
    files = {f"src/acme/tracing/grpc/{name}.py": text for name, text in files.items()}
    assert written_table(tmp_path, files)["root"] == "src"


def test_tests_beside_the_package_show_that_others_add_to_its_namespace(tmp_path):
    files = {"src/acme/tracing/__init__.py": "", "tests/test_a.py": "import acme.sdk"}
    assert written_table(tmp_path, files)["namespace-packages"] == ["acme"]


@pytest.mark.parametrize(
    ("names", "script", "is_built"),
    [
        ("ffi, lib", "", True),
        ("run", "py.extension_module('native', 'a.c')", True),
        ("run", "py.extension_module('other', 'a.c')", False),
    ],
)
def test_a_module_of_cffi_or_a_nested_build_is_generated(tmp_path, names, script, is_built):
    files = {"shop/fast.py": f"from shop.native import {names}", "shop/meson.build": script}
    table = written_table(tmp_path, PRODUCT | files)
    assert ("/shop.native" in table.get("generated", [])) == is_built


def test_a_large_bundle_does_not_hide_a_small_one(tmp_path):
    files = with_rare_libraries("patched", "012")
    for name in ("attr", "click", "flask", "requests", "yaml"):
        files |= {f"libs/{name}/m{n}.py": f"import {name}.m{n + 1}" for n in range(20)}
    table = written_table(tmp_path, files)
    assert (table["root"], table["exclude"]) == (".", ["/libs", "/patched"])


def test_one_relative_import_does_not_outvote_the_many_that_need_a_root(tmp_path):
    files = {f"shop/api/m{n}.py": "import store.db" for n in range(12)}
    files |= dict.fromkeys(["shop/__init__.py", "shop/store/__init__.py", "shop/store/db.py"], "")
    files["shop/old.py"] = "from .store import db"
    assert written_table(tmp_path, files)["root"] == ["shop", "."]


def test_a_bare_folder_of_extension_sources_yields_to_the_package(tmp_path):
    files = {
        "setup.py": "setup(package_dir={'': 'lib'})",
        "lib/shop/__init__.py": "",
        "lib/shop/fast.py": "from shop._native import run",
        "shop/_native.pyx": "",
        "tests/test_a.py": "import shop",
    }
    table = written_table(tmp_path, files)
    assert table["root"] == ["lib", "."]
    assert "/shop._native" in table["generated"]


def package_dir(path):
    return [
        {"setup.py": f"setup(package_dir={{\n  # 'shop': 'old',\n  'shop': '{path}'}})"},
        {"setup.cfg": f"[options]\r\npackage_dir =\r\n    shop = {path}\r\n"},
        {"pyproject.toml": f'[tool.setuptools]\npackage-dir = {{ shop = "{path}" }}\n'},
    ]


@pytest.mark.parametrize("build", package_dir("pkg/shop"))
def test_the_folder_above_a_listed_package_is_the_root(tmp_path, build):
    assert written_table(tmp_path, {"pkg/shop/__init__.py": ""} | build)["root"] == "pkg"


@pytest.mark.parametrize("build", package_dir("lib"))
def test_a_renamed_product_that_imports_itself_gets_no_table_unasked(tmp_path, build):
    files = {name.replace("shop", "lib"): text for name, text in PRODUCT.items()}
    shop = Shop(tmp_path, files | build)
    done = shop.run("init", "--write")
    assert done.returncode == 2
    assert 'installs lib/ as "shop"' in done.stderr
    assert shop.run("init", "--write", "--package", "lib").returncode == 0


@pytest.mark.parametrize("style", ["auto", "layered"])
def test_a_renamed_product_with_relative_imports_gets_a_warning(tmp_path, style):
    files = {"lib/__init__.py": "", "lib/core.py": "", "lib/web.py": "from . import core"}
    done = Shop(tmp_path, files | package_dir("lib")[0]).run("init", "--style", style)
    assert done.returncode == 0
    assert 'installs lib/ as "shop"' in done.stderr


def test_a_subpackage_from_another_folder_is_not_missing(tmp_path):
    files = {"setup.py": "setup(package_dir={'shop.demo': 'examples'})", "examples/a.py": ""}
    table = written_table(tmp_path, PRODUCT | files | {"shop/show.py": "import shop.demo.a"})
    assert "/shop.demo" in table["generated"]


@pytest.mark.parametrize("path", ["../shop", "/shop", "gone", "./shop/"])
def test_a_package_dir_that_moves_nothing_here_changes_nothing(tmp_path, path):
    assert written_table(tmp_path, PRODUCT | package_dir(path)[0])["root"] == "."
