"""One table of moves, on which the baseline, `--since` and the Stop gate must agree."""

import pytest

from tests.check.driving import BODY, ORDER, OUTWARD, found, inwards
from tests.session.agent import opened
from tests.shop import TABLE

DB, SALE = "shop/infrastructure/db.py", "shop/domain/sale.py"
CORE, PACKAGE = "shop/infrastructure/db/core.py", "shop/infrastructure/db/__init__.py"
CLASS = "class Db:\n    def query(self): ...\n"
FROM_DB = "from shop.infrastructure.db import Db\n"
CYCLES = {"pyproject.toml": TABLE + 'cycles = ["modules"]\n'}
CHAIN = {
    "pyproject.toml": TABLE
    + '[[tool.inwards.contracts]]\nname = "c"\ntype = "forbidden"\nindirect = true\n'
    + 'modules = ["shop.domain.order"]\ntargets = ["shop.domain.tax"]\n',
    ORDER: "import shop.domain.glue\n",
    "shop/domain/glue.py": "import shop.domain.tax\n" + BODY,
    "shop/domain/tax.py": "",
}
PAIR = {"__init__.py": "", "a.py": "from . import b\n", "b.py": "from . import a\n"}


def inside(folder, files):
    return {f"shop/domain/{folder}/{name}": text for name, text in files.items()}


# The files at first, what is written then, and the findings that are new.
MOVES = {
    "a file is renamed": ({ORDER: OUTWARD + BODY}, {ORDER: None, SALE: OUTWARD + BODY}, []),
    "and edited": (
        {ORDER: OUTWARD + BODY},
        {ORDER: None, SALE: OUTWARD + BODY + "import redis\n"},
        [f"INW005 {SALE}"],
    ),
    "and gains a copy": (
        {ORDER: OUTWARD + BODY},
        {ORDER: None, SALE: OUTWARD * 2 + BODY},
        [f"INW001 {SALE}"],
    ),
    "with other line ends": (
        {ORDER: OUTWARD + BODY},
        {ORDER: None, SALE: (OUTWARD + BODY).replace("\n", "\r\n").encode()},
        [],
    ),
    "a copy": ({ORDER: OUTWARD + BODY}, {SALE: OUTWARD + BODY}, [f"INW001 {SALE}"]),
    "an unrelated file": (
        {ORDER: OUTWARD + BODY},
        {ORDER: None, SALE: OUTWARD + CLASS},
        [f"INW001 {SALE}"],
    ),
    "the target is renamed": (
        {ORDER: FROM_DB, DB: CLASS},
        {DB: None, "shop/infrastructure/sql.py": CLASS, ORDER: FROM_DB.replace("db", "sql")},
        [],
    ),
    "the target becomes a package that passes its names on": (
        {ORDER: FROM_DB, DB: CLASS},
        {DB: None, CORE: CLASS, PACKAGE: "from .core import Db\n"},
        [],
    ),
    "and one of two imports follows": (
        {ORDER: FROM_DB * 2, DB: CLASS},
        {DB: None, CORE: CLASS, PACKAGE: "from .core import Db\n"}
        | {ORDER: FROM_DB + FROM_DB.replace("db", "db.core")},
        [],
    ),
    "a member of a cycle becomes such a package": (
        CYCLES | {ORDER: "import shop.domain.sale\n", SALE: "import shop.domain.order\n" + BODY},
        {SALE: None}
        | inside("sale", {"core.py": "import shop.domain.order\n" + BODY})
        | inside("sale", {"__init__.py": "from .core import *\n"}),
        [],
    ),
    "a package moves with its cycle": (
        CYCLES | inside("tax", PAIR),
        inside("tax", dict.fromkeys(PAIR)) | inside("duty", PAIR),
        [],
    ),
    "the middle of a chain is renamed": (
        CHAIN,
        {"shop/domain/glue.py": None, SALE: CHAIN["shop/domain/glue.py"]}
        | {ORDER: "import shop.domain.sale\n"},
        [],
    ),
    "into a stricter layer": (
        {"shop/infrastructure/cache.py": "import redis\n" + BODY},
        {"shop/infrastructure/cache.py": None, SALE: "import redis\n" + BODY},
        [f"INW005 {SALE}"],
    ),
}


def files_found(shop, *arguments):
    return [finding.partition(":")[0] for finding in found(shop, *arguments)]


def by_baseline(shop, change):
    inwards(shop, "baseline")
    shop.commit()
    shop.write(change)
    inwards(shop, "baseline")
    return files_found(shop)


def by_since(shop, change):
    shop.commit()
    shop.write(change)
    return files_found(shop, "--since", "HEAD")


def by_gate(shop, change):
    agent = opened(shop)
    agent.script(change)
    return agent.stop().found


@pytest.mark.parametrize("judge", [by_baseline, by_since, by_gate])
@pytest.mark.parametrize(("files", "change", "new"), MOVES.values(), ids=list(MOVES))
def test_every_source_of_a_snapshot_follows_a_move_alike(shop, judge, files, change, new):
    shop.write(files)
    assert judge(shop, change) == new


@pytest.mark.parametrize(("mover", "new"), [("git mv", []), ("mv", [f"INW001 {SALE}"])])
def test_only_gits_index_tells_of_a_move_after_which_little_is_left(shop, mover, new):
    shop.write({ORDER: OUTWARD + BODY})
    shop.commit()
    agent = opened(shop)
    agent.script(command=f"{mover} {ORDER} {SALE} && printf '{OUTWARD}{CLASS}' > {SALE}")
    assert agent.stop().found == files_found(shop, "--since", "HEAD") == new
