"""A new cycle or chain stands on the import that was added, under `--since` and in the hooks."""

import random

import pytest

from inwards_engine import Project
from inwards_engine.since.unsaved import check_unsaved
from tests.baseline.test_tangles import CYCLES, NO_WAY_TO_Z, contract, domain
from tests.check.driving import found, inwards
from tests.session.agent import opened, places_in
from tests.shop import TABLE

CHAINS = {"pyproject.toml": TABLE + NO_WAY_TO_Z}
TWO_TARGETS = {"pyproject.toml": TABLE + NO_WAY_TO_Z.replace('.z"', '.z", "shop.domain.y"')}
ACYCLIC = {"pyproject.toml": TABLE + contract("acyclic", modules=["shop.domain"])}
CONTEXTS = {
    "pyproject.toml": TABLE
    + 'rules.ignore = ["INW002", "INW003"]\n'
    + "".join(
        f'[[tool.inwards.contexts]]\nname = "{name}"\nmodules = ["shop.domain.{name}"]\n'
        for name in "abc"
    )
}
TANGLE = domain(a="b", b="ac", c="b", o="")
FAILING = {"pyproject.toml": CYCLES["pyproject.toml"].replace('["modules"]', '["failing"]', 1)}
LATE = {
    "shop/domain/a.py": "from . import b\nA = 1\n",
    "shop/domain/b.py": "def f():\n    from .a import A\n",
}
EARLY = {"shop/domain/b.py": "from .a import A\n"}
# The files at first, what is written then, and where the new findings stand.
CHANGES = {
    "a first cycle": (CYCLES | domain(a="b", b="c", c="", o=""), domain(c="oa"), ["c.py:2"]),
    "an import between members": (CYCLES | TANGLE, domain(c="ba"), []),
    "a member pulls a module in": (CYCLES | TANGLE | domain(x="abc"), domain(c="bax"), ["c.py:3"]),
    "and that one is edited too": (
        CYCLES | TANGLE | domain(x="a"),
        domain(x="ao", c="bx"),
        ["c.py:2"],
    ),
    "a new module that imports many": (CYCLES | TANGLE, domain(x="abc", c="bx"), ["c.py:2"]),
    "two join on their own": (
        CYCLES | TANGLE | domain(a="bxy", x="", y=""),
        domain(x="b", y="c"),
        ["x.py:1", "y.py:1"],
    ),
    "one statement with two targets": (
        CYCLES | domain(a="x", b="x", x=""),
        {"shop/domain/x.py": "from . import (\n    a,\n    b,\n)\n"},
        ["x.py:2"],
    ),
    "an import for types comes to run": (
        CYCLES
        | domain(a="b")
        | {"shop/domain/b.py": "import typing\nif typing.TYPE_CHECKING:\n    from . import a\n"},
        domain(b="a"),
        ["b.py:1"],
    ),
    "an import between members comes to fail": (CYCLES | LATE, EARLY, ["b.py:1"]),
    "only failing cycles count": (FAILING | LATE, EARLY, ["b.py:1"]),
    "a failing import was there before": (
        FAILING | LATE | EARLY,
        {"shop/domain/b.py": "import os\nfrom .a import A\n"},
        [],
    ),
    "contexts": (CONTEXTS | domain(a="b", b="c", c=""), domain(c="a"), ["c.py:1"]),
    "siblings": (ACYCLIC | TANGLE, domain(c="ba"), ["c.py:2"]),
    "a chain's first import": (
        CHAINS | domain(p="", q="", m="no", n="z", o="z", z=""),
        domain(p="m"),
        ["p.py:1"],
    ),
    "one in the middle": (
        CHAINS | domain(p="m", q="m", m="n", n="", o="z", x="", z=""),
        domain(n="xo", m="nx"),
        ["n.py:2"],
    ),
    "one that leads to a further target": (
        TWO_TARGETS | domain(p="m", q="n", m="z", n="y", y="", z=""),
        domain(m="zn"),
        ["m.py:2"],
    ),
}


def lines(reply):
    return [f"{path.rpartition('/')[2]}:{line}" for _, path, line in places_in(reply.text)]


def by_since(shop, change):
    shop.commit()
    shop.write(change)
    return [finding.rpartition("/")[2] for finding in found(shop, "--since", "HEAD")]


def by_since_with_a_baseline(shop, change):
    inwards(shop, "baseline")
    return by_since(shop, change)


def by_gate(shop, change):
    agent = opened(shop)
    agent.script(change)
    return lines(agent.stop())


def by_edit(shop, change):
    agent = opened(shop)
    agent.script(change)
    return lines(agent.run("true"))


@pytest.mark.parametrize("judge", [by_since, by_since_with_a_baseline, by_gate, by_edit])
@pytest.mark.parametrize(("files", "change", "new"), CHANGES.values(), ids=list(CHANGES))
def test_the_added_import_is_blamed_once(shop, judge, files, change, new):
    shop.write(files)
    assert judge(shop, change) == new


@pytest.mark.parametrize(
    "table", [CYCLES, TWO_TARGETS, ACYCLIC], ids=["cycles", "chains", "acyclic"]
)
def test_no_other_line_is_ever_blamed(shop, table):
    rng, imports, blamed = random.Random(7), dict.fromkeys("abcdefghpqyz", ""), 0
    shop.write(table | domain(**imports))
    for _ in range(30):
        importer, target = rng.sample(sorted(imports), 2)
        if target not in imports[importer]:
            imports[importer] += target
            new = by_since(shop, domain(**{importer: imports[importer]}))
            assert new in ([], [f"{importer}.py:{len(imports[importer])}"])
            blamed += len(new)
    assert blamed > 3


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (domain(x="oa"), ["x.py:2"]),
        (domain(m="n", n="m"), ["m.py:1"]),
        (domain(b="ac"), ["b.py:1"]),
        (domain(x="o"), []),
    ],
    ids=["closes a cycle", "two new files", "an old tangle is told once", "none"],
)
def test_unsaved_text_is_checked_for_cycles(shop, contents, expected):
    shop.write(CYCLES | TANGLE | domain(a="bx", x=""))
    report = check_unsaved(Project(shop.root / "pyproject.toml"), list(contents), contents)
    assert [f"{found.module[-1]}.py:{found.line}" for found in report.findings] == expected


@pytest.mark.parametrize(("paths", "is_whole"), [(".", True), ("shop", False), (". shop", True)])
def test_paths_that_cover_every_root_are_a_whole_check(shop, paths, is_whole):
    shop.write(CYCLES | TANGLE)
    assert found(shop, *paths.split()) == ["INW004 shop/domain/a.py:1"] * is_whole
