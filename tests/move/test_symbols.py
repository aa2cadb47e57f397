"""Moving top-level names."""

import pytest

from tests.check.driving import found, inwards, report
from tests.move.projects import moved, read, refused

OLD, NEW = "shop.infrastructure.db", "shop.infrastructure.money"
SOURCE, HOME = "shop/infrastructure/db.py", "shop/infrastructure/money.py"
USER = "shop/infrastructure/user.py"

BEFORE = '''\
"""The database."""

from __future__ import annotations

import logging
import os
from decimal import Decimal
from typing import TYPE_CHECKING

from ..domain.order import Order

if TYPE_CHECKING:
    from fractions import Fraction

__all__ = ["connect", "total"]

log = logging.getLogger(__name__)
_CENT = Decimal("0.01")


def _rounded(value):
    return value.quantize(_CENT)


# In euros.
def total(order: Order, share: Fraction) -> Decimal:
    from . import rates

    log.info(os.name)
    return _rounded(rates.ONE)


def connect(Order):
    log.info(os.name, Order)
'''
LEFT = '''\
"""The database."""

from __future__ import annotations

import logging
import os

__all__ = ["connect"]

log = logging.getLogger(__name__)


def connect(Order):
    log.info(os.name, Order)
'''
ARRIVED = """\
from __future__ import annotations

import logging
import os
from decimal import Decimal
from typing import TYPE_CHECKING

from ...domain.order import Order

if TYPE_CHECKING:
    from fractions import Fraction


log = logging.getLogger(__name__)


_CENT = Decimal("0.01")


def _rounded(value):
    return value.quantize(_CENT)


# In euros.
def total(order: Order, share: Fraction) -> Decimal:
    from .. import rates

    log.info(os.name)
    return _rounded(rates.ONE)
"""


def test_a_function_takes_its_imports_and_helpers(shop):
    shop.write({SOURCE: BEFORE, "shop/infrastructure/rates.py": "ONE = 1\n"})
    moved(shop, f"{OLD}:total", "shop.infrastructure.sums.money")
    assert read(shop, "shop/infrastructure/sums/money.py") == ARRIVED
    assert read(shop, SOURCE) == LEFT


def test_a_file_that_would_not_parse_is_not_written(shop):
    destination = '"""Doc."""; X = [\n    1,\n]\n'
    source = "from __future__ import annotations\n\n\ndef f() -> Later: ...\n"
    shop.write({SOURCE: source, "shop/infrastructure/money.py": destination})
    assert "would not parse" in refused(shop, f"{OLD}:f", NEW)


STYLES = {
    "name": ("from .db import f", "from .money import f"),
    "list": (f"from {OLD} import f as h, g", f"from {OLD} import g\nfrom {NEW} import f as h"),
    "star": ("from .db import *\nf()", "from .db import *\nfrom .money import f\nf()"),
    "unused star": ("from .db import *\ng()", None),
    "attribute": ("from . import db\ndb.f()", "from . import money\nmoney.f()"),
    "two attributes": (
        "from . import db\ndb.f(db.g)",
        "from . import db\nfrom . import money\nmoney.f(db.g)",
    ),
    "the new module under an alias": (
        "from . import db, money as m\ndb.f(m)",
        "from . import money as m\nm.f(m)",
    ),
    "that alias hidden": (
        "from . import db, money as m\ndef h(m): db.f",
        "from . import money as m\nfrom . import money\ndef h(m): money.f",
    ),
    "name taken": (
        "def h(money):\n    from . import db\n    db.f(money)",
        "def h(money):\n    from . import money as shop_infrastructure_money\n"
        "    shop_infrastructure_money.f(money)",
    ),
    "chain": (f"import {OLD}\n{OLD}.f()", f"import {NEW}\n{NEW}.f()"),
    "patch": (
        f"patch('{OLD}.f')\npatch('{OLD}.os.sep')",
        f"patch('{NEW}.f')\npatch('{NEW}.os.sep')",
    ),
    "loaded": (
        f"import importlib\nimportlib.import_module('{OLD}').f",
        f"import importlib\nimportlib.import_module('{NEW}').f",
    ),
    "the old module as an attribute": (
        "import shop\nfrom .db import f\nshop.infrastructure.db.g",
        f"import shop\nfrom .money import f\nimport {OLD}\nshop.infrastructure.db.g",
    ),
    "by name": (
        "from . import db\npatch.object(db, 'f')",
        "from . import money\npatch.object(money, 'f')",
    ),
}


