"""FAPI003, FAPI005, FAPI006 and FAPI008."""

from tests.rules_fastapi.rows import table

ORDERS = """
    --- orders
    from fastapi import APIRouter
    router = APIRouter(){}
    @router.get("/orders")
    def orders(): ...
"""
REACHED, LOST, UNSURE = (ORDERS.format(mark) for mark in ("", "  # error", "  # warning"))
APP = """
    from . import orders
    app = FastAPI()
"""

test_wiring = table(
    "FAPI003",
    {
        "by keyword": APP + "    app.include_router(router=orders.router)" + REACHED,
        "mounted": APP + "    app.mount('/o', orders.router)" + REACHED,
        "named list": APP
        + """
    ALL = [orders.router]
    for router in ALL:
        app.include_router(router)
"""
        + REACHED,
        "loop over modules": APP
        + """
    for module in (orders,):
        app.include_router(module.router)
"""
        + REACHED,
        "loop over pairs": APP
        + """
    for prefix, router in {"/v1": orders.router}.items():
        app.include_router(router, prefix=prefix)
"""
        + REACHED,
        "list that grows": APP
        + """
    ALL = []
    ALL.append(orders.router)
    for router in ALL:
        app.include_router(router)
"""
        + REACHED,
        "handed to a library": APP + "    plugin.install(app, routes=orders.router)" + REACHED,
        "handed over in a loop": APP
        + """
    for module in (orders,):
        attach(app, module.router)
"""
        + REACHED,
        "handed over under another name": """
    from .api import listing
    attach(listing)
    --- api
    from .orders import router as listing
"""
        + REACHED,
        "handed over after a star import": """
    from .api import *
    attach(router)
    --- api
    from .orders import *
"""
        + REACHED,
        "handed over by way of its package": """
    from shop import infrastructure
    attach(infrastructure.orders.router)
    --- __init__
    from . import orders
"""
        + REACHED,
        "part of one that is handed over": APP
        + """
    def wire():
        parent = APIRouter()
        parent.include_router(orders.router)
        app.host("api.example", parent)
"""
        + REACHED,
        "returned": APP + "    def routers():\n        return orders.router" + REACHED,
        "kept by a class": APP + "    class Plugin:\n        router = orders.router" + REACHED,
        "kept in an attribute": APP + "    app.state.extra = orders.router" + REACHED,
        "only named again": APP + "    other = orders.router" + LOST,
        "its prefix is handed over": APP + "    print(orders.router.prefix)" + LOST,
        "a namesake is handed over": """
    from .orders import router
    def attach(app, router):
        install(router, router=1)
"""
        + LOST,
        "listed for a router that is lost": APP
        + """
    parent = APIRouter()
    for router in [orders.router]:
        parent.include_router(router)
"""
        + LOST,
        "factory call": APP
        + """
    def make():
        parent = APIRouter()
        parent.include_router(orders.router)
        return parent
    app.include_router(make())
"""
        + REACHED,
        "factory's product": APP
        + """
    def make():
        parent = APIRouter()
        parent.include_router(orders.router)
        return parent
    api = make()
    app.include_router(api)
"""
        + REACHED,
        "into a parameter": """
    from .orders import router
    def register(app):
        app.include_router(router)
"""
        + REACHED,
        "by a library's own method": APP
        + "    app.include_versioned_routers(orders.router)"
        + REACHED,
        "by an app in a test": """
    --- test_orders
    from fastapi import FastAPI
    from .orders import router
    app = FastAPI()
    app.include_router(router)
"""
        + REACHED,
        "beside a library's router and app": APP
        + """
    from metrics import router
    from fastapi.staticfiles import StaticFiles
    app.include_router(router)
    app.mount("/static", StaticFiles())
"""
        + LOST,
        "beside another kind of mount": APP
        + """
    def client(session, adapter):
        session.mount("https://", adapter)
"""
        + LOST,
        "beside an unresolved mount": APP + "    app.mount('/x', plugin())" + LOST,
        "perhaps in a mounted app": APP
        + """
    app.mount("/x", plugin())
    --- options
    entrypoints = ["shop.infrastructure.web:app"]
"""
        + UNSURE,
        "by import_module": APP
        + """
    import importlib
    module = importlib.import_module(name)
    app.include_router(module.router)
"""
        + UNSURE,
        "silent": APP
        + "    app.include_router(plugin())"
        + REACHED
        + """
    --- options
    unresolved-includes = "silent"
""",
        "custom, beside an unresolved inclusion": """
    class Ours(APIRouter): ...
    router = Ours()
    @router.get("/")
    def a(): ...
    app = FastAPI()
    app.include_router(plugin())
""",
        "local": """
    def make():
        router = APIRouter()
        @router.get("/")
        def a(): ...
""",
        "one name, two routers": """
    app = FastAPI()
    router = APIRouter()
    @router.get("/a")
    def a(): ...
    app.include_router(router)
    router = APIRouter()  # error
    @router.get("/b")
    def b(): ...
""",
        "not an entry point": APP
        + """
    other = FastAPI()
    other.include_router(orders.router)
    --- options
    entrypoints = ["shop.infrastructure.web:app"]
"""
        + LOST,
        "factory as entry point": """
    from . import orders
    def make():
        app = FastAPI()
        app.include_router(orders.router)
        return app
    app = make()
    --- options
    entrypoints = ["shop.infrastructure.web:make"]
"""
        + REACHED,
        "factory's app as entry point": """
    from . import orders
    def make():
        app = FastAPI()
        app.include_router(orders.router)
        return app
    app = make()
    --- options
    entrypoints = ["shop.infrastructure.web:app"]
"""
        + REACHED,
        "entry point that is no app": APP
        + """
    --- options
    entrypoints = ["shop.infrastructure.web:ap"]  # warning
"""
        + REACHED,
        "allowed by selector": """
    --- options
    allow-unmounted = ["shop.*.orders.router"]
"""
        + REACHED,
        "itself": """
    router = APIRouter()
    router.include_router(router)  # error
""",
        "order in a function": """
    app = FastAPI()
    router = APIRouter()
    def wire():
        app.include_router(router)
    @router.get("/")
    def a(): ...
""",
        "order": """
    app = FastAPI()
    router = APIRouter()
    if wanted:
        app.include_router(router)  # warning
    @router.get("/")
    def a(): ...
""",
        "order of a name that each branch binds anew": """
    app = FastAPI()
    if first:
        router = APIRouter()
        app.include_router(router)
    if second:
        router = APIRouter()
        @router.get("/")
        def a(): ...
        app.include_router(router)
""",
        "order off": """
    app = FastAPI()
    router = APIRouter()
    app.include_router(router)
    @router.get("/")
    def a(): ...
    --- options
    check-order = false
""",
    },
)


