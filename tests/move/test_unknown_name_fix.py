"""INW102's fix, for a name that was moved by hand."""

import pytest

from tests.check.driving import inwards
from tests.move.projects import read

USER = "shop/application/user.py"
TEXT = "from ..domain.order import Order, total as t\n"
FIXED = "from ..domain.order import Order\nfrom ..domain.money import total as t\n"
TOTAL = "def total(): ...\n"
CASES = {
    "one place": ({"shop/domain/money.py": TOTAL}, FIXED),
    "and a test": ({"shop/domain/money.py": TOTAL, "shop/domain/test_a.py": TOTAL}, FIXED),
    "two places": ({"shop/domain/money.py": TOTAL, "shop/domain/tax.py": TOTAL}, TEXT),
    "an outer layer": ({"shop/infrastructure/money.py": TOTAL}, TEXT),
    "a cycle": ({"shop/application/money.py": "from . import user\n" + TOTAL}, TEXT),
    "a script": ({"tools/money.py": TOTAL}, TEXT),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=list(CASES))
def test_a_name_is_followed_to_its_one_place(shop, files, expected):
    shop.configure('rules.extend-select = ["INW102"]')
    shop.write(files | {USER: TEXT})
    inwards(shop, "check", "--fix")
    assert read(shop, USER) == expected
