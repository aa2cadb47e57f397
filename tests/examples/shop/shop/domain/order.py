from dataclasses import dataclass


@dataclass(frozen=True)
class Order:
    sku: str
    quantity: int
