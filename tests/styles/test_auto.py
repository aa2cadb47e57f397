import os
import shutil
import subprocess
import tomllib
from itertools import pairwise

import pytest
from hypothesis import example, given, strategies as st

from inwards_cli.pyproject import table_text
from inwards_cli.styles.entries import entries_for
from inwards_cli.styles.proposal import proposed_table
from inwards_cli.styles.survey import Survey
from inwards_engine import Config, Project
from inwards_engine.config.config import table_of
from inwards_engine.config.patterns import lineage
from tests import tools
from tests.bench.layerings import top_package
from tests.shop import SCRIPTS, SHOP, Shop, environment, write

CODE = {name: text for name, text in SHOP.items() if name.endswith(".py")}
TANGLED = CODE | {
    "shop/domain/order.py": "import shop.infrastructure.db\n",
    "shop/infrastructure/a.py": "import shop.domain.order\n",
    "shop/infrastructure/b.py": "import shop.domain.order\n",
}


def slices(parent, roles, names=("cart", "pay", "stock")):
    files = {f"{parent}{name}/__init__.py": "" for name in names}
    return files | {
        f"{parent}{name}/{role}.py": f"from . import {inner}" if inner else ""
        for name in names
        for inner, role in zip(["", *roles], roles, strict=False)
    }


def users(package, target, count):
    return {f"{package}/m{n}.py": f"import {target}" for n in range(count)}


def proposal(folder, files, **options):
    write(folder, files)
    text = table_text(proposed_table(Survey(str(folder)), **options))
    assert max(map(len, text.splitlines())) <= 100
    return Config(str(folder / "pyproject.toml"), text)


