"""A move changes which modules its importers load."""

import pytest

from tests.move.projects import moved, refused

PACKAGE = "shop.infrastructure"
OLD, NEW = f"{PACKAGE}.db", f"{PACKAGE}.money"


def write(shop, **texts):
    shop.write({f"shop/infrastructure/{name}.py": f"{text}\n" for name, text in texts.items()})


# The module that has `f`, and the one that it loads to have something filled.
REGISTRIES = {
    "an item": ("f = {}", "from .db import f\nf['a'] = 1"),
    "as an attribute": ("f = []", "from . import db\nfor a in 'ab':\n    db.f.append(a)"),
    "a decorator": (
        "f = {}\ndef mark(g):\n    f[g] = 1",
        "from .db import mark\n@mark\ndef h(): ...",
    ),
    "a decorator with arguments": (
        "_all = {}\ndef f(key):\n    def mark(g):\n        _all[key] = g\n    return mark",
        "from .db import f\n@f('a')\ndef h(): ...",
    ),
    "a method": ("f = Router()", "from .db import f\n@f.get('/')\ndef h(): ..."),
    "a function of its own": ("f = []", "from .db import f\ndef fill():\n    f.append(1)\nfill()"),
    "a hook": (
        "class f:\n    kinds = []\n    def __init_subclass__(cls):\n        cls.kinds.append(cls)",
        "from .db import f\nclass A(f): ...",
    ),
    "subclasses": (
        "class f:\n    def kinds(self):\n        return f.__subclasses__()",
        "from .db import f\nclass A(f): ...",
    ),
    "one that it uses": (
        "from .third import ALL\ndef f(): return ALL",
        "from .third import ALL\nALL.append(1)",
    ),
}


@pytest.mark.parametrize(("source", "filler"), REGISTRIES.values(), ids=list(REGISTRIES))
def test_a_registry_that_another_module_fills(shop, source, filler):
    write(shop, db=f"{source}\nfrom . import plugin", plugin=filler, third="ALL = []")
    write(shop, user="from .db import f", other="from . import db")
    assert f'would no longer load "{PACKAGE}.plugin"' in refused(shop, f"{OLD}:f", NEW)
    write(shop, user="from . import db, plugin\nfrom .db import f")
    moved(shop, f"{OLD}:f", NEW)


@pytest.mark.parametrize("filler", ["f['a']", "def h():\n    f['a'] = 1", "class A(f): ..."])
def test_a_module_that_fills_nothing_as_it_loads_may_be_lost(shop, filler):
    write(shop, db="f = {}\nfrom . import plugin", plugin=f"from .db import f\n{filler}")
    write(shop, user="from .db import f")
    moved(shop, f"{OLD}:f", NEW)


def test_a_module_leaves_the_package_that_fills_it(shop):
    write(shop, __init__="from . import plugin", db="ALL = []")
    write(shop, plugin="from .db import ALL\nALL.append(1)")
    shop.write({"shop/infrastructure_user.py": f"from {OLD} import ALL\n"})
    assert "would no longer load" in refused(shop, OLD, "shop.domain.db")


def test_the_last_import_of_a_module_that_registers_something(shop):
    write(shop, db="from .third import ALL\nALL.append(1)\ndef f(): ...", third="ALL = []")
    write(shop, user="from .db import f\nfrom .third import ALL")
    assert f'no longer load "{OLD}"' in refused(shop, f"{OLD}:f", NEW)
    write(shop, other="from . import db")
    moved(shop, f"{OLD}:f", NEW)


MANIFEST = """[project]
name = "shop"
dependencies = ["pyyaml"]
optional-dependencies.typing = ["mypy"]
"""
DEMANDS = {
    "import mypy.plugin": "not a required dependency",
    "import winreg": "some systems lack",
    "import sys\nassert sys.platform == 'win32'": "may refuse to load",
    "import os\nif os.name != 'nt':\n    raise ImportError": "may refuse to load",
}


@pytest.mark.parametrize(("home", "reason"), DEMANDS.items())
def test_a_new_module_that_does_not_load_everywhere(shop, home, reason):
    shop.configure(MANIFEST)
    write(shop, db="def f(): ...", money=home, user="from .db import f")
    assert reason in refused(shop, f"{OLD}:f", NEW)
    write(shop, user="from .db import f\nfrom . import money")
    moved(shop, f"{OLD}:f", NEW)


def test_a_name_that_brings_an_optional_library_along(shop):
    shop.configure(MANIFEST)
    write(shop, db="import mypy\ndef f(): mypy", money="")
    assert "not a required dependency" in refused(shop, f"{OLD}:f", NEW)


@pytest.mark.parametrize(
    ("home", "is_listed"),
    [
        ("import yaml", False),
        ("try:\n    import mypy\nexcept ImportError:\n    pass", False),
        ("import undeclared", True),
        ("warnings.warn('Deprecated.')", True),
    ],
)
def test_what_may_not_load_is_listed(shop, home, is_listed):
    shop.configure(MANIFEST)
    write(shop, db="def f(): ...", money=home, user="from .db import f")
    assert ("money.py:1" in moved(shop, f"{OLD}:f", NEW)) == is_listed


@pytest.mark.parametrize("early", ["settings", "apps", "__init__"])
def test_models_would_load_before_django_is_set_up(shop, early):
    models = "from django.db import models\nclass A(models.Model): ..."
    write(shop, db="f = 1", models=models, user="from .db import f", **{early: "from .db import f"})
    assert "before Django is set up" in refused(shop, f"{OLD}:f", f"{PACKAGE}.models")
    write(shop, **{early: ""})
    moved(shop, f"{OLD}:f", f"{PACKAGE}.models")


def test_a_module_that_the_package_loads_only_when_needed(shop):
    write(shop, db="def f(): ...\ndef g():\n    from . import money", money="")
    shop.write({"shop/__init__.py": f"from {OLD} import f, g\n"})
    assert "only when needed" in refused(shop, f"{OLD}:f", NEW)
    write(shop, db="def f(): ...\ndef g(): ...")
    moved(shop, f"{OLD}:f", NEW)


def test_a_name_leaves_a_module_for_one_system(shop):
    write(
        shop, db="import sys\nassert sys.platform == 'win32'\nfrom ctypes import windll\nf = windll"
    )
    assert "only on some systems" in refused(shop, f"{OLD}:f", NEW)
