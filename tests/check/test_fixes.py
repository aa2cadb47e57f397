import ast
import os

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from inwards_engine import Project
from inwards_engine.fixes import applied, safe_edits, suppression_edits
from tests.check.driving import ORDER, OUTWARD, found, inwards
from tests.shop import TABLE

USER = "shop/application/use.py"
API, INNER = "shop/domain/api.py", "shop/domain/inner.py"
FILES = {
    "pyproject.toml": TABLE
    + '[[tool.inwards.contexts]]\nname = "d"\nmodules = ["shop.domain"]\n'
    + 'public = ["shop.domain.api", "shop.domain.more"]\n',
    INNER: "class A: ...\nclass B: ...\nclass C: ...\nclass X: ...\nclass Y: ...\n",
    API: "from .inner import A, B\n",
    "shop/domain/more.py": "from shop.domain.inner import C\n",
}
UNUSED = '# inwards: ignore[INW001] reason="old"'


def spelled(text):
    for short, module in (("@i", "inner"), ("@a", "api"), ("@m", "more")):
        text = text.replace(short, f"from shop.domain.{module} import")
    return text


def fixed(shop, source, files=()):
    shop.write(FILES | {USER: source} | dict(files))
    inwards(shop, "check", "--fix")
    return (shop.root / USER).read_bytes()


REWRITES = {
    "whole": ("@i A, B as b  # why\n", "@a A, B as b  # why\n"),
    "relative": ("from..domain.inner import(A)", "from shop.domain.api import(A)"),
    "after a colon": ("if x: @i A; y = 1\n", "if x: @a A; y = 1\n"),
    "first": ("@i A, X\n", "@i X\n@a A\n"),
    "a shared line": ("if x: @i A, X\n", "if x: @i X; @a A\n"),
    "last two": ("if x:\n\t@i X, A, B\n", "if x:\n\t@i X\n\t@a A, B\n"),
    "two doors": ("@i A, C\n", "@a A\n@m C\n"),
    "pragma": ("@i A, X  # noqa: F401\n", "@i X  # noqa: F401\n@a A  # noqa: F401\n"),
    "own lines": (
        "@i (\n    A,  # first\n    X,  # second\n    B\n)\n",
        "@i (\n    X,  # second\n)\n@a A  # first\n@a B\n",
    ),
    "unused": (f"import os  {UNUSED}\n", "import os\n"),
    "unused, alone": (f"x = 1\n    {UNUSED}\ny = 2\n", "x = 1\ny = 2\n"),
    "unused, before": (f"import os  {UNUSED}  # noqa\n", "import os  # noqa\n"),
    "unused, after": (f"import os  # noqa {UNUSED}", "import os  # noqa"),
    "one code unused": (
        f"{OUTWARD[:-1]}  {UNUSED.replace('001', '005, INW001')}\n",
        f"{OUTWARD[:-1]}  {UNUSED}\n",
    ),
    "both": (f"@i (\n  X,\n  A,  {UNUSED}\n)\n", "@i (\n  X,\n)\n@a A\n"),
}


@pytest.mark.parametrize(("before", "after"), REWRITES.values(), ids=list(REWRITES))
def test_rewrites(shop, before, after):
    assert fixed(shop, spelled(before)).decode() == spelled(after)


