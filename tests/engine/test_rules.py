"""The default rules, beyond what the acceptance cases show."""

import inspect
from pathlib import Path

import pytest

from inwards_engine import ConfigError, Project, Workspace
from inwards_engine.config.catalog import RULES
from inwards_engine.rules import spelling, table
from tests.shop import TABLE

ORDER = "shop/domain/order.py"
DB = "shop/infrastructure/db.py"
TYPE_ONLY = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import {}\n"
CYCLES = 'cycles = ["modules"]\n'
SLICES = """\
[[tool.inwards.contexts]]
name = "slice"
modules = ["shop.domain.*"]
public = ["shop.domain.*.api"]
"""
SHAPE = '[[tool.inwards.shape]]\npackages = ["{}"]\n{}\n'
CART = {"shop/domain/cart/api.py": "", "shop/domain/cart/rows.py": ""}
CASES = {
    "lookalike package": ({ORDER: "import shop.domain\nimport shopping.infrastructure"}, "", []),
    "prose inside a name list": (
        {ORDER: "from shop import (\n domain,  # note: import with care\n infrastructure,\n)"},
        "",
        [f"INW001 {ORDER}:3"],
    ),
    "a cleared head hides no other name": (
        {"shop/domain/a.py": "from shop import domain", ORDER: "from shop import application"},
        "",
        [f"INW001 {ORDER}:1"],
    ),
    "a relative head is cleared for its package only": (
        {
            "shop/domain/a/x.py": "from ..order import X",
            "shop/domain/b/c/x.py": "from ..order import X",
        },
        "",
        ["INW010 shop/domain/b/c/x.py:1"],
    ),
    "an unclosed docstring hides nothing": (
        {ORDER: '"""Orders.\nimport shop.infrastructure'},
        "",
        [f"INW001 {ORDER}:2"],
    ),
    "an unclosed field hides nothing": (
        {ORDER: 'x = f"{total\nimport shop.infrastructure\ny = "}"'},
        "",
        [f"INW001 {ORDER}:2"],
    ),
    "a folder of data is no package": (
        {"redis/redis.conf": "", ORDER: "import redis"},
        "",
        [f"INW005 {ORDER}:1"],
    ),
    "a folder does not hide the standard library": (
        {"socket/demo.py": "", ORDER: "import socket"},
        'ignore = ["socket"]',
        [f"INW005 {ORDER}:1"],
    ),
    "a bare folder does not hide a library": (
        {
            "alembic/env.py": "",
            ORDER: "from alembic import op",
            DB: "from alembic import op\nfrom alembic.config import C\nfrom alembic import env",
        },
        'ignore = ["alembic"]',
        [f"INW005 {ORDER}:1", f"INW006 {DB}:3"],
    ),
    "UTF-16 with no mark": ({ORDER: "import redis".encode("utf-16-le")}, "", [f"INW000 {ORDER}:1"]),
    "NULs beside an import": ({ORDER: b"\0\0import redis\0\0"}, "", [f"INW005 {ORDER}:1"]),
    "disguised bytes in the outermost layer": (
        {DB: "exec(b'# coding: utf-7\\n#+AAo-import a')"},
        "",
        [f"INW011 {DB}:1"],
    ),
    "folders past the limit": (
        {"shop/domain/" + "a/" * 120 + "m.py": "", "data/" + "a/" * 120 + "m.csv": ""},
        CYCLES,
        ["INW000 shop/domain" + "/a" * 99 + ":1"],
    ),
    "a comma after the last code": (
        {ORDER: 'import redis  # inwards: ignore[INW005,] reason="x"'},
        "",
        [],
    ),
    "a space before the codes": (
        {ORDER: 'import redis  # inwards: ignore [INW005] reason="x"'},
        "",
        [f"INW005 {ORDER}:1", f"INW009 {ORDER}:1"],
    ),
    "another package's version number": (
        {"tools/__init__.py": "", DB: "from tools import __version__"},
        'ignore = ["tools"]',
        [f"INW006 {DB}:1"],
    ),
    "below an extension module": (
        {"shop/domain/_native.abi3.so": "", ORDER: "import shop.domain._native.floats"},
        "",
        [],
    ),
    "a forbidden file in a forbidden folder": (
        {"shop/domain/a/x.py": ""},
        SHAPE.format("shop.domain", 'forbid = ["a"]')
        + SHAPE.format("shop.domain.a", 'forbid = ["x"]'),
        ["INW007 shop/domain/a/x.py:1"] * 2,
    ),
    "a stub is a file of its own": (
        {"shop/domain/order.pyi": ""},
        SHAPE.format("shop.domain", 'allow = []\nextra = "warning"'),
        [f"INW007 {ORDER}:1 warning", f"INW007 {ORDER}i:1 warning"],
    ),
    "a shape's own list replaces the template's roles": (
        {},
        'templates.t = { roles = ["order"], allow = [] }\n'
        + SHAPE.format("shop.domain", 'template = "t"\nallow = ["other"]'),
        [f"INW007 {ORDER}:1"],
    ),
    "a missing member is reported on the package's own file": (
        {"shop/domain/__init__.py": None, "shop/domain/a/x.py": ""},
        SHAPE.format("shop.domain", 'require = ["ports"]'),
        [f"INW008 {ORDER}:1"],
    ),
    "version number": ({ORDER: "from shop import __version__", DB: "import shop._version"}, "", []),
    "a package that extends its path": (
        {"shop/domain/__init__.py": "__path__ += plugins", ORDER: "import shop.domain.plugin"},
        "",
        [],
    ),
    "a package that registers one module": (
        {
            "shop/domain/__init__.py": "for n in ['old']:\n    sys.modules[prefix + n] = new",
            ORDER: "import shop.domain.old\nimport shop.domain.plugin",
        },
        "",
        [f"INW010 {ORDER}:2"],
    ),
    "a package that registers any": (
        {
            "shop/domain/__init__.py": "sys.modules[f'{__name__}.{name}'] = new",
            ORDER: "import shop.domain.plugin",
        },
        "",
        [],
    ),
    "packages that replace themselves": (
        {
            "shop/domain/__init__.py": "sys.modules[__name__] = Lazy()",
            "shop/domain/old/__init__.py": "sys.modules[__name__] = Redirect()",
            ORDER: "import shop.domain.old.plugin\nimport shop.domain.plugin",
        },
        "",
        [f"INW010 {ORDER}:2"],
    ),
    "extension modules": (
        {
            "shop/domain/_native.abi3.so": "",
            "shop/domain/_native/__init__.pyi": "",
            "_fast.abi3.so": "",
            ORDER: "import shop.domain._native.inner\nimport _fast",
        },
        "",
        [],
    ),
    "a package that only reads its path": (
        {
            "shop/domain/__init__.py": "walk(__path__[0])\n'__path__ = x'",
            ORDER: "import shop.domain.plugin",
        },
        "",
        [f"INW010 {ORDER}:1"],
    ),
    "a namespace shared with the environment": (
        {
            "shop/__init__.py": None,
            ".venv/lib/python3.12/site-packages/shop/tax/__init__.py": "",
            ORDER: "import shop.tax\nfrom shop import tax\nimport shop.duty",
        },
        "",
        [f"INW010 {ORDER}:3"],
    ),
    "anchored ignore": (
        {"tools/a.py": "", "shop/tools/a.py": ""},
        'ignore = ["/tools"]',
        ["INW006 shop/tools/a.py:1 warning"],
    ),
    "odd test data outside the layers": ({"tests/a.py": b"\xff"}, 'ignore = ["tests"]', []),
    "a nested project": (
        {"lib/pyproject.toml": "", "lib/src/x.py": ""},
        "",
        ["INW006 pyproject.toml:1 warning", "INW006 lib/src/x.py:1 warning"],
    ),
    "options of a rule that is off": (
        {},
        '[tool.inwards.rules]\nignore = ["INW001"]\n[tool.inwards.rules.layer-dependency]',
        ["INW001 pyproject.toml:9 warning"],
    ),
    "a dead scope": (
        {},
        'rules.pure-domain.modules = ["shop.domian"]',
        ["INW006 pyproject.toml:7 warning"],
    ),
    "stubs form no cycle": (
        {"shop/domain/a.pyi": "from . import b", "shop/domain/b.pyi": "from . import a"},
        CYCLES,
        [],
    ),
    "a package that gathers its modules is no cycle": (
        {"shop/domain/__init__.py": "from .a import A", "shop/domain/a.py": "from . import order"},
        CYCLES,
        [],
    ),
    "a function does not enter a package at load time": (
        {
            "shop/domain/a.py": "def f():\n    import shop.domain.tax.rates",
            "shop/domain/tax/__init__.py": "import shop.domain.a",
            "shop/domain/tax/rates.py": "",
        },
        CYCLES,
        [],
    ),
    "each match of a selector is a context": (
        CART | {"shop/domain/pay/x.py": "import shop.domain.cart.api\nfrom . import x"},
        SLICES,
        ["INW002 shop/domain/pay/x.py:1"],
    ),
    "matches that depend on each other keep to public modules": (
        CART | {"shop/domain/pay/x.py": "from ..cart import api\nfrom ..cart import rows"},
        SLICES + 'depends-on = ["slice"]',
        ["INW003 shop/domain/pay/x.py:2"],
    ),
    "a name in the package above is no context": (
        CART | {"shop/domain/pay/x.py": "from shop.domain import Money"},
        SLICES,
        [],
    ),
    "a context that allows type-only imports": (
        CART
        | {"shop/domain/pay/x.py": TYPE_ONLY.format("shop.domain.cart") + "from .. import cart"},
        SLICES + "allow-type-imports = true",
        ["INW002 shop/domain/pay/x.py:4"],
    ),
    "a suppression that names an unsuppressible rule": (
        {ORDER: 'import redis  # inwards: ignore[INW005, INW004] reason="x"'},
        "",
        [f"INW005 {ORDER}:1", f"INW009 {ORDER}:1"],
    ),
    "a suppression of a rule that is off": (
        {ORDER: 'import os  # inwards: ignore[INW013] reason="x"'},
        "",
        [],
    ),
}


