"""FAPI007 and FAPI009."""

from textwrap import indent

import pytest

from inwards_engine import Project
from tests.rules_fastapi.rows import files_of, findings, table


def handler(body, swallows, header="except OSError:"):
    mark = "  # error" * swallows
    return f"def session():\n    try:\n        yield\n    {header}{mark}\n{indent(body, ' ' * 8)}\n"


test_swallowing = table(
    "FAPI007",
    {
        "a call": handler("fail()", True),
        "a helper that raises": "def fail():\n    raise\n" + handler("fail()", False),
        "a helper that may raise": "def fail():\n    if x: raise\n" + handler("fail()", True),
        "a helper typed so": "def fail() -> NoReturn:\n    other()\n" + handler("fail()", False),
        "a method that raises": "class Db:\n    def fail(self):\n        raise\n"
        + handler("Db().fail()", False),
        "a decorated helper": "@quiet\ndef fail():\n    raise\n" + handler("fail()", True),
        "a generator": "def fail():\n    raise\n    yield\n" + handler("fail()", True),
        "not awaited": "async def fail():\n    raise\n" + handler("fail()", True),
        "awaited": "async def fail():\n    raise\nasync " + handler("await fail()", False),
        "bare": handler("pass", True, "except:"),
        "group": handler("pass", True, "except* OSError:"),
        "return first": handler("return\nraise", True),
        "may return first": handler("if x:\n    return\nraise", True),
        "inner function returns": handler("def f():\n    return\nraise", False),
        "elif without else": handler("if x:\n    raise\nelif y:\n    raise", True),
        "every branch": handler("if x:\n    raise\nelif y:\n    raise\nelse:\n    raise", False),
        "with": handler("with lock:\n    raise", False),
        "loop": handler("for x in y:\n    raise", True),
        "finally raises": handler("try:\n    undo()\nfinally:\n    raise", False),
        "raise, then finally": handler("try:\n    raise\nfinally:\n    undo()", False),
        "raise, then caught": handler("try:\n    raise\nexcept OSError:\n    pass", True),
        "whole match": handler(
            "match x:\n    case 1:\n        raise\n    case _:\n        raise", False
        ),
        "partial match": handler(
            "match x:\n    case 1:\n        raise\n    case y if y:\n        raise", True
        ),
        "closing": handler("pass", False, "except GeneratorExit:"),
        "two levels, in a method": """
    class Pool:
        def take(self):
            try:
                try:
                    yield from self.inner()
                except KeyError:  # error
                    pass
            except OSError:  # error
                pass
""",
        "two yields": """
    def stream():
        try:
            yield 1
        except OSError:
            yield 2
""",
        "yield in the else": """
    def session():
        try:
            connect()
        except OSError:
            pass
        else:
            yield
""",
        "fixture": "import pytest\n@pytest.fixture(scope='session')\n" + handler("pass", False),
        "other decorator": "@traced\n" + handler("pass", True),
    },
)


def provider(body, is_wrong):
    return f"def make(x):\n    {body}\nDep = Depends(make(1)){'  # error' * is_wrong}\n"


PLAIN = [
    "pass",
    "return",
    "return f'{x}'",
    "return -1.5",
    "return 1, x",
    "return not x",
    "return x in y",
    "return [a for a in x]",
    "return None",
]
UNSURE = ["return x", "return x()", "return lambda: 1", "return 1 + x", "return 1 if x else 2"]

test_called = table(
    "FAPI009",
    {body: provider(body, body in PLAIN) for body in PLAIN + UNSURE}
    | {
        "re-exported": """
    from .deps import session
    Dep = Depends(session())  # error
    --- deps
    from .db import session
    --- db
    def session():
        yield
""",
        "classes and methods": """
    from library import Scheme
    class Plain:
        def session(self):
            yield
    class Guard:
        def __call__(self): ...
    class Staff(Guard): ...
    class Theirs(Scheme): ...
    a = Depends(Plain())  # error
    b = Depends(Plain().session())  # error
    c = Depends(Staff()), Depends(Theirs()), Depends(Scheme())
""",
        "methods that a subclass fills in": """
    class Guard:
        def stub(self): ...
        def abstract(self):
            raise NotImplementedError
        def optional(self):
            return None
        def number(self):
            return 1
    def protect(guard: Guard):
        a = Depends(guard.stub()), Depends(guard.abstract()), Depends(guard.optional())
        b = Depends(guard.number())  # error
""",
        "another Depends": """
    --- tasks
    from taskiq import Depends
    def session():
        yield
    Dep = Depends(session())
""",
        "hidden by a parameter": """
    def session():
        yield
    def guard(session):
        return Depends(session())
""",
    },
)


