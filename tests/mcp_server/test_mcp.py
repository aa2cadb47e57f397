"""The installed command, driven over stdio by the SDK's own client."""

import json
import os
import sys
import time
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters

from inwards_engine.config.catalog import RULES
from inwards_engine.report import pages
from inwards_mcp.sizing import MAX_BYTES
from tests.shop import SCRIPTS, SHOP, TABLE, Shop, environment

PRICING = "shop/domain/pricing.py"
ERAS = {"legacy": ["inwards-mcp"], "2026-07-28": ["inwards", "mcp"]}


class Agent:
    def __init__(self, shop, portal, client):
        self.shop, self.portal, self.client = shop, portal, client

    def ask(self, method, *arguments):
        return self.portal.call(getattr(self.client, method), *arguments)

    def call(self, tool, **arguments):
        """Return the text and the fields, which the client checks against the output schema."""
        result = self.ask("call_tool", tool, arguments)
        (content,) = result.content
        assert not result.is_error, content.text
        return content.text, result.structured_content

    def refusal(self, tool, **arguments):
        result = self.ask("call_tool", tool, arguments)
        assert result.is_error
        return result.content[0].text

    def check(self, **arguments):
        text, report = self.call("check_files", **arguments)
        assert json.loads(text) == report
        return report

    def found(self, **arguments):
        return [
            f"{d['code']} {d['file']}:{d['line']}" for d in self.check(**arguments)["diagnostics"]
        ]


@contextmanager
def connected(shop, era):
    program, *arguments = ERAS[era]
    server = StdioServerParameters(
        command=str(SCRIPTS / program), args=arguments, cwd=shop.root, env=environment(shop.home)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=era)) as client,
    ):
        yield Agent(shop, portal, client)


@pytest.fixture(scope="module", params=ERAS)
def session(request, tmp_path_factory):
    with connected(Shop(tmp_path_factory.mktemp("mcp")), request.param) as agent:
        yield agent


