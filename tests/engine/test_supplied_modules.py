"""A module that a dependency or a nested build script supplies is not missing. Any other is."""

import pytest

from inwards_engine import Project
from tests.dependencies.projects import SITE, installed
from tests.shop import Shop

NAMES = 'rules.extend-select = ["INW102"]\n'
USE = "shop/application/use.py"
# With fewer files, no result is kept.
PADDING = {f"shop/domain/m{number}.py": "" for number in range(30)}


def guest(tmp_path, top, source, dependency, table=""):
    """A project whose own package lies in one that other distributions add to."""
    manifest = f'[project]\nname = "{top}-own"\ndynamic = ["dependencies"]\n'
    manifest += '[tool.setuptools.dynamic]\ndependencies = { file = ["requirements.txt"] }\n'
    manifest += f'[tool.inwards]\n{NAMES}{table}\n[[tool.inwards.layers]]\nname = "own"\n'
    manifest += f'modules = ["{top}.own"]\n'
    files = {f"{top}/own/m{number}.py": "" for number in range(30)}
    files |= {f"{top}/__init__.py": "", f"{top}/own/__init__.py": "", f"{top}/own/use.py": source}
    return Shop(tmp_path, files | {"pyproject.toml": manifest, "requirements.txt": dependency})


def codes(project):
    wanted = ("INW005", "INW010", "INW102")
    return [found.code for found in project.check().findings if found.code in wanted]


DEPENDENCIES = [
    ("databricks", "from databricks.sql.utils import a", "databricks_sql_connector>=4", []),
    ("databricks", "from databricks import sql", "databricks-sql-connector", []),
    ("databricks", "from databricks import sql", "databricks-sdk", ["INW102"]),
    ("databricks", "import databricks.gone", "databricks-sql-connector", ["INW010"]),
    ("azure", "import azure.own.exporter.state", "azure-own-exporter", []),
    ("azure", "from .exporter import a", "azure-own-exporter", []),
    ("azure", "from azure.own import exporter", "azure-own-exporter", []),
    ("azure", "import azure.own.gone", "azure-own-exporter", ["INW010"]),
    ("azure", "from azure.own import gone", "azure-own-exporter", ["INW102"]),
    ("azure", "import azure.own.m1.exporter", "azure-own-m1-exporter", ["INW010"]),
    ("azure", "import azure.own.gone", "azure", ["INW010"]),
    ("langchain", "import langchain.core", "langchain-core", ["INW010"]),
]


@pytest.mark.parametrize(("top", "source", "dependency", "expected"), DEPENDENCIES)
def test_a_dependency_adds_to_a_regular_package(tmp_path, top, source, dependency, expected):
    shop = guest(tmp_path, top, source, dependency)
    assert codes(Project(shop.root / "pyproject.toml")) == expected


def test_import_names_tell_of_other_shared_packages_and_the_list_is_read_again(tmp_path):
    table = 'rules.undeclared-dependency.import-names = { ledger = ["acme.billing"] }'
    shop = guest(tmp_path, "acme", "import acme.billing\nfrom acme import billing", "ledger", table)
    project = Project(shop.root / "pyproject.toml")
    assert codes(project) == []
    shop.write({"requirements.txt": "other"})
    assert codes(project) == ["INW010", "INW102"]


def test_what_a_dependency_adds_is_a_library(tmp_path):
    shop = guest(tmp_path, "databricks", "import databricks.sql", "databricks-sql-connector")
    table = shop.root / "pyproject.toml"
    shop.write({"pyproject.toml": table.read_text() + "allow-libraries = []"})
    assert codes(Project(table)) == ["INW005"]


@pytest.mark.parametrize(("init", "missing"), [("", []), (None, ["INW010"])])
def test_an_installed_dependency_is_searched_if_python_would(tmp_path, init, missing):
    source = "import azure.extra.real\nimport azure.extra.gone"
    shop = guest(tmp_path, "azure", source, "azure-extra")
    environment = installed("azure-extra", "azure/extra/__init__.py") | {
        ".venv/pyvenv.cfg": "",
        f"{SITE}/azure/extra/__init__.py": "",
        f"{SITE}/azure/extra/real.py": "",
    }
    shop.write(environment | {"azure/__init__.py": init})
    assert codes(Project(shop.root / "pyproject.toml")) == missing


BUILDS = {
    "meson.build": ("subdir('{}')", "py.extension_module(\n  'lib', # shop.domain.lib\n  'a.c')"),
    "CMakeLists.txt": ("add_subdirectory({})", "pybind11_add_module(lib a.cpp)"),
}


@pytest.mark.parametrize("script", BUILDS)
@pytest.mark.parametrize("folder", ["shop/domain/lib", "shop/domain", "native/bindings"])
def test_a_nested_script_makes_a_module_and_is_read_again(shop, script, folder):
    include, make = BUILDS[script]
    outer, _, inner = folder.partition("/")
    source = "from shop.domain.lib import a\nfrom shop.domain import lib\nimport shop.domain.gone"
    shop.configure(NAMES)
    shop.write(PADDING | {USE: source, script: include.format(outer)})
    shop.write({f"{outer}/{script}": include.format(inner), f"{folder}/{script}": make})
    project = Project(shop.root / "pyproject.toml")
    assert [found.line for found in project.check().findings] == [3]
    shop.write({f"{folder}/{script}": make.replace("lib", "other")})
    assert project.check().findings[0].line == 1


@pytest.mark.parametrize(
    ("top", "files"),
    [
        ("subdir('shop/infrastructure')", {}),
        ("# subdir('shop/domain')", {}),
        ("subdir('.')\nsubdir('..')\nsubdir('gone')\nsubdir('shop/domain/order.py')", {}),
        ("subdir('shop/domain')", {"shop/domain/lib.py": ""}),
        ("subdir('shop/domain')", {"shop/domain/lib/part.py": ""}),
    ],
)
def test_a_nested_script_excuses_nothing_else(check_shop, top, files):
    make = BUILDS["meson.build"][1]
    scripts = {f"shop/{name}/meson.build": make for name in ("domain", "infrastructure")}
    files = files | scripts | {"meson.build": top, USE: "from shop.domain.lib import a"}
    assert check_shop(files, NAMES) in ([f"INW010 {USE}:1"], [f"INW102 {USE}:1"])


def test_the_sources_of_an_extension_module_may_lie_in_a_folder_of_its_name(check_shop):
    files = {USE: "from shop.domain.lib import a", "shop/domain/lib/a.c": ""}
    assert check_shop(files, NAMES) == [f"INW102 {USE}:1"]
    assert check_shop({"setup.py": 'Extension("shop.domain.lib")'}, NAMES, "INW102") == []
