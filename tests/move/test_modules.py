"""Moving modules and packages."""

import json
import stat

import pytest

from tests.check.driving import found, inwards, report
from tests.move.projects import moved, read, refused

DB, STORE = "shop.infrastructure.db", "shop.infrastructure.sql.store"
USER = "shop/infrastructure/user.py"

STYLES = {
    "names": ("from shop.infrastructure.db import Db", f"from {STORE} import Db"),
    "star": ("from .db import *", "from .sql.store import *"),
    "module": ("from . import db", "from .sql import store as db"),
    "alias": (f"import {DB} as d", f"import {STORE} as d"),
    "name list": (
        "from shop.infrastructure import db, mail  # noqa",
        "from shop.infrastructure import mail  # noqa\n"
        "from shop.infrastructure.sql import store as db  # noqa",
    ),
    "wrapped list": (
        "from . import (\n    db,  # why\n    mail,\n)",
        "from . import (\n    mail,\n)\nfrom .sql import store as db  # why",
    ),
    "shared line": (
        "if 1: from . import db, mail; x = 1",
        "if 1: from . import mail; from .sql import store as db; x = 1",
    ),
    "continued line": ("from \\\n  .db import Db", "from \\\n  .sql.store import Db"),
    "chain": (f"import {DB}\n{DB}.Db()", f"import {STORE}\n{STORE}.Db()"),
    "chain from the package": (
        f"import {DB}\nfrom shop import infrastructure as i\ni.db.Db()",
        f"import {STORE}\nfrom shop import infrastructure as i\ni.sql.store.Db()",
    ),
    "pattern": (
        f"import {DB}\nmatch 1:\n    case {DB}.Db(): ...",
        f"import {STORE}\nmatch 1:\n    case {STORE}.Db(): ...",
    ),
    "string annotation": (
        f"if TYPE_CHECKING:\n    import {DB}\ndef f(é: list['{DB}.Db']) -> '{DB}.Db': ...",
        f"if TYPE_CHECKING:\n    import {STORE}\ndef f(é: list['{STORE}.Db']) -> '{STORE}.Db': ...",
    ),
    "loader": (
        f"import importlib\nimportlib.import_module('{DB}')",
        f"import importlib\nimportlib.import_module('{STORE}')",
    ),
    "relative loader": (
        "from importlib import import_module\nimport_module('.db', __package__)",
        "from importlib import import_module\nimport_module('.sql.store', __package__)",
    ),
    "loader of a constant": (
        f"import importlib\nN = '{DB}'\nimportlib.import_module(N)",
        f"import importlib\nN = '{STORE}'\nimportlib.import_module(N)",
    ),
    "patch": (
        f"@mock.patch(\n    '{DB}.Db')\ndef f(): ...",
        f"@mock.patch(\n    '{STORE}.Db')\ndef f(): ...",
    ),
    "a parameter of that name": (f"def f(shop): {DB}", None),
    "lookalike": ("from . import db_tools\nfrom .mail import db", None),
}


@pytest.mark.parametrize(("old", "new"), STYLES.values(), ids=list(STYLES))
def test_importers_keep_their_style(shop, old, new):
    shop.write({"shop/infrastructure/mail.py": "db = 1\n", "shop/infrastructure/db_tools.py": ""})
    shop.write({USER: old + "\n"})
    moved(shop, DB, STORE)
    assert read(shop, USER) == (new or old) + "\n"


def test_a_package_takes_its_stubs_data_and_relative_imports_along(shop):
    inside = "from . import b\nfrom ..db import Db\nfrom ...domain import order\n"
    files = {"__init__.py": "", "a.py": inside, "a.pyi": inside, "b.py": "", "rows.csv": "1"}
    shop.write({f"shop/infrastructure/sql/{name}": text for name, text in files.items()})
    moved(shop, "shop/infrastructure/sql", "shop.infrastructure.stores.sql")
    deeper = "from . import b\nfrom ...db import Db\nfrom ....domain import order\n"
    for name, text in (files | {"a.py": deeper, "a.pyi": deeper, "../__init__.py": ""}).items():
        assert read(shop, f"shop/infrastructure/stores/sql/{name}") == text
    assert not (shop.root / "shop/infrastructure/sql").exists()


