"""INW012."""

import re
from textwrap import indent

import pytest

from tests.rules_fastapi.rows import findings, table

NOTHING_ALLOWED = "--- options\nmax-statements = 0\nmax-branches = 0\nmax-nesting = 0\n"
# Statements, branches and nesting.
SIZES = {
    "'Docs.'\nx = 1": (1, 0, 0),
    "def inner():\n    for x in y:\n        pass": (1, 0, 0),
    "x = a if b else c": (1, 0, 0),
    "if a:\n    x = 1\nelif b:\n    x = 2\nelse:\n    x = 3": (4, 2, 1),
    "if a:\n    raise E\nx = 1": (1, 0, 0),
    "if a:\n    raise E\nelif b:\n    raise E\nx = 1": (1, 0, 0),
    "if a:\n    raise E\nelse:\n    x = 1": (3, 1, 1),
    "if a:\n    raise E\nelif b:\n    x = 1": (2, 1, 1),
    "if a:\n    x = 1\nelif b:\n    raise E": (2, 1, 1),
    "if a:\n    x = 1\nelif b:\n    raise E\nelse:\n    x = 2": (3, 1, 1),
    "if a:\n    log()\n    return\nx = 1": (1, 0, 0),
    "if a:\n    await log()\n    return 1\nx = 1": (1, 0, 0),
    "if a:\n    log()\n    raise E": (3, 1, 1),
    "if a:\n    return": (2, 1, 1),
    "try:\n    x = 1\nexcept E:\n    raise F": (2, 0, 1),
    "try:\n    x = 1\nexcept E:\n    x = 2\nelse:\n    x = 3\nfinally:\n    x = 4": (5, 1, 1),
    "match a:\n    case 1:\n        raise E\n    case _:\n        if b:\n            x = 1": (
        4,
        3,
        2,
    ),
    "with a() as b:\n    with c:\n        x = 1": (3, 0, 2),
    "with a():\n    b()\n    with c():\n        pass": (1, 0, 0),
    "with a():\n    await b()": (2, 0, 1),
    "async with a():\n    await b()": (2, 0, 1),
    "with a():\n    x = b()": (2, 0, 1),
}


def sized(body):
    return (
        f"app = FastAPI()\n@app.get('/')\nasync def f():\n{indent(body, '    ')}\n{NOTHING_ALLOWED}"
    )


@pytest.mark.parametrize(("body", "size"), SIZES.items())
def test_sizes(shop, body, size):
    [found] = findings(shop, "INW012", sized(body))
    counts = [re.search(rf"(\d+) {word}", found.message) for word in ("stat", "branch", "nest")]
    assert tuple(int(count[1]) if count else 0 for count in counts) == size


APP = """
    import httpx
    from sqlalchemy.orm import Session
    app = FastAPI()
"""

test_calls = table(
    "INW012",
    {
        "sessions that are no parameters": APP
        + """
    from sqlalchemy.orm import sessionmaker
    from .db import Work, scope
    @app.get("/a")
    def a(work: Work):  # warning
        return work.session.query(1).all()
    @app.get("/b")
    def b():  # warning
        with scope() as db:
            return db.get(1)
    @app.get("/c")
    def c(work: Work):
        with scope() as db:
            return work.rows.get(find(db, work.session))
    --- db
    from contextlib import contextmanager
    from sqlalchemy.orm import Session, sessionmaker
    Local = sessionmaker()
    class Work:
        session: Session
        rows: dict
    @contextmanager
    def scope():
        yield Local()
""",
        "methods and inner functions are helpers": APP
        + """
    class Views:
        @app.get("/a")
        def a(self):  # warning
            return self.work()
        def work(self):
            for x in y: ...
    @app.get("/b")
    def b():  # warning
        def work():
            for x in y: ...
        return work()
    @app.get("/c")
    def c(views: Views):
        return views.work()
""",
        "session types": APP
        + """
    from typing import Optional
    @app.get("/a")
    def a(db: Optional[Session]):  # warning
        return db.query(1).all()
    @app.get("/b")
    def b(db: Session, client=httpx.Client()):
        return find(db, lambda: db.get(1))
""",
        "string annotation": APP
        + """
    @app.get("/a")
    def a(db: "Session | None"):  # warning
        db.commit()
""",
        "module-level client": APP
        + """
    client = httpx.Client()
    @app.get("/a")
    def a():  # warning
        client.get("/")
""",
        "call in a guard": APP
        + """
    @app.get("/a")
    def a(db: Session):  # warning
        if x:
            db.rollback()
            return
""",
        "helpers": APP
        + """
    def four():
        httpx.get("/")
    def three():
        four()
    def two():
        three()
    def one():
        two()
    def save(store):
        store.commit()
    @app.get("/a")
    def a():
        one()
    @app.get("/b")
    def b():  # warning
        two()
    @app.get("/c")
    def c(db: Session):  # warning
        save(store=db)
    @app.get("/d")
    def d(db: Session, x=Depends(four)):
        b()
        save(x)
""",
        "options": APP
        + """
    import stripe
    @app.get("/a")
    def a(db: Session):
        httpx.get("/")
        db.commit()
        while x:
            pass
    @app.get("/b")
    def b():  # warning
        stripe.Charge.create()
    @app.get("/c")
    def c(uow):  # warning
        uow.orders.add(1)
    @app.get("/d")
    def d():  # warning
        return sum(x for x in y)
    --- options
    deny-calls = []
    extend-deny-calls = ["str?pe.*"]
    deny-receiver-types = []
    deny-receiver-params = ["uow"]
    allow-loops = true
    allow-comprehensions = false
    max-nesting = false
""",
        "probes": APP
        + """
    @app.get("/_Health")
    def a():
        httpx.get("/")
    @app.get("/b")
    def check_liveness():
        httpx.get("/")
    @app.get("/healthy")
    def c():  # warning
        httpx.get("/")
""",
        "probe by prefix": APP
        + """
    router = APIRouter(prefix="/health")
    @router.get("/db")
    def a():
        httpx.get("/")
""",
        "delegation": APP
        + """
    from shop.application.place import place
    def helper():
        place()
    @app.get("/a")
    def a():
        helper()
    @app.get("/b")
    def b(run=Depends(place)):
        run()
    @app.get("/c")
    def c(run=Depends(place)):  # warning
        return run
    --- options
    delegate-to = ["shop.*.place"]
""",
        "target that matches nothing": """
    --- options
    delegate-to = ["aplication"]  # warning
""",
    },
)

