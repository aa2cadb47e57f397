import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, strategies as st

from inwards_engine import ConfigError
from inwards_engine.compare.baseline.entries import read_entries, written
from tests import tools
from tests.check.driving import BODY, ORDER, OUTWARD, found, inwards, move, report
from tests.shop import TABLE, schema

FILE = "inwards-baseline.json"
CYCLES = 'cycles = ["modules"]\n'
TANGLE = {
    "shop/domain/a.py": "from . import b, c\n",
    "shop/domain/b.py": "from . import a\n",
    "shop/domain/c.py": "from . import a\n",
}


def stored(shop):
    return json.loads((shop.root / FILE).read_text("utf-8-sig"))


def entries(shop):
    return [(e["module"], e.get("subject"), e["count"]) for e in stored(shop)["violations"]]


def accept(shop, files):
    shop.write(files)
    assert inwards(shop, "baseline").code == 0


def baseline_of(*rows):
    violations = [{"code": c, "module": m, "message": said, "count": 1} for c, m, said in rows]
    return json.dumps({"schema": "inwards/baseline@1", "violations": violations})


def test_the_first_run_accepts_everything(shop):
    accept(shop, {ORDER: OUTWARD * 2 + "import redis\n"})
    jsonschema.validate(stored(shop), schema("baseline"))
    assert entries(shop) == [
        ("shop.domain.order", "shop.infrastructure.db", 2),
        ("shop.domain.order", "redis", 1),
    ]
    assert report(shop)["summary"]["baselined"] == 3
    assert "up to date" in inwards(shop, "baseline").out


def test_it_shrinks_and_grows_only_when_told(shop):
    accept(shop, {ORDER: OUTWARD * 2})
    shop.write({ORDER: OUTWARD + "import redis\n"})
    done = inwards(shop, "baseline")
    assert (done.code, f"{ORDER}:2:8: INW005" in done.out) == (1, True)
    assert entries(shop) == [("shop.domain.order", "shop.infrastructure.db", 1)]
    assert inwards(shop, "baseline", "--accept-new").code == 0
    assert found(shop) == []


def test_rewording_breaks_nothing_and_the_users_additions_stay(shop):
    accept(shop, {ORDER: OUTWARD + "import redis\n"})
    document = stored(shop) | {"$schema": "x"}
    document["violations"][0] |= {"message": "Other words.", "ticket": "T-1"}
    saved = "\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n")
    shop.write({FILE: saved, ORDER: OUTWARD})
    assert found(shop) == []
    assert "1 fixed" in inwards(shop, "baseline").out
    assert (stored(shop)["$schema"], stored(shop)["violations"][0]["ticket"]) == ("x", "T-1")
    assert (shop.root / FILE).read_bytes().startswith(b"\xef\xbb\xbf{\r\n")


def test_strict_fails_on_a_stale_entry(shop):
    accept(shop, {ORDER: OUTWARD})
    assert inwards(shop, "check", "--strict-baseline").code == 0
    shop.write({ORDER: ""})
    assert inwards(shop, "check").code == 0
    assert "resolved" not in report(shop, ORDER)["summary"]
    done = inwards(shop, "check", "--strict-baseline")
    assert (done.code, "All clear" in done.out) == (1, False)
    assert "INW001 shop.domain.order: shop.infrastructure.db" in done.err


NOT_FIXED = {
    "suppressed": {ORDER: OUTWARD[:-1] + '  # inwards: ignore[INW001] reason="old"\n'},
    "off": {"pyproject.toml": TABLE + 'rules.ignore = ["INW001"]\n'},
    "lowered": {"pyproject.toml": TABLE + 'rules.severity.INW001 = "warning"\n'},
    "out of scope": {
        "pyproject.toml": TABLE + 'rules.layer-dependency.modules = ["shop.application"]\n'
    },
    "unreadable": {ORDER: b"\xff" + OUTWARD.encode()},
}


@pytest.mark.parametrize("files", NOT_FIXED.values(), ids=list(NOT_FIXED))
def test_what_is_only_out_of_sight_keeps_its_entry(shop, files):
    accept(shop, {ORDER: OUTWARD})
    before = entries(shop)
    shop.write(files)
    summary = report(shop)["summary"]
    assert (summary["baselined"], summary["resolved"]) == (0, 0)
    inwards(shop, "baseline")
    assert entries(shop) == before


def test_a_cycle_may_shrink_but_not_grow_back(shop):
    shop.configure(CYCLES)
    accept(shop, TANGLE)
    shop.write({"shop/domain/c.py": ""})
    assert inwards(shop, "check", "--strict-baseline").code == 0
    assert inwards(shop, "baseline").code == 0
    shop.write(TANGLE)
    assert found(shop) == ["INW004 shop/domain/c.py:1"]
    assert inwards(shop, "baseline").code == 1
    shop.write({"shop/domain/c.py": ""})
    assert found(shop) == []


