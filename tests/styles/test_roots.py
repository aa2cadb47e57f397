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


@pytest.mark.parametrize(
    ("versions", "source", "is_bundle"),
    [("123", "", True), ("111", "", False), ("123", "import shop.core", False)],
    ids=["released apart", "one release", "uses the product"],
)
def test_a_bundle_of_rare_libraries_is_known_by_its_versions(tmp_path, versions, source, is_bundle):
    files = PRODUCT | {"shop/tv.py": "import rare0, rare1, rare2"}
    for number, version in enumerate(versions):
        files[f"lib/rare{number}/__init__.py"] = f'__version__ = "{version}.0"'
        files[f"lib/rare{number}/part.py"] = f"import rare{number}.base"
        files[f"lib/rare{number}/base.py"] = ""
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