def pair(first, second, is_dead):
    return f"""
    app = FastAPI()
    @app.get("{first}")
    def first(): ...
    @app.get("{second}"){"  # error" * is_dead}
    def second(): ...
"""


PATHS = [
    ("/{a}", "/{b:int}", True),
    ("/{a:str}", "/{b}.json", True),
    ("/{a}", "/", False),
    ("/{a}", "/{b:path}", False),
    ("/{a:int}", "/12", True),
    ("/{a:int}", "/{b:int}", True),
    ("/{a:int}", "/{b}", False),
    ("/e/{a:path}", "/e/", True),
    ("/e/{a:path}", "/e", False),
    ("/e/{a:path}", "/e/{b:path}", True),
    ("/{a:path}/x", "/e/x", False),
    ("/{a:float}", "/1.5", False),
    ("/{a:uuid}", "/{a:uuid}", True),
    ("/{a}.json", "/x.json", False),
]
CLASH = """
    @router.get("/{id}")
    def one(): ...
    @router.get("/me")%s
    def me(): ...
"""

test_shadowing = table(
    "FAPI005",
    {f"{a} {b}": pair(a, b, dead) for a, b, dead in PATHS}
    | {
        "methods taken by two routes": """
    app = FastAPI()
    @app.get("/{id}")
    def one(): ...
    @app.put("/{id}")
    def two(): ...
    @app.api_route("/me", methods=["GET", "PUT"])  # error
    def me(): ...
    @app.head("/me")
    def head(): ...
""",
        "constants": """
    BASE = "/v1"
    router = APIRouter(prefix=BASE + "/users")
"""
        + CLASH % "  # error",
        "unreadable prefix": "\n    router = APIRouter(prefix=base())" + CLASH % "",
        "custom router": "\n    class Ours(APIRouter): ...\n    router = Ours()" + CLASH % "",
        "a route class that only logs": """
    from fastapi.routing import APIRoute
    class Logged(APIRoute):
        def get_route_handler(self): ...
    router = APIRouter(route_class=Logged)"""
        + CLASH % "  # error",
        "a route class that inherits its matching": """
    from fastapi.routing import APIRoute
    class Versioned(APIRoute):
        def matches(self, scope): ...
    class Old(Versioned): ...
    router = APIRouter(route_class=Old)"""
        + CLASH % "",
        "a library's route class, assigned to an app": """
    from versions import Versioned
    router = FastAPI()
    router.router.route_class = Versioned"""
        + CLASH % "",
        "a parent's route class": """
    from versions import Versioned
    router = APIRouter()"""
        + CLASH % "  # error"
        + """
    parent = APIRouter(route_class=Versioned)
    parent.include_router(router)
""",
        "included in a parameter": "\n    router = APIRouter()"
        + CLASH % "  # error"
        + """
    def register(app):
        app.include_router(router)
""",
        "alive under another inclusion": """
    app = FastAPI()
    router = APIRouter()
    @app.get("/{id}")
    def one(): ...
    @router.get("/me")
    def me(): ...
    app.include_router(router)
    app.include_router(router, prefix="/v2")
""",
        "mounted": """
    app = FastAPI()
    inner = FastAPI()
    @app.get("/{id}")
    def one(): ...
    @inner.get("/me")
    def me(): ...
    app.mount("", inner)
""",
        "two branches": """
    app = FastAPI()
    if DEBUG:
        @app.get("/")
        def one(): ...
    else:
        @app.get("/")
        def two(): ...
""",
        "two files on one router": """
    router = APIRouter()
    @router.get("/{id}")
    def one(): ...
    --- more
    from .web import router
    @router.get("/me")
    def me(): ...
""",
        "below its inclusion": """
    app = FastAPI()
    router = APIRouter()
    app.include_router(router)
"""
        + CLASH % "",
        "stacked": """
    app = FastAPI()
    @app.get("/me")  # error
    @app.get("/{id}")
    def one(): ...
""",
        "two apps of one factory": """
    def make():
        app = FastAPI()
        return app
    first = make()
    second = make()
    @first.get("/")
    def one(): ...
    @second.get("/")
    def two(): ...
""",
    },
)

