import gc

import pytest

from inwards_engine import Project
from inwards_engine.rules.code.blocking import text_filter
from inwards_engine.rules.code.blocking.clients import Clients
from inwards_engine.rules.code.blocking.receivers import Receivers
from inwards_engine.syntax import modules
from inwards_engine.syntax.nodes import Node
from tests.rules_code.marks import assert_marks, table

API = "shop/infrastructure/api.py"
DB = "shop/infrastructure/db.py"
OPTIONS = "[tool.inwards.rules.async-blocking]\n"

ROWS = {
    "session methods": """
        from sqlalchemy.orm import Session
        async def f(db: Session):
            db.add(1)
            db.bulk_save_objects([])  # !
            await db.commit()  # !
            db.execute(db.scalar(1)).scalars().all()  # !!
            return [db.get(n) for n in (1, 2)]  # !
    """,
    "annotations": """
        import typing as t
        import sqlmodel
        type Db = t.Annotated[sqlmodel.Session, 1]
        async def f(a: Db, b: t.Optional[Db], c: "sqlmodel.Session | None", d: list[Db]):
            a.exec(1)  # !
            b.exec(1)  # !
            c.exec(1)  # !
            d.get(1)
    """,
    "engines": """
        import sqlalchemy as sa
        engine = sa.create_engine("x")
        async def f(conn: sa.Connection):
            engine.execution_options()
            engine.connect()  # !
            conn.execute(1)  # !
            sa.create_engine("x")
    """,
    "redis": """
        import redis
        from redis import Redis, asyncio as aio
        a = redis.from_url("x")
        b = Redis.from_url("x")
        c: Redis = make()
        d = aio.Redis()
        async def f():
            a.get(1)  # !
            b.get(1)  # !
            c.get(1)  # !
            a.pipeline()
            await d.get(1)
            Redis().ping()  # !
    """,
    "boto3": """
        async def f():
            import boto3
            s3 = boto3.resource("s3")
            s3.Bucket("b")
            s3.get_paginator("x")
            s3.create_bucket()  # !
    """,
    "drivers": """
        import mysql.connector
        from psycopg import AsyncConnection, connect
        async def f():
            with connect("x") as conn:  # !
                conn.cursor().execute(1)  # !
            mysql.connector.connect()  # !
            await AsyncConnection.connect("x")
    """,
    "inner scopes": """
        from redis import Redis
        cache = Redis()
        def outer(other: Redis):
            cache.get(1)
            async def inner():
                other.get(1)  # !
                def job():
                    cache.get(1)
                class Local:
                    value = cache.get(1)
                return lambda: cache.get(1)
    """,
    "hidden by a local": """
        from redis import Redis
        cache = Redis()
        async def f(caches):
            for cache in caches:
                cache.get(1)
        async def g():
            cache = {}
            cache.get(1)
    """,
    "rebound": """
        from sqlalchemy.ext.asyncio import AsyncSession
        from sqlalchemy.orm import Session
        async def f(db: Session, either: Session | AsyncSession):
            db.commit()  # !
            db = AsyncSession()
            await db.commit()
            await either.commit()
        async def g(db=None):
            db = db or Session()
            same = db
            same.commit()  # !
    """,
    "set at start-up": """
        import redis
        cache = None
        def start():
            global cache
            cache = redis.Redis()
        async def f():
            cache.get(1)  # !
    """,
    "a project class of the same name": {
        DB: "class Session: ...\n",
        API: "from .db import Session\nasync def f(db: Session):\n    db.commit()\n",
    },
    "imported aliases, clients and factories": {
        DB: """
            from typing import Annotated
            import redis
            from sqlalchemy.ext.asyncio import AsyncSession
            from sqlalchemy.orm import Session, sessionmaker
            SessionDep = Annotated[
                Session, 1
            ]
            try:
                cache = redis.Redis()
            finally:
                pass
            Local = sessionmaker()
            Remote = sessionmaker(class_=AsyncSession)
        """,
        "shop/infrastructure/__init__.py": "from .db import *\n",
        API: """
            from shop.infrastructure import SessionDep
            async def f(session: SessionDep):
                session.commit()  # !
        """,
        "shop/infrastructure/jobs.py": """
            from . import db
            async def f():
                db.cache.get(1)  # !
                with db.Local() as a, db.Local.begin() as b:
                    a.commit()  # !
                    b.commit()  # !
                async with db.Remote() as c:
                    await c.commit()
        """,
    },
    "attributes of self": """
        from redis import Redis
        from sqlalchemy.orm import Session
        class Store:
            cache: Redis
            def __init__(self, db: Session, rows: dict):
                self.db = db
                self.rows = rows
            async def f(self):
                self.db.commit()  # !
                self.cache.get(1)  # !
                self.rows.get(1)
        class Other:
            async def f(self):
                await self.db.commit()
    """,
    "subclasses": {
        DB: """
            import redis
            from sqlalchemy.ext.asyncio import AsyncSession
            from sqlalchemy.orm import Session, sessionmaker
            class Cache(redis.Redis):
                def key(self, name):
                    return f"shop:{name}"
                def get(self, name):
                    return super().get(self.key(name))
                async def later(self): ...
            class Deeper(Cache): ...
            class Routing(Session): ...
            class Remote(AsyncSession): ...
            Local = sessionmaker(class_=Routing)
            Far = sessionmaker(class_=Remote)
        """,
        API: """
            from .db import Deeper, Far, Local, Remote
            async def f(cache: Deeper, remote: Remote):
                cache.set(1)  # !
                cache.get(1)  # !
                cache.key(1)
                await cache.later()
                Deeper.from_url("x").ping()  # !
                Local().commit()  # !
                await Far().commit()
                await remote.commit()
        """,
    },
    "returned clients": {
        DB: """
            from collections.abc import Iterator
            from contextlib import contextmanager
            from functools import lru_cache
            import boto3, redis
            from sqlalchemy.orm import Session
            @lru_cache
            def typed() -> redis.Redis: ...
            def untyped():
                client = typed()
                return client
            async def later() -> "redis.Redis":
                ...
            def remote():
                return redis.asyncio.Redis()
            def rows() -> list[redis.Redis]: ...
            @task
            def wrapped() -> redis.Redis: ...
            @contextmanager
            def scope() -> Iterator[Session]:
                yield make()
            def session():
                with Session() as db:
                    yield db
            def s3():
                return boto3.Session().client("s3")
        """,
        API: """
            from fastapi import Depends
            from . import db
            async def f(given=Depends(db.session)):
                db.typed().get(1)  # !
                db.untyped().get(1)  # !
                (await db.later()).get(1)  # !
                db.later().close()
                await db.remote().get(1)
                db.rows().pop()
                db.wrapped().get(1)
                with db.scope() as session:
                    session.commit()  # !
                next(db.session()).commit()  # !
                db.session().close()
                given.commit()  # !
                db.s3().list_buckets()  # !
        """,
    },
    "attributes of a base class or another object": {
        DB: """
            import redis
            from sqlalchemy.orm import Session, sessionmaker
            class Base:
                def __init__(self, db: Session, make: sessionmaker[Session], any: sessionmaker):
                    self.session = db
                    self.make = make
                    self.any = any
                @property
                def cache(self):
                    return redis.Redis()
                def __enter__(self):
                    return self
        """,
        API: """
            from .db import Base
            class Store(Base):
                async def f(self, other: Base):
                    self.session.commit()  # !
                    self.cache.get(1)  # !
                    self.make().commit()  # !
                    await self.any().commit()
                    with other as entered:
                        entered.session.commit()  # !
        """,
    },
    "methods and inner functions are helpers": {
        DB: """
            from sqlalchemy.orm import Session
            class Orders:
                db: Session
                def save(self):
                    self.db.commit()
                def save_to(self, db):
                    db.commit()
                def add(self):
                    self.db.add(1)
        """,
        API: """
            import asyncio
            from .db import Orders
            async def f(orders: Orders, unknown):
                orders.save()  # !
                Orders().save()  # !
                orders.save_to(orders.db)  # !
                orders.save_to(unknown)
                orders.add()
                unknown.save()
                await asyncio.to_thread(orders.save)
                def job():
                    orders.db.commit()
                job()  # !
                await asyncio.to_thread(job)
        """,
    },
    "one hop": """
        from sqlalchemy.orm import Session
        def save(row, db):
            db.commit()
        def typed(db: Session):
            db.commit()
        def far(db):
            save(1, db)
        def rows(db):
            yield db.query(1)
        @cached
        def wrapped(db):
            db.commit()
        async def f(db: Session, other):
            save(1, db)  # !
            save(db=db, row=1)  # !
            typed(other)  # !
            save(db, other)
            far(db)
            rows(db)
            wrapped(db)
            await typed(db)
    """,
    "a helper that needs no argument": {
        DB: "import sqlite3\n\n\ndef count():\n    return sqlite3.connect('x')\n",
        API: "from .db import count as n\nasync def f():\n    n().close()  # !\n",
    },
    "a helper with a string at the margin": {
        DB: "import sqlite3\ndef count():\n    q = '''\nSELECT 1\n'''\n    sqlite3.connect(q)\n",
        API: "from .db import count\nasync def f():\n    count()  # !\n",
    },
    "a helper below a docstring": {
        DB: '"""\nOf the database.\n"""\nimport sqlite3\ndef count():\n    sqlite3.connect(q)\n',
        API: "from .db import count\nasync def f():\n    count()  # !\n",
    },
    "a client that hides its own module": {
        "shop/infrastructure/__init__.py": "from .cache import cache\n",
        "shop/infrastructure/cache.py": "import redis\nspare = cache = redis.Redis()\n",
        API: "from . import cache\nasync def f():\n    cache.get(1)  # !\n",
    },
    "a client that a function makes global": {
        DB: "import redis\ndef start():\n    global cache\n    cache = redis.Redis()\n",
        API: "from . import db\nasync def f():\n    db.cache.get(1)  # !\n",
    },
    "follow-modules": {
        "options": OPTIONS + "follow-modules = []",
        DB: "import sqlite3\ndef count():\n    sqlite3.connect('x')\n",
        API: """
            import sqlite3
            from .db import count
            def own():
                sqlite3.connect("x")
            async def f():
                count()
                own()  # !
        """,
    },
    "patterns for project code and built-ins": {
        "options": OPTIONS
        + 'extend-blocking-types = ["shop.*.Db"]\nextend-blocking-calls = ["open", "*.render"]',
        API: """
            from .db import Db
            async def f(db: Db):
                db.anything()  # !
        """,
        "shop/infrastructure/a.py": "async def f():\n    open('x')  # !\n",
        "shop/infrastructure/b.py": "def render(): ...\nasync def f():\n    render()  # !\n",
    },
    "check-tests": {
        "options": OPTIONS + "check-tests = true",
        "tests/test_a.py": "import sqlite3\nasync def f():\n    sqlite3.connect('x')  # !\n",
    },
    "long chains and circles": "import redis\na = b\nb = a\nr = redis.Redis()\n"
    + "".join(f"n{n + 1} = n{n}\n" for n in range(1500))
    + "async def f():\n    a.get()\n    n1500.get()\n    r"
    + ".get()" * 1500
    + "  # !\n",
}


