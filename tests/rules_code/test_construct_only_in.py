from tests.rules_code.marks import assert_marks, table

JOBS = "shop/infrastructure/jobs.py"
WIRING = "shop/infrastructure/wiring.py"
OPTIONS = """\
[tool.inwards.rules.construct-only-in]
role = ["shop.infrastructure.db"]
allowed-in = ["shop.infrastructure.wiring"]
"""

ROWS = {
    "imports": """
        import shop.infrastructure.db  # !
        from . import db  # !
        from .db import *  # !
        from .db import Db, connect  # !!
        from .db import DbError, StaleWarning
        import shop.infrastructure.dbx
        Db()
        db.Db()
        shop.infrastructure.db.Db()
    """,
    "loaders": "import importlib\nimportlib.import_module('shop.infrastructure.db')  # !\n",
    "type-only, yet built": """
        if TYPE_CHECKING:
            from .db import Db
        def f(db: Db):
            return Db()  # !
    """,
    "type-only, and imported again to be built": """
        if TYPE_CHECKING:
            from .db import Db
        else:
            from .db import Db  # !
        Db()
    """,
    "through a parent package": {
        "shop/infrastructure/__init__.py": "from .db import Db  # !\n",
        JOBS: """
            import shop
            from shop.infrastructure import Db as store
            store()  # !
            shop.infrastructure.db.Db()  # !
            kind = store
        """,
    },
    "class methods and factory functions": {
        "shop/infrastructure/db.py": """
            from contextlib import contextmanager
            from redis import Redis
            class Db:
                @classmethod
                def create(cls):
                    return cls()
                @classmethod
                async def connect(cls) -> "Self": ...
                @staticmethod
                def table() -> str: ...
            class Cache(Redis): ...
            class DbError(Exception): ...
            def make() -> Db: ...
            @contextmanager
            def opened():
                yield Db.create()
            def failure():
                return DbError()
            def quote(text):
                return text
        """,
        WIRING: "from .db import *\nstore = Db()\ndef provide():\n    return Db()\n",
        JOBS: """
            from . import wiring
            from .wiring import Cache, Db, failure, make, opened, provide, quote, store
            async def f():
                Db.create()  # !
                await wiring.Db.connect()  # !
                Cache.from_url("x")  # !
                make()  # !
                with opened() as db:  # !
                    Db.table(), failure(), quote("a"), provide(), store.create()
        """,
    },
    "through a star": {WIRING: "from .db import Db\n", JOBS: "from .wiring import *\nDb()  # !\n"},
    "through a module that is reported itself": {
        "shop/infrastructure/other.py": "from .db import Db  # !\n",
        JOBS: "from .other import Db\nDb()\n",
    },
    "hidden by a parameter": {
        WIRING: "from .db import Db\n",
        JOBS: "from .wiring import Db\ndef f(Db):\n    Db()\n",
    },
    "outside every layer, and in tests": {
        "script.py": "from shop.infrastructure.db import Db\n",
        "shop/infrastructure/test_db.py": "from shop.infrastructure.db import Db\n",
    },
}


@table(ROWS)
def test_rows(check_shop, row):
    assert_marks(check_shop, "INW015", row, JOBS, OPTIONS)


def test_it_speaks_for_an_outward_import_when_the_layer_rule_is_off(check_shop):
    row = "from shop.infrastructure.db import Db  # !\nDb()\n"
    assert_marks(check_shop, "INW015", row, "shop/domain/a.py", 'ignore = ["INW001"]\n' + OPTIONS)


def test_without_a_table_it_does_nothing(check_shop):
    assert_marks(check_shop, "INW015", "from .db import Db\n", JOBS)
