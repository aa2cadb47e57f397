"""What rests on one file's text is worked out once, however many moves are tried."""

from inwards_engine import Project
from inwards_engine.move import load_steps

SOURCE = """\
import shop.domain.order


class Cart:
    kind = shop.domain.order.Order

    def fill(self, item=shop.domain.order.Order):
        return shop.domain.order.Order()
"""


def test_a_file_is_searched_once_and_not_in_its_methods(shop, monkeypatch):
    def search(words, within):
        searched.append(within.text)
        return real(words, within)

    def read_lines():
        steps = project.model().shared(load_steps.LoadSteps).all("shop.domain.cart")
        return [step.line for step in steps if step.name == "Order"]

    searched, real = [], load_steps.unquoted_variables
    monkeypatch.setattr(load_steps, "unquoted_variables", search)
    shop.write({"shop/domain/cart.py": SOURCE})
    project = Project(shop.root / "pyproject.toml")
    assert read_lines() == [5, 7]
    assert not any("return" in text for text in searched)
    searched.clear()
    assert (read_lines(), searched) == ([5, 7], [])
