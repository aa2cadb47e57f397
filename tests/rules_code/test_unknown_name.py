import sys

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from inwards_engine import Project
from tests.rules_code.marks import assert_marks, table
from tests.shop import LIST_IMPORTS, imported_modules

ON = '[tool.inwards.rules]\nextend-select = ["INW102"]\n'
HOME = "shop/domain/order.py"
PACKAGE = "shop/domain/__init__.py"
OTHER = "shop/domain/other.py"
USER = "shop/application/use.py"
TAKE = "from shop.domain.order import Thing"

GIVING = {
    "class": "class Thing: ...",
    "async def": "async def Thing(): ...",
    "wide def": "def   Thing(): ...",
    "tight assignment": "Thing=1",
    "annotated": "Thing: int = 1",
    "a keyword of a call": "Thing: int\npublic(Thing=1)",
    "annotated over lines": "Thing: dict[\n    int, int\n] = {}",
    "declared, and set later": "Thing: int\ndef set_up():\n    global Thing\n    Thing = 1",
    "chained": "a = Thing = 1",
    "unpacked": "(a,\n [b, *Thing]) = 1, [2, 3]",
    "after a semicolon": "a = 1; Thing = 2",
    "on the line of an if": "if True: Thing = 2",
    "type alias": "type Thing[T] = list[T]",
    "conditional type alias": "if True:\n    type Thing = int",
    "imported": "from os import path as Thing",
    "plain import": "import Thing.sub",
    "in try": "try:\n    import x as Thing\nexcept ImportError:\n    pass",
    "with a stand-in": "if TYPE_CHECKING:\n    from x import Thing\nelse:\n    Thing = None",
    "after a type-only line": "if TYPE_CHECKING: import x\nif x:\n    Thing = 1",
    "typed, or else": "if TYPE_CHECKING or DOCS:\n    Thing = 1",
    "typed and lazy": "if TYPE_CHECKING:\n    Thing = 1\nelse:\n    def __getattr__(n): ...",
    "a forged guard": "TYPE_CHECKING = True\nif TYPE_CHECKING:\n    Thing = 1",
    "loop": "for a, Thing in []: ...",
    "with": "with open('x') as (a, Thing): ...",
    "walrus": "print([(Thing := n) for n in [1]])",
    "match": "match 1:\n    case {'a': [Thing]}: ...",
    "global": "def set_up():\n    global a, Thing\n    Thing = 1",
    "global def": "def set_up():\n    global Thing\n    def Thing(): ...",
    "full-width letters": "\uff34hing = 1",
    "bound again": "Thing = 1\ndel Thing\nThing = 2",
    "an item deleted": "Thing = {1: 2}\ndel Thing[1]",
    "used to delete": "Thing = 1\nd = {1: 2}\ndel d[Thing]",
    "after quotes in a string": 'a = \'"""\'\nThing = 1\nb = \'"""\'',
    "half written": "class Thing(\n",
    "__getattr__": "def __getattr__(name): ...",
    "assigned __getattr__": "__getattr__, __dir__ = lazy()",
    "globals key": "for n in names:\n    globals()[n] = 1",
    "globals literal": "globals()['Thing'] = 1",
    "globals update": "def fill():\n    globals().update(table)",
    "globals passed": "fill(globals())",
    "globals kept": "g = globals()\ng[n] = 1",
    "locals": "locals().update(table)",
    "vars": "vars()[n] = 1",
    "exec": "for n in names:\n    exec(f'{n} = 1')",
    "setattr": "import sys\nsetattr(sys.modules[__name__], n, 1)",
    "replaced": "import sys\nsys.modules[__name__] = Lazy()",
    "new class": "from sys import modules\nmodules[__name__].__class__ = Lazy",
    "handed to a helper": "fill(table, find_current_module())",
    "own import": "me = importlib.import_module(__name__)",
    "global_enum": "@enum.global_enum\nclass Kind(enum.Enum):\n    Thing = 1",
    "told its name": "enum.IntEnum._convert_('Kind', __name__, is_kind)",
    "told the name": "sympy.var('Other Thing')",
    "a named history": "import pghistory\n@pghistory.track(model_name='Thing')\nclass A: ...",
    "library star": "from ctypes import *",
    "unreadable": "# coding: nonsense\n",
}
NOT_GIVING = {
    "empty": "",
    "longer name": "class Things: ...\nMyThing = 1",
    "other case": "thing = 1",
    "in a docstring": '"""\nclass Thing: ...\n"""',
    "in a single-quoted docstring": "'''\nThing = 1\n'''",
    "in a comment": "# Thing = 1",
    "method": "class Order:\n    def Thing(self): ...",
    "attribute": "class Order:\n    Thing = 1\nOrder.Thing = 2",
    "local": "def f(Thing):\n    Thing = 1",
    "local import": "def f():\n    from os import Thing",
    "aliased away": "from os import Thing as Other",
    "keyword": "f = dict(\n    Thing=1,\n)",
    "used": "class Order(Thing): ...",
    "comprehension": "a = [Thing for Thing in b]",
    "only listed": "__all__ = ['Thing']",
    "deleted": "Thing = 1\ndel a, Thing",
    "import deleted": "from os import Thing\ndel Thing",
    "method __getattr__": "class Order:\n    def __getattr__(self, name): ...",
    "globals read": "a = globals()['x']\nb = 'y' in globals()\nc = globals().get(n)",
    "globals other key": "globals()['Other'] = 1",
    "locals of a function": "def f():\n    return g(locals())",
    "logger": "log = logging.getLogger(__name__)\nlogging.getLogger(__name__).addHandler(h)",
    "app": "app = Flask(\n    __name__,\n)",
    "another module": "import sys\nos = sys.modules['os']",
    "modules by name": "import sys\ndef load(name):\n    return sys.modules[name]",
    "main guard": "if __name__ == '__main__':\n    main()",
}


