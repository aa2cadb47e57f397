from tests.rules_code.marks import assert_marks, table

PORTS = "shop/application/ports.py"
OPTIONS = "[tool.inwards.rules.ports-abstract]\n"

ROWS = {
    "methods that work": """
        from typing import Protocol
        class Port[T](Protocol):
            def __init__(self):  # !
                self.a = 1
            def a(self):  # !
                return None
            async def b(self):  # !
                yield
            def c(self):  # !
                raise ValueError
            @staticmethod
            def d():  # !
                "Doc."
                log()
    """,
    "methods that do not": """
        import abc
        def helper():
            return 1
        class Port(abc.ABC):
            limit = compute()
            class Options:
                def a(self):
                    return 1
            def a(self):
                "Doc."
                "More."
                ...
                pass
            def b(self):
                raise NotImplementedError
    """,
    "classes that are no interface": """
        from typing import Generic, TypeVar
        from shop.domain.order import Order
        class _Private: ...  # !
        class Box(Generic[TypeVar("T")]): ...  # !
        class Draft(Order): ...  # !
        class PortError: ...  # !
    """,
    "extending a port": """
        from abc import ABC
        class Port(ABC): ...
        class Narrow(Port):
            def a(self): ...
        class Real(Narrow):  # !
            def a(self):
                return 1
            def b(self):
                return 2
    """,
    "records and their children": """
        import attrs
        from pydantic import BaseModel as Model
        class Row(Model): ...
        class Wide(Row):
            def a(self):
                return 1
        @attrs.frozen
        class Point: ...
        class Point3(Point): ...
    """,
    "imported project bases": {
        "shop/domain/base.py": """
            from pydantic import BaseModel
            class Failure(Exception): ...
            class Schema(BaseModel): ...
        """,
        PORTS: """
            from shop.domain.base import Failure, Schema
            class Declined(Failure): ...
            class Receipt(Schema): ...
        """,
    },
    "a base that cannot be read": "class Row(namedtuple('Row', 'a')): ...\n",
    "emptied lists": {
        "options": OPTIONS + "allow-bases = []\nallow-decorators = []",
        PORTS: """
            from dataclasses import dataclass
            class Declined(Exception): ...  # !
            @dataclass
            class Row: ...  # !
        """,
    },
    "only the exact segment": {"shop/application/exports.py": "class A: ...\n"},
}


@table(ROWS)
def test_rows(check_shop, row):
    assert_marks(check_shop, "INW014", row, PORTS)
