"""Models that Django code names in strings."""

import json

import jsonschema
import pytest

from inwards_engine import Project
from tests.shop import Shop, schema

TABLE = """\
[tool.inwards]
layers = [{ name = "inner", modules = ["mall.cart"] }, { name = "outer", modules = ["mall"] }]
string-references = ["django"]
"""
CART = "mall/cart/models.py"
CONFIG = "class Config(AppConfig):\n    name = 'mall.auth'\n    label = '{}'\n"
MALL = {
    "pyproject.toml": TABLE,
    "mall/__init__.py": "",
    CART: "class Cart: ...\n",
    "mall/billing/models/__init__.py": "from .invoices import *\n",
    "mall/billing/models/invoices.py": "class Invoice: ...\n",
    "mall/auth/apps.py": CONFIG.format("people"),
    "mall/auth/models.py": "from .tables import User\n",
    "mall/auth/tables.py": "class User: ...\n",
}
INVOICE, USER = "mall.billing.models.Invoice", "mall.auth.tables.User"
CASES = {
    "positional": ("models.ForeignKey('billing.Invoice', CASCADE)", [INVOICE]),
    "keyword, lower case": ("OneToOneField(on_delete=X, to='billing.invoice')", [INVOICE]),
    "through": ("ManyToManyField('people.User', through='billing.Invoice')", [USER, INVOICE]),
    "subclass": ("TreeForeignKey('billing.Invoice')", [INVOICE]),
    "renamed": ("from a import ForeignKey as Key\nKey('billing.Invoice')", [INVOICE]),
    "constant": ("TO = 'billing.Invoice'\nclass A:\n    a = ForeignKey(TO)", [INVOICE]),
    "get_model": ("apps.get_model('billing', 'Invoice')", [INVOICE]),
    "get_model, one string": ("apps.get_model('people.User')", [USER]),
    "get_model, keywords": ("get_model(model_name='user', app_label='people')", [USER]),
    "get_model, computed": ("apps.get_model('billing', name)\nget_model()", []),
    "an app's get_model": ("apps.get_app_config('billing').get_model('Invoice')", [INVOICE]),
    "a signal": ("post_save.connect(f, sender='billing.Invoice')", [INVOICE]),
    "a receiver": ("@receiver(post_save, sender='people.User')\ndef f(): ...", [USER]),
    "another sender": ("send_mail(sender='billing.Invoice')", []),
    "a label that the app gave up": ("ForeignKey('auth.User')", []),
    "own app": ("ForeignKey('self')\nForeignKey('Cart')\nForeignKey('cart.Cart')", []),
    "a column": ("sqlalchemy.ForeignKey('billing.id')", []),
    "another argument": ("ForeignKey(Cart, help_text='billing.Invoice')", []),
    "prose": ("# ForeignKey('billing.Invoice')", []),
}
RELATION = "class Cart:\n    a = ForeignKey('billing.Invoice')\n"


@pytest.fixture
def mall(tmp_path):
    return Shop(tmp_path, MALL)


def found_in(mall):
    return Project(mall.root / "pyproject.toml").check().findings


@pytest.mark.parametrize(("source", "names"), CASES.values(), ids=list(CASES))
def test_references(mall, source, names):
    mall.write({CART: source + "\n"})
    assert [(f.code, f.imported) for f in found_in(mall)] == [("INW001", name) for name in names]


def test_nothing_counts_without_the_key_or_in_a_migration(mall):
    mall.write({"mall/cart/migrations/0001_initial.py": RELATION})
    assert not found_in(mall)
    mall.write({CART: RELATION, "pyproject.toml": TABLE.replace('"django"', "")})
    assert not found_in(mall)


def test_a_string_ties_contexts_but_not_modules(mall):
    contexts = 'contexts = [{ name = "app", modules = ["mall.*"] }]\n'
    table = TABLE + contexts + 'cycles = ["modules", "contexts"]\nrules.select = ["INW004"]\n'
    back = "import mall.cart.models\nclass Invoice: ...\n"
    mall.write({"pyproject.toml": table, CART: RELATION, "mall/billing/models/invoices.py": back})
    assert [finding.graph for finding in found_in(mall)] == ["contexts"]
    assert len(json.loads(mall.run("cycles", "--json").stdout)["tangles"]) == 1


@pytest.mark.parametrize(("kinds", "count"), [("", 1), ('kinds = ["load-time"]', 0)])
def test_contracts(mall, kinds, count):
    contract = (
        'rules.select = ["INW101"]\n[[tool.inwards.contracts]]\nname = "Apart"\n'
        f'type = "independent"\nmodules = ["mall.*"]\n{kinds}\n'
    )
    mall.write({"pyproject.toml": TABLE + contract, CART: RELATION})
    assert len(found_in(mall)) == count


def test_a_kept_result_sees_a_new_label(mall):
    mall.write({f"mall/more/m{number}.py": "" for number in range(30)})
    mall.write({CART: "ForeignKey('auth.User')\n"})
    project = Project(mall.root / "pyproject.toml")
    assert not project.check().findings
    mall.write({"mall/auth/apps.py": CONFIG.format("auth")})
    assert [finding.imported for finding in project.check().findings] == [USER]


def test_why_names_the_kind_and_fix_leaves_the_string(mall):
    contexts = 'contexts = [{ name = "b", modules = ["mall.billing"], public = ["=mall.billing"] }]'
    public = "from .models import Invoice\n"
    mall.write({"pyproject.toml": TABLE + contexts, CART: RELATION})
    mall.write({"mall/billing/__init__.py": public})
    answer = json.loads(mall.run("why", "mall.cart", "mall.billing", "--json").stdout)
    jsonschema.validate(answer, schema("why"))
    assert '"kind": "string"' in json.dumps(answer)
    assert f'"{INVOICE}" through ForeignKey, but context' in mall.run("check", "--fix").stdout
    assert (mall.root / CART).read_text() == RELATION