@table(GIVING)
def test_modules_that_may_give_the_name(check_shop, row):
    assert check_shop({HOME: row + "\n", USER: TAKE}, ON, "INW102") == []


@table(NOT_GIVING)
def test_modules_that_do_not(check_shop, row):
    assert check_shop({HOME: row + "\n", USER: TAKE}, ON, "INW102") == [f"INW102 {USER}:1"]


@pytest.mark.parametrize(
    ("library", "name", "is_given"),
    [
        ("simple_history.models", "HistoricalOrder", True),
        ("simple_history.models", "HistoricalOrder_tags", True),
        ("simple_history.models", "HistoricalCart", False),
        ("simple_history.models", "OrderEvent", False),
        ("simple_history_tools", "HistoricalOrder", False),
        ("pghistory", "OrderEvent", True),
        ("parler.models", "OrderTranslation", True),
        ("os", "OrderTranslation", False),
    ],
)
def test_a_library_may_make_a_class_beside_a_model(shop, library, name, is_given):
    shop.configure(ON)
    shop.write({HOME: "class Order(Base): ...", USER: f"from shop.domain.order import {name}"})
    project = Project(shop.root / "pyproject.toml")
    assert [finding.code for finding in project.check().findings] == ["INW102"]
    shop.write({"shop/infrastructure/db.py": f"import {library}"})
    assert [f.code for f in project.check().findings] == ([] if is_given else ["INW102"])


TYPED = {
    "imported": "if TYPE_CHECKING:\n    from x import (\n        Thing,\n    )\nx = 1",
    "defined": "import typing as t\nif t.TYPE_CHECKING:\n\n    # why\n    class Thing: ...",
    "on one line": "if TYPE_CHECKING: Thing = int",
    "in the else": "if not TYPE_CHECKING:\n    pass\nelse:\n    Thing = int",
    "nested": "try:\n    if TYPE_CHECKING:\n        if x:\n            Thing = 1\nfinally: ...",
    "a star": "if TYPE_CHECKING:\n    from ctypes import *",
    "__getattr__": "if TYPE_CHECKING:\n    def __getattr__(name): ...",
    "in a script": "if __name__ == '__main__':\n    Thing = 1",
    "only annotated": "Thing: int",
}