@pytest.mark.parametrize("how", ["unstaged", "staged", "committed", "baseline never committed"])
def test_it_follows_renames(shop, how):
    shop.configure(CYCLES)
    shop.write(
        {ORDER: OUTWARD + "from . import a\n" + BODY, "shop/infrastructure/db.py": "X = 1\n"}
    )
    shop.write({"shop/domain/a.py": "from . import order\n", ".gitignore": FILE * ("never" in how)})
    accept(shop, {})
    shop.commit()
    move(shop, ORDER, "shop/domain/sale.py")
    move(shop, "shop/infrastructure/db.py", "shop/infrastructure/sql.py")
    shop.write({"shop/domain/sale.py": "import shop.infrastructure.sql\nfrom . import a\n" + BODY})
    shop.write({"shop/domain/a.py": "from . import sale\n"})
    if how == "staged":
        shop.git("add", "-A")
    elif how != "unstaged":
        shop.commit()
        shop.commit()
    done = inwards(shop, "baseline")
    assert (done.code, "2 renamed" in done.out) == (0, True), done.out
    assert ("shop.domain.sale", "shop.infrastructure.sql", 1) in entries(shop)
    assert found(shop) == []


def test_a_copy_is_no_rename(shop):
    accept(shop, {ORDER: OUTWARD + BODY})
    shop.commit()
    shop.write({"shop/domain/sale.py": OUTWARD + BODY})
    assert inwards(shop, "baseline").code == 1


BROKEN = {
    "{": "not valid JSON",
    "": "not valid JSON",
    "[" * 100_000: "not valid JSON",
    "[]": "schema",
    '{"schema": "inwards/baseline@2"}': "upgrade",
    '{"schema": "inwards/baseline@1"}': "violations",
    "{\n<<<<<<< HEAD\n=======\n>>>>>>> main\n}": "merge conflict",
    baseline_of(("INW001", 3, "")): "violations[0].module",
    baseline_of(("INW001", "a", "")).replace(": 1}", ": true}"): "violations[0].count",
    baseline_of(("INW001", "a", "")).replace(": 1}", ": 9999999999}"): "limit",
}


@pytest.mark.parametrize(("text", "said"), BROKEN.items(), ids=range(len(BROKEN)))
def test_a_broken_file_is_named_and_replaced_only_on_request(shop, text, said):
    shop.write({ORDER: OUTWARD, FILE: text})
    for command in ("check", "baseline"):
        done = inwards(shop, command)
        assert (done.code, FILE in done.err, said in done.err) == (2, True, True)
    assert (shop.root / FILE).read_text() == text
    assert inwards(shop, "baseline", "--accept-new").code == 0
    assert found(shop) == []


VALUES = st.text(st.characters(exclude_categories=["Cs"]) | st.just("\udcff")) | st.integers(-1, 3)


@given(
    st.fixed_dictionaries(dict.fromkeys(("code", "module", "message", "count"), VALUES))
    | st.fixed_dictionaries(
        {
            "code": st.just("X"),
            "module": VALUES.map(str),
            "message": st.just(""),
            "count": st.just(1),
        }
    )
)
def test_an_entry_reads_back_or_is_refused_as_the_schema_says(entry):
    text = written({}, [entry]).encode().decode()
    if jsonschema.Draft202012Validator(schema("baseline")).is_valid(json.loads(text)):
        assert read_entries(text, FILE) == [entry]
    else:
        with pytest.raises(ConfigError):
            read_entries(text, FILE)


