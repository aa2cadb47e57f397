"""Commands take plain values without pydantic, and typer still judges the others."""

import pytest

from tests.check.driving import inwards
from tests.shop import LIST_IMPORTS, imported_modules


@pytest.mark.parametrize(
    "arguments",
    [
        ["where", "order", "repository", "--import", "sqlalchemy", "--config", "pyproject.toml"],
        ["baseline", "--config", "pyproject.toml"],
        ["rule", "INW001"],
    ],
)
def test_text_needs_no_pydantic(shop, arguments):
    done = shop.run(*arguments, env=LIST_IMPORTS)
    assert done.returncode == 0
    assert imported_modules(done) & {"typer", "pydantic"} == {"typer"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["why", "a", "b", "--limit", "-1"], "--limit"), (["why"], "Missing argument")],
)
def test_bad_values_are_still_refused(shop, arguments, said):
    done = inwards(shop, *arguments)
    assert done.code == 2
    assert said in done.err
