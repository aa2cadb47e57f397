from shop.domain.order import Order
from shop.domain.ports import Orders


def place_order(orders: Orders, sku: str, quantity: int) -> None:
    orders.add(Order(sku, quantity))
