"""`inwards debt`, and the groups that it shares with `check --summary`."""

import json

import jsonschema
import pytest

from tests.check.driving import found, inwards, report
from tests.move.projects import moved, read
from tests.shop import schema

DB = "shop.infrastructure.db"
LIBRARIES = "boto3 celery flask httpx pika redis socket urllib3".split()
FILES = {
    "shop/infrastructure/db.py": (
        "import sqlite3\n\nLIMIT = 5\n\n\ndef page():\n    return LIMIT\n\n\n"
        "class Db:\n    driver = sqlite3\n"
    ),
    "shop/infrastructure/cli.py": "from shop.application.show import show\n",
    "shop/domain/a.py": f"from {DB} import page\n",
    "shop/domain/b.py": f"from {DB} import Db, page\n\nDb()\n",
    "shop/domain/c.py": 'import redis  # inwards: ignore[INW005] reason="old"\n',
    "shop/application/show.py": f"from {DB} import Db\n\n\ndef show():\n    return Db\n",
}


def plan_of(shop, *arguments):
    done = inwards(shop, "debt", "--json", *arguments)
    assert done.code == 0, done.err
    plan = json.loads(done.out)
    jsonschema.validate(plan, schema("debt"))
    assert sum(step["clears"] for step in plan["steps"]) == plan["summary"]["violations"]
    return plan


def test_following_the_plan_clears_what_it_says(shop):
    shop.write(FILES)
    inwards(shop, "baseline")
    shop.write({"shop/domain/d.py": "import requests\n"})
    before = shop.files()
    plan = plan_of(shop)
    assert shop.files() == before
    assert list(plan["summary"].values()) == [6, 1, 4, 1, 3, 0]
    assert [(step["kind"], step["clears"], step["title"]) for step in plan["steps"]] == [
        ("move", 2, "domain -> infrastructure"),
        ("move", 1, "application -> infrastructure"),
        ("edit", 1, "domain -> infrastructure"),
        ("edit", 1, "domain -> redis"),
        ("edit", 1, "domain -> requests"),
    ]
    for step in plan["steps"][:2]:
        assert f"Clears {step['clears']} violation" in moved(shop, *step["command"].split()[2:])
    assert found(shop, "--strict-baseline") == ["INW005 shop/domain/d.py:1"]
    assert plan_of(shop)["summary"]["violations"] == 3
    assert "LIMIT = 5" in read(shop, "shop/domain/db.py")


@pytest.mark.parametrize("importer", ["0001_initial", "fill-up", "lambda/handler"])
def test_an_importer_that_cannot_be_imported_is_no_home(shop, importer):
    source = "shop/infrastructure/db.py"
    shop.write({source: FILES[source], f"shop/domain/{importer}.py": f"from {DB} import page\n"})
    plan = plan_of(shop)
    assert plan["summary"]["violations"] == 1
    for step in plan["steps"]:
        assert importer.partition("/")[0] not in step.get("command", "")


def test_a_tangle_gets_its_best_cut(shop):
    shop.configure('cycles = ["modules"]')
    imports = {"a": "b", "b": "a, c", "c": "d", "d": "a"}
    shop.write({f"shop/domain/{m}.py": f"from . import {names}\n" for m, names in imports.items()})
    [step] = plan_of(shop)["steps"]
    assert (step["cut"]["importer"], step["cut"]["frees"]) == ("shop.domain.a", 4)
    assert "best cut: shop.domain.a -> shop.domain.b" in inwards(shop, "debt").out


def test_the_baseline_s_history(shop):
    assert inwards(shop, "debt").out == "No violation, hidden or not.\n"
    for count in (3, 1):
        shop.write({"shop/domain/a.py": "import redis\n" * count})
        inwards(shop, "baseline")
        shop.commit()
        shop.commit("Leave the baseline alone")
    assert [size["violations"] for size in plan_of(shop)["history"]] == [3, 1]
    assert inwards(shop, "debt").out.endswith("  1  ##########\n")


def test_the_summary_has_the_same_groups_and_shows_the_baseline(shop):
    shop.write(FILES | {"shop/domain/c.py": "".join(f"import {n}\n" for n in LIBRARIES)})
    causes = {(c["title"], c["findings"]) for c in report(shop, "--summary")["causes"]}
    assert causes == {(s["title"], s["clears"]) for s in plan_of(shop, "--moves=0")["steps"]}
    assert ("pure-domain, 3 smaller causes", 3) in causes
    inwards(shop, "baseline")
    done = inwards(shop, "check", "--summary")
    assert (done.code, "All clear" in done.out) == (0, False)
    assert " 3  INW001 domain -> infrastructure, in 2 files\n" in done.out
    assert "12 in the baseline" in done.out


def test_what_uses_a_name_goes_along_if_an_import_back_would_fail(shop):
    models = f"from django.db import models\nfrom {DB} import OPEN\nclass A(models.Model): OPEN\n"
    shop.write({"shop/domain/models.py": models, "shop/infrastructure/apps.py": f"import {DB}\n"})
    shop.write({"shop/infrastructure/db.py": "import sqlite3\nOPEN = 1\nALL = [OPEN]\n"})
    shop.write(
        {"shop/domain/db.py": "OPEN = 2\n", "shop/domain/infrastructure_db.py": "OPEN = 2\n"}
    )
    commands = [step.get("command") for step in plan_of(shop)["steps"]]
    assert f"inwards move {DB}:OPEN,ALL shop.domain.models" in commands
