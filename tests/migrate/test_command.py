"""`inwards import-config`, on files as users save them."""

import pytest
from hypothesis import given, strategies as st

from inwards_cli.migrate import convert, find_rival_config
from inwards_cli.migrate.tach.globs import as_entries, matches_module, matches_path
from inwards_engine import InwardsError, Project
from inwards_engine.config.config import table_of
from inwards_engine.config.selection import marked_pattern
from inwards_engine.config.specs import Key

INI = """\
[importlinter]
root_package = shop

[importlinter:contract:one]
name = Domain stands alone, 100%%
type = forbidden
source_modules = shop.domain
forbidden_modules =
    # the outer layers
    shop.application

    shop.infrastructure
ignore_imports = shop.domain.order -> shop.infrastructure.db
broken_contract_guidance =
    Use a port.
    Ask Zoë.
"""
TACH = '[[modules]]\npath = "shop.domain"\ndepends_on = []\n'
TACH += '[[modules]]\npath = "shop.infrastructure"\n'
ORDER = "shop/domain/order.py"
BREACH = {ORDER: "import shop.infrastructure.db\n", "pyproject.toml": None}


def checked(conversion):
    conversion.edit().apply()
    return [
        f"{finding.module}:{finding.line}" for finding in Project(conversion.path).check().findings
    ]


def test_it_prints_the_table_or_writes_it_once(shop):
    shop.write(BREACH | {".importlinter": INI})
    printed = shop.run("import-config")
    assert (printed.returncode, (shop.root / "pyproject.toml").exists()) == (0, False)
    assert 'mapped: "Domain stands alone, 100%"' in printed.stderr
    [contract] = table_of(printed.stdout)["contracts"]
    assert contract["reason"] == "Use a port.\nAsk Zoë."
    assert contract["exceptions"] == ["shop.domain.order -> shop.infrastructure.db"]
    assert shop.run("import-config", "--write").returncode == 0
    assert (shop.root / "pyproject.toml").read_text("utf-8") == printed.stdout
    assert shop.run("check").returncode == 0
    again = shop.run("import-config", "--write")
    assert (again.returncode, "already has" in again.stderr) == (2, True)


def test_what_is_lost_is_listed_and_exits_1(shop):
    custom = "[importlinter:contract:two]\nname = Ours\ntype = custom\n"
    shop.write(BREACH | {"conf/lint.ini": INI + custom})
    done = shop.run("import-config", "conf/lint.ini", "--write")
    assert (done.returncode, 'not kept: "Ours"' in done.stderr) == (1, True)
    assert len(table_of((shop.root / "pyproject.toml").read_text("utf-8"))["contracts"]) == 1


def test_a_module_that_a_build_writes_fails_no_converted_project(shop):
    shop.write({"pyproject.toml": None, "tach.toml": TACH, ORDER: "import shop.version\n"})
    assert "INW010 is lowered" in shop.run("import-config", "--write").stderr
    done = shop.run("check")
    assert (done.returncode, "INW010" in done.stdout) == (0, True)


def test_attributes_that_tach_does_not_see_get_exceptions(shop):
    interface = '[[interfaces]]\nexpose = ["db"]\nfrom = ["shop.infrastructure"]\n'
    use = {"shop/application/place.py": "from shop.infrastructure import db\ndb.Db()\n"}
    modules = TACH + '[[modules]]\npath = "shop.application"\n'
    shop.write(use | {"pyproject.toml": None, "tach.toml": modules + interface})
    conversion = convert(shop.root / "tach.toml")
    assert ("=shop.infrastructure.db.Db" in conversion.text, checked(conversion)) == (True, [])


def test_no_config_exits_2(shop):
    done = shop.run("import-config")
    assert (done.returncode, done.stdout, "tach.toml" in done.stderr) == (2, "", True)


@pytest.mark.parametrize(("name", "text"), [("setup.cfg", INI), ("tach.toml", TACH)])
def test_a_byte_order_mark_and_crlf_change_nothing(shop, name, text):
    shop.write({name: text})
    plain = convert(shop.root / name).text
    shop.write({name: "\ufeff\r\n" + text.replace("\n", "\r\n")})
    assert convert(find_rival_config(shop.root)).text == plain


def test_the_first_config_wins_and_the_other_tool_is_mentioned(shop):
    unrelated = "[flake8]\nformat = %(path)s\n[flake8]\n"
    shop.write({"setup.cfg": unrelated, ".importlinter": INI, "tach.toml": TACH})
    conversion = convert(find_rival_config(shop.root))
    assert conversion.source.endswith(".importlinter")
    assert "configures tach as well" in conversion.notes[-1]


FAULTS = {
    "broken INI": (".importlinter", "root_package = shop", "not valid INI"),
    "a lone percent sign": (".importlinter", INI.replace("%%", "%"), "not valid INI"),
    "UTF-16": (".importlinter", INI.encode("utf-16"), "not UTF-8"),
    "no package": (".importlinter", "[importlinter]\n", "root_package: is required"),
    "no name": (".importlinter", INI.replace("name = D", "id = D"), "name: is required"),
    "bad flag": (".importlinter", INI + "as_packages = maybe", "as_packages: must be true"),
    "broken TOML": ("tach.toml", "[[modules]", "not valid TOML"),
    "no path": ("tach.toml", "[[modules]]\n", "modules[0].path: is required"),
    "a number": ("tach.toml", TACH + "depends_on = [1]", "depends_on: must be a table"),
    "bad regex": ("tach.toml", TACH + '[[interfaces]]\nexpose = ["("]', "interfaces[0].expose"),
    "no root": ("tach.toml", 'source_roots = ["gone"]', "source_roots: names no folder"),
    "another file": ("ruff.toml", "line-length = 1", "holds no import-linter or tach config"),
}


