import os
import shutil
import subprocess

import jsonschema
import pytest

from tests.check.driving import BODY, ORDER, OUTWARD, found, inwards, move, report
from tests.shop import SHOP, TABLE, Shop, schema

SINCE = ("--since", "main")
REDIS = "import redis\n"


def branch(shop, files=()):
    shop.write({ORDER: OUTWARD + BODY} | dict(files))
    shop.commit()
    shop.git("checkout", "-qb", "work")


def loosened(shop):
    made = report(shop, *SINCE)
    jsonschema.validate(made, schema("diagnostics"))
    return [note["message"].partition("loosened: ")[2][:-1] for note in made.get("loosened", ())]


def last_writes(folder):
    """Of git's own files too, and of those that are written with the same bytes."""
    return {path: path.stat().st_ctime_ns for path in folder.rglob("*") if path.is_file()}


def test_committed_staged_and_untracked_work_counts_and_nothing_is_touched(shop):
    branch(shop)
    assert inwards(shop, "check", *SINCE).code == 0
    shop.write({"shop/domain/a.py": REDIS})
    shop.commit()
    shop.write({"shop/domain/b.py": REDIS})
    shop.git("add", "-A")
    shop.write({"shop/domain/c é.py": REDIS, ORDER: "\n" + OUTWARD * 2})
    before = last_writes(shop.root)
    assert found(shop, *SINCE) == [
        *(f"INW005 shop/domain/{name}.py:1" for name in ("a", "b", "c é")),
        f"INW001 {ORDER}:3",
    ]
    assert report(shop, *SINCE)["summary"]["inherited"] == 1
    assert found(shop, *SINCE, "b.py", "order.py", cwd="shop/domain") == [
        "INW005 b.py:1",
        "INW001 order.py:3",
    ]
    assert last_writes(shop.root) == before


def test_the_base_is_the_merge_base(shop):
    branch(shop)
    shop.git("checkout", "-q", "main")
    shop.write({ORDER: REDIS})
    shop.commit()
    shop.git("checkout", "-q", "work")
    shop.write({ORDER: OUTWARD + REDIS})
    assert found(shop, *SINCE) == [f"INW005 {ORDER}:2"]


@pytest.mark.parametrize(
    ("left", "came", "is_moved"),
    [
        ("def use():\n    return 1\n", "def use():\n    return 1\n", True),
        ("LIMIT = 10\n", "LIMIT = 10\n", True),
        ("log = get_logger(__name__)\n", "log = get_logger(__name__)\n", False),
        ("for key in (1,): ...\ndel key\n", "for key in (2,): ...\ndel key\n", False),
        ("_, last = divmod(7, 2)\n", "first, last = range(2)\n", False),
    ],
)
def test_only_a_name_that_moved_takes_a_violation_along(shop, left, came, is_moved):
    branch(shop, {ORDER: OUTWARD + left + BODY, "shop/domain/b.py": ""})
    shop.write({ORDER: BODY, "shop/domain/b.py": OUTWARD + came})
    assert found(shop, *SINCE) == ([] if is_moved else ["INW001 shop/domain/b.py:1"])


def test_a_finding_in_an_untouched_file_can_be_new(shop):
    shop.configure(
        'cycles = ["modules"]\nshape = [{ packages = ["shop.domain.*"], require = ["x"] }]'
    )
    branch(
        shop,
        {"shop/domain/a.py": "import shop.domain.b, shop.domain.c\n"}
        | {f"shop/domain/{n}.py": "" for n in "bc"},
    )
    shop.write({"shop/domain/b.py": "from . import a\n", "shop/domain/c.py": None})
    shop.write({"shop/domain/part/__init__.py": ""})
    assert found(shop, *SINCE) == [
        "INW010 shop/domain/a.py:1",
        "INW004 shop/domain/b.py:1",
        "INW008 shop/domain/part/__init__.py:1",
    ]


def test_a_deleted_module_can_close_a_cycle_between_untouched_files(shop):
    shop.configure('cycles = ["modules"]')
    late = "def f():\n    from shop.domain.tax import rate\n"
    tax = {"__init__.py": "import shop.domain.a\n", "rate.py": ""}
    branch(shop, {"shop/domain/a.py": late} | {f"shop/domain/tax/{n}": t for n, t in tax.items()})
    assert found(shop, *SINCE) == []
    shop.write({"shop/domain/tax/rate.py": None})
    assert found(shop, *SINCE) == ["INW004 shop/domain/a.py:2"]


