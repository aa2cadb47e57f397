import sqlite3

from shop.domain.order import Order

DATABASE = "shop.db"


class SqlOrders:
    def add(self, order: Order) -> None:
        with sqlite3.connect(DATABASE) as connection:
            connection.execute("insert into orders values (?, ?)", [order.sku, order.quantity])