@pytest.mark.parametrize(("old", "new"), STYLES.values(), ids=list(STYLES))
def test_importers(shop, old, new):
    shop.write({SOURCE: "import os\ndef f(): os.sep\ndef g(): ...\n", USER: old + "\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, USER) == (new or old) + "\n"


def test_the_old_module_imports_what_it_still_uses(shop):
    shop.write({SOURCE: "def f(): ...\n\n\ndef g(): f()\n", USER: f"patch('{OLD}.f')\n"})
    assert f"{USER}:1" in moved(shop, f"{OLD}:f", NEW)
    assert read(shop, SOURCE) == f"from {NEW} import f\n\n\ndef g(): f()\n"


def test_what_registers_itself_still_gets_loaded(shop):
    shop.write({SOURCE: "from celery import shared_task\n\n\n@shared_task\ndef f(): ...\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, SOURCE) == f"from {NEW} import f  # noqa: F401\n"


def test_a_module_that_reads_its_globals_keeps_the_name(shop):
    shop.write({SOURCE: 'A = 1\nB = "{A}".format(**globals())\n'})
    moved(shop, f"{OLD}:A", NEW)
    assert read(shop, SOURCE).startswith(f"from {NEW} import A  # noqa: F401\n")


def test_into_a_module_that_imported_it(shop):
    shop.write({SOURCE: "X = 1\n", HOME: "from .db import X\n\nY = X\n"})
    moved(shop, f"{OLD}:X", NEW)
    assert (read(shop, SOURCE), read(shop, HOME).split()) == ("", "X = 1 Y = X".split())


def test_an_import_that_others_take_stays(shop):
    shop.write({SOURCE: "import os\ndef f(): os.sep\n", USER: "from .db import os\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, SOURCE) == "import os\n"


def test_stubs_overloads_and_entry_points(shop):
    stub = "from typing import overload\n@overload\ndef f(a: int): ...\n@overload\ndef f(): ...\n"
    shop.write({SOURCE: "def f(*a): ...\ng = 1\n", SOURCE + "i": stub + "g: int\n"})
    shop.configure(f'[project.scripts]\nf = "{OLD}:f"\ng = "{OLD}:g"\n')
    moved(shop, f"{OLD}:f", NEW)
    assert (read(shop, HOME + "i").split(), read(shop, SOURCE + "i")) == (stub.split(), "g: int\n")
    assert f'f = "{NEW}:f"\ng = "{OLD}:g"\n' in read(shop, "pyproject.toml")


def test_a_baselined_import_goes_along(shop):
    shop.write({"shop/domain/a.py": f"from {OLD} import Db\ndef f(): Db\n"})
    inwards(shop, "baseline")
    moved(shop, "shop.domain.a:f", "shop.domain.b")
    assert (found(shop), report(shop)["summary"]["baselined"]) == ([], 1)


REFUSALS = {
    "global": ("f = 1\ndef g():\n    global f\n    f = 2", "", "rebound through `global`"),
    "shared global": (
        "_n = 0\ndef f():\n    global _n\n    _n += 1\ndef g(): _n",
        "",
        "stays and is rebound",
    ),
    "bound twice": ("f = 1\nf += 1", "", "is bound"),
    "in a branch": ("if 1:\n    def f(): ...", "", "inside another statement"),
    "unpacked": ("f, g = 1, 2", "", "inside another statement"),
    "imported": ("from os import f", "", "only imported"),
    "missing": ("", "", "not defined"),
    "filled later": ("f = {}\nf['a'] = 1", "", "set up further"),
    "filled by a decorator": (
        "f = {}\ndef mark(g):\n    f[g.__name__] = g\n@mark\ndef h(): ...",
        "",
        "set up further on line 4",
    ),
    "filled by a call": ("f = []\ndef add(x):\n    f.append(x)\nadd(1)", "", "set up further"),
    "decorates": ("f = Router()\n@f.get('/')\ndef g(): ...", "", "set up further"),
    "own module": ("def f(): return globals()", "", "`globals`"),
    "model": ("from django.db import models\nclass f(models.Model): ...", "", "Django model"),
    "collision": ("def f(): ...", "f = 1", 'another "f"'),
    "needed name collides": ("import os\ndef f(): os", "os = 1", 'another "os"'),
    "built-in is rebound": ("def f(): len", "len = 1", 'another "len"'),
    "hides a built-in": ("from io import open\ndef f(): open", "open('a')", 'another "open"'),
    "needs what is bound in one branch": (
        "import os\nif os.name == 'nt':\n    import winreg\ndef f(): winreg",
        "",
        "only under a condition",
    ),
    "needs what may fail to import": (
        "try:\n    import yaml\nexcept ImportError:\n    warn()\ndef f(): yaml",
        "",
        "only under a condition",
    ),
    "both ways": ("A = 1\ndef f(): A\ndef g(): f", "", f"together, as {OLD}:f,A"),
    "syntax error": ("def f(): ...\ndef (", "", "syntax error"),
}


@pytest.mark.parametrize(("source", "home", "reason"), REFUSALS.values(), ids=list(REFUSALS))
def test_refusals(shop, source, home, reason):
    shop.write({SOURCE: source + "\n", HOME: home + "\n"})
    assert reason in refused(shop, f"{OLD}:f", NEW)


def test_an_attribute_that_is_read_while_its_module_loads(shop):
    shop.write({SOURCE: "f = 1\n", HOME: "from . import user\n\n\ndef g(): ...\n"})
    shop.write({USER: "from . import db\nX = db.f\n"})
    assert "before that may have finished loading" in refused(shop, f"{OLD}:f", NEW)


def test_a_name_that_another_module_rebinds(shop):
    shop.write({SOURCE: "A = 1\ndef f(): return A\n", USER: "from . import db\ndb.A = 2\n"})
    assert "rebinds" in refused(shop, f"{OLD}:f", NEW)
    assert "rebinds" in refused(shop, f"{OLD}:A", NEW)


def test_the_end_of_a_string_is_no_comment(shop):
    text, guard = 'A = """\n# Title"""\n', 'if __name__ == "__main__":\n    pass\n'
    shop.write({SOURCE: text + "# Mine.\ndef f(): ...\n", HOME: text + guard})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, SOURCE) == text
    assert read(shop, HOME) == f"{text}# Mine.\ndef f(): ...\n\n\n{guard}"


def test_a_statement_on_the_line_of_a_docstring_stays(shop):
    shop.write({SOURCE: 'f = 1\n"""One."""; g = 2\n'})
    moved(shop, f"{OLD}:f", NEW)
    assert (read(shop, SOURCE), read(shop, HOME)) == ('"""One."""; g = 2\n', "f = 1\n")


def test_a_registry_moves_unless_what_stays_fills_it_at_load_time(shop):
    registry = "f = []\ndef add(x):\n    f.append(x)\n"
    shop.write({SOURCE: registry + "@add\ndef g(): ...\n"})
    assert "set up further" in refused(shop, f"{OLD}:f,add", NEW)
    shop.write({SOURCE: registry + "def g(): add(1)\nif __name__ == '__main__':\n    add(2)\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, HOME) == "f = []\n"


LISTS = {
    "no star importer": ("", True),
    "one that had the name": ("from .db import *\nfrom .money import *\n", True),
    "one that had not": ("from .money import *\n", False),
    "a reader of the list": ("from .money import __all__\n", False),
}


@pytest.mark.parametrize(("user", "is_listed"), LISTS.values(), ids=list(LISTS))
def test_the_new_module_lists_a_name_unless_others_would_gain_it(shop, user, is_listed):
    shop.write({SOURCE: '__all__ = ["f"]\nf = 1\n', HOME: '__all__ = ["g"]\ng = 1\n', USER: user})
    moved(shop, f"{OLD}:f", NEW)
    assert ('"f"' in read(shop, HOME)) == is_listed


TYPED = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:"
COMMENTS = {
    "above a typed import": (f"{TYPED}\n    # Why.\n    import os\ndef f(a: 'os.X'): ...", SOURCE),
    "on the block": (f"{TYPED}  # Why.\n    import os\ndef f(a: 'os.X'): ...", SOURCE),
    "on a typed import": (f"{TYPED}\n    import os  # Why.\ndef f(a: 'os.X'): ...", HOME),
    "on an import": ("import os  # Why.\ndef f(): os", HOME),
    "on a listed name": ("from os import (\n    sep,  # Why.\n    name,\n)\ndef f(): sep", HOME),
    "on a list": ("from os import (  # Why.\n    sep,\n)\ndef f(): sep", SOURCE),
    "on two names": ("from os import sep, name  # Why.\ndef f(): sep, name", SOURCE),
    "in __all__": ('__all__ = [\n    "f",  # Why.\n]\ndef f(): ...', SOURCE),
}


@pytest.mark.parametrize(("source", "holder"), COMMENTS.values(), ids=list(COMMENTS))
def test_no_comment_is_lost(shop, source, holder):
    shop.write({SOURCE: source + "\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert [path for path in (SOURCE, HOME) if "# Why." in read(shop, path)] == [holder]


@pytest.mark.parametrize("spelled", [r"{}\.f", r"{}\.(g|f)"])
def test_a_name_in_a_regular_expression_is_listed(shop, spelled):
    pattern = spelled.format(OLD.replace(".", r"\."))
    shop.write({SOURCE: "class f: ...\n", USER: f"REPR = r'<{pattern} object>'\n"})
    for old in (f"{OLD}:f", OLD):
        assert f"{USER}:1" in inwards(shop, "move", old, NEW, "--dry-run").err


@pytest.mark.parametrize(
    "binding",
    [
        "try:\n    import A\nexcept ImportError:\n    A = Fake()",
        "if X:\n    A = 1\nelif Y:\n    raise E\nelse:\n    def A(): ...",
        f"{TYPED}\n    A = int\nelse:\n    A = object",
    ],
)
def test_a_name_that_every_branch_binds_is_imported_back(shop, binding):
    shop.write({SOURCE: f"{binding}\ndef f(): A\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, HOME).startswith(f"from {OLD} import A\n")


def test_an_alias_for_type_checkers_is_imported_for_them_alone(shop):
    shop.write({SOURCE: f"{TYPED}\n    A = int\ndef f(a: 'A'): ...\ndef g(): f\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert f"if TYPE_CHECKING:\n    from {OLD} import A\n" in read(shop, HOME)


def test_an_import_in_one_branch_of_the_new_module_is_not_enough(shop):
    shop.write({SOURCE: "import os\ndef f(): os\n", HOME: "if X:\n    import os\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, HOME).startswith("import os\n")


@pytest.mark.parametrize(("start", "is_listed"), [("from . import db", True), ("db = 1", False)])
def test_a_look_up_by_name_is_listed_if_it_may_be_in_the_module(shop, start, is_listed):
    shop.write({SOURCE: "f = 1\n", USER: f"{start}\ngetattr(db, name)\n"})
    assert (f"{USER}:2" in moved(shop, f"{OLD}:f", NEW)) == is_listed


def test_doctests_that_lose_a_name_are_listed(shop):
    f = 'def f():\n    """\n    >>> f()\n    >>> g()\n    """\n'
    shop.write({SOURCE: f + f.replace("def f", "def g")})
    listed = moved(shop, f"{OLD}:f", NEW).partition("by hand:")[2]
    assert listed.split() == f"{SOURCE}:3: >>> f() {HOME}:4: >>> g()".split()


@pytest.mark.parametrize("line", ["f.__module__ == '{}'", "caplog.at_level(10, logger='{}')"])
def test_what_rests_on_the_module_s_name_is_listed(shop, line):
    shop.write({SOURCE: "def f(): ...\n", USER: line.format(OLD) + "\n"})
    assert f"{USER}:1" in moved(shop, f"{OLD}:f", NEW)


@pytest.mark.parametrize("form", ["({})", "({},)", "[{}]", "[]\n__all__ += ({})"])
@pytest.mark.parametrize("names", ["f", "g", "f,g"])
def test_what_is_left_of_all_is_still_a_sequence_of_names(shop, form, names):
    shop.write({SOURCE: "__all__ = " + form.format("'f', 'g'") + "\nf = 1\ng = 2\n"})
    moved(shop, f"{OLD}:{names}", NEW)
    lines = read(shop, SOURCE).splitlines()
    exec("\n".join(line for line in lines if "__all__" in line), scope := {})
    assert not isinstance(scope["__all__"], str)
    assert set(scope["__all__"]) == {"f", "g"} - set(names.split(","))


TEST = "tests/test_db.py"


@pytest.mark.parametrize(
    "write",
    ["db.A = 2", "patch.object(db, 'A', 2)", "monkeypatch.setattr(db, 'A', 2)"],
)
def test_a_test_goes_on_setting_a_name_where_the_old_module_reads_it(shop, write):
    test = f"from shop.infrastructure import db\n{write}\nassert db.A == db.g() == 2\n"
    shop.write({SOURCE: "A = 1\ndef g(): return A\n", TEST: test})
    assert f"{TEST}:2" in moved(shop, f"{OLD}:A", NEW)
    assert read(shop, TEST) == test


def test_a_patch_follows_a_name_that_the_old_module_reads_only_as_it_loads(shop):
    shop.write({SOURCE: "def f(): ...\nALL = [f]\n", TEST: f"patch('{OLD}.f')\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, TEST) == f"patch('{NEW}.f')\n"


@pytest.mark.parametrize(
    ("start", "target", "old", "now"),
    [
        ("from . import db", "db.f", f"{OLD}:f", f"{NEW}.f"),
        ("from . import db as d", "d.f.x", f"{OLD}:f", f"{NEW}.f.x"),
        ("from . import db", "db.os.sep", f"{OLD}:f", f"{NEW}.os.sep"),
        (f"import {OLD}", f"{OLD}.f", f"{OLD}:f", f"{NEW}.f"),
        (f"import {OLD}", f"{OLD}.f", OLD, f"{NEW}.f"),
        ("from . import db", "db.f", OLD, None),
        ("from .db import f", "f", f"{OLD}:f", None),
        ("db = object()", "db.f", f"{OLD}:f", None),
    ],
)
def test_a_patch_through_an_importer(shop, start, target, old, now):
    target = f"shop.infrastructure.user.{target}"
    shop.write({SOURCE: "import os\ndef f(): os\n", USER: start + "\n"})
    shop.write({TEST: f"patch('{target}')\n"})
    moved(shop, old, NEW)
    assert read(shop, TEST) == f"patch('{now or target}')\n"


@pytest.mark.parametrize(
    "patch",
    ["patch('{}.db')", "patch.object(user, 'db')", "patch('{}.db.f')", "patch('{}.db.h')"],
)
def test_a_patch_through_an_importer_that_may_miss_is_listed(shop, patch):
    shop.write({SOURCE: "def h(): ...\ndef f(): h()\n", USER: "from . import db\ndb.f()\n"})
    if patch.endswith(".f')"):
        shop.write({SOURCE: "def f(): ...\ndef g(): f()\n"})
    shop.write({TEST: patch.format("shop.infrastructure.user") + "\n"})
    assert f"{TEST}:1" in moved(shop, f"{OLD}:f", NEW)