def test_the_members_of_a_workspace_share_their_questions_to_git(tmp_path, monkeypatch):
    members = {f"m{n}/{name}": text for n in range(6) for name, text in SHOP.items()}
    shop = Shop(tmp_path, members | {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["m*"]\n'})
    branch(shop, {f"m{n}/{ORDER}": REDIS for n in range(6)})
    shop.write({f"m{n}/{ORDER}": "\n" + REDIS for n in range(6)} | {f"m3/{ORDER}": REDIS * 2})
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k))
    assert found(shop, *SINCE) == [f"INW005 m3/{ORDER}:2"]
    assert len(started) <= 7


@pytest.mark.parametrize("paths", [(), ("shop/domain",)])
def test_renames_are_followed(shop, paths):
    branch(shop, {"shop/domain/old/__init__.py": "", "shop/domain/old/a.py": REDIS})
    move(shop, "shop/domain/old", "shop/domain/new")
    shop.write({ORDER: None, "shop/domain/sale.py": OUTWARD + BODY + REDIS})
    assert found(shop, *SINCE, *paths) == ["INW005 shop/domain/sale.py:22"]


def test_a_module_that_becomes_a_package_keeps_its_past(shop):
    branch(
        shop, {ORDER: "from shop.infrastructure.db import Db\n", "shop/infrastructure/db.py": BODY}
    )
    move(shop, "shop/infrastructure/db.py", "shop/infrastructure/db/core.py")
    shop.write({"shop/infrastructure/db/__init__.py": "from .core import Db\n"})
    assert found(shop, *SINCE) == []


def test_a_move_into_a_stricter_layer_is_new(shop):
    branch(shop, {"shop/infrastructure/cache.py": REDIS})
    move(shop, "shop/infrastructure/cache.py", "shop/domain/cache.py")
    assert found(shop, *SINCE) == ["INW005 shop/domain/cache.py:1"]


def test_a_layer_may_move_with_its_table(shop):
    branch(shop)
    move(shop, "shop/domain", "shop/core")
    shop.write({"pyproject.toml": TABLE.replace("domain", "core")})
    assert (found(shop, *SINCE), loosened(shop)) == ([], [])


def test_the_root_may_move(shop):
    branch(shop)
    move(shop, "shop", "src/shop")
    shop.configure('root = "src"\n')
    assert found(shop, *SINCE) == []


def test_a_new_table_fails_no_old_code_but_its_own_faults_are_new(shop):
    branch(shop, {"pyproject.toml": None})
    shop.write(
        {"pyproject.toml": TABLE.replace('"shop.application"', '"shop.application", "shop.typo"')}
    )
    assert found(shop, *SINCE) == ["INW006 pyproject.toml:4"]


@pytest.mark.parametrize(
    ("old_table", "was_empty", "severities"),
    [
        (TABLE, True, []),
        (TABLE + 'cycles = ["modules"]\n', True, []),
        (None, True, ["warning"]),
        (TABLE, False, ["error"]),
        (None, False, ["error"]),
    ],
    ids=["same table", "edited table", "first table", "emptied", "emptied under a first table"],
)
def test_an_empty_layer_fails_only_the_branch_that_empties_it(
    shop, old_table, was_empty, severities
):
    emptied = {name: None for name in SHOP if name.startswith("shop/application/")}
    branch(shop, {"pyproject.toml": old_table} | (emptied if was_empty else {}))
    shop.write({"pyproject.toml": TABLE, "shop/domain/a.py": ""} | ({} if was_empty else emptied))
    shown = report(shop, *SINCE)["diagnostics"]
    assert [one["severity"] for one in shown if one["code"] == "INW006"] == severities


def test_a_baselined_copy_does_not_cover_a_second_one(shop):
    shop.write({ORDER: OUTWARD})
    inwards(shop, "baseline")
    branch(shop)
    shop.write({ORDER: OUTWARD * 2})
    assert found(shop, *SINCE) == [f"INW001 {ORDER}:2"]


def test_an_edit_that_git_is_told_to_overlook_still_counts(shop):
    branch(shop)
    shop.git("update-index", "--assume-unchanged", ORDER)
    shop.write({ORDER: OUTWARD + REDIS})
    assert found(shop, *SINCE) == [f"INW005 {ORDER}:2"]


def test_an_unreadable_file_is_new_once_it_changes(shop):
    branch(shop, {ORDER: b"\xff\n"})
    assert found(shop, *SINCE) == []
    shop.write({ORDER: b"\xff\n" + REDIS.encode()})
    assert found(shop, *SINCE) == [f"INW000 {ORDER}:1"]


def test_old_text_is_read_raw_and_no_filter_runs(shop):
    latin = "# coding: latin-1\r\n# é\r\nimport redis\r\n".encode("latin-1")
    branch(shop, {ORDER: latin, ".gitattributes": "*.py filter=mark\n"})
    for key in ("clean", "smudge"):
        shop.git("config", f"filter.mark.{key}", "touch ran; cat")
    shop.git("config", "filter.mark.required", "true")
    # An index no newer than the files makes git compare their content.
    os.utime(shop.root / ".git/index", (1, 1))
    shop.write({ORDER: latin + OUTWARD.encode()})
    assert found(shop, *SINCE) == [f"INW001 {ORDER}:4"]
    assert not (shop.root / "ran").exists()