@table(TYPED)
def test_names_that_only_a_type_checker_sees(check_shop, row):
    user = f"{TAKE}\ndef f():\n    {TAKE}\nif TYPE_CHECKING:\n    {TAKE}\n"
    found = check_shop({HOME: row + "\n", USER: user, USER + "i": TAKE}, ON, "INW102")
    assert found == [f"INW102 {USER}:1", f"INW102 {USER}:3"]


STAR = "from .other import *\n"
IMPORTS = {
    "each name on its line": """
        from shop.domain.order import (  # of the domain
            Ordr,  # !
            Order,
            Line as Order2,  # !
        )
        from shop.domain.order import A, B  # !!
        from shop.domain.order import Order as Ordr
    """,
    "relative, local and type-only": """
        from ..domain.order import Ordr  # !
        from .place import plac  # !
        from . import plac  # !
        def f():
            from shop.domain.order import Ordr  # !
        if TYPE_CHECKING: from shop.domain.order import Ordr  # !
    """,
    "odd spacing": "from  shop . domain.order import(Ordr)  # !\nfrom .import \\\n  plac  # !\n",
    "not ours, or not there": "from os import nope\nfrom shop.nope import X\nfrom ....a import b",
    "in a string": "'''\nfrom shop.domain.order import Ordr\n'''\nimport os",
    "implicit names": """
        from shop.domain.order import __doc__, __file__, __name__
        from shop.domain import __path__
        from shop import __version__  # !
    """,
    "submodules": {
        "shop/domain/parts/a.py": "",
        "shop/domain/fast.cpython-311-x86_64-linux-gnu.so": "",
        USER: """
            from shop.domain import fast, order, parts, rows_pb2
            from shop.domain import Order  # !
            from shop.domain.fast import anything
            from shop.domain.parts import a
            from shop.domain.parts import b  # !
        """,
    },
    "a package takes from itself": {PACKAGE: "from . import order, ghost  # !\n"},
    "a broken re-export is one finding": {
        PACKAGE: "from .order import Ordr  # !\n",
        USER: "from shop.domain import Ordr",
    },
    "stubs": {
        HOME + "i": "class Declared: ...\n",
        "shop/domain/fast.pyi": "def run() -> None: ...\n",
        "shop/domain/fast.pyd": "",
        "shop/domain/slow.pyi": "def run() -> None: ...\n",
        USER: """
            from shop.domain.order import Declared, Order
            from shop.domain.fast import _inner, run
            from shop.domain.slow import rnu  # !
        """,
    },
    "a module that never runs": {
        HOME: "if TYPE_CHECKING:\n    Thing = int\n",
        OTHER: "from .order import Thing\nfrom .order import Nope  # !\n",
        USER: "if TYPE_CHECKING:\n    from shop.domain.other import Thing\n",
    },
    "a guard that may be true": {
        HOME: "if TYPE_CHECKING:\n    Thing = int\n",
        USER: f"if TYPE_CHECKING:\n    {TAKE}\ntyping.TYPE_CHECKING = True\nimport os\n",
    },
    "a type-only name behind a star": {
        HOME: STAR,
        OTHER: "if TYPE_CHECKING:\n    Thing = int\n",
        USER: TAKE + "  # !",
    },
    "generated": {"shop/domain/a_pb2.py": "", USER: "from shop.domain.a_pb2 import Row"},
    "extended path": {
        PACKAGE: "__path__ = extend_path(__path__, __name__)\n",
        USER: "from shop.domain import plugin",
    },
    "a folder named like a library": {"alembic/env.py": "from alembic import context, op\n"},
    "a script's neighbour": {
        "helpers.py": "",
        "scripts/helpers.py": "def run(): ...\n",
        "scripts/go.py": "from helpers import run\n",
        "go.py": "from helpers import run  # !\n",
    },
    "stars, in a circle": {
        HOME: STAR,
        OTHER: "from .order import *\nfrom .third import *\n_hidden = 1\n",
        "shop/domain/third.py": "if True:\n    Deep = 1\n",
        USER: """
            from shop.domain.order import Deep
            from shop.domain.order import _hidden  # !
            from shop.domain.order import Nope  # !
        """,
    },
    "__all__ limits a star": {
        HOME: STAR,
        OTHER: "__all__ = [\n  'A',  # (first)\n]\n__all__ += ('_b',)\nA = _b = C = 1\n",
        USER: """
            from shop.domain.order import A, _b
            from shop.domain.order import C  # !
            from shop.domain.other import C
        """,
    },
    "__all__ that cannot be read": {
        HOME: STAR,
        OTHER: "__all__ = ['A']\n__all__.extend(more)\nA = _b = C = 1\n",
        USER: "from shop.domain.order import _b, C",
    },
    "__all__ that a decorator adds to": {
        HOME: STAR,
        OTHER: "__all__ = []\n@public\ndef a(): ...\n",
        USER: "from shop.domain.order import a",
    },
    "written from outside": {
        "shop/infrastructure/boot.py": """
            import shop.domain.order
            from shop.domain import order as o
            shop.domain.order.A = 1
            setattr(o, "B", 2)
            o.D == 4
        """,
        "shop/__init__.py": "import sys\nsys.modules['shop.domain.old'] = sys\n",
        "tests/test_a.py": "from shop.domain import order\norder.C = 3\n",
        USER: """
            from shop.domain.order import A, B
            from shop.domain import old
            from shop.domain.order import C, D  # !!
        """,
    },
    "filled by a decorator": {
        OTHER: "def export(cls):\n    setattr(sys.modules[cls.__module__], cls.alias, cls)\n",
        HOME: "from . import other\n@other.export\nclass Order: ...\n",
        USER: TAKE,
    },
    "filled through the caller's frame": {
        OTHER: "def export(cls):\n    own = sys._getframe(1).f_globals\n    own[cls.alias] = cls\n",
        HOME: "from . import other\n@other.export\nclass Order: ...\n",
        USER: TAKE,
    },
    "filled from outside": {
        OTHER: "from . import order\nvars(order).update(table)\n",
        USER: TAKE,
    },
    "probes": """
        try:
            from shop.domain.order import New
        except (OSError, ImportError):
            from shop.domain.order import Old
        try:
            from shop.domain.order import New
        except Exception:
            New = None
        with contextlib.suppress(ImportError):
            from shop.domain.order import New
    """,
    "no probes": """
        try:
            from shop.domain.order import New  # !
        except ModuleNotFoundError:
            pass
        try:
            from shop.domain.order import New  # !
            New().save()
        except Exception:
            log()
        try:
            import ujson
            def later():
                from shop.domain.order import New  # !
        except ImportError:
            from shop.domain.order import Old  # !
        else:
            from shop.domain.order import New  # !
    """,
    "suppressed": 'from shop.domain.order import X  # inwards: ignore[INW102] reason="a plug-in"',
    "modules": {
        "options": '[tool.inwards.rules.unknown-name]\nmodules = ["shop.domain"]',
        USER: TAKE,
        OTHER: TAKE + "  # !",
    },
}