def test_namespace_packages_get_no_init(shop):
    shop.write({"shop/infrastructure/__init__.py": None})
    moved(shop, DB, STORE)
    assert not (shop.root / "shop/infrastructure/sql/__init__.py").exists()


def test_a_module_becomes_a_package(shop):
    shop.write({USER: "from .db import Db\n", "shop/infrastructure/db.pyi": "class Db: ...\n"})
    shop.write({"tests/test_a.py": f"import {DB}\nfrom shop.infrastructure import db\n"})
    assert "mention" not in moved(shop, DB, f"{DB}.core")
    assert read(shop, USER) == "from .db.core import Db\n"
    names = sorted(path.name for path in (shop.root / "shop/infrastructure/db").iterdir())
    assert names == ["__init__.py", "core.py", "core.pyi"]


def test_a_name_that_hides_the_module_stays(shop):
    shop.write({"shop/application/__init__.py": "from .place import place\n"})
    shop.write({USER: (text := "from shop.application import place\n")})
    moved(shop, "shop.application.place", "shop.application.placing")
    assert read(shop, USER) == text
    assert read(shop, "shop/application/__init__.py") == "from .placing import place\n"


def test_a_package_that_uses_its_module_without_importing_it(shop):
    shop.write({"shop/infrastructure/__init__.py": "from .db import Db\nprint(db.__doc__)\n"})
    moved(shop, DB, STORE)
    assert read(shop, "shop/infrastructure/__init__.py") == (
        "from .sql.store import Db\nfrom .sql import store as db\nprint(db.__doc__)\n"
    )


def test_the_table_and_entry_points_follow(shop):
    table = (
        '[project.scripts]\nshop = "shop.infrastructure.db:Db"  # runs\n'
        '[tool.inwards]\nlayers = [\n  { name = "shop", modules = ["shop.*", \'!shop.x\'] },\n]\n'
        '[[tool.inwards.contracts]]\nname = "shop"\ntype = "forbidden"\nmodules = ["shop.domain"]\n'
        'targets = ["shop.application"]\nexceptions = ["shop.domain.order -> shop.application"]\n'
        '[tool.other]\npackage = "shop"\n'
    )
    shop.write({"pyproject.toml": "\ufeff" + table.replace("\n", "\r\n")})
    shop.write(
        {"tests/test_a.py": "import shop\nimport shop.domain.order\nshop.domain.order.Order\n"}
    )
    out = moved(shop, "shop", "store")
    expected = table.replace("shop.", "store.").replace("\n", "\r\n")
    assert read(shop, "pyproject.toml") == "\ufeff" + expected
    assert read(shop, "tests/test_a.py") == (
        "import store as shop\nimport store.domain.order\nstore.domain.order.Order\n"
    )
    assert 'package = "shop"' in out


def test_keys_that_name_modules_follow(shop):
    contract = (
        '[[tool.inwards.contracts]]\nname = "c"\ntype = "dependencies"\n'
        '[tool.inwards.contracts.may-import]\n"shop.domain" = []\n'
        '"shop.application" = ["@inner"]\n'
        '[tool.inwards.contracts.groups]\ninner = ["shop.domain"]\n'
        '[[tool.inwards.names]]\npattern = "order.py"\nonly-in = ["shop.domain"]\n'
    )
    shop.configure(contract)
    moved(shop, "shop.domain", "shop.core")
    assert read(shop, "pyproject.toml").endswith(contract.replace("shop.domain", "shop.core"))


def test_an_importer_that_cannot_be_read_is_listed(shop):
    shop.write({USER: b"from . import db\nx = '\xff'\n"})
    assert f"{USER}:1: from . import db" in moved(shop, DB, STORE)


def test_other_mentions_are_listed(shop):
    shop.write(
        {"docs/a.md": f"\nSee `{DB}`.\nNot {DB}_tools.\n", USER: f"# {DB}\nAPPS = ['{DB}']\n"}
    )
    shop.write({"Makefile": "lint shop/infrastructure/db.py\ntest infrastructure.db\n"})
    lines = moved(shop, DB, STORE).split("by hand:\n")[1].splitlines()
    places = [line.split(": ")[0].strip() for line in lines]
    assert places == ["Makefile:1", "Makefile:2", "docs/a.md:2", f"{USER}:1", f"{USER}:2"]


