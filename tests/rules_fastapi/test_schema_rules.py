"""FAPI001 and FAPI002, and through them how apps and routers are recognised."""

from tests.rules_fastapi.rows import findings, table

test_owners = table(
    "FAPI001",
    {
        "imported router": """
    router = APIRouter()
    --- orders
    from .web import router
    @router.get("/")  # error
    def orders(): ...
""",
        "subclass": """
    class Ours(APIRouter): ...
    router = Ours()
    @router.get("/")  # error
    def orders(): ...
""",
        "factory": """
    def make():
        return APIRouter()
    router = make()
    @router.get("/")  # error
    def orders(): ...
""",
        "class factory": """
    def make() -> type[APIRouter]: ...
    Ours = make()
    router = Ours()
    @router.get("/")  # error
    def orders(): ...
""",
        "name returned as a router": """
    def make(kind) -> APIRouter:
        router = kind()
        @router.get("/")  # error
        def orders(): ...
        return router
""",
        "built in either branch": """
    if DEBUG:
        app = FastAPI()
    else:
        app = FastAPI(docs_url=None)
    @app.get("/")  # error
    def orders(): ...
""",
        "the app's own router": """
    app = FastAPI()
    @app.router.get("/")  # error
    def orders(): ...
""",
        "other objects": """
    from unittest import mock
    cache = Cache()
    @cache.get("/")
    @mock.patch("x")
    def orders(): ...
    def register(app):
        @app.get("/")
        def more(): ...
""",
        "in a string": """
    app = FastAPI()
    HELP = '''
    @app.get("/")
    def orders(): ...
    '''
""",
        "tests": """
    --- test_web
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/")
    def orders(): ...
""",
    },
)

test_metadata = table(
    "FAPI001",
    {
        "annotations": """
    class Page(HTMLResponse): ...
    app = FastAPI()
    @app.get("/a", summary="")
    def a() -> None: ...
    @app.get("/b", summary="")
    def b() -> JSONResponse | None: ...
    @app.get("/c", summary="")  # error
    def c() -> Page: ...
    @app.get("/d", summary="", response_model=None)
    def d() -> Page: ...
""",
        "string annotation": """
    app = FastAPI()
    @app.get("/a", summary="")  # error
    def a() -> "JSONResponse": ...
""",
        "not JSON": """
    app = FastAPI()
    pages = APIRouter(default_response_class=HTMLResponse)
    @app.get("/a", summary="", response_class=HTMLResponse)
    def a(): ...
    @app.get("/b", summary="", response_class=JSONResponse)  # error
    def b(): ...
    @pages.get("/c", summary="")
    def c(): ...
""",
        "api_route": """
    app = FastAPI()
    @app.api_route("/a", summary="")
    def a() -> int: ...
    @app.api_route("/b", summary="", methods=["GET", "post"])  # error
    def b() -> int: ...
    @app.api_route("/c", summary="", methods=methods())
    def c() -> int: ...
""",
        "summary only": """
    app = FastAPI()
    @app.get("/a", description="x")  # error
    def a() -> int:
        "Words."
    --- options
    require-summary = "summary"
""",
        "operation id": """
    app = FastAPI()
    @app.get("/a", summary="")  # error
    def a() -> int: ...
    @app.get("/b", summary="", operation_id=name())
    def b() -> int: ...
    --- options
    require-operation-id = true
""",
        "lists turned off": """
    app = FastAPI()
    @app.post("/a", summary="", responses={404: {}})
    def a() -> int: ...
    --- options
    require-status-code = false
    require-response-fields = false
""",
        "response fields": """
    app = FastAPI()
    @app.get("/a", summary="", responses={**more(), 404: {"description": ""}})  # error
    def a() -> int: ...
    @app.get("/b", summary="", responses={404: {"model": int}, 409: {**more()}, 410: gone()})
    def b() -> int: ...
    --- options
    require-response-fields = ["model"]
""",
        "added by a call": """
    from library import theirs
    app = FastAPI()
    def bare(): ...
    def told() -> int:
        "Counts."
    app.add_api_route("/a", bare)  # error
    app.add_api_route("/b", told)
    app.add_api_route("/c", theirs)
    app.add_api_route("/d", bare, include_in_schema=False)
    app.mount("/e", theirs)
    @app.websocket("/f")
    def socket(): ...
""",
        "tags on one of two inclusions": """
    app = FastAPI()
    router = APIRouter()
    @router.get("/a", summary="")  # error
    def a() -> int: ...
    app.include_router(router, tags=["a"])
    app.include_router(router, prefix="/old")
    --- options
    require-tags = true
""",
        "responses in a constant": """
    app = FastAPI()
    GONE = {410: {"model": int}}
    TOLD = {"description": "Gone"}
    @app.get("/a", summary="", responses=GONE)  # error
    def a() -> int: ...
    @app.get("/b", summary="", responses={410: TOLD, 404: unknown()})
    def b() -> int: ...
""",
        "hidden": """
    app = FastAPI(openapi_url=None)
    inner = APIRouter()
    outer = APIRouter(include_in_schema=False)
    unsure = APIRouter(include_in_schema=debug())
    @app.get("/a")
    def a(): ...
    @inner.get("/b")
    def b(): ...
    @unsure.get("/c")
    def c(): ...
    outer.include_router(inner)
""",
        "open keywords": """
    app = FastAPI(**settings)
    router = APIRouter(**settings)
    @router.get("/a")
    @app.get("/a")  # error
    def a(): ...
""",
        "hidden only once": """
    app = FastAPI()
    router = APIRouter()
    @router.get("/a")  # error
    def a(): ...
    app.include_router(router, include_in_schema=False)
    app.include_router(router, prefix="/v1")
""",
        "a mount hides nothing": """
    app = FastAPI(openapi_url=None)
    inner = FastAPI()
    @inner.get("/a")  # error
    def a(): ...
    app.mount("/inner", inner)
""",
        "tags that cannot be known": """
    class Ours(APIRouter):
        def __init__(self):
            super().__init__(tags=["ours"])
    custom = Ours()
    given = APIRouter()
    @custom.get("/a", summary="")
    def a() -> int: ...
    @given.get("/b", summary="")
    def b() -> int: ...
    def register(app):
        app.include_router(given)
    --- options
    require-tags = true
""",
    },
)

