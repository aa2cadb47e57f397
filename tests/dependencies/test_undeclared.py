import json
import sys

import pytest

from inwards_engine import Project
from tests.dependencies.projects import ON, SITE, USE, findings, installed, missing, project
from tests.shop import write

LOADS = "def load():\n    import one\n"
CALL = "try:\n    {}\nexcept {}:\n    pass\n"
TRY = "try:\n    import one\nexcept {}:\n    {}\n"
SCRIPT = '# /// script\n# dependencies = [\n#   "rich",\n# ]\n# ///\nimport rich\nimport yaml\n'
GROUP = '[dependency-groups]\ndev = ["pytest", { include-group = "more" }]\nmore = ["faker"]'

CODE = {
    "each library once a statement": ("import one, two\nfrom one.a import b, c", "one two one"),
    "tried on an unindented line": (
        "try:\n    x = [\n1, __import__('one')]\nexcept ImportError:\n    pass",
        "",
    ),
    "a name with no letter": ("import _", "_"),
    "in a function": ("def f():\n    import one", "one"),
    "by a loader": ("import importlib\nimportlib.import_module('one')", "one"),
    "standard and own": ("import os.path, tomllib, shop.domain\nfrom . import db", ""),
    "for types": ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import one", ""),
    "guarded": (TRY.format("ImportError", "import two"), ""),
    "guarded, and used later": (TRY.format("ModuleNotFoundError", "pass\ndef f(): import one"), ""),
    "guarded once, and once not": (TRY.format("ImportError", "pass\nimport one"), "one"),
    "guarded, with a flag": ("try:\n    import one\n    HAS = True\nexcept:\n    HAS = False", ""),
    "used in a catch-all": ("try:\n    import one\n    one.run()\nexcept Exception: ...", "one"),
    "a backport": ("if sys.version_info >= (3, 9):\n    import os\nelse:\n    import one", ""),
    "after a probe": (TRY.format("ImportError", "pass\nelse:\n    import two"), ""),
    "after asking for its version": (
        "try:\n    version('one')\nexcept PackageNotFoundError:\n    pass\nelse:\n    import one",
        "",
    ),
    "after another error": (
        "try:\n    f()\nexcept KeyError:\n    pass\nelse:\n    import one",
        "one",
    ),
    "tried under another name": (
        "try:\n    import win32api\nexcept ImportError:\n    pass\ndef f(): import win32file, one",
        "one",
    ),
    "probed by a helper": ("def f():\n    _check_pkg('one')\n    import one, two", "two"),
    "probed by its own helper": ("if is_one_available():\n    import one, two", "two"),
    "in a function that is tried": (LOADS + CALL.format("load()", "ImportError"), ""),
    "in a method that is tried": (LOADS + CALL.format("self.load()", "ModuleNotFoundError"), ""),
    "another object's method is tried": (LOADS + CALL.format("json.load()", "ImportError"), "one"),
    "a call in a comment": (LOADS + CALL.format("go()  # load()", "ImportError"), "one"),
    "another function is tried": (LOADS + CALL.format("reload()", "ImportError"), "one"),
    "tried for another error": (LOADS + CALL.format("load()", "Exception") + "ImportError", "one"),
    "a plug-in for mypy": ("from mypy.plugin import Plugin\nimport mypy.nodes, one", "one"),
    "a user of mypy": ("import mypy.api", "mypy"),
    "only mentioned": ("if settings.get('one'):\n    import one", "one"),
    "another error": (TRY.format("KeyError", "pass"), "one"),
    "probed": ("from importlib.util import find_spec\nif find_spec('one'):\n    import one", ""),
    "probed in a loop": (
        "if all(find_spec(name) for name in ('one', 'two')):\n    import one, two, three",
        "three",
    ),
    "quoted beside another's probe": ("if find_spec('two') and 'one':\n    import one", "one"),
    "named like its importer": ("import use", "use"),
    "named like a neighbour": ("import db", "db"),
    "suppressed": ('import one  # inwards: ignore[INW103] reason="the host has it"', ""),
}


@pytest.mark.parametrize(("source", "expected"), CODE.values(), ids=list(CODE))
def test_which_imports_count(shop, source, expected):
    assert missing(shop, {USE: source}, project("pyyaml")) == expected.split()