APPS = slices("app/", ["models", "service", "views"])
TOP_APPS = slices("", ["models", "views"])
KERNEL = {"app/fares/fare.py": "import attrs", "app/db.py": "import sqlalchemy"}
KERNEL |= users("app/jobs", "app.fares.fare, app.db, redis", 6)
LIBRARY = {"kit2/__init__.py": "from kit2.a import A", "kit2/a.py": "class A: ...", "kit2/b.py": ""}
WORKSPACE = {
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["parts/*"]',
    "parts/a/pyproject.toml": '[project]\nname = "Acme.Mill"',
    "parts/a/src/acme/mill/__init__.py": "",
    "parts/b/pyproject.toml": '[project]\nname = "forge"\ndependencies = ["acme-mill>=1"]',
    "parts/b/src/acme/forge/__init__.py": "",
}
# A project that starts clean, an edit of it, and what the table then reports.
EDITS = {
    "usual names": (CODE, "shop/domain/x.py", "import shop.application", "INW001"),
    "roles across apps": (APPS, "app/cart/models.py", "import app.pay.views", "INW001"),
    "apps use each other": (APPS, "app/cart/service.py", "import app.pay.service", ""),
    "a new app has the roles": (APPS, "app/gift/models.py", "import app.pay.views", "INW001"),
    "a new module has a layer": (APPS, "app/clock.py", "import app.pay.models", ""),
    "top-level apps": (
        TOP_APPS,
        "cart/models.py",
        "import pay.views",
        "INW001",
    ),
    "a top-level app gains a role": (
        TOP_APPS | {"gift/__init__.py": "", "gift/apps.py": "", "gift/models.py": ""},
        "gift/models.py",
        "import pay.views",
        "INW001",
    ),
    "helpers of tests with a role's name": (
        TOP_APPS | {"cart/tests.py": "import tests.models", "tests/models.py": "import pay.views"},
        "tests/models.py",
        "import stock.views",
        "",
    ),
    "a blueprint named main": (
        slices("app/", ["forms", "routes"], ("auth", "main")),
        "app/main/forms.py",
        "import app.auth.routes",
        "INW001",
    ),
    "a role that one app has so far": (
        slices("app/", ["models", "service"])
        | {"app/pay/views.py": "from . import service", "app/cart/tasks.py": ""},
        "app/cart/views.py",
        "import app.pay.views",
        "",
    ),
    "a command line deep inside": (
        {"app/run/cli/a.py": "import app.run.state", "app/run/state.py": "", "app/jobs/x.py": ""},
        "app/jobs/x.py",
        "import app.run.cli.a",
        "INW001",
    ),
    "an app named api": (
        slices("app/", ["models", "views"], ("api", "front")),
        "app/front/models.py",
        "import app.api.models",
        "",
    ),
    "a role with a name of its own": (
        slices("app/", ["models", "zeta", "alpha"], "abcdef"),
        "app/a/zeta.py",
        "import app.b.alpha",
        "INW001",
    ),
    "many imports make a rule": (
        {"app/low/x.py": "", "app/high/y.py": ""} | users("app/high", "app.low.x", 8),
        "app/low/z.py",
        "import app.high.y",
        "INW001",
    ),
    "two imports make none": (
        {"app/low/x.py": "", "app/high/y.py": ""} | users("app/high", "app.low.x", 2),
        "app/low/z.py",
        "import app.high.y",
        "",
    ),
    "imports beat names": (
        {"app/web/x.py": ""} | users("app/domain", "app.web.x", 5),
        "app/domain/z.py",
        "import app.web.x",
        "",
    ),
    "a pure core by any name": (KERNEL, "app/fares/z.py", "import stripe", "INW005"),
    "it keeps its libraries": (KERNEL, "app/fares/z.py", "import attrs, decimal", ""),
    "exports are outermost": (LIBRARY, "kit2/b.py", "import kit2", "INW001"),
    "exports may grow": (LIBRARY, "kit2/__init__.py", "import kit2.b", ""),
    "tests beside the code": (
        CODE | {"shop/domain/test_a.py": "import pytest, shop.infrastructure"},
        "shop/application/test_b.py",
        "import pytest, shop.infrastructure",
        "",
    ),
    "a test named like a role": (
        APPS | {"app/tests/models.py": "import app.pay.views", "helpers/x.py": ""},
        "app/cart/service.py",
        "import app.tests.models",
        "INW001",
    ),
    "tooling that the product imports": (
        {"app/a.py": "import tools.x", "app/b.py": "", "tools/x.py": ""},
        "app/b.py",
        "import tools.x",
        "",
    ),
    "a bare docker folder": (
        CODE | {"docker/entry.py": "", "shop/infrastructure/run.py": "import docker.errors"},
        "shop/infrastructure/b.py",
        "from docker import DockerClient",
        "",
    ),
    "bare folders beside docker": (
        {"api/a.py": "import jobs.b, docker.errors", "api/c.py": "", "jobs/b.py": ""}
        | {"docker/entry.py": ""},
        "jobs/b.py",
        "from docker import DockerClient",
        "",
    ),
    "a wrapper package": (
        {f"acme/{name}": text for name, text in CODE.items()},
        "acme/shop/domain/x.py",
        "import acme.shop.application",
        "INW001",
    ),
    "migrations": (
        APPS | {"app/pay/migrations/0001_a.py": ""},
        "app/pay/migrations/0002_b.py",
        "import app.pay.views, app.gone",
        "",
    ),
    "a declared member": (WORKSPACE, "parts/b/src/acme/forge/x.py", "import acme.mill", ""),
    "an undeclared member": (
        WORKSPACE,
        "parts/a/src/acme/mill/x.py",
        "import acme.forge",
        "INW101",
    ),
}


@pytest.mark.parametrize(("files", "path", "text", "code"), EDITS.values(), ids=list(EDITS))
def test_what_a_proposed_table_refuses(tmp_path, files, path, text, code):
    project = Project(proposal(tmp_path, files))
    assert project.check().findings == []
    write(tmp_path, {path: text})
    found = {finding.code for finding in project.check().findings}
    assert code in found if code else not found


