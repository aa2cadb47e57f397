import re

import pytest

from inwards_engine import Project
from inwards_engine.syntax.modules import Module

USER = "shop/domain/pricing.py"
DB = "shop/infrastructure/db.py"
PORTS = "shop/domain/ports.py"
TAKES_DB = "from shop.infrastructure.db import Db\n"
SQL = "import sqlalchemy\nclass Db{}:\n    def add(self): sqlalchemy.x\n    def get(self): ...\n"
METHODS = "    def add(self): ...\n    def get(self): ...\n"
PROTOCOL = f"from typing import Protocol\nclass Orders(Protocol):\n{METHODS}"
ABC = "import abc\nclass Orders(abc.ABC):\n    @abc.abstractmethod\n    def add(self): ...\n"
EXTENDING = "from shop.domain.ports import Orders\n" + SQL.format("(Orders)")
THE_PORT = "from shop.domain.ports import Orders"
MOVE = "can move inward"
OUTER_LAYERS = """\
[tool.inwards]
layers = [
  { name = "domain", modules = ["shop.domain"] },
  { name = "infrastructure", modules = ["shop.infrastructure"] },
  { name = "edge", modules = ["shop.api", "shop.startup"] },
  { name = "tests", modules = ["tests"] },
]
"""
EDGE = {"pyproject.toml": OUTER_LAYERS, "shop/api.py": "", "shop/startup/__init__.py": ""}
EDGE |= {"tests/main.py": TAKES_DB}

# The files, what the steps must hold, and what they must not.
CASES = {
    "extends a Protocol": ({PORTS: PROTOCOL, DB: EXTENDING}, THE_PORT, "Protocol"),
    "extends an ABC": ({PORTS: ABC, DB: EXTENDING}, THE_PORT, "Protocol"),
    "fits a Protocol": ({PORTS: PROTOCOL}, THE_PORT, "Protocol"),
    "fits a Protocol elsewhere": (
        {"shop/domain/order.py": PROTOCOL},
        "from shop.domain.order import Orders",
        "Protocol",
    ),
    "lacks a method": ({PORTS: PROTOCOL + "    def drop(self): ...\n"}, "Protocol", THE_PORT),
    "port out of reach": (
        {"shop/application/ports.py": PROTOCOL, DB: EXTENDING.replace("domain", "application")},
        "Protocol in shop.domain.ports",
        "Orders",
    ),
    "extends a plain class": (
        {DB: "from shop.domain.order import Order\n" + SQL.format("(Order)")},
        "Protocol",
        "implements",
    ),
    "adapter behind a re-export": (
        {
            PORTS: ABC,
            DB: "from .sql import Db\n",
            "shop/infrastructure/sql.py": EXTENDING,
        },
        THE_PORT,
        "Protocol",
    ),
    "inner name behind a re-export": (
        {DB: "from shop.domain.order import Order as Db\n"},
        "`from shop.domain.order import Order as Db`",
        "Protocol",
    ),
    "importer re-exports": (
        {USER: "", "shop/domain/__init__.py": TAKES_DB + '__all__ = ["Db"]\n'},
        "only re-exports",
        "Protocol",
    ),
    "package uses it": (
        {USER: "", "shop/domain/__init__.py": TAKES_DB + "db = Db()\n"},
        "Protocol",
        "re-exports",
    ),
    "migration": ({USER: "", "shop/domain/migrations/0001.py": TAKES_DB}, "exclude", "Protocol"),
    "library in a migration": (
        {USER: "", "shop/domain/migrations/0001.py": "import sqlalchemy\n"},
        "exclude",
        "Protocol",
    ),
    "importer is settings": ({USER: "", "shop/domain/settings.py": TAKES_DB}, "values", "Protocol"),
    "imports settings": (
        {
            USER: "from shop.infrastructure.settings import url\n",
            "shop/infrastructure/settings.py": "import redis\nurl = redis.URL\n",
        },
        "values",
        "Protocol",
    ),
    "imports a version": (
        {
            USER: "from shop.infrastructure.db import __version__\n",
            DB: "import redis\n__version__ = redis.v\n",
        },
        "as for a version",
        "Protocol",
    ),
    "plain module": ({DB: "import decimal\nclass Db: ...\n"}, MOVE, "move the code"),
    "plain name": ({DB: "import redis\nclass Db: ...\ndef f(): redis.x\n"}, MOVE, "move the code"),
    "needs a driver": ({}, "Protocol", MOVE),
    "needs it through a helper": (
        {DB: "import redis\ndef f(): redis.x\nclass Db:\n    x = f()\n"},
        "Protocol",
        MOVE,
    ),
    "needs it in a decorator": ({DB: "import redis\n@redis.x\nclass Db: ...\n"}, "Protocol", MOVE),
    "needs it in a quoted annotation": (
        {DB: "from redis import Redis\nclass Db:\n    x: 'Redis'\n"},
        "Protocol",
        MOVE,
    ),
    "needs it in a method": (
        {DB: "class Db:\n    def f(self):\n        import shop.application\n"},
        "Protocol",
        MOVE,
    ),
    "root by name": (
        EDGE | {"shop/startup/container.py": TAKES_DB},
        "have shop.startup.container pass",
        "tests",
    ),
    "root by what it builds": (
        EDGE | {"shop/startup/run.py": TAKES_DB},
        "have shop.startup.run pass",
        "shop.api",
    ),
    "root in no layer": ({"main.py": TAKES_DB}, "have main pass", "caller"),
    "no root": (EDGE, "have the caller pass", "tests"),
    "library": (EDGE | {USER: "import redis\n"}, "implement it in shop.infrastructure", "tests"),
}