@pytest.mark.parametrize(
    ("python", "test", "expected"),
    [
        (">=3.10", "sys.version_info >= (3, 11)", "new old"),
        (">=3.11", "sys.version_info >= (3, 11)", "new"),
        (">= 3.9, <3.11", "sys.version_info >= (3, 11)", "old"),
        ("==3.10.*", "version_info[:2] == (3, 10)", "new"),
        ("~=3.10", "sys.version_info[0:2] > (3, 10)", "new old"),
        (">=3.10", "sys.version_info > (3, 10)", "new"),
        (">=3.10,!=3.9.*", "(\n    sys.version_info.minor >= 10\n)", "new"),
        (">=3.8", "sys.version_info[0] > 2", "new"),
        (">=3.10.2", "sys.version_info >= (3, 10, 2)", "new"),
        (">=3.10", "sys.version_info >= (3, 99)", "old"),
        ("", "sys.version_info >= (3, 11)", "new"),
        (">=3.11", "FAST or sys.version_info >= (3, 11)", "new"),
        (">=3.11", "FAST and sys.version_info >= (3, 11)", "new old"),
        (">=3.11", "FAST and sys.version_info < (3, 11)", "old"),
        (">=3.8", "sys.version_info >= NEEDED", ""),
    ],
)
def test_a_version_test_excuses_only_what_no_supported_python_runs(shop, python, test, expected):
    source = f"if {test}:\n    import new\nelse:\n    import old\n"
    config = project("pyyaml", more=f'requires-python = "{python}"')
    assert missing(shop, {USE: source}, config) == expected.split()


BACKPORT = """\
if sys.version_info >= (3, 11):
    import tomllib
elif sys.version_info >= (3, 9):
    import tomli
else:
    import toml
"""
SETUP = "from setuptools import setup\nsetup(install_requires=['a'], python_requires='>=3.9')"


@pytest.mark.parametrize(
    ("config", "files"),
    [
        ('[tool.poetry.dependencies]\npython = "^3.9"\na = "*"', {}),
        ("", {"setup.cfg": "[options]\ninstall_requires = a\npython_requires = >=3.9"}),
        ("", {"setup.py": SETUP}),
        ("", {USE: f'# /// script\n# requires-python = ">=3.9"\n# ///\n{BACKPORT}'}),
    ],
)
def test_every_manifest_says_which_pythons_are_supported(shop, config, files):
    assert missing(shop, {USE: BACKPORT} | files, config) == ["tomli"]


@pytest.mark.parametrize(
    ("declared", "source", "expected"),
    [
        ("scikit_learn", "import sklearn.svm", ""),
        ("psycopg2-binary", "import psycopg2", ""),
        ("Acme.Tools", "import acme_tools", ""),
        ("acme-auth", "from acme.auth import User", ""),
        ("django-acme-tools", "import acmetools", ""),
        ("google-cloud-tasks", "from google.cloud import tasks_v2", ""),
        ("google-cloud-storage", "import google.cloud", ""),
        ("opentelemetry-api", "from opentelemetry import trace", ""),
        ("google-cloud-storage", "from google.cloud import bigquery", "google.cloud.bigquery"),
        ("google-cloud-tasks", "from google.cloud import made_up", "google.cloud.made_up"),
        ("requests-oauthlib", "import requests", "requests"),
        ("flask-session", "from flask import session", "flask"),
        ("acme-device-sharing-sdk", "import acme_sharing", ""),
        ("ab-ui-protocol", "import ab_ui", ""),
        ("aioipp", "import pyipp", ""),
        ("vsure", "import verisure", ""),
        ("acmemoneycommunity", "import typedacmemoney", ""),
        ("ft-scikit-optimize", "import skopt", ""),
        ("libpass", "import passlib", ""),
        ("py-cord", "import discord", ""),
        ("haystack-ai", "import haystack", ""),
        ("django-haystack", "import haystack", ""),
        ("pytest-qt", "import pytestqt", ""),
        ("langchain-acme-tools", "import langchain_acmetools", ""),
        ("langchain-acme", "import langchain_made_up", "langchain_made_up"),
        ("httpx-socks", "import python_socks", "python_socks"),
        ("flask-captcha", "import django_captcha", "django_captcha"),
        ("celery-django-acme", "import django_acme", ""),
        ("acme-socks", "import python_socks", ""),
        ("redis-ng", "import redis", ""),
        ("flask-redis", "import redis", "redis"),
        ("rich", "from google.colab import files", ""),
        ("mkdocs-click", "import databricks_cli", "databricks_cli"),
        ("flask", "import flask_made_up", "flask_made_up"),
        ("sentry-sdk", "import made_up_sdk", "made_up_sdk"),
        ("types-PyYAML", "import yaml", "yaml"),
        ("cattrs", "import cattr", ""),
        ("apache-airflow-providers-ssh", "from airflow.providers.ssh import hooks", ""),
        ("apache-airflow-providers-ssh", "from airflow import DAG", "airflow"),
        ("langgraph-checkpoint-sqlite", "from langgraph.checkpoint import sqlite", ""),
    ],
)
def test_import_names_with_nothing_installed(shop, declared, source, expected):
    assert missing(shop, {USE: source}, project(declared)) == expected.split()


