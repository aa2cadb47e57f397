import pytest

ON = '[tool.inwards.rules]\nextend-select = ["INW021"]\n'
PLACE = "shop/application/place.py"
HIDDEN = dict.fromkeys(
    [
        "shop/domain/_rates.py",
        "shop/domain/__about__.py",
        "shop/domain/_impl/__init__.py",
        "shop/domain/_impl/tax.py",
        "shop/domain/_impl/_deep.py",
        "shop/_shared.py",
        "_vendor/__init__.py",
    ],
    "",
)
CASES = {
    "module": (PLACE, "import shop.domain._rates", [1]),
    "from its package": (PLACE, "from ..domain import order, _rates", [1]),
    "below a private package": (PLACE, "from shop.domain._impl.tax import rate", [1]),
    "type-only": (PLACE, "if TYPE_CHECKING:\n    import shop.domain._rates", [2]),
    "dynamic": (PLACE, "import importlib\nimportlib.import_module('shop.domain._rates')", [2]),
    "the innermost segment counts": ("shop/domain/order.py", "from ._impl import _deep", [1]),
    "inside the parent": ("shop/domain/order.py", "from ._impl import tax", []),
    "the parent is the top": (PLACE, "import shop._shared", []),
    "a private name": (PLACE, "from shop.domain.order import _cache", []),
    "a dunder": (PLACE, "import shop.domain.__about__", []),
    "a top package": (PLACE, "import _vendor, _thread", []),
    "a library": (PLACE, "import numpy._core", []),
    "a test": ("tests/test_rates.py", "import shop.domain._rates", []),
}


@pytest.mark.parametrize(("path", "source", "lines"), CASES.values(), ids=list(CASES))
def test_private_imports(check_shop, path, source, lines):
    found = check_shop(HIDDEN | {path: source}, ON, "INW021")
    assert found == [f"INW021 {path}:{line}" for line in lines]


def test_it_is_off_by_default_and_tests_are_checked_on_request(check_shop):
    files = HIDDEN | {"tests/test_rates.py": "import shop.domain._rates"}
    assert check_shop(files | {PLACE: "import shop.domain._rates"}, "", "INW021") == []
    assert len(check_shop(files, ON + "private-module.check-tests = true\n", "INW021")) == 2


@pytest.mark.parametrize(("public", "code"), [("order", "INW003"), ("_rates", "INW021")])
def test_inw003_speaks_first(check_shop, public, code):
    context = f'name = "d"\nmodules = ["shop.domain"]\npublic = ["shop.domain.{public}"]\n'
    config = f"{ON}[[tool.inwards.contexts]]\n{context}"
    found = check_shop(HIDDEN | {PLACE: "import shop.domain._rates"}, config)
    assert [line for line in found if PLACE in line] == [f"{code} {PLACE}:1"]
