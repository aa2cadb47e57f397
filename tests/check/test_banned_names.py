"""Denied names, and those outside a `public` contract, that no import statement names."""

import pytest

from inwards_engine import Project
from tests.shop import TABLE

USER = "shop/domain/use.py"
DENY = """
[[tool.inwards.rules.pure-domain.deny]]
modules = ["shop.domain"]
libraries = ["os.environ", "datetime.datetime.now", "builtins.open", "pathlib.Path.read_text"]
reason = "Pass it in."
"""
DENIED = {
    "attribute": ("import os\nos.environ.get('A')\nos.environ['B']\nos.sep", [2, 3]),
    "beside a submodule": ("import os.path\nos.environ", [2]),
    "import alias": ("import os as system\nsystem.environ", [2]),
    "method of an imported class": ("from datetime import datetime as d\nd.now()\nd.min", [2]),
    "whole path": ("import datetime\ndatetime.datetime.now()\ndatetime.date.today()", [2]),
    "assigned alias": ("import datetime\nc = datetime.datetime\ndef f():\n    c.now()", [4]),
    "alias of an alias": ("import os\na = os\nb: Any = a\nb.environ", [4]),
    "alias in another function": ("import os\ndef f():\n    a = os\ndef g(a):\n    a.environ", []),
    "alias of the name itself": ("import os\nenv = os.environ\nenv.get('A')", [2]),
    "imported by name": ("from os import environ\nenviron.get('A')", [1]),
    "star": ("from os import *\nenviron['A']\nsep", [2]),
    "class from a star": ("from datetime import *\ndatetime.now()\ndatetime.min", [2]),
    "star, then bound": ("from os import *\nenviron = {}\nenviron['A']", []),
    "f-string": ("import os\nx = f'{os.environ} and os.environ'", [2]),
    "in a function": ("def f():\n    import os\n    return os.environ", [3]),
    "assigned to": ("import os\nos.environ = {}", [2]),
    "parameter": ("import os\ndef f(os):\n    return os.environ", []),
    "local": ("import os\ndef f():\n    os = Fake()\n    return os.environ", []),
    "longer name": ("import os\nos.environb\nself.os.environ", []),
    "prose": ("import os\n'''Not os.environ.'''  # os.environ or open()", []),
    "built-in": ("with open('a') as f:\n    map(open, f)", [1, 2]),
    "built-in by its module": ("import builtins\nbuiltins.open('a')", [2]),
    "built-in under an alias": ("read = open\nread('a')", [1]),
    "built-in as a default": ("def f(open=open):\n    open()", [1]),
    "built-in beside a method": ("class A:\n    def open(self):\n        open('a')", [3]),
    "another open": ("from gzip import open\nopen('a')", []),
    "own open": ("def open(): ...\nopen()", []),
    "open from the project's star": ("from shop.domain.doors import *\nopen()", []),
    "getattr": ("import os\ngetattr(os, 'environ')\ngetattr(os, 'sep')\ngetattr(os, name)", [2]),
    "getattr with a default": ('import os\ngetattr(\n    os, "environ", None\n).get("A")', [2]),
    "getattr on the way": ("import datetime as d\ngetattr(d, 'datetime').now()", [2]),
    "getattr twice": ("import datetime as d\ngetattr(getattr(d, 'datetime'), 'now')", [2]),
    "alias from getattr": ("import datetime as d\nc = getattr(d, 'datetime')\nc.now()", [3]),
    "namespace": ("import os\nvars(os)['environ']\nos.__dict__['environ']\nvars(os)", [2, 3]),
    "through a loader": (
        "import importlib\n__import__('os').environ\nimportlib.import_module('os').environ['A']\n"
        "__import__('os.path').environ\n__import__('os').sep",
        [2, 3, 4],
    ),
    "in brackets": ("import os\n(os).environ", [2]),
    "other calls": (
        "import os\nhasattr(os, 'environ')\ngetattr(x, 'environ', os)\nf(os).environ",
        [],
    ),
    "same object": ("import io\nio.open('a')\nio.StringIO()", [2]),
    "same object, imported": ("from io import open as read, BytesIO", [1]),
    "same object in a private module": ("import posix\nposix.environ\nposix.getpid()", [2]),
    "other objects named open": ("import os, codecs\nos.open('a')\ncodecs.open('a')", []),
    "method of an object": (
        "from pathlib import Path\ndef f(a: Path, b):\n    a.read_text()\n    b.read_text()\n"
        "    Path(b).read_text()\n    a.exists()\n    Path.read_text(a)",
        [3, 5, 7],
    ),
    "method of a derived path": (
        "from pathlib import Path\nBASE = Path(__file__).resolve().parent\np = BASE / 'a' / 'b'\n"
        "p.read_text()\n(BASE / x).with_suffix('.c').read_text()\n(x / 2).parent.read_text()",
        [4, 5],
    ),
    "method of an imported object": ("from .doors import HOME\nHOME.read_text()", [2]),
    "method that a subclass replaces": (
        "import pathlib\nclass A(pathlib.Path):\n    def read_text(self): ...\nA().read_text()",
        [],
    ),
    "open as other words": (
        "class A:\n    open: bool = True\ndef f(a, open, *b): ...\ndoor.open(open=True)\n"
        "[open for open in x]\nlambda open: open\nfrom a.open import b",
        [],
    ),
}
PUBLIC = """
[[tool.inwards.contracts]]
name = "Front"
type = "public"
modules = ["shop.domain"]
names = ["Order", "api", "api.place"]
"""
DOMAIN = {
    "shop/domain/__init__.py": "from .order import Order\nMARGIN = 1\n",
    "shop/domain/api.py": "def place(): ...\ndef undo(): ...\n",
    "shop/domain/inside.py": "from shop import domain\ndomain.MARGIN\n",
}
HIDDEN = {
    "attribute": ("from shop import domain\ndomain.MARGIN.real\ndomain.Order.new()", [2]),
    "from the top package": ("import shop.application\nshop.domain.MARGIN", [2]),
    "alias": ("import shop.domain as d\nd.MARGIN", [2]),
    "hidden submodule": ("from shop import domain\ndomain.order.Order", [2]),
    "in a public module": ("from shop.domain import api\napi.place()\napi.undo()", [3]),
    "reported as an import": ("import shop.domain.order\nshop.domain.order.Order", [1]),
    "the module itself": ("from shop import domain\nprint(domain, domain.__name__)", []),
    "parameter": ("from shop import domain\ndef f(domain):\n    domain.MARGIN", []),
}
OUTSIDER = "shop/application/peek.py"


