"""Code that Python knows by another name than its path gives it: add-ons, `sys.path`, symlinks."""

import json
import os

import pytest

from inwards_cli.lsp.session import Session
from inwards_engine import Project
from tests.shop import Shop


def table(*layers, more=""):
    rows = ", ".join(f'{{ name = "{name}", modules = ["{name}"] }}' for name in layers)
    return f"[tool.inwards]\nlayers = [{rows}]\n{more}"


def found_in(shop):
    return [(f.code, f.subject) for f in Project(shop.root / "pyproject.toml").check().findings]


def addons(tmp_path, source, home="", more=""):
    files = {f"{name}/__manifest__.py": "{}" for name in ("stock", "sale")}
    files |= {"stock/__init__.py": "", "stock/move.py": source, "stock/unit.py": "KG = 1"}
    files |= {"sale/__init__.py": "", "sale/order.py": "class Order: ..."}
    files = {home + path: text for path, text in files.items()}
    prefix = home.replace("/", ".")
    more += '\nrules.extend-select = ["INW102"]'
    config = table(prefix + "stock", prefix + "sale", more=more)
    return Shop(tmp_path, files | {"pyproject.toml": config})


ADDON_IMPORTS = {
    "from odoo.addons.sale.order import Order": [("INW001", "sale.order.Order")],
    "import odoo.addons.sale.order": [("INW001", "sale.order")],
    "import os, odoo.addons.sale": [("INW001", "sale")],
    "from odoo.addons import web, sale as s": [("INW001", "sale")],
    "__import__('odoo.addons.sale')": [("INW011", "sale")],
    "import sale.order": [("INW001", "sale.order")],
    "from odoo.addons.stock.gone import x": [("INW010", "stock.gone")],
    "from odoo.addons.stock.unit import KG, LB": [("INW102", "stock.unit.LB")],
    "from odoo.addons.web.controllers import main": [],
    "from odoo import models": [],
    "import odoo.addons_sale": [],
}


@pytest.mark.parametrize(("source", "expected"), ADDON_IMPORTS.items())
def test_an_addon_is_judged_under_its_folders_name(tmp_path, source, expected):
    assert found_in(addons(tmp_path, source)) == expected


def test_an_addon_may_lie_below_the_root(tmp_path):
    shop = addons(tmp_path, "from odoo.addons.sale import order", "v17/")
    shop.write({"v16/sale/__manifest__.py": "{}", "v16/sale/order.py": ""})
    assert ("INW001", "v17.sale.order") in found_in(shop)


def test_a_kept_result_follows_the_manifest(tmp_path):
    shop = addons(tmp_path, "from odoo.addons.sale import order\nfrom sale import Client")
    project = Project(shop.root / "pyproject.toml")

    def lines_with(manifest):
        shop.write({"sale/__manifest__.py": manifest})
        return {found.line for found in project.check().findings}

    assert lines_with("{}") == {1, 2}
    assert lines_with('{"external_dependencies": {"python": ["a[b]", "Sale>=1"]}}') == {1}
    assert lines_with(None) == {2}


def test_no_edit_spells_an_addon_by_its_folder(tmp_path):
    shop = addons(tmp_path, "")
    shop.write({"sale/cart.py": "from odoo.addons.stock.move import KG\n"})
    before = shop.files()
    assert "INW102" in shop.run("check", "--fix").stdout
    assert "Odoo add-on" in shop.run("move", "stock.unit", "stock.units").stderr
    assert shop.files() == before


def test_an_ansible_collection_knows_itself_by_its_galaxy_file(tmp_path):
    source = "from ansible_collections.acme.net.plugins.modules import ping"
    files = {"plugins/module_utils/api.py": source, "plugins/modules/ping.py": ""}
    files["pyproject.toml"] = table("plugins.module_utils", "plugins.modules")
    shop = Shop(tmp_path, files)
    project = Project(shop.root / "pyproject.toml")
    for name, subjects in (("net", ["plugins.modules.ping"]), ("web", [])):
        shop.write({"galaxy.yml": f"---\nnamespace: acme\nname: '{name}'\n"})
        assert [found.subject for found in project.check().findings] == subjects


def backend(tmp_path, files):
    files = {
        "pyproject.toml": table("backend.core", "worker", "backend"),
        "backend/__init__.py": "",
        "backend/core/order.py": "",
        "backend/services/billing.py": "def charge(): ...",
        "backend/mailer.py": "def send(): ...",
        "worker/job.py": "",
    } | files
    return Shop(tmp_path, files)


PATH_IMPORTS = {
    "a name": ("from services.billing import charge", {}, True),
    "a module": ("from services import billing", {}, True),
    "a dotted name": ("import services.billing", {}, True),
    "an attribute": ("import mailer\nmailer.send()", {}, True),
    "another name": ("from services.billing import Client", {}, False),
    "another attribute": ("import mailer\nmailer.send(mailer.Message())", {}, False),
    "a bare name alone": ("import mailer", {}, False),
    "a stub": ("from rare import X", {"backend/rare.pyi": "X = 1"}, False),
    "a well-known library": ("from rich import X", {"backend/rich.py": "X = 1"}, False),
    "a wrapper": ("from rare import X", {"backend/rare.py": "from rare import X"}, False),
    "a package that wraps": (
        "from rare import X",
        {"backend/rare/__init__.py": "from rare import X"},
        False,
    ),
    "a declared library": ("from mailer import send", {"requirements.txt": "mailer"}, False),
}