HANDLED = """
    class Refused(LookupError): ...
    class Spent(Refused): ...
    app = FastAPI()
"""
HANDLER = """
    @app.exception_handler(Refused)
    def refuse(request, error):
        return JSONResponse({}, status_code=409)
"""
SPENDS = """
    @app.get("/a")  # error
    def a():
        raise Spent
"""

TWICE = """
    app = FastAPI()
    outer = APIRouter()
    router = APIRouter()
    @router.get("/a")%s
    def a():
        raise HTTPException(404)
    outer.include_router(router)
    app.include_router(outer, %s)
    app.include_router(outer, prefix="/v2", %s)
"""

test_errors = table(
    "FAPI002",
    {
        "ways to write a code": """
    from http import HTTPStatus
    GONE = 410
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        raise HTTPException(GONE)
    @app.get("/b", responses={HTTPStatus.GONE: {}})
    def b():
        raise HTTPException(status.HTTP_410_GONE)
    @app.get("/c")  # error
    def c():
        return JSONResponse({}, status_code=HTTPStatus.GONE)
""",
        "ways to declare one": """
    app = FastAPI(responses={401: {}})
    @app.get("/a", responses={"default": {}})
    def a():
        raise HTTPException(404)
    @app.get("/b", responses={"4xx": {}})
    def b():
        raise HTTPException(404)
    @app.get("/c", openapi_extra={"responses": {"404": {}}})
    def c():
        raise HTTPException(404)
    @app.get("/d", responses=made())
    def d():
        raise HTTPException(404)
    @app.get("/e")
    def e():
        raise HTTPException(401)
""",
        "its own status code": """
    app = FastAPI()
    @app.get("/a", status_code=410)
    def a():
        raise HTTPException(410)
""",
        "subclasses": """
    class Missing(HTTPException):
        def __init__(self, detail=None):
            super().__init__(404, detail)
    class NoOrder(Missing): ...
    class Any(HTTPException):
        def __init__(self, code):
            super().__init__(status_code=code)
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        raise NoOrder
    @app.get("/b", responses={404: {}})
    def b():
        raise Missing(409)
    @app.get("/c")
    def c(code):
        raise Any(code)
""",
        "a code passed up, or held by the class": """
    class Any(HTTPException):
        def __init__(self, detail, code):
            HTTPException.__init__(self, code, detail)
    class Base(HTTPException):
        CODE = 500
        def __init__(self):
            super().__init__(self.CODE)
    class Gone(Base):
        CODE = 410
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        raise Any("", 404)
    @app.get("/b")  # error
    def b():
        raise Gone()
""",
        "handler by decorator": HANDLED + HANDLER + SPENDS,
        "handlers in a loop": HANDLED
        + """
    def refuse(request, error):
        return JSONResponse({}, status_code=409)
    for kind in (Refused, KeyError):
        app.add_exception_handler(kind, refuse)
"""
        + SPENDS,
        "handlers in pairs": HANDLED
        + """
    def refuse(request, error):
        return JSONResponse({}, status_code=409)
    for kind, handler in [(Refused, refuse)]:
        app.add_exception_handler(kind, handler)
"""
        + SPENDS,
        "handlers by keyword": """
    class Spent(Exception): ...
    def refuse(request, error):
        return JSONResponse({}, status_code=409)
    app = FastAPI(exception_handlers={Spent: refuse})
"""
        + SPENDS,
        "handler inside the app's factory": """
    class Spent(Exception): ...
    def make():
        app = FastAPI()
        app.add_exception_handler(Spent, lambda request, error: JSONResponse({}, 409))
        return app
    app = make()
"""
        + SPENDS,
        "the nearest handler wins": HANDLED
        + HANDLER
        + """
    @app.exception_handler(Spent)
    def spent(request, error):
        return JSONResponse({}, status_code=410)
    @app.get("/a", responses={410: {}})
    def a():
        raise Spent
""",
        "handlers that give nothing": HANDLED
        + """
    other = FastAPI()
    @other.exception_handler(Refused)
    @app.exception_handler(Exception)
    def refuse(request, error):
        return JSONResponse({}, status_code=409)
    @app.get("/a")
    def a():
        raise Spent
""",
        "handled counts": HANDLED
        + HANDLER
        + """
    @app.get("/a")
    def a():
        raise Spent
    --- options
    handled-counts-as-documented = true
""",
        "caught": HANDLED
        + HANDLER
        + """
    def spend():
        raise Spent()
    @app.get("/a")
    def a():
        try:
            spend()
        except (OSError, Refused):
            return 0
    @app.get("/b")  # error
    def b():
        try:
            spend()
        except OSError:
            return 0
""",
        "caught by a built-in base, and a caught HTTPException": HANDLED
        + HANDLER
        + """
    @app.get("/a")
    def a():
        try:
            raise Spent()
        except LookupError:
            return 0
    @app.get("/b")
    def b():
        try:
            raise HTTPException(404)
        except HTTPException:
            return 0
""",
        "raised again": """
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        try:
            raise HTTPException(404)
        except HTTPException:
            raise
        except Exception:
            return 0
""",
        "dependencies above": """
    def signed_in():
        raise HTTPException(401)
    def staff(user=Security(signed_in)): ...
    app = FastAPI()
    router = APIRouter()
    @router.get("/a")  # error
    def a(): ...
    app.include_router(router, dependencies=[Depends(staff)])
""",
        "imported alias": """
    def signed_in():
        raise HTTPException(401)
    User = Annotated[str, Depends(signed_in)]
    app = FastAPI()
    --- orders
    from .web import User, app
    @app.get("/a")  # error
    def a(user: "User"): ...
""",
        "methods and inner functions": """
    class Guard:
        @staticmethod
        def check():
            raise HTTPException(401)
        def find(self):
            self.check()
        def count(self): ...
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        Guard.check()
    @app.get("/b")  # error
    def b(guard: Annotated[Guard, Depends()]):
        guard.find()
    @app.get("/c")  # error
    def c():
        def inner():
            raise HTTPException(404)
        inner()
    @app.get("/d")
    def d(guard: Guard, unknown):
        def never_called():
            raise HTTPException(404)
        guard.count()
        unknown.check()
""",
        "classes, objects and closures as dependencies": """
    class Built:
        def __init__(self):
            raise HTTPException(401)
    class Called:
        def __call__(self):
            raise HTTPException(403)
    def role(name):
        def check():
            raise HTTPException(403)
        return check
    staff = Called()
    app = FastAPI()
    @app.get("/a")  # error
    def a(x=Depends(Built)): ...
    @app.get("/b", dependencies=[Depends(staff)])  # error
    def b(): ...
    @app.get("/c")  # error
    def c(x=Depends(role("admin"))): ...
    @app.get("/d")
    def d(x=Depends(Called)): ...
    @app.get("/e")  # error
    def e(x: Built = Depends()): ...
""",
        "added by a call": """
    app = FastAPI()
    def a():
        raise HTTPException(404)
    app.add_api_route("/a", a)  # error
    app.add_api_route("/b", endpoint=a, responses={404: {}})
    app.add_api_route("/c", unknown)
""",
        "declared by one of two inclusions": TWICE % ("  # error", "responses={404: {}}", ""),
        "declared by both": TWICE % ("", "responses={404: {}}", "responses={'4XX': {}}"),
        "the other inclusion is hidden": TWICE
        % ("", "responses={404: {}}", "include_in_schema=False"),
        "one inclusion cannot be read": TWICE % ("  # error", "**options", ""),
        "the other inclusion is a test's": """
    app = FastAPI()
    router = APIRouter()
    @router.get("/a")
    def a():
        raise HTTPException(404)
    app.include_router(router, responses={404: {}})
    --- test_web
    from fastapi import FastAPI
    from .web import router
    app = FastAPI()
    app.include_router(router)
""",
        "a dependency belongs to its own inclusion": """
    def staff():
        raise HTTPException(403)
    app = FastAPI()
    router = APIRouter()
    @router.get("/a")
    def a(): ...
    app.include_router(router, dependencies=[Depends(staff)], responses={403: {}})
    app.include_router(router, prefix="/open")
""",
        "recursion": """
    def again():
        again()
    app = FastAPI()
    @app.get("/a")
    def a():
        again()
    --- options
    max-depth = 8
""",
        "direct raises off": HANDLED
        + HANDLER
        + """
    def find():
        raise HTTPException(404)
    @app.get("/a")
    def a():
        raise HTTPException(404)
    @app.get("/b")  # error
    def b():
        find()
        raise HTTPException(404)
    @app.get("/c")  # error
    def c():
        return JSONResponse({}, status_code=404)
    @app.get("/d")  # error
    def d():
        raise Spent()
    --- options
    report-direct-raises = false
""",
        "422": """
    app = FastAPI()
    @app.get("/a")  # error
    def a():
        raise HTTPException(422)
""",
        "explicit 422": """
    app = FastAPI()
    @app.get("/a")  # error
    def a(size: int):
        raise HTTPException(422)
    --- options
    explicit-422 = "report"
""",
        "custom router": """
    class Ours(APIRouter): ...
    class Declaring(Ours):
        def __init__(self):
            super().__init__(responses={404: {}})
    router = Ours()
    other = Declaring()
    @other.get("/a")
    @router.get("/a")  # error
    def a():
        raise HTTPException(404)
""",
        "router that nothing includes": """
    router = APIRouter()
    @router.get("/a")  # error
    def a():
        raise HTTPException(404)
""",
        "router included in a parameter": """
    router = APIRouter()
    @router.get("/a")
    def a():
        raise HTTPException(404)
    def register(app):
        app.include_router(router)
""",
        "an unresolved inclusion": """
    app = FastAPI()
    loose = APIRouter()
    known = APIRouter()
    @loose.get("/a")
    def a():
        raise HTTPException(404)
    @known.get("/b")  # error
    def b():
        raise HTTPException(404)
    app.include_router(known)
    app.include_router(getattr(plugin, "router"), responses={404: {}})
""",
    },
)