def test_a_name_like_the_projects_own_is_in_doubt_only_if_a_build_may_make_it(shop):
    assert missing(shop, {USE: "import shop_core"}, project("attrs")) == ["shop_core"]
    assert missing(shop, {"Cargo.toml": ""}, project("attrs")) == []


def test_the_environment_tells_names_and_removes_doubt(shop):
    files = {USE: "import ledger\nimport acme.billing\nimport acme.auth\n"}
    assert missing(shop, files, project("acme-platform")) == ["ledger"]
    shop.write(installed("acme-platform", "ledger.py", "acme/auth/__init__.py", "acme/auth/a.py"))
    assert missing(shop, files, project("acme-platform")) == ["acme.billing"]


def test_an_editable_install_and_a_path_are_looked_into(shop):
    shop.write({"../one/src/ledger/__init__.py": "", "../two/books.py": ""})
    shop.write(
        installed("one", "_one.pth") | {f"{SITE}/_one.pth": str(shop.root.parent / "one/src")}
    )
    files = {USE: "import ledger, books, other", "requirements.txt": "one\n-e ../two"}
    assert missing(shop, files) == ["other"]


def test_the_options(shop):
    files = {USE: "import ledger, boto3, other", "shop/domain/fakes.py": "import faker"}
    options = (
        "[tool.inwards.rules.undeclared-dependency]\nimport-names.Acme_Platform = ['ledger']\n"
        "ignore = ['boto3']\ndevelopment = ['shop.domain.fakes']\n"
    )
    assert missing(shop, files, options + project("acme-platform", more=GROUP)) == ["other"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (USE, ["faker", "one"]),
        ("shop/tools/a.py", ["faker", "one"]),
        ("shop/domain/test_order.py", ["one"]),
        ("shop/domain/tests/data.py", ["one"]),
        ("scripts/seed.py", ["one"]),
        ("conftest.py", ["one"]),
        ("shop/testsuite/data.py", ["one"]),
        ("hatch_build.py", ["one"]),
        ("shop/pytest/fixtures.py", ["one"]),
        ("shop/hooks/hook-shop.py", []),
        ("noxfile.py", []),
        ("contrib/toxfile.py", []),
    ],
)
def test_groups_serve_what_does_not_ship(shop, path, expected):
    assert missing(shop, {path: "import faker, one"}, project(more=GROUP)) == expected


@pytest.mark.parametrize(
    ("top", "beside", "ships"),
    [
        ("features", {}, True),
        ("features", {"features/steps/cart.py": ""}, False),
        ("tools", {}, True),
        ("tasks", {"tasks/__init__.py": "import os"}, True),
        ("tasks", {"tasks/__init__.py": "from invoke import Collection"}, False),
    ],
)
def test_a_layer_may_hold_a_folder_that_is_named_like_tooling(tmp_path, top, beside, ships):
    table = f'[tool.inwards]\nlayers = [{{ name = "all", modules = ["app", "{top}"] }}]\n{ON}'
    manifest = project("invoke", more=GROUP)
    files = {"pyproject.toml": table + manifest, "app/a.py": "", f"{top}/a.py": "import faker"}
    write(tmp_path, files | beside)
    found = Project(tmp_path / "pyproject.toml").check().findings
    assert [f.subject for f in found if f.code == "INW103"] == ["faker"] * ships


