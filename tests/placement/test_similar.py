"""Placing code by the modules that are like it."""

import json
from pathlib import Path

import pytest

from inwards_engine import Project, placement
from inwards_engine.placement import neighbours
from inwards_engine.placement.evidence import Evidence
from inwards_engine.placement.question import Question
from inwards_engine.placement.ranking import WEIGHTS_FILE
from inwards_engine.placement.words import Description
from tests.placement.test_placement import ask
from tests.shop import Shop

APPS = ["billing", "carts", "gift_cards", "orders", "users"]
LAYERS = """layers = [
  { name = "domain", modules = ["shop.domain"] },
  { name = "apps", modules = ["shop.apps"] },
  { name = "infrastructure", modules = ["shop.infrastructure"] },
]"""
TABLES = {
    "layers": LAYERS,
    "selectors": """layers = [
      { name = "models", modules = ["shop.**.models"], deny-libraries = [] },
      { name = "rest", modules = ["shop.*"] },
      { name = "views", modules = ["shop.**.views"] },
    ]""",
    "a layers contract": """contracts = [{ name = "order", type = "layers", layers = [
      "shop.domain", "shop.apps", "shop.infrastructure"] }]""",
    "another contract": """contracts = [
      { name = "pure", type = "forbidden", modules = ["shop.domain"], targets = ["httpx"] }]""",
}


def project_files():
    files = {"shop/domain/money.py": "class Money: ...\n"}
    for app in APPS:
        name = app.title().replace("_", "")
        models = f"from shop.apps.{app}.models import {name}\n"
        files[f"shop/apps/{app}/models.py"] = f"import django.db\nclass {name}: ...\n"
        files[f"shop/apps/{app}/service.py"] = f"{models}def create_{app}(): ...\n"
        if app != "gift_cards":
            files[f"shop/apps/{app}/views.py"] = (
                f"import django.http\n{models}class {name}View: ..."
            )
    for name in ("adyen", "paypal"):
        files[f"shop/infrastructure/payments/{name}_client.py"] = (
            f"import httpx\nfrom shop.domain.money import Money\nclass {name.title()}Client: ...\n"
        )
    for name in ("postmark", "mailgun"):
        files[f"shop/infrastructure/mail/{name}.py"] = (
            f"import jinja2\nclass {name.title()}Sender: ...\n"
        )
    packages = {path.rpartition("/")[0] for path in files}
    packages |= {"shop", "shop/apps", "shop/infrastructure"}
    return files | {f"{package}/__init__.py": "" for package in packages}


def shop_with(tmp_path, table=LAYERS):
    return Shop(tmp_path, project_files() | {"pyproject.toml": f"[tool.inwards]\n{table}\n"})


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_code_goes_where_its_like_is_and_is_named_so(tmp_path, table):
    shop = shop_with(tmp_path, table)
    questions = {
        "infrastructure/payments/stripe_client.py": ("Stripe payment client", ["httpx"]),
        "infrastructure/mail/sendgrid.py": ("Sendgrid sender", ["jinja2"]),
        "apps/gift_cards/views.py": (
            "balance view",
            ["django.http", "shop.apps.gift_cards.models.GiftCards"],
        ),
        "apps/orders/service.py": ("service to cancel orders", ["shop.apps.orders.models"]),
    }
    for file, question in questions.items():
        place = ask(shop, *question)["suggestion"]
        assert (place["file"], place["basis"], place["confident"]) == (
            f"shop/{file}",
            "similar",
            True,
        )
        assert place.get("exists", False) == file.endswith("service.py")


def test_the_neighbours_show_why(tmp_path):
    answer = ask(shop_with(tmp_path), "Stripe client", ["httpx"])
    assert answer["suggestion"]["neighbours"][0] == {
        "module": "shop.infrastructure.payments.adyen_client",
        "file": "shop/infrastructure/payments/adyen_client.py",
        "imports": ["httpx"],
        "words": ["client"],
    }
    text = placement.as_text(answer)
    assert "adyen_client.py: also imports `httpx`; names with client" in text
    assert "guess" not in text


def test_a_named_module_comes_first(tmp_path):
    place = ask(shop_with(tmp_path), "Stripe client", ["httpx"], "shop.apps.stripe")["suggestion"]
    assert (place["module"], place["basis"]) == ("shop.apps.stripe", "module")


def test_a_package_that_refuses_an_import_is_passed_over(tmp_path):
    imports = ["shop.apps.orders.models", "django.http", "shop.infrastructure.mail.postmark"]
    answer = ask(shop_with(tmp_path), "orders view", imports)
    assert answer["suggestion"]["layer"] == "infrastructure"
    assert "The most similar code is in shop.apps.orders" in answer["notes"][0]


def test_a_missing_module_that_others_import_rules_out_no_place(tmp_path):
    shop = shop_with(tmp_path)
    question = ("Stripe client", ["httpx", "shop.domain.generated"])
    assert "suggestion" not in ask(shop, *question)
    for name in ("adyen", "paypal"):
        text = "import httpx, shop.domain.generated\n"
        shop.write({f"shop/infrastructure/payments/{name}_client.py": text})
    answer = ask(shop, *question)
    assert answer["suggestion"]["module"] == "shop.infrastructure.payments.stripe_client"
    assert "INW010" in answer["notes"][0]


def test_a_library_that_is_not_declared_yet_rules_out_no_place(tmp_path):
    shop = shop_with(tmp_path, f'{LAYERS}\nrules.extend-select = ["INW103"]')
    shop.write({"requirements.txt": "django\nhttpx\njinja2\n"})
    answer = ask(shop, "Stripe payment client", ["httpx", "stripe"])
    assert answer["suggestion"]["module"] == "shop.infrastructure.payments.stripe_client"
    assert "`import stripe` would still draw INW103" in answer["notes"][0]