def test_each_code_is_named_with_its_origin(shop):
    row = HANDLED + HANDLER + SPENDS + "        raise HTTPException(404)\n"
    [found] = findings(shop, "FAPI002", row)
    assert found.message == (
        'Route "a" (GET /a) does not declare that it can answer '
        "404 (HTTPException raised in shop.infrastructure.web.a), "
        "409 (the handler of Spent raised in shop.infrastructure.web.a)."
    )


def raising_422(is_listed, parameters="", route="", router="", inclusion="", app=""):
    return f"""
    from fastapi import Request
    from fastapi.security import HTTPBearer
    bearer = HTTPBearer()
    def plain(request: Request): ...
    def paged(page: int = 1): ...
    def nested(page=Depends(paged)): ...
    router = APIRouter({router})
    @router.get("/", {route}){"" if is_listed else "  # error"}
    def a({parameters}):
        raise HTTPException(422)
    app = FastAPI({app})
    app.include_router(router, {inclusion})
"""


test_when_fastapi_lists_422 = table(
    "FAPI002",
    {
        "a parameter": raising_422(True, "page: int"),
        "a dependency's dependency": raising_422(True, "x: Annotated[int, Depends(nested)]"),
        "a dependency out of sight": raising_422(True, "x=Depends(make())"),
        "only the request": raising_422(False, "request: Request"),
        "a dependency without input": raising_422(False, "x=Depends(plain)"),
        "a security scheme": raising_422(False, "x=Security(bearer)"),
    }
    | {
        f"{name} on the {where}": raising_422(
            name == "nested", **{where: f"dependencies=[Depends({name})]"}
        )
        for name in ("nested", "plain")
        for where in ("route", "router", "inclusion", "app")
    },
)


def test_routers_that_each_include_the_next_one_twice(shop):
    row = "app = FastAPI()\nr0 = APIRouter()\napp.include_router(r0)\n"
    for n in range(40):
        row += f"r{n + 1} = APIRouter()\nr{n}.include_router(r{n + 1})\n"
        row += f"r{n}.include_router(r{n + 1}, responses={{{430 + n}: {{}}}})\n"
    row += "@r40.get('/a')\ndef a():\n    raise HTTPException(404)\n"
    assert len(findings(shop, "FAPI002", row)) == 1