@pytest.fixture(autouse=True)
def filter_from_the_first_file(monkeypatch):
    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 0)


@table(ROWS)
def test_rows(check_shop, row):
    assert_marks(check_shop, "INW013", row, API)


@table(ROWS)
def test_rows_with_no_filter_and_files_cut_into_parts(check_shop, monkeypatch, row):
    monkeypatch.setattr(text_filter, "_UNFILTERED_FILES", 99)
    monkeypatch.setattr(modules, "_LONG", 1)
    monkeypatch.setattr(modules, "_kept", {})
    assert_marks(check_shop, "INW013", row, API)


# What `db` holds besides a client, and a blocking call in a file that names none.
FAR_CLIENTS = {
    "a docstring with a quoted word": (
        'class Store:\n    """Keeps "Rows"."""\n    client: redis.Redis\n',
        "db.Store().client.get(1)",
    ),
    "a class on one line": ("class Store: client = cache\n", "db.Store().client.get(1)"),
    "an attribute of an attribute": (
        "class Inner:\n    client = cache\nclass Outer:\n    inner: Inner\n",
        "db.Outer().inner.client.get(1)",
    ),
    "a method of an attribute": (
        "class Inner:\n    def go(self) -> None:\n        cache.get(1)\n"
        "class Outer:\n    def inner(self) -> 'Inner | None': ...\n",
        "db.Outer().inner().go()",
    ),
    "a method of a result": (
        "class Store:\n    client = cache\ndef store() -> Store: ...\n",
        "db.store().client.get(1)",
    ),
    "an attribute that a typed method sets": (
        "class Store:\n    def open(self) -> None:\n        self.client = cache\n",
        "db.Store().client.get(1)",
    ),
    "a function with a typed inner one": (
        "def make():\n    def key() -> str: ...\n    return cache\n",
        "db.make().get(1)",
    ),
    "a vague type": ("def make() -> object:\n    return cache\n", "db.make().get(1)"),
    "a vague generator": ("def make() -> Rows:\n    yield cache\n", "next(db.make()).get(1)"),
    "a helper of a helper's class": (
        "class Store:\n    client = cache\ndef go(s: Store) -> None:\n    s.client.get(1)\n",
        "db.go(1)",
    ),
    "a line at the margin": ("def go():\n    print(1,\nsep=2)\n    cache.get(1)\n", "db.go()"),
    "a chain over several lines": ("", "(db  # !\n        .cache\n        .get(1))"),
    "a module in brackets": ("", "(db).cache.get(1)"),
    "another name for the module": ("", "same = db; same.cache.get(1)"),
    "another name for the library": ("lib = redis\n", "db.lib.Redis().get(1)"),
    "bound by with": ("with redis.Redis() as held:\n    pass\n", "db.held.get(1)"),
    "bound in a later clause": ("if 0:\n    pass\nelse:\n    held = cache\n", "db.held.get(1)"),
}