WORK = "for x in y: pass"

test_endpoints = table(
    "INW012",
    {
        "registered": f"""
    from fastapi.routing import APIRoute
    from starlette.routing import Route, WebSocketRoute
    from . import views
    def a():  # warning
        {WORK}
    def b():
        {WORK}
    routes = [APIRoute("/a", a), WebSocketRoute("/b", b), Route("/d", views.d)]
    routes.append(Route("/c", endpoint=views.c))  # warning
    --- views
    from fastapi import APIRouter
    router = APIRouter()
    def c():
        {WORK}
    @router.get("/d")
    def d():  # warning
        {WORK}
""",
        "on a parameter, and on a library's router": f"""
    from company import router
    def register(app: FastAPI, cache):
        @app.get(PATH)
        def a():  # warning
            {WORK}
        @cache.get("key")
        def b():
            {WORK}
    @router.post("/c")
    def c():  # warning
        {WORK}
""",
        "another library's router class": f"""
    from cadwyn import VersionedAPIRouter
    router = VersionedAPIRouter()
    @router.post("/a")
    def a():  # warning
        {WORK}
    --- options
    decorators = ["*.router.*"]
""",
        "flask": f"""
    --- pages
    from flask import Flask
    from flask.views import MethodView, View
    app = Flask(__name__)
    def a():  # warning
        {WORK}
    app.add_url_rule("/a", "a", a)
    @app.before_request
    def hook():
        {WORK}
    class B(MethodView):
        def post(self):  # warning
            {WORK}
        def create(self):
            {WORK}
    class C(View):
        def dispatch_request(self):  # warning
            {WORK}
        def get(self):
            {WORK}
""",
        "flask, imported": f"""
    --- pages
    import flask
    from unittest import mock
    from company import site
    @site.route("/a")
    def a():  # warning
        {WORK}
    @mock.patch("x.y")
    def b():
        {WORK}
""",
        "litestar": f"""
    --- pages
    from litestar import Controller, get, websocket
    from litestar.handlers import post
    @get("/a")
    async def a():  # warning
        {WORK}
    class B(Controller):
        @post()
        async def b(self):  # warning
            {WORK}
    @websocket("/c")
    async def c():
        {WORK}
""",
        "django": f"""
    --- views
    from django.urls import path
    from django.views.generic import ListView
    from rest_framework.decorators import api_view
    @api_view(["GET"])
    def a(request):  # warning
        {WORK}
    def b(request):  # warning
        {WORK}
    def c(request):
        {WORK}
    class D(ListView):
        def get(self, request):  # warning
            {WORK}
    class Store(dict):
        def get(self, key):
            {WORK}
    urlpatterns = [path("b/", b), path("d/", D.as_view())]
""",
        "django, with modules": f"""
    --- views
    from django.http import HttpResponse
    def c(request):  # warning
        {WORK}
    --- options
    modules = ["shop.infrastructure.views"]
""",
        "own markers, and no framework": f"""
    from rpc import Resource, expose
    app = FastAPI()
    @app.get("/a")
    def a():
        {WORK}
    @expose
    def b():  # warning
        {WORK}
    class C(Resource):
        def list(self):  # warning
            {WORK}
    --- options
    frameworks = ["flask"]
    decorators = ["rpc.exp*"]
    base-classes = ["rpc.Resource"]
""",
    },
)