LEFT_ALONE = {
    "not exported": ("@i X\n", {}),
    "a plain import": ("import shop.domain.inner\n", {}),
    "a star": ("@i *\n", {}),
    "another object": ("@i A\n", {API: "class A: ...\n"}),
    "another name's alias": ("@i A\n", {API: "from .inner import B as A\n"}),
    "wrapped": ("@i A\n", {API: "from .inner import A\nA = wrap(A)\n"}),
    "deleted": ("@i A\n", {API: "from .inner import A\ndel A\n"}),
    "for types only": ("@i A\n", {API: "if TYPE_CHECKING:\n    from .inner import A\n"}),
    "perhaps shadowed": ("@i A\n", {API: "from .inner import A\nfrom .order import *\n"}),
    "not in __all__": ("@i A\n", {API: "from .inner import A, B\n__all__ = ['B']\n"}),
    "only in a stub": ("@i A\n", {API: "", API + "i": "from .inner import A\n"}),
    "rebound later": ("@i A\n", {INNER: "A = 0\ndef f():\n    global A\n    A = 1\n"}),
    "a new cycle": ("@i A\n", {API: "from .inner import A\nimport shop.application.use\n"}),
    "in a function": ("def f():\n    @i A\n", {}),
    "lazy": ("lazy @i A\n", {}),
    "in a try": ("try:\n    @i A\nexcept ImportError:\n    @i B\nelse:\n    @i C\n", {}),
    "under suppress": ("with suppress(ImportError):\n    @i A\n", {}),
    "for its own use": ("@i A\n", {API: "from .inner import A\ndef make():\n    return A()\n"}),
    "in a string beside __all__": (
        "@i A\n",
        {API: "from .inner import A, B\n__all__ = ['B']\nx: 'A'\n"},
    ),
    "hidden by a submodule": (
        "@i A\n",
        {
            API: None,
            "shop/domain/api/__init__.py": "from ..inner import A\n",
            "shop/domain/api/A.py": "",
        },
    ),
    "assigned from outside": ("@i A\n", {ORDER: "from . import inner\ninner.A = 1\n"}),
    "bound twice": ("@i A as y, X as y\n", {}),
    "a comment that would be lost": ("@i (X,\n  A  # why\n); y = 1\n", {}),
    "a comment on the wrong line": (f"from shop.infrastructure import (  {UNUSED}\n  db)\n", {}),
    "a comment in a string": (f"x = '{UNUSED}'\n", {}),
}


@pytest.mark.parametrize(("source", "files"), LEFT_ALONE.values(), ids=list(LEFT_ALONE))
def test_in_doubt_there_is_no_fix(shop, source, files):
    assert fixed(shop, spelled(source), files).decode() == spelled(source)


@pytest.mark.parametrize(
    "api", ["from .inner import A as A", "from .inner import A\n__all__=['A']"]
)
def test_a_name_that_is_used_may_be_marked_as_exported(shop, api):
    assert fixed(shop, spelled("@i A\n"), {API: api + "\nA()\n"}).decode() == spelled("@a A\n")


@pytest.mark.parametrize(("source", "is_new"), [("@i A\n", True), ("@a B\n@i A\n", False)])
def test_it_says_which_module_now_gets_loaded(shop, source, is_new):
    shop.write(FILES | {USER: spelled(source)})
    assert ('now load "shop.domain.api"' in inwards(shop, "check", "--fix").err) == is_new


@pytest.mark.parametrize(("early", "is_fixed"), [("apps", False), ("views", True)])
def test_no_fix_loads_models_before_django_is_set_up(shop, early, is_fixed):
    files = {
        API: "from .inner import A\nfrom . import models\n",
        "shop/domain/models.py": "from django.db import models\nclass M(models.Model): ...\n",
        f"shop/application/{early}.py": "from . import use\n",
    }
    assert (fixed(shop, spelled("@i A\n"), files).decode() == spelled("@a A\n")) == is_fixed


def test_no_draft_lies_in_the_package(shop, monkeypatch):
    drafts, replace = [], os.replace

    def watched(draft, target):
        drafts.extend((shop.root / "shop").rglob("*.tmp"))
        replace(draft, target)

    monkeypatch.setattr(os, "replace", watched)
    assert fixed(shop, spelled("@i A\n")).decode() == spelled("@a A\n")
    assert not drafts


def test_re_exports_are_followed(shop):
    files = {API: "from .order import A\n", ORDER: "from .inner import A\n"}
    assert fixed(shop, spelled("@i A\n"), files).decode() == spelled("@a A\n")


