"""What INW103 and INW104 keep between checks changes only the time."""

import random
import shutil
import time

import pytest

from inwards_engine import Project
from inwards_engine.base import files
from inwards_engine.rules.dependencies.needs import Needs
from tests.dependencies.projects import SITE, installed, project

ON = 'rules.extend-select = ["INW103", "INW104"]\n'
SOURCES = [f"shop/infrastructure/{name}.py" for name in ("a", "b", "c", "tools/helper")]
LINES = [
    *("import yaml", "import zebra", "import helper", "import attrs", "import google.auth", ""),
    *("try:\n    import yaml\nexcept ImportError: ...", "def f():\n    import yaml"),
    "import sys\nsys.path.append(TOOLS)",
]
# Each file's versions. None adds or removes a module, which would drop all that is kept.
OTHERS = {
    "requirements.txt": ["", "pyyaml\nacme", "attrs\ngoogle-auth", "acme\n???"],
    "uv.lock": ["", '[[package]]\nname = "attrs"\ndependencies = [{ name = "pyyaml" }]\n'],
    "shop/infrastructure/requirements.txt": ["", "zebra"],
}


@pytest.fixture(autouse=True)
def trusted_stamps(monkeypatch):
    monkeypatch.setattr(files, "_FINE_TICK_NS", 0)


def write(shop, texts):
    time.sleep(0.02)  # A file's times advance by the kernel's tick.
    shop.write(texts)


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_give_the_report_of_a_fresh_check(shop, seed):
    rng, config = random.Random(seed), shop.root / "pyproject.toml"
    shop.configure(ON)
    write(shop, dict.fromkeys([*SOURCES, *OTHERS], "") | installed("acme"))
    resident, reports = Project(config, cache=False), set()
    for _ in range(50):
        path = rng.choice([*SOURCES, *OTHERS])
        text = rng.choice(OTHERS[path]) if path in OTHERS else "\n".join(rng.sample(LINES, 3))
        write(shop, {path: text})
        if rng.random() < 0.2:
            shutil.rmtree(shop.root / SITE / "acme-1.0.dist-info")
            shop.write(installed("acme", rng.choice(["zebra.py", "acme.py"])))
        fresh = Project(config, cache=False).check().findings
        assert resident.check().findings == fresh
        reports.add(tuple(fresh))
    assert len(reports) > 10


def test_an_edit_has_only_its_own_file_judged_again(shop, monkeypatch):
    shop.configure(ON + project("attrs"))
    write(shop, dict.fromkeys(SOURCES, "import attrs, yaml\n"))
    resident, judged, real = Project(shop.root / "pyproject.toml"), [], Needs.__init__
    resident.check()
    monkeypatch.setattr(Needs, "__init__", lambda *given: judged.append(given[1]) or real(*given))
    write(shop, {SOURCES[0]: "\nimport yaml\n"})
    assert [finding.line for finding in resident.check().findings] == [2, 1, 1, 1]
    assert [file.module for file in judged] == ["shop.infrastructure.a"]