@pytest.mark.parametrize("importers", [3, 8])
def test_a_package_may_hand_on_a_module_that_is_named_like_a_role(tmp_path, importers):
    library = {"__init__": "from .views import A", "views": "class A: ...", "core": ""}
    files = APPS | {f"app/library/{name}.py": text for name, text in library.items()}
    project = Project(proposal(tmp_path, files | users("app/jobs", "app.library", importers)))
    assert project.check().findings == []
    write(tmp_path, {"app/cart/models.py": "import app.pay.views"})
    assert "INW001" in {finding.code for finding in project.check().findings}


@pytest.mark.parametrize("module", ["_version", "__about__"])
def test_all_code_may_import_a_package_that_only_gives_its_version(tmp_path, module):
    files = {"shop/__init__.py": f"from .{module} import __version__", "shop/__main__.py": ""}
    project = Project(proposal(tmp_path, CODE | files | {f"shop/{module}.py": "__version__ = 1"}))
    write(tmp_path, {"shop/infrastructure/agent.py": "from shop import __version__\nimport shop"})
    assert project.check().findings == []


def test_roles_are_selectors_and_name_their_layers(tmp_path):
    layers = table_of(proposal(tmp_path, APPS).text)["layers"]
    assert [layer["name"] for layer in layers] == ["models", "service", "views"]
    assert sum(len(layer["modules"]) for layer in layers) == 3
    assert layers[2]["modules"] == ["app.*.views"]


def test_top_level_apps_share_one_entry_for_a_role(tmp_path):
    layers = table_of(proposal(tmp_path, TOP_APPS).text)["layers"]
    entries = sorted(entry for layer in layers for entry in layer["modules"])
    assert entries[1:] == ["cart", "pay", "stock"]
    assert entries[0] in ("*.models", "*.views")


def many_names(count):
    names = [f"n{number}" for number in range(count)]
    return "".join(f"{name} = 1\n" for name in names), ", ".join(names)


def test_a_module_that_imports_many_outer_names_leaves_its_layer(tmp_path):
    defined, names = many_names(6)
    files = {"app/low/x.py": "", "app/low/wiring.py": f"from app.high.y import {names}"}
    files |= {"app/high/y.py": defined} | users("app/high", "app.low.x", 30)
    config = proposal(tmp_path, files | users("app/low", "app.low.x", 9))
    assert config.layers.of("app.low.wiring") is config.layers.of("app.high.y")
    assert config.layers.of("app.low.x").rank < config.layers.of("app.high.y").rank


def test_layers_that_the_code_does_not_keep_apart_are_one(tmp_path):
    defined, names = many_names(40)
    files = {"app/models/a.py": f"from app.views.y import {names}", "app/models/x.py": ""}
    files |= {"app/views/y.py": defined, "app/views/__init__.py": "from . import y"}
    config = proposal(tmp_path, files | users("app/views", "app.models.x", 30))
    assert config.layers.of("app.models.x") is config.layers.of("app.views.y")
    assert Project(config).check().findings == []