@pytest.fixture
def agent(session):
    """One server for all tests, which must see each test's fresh project."""
    for path in sorted(session.shop.root.rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() else path.unlink()
    session.shop.write(SHOP)
    return session


def test_the_tools_are_read_only_and_described(agent):
    tools = agent.ask("list_tools").tools
    assert [tool.name for tool in tools] == ["check_files", "explain_rule", "where_should_this_go"]
    for tool in tools:
        hints = tool.annotations
        assert (hints.read_only_hint, hints.idempotent_hint, hints.open_world_hint) == (
            True,
            True,
            False,
        )
        assert tool.title
        assert tool.output_schema["required"]
        assert len(tool.description) < 2000
    assert list(tools[0].input_schema["properties"]) == ["paths", "contents", "maxDiagnostics"]
    assert tools[1].input_schema["required"] == ["rule"]


def test_unsaved_code_is_checked_and_nothing_is_written(agent):
    agent.shop.configure("run-log = true\n")
    before = sorted(agent.shop.root.parent.rglob("*"))
    report = agent.check(contents={PRICING: "import sqlalchemy\n"})
    assert report["schema"] == "inwards/diagnostics@1"
    assert (report["summary"]["filesChecked"], report["summary"]["violations"]) == (1, 1)
    (found,) = report["diagnostics"]
    assert (found["code"], found["file"], found["line"]) == ("INW005", PRICING, 1)
    agent.call("where_should_this_go", description="entity")
    assert sorted(agent.shop.root.parent.rglob("*")) == before


def test_a_whole_check_writes_no_cache(agent):
    time.sleep(0.1)  # Files that are too new to tell are not cached.
    before = sorted(agent.shop.root.parent.rglob("*"))
    assert agent.check()["summary"]["filesChecked"]
    assert sorted(agent.shop.root.parent.rglob("*")) == before


def test_new_files_join_the_index_for_that_call_alone(agent):
    user = {"shop/application/use.py": "import shop.domain.tax.rates\n"}
    assert (
        agent.found(contents=user | {"shop/domain/tax/rates.py": ""}, paths=["shop/domain/tax"])
        == []
    )
    assert agent.found(contents=user) == ["INW010 shop/application/use.py:1"]


def test_the_report_is_that_of_the_command(agent):
    agent.shop.configure('cycles = ["modules"]\n')
    agent.shop.write(
        {
            PRICING: "import shop.domain.order, redis\n",
            "shop/domain/order.py": "from . import pricing",
        }
    )
    for paths in ([], ["shop/domain"], [str(agent.shop.root / PRICING)]):
        ours = agent.check(paths=paths)
        theirs = json.loads(agent.shop.run("check", "--format", "json", *paths).stdout)
        ours["summary"]["durationMs"] = theirs["summary"]["durationMs"]
        assert ours == theirs
        assert ("INW004" in json.dumps(ours)) == (not paths)


def test_edits_count_from_the_next_call(agent):
    assert agent.found() == []
    agent.shop.write({PRICING: "import redis\n"})
    assert agent.found() == [f"INW005 {PRICING}:1"]
    agent.shop.run("baseline")
    assert agent.check()["summary"]["baselined"] == 1
    agent.shop.write({"inwards-baseline.json": "{"})
    assert "inwards-baseline.json" in agent.refusal("check_files")
    agent.shop.write({"inwards-baseline.json": None})
    agent.shop.configure("layrs = 1\n")
    assert "layrs" in agent.refusal("check_files")
    assert "layrs" in agent.refusal("where_should_this_go")
    agent.shop.configure('rules.ignore = ["INW005"]\n')
    assert agent.found() == []
    agent.shop.write({"pyproject.toml": None})
    assert "inwards init" in agent.refusal("check_files")


def test_one_file_is_not_clean_once_what_it_imports_is_gone(agent):
    agent.shop.write({PRICING: "import shop.domain.vat\n", "shop/domain/vat.py": ""})
    assert agent.found(paths=[PRICING]) == []
    agent.shop.write({"shop/domain/vat.py": None})
    assert agent.found(paths=[PRICING]) == [f"INW010 {PRICING}:1"]


def test_workspace_members_use_their_own_configs(agent):
    members = {f"libs/{one}/{name}": text for one in "ab" for name, text in SHOP.items()}
    agent.shop.write(members | {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n'})
    agent.shop.write({"libs/b/pyproject.toml": TABLE + 'rules.ignore = ["INW005"]\n'})
    contents = {f"libs/{one}/{PRICING}": "import redis" for one in "ab"}
    assert agent.found(contents=contents) == [f"INW005 libs/a/{PRICING}:1"]
    _, answer = agent.call("where_should_this_go", description="entity", path="libs/b/shop")
    assert answer["config"] == "libs/b/pyproject.toml"
    assert answer["suggestion"]["file"] == "libs/b/shop/domain/entity.py"
    agent.shop.write({"libs/b/pyproject.toml": TABLE + "layrs = 1\n"})
    assert "libs/b/pyproject.toml" in agent.refusal("check_files")


def test_the_cap_keeps_errors_and_true_counts(agent):
    agent.shop.write({"shop/a.py": "", PRICING: "import redis\n"})
    report = agent.check(maxDiagnostics=1)
    assert [found["code"] for found in report["diagnostics"]] == ["INW005"]
    assert (report["summary"]["warnings"], report["summary"]["omitted"]) == (1, 1)


def test_large_results_fit_the_hosts(agent):
    unlisted = {f"docs/{number}.md": "" for number in range(500)}
    text, report = agent.call("check_files", contents=unlisted | {PRICING: "import redis\n" * 3000})
    assert MAX_BYTES * 0.9 < len(text.encode()) <= MAX_BYTES
    assert report["summary"]["violations"] == 3000
    assert report["summary"]["omitted"] == 3000 - len(report["diagnostics"])
    assert f"{501 - len(report['notChecked'])} more paths" in report["notChecked"][-1]["message"]
    imports = [f"shop.domain.missing{number}" for number in range(400)]
    text, answer = agent.call("where_should_this_go", imports=imports)
    assert max(len(text), len(json.dumps(answer, separators=",:"))) <= MAX_BYTES
    assert "1,200 refusals" in text


def test_a_diagram_is_checked_by_path_or_as_text_if_listed(agent):
    agent.shop.configure('diagrams = ["docs/*.mmd"]\nrules.extend-select = ["INW017", "INW018"]\n')
    drawing = "%% inwards: layers\nflowchart TD\n  domain --> infrastructure\n"
    assert agent.found(contents={"docs/new.mmd": drawing}) == ["INW018 docs/new.mmd:3"]
    agent.shop.write({"docs/saved.mmd": drawing})
    assert agent.found(paths=["docs/saved.mmd"]) == ["INW018 docs/saved.mmd:3"]
    report = agent.check(contents={"README.md": drawing})
    assert [note["path"] for note in report["notChecked"]] == ["README.md"]
    agent.shop.configure('diagrams = ["docs/*.mmd"]\n')
    assert agent.check(paths=["docs/saved.mmd"])["notChecked"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_does_no_harm(agent):
    agent.shop.write({os.fsdecode(b"shop/domain/caf\xe9.py"): "import redis\n"})
    assert agent.check()["summary"]["violations"] == 1


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("check_files", {"contents": {"pyproject.toml": ""}}, "neither Python"),
        ("check_files", {"contents": {PRICING: 1}}, "valid string"),
        ("check_files", {"paths": ["nope.py"]}, "nope.py: no such file"),
        ("check_files", {"paths": ["a\0.py"]}, "not a path"),
        ("check_files", {"paths": "shop"}, "paths: Input should be a valid list"),
        ("check_files", {"files": ["shop"]}, "takes paths, contents, maxDiagnostics"),
        ("check_files", {"maxDiagnostics": 0}, "greater than 0"),
        ("explain_rule", {}, "rule: Field required"),
        ("explain_rule", {"rule": "layer-dependancy"}, "Did you mean INW001"),
        ("where_should_this_go", {"imports": ["import os"]}, "dotted name"),
        ("where_should_this_go", {"path": ".."}, "no pyproject.toml"),
    ],
)
def test_bad_arguments_are_tool_errors(agent, tool, arguments, reason):
    assert reason in agent.refusal(tool, **arguments)
    assert agent.found(paths=None) == []


def test_an_unknown_tool_or_resource_is_a_protocol_error(agent):
    for request in (("call_tool", "nope", {}), ("read_resource", "inwards://rules/INW999")):
        with pytest.raises(MCPError) as raised:
            agent.ask(*request)
        assert raised.value.code == -32602


def test_explain_rule(agent):
    text, page = agent.call("explain_rule", rule="Layer-Dependency")
    assert (text, page) == (pages.markdown("INW001"), pages.structured("INW001"))
    assert [section["id"] for section in page["sections"]] == [
        "what-it-does",
        "why-is-this-bad",
        "example",
        "how-to-fix",
    ]
    assert "## Known limitations" in agent.call("explain_rule", rule="fapi003", full=True)[0]


def test_where_should_this_go(agent):
    text, answer = agent.call(
        "where_should_this_go",
        description="SQL repository for orders",
        imports=["sqlalchemy", "shop.domain.order.Order"],
    )
    assert text.splitlines() == [
        "Suggested: `shop.infrastructure.sql_repository_orders` "
        '(shop/infrastructure/sql_repository_orders.py), in layer "infrastructure", '
        "based on the description.",
        "",
        "Layers that refuse some import:",
        "- domain: `sqlalchemy` (INW005)",
        "",
        "Layers, innermost first:",
        "- domain (shop.domain): may import domain",
        "- application (shop.application): may import domain, application",
        "- infrastructure (shop.infrastructure): may import domain, application, infrastructure",
    ]
    assert list(answer) == ["config", "layers", "contexts", "candidates", "suggestion"]


def test_pages_and_the_brief_are_resources(agent):
    def text_of(uri):
        return agent.ask("read_resource", uri).contents[0].text

    listed = [resource.uri for resource in agent.ask("list_resources").resources]
    assert listed == ["inwards://brief", *(rule.docs for rule in RULES.values())]
    assert text_of("inwards://brief") == agent.shop.run("context").stdout
    docs = agent.check(contents={PRICING: "import redis"})["diagnostics"][0]["docs"]
    assert text_of(docs) == pages.markdown("INW005", full=True)