@pytest.mark.parametrize(
    ("head", "encoding"),
    [("", "utf-8-sig"), ("# coding: latin-1\r\n", "latin-1"), ("#\r", "utf-8")],
)
def test_bytes_survive_and_the_diff_applies(shop, head, encoding):
    before = spelled(f"{head}# é\nimport os  {UNUSED}\r\n@i A, X\r\nx = 'é'").encode(encoding)
    after = spelled(f"{head}# é\nimport os\r\n@i X\r\n@a A\r\nx = 'é'").encode(encoding)
    shop.write(FILES | {USER: before})
    shop.commit()
    done = inwards(shop, "check", "--diff")
    assert done.code == 1
    assert done.err.startswith("Would fix 2 findings in 1 file.\n")
    assert (shop.root / USER).read_bytes() == before
    shop.write({"fix.patch": done.out.encode(errors="surrogateescape")})
    shop.git("apply", "fix.patch")
    assert (shop.root / USER).read_bytes() == after
    assert fixed(shop, before) == after
    assert inwards(shop, "check", "--diff")[:2] == (0, "")


def test_the_report_shows_what_is_left(shop):
    shop.write(FILES | {USER: spelled("@i A\n@i X\n")})
    assert found(shop, "--fix") == [f"INW003 {USER}:2"]


GAPS = st.sampled_from(["", " ", "\n  ", "  # note\n  ", " \\\n "])


def bound(source):
    statements = ast.parse(source).body
    return sorted(alias.name for statement in statements for alias in statement.names)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from("ABCXY"), GAPS, GAPS), min_size=1, max_size=4), st.booleans()
)
def test_any_layout_keeps_its_names_and_comments(shop, items, has_last_comma):
    listed = ",".join(f"{before}{name}{after}" for name, before, after in items)
    source = spelled(f"@i ({listed}{',' * has_last_comma})\n")
    result = fixed(shop, source).decode()
    assert bound(result) == bound(source)
    assert result.count("# note") == source.count("# note")


def edited(shop, source, edits_of):
    shop.write(FILES)
    checked = Project(shop.root / "pyproject.toml").check([USER], {USER: source})
    return edits_of(checked.findings[0], checked.model)


def test_an_editor_gets_utf_16_places(shop):
    [edit] = edited(shop, spelled("x = '😀'; @i A\n"), safe_edits)
    assert (edit.place.column, edit.place.end_column, edit.text) == (16, 33, "shop.domain.api")


NEW = '# inwards: ignore[INW003] reason="TODO: say why"'
SUPPRESSIONS = {
    "plain": ("@i X  \r\n", f"@i X  {NEW}\r\n"),
    "after a comment": ("@i (\n  X,  # noqa\n)", f"@i (\n  X,  # noqa  {NEW}\n)"),
    "a second code": (f"@i X  {UNUSED}", f"@i X  {UNUSED.replace('001', '001, INW003')}"),
    "a continued line": ("@i X; y = \\\n 1\n",) * 2,
    "an open string": ('@i X; y = """\n"""\n',) * 2,
}


@pytest.mark.parametrize(("before", "after"), SUPPRESSIONS.values(), ids=list(SUPPRESSIONS))
def test_adding_a_suppression(shop, before, after):
    before = spelled(before)
    assert applied(before, edited(shop, before, suppression_edits)) == spelled(after)


ADVISED = {
    "re-exported": ({API: "from .inner import A\n"}, True),
    "by a star import": ({API: "from .inner import *\n"}, True),
    "through a third module": (
        {API: "from .order import A\n", ORDER: "from .inner import A"},
        True,
    ),
    "by assignment": ({API: "from . import inner\nA = inner.A\n"}, True),
    "another class of that name": ({API: "class A: ...\n"}, False),
    "another module's class": ({API: "from .order import A\n", ORDER: "class A: ...\n"}, False),
    "another name's alias": ({API: "from .inner import B as A\n"}, False),
    "left out of a star import": (
        {API: "from .inner import *\n", INNER: "class A: ...\nB = 1\n__all__ = ['B']\n"},
        False,
    ),
}


@pytest.mark.parametrize(("files", "is_advised"), ADVISED.values(), ids=list(ADVISED))
def test_advice_names_a_public_module_only_for_the_same_object(shop, files, is_advised):
    shop.write(FILES | {USER: spelled("@i A\n")} | files)
    [finding] = Project(str(shop.root / "pyproject.toml")).check().findings
    assert finding.steps[0].startswith(spelled("Write `@a A`")) == is_advised