ROOTS = {
    "a plug-in's project inside a package with tests": (
        {"app/__init__.py": "", "app/tests/test_a.py": "", "app/plugins/__init__.py": ""}
        | {"app/plugins/stats/setup.py": "", "app/plugins/stats/app_stats/__init__.py": ""}
        | {"app/a.py": "import app_stats, app.plugins", "app/b.py": "import app.a"},
        [".", "app/plugins/stats"],
    ),
    "a folder that only the imports show": (
        {"server/code/shop/a.py": "import shop.b", "server/code/shop/b.py": ""},
        ["server/code", "."],
    ),
    "src with a stray __init__.py": (
        {"src/__init__.py": "", "src/api/a.py": "import core.b", "src/core/b.py": ""},
        ["src", "."],
    ),
    "a package named like a library that it uses": (
        {
            "shop/__init__.py": "",
            "shop/graphql/error.py": "",
            "shop/graphql/a.py": "import graphql.error\nfrom .. import money",
            "shop/money.py": "",
        },
        ".",
    ),
    "a namespace member named like the library that it extends": (
        {
            "acme/sql/__init__.py": "from sql.types import Text",
            "acme/sql/base.py": "from sql.engine import url\nfrom sql import pool",
        },
        ".",
    ),
    "a vendored library that goes by its own name": (
        {
            "app/__init__.py": "import app.boto.client",
            "app/boto/__init__.py": "import boto.client",
            "app/boto/client.py": "",
        },
        ".",
    ),
    "a module called setup": (
        {
            "app/__init__.py": "from copy import deepcopy",
            **dict.fromkeys([f"app/tasks/{name}.py" for name in ("__init__", "setup", "copy")], ""),
        },
        ".",
    ),
    "a monorepo": (
        {
            "app/__init__.py": "import money",
            "parts/money/setup.py": "",
            "parts/money/money/__init__.py": "",
        },
        [".", "parts/money"],
    ),
    "tests beside src": ({"src/shop/__init__.py": "", "tests/test_a.py": ""}, ["src", "."]),
}


@pytest.mark.parametrize(("files", "root"), ROOTS.values(), ids=list(ROOTS))
def test_roots(tmp_path, files, root):
    assert table_of(proposal(tmp_path, files).text)["root"] == root


def test_only_foreign_code_is_excluded(tmp_path):
    files = ["app/_vendor/six.py", "app/vendor/models.py", "app/vendor/views.py"]
    files += ["app/db/migrations/loader.py", "app/auth/migrations/0001_a.py"]
    files += ["app/cli/templates/new/pyproject.toml", "app/cli/templates/new/main.py"]
    files += ["app/mail/templates/models.py"]
    excluded = table_of(proposal(tmp_path, dict.fromkeys(files, "")).text)["exclude"]
    assert excluded == ["/app.auth.migrations", "/app.cli.templates", "_vendor"]


def test_only_modules_that_are_meant_to_be_absent_count_as_generated(tmp_path):
    code = (
        "from app._fast import a\nfrom app.typo import b\nfrom app import gone\n"
        "try:\n    from app.extra import c\nexcept ImportError:\n    pass\n"
    )
    files = {"app/__init__.py": "X = 1", "app/a.py": code, "app/_fast.pyx.in": ""}
    files |= {"tests/test_a.py": "", "tests/data/sample.py": "from . import nothing"}
    config = proposal(tmp_path, files)
    assert table_of(config.text)["generated"][-2:] == ["/app._fast", "/app.extra"]
    found = [finding.code for finding in Project(config).check().findings]
    assert found == ["INW010", "INW102"]


@pytest.mark.parametrize(("importers", "shared"), [(1, None), (3, ["acme"])])
def test_a_namespace_may_have_modules_of_its_own(tmp_path, importers, shared):
    files = {"acme/cli/__init__.py": "", **users("acme", "acme.core.base", importers)}
    assert table_of(proposal(tmp_path, files).text).get("namespace-packages") == shared


@pytest.mark.parametrize(
    ("top", "found"), [("__path__ = extend_path(__path__, __name__)", []), ("", ["INW010"])]
)
def test_a_namespace_may_lie_in_a_package_that_extends_its_path(tmp_path, top, found):
    files = {"acme/__init__.py": top, "acme/adapters/pg/__init__.py": "import acme.adapters.base"}
    assert [one.code for one in Project(proposal(tmp_path, files)).check().findings] == found


def test_an_extension_for_another_platform_counts_as_generated(tmp_path):
    code = "import app._text_pango\nimport app._gone\n"
    config = proposal(tmp_path, {"app/__init__.py": "", "app/a.py": code, "app/_text_sdl.so": ""})
    assert [one.subject for one in Project(config).check().findings] == ["app._gone"]


