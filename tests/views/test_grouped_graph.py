import json

import pytest

from inwards_engine import InwardsError, Project
from inwards_engine.facts.kinds import ALL_KINDS
from inwards_engine.views import GRAPH_FORMATS, CheckedImports, grouped, open_project
from tests.shop import REPOSITORY

FILES = {
    "shop/application/place.py": "from shop.domain import order, rules\nimport requests\n",
    "shop/domain/rules.py": "from .order import (\n    A,\n    B,\n)\n",
    "shop/domain/order.py": "import flask\nfrom shop.application.place import (\n    place)\n",
    "shop/infrastructure/db.py": "if TYPE_CHECKING:\n    import shop.domain.order\n",
}


@pytest.fixture
def graph(shop, monkeypatch, valid):
    shop.write(FILES)
    monkeypatch.chdir(shop.root)
    return lambda **options: valid(grouped(CheckedImports(open_project()), **options))


def edges(graph):
    def spelled(edge):
        marks = [v["code"] for v in edge["violations"]] + ["cycle"] * edge["cycle"]
        said = " ".join([f"{edge['from']}>{edge['to']}", str(edge["imports"]), *marks])
        return said.replace("shop.", "")

    return sorted(map(spelled, graph["edges"]))


def test_layers_come_in_order_with_counts_violations_and_cycles(graph):
    found = graph()
    assert [n["id"] for n in found["nodes"]] == ["infrastructure", "application", "domain", "flask"]
    assert edges(found) == [
        "application>domain 2 cycle",
        "domain>application 1 INW001 cycle",
        "domain>flask 1 INW005",
        "infrastructure>domain 1",
    ]
    assert found["cycles"] == [["application", "domain"]]


def test_type_only_imports_close_no_cycle(graph, shop):
    shop.write({"shop/domain/order.py": "import shop.infrastructure.db"})
    assert graph()["cycles"] == []


def test_without_a_config_the_one_product_package_is_opened(graph, shop):
    shop.write({"pyproject.toml": "", "tests/test_a.py": "import shop.domain", "setup.py": ""})
    shop.write({".gitignore": "build/\n", "build/lib/copy.py": "import shop.domain"})
    shop.git("init", "-q")
    assert edges(graph()) == [
        "application>domain 2 cycle",
        "domain>application 1 cycle",
        "infrastructure>domain 1",
        "tests>domain 1",
    ]
    assert edges(graph(depth=1)) == ["tests>shop 1"]


def test_focus_opens_a_package_and_drops_what_does_not_touch_it(graph):
    assert edges(graph(focus="shop.application")) == [
        "application.place>domain 2 cycle",
        "domain>application.place 1 INW001 cycle",
    ]
    assert edges(graph(focus="requests")) == ["application>requests 1"]
    assert edges(graph(focus="infrastructure", by="layer")) == ["infrastructure>domain 1"]


def test_contexts_and_contracts(graph, shop):
    shop.configure(
        '[[tool.inwards.contexts]]\nname = "part"\nmodules = ["shop.domain.*"]\n'
        'public = ["shop.domain.*"]\n'
        '[[tool.inwards.contracts]]\nname = "offline"\ntype = "forbidden"\n'
        'modules = ["shop.infrastructure"]\ntargets = ["requests"]\n'
    )
    found = edges(graph(by="context"))
    assert "part.rules>part.order 1 INW002 INW002 cycle" in found
    assert "infrastructure>part.order 1 INW101" in found


def test_every_finding_of_the_check_is_counted_once(graph, shop):
    shop.configure('cycles = ["modules"]')
    shop.write(
        {"loose.py": "", "shop/domain/a.py": "import shop.domain.gone, loose\n__import__(x)"}
    )
    found = graph()
    placed = [v["code"] for item in found["nodes"] + found["edges"] for v in item["violations"]]
    assert sorted(placed) == ["INW001", "INW004", "INW005", "INW006", "INW010"]
    assert len(placed) + found["otherFindings"] == len(Project("pyproject.toml").check().findings)


def test_the_baseline_is_told_apart(graph, shop):
    shop.run("baseline")
    found = graph()
    assert [v["accepted"] for edge in found["edges"] for v in edge["violations"]] == [True, True]
    assert "1 in the baseline" in GRAPH_FORMATS["text"](found)


@pytest.mark.parametrize(
    "options", [{"by": "context"}, {"by": "layer", "depth": 2}, {"focus": "gone"}]
)
def test_what_cannot_be_drawn_is_refused(graph, options):
    with pytest.raises(InwardsError):
        graph(**options)


def test_the_imports_are_those_that_the_rules_see():
    imports = CheckedImports(open_project(str(REPOSITORY / "packages/engine"), "pyproject.toml"))
    ours = {(file.module, t) for file, uses in imports.uses.items() for t in uses.targets}
    links = imports.model.graph.all_links()
    assert ours == {(m, t) for m in links for t, kinds in links[m].items() if kinds & ALL_KINDS}


def test_a_finding_stands_on_its_own_import_where_several_share_a_line(graph, shop):
    line = "import os, flask; from shop.application import place; import requests  # inwards: x"
    shop.write({"shop/domain/order.py": line})
    assert [edge for edge in edges(graph()) if edge.startswith("domain")] == [
        "domain>application 1 INW001 cycle",
        "domain>flask 1 INW005",
        "domain>requests 1 INW005",
    ]


@pytest.mark.parametrize(
    "arguments",
    ["graph --format png", "graph --by file", "graph --depth 0", "graph x", "why a b --limit -1"],
)
def test_bad_options_are_refused(shop, arguments):
    refused = shop.run(*arguments.split())
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Traceback" not in refused.stderr


def test_the_command_takes_the_format_from_the_file_name(shop):
    shop.write(FILES)
    assert "1 violation (INW001), cycle" in shop.run("graph").stdout
    assert shop.run("graph", "-o", "g.json").returncode == 0
    assert json.loads((shop.root / "g.json").read_text())["by"] == "layer"
    assert shop.run("graph", "--output", "gone/g.html").returncode == 2
    page = shop.run("graph", "--format", "html", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert page.startswith("<!doctype html>")
    assert "↑" in page
