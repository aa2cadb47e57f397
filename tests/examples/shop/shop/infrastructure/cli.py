import sys

from shop.application.place_order import place_order
from shop.infrastructure.database import SqlOrders

if __name__ == "__main__":
    place_order(SqlOrders(), sys.argv[1], int(sys.argv[2]))