@table(FAR_CLIENTS)
def test_the_text_search_finds_every_way_to_a_client(check_shop, row):
    definitions, call = row
    files = {
        DB: f"import redis\ncache = redis.Redis()\n{definitions}",
        API: f"from . import db\nasync def f():\n    {call}{'' if '#' in call else '  # !'}\n",
    }
    assert_marks(check_shop, "INW013", files, API)


def test_a_file_that_leads_to_no_client_is_not_parsed(check_shop, monkeypatch):
    monkeypatch.setattr(modules, "parse_python", None)
    files = {
        DB: """
            import redis
            cache = redis.Redis()
            def size() -> int:
                return cache.dbsize()
            class Store:
                def report(self) -> str:
                    return str(size())
                async def load(self) -> None:
                    cache.get(1)
        """,
        API: "from .db import Store\nasync def f(store: Store):\n    store.report()\n",
        "options": OPTIONS + 'modules = ["shop.infrastructure.api"]',
    }
    assert_marks(check_shop, "INW013", files, API)


@pytest.mark.usefixtures("aged_files")
def test_a_resident_project_follows_the_helper(shop):
    shop.configure('[tool.inwards.rules]\nextend-select = ["INW013"]\n')
    shop.write(
        {DB: "def count(): ...\n", API: "from .db import count\nasync def f():\n    count()"}
    )
    project = Project(shop.root / "pyproject.toml")
    assert project.check().findings == []
    shop.write({DB: "import sqlite3\ndef count():\n    sqlite3.connect('x')\n"})
    [found] = project.check([API]).findings
    assert found.message.endswith('"sqlite3.connect" uses a synchronous database driver.')