MADE = {
    "a helper in the package": {"app/__init__.py": "moved_module(__name__, 'old')"},
    "a helper in the importer": {
        "app/a.py": "def f():\n    moved_module('app.old')\n    import app.old, app.gone"
    },
    "a finder beside the package's own code": {
        "app/__init__.py": "from .compat import Finder\nsys.meta_path.append(Finder())",
        "app/compat.py": "class Finder:\n    def find_spec(self, name): return name == 'app.old'",
    },
    "a source further down": {"app/src/old.cpp": ""},
}


@pytest.mark.parametrize("files", MADE.values(), ids=list(MADE))
def test_a_module_may_be_made_by_a_helper_or_a_build(tmp_path, files):
    files = {"app/__init__.py": "", "app/a.py": "import app.old, app.gone"} | files
    assert [one.subject for one in Project(proposal(tmp_path, files)).check().findings] == [
        "app.gone"
    ]


def test_a_module_that_each_checkout_makes_for_itself_is_not_missed_in_ci(tmp_path):
    code = "from app import build, config, local, keys\nimport app.client.api, app.a_pb2, app.web\n"
    files = {"app/__init__.py": "build = 1", "app/a.py": code, "app/config.py.sample": ""}
    own = dict.fromkeys(["app/keys.py", "app/client/api.py", "app/a_pb2.py"], "")
    project = Shop(
        tmp_path, files | {".gitignore": "local.py\nkeys.py\nclient/\n*_pb2.py\nweb/\nbuild/"}
    )
    project.commit()
    config = proposal(project.root, own)
    assert table_of(config.text)["generated"][3:] == [
        f"/app.{name}" for name in ("config", "local", "web", "client", "keys")
    ]
    project.git("clean", "-fdxq")
    assert Project(config).check().findings == []


def test_a_module_behind_find_spec_may_be_absent(tmp_path):
    code = "from importlib.util import find_spec\nif find_spec('app.pro'):\n"
    code += "    import app.pro.cli, app.gone\n"
    config = proposal(tmp_path, {"app/__init__.py": "", "app/a.py": code})
    assert [one.subject for one in Project(config).check().findings] == ["app.gone"]


def test_copies_of_libraries_in_a_root_of_their_own_are_excluded(tmp_path):
    names = ["certifi", "idna", "rare", "requests", "six", "yaml"]
    files = {f"libs/{name}/core.py": f"import {name}.gone, idna.core" for name in names}
    files |= {f"libs/{name}/__init__.py": f"import {name}.core" for name in names}
    files |= {"shop/infrastructure/web.py": "import rare, yaml", "requirements.txt": "rich"}
    config = proposal(tmp_path, files | CODE)
    assert (table_of(config.text)["root"], table_of(config.text)["exclude"]) == (".", ["/libs"])
    config = Config(config.path, config.text.replace('"INW102"', '"INW102", "INW103"'))
    write(tmp_path, {"shop/infrastructure/more.py": "import redis"})
    assert [one.subject for one in Project(config).check().findings] == ["redis"]


def test_packages_in_src_are_the_product_whatever_their_names(tmp_path):
    names = ["agents", "channels", "github", "responses", "slack"]
    files = {f"src/{name}/__init__.py": "import agents" for name in names}
    config = proposal(tmp_path, files | {"tests/test_a.py": ""})
    assert config.layers.top_packages == set(names)


def test_a_top_level_folder_of_vendored_code_may_be_imported(tmp_path):
    files = {"third_party/six.py": "", "shop/infrastructure/web.py": "import third_party.six"}
    files |= {"alembic/env.py": "", "alembic/versions/a.py": "", "shop/api.py": "import alembic"}
    config = proposal(tmp_path, files | CODE)
    assert Project(config).check().findings == []
    assert config.layers.top_packages == {"shop", "third_party"}


