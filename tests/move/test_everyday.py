"""Patterns from real applications, which a move must neither break nor refuse."""

import pytest

from tests.check.driving import inwards
from tests.move.projects import moved, read, refused

PACKAGE = "shop.infrastructure"
OLD, NEW = f"{PACKAGE}.db", f"{PACKAGE}.money"
SOURCE, HOME = "shop/infrastructure/db.py", "shop/infrastructure/money.py"
USER = "shop/infrastructure/user.py"

USES = {
    "a field": "class {}:\n    date: date",
    "a later field": "class {}:\n    date: int = 0\n    end: 'date'",
    "an attribute in a field": "class {}:\n    date: date.X",
    "a quoted alias": "{}: TypeAlias = 'list[date]'",
}


@pytest.mark.parametrize("use", USES.values(), ids=list(USES))
def test_an_import_is_where_it_is_used(shop, use):
    line = "from datetime import date\n"
    shop.write({SOURCE: f"{line}{use.format('f')}\n{use.format('g')}\ndef h(): date\n"})
    moved(shop, f"{OLD}:f,h", f"{PACKAGE}.other")
    assert read(shop, SOURCE).startswith(line)
    moved(shop, f"{OLD}:g", NEW)
    assert read(shop, HOME).startswith(line)


def test_a_field_named_like_the_module_of_its_type(shop):
    shop.write({SOURCE: "class f: ...\n", USER: "from . import db\nclass A:\n    db: db.f\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, USER) == "from . import money\nclass A:\n    db: money.f\n"


COPIES = [
    "x: logging.Logger = logging.getLogger(__name__)",
    "x = logging.getLogger('shop')",
    "x = structlog.get_logger()",
    "x = TypeVar('x', bound=int)",
    "x = get_user_model()",
    "try:\n    import x\n    HAS_X = True\nexcept ImportError:  # Why.\n    HAS_X = False",
    "if sys.version_info >= (3, 11):\n    from typing import x\nelse:\n    from old import x",
]


@pytest.mark.parametrize("has_own", [False, True])
@pytest.mark.parametrize("statement", COPIES)
def test_what_each_module_has_for_itself_is_copied(shop, statement, has_own):
    shop.write({SOURCE: f"{statement}\ndef f(): x\ndef g(): f(x)\n", HOME: statement * has_own})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, HOME) == f"{statement}\n\n\ndef f(): x\n"


def test_an_import_for_types_does_not_replace_a_copy(shop):
    block = "try:\n    from os import sep\nexcept ImportError:\n    from os import sep\n"
    shop.write({SOURCE: block + "f = sep\n", HOME: "if TYPE_CHECKING:\n    from os import sep\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert block in read(shop, HOME)


def test_a_moved_test_runs_once(shop):
    shop.write({"tests/test_a.py": "import pytest\n@pytest.mark.slow\ndef test_f(): ...\n"})
    moved(shop, "tests.test_a:test_f", "tests.test_b")
    assert read(shop, "tests/test_a.py") == ""


def test_a_logger_that_is_set_up_is_shared(shop):
    shop.write({SOURCE: "log = getLogger(__name__)\nlog.setLevel(10)\ndef f(): log\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, HOME).startswith(f"from {OLD} import log\n")


ALLOWED = {
    "a main guard": ("def f(): ...\nif __name__ == '__main__':\n    f()", "f"),
    "a command": ("def f(): ...\ncli.add_command(f)", "f"),
    "a middleware": ("class f: ...\napp.add_middleware(f)", "f"),
    "a constant": ("f = '%s'\nlogging.basicConfig(format=f)", "f"),
    "a logger": ("def f(): logging.getLogger(__name__).info('a')", "f"),
    "a remark in Annotated": ("def f(a: Annotated[int, 'g']): ...\ndef g(): f()", "f"),
    "a singleton": ("one = None\ndef f():\n    global one\n    one = 1", "f,one"),
    "an abstract model": (
        "from django.db import models\nclass f(models.Model):\n  class Meta:\n    abstract = True",
        "f",
    ),
}


@pytest.mark.parametrize(("source", "names"), ALLOWED.values(), ids=list(ALLOWED))
def test_allowed(shop, source, names):
    shop.write({SOURCE: source + "\n"})
    moved(shop, f"{OLD}:{names}", NEW)


@pytest.mark.parametrize(
    ("start", "body", "may_be_copied"),
    [
        ("import os\nload_dotenv()", "os.getenv('A')", True),
        ("import stripe\nstripe.api_key = 'a'", "stripe.Charge", True),
        ("sys.path.insert(0, 'a')\nimport vendored", "vendored", False),
    ],
)
def test_a_statement_that_prepares_for_the_code(shop, start, body, may_be_copied):
    shop.write({SOURCE: f"{start}\nf = {body}\ng = 1\n"})
    assert "may count on line" in refused(shop, f"{OLD}:f", NEW)
    shop.write({HOME: start + "\n"})
    assert inwards(shop, "move", f"{OLD}:f", NEW).code == (not may_be_copied)
    moved(shop, f"{OLD}:g", NEW)


def test_routes_keep_their_order(shop):
    start = "from web import router\n@router.get('/me')\ndef g(): ...\n"
    shop.write({SOURCE: start + "@router.get('/{id}')\ndef f(): ...\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert read(shop, SOURCE) == f"{start}from {NEW} import f  # noqa: E402, F401\n"


@pytest.mark.parametrize(
    ("use", "is_kept"),
    [
        ("Service(repo=db)", True),
        ("{'a': db, 'b': None}", True),
        ("patch.object(db, 'g')", False),
        ("def h(db): return db", False),
    ],
)
def test_a_module_that_is_handed_on_keeps_the_name(shop, use, is_kept):
    shop.write({SOURCE: "def f(): ...\n", USER: f"from . import db\n{use}\n"})
    moved(shop, f"{OLD}:f", NEW)
    assert ("import f" in read(shop, SOURCE)) == is_kept


def test_a_setting_stays_a_setting(shop):
    settings = "shop/infrastructure/settings.py"
    shop.write({settings: "PAGE = 20\n", USER: "from django.conf import settings\n"})
    moved(shop, f"{PACKAGE}.settings:PAGE", NEW)
    assert read(shop, settings).strip() == f"from {NEW} import PAGE  # noqa: F401"


def test_comments_for_tools_keep_their_reach(shop):
    table = "# fmt: off\ng = [1,  2]\n# fmt: on\n"
    shop.write({SOURCE: f"# ruff: noqa\nf = 1\n\n{table}"})
    moved(shop, f"{OLD}:f,g", NEW)
    assert (read(shop, SOURCE), read(shop, HOME)) == ("# ruff: noqa\n", f"f = 1\n\n\n{table}")


def test_a_new_block_for_types_has_its_flag_above_it(shop):
    flag = "from typing import TYPE_CHECKING\n"
    shop.write({SOURCE: flag + "if TYPE_CHECKING:\n    import os\ndef f(a: 'os.X'): ...\n"})
    shop.write({HOME: "A = 1\n" + flag})
    moved(shop, f"{OLD}:f", NEW)
    exec(read(shop, HOME), {})


MODELS = "from django.db import models\nclass A(models.Model): ..."
PLACES = {
    "models": MODELS,
    "admin": "from django.contrib import admin\nadmin.site.register(A)",
    "management/commands/sync": "import django\nclass Command(Base): ...",
    "templatetags/money": "from django import template\nregister = template.Library()",
    "tasks": "@shared_task\ndef f(): ...",
}


@pytest.mark.parametrize(("place", "text"), PLACES.items())
def test_a_module_that_a_framework_finds_by_its_place(shop, place, text):
    path, app = f"shop/infrastructure/apps/orders/{place}.py", f"{PACKAGE}.apps.orders"
    shop.write({path: text + "\n", USER: "app.autodiscover_tasks()\n"})
    assert "would not find" in refused(shop, f"{app}.{place.replace('/', '.')}", NEW)
    moved(shop, app, f"{PACKAGE}.orders")


def test_models_keep_their_app_s_label(shop):
    shop.write({"shop/infrastructure/orders/models.py": MODELS + "\n"})
    old, new = f"{PACKAGE}.orders", f"{PACKAGE}.sales"
    assert "leave its Django app" in refused(shop, f"{old}.models", f"{new}.models")
    assert 'label = "orders"' in refused(shop, old, new)
    shop.write({"shop/infrastructure/orders/apps.py": "class C(AppConfig):\n  label = 'orders'\n"})
    moved(shop, old, new)


OUT_OF_REACH = {
    "bin/tool": f"from {OLD} import (\n    f,\n)\n",
    ".github/check.py": f"from {PACKAGE} import (\n    db as d,\n)\nd.f()\n",
    "a.ipynb": f'"from {PACKAGE} import db\\n",\n"db.f()"\n',
}


@pytest.mark.parametrize("old", [OLD, f"{OLD}:f"])
@pytest.mark.parametrize(("path", "text"), OUT_OF_REACH.items())
def test_an_import_in_a_file_that_is_not_rewritten_is_listed(shop, old, path, text):
    shop.write({SOURCE: "def f(): ...\n", path: text})
    assert f"{path}:1" in moved(shop, old, NEW)


@pytest.mark.parametrize("old", ["scripts.common", "scripts.common:f"])
def test_an_import_by_another_name_is_listed(shop, old):
    shop.write({"scripts/common.py": "def f(): ...\n", "scripts/go.py": "from common import f\n"})
    assert "scripts/go.py:1" in moved(shop, old, NEW)


def test_another_member_of_the_workspace_is_listed(shop):
    table = '[tool.inwards]\nlayers = [{ name = "all", modules = ["core"] }]\n'
    shop.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n'})
    shop.write({"libs/one/pyproject.toml": table, "libs/one/core/a.py": ""})
    shop.write({"libs/two/pyproject.toml": "", "libs/two/api.py": "import core.a\n"})
    out = moved(shop, "core.a", "core.b", "--config", "libs/one/pyproject.toml")
    assert "libs/two/api.py:1" in out


def test_a_nested_project_keeps_to_its_own_package(shop):
    inner, line = "examples/demo/shop", f"from {OLD} import Db\n"
    shop.write({f"{inner}/__init__.py": line, f"{inner}/infrastructure/db.py": "class Db: ...\n"})
    moved(shop, OLD, NEW)
    assert read(shop, f"{inner}/__init__.py") == line


LISTED = {
    "a prefix for patches": ("f = 1", "tests/test_a.py", f"M = '{OLD}'\npatch(M + '.f')"),
    "several patches": ("f = 1", "tests/test_a.py", f"patch.multiple('{OLD}', f=2)"),
    "a skipped import": ("f = 1", "tests/test_a.py", f"db = pytest.importorskip('{OLD}')"),
    "a lazy package": ("f = 1", "shop/__init__.py", "L = {'f': '.db'}\ndef __getattr__(n): ..."),
    "tables": ("class f: ...", USER, "from .db import f; f.metadata"),
    "a relationship": ("class A: ...\nf = relationship('A')", HOME, ""),
    "an extension": ("f = Flask('a')\napi = Api(f)", SOURCE, ""),
}


@pytest.mark.parametrize(("source", "path", "text"), LISTED.values(), ids=list(LISTED))
def test_what_may_count_on_the_old_module_is_listed(shop, source, path, text):
    shop.write({path: text + "\n"} | {SOURCE: source + "\n"})
    assert f"  {path}:" in moved(shop, f"{OLD}:f", NEW)


def test_a_handler_that_others_take_is_listed_where_it_is_connected(shop):
    shop.write({SOURCE: "def f(): ...\npost_save.connect(f)\n", USER: "from .db import f\n"})
    assert "post_save.connect(f)" in moved(shop, f"{OLD}:f", NEW)