@pytest.mark.usefixtures("aged_files")
def test_names_that_lead_to_each_other_are_all_searched_anew_after_a_change(shop):
    """Whichever file's search comes first, the others rest on all that it has read."""
    shop.configure('[tool.inwards.rules]\nextend-select = ["INW013"]\n')
    for own, other in ("ab", "bc", "ca"):
        ring = f"from . import {other}, db\nclass Link:\n    next: '{other}.Link'\n"
        use = f"from .{own} import Link\nasync def f(link: Link):\n"
        use += "".join(f"    link{'.next' * steps}.store.get(1)\n" for steps in range(3))
        end = "    store: db.Db\n" if own == "b" else ""
        shop.write(
            {f"shop/infrastructure/{own}.py": ring + end, f"shop/infrastructure/{own}_use.py": use}
        )
    project = Project(shop.root / "pyproject.toml")
    assert project.check().findings == []
    shop.write({DB: "from redis import Redis as Db\n"})
    assert [found.line for found in project.check().findings] == [4, 3, 5]


def with_shared_settings(count):
    """Many clients, each made from the same many harmless names."""
    names = [f"option{n}" for n in range(count)]
    text = "import redis\n" + "".join(f"{name} = 1\n" for name in names)
    text += f"settings = [{', '.join(names)}]\n"
    text += "".join(f"make{n} = redis.Redis\nc{n} = make{n}(settings)\n" for n in range(count))
    calls = "".join(f"    db.c{n}.get(1)  # !\n" for n in range(count))
    return {DB: text, API: f"from . import db\nasync def f():\n{calls}"}