@pytest.mark.parametrize(("top", "found"), [("mcp", []), ("acme", ["INW010", "INW102"])])
def test_a_bare_folder_yields_to_a_well_known_library(tmp_path, top, found):
    code = f"from {top}.server.fastmcp import FastMCP\nfrom {top}.server import Server\n"
    config = proposal(tmp_path, CODE | {f"{top}/server.py": "", f"{top}/run.py": code})
    assert [one.code for one in Project(config).check().findings] == found


def test_a_modules_own_attribute_is_not_generated(tmp_path):
    files = {"app/__init__.py": "", "app/a.py": "def f():\n    from app import __file__"}
    assert "generated" not in table_of(proposal(tmp_path, files).text)


def test_a_module_that_one_import_needs_is_not_taken_for_optional(tmp_path):
    guarded = "try:\n    import app.{}\nexcept ImportError:\n    pass\n"
    files = {"app/__init__.py": "", ".gitignore": "local.py\nsecret.py\n"}
    files |= {f"app/with_{name}.py": guarded.format(name) for name in ("gone", "extra", "local")}
    project = Shop(tmp_path, files | {"app/b.py": "import app.gone\nimport app.secret\n"})
    project.commit()
    said = project.run("init", "--write").stderr
    assert "`generated` lets them pass: app.extra, app.secret." in said
    assert '"/app.secret",  # git ignores its file' in (project.root / "pyproject.toml").read_text()
    found = Project(project.root / "pyproject.toml").check().findings
    assert [finding.subject for finding in found] == ["app.gone", "app.gone"]


@pytest.mark.parametrize(("size", "is_lenient"), [(3, False), (12, True)])
def test_a_large_tangle_turns_harmless_cycles_off(tmp_path, size, is_lenient):
    ring = {f"app/m{n}.py": f"import app.m{(n + 1) % size}" for n in range(size)}
    assert (proposal(tmp_path, ring).cycles == ["failing"]) == is_lenient


@pytest.mark.parametrize(("strays", "severity"), [("a", "error"), ("abc", "warning")])
def test_a_much_used_library_need_not_be_declared_at_once(tmp_path, strays, severity):
    """Only the imports that are still reported count towards making the rule a warning."""
    manifest = '[project]\nname = "app"\ndependencies = ["fastapi"]\n'
    files = users("app", "starlette", 3) | {f"app/{n}.py": f"import lib_{n}" for n in strays}
    project = Shop(tmp_path, files | {"pyproject.toml": manifest})
    said = project.run("init", "--write").stderr
    assert "pass undeclared: starlette." in said
    assert ("only draw a warning" in said) == (severity == "warning")
    found = Project(project.root / "pyproject.toml").check().findings
    assert [(f.module, f.severity) for f in found] == [(f"app.{n}", severity) for n in strays]


def test_a_stray_undeclared_library_is_an_error(tmp_path):
    manifest = '[project]\nname = "app"\ndependencies = ["fastapi"]\n'
    project = Shop(tmp_path, users("app", "yaml", 2) | {"pyproject.toml": manifest})
    assert "It starts with 2 findings" in project.run("init", "--write").stderr


def test_freeze_refuses_only_a_new_dependency(tmp_path):
    tested = TANGLED | {"shop/domain/tests/a.py": "import shop.application"}
    project = Project(proposal(tmp_path, tested, is_frozen=True))
    write(tmp_path, {"shop/domain/more.py": "import shop.infrastructure.db"})
    assert project.check().findings == []
    write(tmp_path, {"shop/domain/more.py": "import shop.application"})
    assert [finding.code for finding in project.check().findings] == ["INW101"]


def test_history_is_counted_and_weakens_a_boundary_that_did_not_hold(tmp_path):
    files = {"app/low/x.py": "", "app/high/y.py": ""} | users("app/high", "app.low.x", 6)
    project = Shop(tmp_path, files)
    project.commit()
    said = []
    for count in (1, 60):
        for first in range(0, count, 30):
            crossing = {f"app/low/c{n}.py": "import app.high.y" for n in range(first, count)[:30]}
            project.write(crossing)
            project.commit()
            for name in crossing:
                (project.root / name).unlink()
            project.commit()
        said.append(project.run("init", "--style", "auto").stderr)
    assert "would have blocked 1 of the last 2 commits" in said[0]
    assert "all code is in one" in said[1]