@pytest.mark.parametrize(("name", "text", "words"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_names_the_file(shop, name, text, words):
    shop.write({name: text})
    with pytest.raises(InwardsError) as error:
        convert(shop.root / name)
    assert name in str(error.value)
    assert words in str(error.value)


LOSSES = {
    "unknown option": (".importlinter", INI + "colour = red", "`colour` is no option"),
    "missing package": (".importlinter", INI.replace("= shop\n", "= gone\n"), '"gone" is not in'),
    "invalid entry": (
        ".importlinter",
        INI.replace("shop.application", "a b"),
        "is skipped: targets",
    ),
    "string imports": ("tach.toml", "include_string_imports = true\n" + TACH, "include_string"),
    "unknown key": ("tach.toml", TACH + "colour = 1", "modules[1].colour"),
    "a glob with a choice": ("tach.toml", TACH.replace("p.domain", "p.{domain,x}"), "the glob"),
}


@pytest.mark.parametrize(("name", "text", "words"), LOSSES.values(), ids=list(LOSSES))
def test_losses(shop, name, text, words):
    shop.write({name: text})
    assert words in " ".join(convert(shop.root / name).losses)


def test_tach_ignore_keeps_its_reason_and_hides_only_what_it_did(shop):
    source = (
        "from shop.infrastructure.db import Db, Pool  # tach-ignore(until v2) Db\n"
        "# tach-ignore\n"
        "from shop.infrastructure import (\n    db,\n    cache,\n)\n"
        "from shop.infrastructure.db import (\n    One,  # tach-ignore\n    Two,\n)\n"
    )
    shop.write(BREACH | {ORDER: source, "tach.toml": TACH})
    conversion = convert(shop.root / "tach.toml")
    assert '"shop.domain.order -> =shop.infrastructure.db.Db",  # until v2\n' in conversion.text
    assert checked(conversion) == ["shop.domain.order:1", "shop.domain.order:9"]
    assert (conversion.losses, (shop.root / ORDER).read_text()) == ([], source)


def test_excluded_files_stay_excluded_when_they_are_written_later(shop):
    shop.write(
        {"pyproject.toml": None, "tach.toml": 'exclude = ["**/test_*.py", "tests"]\n' + TACH}
    )
    conversion = convert(shop.root / "tach.toml")
    later = ["shop/domain/test_it.py", "shop/domain/tests/it.py", "shop/domain/it.py"]
    shop.write(dict.fromkeys(later, BREACH[ORDER]))
    assert checked(conversion) == ["shop.domain.it:1"]


def test_tach_library_lists(shop):
    lists = 'depends_on_external = ["attrs"]\n'
    lists += '[[modules]]\npath = "shop"\ncannot_depend_on_external = ["attrs"]\n'
    code = dict.fromkeys(
        ["shop/infrastructure/db.py", "shop/x.py"], "import os, attrs\nimport yaml\n"
    )
    shop.write(code | {"pyproject.toml": None, "tach.toml": TACH + lists})
    assert checked(convert(shop.root / "tach.toml")) == ["shop.infrastructure.db:2", "shop.x:1"]


def test_tach_leaves_other_distributions_alone(shop):
    modules = '[[modules]]\npaths = ["a", "b"]\ndepends_on = []\n'
    files = {
        "one/pyproject.toml": "",
        "one/a.py": "import b\n",
        "two/b.py": "",
        "pyproject.toml": None,
    }
    shop.write(files | {"tach.toml": f'source_roots = ["one", "two"]\n{modules}'})
    assert checked(convert(shop.root / "tach.toml")) == []


def dotted(*segments):
    return st.lists(st.sampled_from(segments), min_size=1, max_size=3).map(".".join)


@given(
    dotted("a", "b", "*", "a*", "**").filter(lambda g: g.count("**") < 2), dotted("a", "b", "ab")
)
def test_a_glob_and_its_entries_match_the_same_modules(glob, module):
    entries = [marked_pattern(text, Key()) for text in as_entries(glob)]
    assert any(entry.matches(module) for entry in entries) == matches_module(glob, module)


@given(st.text("az/*?[]{},!-\\(", max_size=10))
def test_any_exclude_pattern_can_be_tried(pattern):
    assert not matches_path(pattern + "q", "a/z", is_folder=True)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("a\\u00a0b\\nc\\u001b", "a b c"),
        ("\\U0001F469\\u200d\\U0001F4BB", "\U0001f469\u200d\U0001f4bb"),
        ("", "unnamed"),
    ],
)
def test_any_name_is_kept_as_one_line(shop, written, name):
    contract = f'[[contracts]]\nname = "{written}"\ntype = "private_modules"\n'
    shop.write({"importlinter.toml": f'root_package = "shop"\n{contract}'})
    assert convert(shop.root / "importlinter.toml").contracts[0]["name"] == name