def test_a_build_script_is_passed_over_wherever_it_lies(shop):
    files = {"shop/infrastructure/setup.py": "import setuptools", "shop/api/setup.py": "import one"}
    assert missing(shop, files, project("rich")) == ["one"]


def test_code_on_the_path_is_no_library(shop):
    files = {
        "scripts/a.py": "import b, billing",
        "scripts/b.py": "",
        "apps/billing/__init__.py": "",
    }
    assert missing(shop, files, project()) == []


@pytest.mark.parametrize(
    ("script", "expected"), [("other", []), ("shop.infrastructure.other", ["helper"])]
)
def test_a_script_in_a_package_reaches_the_modules_beside_it(shop, script, expected):
    folder = "shop/infrastructure"
    files = {USE: "import helper", f"{folder}/helper/a.py": "", f"{folder}/__init__.py": ""}
    files[f"{folder}/other.py"] = ""
    files[f"{folder}/job.py"] = f"import {script}\nif __name__ == '__main__': ..."
    files[f"{folder}/pages/home.py"] = "import helper"
    assert missing(shop, files, project()) == expected * 2


def test_a_new_dependency_belongs_in_the_longest_of_several_lists(shop):
    files = {"requirements/acme.txt": "acme", "requirements/project.txt": "rich\ndjango\n"}
    (found,) = findings(shop, files | {USE: "import redis"})
    assert found.steps[0] == "Add redis to requirements/project.txt."


def test_code_that_ships_does_not_reach_a_test_helper(shop):
    files = {USE: "import one", "tests/kit/one.py": "", "tests/test_a.py": "import one"}
    assert [found.path for found in findings(shop, files, project())] == [str(shop.root / USE)]


def test_a_change_to_the_path_reaches_into_packages(shop):
    files = {USE: "import db, one", "shop/infrastructure/db.py": ""}
    assert missing(shop, files, project()) == ["db", "one"]
    files["shop/infrastructure/start.py"] = "import sys\nsys.path.insert(0, HERE)"
    assert missing(shop, files, project()) == ["one"]


def test_a_kept_verdict_follows_a_change_to_the_path_in_another_file(shop, aged_files):
    start = "shop/infrastructure/start.py"
    shop.configure(ON + project())
    shop.write({USE: "import db", "shop/infrastructure/db.py": "", start: ""})
    resident = Project(shop.root / "pyproject.toml")
    change = "import sys\nsys.path.insert(0, HERE)"
    for text, violations in (("", 1), (change, 0), ("import sys", 1), (change, 0), ("", 1)):
        shop.write({start: text})
        assert resident.check().violations == violations


def test_a_test_may_import_a_module_that_it_makes(shop):
    source = "write('one.py', 'yaml')\nimport one, two, yaml"
    assert missing(shop, {"tests/test_a.py": source}, project()) == ["two", "yaml"]


def test_a_test_may_be_skipped_for_a_library(shop):
    source = "pytest.importorskip('yaml')\nfrom yaml.nodes import Node\nimport redis"
    assert missing(shop, {"tests/test_a.py": source}, project()) == ["redis"]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ('poetry.packages = [{ include = "other" }]', []),
        ('setuptools.packages.find.include = ["other*"]', []),
        ('setuptools.packages.find.include = ["other", "shop.*"]', ["faker"]),
        ('setuptools.packages.find = { where = ["."], include = ["sh*"] }', ["faker"]),
        ('setuptools.packages = ["renamed"]', ["faker"]),
        ('setuptools.packages.find.where = [".", "other"]', ["faker"]),
        ('setuptools.packages.find = { where = ["."], include = ["other"] }', []),
        ('poetry.packages = [{ include = "other" }, { include = "shop", from = "." }]', ["faker"]),
        ('poetry.packages = [{ include = "other", from = "./" }]', []),
    ],
)
def test_a_package_that_the_build_leaves_out_does_not_ship(shop, listed, expected):
    table, _, setting = listed.partition(".")
    config = project(more=f"{GROUP}\n[tool.{table}]\n{setting}")
    assert missing(shop, {USE: "import faker", "other/__init__.py": ""}, config) == expected


def test_the_build_has_its_own_requirements(shop):
    build = '[build-system]\nrequires = ["setuptools", "setuptools-scm"]\nbackend-path = ["{}"]'
    files = {USE: "import setuptools, setuptools_scm"}
    assert missing(shop, files, project(more=build.format("."))) == ["setuptools"]
    assert missing(shop, files, project(more=build.format("shop/infrastructure"))) == []