test_events = table(
    "FAPI006",
    {
        "own lifespan": """
    app = FastAPI(
        lifespan=resources,
        on_startup=[warm],  # error
    )
    @app.on_event("startup")  # error
    def start(): ...
""",
        "the app's router": """
    app = FastAPI(lifespan=resources)
    app.router.add_event_handler("startup", warm)  # error
""",
        "no name": """
    def make():
        return FastAPI(on_shutdown=[close])  # warning
""",
        "hidden by keywords": """
    app = FastAPI(**settings)
    app.add_event_handler("startup", warm)  # warning
""",
        "lifespan in the factory": """
    def make():
        app = FastAPI(lifespan=resources)
        return app
    app = make()
    app.add_event_handler("startup", warm)  # error
""",
        "keyword of an included router": """
    router = APIRouter(on_startup=[warm])  # warning
    app = FastAPI(lifespan=resources)
    app.include_router(router)
""",
        "a lifespan all the way up": """
    router = APIRouter(lifespan=own, on_startup=[warm])  # error
    app = FastAPI(lifespan=resources)
    app.include_router(router)
""",
        "one router on the way has no lifespan": """
    router = APIRouter(lifespan=own, on_startup=[warm])  # warning
    parent = APIRouter()
    parent.include_router(router)
    app = FastAPI(lifespan=resources)
    app.include_router(parent)
""",
        "a router's lifespan, and an unknown app": """
    router = APIRouter(lifespan=own, on_startup=[warm])  # warning
    def register(app):
        app.include_router(router)
""",
        "mounted app": """
    inner = FastAPI()
    inner.add_event_handler("startup", warm)  # warning
    app = FastAPI(lifespan=resources)
    app.mount("/inner", inner)
""",
        "parameters and other calls": """
    def register(app: FastAPI):
        app.add_event_handler("startup", warm)  # warning
        app.router.on_event("startup")(warm)  # warning
    def other(bus: Bus, unknown):
        bus.add_event_handler("startup", warm)
        unknown.on_event("startup")
    class Server:
        def __init__(self):
            self.app = FastAPI(lifespan=run)
            self.app.add_event_handler("startup", warm)  # error
    Worker(on_startup=[warm])
""",
    },
)

TWICE = """
    @router.get("/a", operation_id="find")
    def a(): ...
    @router.get("/b", operation_id=%s)%s
    def b(): ...
"""