def test_symlinks_have_a_past(shop):
    (shop.root / "shop/application/alias").symlink_to("../domain")
    branch(shop)
    assert found(shop, *SINCE) == []
    shop.write({ORDER: OUTWARD * 2})
    (shop.root / "shop/domain/link.py").symlink_to("../infrastructure/db.py")
    assert sorted(found(shop, *SINCE)) == [
        "INW001 shop/application/alias/order.py:2",
        f"INW001 {ORDER}:2",
        "INW006 shop/domain/link.py:1",
    ]


def test_a_symlink_that_leads_elsewhere_is_new(shop):
    link = shop.root / "shop/domain/link.py"
    link.symlink_to("__init__.py")
    branch(shop)
    link.unlink()
    link.symlink_to("../infrastructure/db.py")
    assert found(shop, *SINCE) == ["INW006 shop/domain/link.py:1"]


def test_submodules_have_a_past(shop):
    shop.write({"shop/domain/lib/a.py": REDIS})
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        shop.git("-C", "shop/domain/lib", *arguments)
    branch(shop)
    shop.write({"shop/domain/lib/a.py": REDIS * 2})
    assert found(shop, *SINCE) == ["INW005 shop/domain/lib/a.py:2"]


def test_a_project_below_the_top_of_the_repository(tmp_path):
    shop = Shop(tmp_path, {f"app/{name}": text for name, text in SHOP.items()})
    branch(shop, {f"app/{ORDER}": REDIS})
    shop.write({f"app/{ORDER}": REDIS + OUTWARD})
    assert found(shop, *SINCE, cwd="app") == [f"INW001 {ORDER}:2"]


def test_errors_name_their_cause(shop):
    def error(ref, cwd="."):
        done = inwards(shop, "check", f"--since={ref}", cwd=cwd)
        assert (done.code, done.out) == (2, "")
        return done.err

    if not any((folder / ".git").exists() for folder in shop.root.parents):
        assert "no work tree" in error("main")
    branch(shop)
    shop.commit()
    assert "no such ref" in error("mian")
    assert "no such ref" in error("--all")
    shop.git("clone", "-q", "--depth=1", "--no-single-branch", shop.root.as_uri(), "../clone")
    assert "shallow" in error("origin/main", "../clone")
    assert "shallow" in error("HEAD~1", "../clone")
    assert 'Did you mean "origin/main"' in error("main", "../clone")
    shutil.rmtree(shop.root / "../clone")