def test_a_sample_project_in_the_manual_may_use_the_project(shop):
    files = {
        "docs/plug/pyproject.toml": "[project]\nname = 'plug'",
        "docs/plug/a.py": "import yaml",
    }
    assert missing(shop, files, project("pyyaml")) == []


def test_a_part_of_a_namespace_is_named_in_full(shop):
    files = {USE: "import acme.schema", "uv.lock": '[[package]]\nname = "acme-schema"\n'}
    assert missing(shop, files, project("rich")) == ["acme.schema"]


def test_a_folder_of_migrations_is_not_the_library(shop):
    assert missing(shop, {"alembic/env.py": "from alembic import context"}, project()) == [
        "alembic"
    ]


def test_requirements_in_a_folder_serve_that_folder(shop):
    files = {"docs/conf.py": "import sphinx, yaml", "docs/requirements.txt": "sphinx"}
    assert missing(shop, files | {USE: "import sphinx"}, project("pyyaml")) == ["sphinx"]


def test_a_script_has_its_own_list(shop):
    (found,) = findings(shop, {"scripts/a.py": SCRIPT}, project("pyyaml"))
    assert found.subject == "yaml"
    assert "uv add --script" in found.steps[0]
    quoted = f"TEXT = '''\n{SCRIPT}'''\nimport yaml"
    assert missing(shop, {"scripts/a.py": quoted}, project("pyyaml")) == []


LOCKS = {
    "uv": {
        "uv.lock": '[[package]]\nname = "web"\ndependencies = [{ name = "mid" }]\n'
        '[[package]]\nname = "mid"\n[package.optional-dependencies]\nx = [{ name = "low-level" }]\n'
        '[[package]]\nname = "low-level"\nwheels = [\n    { url = "https://example.com" },\n]\n'
    },
    "Poetry": {
        "poetry.lock": '[[package]]\nname = "Web"\n[package.dependencies]\nlow_level = "*"\n'
        '[[package]]\nname = "low-level"\n'
    },
    "pip-compile": {"requirements.txt": "low-level==1\n    # via\n    #   web\nweb==1\n"},
    "environment": installed("web", "web.py", requires=["low_level>=1"])
    | installed("low-level", "low_level/__init__.py"),
}


@pytest.mark.parametrize("files", LOCKS.values(), ids=list(LOCKS))
def test_it_says_what_a_library_comes_through(shop, files):
    (found,) = findings(shop, files | {USE: "import low_level"}, project("web"))
    assert 'only there through "web"' in found.message
    assert " add low-level`" in found.steps[0]


def test_a_library_comes_through_its_own_family_first(shop):
    lock = "low-level==1\n    # via\n    #   acme\n    #   low-sdk\n"
    files = {"requirements.txt": lock, USE: "import low_level"}
    (found,) = findings(shop, files, project("acme", "low-sdk"))
    assert 'only there through "low-sdk"' in found.message


def test_only_a_known_distribution_gets_a_command(shop):
    files = {USE: "import yaml\nimport made_up_sdk\n", "tests/a.py": "import PIL", "uv.lock": "["}
    known, invented, in_test = findings(shop, files, project())
    assert "`uv add pyyaml`" in known.steps[0]
    assert "`uv add --dev pillow`" in in_test.steps[0]
    assert "add" not in " ".join([invented.message, invented.fix, *invented.steps])


def test_members_are_judged_by_their_own_manifests(shop):
    def member(name, *needs):
        text = f"[project]\nname = 'acme-{name}'\ndependencies = {list(needs)}"
        return {f"parts/{name}/pyproject.toml": text}

    shop.write(member("desk", "acme-till", "attrs") | member("till"))
    shop.write(
        {
            "pyproject.toml": "[tool.uv.workspace]\nmembers = ['parts/*']\n"
            "[dependency-groups]\ndev = ['pytest']\n"
            "[tool.inwards]\nroot = ['.', 'parts/desk', 'parts/till']\nrules.select = ['INW103']\n"
            "layers = [{ name = 'all', modules = ['acme'] }]\n",
            "parts/desk/acme/desk/__init__.py": "import attrs, acme.till",
            "parts/till/acme/till/__init__.py": "import attrs\nfrom acme import desk",
            "parts/till/tests/test_till.py": "import pytest",
            "tests/test_all.py": "import acme.desk, attrs, pytest",
        }
    )
    found = Project(shop.root / "pyproject.toml").check().findings
    assert [(one.module, one.subject) for one in found] == [
        ("acme.till", "attrs"),
        ("acme.till", "acme.desk"),
    ]
    assert "uv add" not in found[1].steps[0]