@pytest.mark.parametrize("importer", ["backend/core/order.py", "worker/job.py"])
@pytest.mark.parametrize(
    ("source", "files", "warns"), PATH_IMPORTS.values(), ids=list(PATH_IMPORTS)
)
def test_an_import_through_sys_path_draws_a_warning(tmp_path, importer, source, files, warns):
    report = Project(backend(tmp_path, files | {importer: source}).root / "pyproject.toml").check()
    said = [(f.code, f.severity, '"backend" is on sys.path' in f.message) for f in report.findings]
    assert said == [("INW006", "warning", True)] * warns


def test_a_subpackage_is_not_taken_to_be_on_the_path(tmp_path):
    files = {
        "pyproject.toml": table("backend.parts.hue.api", "worker", "backend"),
        "backend/parts/__init__.py": "",
        "backend/parts/hue/const.py": "PORT = 1",
        "backend/parts/hue/api.py": "from hue.const import PORT",
    }
    assert not Project(backend(tmp_path, files).root / "pyproject.toml").check().findings


CONTRACT = (
    'contracts = [{ name = "a", type = "independent", '
    'modules = ["backend.web", "backend.services"] }]'
)
CONTEXTS = (
    'contexts = [{ name = "a", modules = ["backend.web"] }, '
    '{ name = "b", modules = ["backend.services"] }]'
)


@pytest.mark.parametrize(
    ("layers", "more", "warns"),
    [
        (("worker", "backend"), "", False),
        (("backend", "worker"), "", False),
        (("backend.services", "backend", "worker"), "", False),
        (("backend", "backend.services.billing", "worker"), "", True),
        (("worker", "backend"), CONTEXTS, True),
        (("worker", "backend"), CONTRACT, True),
    ],
)
def test_only_what_could_hide_a_violation_draws_it(tmp_path, layers, more, warns):
    files = {
        "pyproject.toml": table(*layers, more=more),
        "backend/web.py": "from services import billing",
    }
    report = Project(backend(tmp_path, files).root / "pyproject.toml").check()
    assert ["is on sys.path" in found.message for found in report.findings] == [True] * warns


def test_the_warning_follows_the_manifest_and_its_advice_works(tmp_path):
    shop = backend(tmp_path, {"worker/job.py": "from mailer import send"})
    project = Project(shop.root / "pyproject.toml")
    for requirements, count in (("rich", 1), ("mailer", 0), ("rich", 1)):
        shop.write({"requirements.txt": requirements})
        assert len(project.check().findings) == count
    shop.write(
        {"pyproject.toml": table("core", "worker", "mailer", more='root = [".", "backend"]')}
    )
    assert ("INW001", "mailer.send") in found_in(shop)


def shown(shop, *arguments):
    report = json.loads(shop.run("check", "--format", "json", *arguments).stdout)
    return [(one["code"], one["file"]) for one in report["diagnostics"]]


needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symlinks")


@needs_links
@pytest.mark.parametrize(
    ("link", "target"), [("shop/domain/alias", "real"), ("shop/domain/alias.py", "real/a.py")]
)
def test_a_finding_is_shown_once_and_accepted_under_each_name(shop, link, target):
    shop.write({"shop/domain/real/a.py": "import shop.infrastructure.db"})
    (shop.root / link).symlink_to(target)
    assert shown(shop) == [("INW001", "shop/domain/real/a.py")]
    assert len(shown(shop, link)) == 1
    shop.run("baseline")
    assert shown(shop) == shown(shop, link) == []


def with_a_second_name(shop):
    shop.write({"shop/domain/real/a.py": "import shop.infrastructure.db\n"})
    (shop.root / "shop/domain/alias").symlink_to("real")


@needs_links
def test_debt_and_graph_count_a_finding_once(shop):
    def violations(*options):
        drawn = json.loads(shop.run("graph", "--format", "json", *options).stdout)
        return sorted(one["file"] for edge in drawn["edges"] for one in edge["violations"])

    with_a_second_name(shop)
    for status in ("open", "baselined"):
        plan = json.loads(shop.run("debt", "--json").stdout)
        assert plan["summary"]["violations"] == plan["summary"][status] == 1
        assert [step["clears"] for step in plan["steps"]] == [1]
        assert violations() == ["shop/domain/real/a.py"]
        # Each name has an arrow of its own here.
        assert violations("--depth", "3") == ["shop/domain/alias/a.py", "shop/domain/real/a.py"]
        assert violations("--focus", "shop.domain.alias") == ["shop/domain/alias/a.py"]
        shop.run("baseline")


@needs_links
def test_the_editor_shows_a_links_name_only_while_it_is_open(shop):
    def counts():
        session.settle()
        return [len(session.problems_in(path)) for path in (real, alias)]

    with_a_second_name(shop)
    real, alias = (str(shop.root / f"shop/domain/{name}/a.py") for name in ("real", "alias"))
    session = Session()
    session.folders_changed([str(shop.root)], [])
    assert counts() == [1, 0]
    session.opened(alias, "import shop.infrastructure.db\n")
    assert counts() == [1, 1]
    session.closed(alias)
    assert counts() == [1, 0]


@needs_links
def test_what_differs_under_a_links_name_is_kept(shop):
    source = "import shop.infrastructure.db\nimport shop.application.place\nfrom ..gone import x"
    shop.write({"shop/application/real/a.py": source + "\nfrom .lost import y"})
    (shop.root / "shop/domain/alias").symlink_to("../application/real")
    codes = [code for code, path in shown(shop) if path == "shop/domain/alias/a.py"]
    assert codes == ["INW001", "INW001", "INW010"]
