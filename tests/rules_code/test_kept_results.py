"""The opt-in rules follow names into other files, and their results are kept between checks."""

import pytest

from inwards_engine import Project
from inwards_engine.config.catalog import RULES
from inwards_engine.syntax import modules
from tests.shop import TABLE

CODES = [code for code, rule in RULES.items() if rule.ignores_test_modules]
CONFIG = f"""{TABLE}
[tool.inwards.rules]
extend-select = {CODES}
construct-only-in.role = ["shop.infrastructure.db"]
construct-only-in.allowed-in = ["shop.infrastructure.wiring"]
router-wiring.entrypoints = ["shop.infrastructure.web:app"]
"""
FILES = {
    "web": """\
from fastapi import Depends, FastAPI
from .errors import HANDLERS, Missing, answer
from .guard import guard
from .hooks import lifespan
from .orders import router
app = FastAPI(dependencies=[Depends(guard)], exception_handlers=HANDLERS, lifespan=lifespan)
app.add_exception_handler(Missing, answer)
app.add_event_handler("startup", print)
app.include_router(router)
""",
    "orders": """\
from fastapi import Depends
from .errors import Gone, Missing
from .names import FIRST, ID
from .routers import router
from .store import Unit, cache, load
@router.get(FIRST, operation_id=ID, summary="")
async def one(unit: Unit, rows=Depends(load())) -> int:
    cache.get(1)
    unit.commit()
    raise Missing
@router.get("/me", operation_id="me")
def me() -> int:
    raise Gone
""",
    "routers": "from fastapi import APIRouter\nrouter = APIRouter(include_in_schema=True)\n",
    "spare": "from fastapi import APIRouter\nspare = APIRouter()\n@spare.get('/')\ndef a(): ...\n",
    "errors": """\
from fastapi import Response
class Missing(Exception): ...
class Gone(Exception): ...
def answer(request, error):
    return Response(status_code=200)
HANDLERS = {Gone: lambda request, error: Response(status_code=201)}
""",
    "guard": "from fastapi import HTTPException\ndef guard(): ...\n",
    "hooks": "lifespan = None\n",
    "names": "FIRST = '/one'\nID = 'one'\nTABLE = 'order'\n",
    "store": """\
import redis
from sqlalchemy.orm import Session
Unit = int
cache = {}
def load(): return print
""",
    "tables": "from .names import TABLE\nclass Order(Base):\n    __tablename__ = TABLE\n",
    "wiring": "class Db: ...\n",
    "jobs": "from .wiring import Db\nDb()\n",
    "kinds": "class Record: ...\n",
    "ports": "from .kinds import Record\nclass Row(Record): ...\n",
    "adapters": "from .kinds import Record\nclass Row(Record): ...\n",
}
# The rule whose findings change, the file that changes them, and what is replaced by what.
CHANGES = [
    ("INW012", "store", "Unit = int", "Unit = Session"),
    ("INW013", "store", "{}", "redis.Redis()"),
    ("INW014", "kinds", "Record:", "Record(Exception):"),
    ("INW015", "wiring", "class Db: ...", "from .db import Db"),
    ("INW016", "names", "'order'", "'Orders'"),
    ("INW020", "kinds", "Record:", "Record(Exception):"),
    ("FAPI001", "routers", "True", "False"),
    ("FAPI002", "guard", "...", "raise HTTPException(401)"),
    ("FAPI002", "errors", "200", "404"),
    ("FAPI002", "errors", "201", "410"),
    ("FAPI003", "web", "app.include_router(router)", ""),
    ("FAPI003", "jobs", "Db()", "from .spare import spare\nDb(spare)"),
    ("FAPI005", "names", "/one", "/{id}"),
    ("FAPI006", "hooks", "None", "make()"),
    ("FAPI008", "names", "'one'", "'me'"),
    ("FAPI009", "store", "return print", "yield 1"),
]


def path_of(name):
    return f"shop/infrastructure/{name}.py"


@pytest.fixture
def config(shop, aged_files):
    # Nothing is kept of a project so small that it is checked sooner than a cache is read.
    filler = {path_of(f"filler{number}"): "" for number in range(30)}
    shop.write({path_of(name): text for name, text in FILES.items()} | filler)
    shop.write({"pyproject.toml": CONFIG})
    return shop.root / "pyproject.toml"


@pytest.mark.parametrize(("code", "name", "old", "new"), CHANGES)
@pytest.mark.parametrize("paths", [None, ["shop/infrastructure"]], ids=["whole", "partial"])
def test_kept_and_fresh_results_agree(shop, config, code, name, old, new, paths):
    resident = Project(config, cache=False)
    before = resident.check(paths).findings
    assert Project(config).check(paths).findings == before
    shop.write({path_of(name): FILES[name].replace(old, new) + "\n"})
    fresh = Project(config, cache=False).check(paths).findings
    assert code in {found.code for found in set(before) ^ set(fresh)}
    assert resident.check(paths).findings == fresh
    assert Project(config).check(paths).findings == fresh


@pytest.fixture
def parsed_by_check(shop, config, monkeypatch):
    """Check as a new process would, and return the names of the files that were parsed."""
    texts = []
    parse = modules.parse_python
    monkeypatch.setattr(modules, "parse_python", lambda data: texts.append(data) or parse(data))

    def check():
        texts.clear()
        monkeypatch.setattr(modules, "_kept", {})
        monkeypatch.setattr(modules, "_kept_bytes", [0])
        Project(config).check()
        names = {(shop.root / path_of(name)).read_bytes(): name for name in FILES}
        return [names[text] for text in texts if text in names]

    return check


def test_a_cold_check_parses_a_file_once(parsed_by_check):
    parsed = parsed_by_check()
    assert parsed.count("orders") == parsed.count("web") == 1


def test_a_warm_check_parses_only_what_rests_on_a_change(shop, parsed_by_check):
    parsed_by_check()
    assert parsed_by_check() == []
    shop.write({path_of("tables"): FILES["tables"] + "\n"})
    assert sorted(parsed_by_check()) == ["names", "tables"]
