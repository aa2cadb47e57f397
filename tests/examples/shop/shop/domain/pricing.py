import sqlite3

from shop.domain.discounts import best_discount
from shop.domain.order import Order
from shop.infrastructure.database import DATABASE


def total(order: Order) -> int:
    query = "select price from products where sku = ?"
    (price,) = sqlite3.connect(DATABASE).execute(query, [order.sku]).fetchone()
    return price * order.quantity - best_discount(order)
