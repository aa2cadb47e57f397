"""The public graph's questions by selector."""

import pytest

from inwards_engine import InwardsError, Project, assert_none

FILES = {
    "shop/__init__.py": "VERSION = 1\n",
    "shop/domain/order.py": "from shop import VERSION, util\nfrom os import environ, sep\n",
    "shop/util.py": "import attrs\ndef f():\n    import shop.infrastructure.db\n",
    "shop/infrastructure/db.py": "if TYPE_CHECKING:\n    import shop.domain.order\n",
}
ORDER, UTIL, DB = "shop.domain.order", "shop.util", "shop.infrastructure.db"


@pytest.fixture
def graph(shop):
    shop.write(FILES)
    return Project(shop.root / "pyproject.toml").graph()


def names(edges):
    return [edge.name for edge in edges]


def test_modules(graph):
    assert graph.modules("shop.domain") == ["shop.domain", ORDER]
    assert graph.modules("shop.*.order", "=shop", "(shop.later)") == ["shop", ORDER]
    assert graph.modules("!shop.*") == graph.modules(["shop", "!shop.*"]) == ["shop"]


def test_imports_and_importers(graph):
    assert names(graph.imports("shop.domain", "shop.*")) == [UTIL]
    assert names(graph.imports("shop", "os.environ")) == ["os.environ"]
    assert names(graph.imports("shop", "@third-party")) == ["attrs"]
    assert names(graph.imports(UTIL, kinds=["function"])) == [DB]
    assert names(graph.imports(UTIL, kinds=["load-time"])) == ["attrs"]
    assert graph.importers("shop.domain") == [DB]
    assert graph.importers(["socket", "(torch)"]) == []


def test_chains(graph):
    assert list(map(names, graph.chains("shop.domain", "shop.infrastructure"))) == [[UTIL, DB]]
    assert graph.chains("shop.domain", "shop.infrastructure", kinds=["load-time"]) == []
    assert list(map(names, graph.chains(UTIL, "os.sep"))) == [[DB, ORDER, "os.sep"]]
    assert list(map(names, graph.chains(UTIL, "attrs"))) == [["attrs"]]


def test_cycles_count_what_runs_unless_told(graph):
    assert graph.cycles() == []
    [cycle] = graph.cycles("shop.*", kinds=["load-time", "function", "type-only"])
    assert names(cycle) == [UTIL, DB, ORDER]


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda g: g.modules("shop.domian"), 'Did you mean "shop.domain"'),
        (lambda g: g.modules("shop", "!shop.old"), '"shop.old" matches no module'),
        (lambda g: g.modules("@stdlib"), "selects no module"),
        (lambda g: g.modules("shop/domain"), "is not a module entry"),
        (lambda g: g.imports("attrs"), "matches no module"),
        (lambda g: g.imports("shop", []), "empty list"),
        (lambda g: g.imports("shop", "shpo.domain"), "matches no module"),
        (lambda g: g.chains("shop", "shop.*.web"), "matches no module"),
        (lambda g: g.importers("torch"), r'write "\(torch\)"'),
        (lambda g: g.imports("shop", kinds="function"), "kinds must be a list"),
        (lambda g: g.cycles("shop"), "a cycle needs two"),
    ],
)
def test_a_question_that_could_never_find_anything_is_refused(graph, ask, said):
    with pytest.raises(InwardsError, match=said):
        ask(graph)


def test_a_long_failure_is_cut():
    with pytest.raises(AssertionError, match=r"60 violations(.|\n)*and 10 more"):
        assert_none((f"m{number}" for number in range(60)), "No modules")


def test_no_rule_passes_because_a_file_cannot_be_read(shop):
    place = "shop/application/place.py"
    shop.write(
        {place: "import sqlite3".encode("utf-16"), "shop/a.py": "import shop.application.place"}
    )
    graph = Project(shop.root / "pyproject.toml").graph()
    assert graph.imports("shop.a", "sqlite3") == graph.chains("shop.domain", "sqlite3") == []
    for ask in (
        lambda: graph.imports("shop.application", "sqlite3"),
        lambda: graph.chains("shop.a", "sqlite3"),
        lambda: graph.cycles("shop.*"),
    ):
        with pytest.raises(InwardsError, match=r"place\.py cannot be read"):
            ask()
    shop.configure('exclude = ["place"]\n')
    assert Project(shop.root / "pyproject.toml").graph().importers("sqlite3") == []