def test_a_role_goes_to_the_package_that_lacks_it(tmp_path):
    place = ask(shop_with(tmp_path), "balance views", ["django.http"])["suggestion"]
    assert place["module"] == "shop.apps.gift_cards.views"


def test_the_import_of_a_missing_module_is_no_evidence(tmp_path):
    shop = shop_with(tmp_path)
    before = ask(shop, "frobnicator", ["jinja2"])["suggestion"]
    shop.write({"shop/apps/users/__init__.py": "from .frobnicator import Frobnicator\n"})
    assert ask(shop, "frobnicator", ["jinja2"])["suggestion"] == before


def test_top_level_apps_are_slices(tmp_path):
    layers = """layers = [{ name = "apps", modules = ["carts", "orders"] },
      { name = "views", modules = ["*.views"] }]"""
    files = dict.fromkeys(["carts/__init__.py", "carts/views/a.py", "orders/views/a.py"], "")
    shop = Shop(tmp_path, files | {"pyproject.toml": f"[tool.inwards]\n{layers}"})
    assert ask(shop, "list of orders")["candidates"][1]["module"] == "orders.views.list_orders"


def test_the_weights_are_those_of_todays_evidence(tmp_path):
    project = Project(shop_with(tmp_path).root / "pyproject.toml")
    model = project.model()
    question = Question(neighbours.feature_index(project, model), model.index, Description("x"), [])
    weights = json.loads(Path(WEIGHTS_FILE).read_text())
    assert list(weights) == ["signs", "constant", *Evidence(question).of("shop")]


def test_the_top_package_is_taken_for_its_modules(tmp_path):
    answer = ask(shop_with(tmp_path), "Stripe client", ["httpx", "shop"])
    assert answer["suggestion"]["module"] == "shop.infrastructure.payments.stripe_client"
    assert "`import shop` would still draw INW006" in answer["notes"][0]


@pytest.mark.parametrize(
    ("description", "imports", "basis"),
    [
        ("frobnicator", ["stripe"], "imports"),
        ("a gateway", [], "description"),
        ("create", [], "similar"),
    ],
)
def test_a_guess_is_called_one(tmp_path, description, imports, basis):
    answer = ask(shop_with(tmp_path), description, imports)
    assert (answer["suggestion"]["basis"], answer["suggestion"]["confident"]) == (basis, False)
    assert "This is a guess" in placement.as_text(answer)


def test_one_neighbour_leaves_the_layers_answer_as_it_is(shop):
    shop.write({"shop/infrastructure/db.py": "import sqlalchemy\nimport shop.domain.order\n"})
    place = ask(shop, "SQL repository for orders", ["sqlalchemy", "shop.domain.order.Order"])
    assert place["suggestion"] == {
        "layer": "infrastructure",
        "module": "shop.infrastructure.sql_repository_orders",
        "file": "shop/infrastructure/sql_repository_orders.py",
        "basis": "description",
        "confident": True,
    }


@pytest.mark.parametrize("folder", ["tests", "migrations", "old"])
def test_tests_and_excluded_code_are_no_examples(tmp_path, folder):
    shop = shop_with(tmp_path, f'{LAYERS}\nexclude = ["old"]')
    shop.write({f"shop/apps/{folder}/kafka_{n}.py": "import kafka\n" for n in "ab"})
    assert ask(shop, "kafka", ["kafka"])["suggestion"]["basis"] == "imports"


@pytest.mark.parametrize("files_per_call", [1000, 25])
def test_a_resident_project_follows_the_files(tmp_path, monkeypatch, files_per_call):
    monkeypatch.setattr(neighbours, "_FILES_PER_CALL", files_per_call)
    shop = shop_with(tmp_path)
    shop.write({f"shop/domain/rule_{number}.py": "" for number in range(17)})
    resident = Project(shop.root / "pyproject.toml")
    mail, queues = "shop/infrastructure/mail", "shop/infrastructure/queues"
    steps = [
        {},
        {f"{queues}/{name}.py": "import kafka\n" for name in ("a", "b")},
        {f"{queues}/a.py": None, f"{queues}/b.py": "import pika\n"},
        {f"{mail}/{name}.py": "import kafka\n" for name in ("postmark", "mailgun")},
    ]
    modules = []
    for files in steps:
        shop.write(files)
        # An edit that changes no neighbour is seen when that file's turn comes.
        for _ in range(2 if f"{mail}/postmark.py" in files else 1):
            answer = placement.place(resident, "consumer", ["kafka"], cwd=str(shop.root))
        assert answer == ask(shop, "consumer", ["kafka"])
        modules.append(answer["suggestion"]["module"].split(".")[-2])
    assert modules[1::2] == ["queues", "mail"]


@pytest.mark.parametrize(
    ("in_service", "is_existing"),
    [
        ("", True),
        ("import shop.apps.carts.views\n", False),
        ("import shop.domain.money\n", False),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  import shop.domain.money\n", True),
    ],
    ids=["no way back", "direct", "through another module", "for annotations"],
)
def test_an_existing_file_is_not_named_if_an_import_leads_back(tmp_path, in_service, is_existing):
    shop = shop_with(tmp_path)
    shop.write({"shop/domain/money.py": "import shop.apps.carts.views\n"})
    project = Project(shop.root / "pyproject.toml")
    imports = ["django.http", "shop.apps.carts.models", "shop.apps.carts.service"]

    def suggested():
        return placement.place(project, "carts views", imports)["suggestion"]["module"]

    assert suggested() == "shop.apps.carts.views"
    service = "shop/apps/carts/service.py"
    shop.write({service: project_files()[service] + in_service})
    assert (suggested() == "shop.apps.carts.views") == is_existing