@table(IMPORTS)
def test_imports(check_shop, row):
    assert_marks(check_shop, "INW102", row, USER)


@pytest.fixture
def project(shop):
    shop.configure(ON)
    return Project(shop.root / "pyproject.toml")


def subjects(report):
    return [found.subject for found in report.findings if found.code == "INW102"]


@pytest.mark.parametrize("paths", [None, [USER]], ids=["whole", "one file"])
@pytest.mark.usefixtures("aged_files")
def test_a_resident_project_follows_the_other_files(shop, project, paths):
    shop.write({HOME: STAR, OTHER: "if True:\n    Thing = 1\n", USER: TAKE})
    gone = ["shop.domain.order.Thing"]
    assert subjects(project.check(paths)) == []
    assert subjects(project.check(paths, {OTHER: "Item = 1\n"})) == gone
    assert subjects(project.check(paths)) == []
    shop.write({OTHER: "if True:\n    Renamed = 1\n"})
    assert subjects(project.check(paths)) == gone
    shop.write({"shop/boot.py": "from shop.domain import order\norder.Thing = 1\n"})
    assert subjects(project.check(paths)) == []
    shop.write({"shop/boot.py": None})
    assert subjects(project.check(paths)) == gone


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("from shop.domain.order import Ordr", "Did you mean Order?"),
        ("from shop.domain import ordr", "Did you mean order?"),
        ("from shop.domain import Order", "Order is defined in shop.domain.order."),
        ("from shop.domain.order import place", "place is defined in shop.application.place."),
        ("from shop.domain.order import Db", "If it was renamed or removed"),
    ],
)
def test_advice_never_points_at_an_outer_layer(shop, project, line, advice):
    shop.write({USER: line})
    for _ in range(2):
        [found] = project.check([USER]).findings
        assert found.steps[0].startswith(advice)
        assert len(found.steps) == len(set(found.steps))