def test_old_violations_stay_old(shop):
    hidden = '  # inwards: ignore[INW001] reason="legacy"'
    shop.write({"shop/infrastructure/mail.py": "", "shop/domain/a.py": f"from {DB} import Db\n"})
    shop.write({"shop/domain/b.py": f"from shop.infrastructure import db, mail{hidden}\n"})
    inwards(shop, "baseline")
    assert "clears no violation" in moved(shop, DB, STORE)
    moved(shop, "shop.domain.a", "shop.domain.c")
    summary = report(shop, "--strict-baseline")["summary"]
    assert (summary["baselined"], summary["suppressed"], found(shop)) == (1, 2, [])
    assert "Clears 2 violations" in moved(shop, STORE, "shop.domain.store")
    assert json.loads(read(shop, "inwards-baseline.json"))["violations"] == []
    assert read(shop, "shop/domain/b.py") == (
        f"from shop.infrastructure import mail{hidden}\nfrom shop.domain import store as db\n"
    )


REFUSALS = {
    "exists": ({}, "shop.domain.order", "exists already"),
    "is a package": ({}, "shop.domain", 'name "shop.domain.db"'),
    "below a module": ({}, "shop.domain.order.db", "is a module"),
    "bound in the package": (
        {"shop/domain/__init__.py": "db = 1"},
        "shop.domain.db",
        "already has",
    ),
    "hides its new package": (
        {"shop/infrastructure/__init__.py": "from . import db"},
        f"{DB}.core",
        "would hide",
    ),
    "standard library": ({}, "json", "would hide"),
    "library": ({USER: "import redis"}, "redis.db", "would hide"),
    "adds an error": (
        {"shop/infrastructure/db.py": "import shop.application"},
        "shop.domain.db",
        "adds 1 violation",
    ),
    "leaves the layers": ({}, "shop.db", "loosens"),
    "failing cycle": (
        {
            "shop/domain/__init__.py": "from shop.a import A",
            "shop/a.py": f"from {DB} import Db\nA = 1",
        },
        "shop.domain.db",
        "failing import cycle",
    ),
    "computed loader": (
        {USER: "import importlib\nimportlib.import_module('shop.infrastructure' + '.db')"},
        STORE,
        "cannot be rewritten",
    ),
}


@pytest.mark.parametrize(("files", "new", "reason"), REFUSALS.values(), ids=list(REFUSALS))
def test_refusals(shop, files, new, reason):
    shop.write(files)
    assert reason in refused(shop, DB, new)


def test_force_overrides_an_added_error(shop):
    shop.write({"shop/infrastructure/db.py": "import shop.application\n"})
    assert "Adds 1 violation" in moved(shop, DB, "shop.domain.db", "--force")
    assert found(shop) == ["INW001 shop/domain/db.py:1"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("shop.infrastructure.bd", "a", "Did you mean"),
        (f"{DB}.Db", "a", f'write "{DB}:Db"'),
        (DB, "shop.class", "not a name"),
        (DB, "shop..db", "not a name"),
        (f"{DB}:", "shop.db", "not a name"),
        (DB, "../outside.py", "not inside the project"),
        ("", "a", "no module"),
    ],
)
def test_bad_input(shop, old, new, said):
    done = inwards(shop, "move", old, new)
    assert (done.code, said in done.err) == (2, True), done.err


def test_bytes_and_modes_survive_and_the_patch_is_the_move(shop):
    body = "".join(f"x{n} = 'é{n}'\r\n" for n in range(9))
    latin = ("# coding: latin-1\r\nfrom . import mail\r\n" + body).encode("latin-1")
    shop.write({"shop/infrastructure/db.py": latin, "shop/infrastructure/mail.py": ""})
    shop.write({USER: "\ufefffrom . import db, mail\r\n# end"})
    (shop.root / "shop/infrastructure/db.py").chmod(0o755)
    shop.commit()
    before = shop.files()
    patch = inwards(shop, "move", DB, STORE, "--dry-run").out
    assert shop.files() == before
    moved(shop, DB, STORE)
    after, store = shop.files(), shop.root / "shop/infrastructure/sql/store.py"
    assert store.read_bytes() == latin.replace(b"from . ", b"from .. ")
    assert stat.S_IMODE(store.stat().st_mode) == 0o755
    assert read(shop, USER) == "\ufefffrom . import mail\r\nfrom .sql import store as db\r\n# end"
    shop.git("add", "-A")
    assert "\nR" in "\n" + shop.git("status", "--short")
    shop.git("reset", "-q", "--hard")
    (shop.home / "patch").write_bytes(patch.encode(errors="surrogateescape"))
    shop.git("apply", str(shop.home / "patch"))
    assert shop.files() == after