def advice(project):
    (found,) = [f for f in project.check().findings if f.code in ("INW001", "INW005", "INW003")]
    return " ".join([found.fix, *found.steps])


@pytest.mark.parametrize(("files", "said", "unsaid"), CASES.values(), ids=list(CASES))
def test_advice_fits_the_code(shop, files, said, unsaid):
    shop.write({USER: TAKES_DB, DB: SQL.format("")} | files)
    text = advice(Project(shop.root / "pyproject.toml", cache=False))
    assert said in text
    assert unsaid not in text


def test_advice_follows_the_files_that_it_rests_on(shop):
    shop.write({USER: TAKES_DB, DB: SQL.format(""), PORTS: PROTOCOL})
    project = Project(shop.root / "pyproject.toml", cache=False)
    assert THE_PORT in advice(project)
    shop.write({PORTS: PROTOCOL + "    def drop(self): ...\n"})
    assert THE_PORT not in advice(project)
    shop.write({DB: "class Db: ...\n"})
    assert MOVE in advice(project)


@pytest.mark.parametrize("source", [TAKES_DB, "from shop.infrastructure import db\n"])
@pytest.mark.parametrize("rest", ["", "import shop.application\n"])
def test_the_advised_move_removes_the_finding(shop, source, rest):
    shop.write({USER: source, DB: f"{rest}class Db: ...\n"})
    commands = re.findall(r"`inwards (move .*?)`", shop.run("check").stdout)
    assert len(commands) == (source == TAKES_DB or not rest)
    for command in commands:
        assert shop.run(*command.replace("NAME", "Db").split()).returncode == 0
        assert shop.run("check").returncode == 0


PUBLIC = """
[[tool.inwards.contexts]]
name = "orders"
modules = ["shop.domain.order", "shop.domain.api"]
public = ["shop.domain.api"]
"""


@pytest.mark.parametrize("code", ["INW001", "INW003"])
def test_a_warm_check_parses_nothing(shop, monkeypatch, code):
    shop.write({USER: TAKES_DB, DB: EXTENDING, PORTS: ABC})
    if code == "INW003":
        shop.configure(PUBLIC)
        shop.write(dict.fromkeys([USER, "shop/domain/api.py"], "from .order import Order\n"))
    monkeypatch.setattr("inwards_engine.base.files._FINE_TICK_NS", 0)
    project = Project(shop.root / "pyproject.toml", cache=False)
    cold = advice(project)
    assert "`from shop.domain." in cold
    monkeypatch.setattr(Module, "of", None)
    assert advice(project) == cold