def test_a_clean_project_needs_no_parser(shop):
    shop.configure(ON)
    shop.write({HOME: STAR, OTHER: "try:\n    Thing = 1\nfinally:\n    pass\n", USER: TAKE})
    done = shop.run("check", env=LIST_IMPORTS)
    assert done.returncode == 0
    imported = imported_modules(done)
    assert "inwards_engine.graph.exports.sketches" in imported
    assert [name for name in imported if "tree_sitter" in name] == []


STATEMENTS = (
    "N = 1|N: int = 1|M, N = 1, 2|def N(): M = 1|class N:\n    M = 1|import os as N|"
    "from os import (sep as N,\n  name as M)|for N in [1]: pass|if True:\n    N = 1|"
    "_ = dict(\n    N=1)|_ = [N for N in [1]]|_ = lambda N: N|# N = 1|_ = '''\nN = 1\n'''|"
    '_ = """\ndef N(): ...\n"""|def _(N):\n    import os as M|N = 1\ndel N|_ = (N := 1)|'
    "def _():\n    global N\n    N = 1\n_()|globals()['N'] = 1|from .other import *|"
    "N: int|if False:\n    N = 1\nelse:\n    M = 1|if __name__ == '__main__':\n    N = 1"
).split("|")
NAMES = ["a", "ab", "B", "_c"]
modules = st.lists(
    st.builds(
        lambda text, names: text.replace("N", names[0]).replace("M", names[1]),
        st.sampled_from(STATEMENTS),
        st.permutations(NAMES),
    ),
    max_size=5,
).map(lambda statements: "".join(f"{statement}\n" for statement in statements))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=modules, other=modules)
def test_verdicts_agree_with_python(project, monkeypatch, text, other):
    other = other.replace(STAR, "")
    starred = type(sys)("starred")
    exec(other, vars(starred))
    monkeypatch.setitem(sys.modules, "starred", starred)
    bound = {}
    exec(text.replace(".other", "starred"), bound)
    line = f"from shop.domain.order import {', '.join(NAMES)}"
    found = subjects(project.check([USER], {HOME: text, OTHER: other, USER: line}))
    missing = [f"shop.domain.order.{name}" for name in NAMES if name not in bound]
    assert set(found) <= set(missing)
    # After a `del`, any other use of the name counts as a doubt.
    assert found == missing or "del " in text + other


def test_a_bare_folder_that_a_contract_names_is_no_library(shop):
    contract = 'name = "a"\ntype = "forbidden"\nmodules = ["acme.a"]\ntargets = ["acme.b"]\n'
    shop.configure(f"{ON}[[tool.inwards.contracts]]\n{contract}")
    shop.write({"acme/a.py": "from acme import gone", "acme/b.py": ""})
    found = Project(shop.root / "pyproject.toml").check().findings
    assert [one.subject for one in found if one.code == "INW102"] == ["acme.gone"]