@pytest.mark.parametrize(("source", "lines"), DENIED.values(), ids=list(DENIED))
def test_denied_names(check_shop, source, lines):
    doors = "import pathlib\nHOME = pathlib.Path()\ndef open(): ...\n"
    files = {USER: source + "\n", "shop/domain/doors.py": doors}
    assert check_shop(files, DENY, "INW005") == [f"INW005 {USER}:{line}" for line in lines]


def test_the_reason_leads_the_steps(shop):
    shop.write({"pyproject.toml": TABLE + DENY, USER: "import os\nx = os.environ.get('A')\n"})
    [finding] = Project(shop.root / "pyproject.toml").check().findings
    assert 'uses "os.environ"' in finding.message
    assert finding.steps[0] == "Pass it in."


def test_an_entry_may_be_either_name_of_an_object(shop):
    deny = DENY.replace("builtins.open", "io.open").replace("os.environ", "os.path.exists")
    source = "import posixpath\nopen('a')\nposixpath.exists('a'), posixpath.join('a')\n"
    shop.write({"pyproject.toml": TABLE + deny, USER: source})
    first, second = Project(shop.root / "pyproject.toml").check().findings
    assert 'uses "io.open" as "builtins.open"' in first.message
    assert 'uses "os.path.exists" as "posixpath.exists"' in second.message


@pytest.mark.parametrize(
    "entry", ["ntpath", "posixpath.join", "nt", "posix", "_socket", "_io", "sqlite3.dbapi2"]
)
def test_denying_what_lies_behind_a_module_leaves_the_module_free(check_shop, entry):
    source = f"import io, os, os.path, socket, sqlite3\nos.path.join('a')\nimport {entry}\n"
    deny = DENY.replace("os.environ", entry).replace("shop.domain", "shop.infrastructure")
    user = "shop/infrastructure/use.py"
    assert check_shop({user: source}, deny, "INW005") == [f"INW005 {user}:3"]


def test_a_layers_entries_count_too(check_shop):
    files = {
        USER: "import urllib.parse\nurllib.parse.quote\nurllib.request.urlopen\n",
        "shop/domain/once.py": "import urllib.parse, urllib.request\nurllib.request.urlopen\n",
    }
    assert check_shop(files) == ["INW005 shop/domain/once.py:1", f"INW005 {USER}:3"]


def test_a_file_that_the_text_clears_is_not_parsed(check_shop, monkeypatch):
    monkeypatch.setattr("inwards_engine.syntax.modules.parse_python", None)
    source = "import os\nfrom datetime import datetime\nos.sep, datetime.min  # open it\n"
    assert check_shop({USER: source}, DENY) == []


@pytest.mark.parametrize("paths", [None, [OUTSIDER]])
@pytest.mark.parametrize(("source", "lines"), HIDDEN.values(), ids=list(HIDDEN))
def test_hidden_names(check_shop, source, lines, paths):
    found = check_shop(DOMAIN | {OUTSIDER: source + "\n"}, PUBLIC, "INW101", paths)
    assert found == [f"INW101 {OUTSIDER}:{line}" for line in lines]


def test_an_exception_covers_an_attribute_and_is_not_stale(check_shop):
    exception = 'exceptions = ["shop.application.peek -> =shop.domain.MARGIN"]\n'
    files = DOMAIN | {OUTSIDER: "import shop\nshop.domain.MARGIN\n"}
    assert check_shop(files, PUBLIC + exception, "INW101") == []
