"""Each rule on the page passes on clean code, and fails on code that breaks it."""

import re

import pytest

from inwards_engine import Project
from tests.docs.markdown import blocks
from tests.shop import REPOSITORY

PAGE = REPOSITORY / "docs/own-rules.md"
CODE = "\n".join(block for block in blocks("python", [PAGE]) if "def test_" in block)
ORDER, PLACE = "shop/domain/order.py", "shop/application/place.py"
BREACHES = {
    "test_the_domain_reaches_no_driver": {
        ORDER: "from shop import cache\n",
        "shop/cache.py": "import redis\n",
    },
    "test_no_module_imports_more_than_three_others": {
        PLACE: "import shop, shop.domain, shop.domain.order, shop.infrastructure.db\n"
    },
    "test_only_the_application_uses_the_infrastructure": {ORDER: "import shop.infrastructure.db\n"},
    "test_the_packages_form_no_cycle": {
        ORDER: "import shop.application\n",
        PLACE: "import shop.domain\n",
    },
    "test_only_repositories_use_the_database": {"shop/infrastructure/db.py": "import sqlite3\n"},
}


def test_every_rule_has_a_breach():
    assert re.findall(r"def (test_\w+)", CODE) == list(BREACHES)


@pytest.mark.parametrize("name", BREACHES)
def test_a_rule(shop, monkeypatch, name):
    monkeypatch.chdir(shop.root)
    page = {}
    exec(CODE, page)
    project = Project("pyproject.toml")
    page[name](project.graph())
    with pytest.raises(AssertionError, match="is broken: 1 violation") as failure:
        page[name](project.graph(BREACHES[name]))
    if name == next(iter(BREACHES)):
        assert f"{failure.value}\n" in blocks("text", [PAGE])