@pytest.mark.parametrize(("files", "config", "expected"), CASES.values(), ids=list(CASES))
def test_findings(check_shop, files, config, expected):
    assert check_shop(files, config) == expected


def findings(shop, *arguments, **options):
    return Project(shop.root / "pyproject.toml").check(*arguments, **options).findings


def test_a_layer_may_allow_type_only_imports(shop):
    table = TABLE.replace('["shop.domain"]', '["shop.domain"], allow-type-imports = true')
    source = TYPE_ONLY.format("shop.infrastructure, redis") + "import shop.infrastructure, redis"
    shop.write({"pyproject.toml": table, ORDER: source})
    assert [(f.code, f.line) for f in findings(shop)] == [("INW001", 4), ("INW005", 4)]


def test_one_graph_spans_several_roots(shop):
    shop.configure('root = [".", "plugins"]')
    shop.write({"shop/__init__.py": None, "plugins/shop/domain/vat.py": "import shop.application"})
    shop.write({DB: "import shop.domain.vat"})
    assert [(f.code, f.module) for f in findings(shop)] == [("INW001", "shop.domain.vat")]


@pytest.mark.parametrize(("in_two", "cycles"), [("", 0), ("import checks.b", 1)])
def test_no_cycle_runs_through_namesakes_in_two_roots(shop, in_two, cycles):
    layers = 'layers = [{ name = "all", modules = ["checks"] }]'
    shop.write({"pyproject.toml": f'[tool.inwards]\nroot = ["one", "two"]\n{CYCLES}{layers}'})
    shop.write({"one/checks/a.py": "import checks.b", "one/checks/b.py": ""})
    shop.write({"two/checks/a.py": in_two, "two/checks/b.py": "import checks.a"})
    found = [f.path for f in findings(shop) if f.code == "INW004"]
    assert found == [str(shop.root / "two/checks/a.py")] * cycles