def test_a_check_of_one_file_agrees(check_shop, shop):
    files = {USE: "import yaml, one", "shop/domain/a.py": "import two"}
    found = check_shop(files, ON + project("pyyaml"), "INW103", [shop.root / USE])
    assert found == [f"INW103 {USE}:1"]


def test_a_group_serves_the_main_guard_of_a_module_that_ships(shop):
    files = {USE: "if __name__ == '__main__':\n    import faker, one\n"}
    assert missing(shop, files, project("rich", more=GROUP)) == ["one"]


@pytest.mark.parametrize("manifest", ["requirements.txt", "base.txt"])
@pytest.mark.parametrize("options", [["--since", "HEAD"], []], ids=["since", "baseline"])
def test_a_removed_declaration_is_blamed_and_no_old_import(shop, manifest, options):
    shop.configure(ON)
    shop.write(
        {"requirements.txt": "-r base.txt\n", "base.txt": "pyyaml\n", USE: "import yaml, one"}
    )
    shop.write({"shop/infrastructure/other.py": "from yaml import load"})
    shop.run("baseline")
    shop.commit()
    shop.write({manifest: "rich\n", "shop/infrastructure/new.py": "import yaml"})
    said = json.loads(shop.run("check", "--format", "json", *options).stdout)["diagnostics"]
    assert [found["file"] for found in said] == [manifest, "shop/infrastructure/new.py"]
    assert (
        '"yaml" for "shop.infrastructure.other" and "shop.infrastructure.use"' in said[0]["message"]
    )


def test_a_warm_check_loads_no_parser_and_sees_each_change(shop):
    code = (
        "import sys, time, inwards_engine; time.sleep(0.06);"
        "found = inwards_engine.Project('pyproject.toml').check().findings;"
        "print(*[f.subject + '+' * ('through' in f.message) for f in found],"
        "*{'packaging', 'importlib.metadata', 'tree_sitter'} & set(sys.modules))"
    )

    def after(files):
        shop.write(files)
        first, warm = (shop.run("-c", code, program=sys.executable).stdout.split() for _ in "12")
        assert warm == [word for word in first if word != "packaging"]
        return warm

    shop.configure(ON)
    files = {USE: "import yaml, ledger", "requirements.txt": "-r lists/a.txt", "lists/a.txt": "web"}
    assert after(files) == ["yaml", "ledger"]
    assert after({"requirements.in": "web", "requirements.txt": "pyyaml\n  # via web"}) == [
        "yaml+",
        "ledger",
    ]
    assert after({"requirements.in": "-r lists/a.txt", "requirements.txt": None}) == [
        "yaml",
        "ledger",
    ]
    lock = '[[package]]\nname = "web"\ndependencies = [{ name = "pyyaml" }]'
    assert after({"uv.lock": lock}) == ["yaml+", "ledger"]
    assert after({"lists/a.txt": "web\npyyaml"}) == ["ledger"]
    assert after(installed("other", "other.py")) == ["ledger"]
    assert after(installed("web", "ledger.py")) == []
    assert after({"shop/domain/new.py": "import rich"}) == ["rich"]
    assert after({"shop/domain/new.py": "import one"}) == ["one"]
    assert after({"shop/domain/requirements.txt": "one"}) == []


def test_what_workers_have_read_is_watched(shop, aged_files):
    """So many files are shared out, and only the last one leads to the nearer list."""
    shop.configure(ON + project())
    many = {f"shop/infrastructure/m{number}.py": "import acme" for number in range(400)}
    last = {"use.py": "import acme", "requirements.txt": "rich"}
    shop.write(many | {f"shop/infrastructure/z/{name}": text for name, text in last.items()})
    resident = Project(shop.root / "pyproject.toml")
    assert resident.check().violations == 401
    shop.write({"shop/infrastructure/z/requirements.txt": "acme==1"})
    assert resident.check().violations == 400