@pytest.mark.parametrize(("commits", "is_kept"), [(2, True), (3, False)])
def test_a_boundary_that_commit_after_commit_crossed_is_dropped(tmp_path, commits, is_kept):
    files = {"app/low/x.py": "", "app/high/y.py": ""} | users("app/high", "app.low.x", 6)
    project = Shop(tmp_path, files)
    project.commit()
    for _ in range(commits):
        for text in ("import app.high.gone", ""):
            project.write({"app/low/x.py": text})
            project.commit()
    layers = proposal(project.root, {}).layers
    assert (layers.of("app.low.x") is not layers.of("app.high.y")) == is_kept


NAMES = st.lists(st.sampled_from("abcd"), min_size=1, max_size=5).map(".".join)


@given(st.dictionaries(NAMES, st.integers(0, 2), min_size=1))
@example({"a.b": 1, "b.b": 1, "c.b": 1, "d.b": 0, "e.b": 1, "e.b.c": 2})
def test_entries_give_every_module_its_layer(chosen):
    ranks = {name: chosen.get(name, 0) for module in chosen for name in lineage(module)}
    entries = entries_for(ranks, {}, [], 3)
    layers = [
        {"name": str(n), "modules": [e for e in entries if entries[e] == n]} for n in range(3)
    ]
    config = Config(os.path.abspath("pyproject.toml"), table_text({"layers": layers}))
    assert {name: int(config.layers.of(name).name) for name in ranks} == ranks


def test_many_plug_ins_leave_an_order_in_the_code_that_they_build_on(tmp_path):
    files = {"hub/__init__.py": "", "hub/core.py": "", "hub/helpers/__init__.py": ""}
    files |= users("hub/helpers", "hub.core, hub.m0", 40) | users("hub", "hub.helpers.m0", 62)
    for number in range(700):
        files |= users(f"hub/plugins/p{number}", "hub.core, hub.helpers.m0, hub.helpers.m1", 3)
    layers = proposal(tmp_path, files).layers
    ranks = [layers.of(f"hub.{name}").rank for name in ("core", "helpers", "plugins.p0")]
    assert ranks == sorted(set(ranks))


def test_a_proposal_lists_backward_imports_and_writes_nothing(tmp_path):
    project = Shop(tmp_path, TANGLED | {".importlinter": "[importlinter]\nroot_package = shop\n"})
    done = project.run("init", "--style", "auto")
    assert done.returncode == 0
    assert tomllib.loads(done.stdout)["tool"]["inwards"]["layers"][0]["name"] == "domain"
    assert "weak evidence" in done.stderr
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
        ("django", [["utils"], ["db", "contrib"], ["views"], ["contrib.admin"]]),
        ("sympy", [["external"], ["core"], ["physics"]]),
        (
            "homeassistant",
            [
                ["const", "core"],
                ["helpers"],
                ["components.hue.const"],
                ["components", "components.hue"],
                ["components.hue.config_flow"],
            ],
        ),
    ],
)
def test_real_packages(tmp_path, name, order):
    """The parts in one inner list may share a layer, but none is outside the part after it."""
    project = Shop(tmp_path, {})
    shutil.copytree(top_package(tools.corpus(name)), project.root / name)
    adopt(project)
    layers = Project(project.root / "pyproject.toml").config.layers
    ranks = [[layers.of(f"{name}.{part}").rank for part in parts] for parts in order]
    assert ranks == [sorted(group) for group in ranks]
    assert all(inner[-1] < outer[0] for inner, outer in pairwise(ranks)), ranks
    # Django's outermost layer has a few `admin` modules, but not `contrib.admin`.
    assert "admin" not in [layer.name for layer in layers.all]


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