def test_every_rules_advice_is_in_the_table():
    folder = Path(table.__file__).parent
    written = {p for p in folder.rglob("*.py") if "\ndef advise(" in p.read_text(encoding="utf-8")}
    listed = {Path(inspect.getfile(advise)) for advise in filter(None, map(table.adviser, RULES))}
    assert listed == written != set()


def test_suggestions_for_missing_modules_take_linear_work(shop, monkeypatch):
    compared = []
    monkeypatch.setattr(spelling, "closest", lambda _, known, __: compared.append(len(known)) or [])
    shop.write({f"shop/domain/m{n}.py": f"import shop.domain.gone{n}" for n in range(1000)})
    assert [f.code for f in findings(shop)] == ["INW010"] * 1000
    assert 0 < sum(compared) < 100 * 1000


def test_columns_count_utf16_units(shop):
    shop.write({ORDER: "x = '𝕏'; import shop.application as é"})
    (found,) = findings(shop)
    assert (found.place.column, found.place.end_column) == (18, 39)


def test_columns_hold_for_many_findings_on_one_line(shop):
    shop.write({ORDER: "__import__('redis'); x = '𝕏'; import redis; import flask"})
    assert [found.place.column for found in findings(shop)] == [1, 39, 53]


def test_a_slice_linked_in_from_outside_is_reported(shop):
    shop.write({"pyproject.toml": TABLE.replace('["shop.domain"]', '["shop.domain", "shop.*.m"]')})
    shop.write({"../outside/m.py": "import shop.infrastructure", "shop/cart/m.py": ""})
    (shop.root / "shop/pay").symlink_to("../../outside")
    assert [found.subject for found in findings(shop)] == ["link shop.pay"]


