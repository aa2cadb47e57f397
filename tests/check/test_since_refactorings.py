"""What a refactoring leaves old, to `--since` and to the baseline."""

import pytest

from tests.check.driving import BODY, ORDER, OUTWARD, found, inwards, move
from tests.check.test_since import REDIS, SINCE, branch, loosened
from tests.shop import TABLE

CONFIG, BASELINE = "pyproject.toml", "inwards-baseline.json"
DB = "shop/infrastructure/db.py"
IN_SRC = 'root = "src"\n'
TERMS = """\
contexts = [{ name = "f", modules = ["shop.application.*"], public = ["shop.application.*.api"] }]
contracts = [
  { name = "c", type = "forbidden", modules = ["shop.domain"], targets = ["shop.infrastructure"] },
]
"""
DEBT = {
    CONFIG: TABLE + TERMS,
    ORDER: "from shop.infrastructure.db import Db\n" + BODY,
    DB: "class Db:\n    url = None\n",
    "shop/infrastructure/__init__.py": "from .db import Db\n",
    "shop/domain/far.py": "from shop.infrastructure import Db\nimport shop.glue\n",
    "shop/domain/stubs.py": "from shop.infrastructure.api_pb2 import Call\n",
    "shop/glue.py": OUTWARD,
    "shop/application/cart/api.py": "import shop.application.pay.api\n" + BODY,
    "shop/application/pay/api.py": "import shop.application.cart.api\n",
}


def branch_with_debt(shop, files, has_baseline):
    shop.write(files)
    if has_baseline:
        inwards(shop, "baseline")
    branch(shop, files)


def replace(shop, old, new):
    for path in [*shop.root.rglob("*.py"), *shop.root.rglob(CONFIG)]:
        shop.write({path: path.read_text("utf-8").replace(old, new)})


def to_folder(shop, code, root=""):
    move(shop, "shop", code)
    shop.write({f"app/{CONFIG}": TABLE + root + TERMS})
    shop.write({CONFIG: '[tool.uv.workspace]\nmembers = ["app"]\n'})
    if (shop.root / BASELINE).exists():
        move(shop, BASELINE, f"app/{BASELINE}")


def rename(shop, old, new):
    move(shop, old, new)
    replace(shop, old.replace("/", "."), new.replace("/", "."))


REFACTORINGS = {
    "a class": lambda shop: replace(shop, "Db", "Database"),
    "the top package": lambda shop: rename(shop, "shop", "store"),
    "a banned package": lambda shop: rename(shop, "shop/infrastructure", "shop/adapters"),
    "a context": lambda shop: rename(shop, "shop/application/cart", "shop/application/bag"),
    "the folder": lambda shop: to_folder(shop, "app/shop"),
    "the folder and root": lambda shop: to_folder(shop, "app/src/shop", IN_SRC),
    "the root and a file": lambda shop: (
        move(shop, ORDER, "shop/domain/sale.py"),
        move(shop, "shop", "src/shop"),
        shop.configure(IN_SRC + TERMS),
    ),
}


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("refactor", REFACTORINGS.values(), ids=list(REFACTORINGS))
def test_old_violations_stay_old(shop, refactor, has_baseline):
    branch_with_debt(shop, DEBT, has_baseline)
    refactor(shop)
    if has_baseline:
        assert inwards(shop, "baseline").code == 0
    assert found(shop, *SINCE) == []
    assert set(loosened(shop)) <= {'root loses "."'}


def test_a_project_that_moves_is_still_held_to_its_past(shop):
    branch(shop, DEBT)
    shop.write({"shop/domain/__init__.py": REDIS})
    to_folder(shop, "app/shop", 'rules.ignore = ["INW001"]\n')
    assert found(shop, *SINCE) == ["INW005 app/shop/domain/__init__.py:1"]
    assert loosened(shop) == ["INW001 is turned off"]


@pytest.mark.parametrize("rest", [ORDER, "shop/order.py"])
def test_an_entry_that_follows_part_of_a_package_is_a_loosening(shop, rest):
    branch(shop, {CONFIG: TABLE + TERMS, "shop/domain/__init__.py": "VERSION = 1\n"})
    move(shop, "shop/domain/__init__.py", "shop/core/__init__.py")
    move(shop, ORDER, rest)
    shop.configure(TERMS.replace("shop.domain", "shop.core"))
    assert 'contracts[c].modules loses "shop.domain"' in loosened(shop)


def test_another_definition_is_no_rename(shop):
    imports = "from shop.infrastructure.db import {}\n".format
    branch(shop, {ORDER: imports("Db"), DB: "class Db:\n    url = None\n"})
    shop.write({ORDER: imports("Pool"), DB: "class Pool:\n    size = 10\n"})
    assert found(shop, *SINCE) == [f"INW001 {ORDER}:1"]


@pytest.mark.parametrize("has_baseline", [False, True])
def test_the_added_copy_is_blamed(shop, has_baseline):
    late = f"def late():\n    {REDIS}"
    branch_with_debt(shop, {ORDER: late}, has_baseline)
    shop.write({ORDER: f"def early():\n    {REDIS}{late}"})
    assert found(shop, *SINCE) == [f"INW005 {ORDER}:2"]


def test_the_added_suppression_is_named(shop):
    hidden = 'import redis  # inwards: ignore[INW005] reason="{}"\n'.format
    branch(shop, {ORDER: hidden("old")})
    shop.write({ORDER: hidden("new") + hidden("old")})
    assert loosened(shop) == ['a comment on line 1 suppresses INW005 ("new")']


@pytest.mark.parametrize("has_baseline", [False, True])
def test_an_old_violation_does_not_hide_that_its_module_is_gone(shop, has_baseline):
    built = "shop/infrastructure/api_pb2.py"
    files = {ORDER: OUTWARD + "import shop.infrastructure.api_pb2\n", built: ""}
    branch_with_debt(shop, files, has_baseline)
    shop.write({DB: None, built: None})
    assert found(shop, *SINCE) == [f"INW010 {ORDER}:1"]


KEYS = {
    "forbidden": ('modules = ["shop.domain"]\ntargets = [%s]', '"a", "b"', '"a"'),
    "allowed": ('modules = ["shop.domain"]\ntargets = [%s]', '"a"', '"a", "b"'),
    "public": ('modules = ["shop.domain"]\nnames = [%s]', '"a"', '"a", "b"'),
    "dependencies": ('may-import = { shop = [%s], "shop.domain" = [] }', "", '"shop.domain"'),
}


@pytest.mark.parametrize("is_looser", [False, True])
@pytest.mark.parametrize("kind", KEYS)
def test_a_contracts_list_has_a_direction(shop, kind, is_looser):
    keys, strict, loose = KEYS[kind]
    table = f'{TABLE}[[tool.inwards.contracts]]\nname = "c"\ntype = "{kind}"\n{keys}'
    branch(shop, {CONFIG: table % (strict if is_looser else loose)})
    shop.write({CONFIG: table % (loose if is_looser else strict)})
    assert bool(loosened(shop)) == is_looser


def test_more_modules_may_loosen_an_allowed_contract(shop):
    table = TABLE + 'contracts = [{ name = "c", type = "allowed", modules = [%s], targets = [] }]'
    branch(shop, {CONFIG: table % '"shop.domain"'})
    shop.write({CONFIG: table % '"shop.domain", "shop.infrastructure"'})
    assert loosened(shop) == ["contracts[c].modules is changed, perhaps to let more through"]