@pytest.mark.parametrize(
    ("name", "text", "is_listed"),
    [
        ("setup.py", "setup(packages=['shop'])", True),
        ("setup.py", "setup(packages=find_packages())", False),
        ("setup.cfg", "[options]\npackages =\n    shop", True),
        ("setup.cfg", "[options]\npackages = find:", False),
        ("pyproject.toml", '[tool.setuptools]\nzip-safe = true\npackages = ["shop"]', True),
        ("pyproject.toml", '[tool.hatch.build]\npackages = ["shop"]', False),
    ],
)
def test_a_list_of_packages_that_lacks_the_new_one(shop, name, text, is_listed):
    start = read(shop, name) if name == "pyproject.toml" else ""
    shop.write({name: f"{start}\n{text}\n"})
    assert (f"  {name}:" in moved(shop, DB, STORE)) == is_listed


def test_a_mirror_of_the_package_is_listed(shop):
    shop.write({"store/__init__.py": "", USER: "import store\nstore.infrastructure.db.Db\n"})
    shop.write({"shop/domain/infrastructure/db.py": ""})
    assert f"{USER}:2" in moved(shop, DB, STORE)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("old", [DB, f"{DB}:Db"])
def test_a_nul_byte_is_named_with_its_line(shop, old, end):
    importer = f"from .db import Db{end}{end}\0{end}"
    shop.write({"shop/infrastructure/db.py": "class Db: ...\n", USER: importer})
    assert f"{USER}:3 has a NUL byte" in refused(shop, old, STORE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("user", "other"), ("user:Db", "other"), ("db:Db", "user")],
)
def test_a_file_that_cannot_be_decoded_is_named_with_the_cause(shop, old, new):
    shop.write({"shop/infrastructure/db.py": "class Db: ...\n", USER: "Db = 1\n".encode("utf-16")})
    said = refused(shop, f"shop.infrastructure.{old}", f"shop.infrastructure.{new}")
    assert f"{USER} cannot be read: it is saved as UTF-16." in said


@pytest.mark.parametrize(
    ("line", "levels"),
    [
        ("join(dirname(__file__), 'sql')", 1),
        ("def f():\n    own = os.path.abspath(__file__)\n    return os.path.dirname(own)", 1),
        ("HERE = Path(__file__).resolve().parent", 1),
        ("Path(__file__).with_name('a.sql')", 1),
        ("HERE = Path(__file__).parent\nHERE.parent / 'a.sql'", 2),
        ("join(dirname(__file__), '..', 'a.sql')", 2),
        ("Path(__file__).parents[2] / '.env'", 3),
        ("own = __file__\nown = str(own)\nprint(own, '...')", 0),
        ("dirname(os.__file__)", 0),
    ],
)
def test_a_folder_that_is_taken_from_the_module_s_path(shop, line, levels):
    shop.write({"shop/infrastructure/db.py": line + "\n"})
    lost = {"infrastructure.store": False, "application.db": levels == 1}
    for new, is_lost in {**lost, "infrastructure.inner.db": levels > 0}.items():
        done = inwards(shop, "move", DB, f"shop.{new}", "--dry-run")
        assert (done.code, "takes the folder" in done.err) == (int(is_lost), is_lost), done.err


def test_a_package_takes_its_data_along(shop):
    finding = "Path(__file__).parent.parent / 'a.sql'\n"
    shop.write({"shop/infrastructure/db/x/y.py": finding, "shop/infrastructure/db/a.sql": ""})
    moved(shop, DB, STORE)