MANY_RULES = {
    "pyproject.toml": TABLE.replace('"shop.application"', '"shop.application", "shop.a", "shop.b"')
    + """\
cycles = ["modules", "contexts"]
contexts = [
  { name = "a", modules = ["shop.a"], depends-on = ["b"] },
  { name = "b", modules = ["shop.b"] },
]
shape = [{ packages = ["shop.a"], require = ["models"], forbid = ["utils"] }]
names = [{ pattern = "*_repo.py", only-in = ["shop.infrastructure"] }]
""",
    ORDER: OUTWARD
    + "from sqlalchemy.orm import Session\n__import__('shop.application')\n__import__(x)\n"
    + "from shop.domain.nope.deep import z\nfrom ....up import y\nimport shop.misc\n"
    + "import os  # inwards: ignore[INW001]\n",
    "shop/misc.py": "",
    "shop/domain/odd.py": "# coding: utf-7\n",
    "shop/a/__init__.py": "",
    "shop/a/utils.py": "from shop.b.inner import q\n",
    "shop/a/my_repo.py": "",
    "shop/b/inner.py": "import shop.a.utils\n",
    **TANGLE,
}
QUOTING = [
    ("INW001", "shop.domain.order", '"domain" "shop.infrastructure.db" "infrastructure"'),
    ("INW005", "shop.domain.order", '"domain" "sqlalchemy.orm.Session" "sqlalchemy" "domain"'),
    ("INW011", "shop.domain.order", '"domain" "shop.application" "application"'),
    ("INW011", "shop.domain.order", '"domain"'),
    ("INW010", "shop.domain.order", '"shop.domain.nope.deep" "shop.domain" "nope"'),
    ("INW010", "shop.domain.order", '`from ....up import y` "shop"'),
    ("INW006", "shop.domain.order", '"domain" "shop.misc"'),
    ("INW009", "shop.domain.order", '`reason="..."`'),
    ("INW000", "shop.domain.odd", '"utf-7"'),
    ("INW003", "shop.a.utils", '"a" "shop.b.inner.q" "b" "shop.b.inner"'),
    ("INW002", "shop.b.inner", '"b" "shop.a.utils" "a"'),
    ("INW007", "shop.a.utils", '"utils.py" "shop.a"'),
    ("INW007", "shop.a.my_repo", '"my_repo.py" "*_repo.py" "shop.a"'),
    ("INW008", "shop.a", '"shop.a" "models"'),
    ("INW004", "shop.a.utils", "Contexts: a -> b -> a."),
    ("INW004", "shop.a.utils", "Modules: shop.a.utils -> shop.b.inner -> shop.a.utils."),
    (
        "INW004",
        "shop.domain.a",
        "Modules: shop.domain.a -> shop.domain.b -> shop.domain.a. 3 modules and 4 links",
    ),
]


def assert_accepts_all_and_is_upgraded(shop):
    summary = report(shop)["summary"]
    assert (summary["violations"], summary["resolved"]) == (0, 0), found(shop)
    assert inwards(shop, "baseline").code == 0
    assert [entry["subject"] for entry in stored(shop)["violations"]][len(QUOTING) - 1 :]


def test_entries_without_a_subject_match_by_what_they_quote(shop):
    shop.write(MANY_RULES | {FILE: baseline_of(*QUOTING)})
    assert_accepts_all_and_is_upgraded(shop)


@pytest.mark.external
def test_a_baseline_that_the_peer_wrote(shop):
    shop.write(MANY_RULES)
    assert (
        shop.run("baseline", program=str(tools.python_tool(tools.PEER, "inwards"))).returncode == 0
    )
    assert_accepts_all_and_is_upgraded(shop)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({ORDER: "import shop.infrastructure.other\n"}, [f"INW001 {ORDER}:1"]),
        ({"shop/domain/c.py": "from . import a, b\n"}, ["INW004 shop/domain/c.py:1"]),
        ({"shop/domain/c.py": ""}, []),
    ],
    ids=["another target", "a cycle grows", "a cycle shrinks"],
)
def test_entries_without_a_subject_accept_nothing_more(shop, files, expected):
    shop.configure(CYCLES)
    shop.write(TANGLE | {FILE: baseline_of(QUOTING[0], QUOTING[-1])} | files)
    assert found(shop) == expected


def test_a_warm_check_sees_a_cycle_outgrow_an_entry_without_a_subject(shop):
    shop.configure(CYCLES)
    shop.write(TANGLE | {FILE: baseline_of(QUOTING[-1])})
    assert found(shop) == []
    shop.write({"shop/domain/c.py": "from . import a, b\n"})
    assert found(shop) == ["INW004 shop/domain/c.py:1"]


def test_a_warm_check_sees_a_package_imported_that_was_only_passed(shop):
    shop.configure(CYCLES)
    a, part = "shop.domain.a", "shop.domain.part"
    cycle = ("INW004", a, f"Modules: {a} -> shop.domain.b -> {a}.")
    files = {
        "shop/domain/a.py": f"import shop.domain.b, {part}.leaf\n",
        "shop/domain/b.py": f"import {a}\n",
        "shop/domain/part/__init__.py": f"import {a}\n",
        "shop/domain/part/leaf.py": "",
    }
    shop.write(files | {FILE: baseline_of(cycle)})
    assert found(shop) == []
    shop.write({"shop/domain/a.py": f"import shop.domain.b, {part}\n"})
    assert found(shop) == found(shop, "--no-cache") != []


def test_each_member_of_a_workspace_has_its_own(shop):
    member = {
        f"lib/{path.relative_to(shop.root)}": path.read_text() for path in shop.root.rglob("*.*")
    }
    shop.configure('[tool.uv.workspace]\nmembers = ["lib"]\n')
    accept(shop, member | {f"lib/{ORDER}": OUTWARD})
    assert (entries(shop), Path(shop.root, "lib", FILE).exists()) == ([], True)
    shop.write({ORDER: OUTWARD})
    assert found(shop) == [f"INW001 {ORDER}:1"]