test_operation_ids = table(
    "FAPI008",
    {
        "once for two apps": "\n    router = APIRouter()"
        + TWICE % ("'find'", "  # error")
        + """
    first = FastAPI()
    second = FastAPI()
    first.include_router(router)
    second.include_router(router)
""",
        "custom router": "\n    class Ours(APIRouter): ...\n    router = Ours()"
        + TWICE % ("'find'", "  # error"),
        "constant": "\n    FIND = 'find'\n    router = APIRouter()" + TWICE % ("FIND", "  # error"),
        "unreadable": "\n    router = APIRouter()" + TWICE % ("name()", ""),
        "hidden by the inclusion": "\n    router = APIRouter()"
        + TWICE % ("'find'", "")
        + """
    app = FastAPI()
    app.include_router(router, include_in_schema=False)
""",
        "several methods": """
    router = APIRouter()
    @router.api_route("/a", methods=["GET", "HEAD"], operation_id="a")  # error
    def a(): ...
    @router.api_route("/b", methods=["GET", "get"], operation_id="b")
    def b(): ...
    @router.api_route("/c", methods=["GET", "PUT"], operation_id="c", include_in_schema=False)
    def c(): ...
""",
        "included twice": """
    router = APIRouter()
    @router.get("/a", operation_id="a")  # error
    def a(): ...
    app = FastAPI()
    app.include_router(router)
    app.include_router(router, prefix="/v2")
    app.include_router(router, prefix="/v3", include_in_schema=False)
""",
        "included twice, once under a condition": "\n    router = APIRouter()"
        + TWICE % ("'other'", "")
        + """
    app = FastAPI()
    app.include_router(router)
    if SERVES_V2:
        app.include_router(router, prefix="/v2")
""",
    },
)


test_routes_that_calls_add = table(
    "FAPI005",
    {
        "add_api_route": """
    app = FastAPI()
    app.add_api_route("/a/{x}", one)
    app.add_api_route("/a/me", two)  # error
    app.add_api_route("/a/me", two, methods=["POST"])
    app.add_api_route(unknown(), two)
    @app.get("/a/you")  # error
    def you(): ...
    @app.get("/b/{x}")
    def b(): ...
    app.router.add_api_route(path="/b/me", endpoint=lambda: 1)  # error
    app.get("/b/you", tags=list("a"))(you)  # error
    app.add_api_route("/b/they", two, route_class_override=Theirs)
    other.add_api_route("/b/me", two)
""",
        "on a router in an attribute": """
    class Users:
        def __init__(self):
            self.router = APIRouter()
            self.router.add_api_route("/{name}", self.one)
            self.router.add_api_route("/me", self.me)  # error
    class Others:
        def __init__(self):
            self.router = APIRouter()
            self.router.add_api_route("/me", self.me)
""",
        "in functions, whose order is not known": """
    app = FastAPI()
    def last():
        app.add_api_route("/{x}", one)
    def first():
        app.add_api_route("/me", two)
    app.add_api_route("/you", two)
""",
        "websockets": """
    app = FastAPI()
    @app.get("/{x}")
    def page(): ...
    @app.websocket("/{x}")
    def room(): ...
    app.add_api_websocket_route("/lobby", room)  # error
""",
        "mounts": """
    from fastapi.staticfiles import StaticFiles
    app = FastAPI()
    router = APIRouter()
    @router.post("/static/upload")  # error
    def upload(): ...
    @app.get("/static/first")
    def first(): ...
    app.mount("/static/", StaticFiles(directory="a"))
    app.include_router(router)
    @app.get("/static")
    def index(): ...
    @app.get("/statics/a")
    def other(): ...
    app.mount("/", StaticFiles(directory="b"))
    app.mount("/media", StaticFiles(directory="c"))  # error
""",
    },
)

test_routers_without_decorators = table(
    "FAPI003",
    {
        "calls and websockets": """
    app = FastAPI()
    added = APIRouter()  # error
    sockets = APIRouter()  # error
    empty = APIRouter()
    added.add_api_route("/a", a)
    @sockets.websocket("/b")
    def b(): ...
""",
        "included in an attribute": """
    router = APIRouter()
    router.add_api_route("/a", a)
    class Part:
        def __init__(self):
            self.router = APIRouter()
            self.router.include_router(router)
""",
    },
)

INCLUDED = """
    app = FastAPI()
    router = APIRouter()
    @router.get("/a", operation_id="find")%s
    def a(): ...
    %s:
        app.include_router(router, prefix=f"/{version}")
"""

test_repeated_inclusions = table(
    "FAPI008",
    {
        "two passes of a loop": INCLUDED % ("  # error", "for version in ('v1', 'v2')"),
        "one pass": INCLUDED % ("", "for version in ['v1']"),
        "passes that cannot be counted": INCLUDED % ("", "for version in versions()"),
        "in one branch": INCLUDED % ("  # error", "if on") + "        app.include_router(router)",
    },
)
