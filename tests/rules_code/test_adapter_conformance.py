from tests.rules_code.marks import assert_marks, table

MAIL = "shop/infrastructure/adapters/mail.py"
OPTIONS = "[tool.inwards.rules.adapter-conformance]\n"

ROWS = {
    "both forms": """
        import typing
        from shop.application.ports import Mailer
        class Smtp: ...
        class Ses[T]: ...
        class Log: ...
        if typing.TYPE_CHECKING:
            _: Mailer = Smtp("host")
            _: "type[Mailer]" = Ses[int]
            _log: typing.Type[Mailer] = Log
    """,
    "no line": """
        class Smtp(Mailer): ...  # !
        class Ses: ...  # !
        default: Mailer = Ses()
        if TYPE_CHECKING:
            _ = Smtp()
    """,
    "a line that runs": """
        class Smtp: ...
        class Ses: ...
        _: Mailer = Smtp()  # !
        if TYPE_CHECKING:
            pass
        else:
            _: Mailer = Ses()  # !
    """,
    "annotations that prove nothing": """
        from typing import TYPE_CHECKING, Any as Whatever
        class A: ...
        class B: ...
        class C: ...
        class D: ...
        if TYPE_CHECKING:
            _: Whatever = A()  # !
            _: type[object] = B  # !
            _: type = C  # !
            _: D = D()  # !
    """,
    "exempt classes": """
        import abc, dataclasses, typing
        class _Helper: ...
        class Base(abc.ABC): ...
        class Client(typing.Protocol): ...
        class Bounced(OSError): ...
        @dataclasses.dataclass
        class Settings: ...
        def make():
            class Local: ...
    """,
    "ports": {
        "options": OPTIONS + 'ports = ["shop.application.ports"]',
        "shop/application/ports.py": "class Mailer: ...\n",
        "shop/application/__init__.py": "from .ports import Mailer\n",
        MAIL: """
            from collections.abc import Sized
            from shop.application import Mailer
            class A: ...
            class B: ...
            if TYPE_CHECKING:
                _: Mailer = A()
                _: Sized = B()  # !
        """,
    },
    "only adapter modules, and no stub": {MAIL + "i": "class A: ...\n"},
    "modules and allow-lists": {
        "options": OPTIONS + 'modules = ["shop.infrastructure.db"]\nextend-allow-bases = ["a.Row"]',
        "shop/infrastructure/db.py": "import a\nclass Db: ...  # !\nclass Line(a.Row): ...\n",
        MAIL: "class Smtp: ...\n",
    },
}


@table(ROWS)
def test_rows(check_shop, row):
    assert_marks(check_shop, "INW020", row, MAIL)