@pytest.mark.parametrize("name", ["session", "project", "link", "unassigned"])
def test_the_name_of_a_function_changes_neither_identity_nor_suppression(shop, name):
    row = handler("pass", False).replace("session", name)
    [found] = findings(shop, "FAPI007", row)
    assert found.identity == ("FAPI007", "shop.infrastructure.web", f"{name} except OSError")
    comment = 'OSError:  # inwards: ignore[FAPI007] reason="best effort"'
    assert findings(shop, "FAPI007", row.replace("OSError:", comment)) == []


SWALLOWS = """
    def rows():
        try:
            yield 1
        except OSError:%s
            return
"""

test_generators_with_another_job = table(
    "FAPI007",
    {
        "an endpoint on an unknown router": "\n    @api.v1.post('/')" + SWALLOWS % "",
        "a registered endpoint": SWALLOWS % "" + "    app.add_api_route('/', endpoint=rows)",
        "the body of a response": SWALLOWS % "" + "    StreamingResponse(rows())",
        "a lifespan": SWALLOWS % "" + "    app = FastAPI(lifespan=rows)",
        "iterated": SWALLOWS % "" + "    for row in rows(): ...",
        "handed to other code": SWALLOWS % "" + "    Resource(rows)",
        "used by another file": SWALLOWS % ""
        + "    --- job\n    from .web import rows as r\n    list(r())",
        "a dependency in a third": SWALLOWS % "  # error"
        + "    next(rows())\n    --- api\n    from fastapi import Depends\n    from . import web\n"
        + "    Rows = Depends(web.rows)",
        "given another name": SWALLOWS % "  # error" + "    get_db = rows",
        "an override": SWALLOWS % "  # error" + "    app.dependency_overrides[real] = rows",
        "behind a dependency": SWALLOWS % "  # error" + "    def db():\n        yield from rows()",
        "only a test calls it": SWALLOWS % "  # error"
        + "    --- test_web\n    from .web import rows\n    next(rows())",
        "a namesake is called": SWALLOWS % "  # error"
        + "    --- job\n    def rows(): ...\n    rows()",
        "a library's decorator": "\n    import pluggy\n    @pluggy.hookimpl" + SWALLOWS % "",
        "a method that is called": "class A:" + SWALLOWS % "" + "def f(a):\n    list(a.rows())",
        "a method that is injected": "class A:" + SWALLOWS % "  # error" + "Depends(A().rows)",
        "a special method": "class A:" + SWALLOWS.replace("rows", "__iter__") % "",
        "a library's hook": "import httpx\nclass A(httpx.Auth):" + SWALLOWS % "",
        "made by a factory": "def make():" + SWALLOWS % "  # error" + "    return rows",
        "a dependency too": SWALLOWS % "  # error" + "    StreamingResponse(rows()), Depends(rows)",
    },
)


def test_a_use_in_another_file_is_noticed_by_a_resident_project(shop):
    shop.write(files_of("FAPI007", SWALLOWS % ""))
    project = Project(shop.root / "pyproject.toml")
    for text, count in (("", 1), ("list(rows())", 0), ("Depends(rows), rows()", 1)):
        shop.write({"shop/infrastructure/db.py": f"from .web import Depends, rows\n{text}\n"})
        assert len(project.check().findings) == count


@pytest.mark.parametrize(
    ("definition", "kind"), [("def pager(): return 1", "function"), ("class pager: ...", "class")]
)
def test_the_fix_says_what_to_pass(shop, definition, kind):
    shop.write(files_of("FAPI009", f"{definition}\nDepends(pager())"))
    [found] = Project(shop.root / "pyproject.toml").check().findings
    assert found.fix.startswith(f"Pass the {kind} itself")
