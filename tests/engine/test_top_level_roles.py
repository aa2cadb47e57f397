"""A layer's entry that starts with `*`, for apps that are top-level packages."""

import pytest

from inwards_engine import ConfigError, Project
from tests.shop import write

TABLE = """[tool.inwards]
ignore = ["tools"]
layers = [
  { name = "apps", modules = ["carts", "orders", "orders.urls"], deny-libraries = [] },
  { name = "views", modules = ["*.views", "*.urls"] },
]
"""
FILES = ["carts/views.py", "carts/urls.py", "orders/views.py", "orders/urls.py", "tools/views.py"]
CASES = {
    "its own app": ("import carts.views", ["INW001"]),
    "another app": ("from orders import views", ["INW001"]),
    "an entry that names the app wins": ("import orders.urls", []),
    "a library": ("import django.views\nfrom django import urls", []),
    "a package that no layer lists": ("import tools.views", ["INW006"]),
}


@pytest.mark.parametrize(("source", "codes"), CASES.values(), ids=list(CASES))
def test_the_star_is_each_listed_package(tmp_path, source, codes):
    files = dict.fromkeys([*FILES, "tools/__init__.py"], "")
    write(tmp_path, files | {"pyproject.toml": TABLE, "carts/models.py": source})
    assert [found.code for found in Project(tmp_path / "pyproject.toml").check().findings] == codes


def test_one_package_is_to_be_named(tmp_path):
    write(tmp_path, {"pyproject.toml": TABLE.replace('"carts", ', "")})
    with pytest.raises(ConfigError, match="must start with a package name"):
        Project(tmp_path / "pyproject.toml").check()