def test_a_workspace_is_checked_from_a_folder_between_root_and_members(shop):
    member = {"pyproject.toml": TABLE, ORDER: "import redis"}
    shop.write({f"libs/a/{name}": text for name, text in member.items()})
    shop.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]'})
    assert "INW005" in [f.code for f in Workspace(str(shop.root / "libs")).check().findings]


def test_a_package_that_only_a_contract_names_is_guarded_too(shop):
    contract = 'name = "c"\ntype = "independent"\nmodules = ["shop.a", "shop.b"]'
    shop.write({"pyproject.toml": f"[[tool.inwards.contracts]]\n{contract}", "shop/b.py": ""})
    shop.write({"shop/a/pyvenv.cfg": "", "shop/a/__init__.py": "import shop.b"})
    assert [(f.module, f.is_error) for f in findings(shop)] == [("shop.a", True)]


def test_an_unused_suppression_on_line_one_is_seen_in_a_named_file(check_shop):
    source = 'import os  # inwards: ignore[INW006] reason="x"'
    assert check_shop({ORDER: source}, paths=[ORDER]) == [f"INW009 {ORDER}:1 warning"]


@pytest.mark.parametrize(
    ("files", "is_dead"),
    [
        ({"shop/fast.abi3.so": ""}, False),
        ({"shop/__pycache__/fast.cpython-312.pyc": ""}, True),
        ({}, True),
    ],
)
def test_an_entry_may_name_a_compiled_or_generated_module(shop, files, is_dead):
    entries = '"shop.infrastructure", "shop.fast", "shop.api_pb2"'
    shop.write(files | {"pyproject.toml": TABLE.replace('"shop.infrastructure"', entries)})
    assert [f.subject for f in findings(shop)] == ["dead shop.fast"] * is_dead