CONTEXT = 'contexts = [{ name = "a", modules = ["shop.domain"], public = [%s] }]\n'
IN_DOMAIN = '["shop.domain"]'
CONTRACT = (
    '[[tool.inwards.contracts]]\nname = "c"\ntype = "forbidden"\n'
    'modules = ["shop.domain"]\ntargets = ["shop.application"]\n'
)
SHAPE = (
    '[tool.inwards.templates.t]\nallow = ["order"]\nforbid = ["utils"]\n'
    '[[tool.inwards.shape]]\npackages = ["shop.domain.*", "*.domain"]\ntemplate = "t"\n'
)
DENIALS = "".join(
    f'[[tool.inwards.rules.pure-domain.deny]]\nmodules = ["shop"]\nlibraries = ["{name}"]\n'
    for name in ("pickle", "shelve")
)
INW103 = 'rules.extend-select = ["INW103"]\n'
TABLES = {
    "a rule off": ("", 'rules.ignore = ["INW001"]', ["INW001 is turned off"]),
    "a rule lowered": ("", 'rules.severity.INW005 = "warning"', ["INW005 is lowered to a warning"]),
    "a rule narrowed": (
        "",
        'rules.pure-domain.modules = ["shop.x"]',
        ['INW005 now reports only in "shop.x"'],
    ),
    "more ignored": ('ignore = ["a"]', 'ignore = ["a", "b"]', ['ignore gains "b"']),
    "a default dropped": ("", "cycles = []", ['cycles loses "contexts"']),
    "more public": (
        CONTEXT % "",
        CONTEXT % '"shop.domain"',
        ['contexts[a].public gains "shop.domain"'],
    ),
    "a context gone": (CONTEXT % "", "", ['contexts loses "a"']),
    "a module joins a context": (
        CONTEXT % "",
        (CONTEXT % "").replace(IN_DOMAIN, '["shop.domain", "shop.application.place"]'),
        ['context "a" now holds "shop.application.place"'],
    ),
    "a new context inside another": (
        CONTEXT % "",
        (CONTEXT % "").replace("}]", '}, { name = "b", modules = ["shop.domain.order"] }]'),
        ['context "b" now holds "shop.domain.order"'],
    ),
    "a new context beside another": (
        CONTEXT % "",
        (CONTEXT % "").replace("}]", '}, { name = "b", modules = ["shop.application"] }]'),
        [],
    ),
    "fewer kinds than the default": (
        CONTRACT,
        CONTRACT + 'kinds = ["load-time", "dynamic", "stub", "string"]',
        ['contracts[c].kinds loses "function" and "type-only"'],
    ),
    "back to a contract's defaults": (CONTRACT + 'kinds = ["stub"]\nindirect = true', CONTRACT, []),
    "no more chains": (
        CONTRACT,
        CONTRACT + "indirect = false",
        ["contracts[c].indirect is now false"],
    ),
    "less than the template": (
        SHAPE,
        SHAPE + 'allow = ["order", "*"]\nforbid = []',
        ['shape[shop.domain.*].allow gains "*"', 'shape[shop.domain.*].forbid loses "utils"'],
    ),
    "a shape in front of another": (
        SHAPE,
        '[[tool.inwards.shape]]\npackages = ["shop.domain"]\n' + SHAPE,
        ['another shape now applies to "shop.domain"'],
    ),
    "first import names": (
        INW103,
        INW103 + 'rules.undeclared-dependency.import-names.a = ["b"]',
        ["rules.undeclared-dependency.import-names is changed"],
    ),
    "more denials for the same modules": (DENIALS, DENIALS + DENIALS.replace("shelve", "dbm"), []),
    "a switch": ("", 'agent-suppressions = "allow"', ["agent-suppressions is now allow"]),
    "stricter": (
        'ignore = ["a"]',
        CONTEXT % "" + 'cycles = ["modules", "contexts"]\nstop-gate = "project"',
        [],
    ),
    "another table": ("", "[tool.ruff]\nline-length = 90", []),
}


@pytest.mark.parametrize(("old", "new", "said"), TABLES.values(), ids=list(TABLES))
def test_a_loosened_table(shop, old, new, said):
    branch(shop, {"pyproject.toml": TABLE + old})
    shop.configure(new)
    assert loosened(shop) == said


LINES = TABLE.split("\n")
LAYERS = {
    "swapped": (
        "\n".join(LINES[i] for i in (0, 1, 2, 4, 3, 5)),
        'layer "application" may now import "infrastructure"',
    ),
    "dropped": ("\n".join(LINES[i] for i in (0, 1, 2, 4, 5)), 'no layer holds "shop.application"'),
    "libraries": (
        TABLE.replace(IN_DOMAIN, f'{IN_DOMAIN}, allow-libraries = ["redis"]'),
        'layer "domain" may now use "redis"',
    ),
    "one module moved out": (
        TABLE.replace('"shop.infrastructure"', '"shop.infrastructure", "shop.domain.order"'),
        '"shop.domain.order", moved to layer "infrastructure", may now import',
    ),
}


@pytest.mark.parametrize(("table", "said"), LAYERS.values(), ids=list(LAYERS))
def test_loosened_layers(shop, table, said):
    branch(shop)
    shop.write({"pyproject.toml": table})
    assert any(sentence.startswith(said) for sentence in loosened(shop)), loosened(shop)


def test_a_grown_baseline_and_a_new_suppression(shop):
    hidden = 'import flask  # inwards: ignore[INW005] reason="soon"\n'
    shop.write({ORDER: OUTWARD, "shop/domain/a.py": hidden})
    inwards(shop, "baseline")
    branch(shop)
    shop.write({ORDER: OUTWARD + REDIS + hidden, "shop/domain/a.py": "\n" + hidden})
    inwards(shop, "baseline", "--accept-new")
    assert loosened(shop) == [
        'it accepts 1 more violation: "INW005 in shop.domain.order"',
        'a comment on line 3 suppresses INW005 ("soon")',
    ]
    done = inwards(shop, "check", *SINCE, "--format=github")
    assert (done.code, done.out.count("::warning::")) == (0, 2)


def test_a_later_run_sees_further_edits_and_another_base(shop):
    shop.write({ORDER: REDIS})
    shop.commit()
    shop.write({ORDER: REDIS + "import flask\n"})
    assert found(shop, "--since", "HEAD") == found(shop, "--since", "HEAD") == [f"INW005 {ORDER}:2"]
    shop.commit()
    shop.write({ORDER: REDIS + "import flask\nX = 1\n"})
    assert found(shop, "--since", "HEAD") == []
    assert found(shop, "--since", "HEAD~") == [f"INW005 {ORDER}:2"]