def with_star_imports(count):
    """A package that star-imports many modules, of which each gives one name."""
    files = {f"shop/infrastructure/m{n}.py": f"def v{n}(): ...\n" for n in range(count)}
    stars = "".join(f"from .m{n} import *\n" for n in range(count))
    imports = "".join(f"from . import v{n}\n" for n in range(count))
    return files | {"shop/infrastructure/__init__.py": stars, API: f"{imports}async def f(): ..."}


def with_one_long_block(count):
    """Generated code binds many names in one statement."""
    block = "".join(f"    v{n} = os.name{n}\n" for n in range(count))
    uses = "".join(f"    db.v{n}\n" for n in range(count))
    return {DB: f"import os\nif os:\n{block}", API: f"from . import db\nasync def f():\n{uses}"}


@pytest.mark.parametrize(
    "files_for", [with_shared_settings, with_star_imports, with_one_long_block]
)
def test_the_text_search_takes_linear_work(check_shop, monkeypatch, files_for):
    asked = []
    leads = Clients.may_lead_to
    monkeypatch.setattr(Clients, "may_lead_to", lambda *given: asked.append(1) or leads(*given))
    assert_marks(check_shop, "INW013", files_for(160), API)
    # A search that finds a client ends early, after a number of steps that varies with hashing.
    assert 0 < len(asked) < 20 * 160


def test_a_helper_is_read_once_for_all_its_calls(check_shop, monkeypatch):
    read = []
    blocking = Receivers.blocking
    monkeypatch.setattr(Receivers, "blocking", lambda *given: read.append(1) or blocking(*given))
    text = "import sqlite3\ndef count():\n    sqlite3.connect('x')\nasync def f():\n"
    assert_marks(check_shop, "INW013", text + "    count()  # !\n" * 50, API)
    assert len(read) == 2


@pytest.mark.parametrize("name", ["subclasses", "returned clients"])
def test_dropping_trees_all_the_time_changes_no_finding(check_shop, monkeypatch, name):
    monkeypatch.setattr(modules, "_MAX_KEPT_BYTES", 1)
    assert_marks(check_shop, "INW013", ROWS[name], API)


def test_a_dropped_tree_is_freed_without_the_collector(check_shop, monkeypatch):
    def nodes_left_by(count):
        text = "from .db import cache\nasync def f():\n    cache.get(1)  # !\n"
        files = {f"shop/infrastructure/m{n}.py": text for n in range(count)}
        files[DB] = "import redis\ncache = redis.Redis()\n"
        gc.collect()
        gc.disable()
        try:
            assert_marks(check_shop, "INW013", files, API)
            return sum(isinstance(one, Node) for one in gc.get_objects())
        finally:
            gc.enable()

    monkeypatch.setattr(modules, "_MAX_KEPT_BYTES", 300)
    few = nodes_left_by(10)
    assert nodes_left_by(100) < few + 90