def test_a_package_above_a_dead_entry_is_no_unassigned_code(shop):
    shop.write(
        {"pyproject.toml": TABLE.replace('"shop.domain"', '"shop.domain", "shop.tax.rates"')}
    )
    shop.write({"shop/tax/__init__.py": "", "shop/tax/vat.py": ""})
    assert [f.subject for f in findings(shop)] == ["dead shop.tax.rates", "unassigned shop.tax.vat"]


def test_an_entry_past_the_limit_is_refused(shop):
    shop.write({"pyproject.toml": TABLE.replace("shop.domain", "shop" + ".a" * 3000)})
    with pytest.raises(ConfigError, match="at most 100 segments"):
        findings(shop)


def test_fix_steps_name_real_modules(shop):
    shop.write({ORDER: "import shop.infrastructure.db\nimport shop.domain.ordr"})
    outward, missing = findings(shop)
    assert "shop.domain.ports" in " ".join(outward.steps)
    assert missing.steps[0] == "Did you mean shop.domain.order?"


def test_a_private_import_is_sent_to_the_module_that_exports_it(shop):
    shop.configure(SLICES)
    api = "try:\n    from .rows import Row\nexcept ImportError:\n    pass"
    shop.write(CART | {"shop/domain/cart/api.py": api, DB: "from shop.domain.cart.rows import Row"})
    (found,) = findings(shop)
    assert "from shop.domain.cart.api import Row" in found.steps[0]


def test_an_edit_is_blamed_for_the_cycle_that_it_closes(shop):
    shop.configure(CYCLES)
    shop.write({"shop/domain/a.py": "from . import order"})
    unsaved = {ORDER: "import os\nimport shop.domain.a"}
    assert findings(shop, [ORDER], unsaved) == []
    (found,) = findings(shop, [ORDER], unsaved, edit=True)
    assert (found.code, found.module, found.line) == ("INW004", "shop.domain.order", 2)


@pytest.mark.parametrize(
    ("target", "expected"),
    [("..", True), ("../../../outside", True), ("../../../data", False), ("../../tools", False)],
    ids=["above the layers", "out of the root", "data only", "unassigned code"],
)
def test_symlinks_in_a_layer(shop, target, expected):
    shop.configure('ignore = ["tools"]')
    shop.write({"../outside/a.py": "", "../data/a.csv": "", "tools/a.py": ""})
    (shop.root / "shop/domain/link").symlink_to(target)
    assert [f.subject for f in findings(shop)] == ["link shop.domain.link"] * expected


@pytest.mark.parametrize("spell", [str, Path, lambda name: [Path(name)]])
def test_a_workspace_takes_paths_as_a_project_does(shop, spell):
    shop.write({"shop/domain/order.py": "import shop.infrastructure.db\n"})
    report = Workspace(str(shop.root), cache=False).check(spell("shop/domain/order.py"))
    assert (report.files_checked, [found.code for found in report.findings]) == (1, ["INW001"])


def test_a_named_folder_gives_the_reason_why_it_is_too_deep(shop):
    shop.write({"shop/domain/" + "a/" * 120 + "m.py": ""})
    (found,) = Project(shop.root / "pyproject.toml").check(["shop/domain"]).findings
    assert "nested deeper" in found.message
    assert found.fix == "Move it higher up, or remove it."


@pytest.mark.parametrize(("more", "count"), [("", 1), ('exclude = ["shop.glue"]\n', 0)])
def test_a_module_cycle_may_pass_through_code_in_no_layer(check_shop, more, count):
    files = {"shop/glue.py": "import shop.domain.order\n", ORDER: "import shop.glue\n"}
    found = check_shop(files, f'cycles = ["modules"]\n{more}', select="INW004")
    assert found == [f"INW004 {ORDER}:1"] * count
