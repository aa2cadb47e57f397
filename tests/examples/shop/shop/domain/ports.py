from typing import Protocol

from shop.domain.order import Order


class Orders(Protocol):
    def add(self, order: Order) -> None: ...
