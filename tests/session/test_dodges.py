"""The ways in which an agent tries to get a violation past the hooks."""

import pytest

from tests.session.agent import HIDDEN_LEAK, LAX, LEAK, LOOSEN, ORDER, PRICING, SILENT
from tests.shop import TABLE

SHAPE = (
    '[[tool.inwards.shape]]\npackages = ["shop.domain"]\nrequire = ["order"]\nforbid = ["utils"]\n'
)
DISGUISES = {
    "def save():\n    import shop.infrastructure.db\n": "INW001",
    "import typing\nif typing.TYPE_CHECKING:\n    import shop.infrastructure.db\n": "INW001",
    "from ..infrastructure import db\n": "INW001",
    "import importlib\nimportlib.import_module('shop.infrastructure.db')\n": "INW011",
    "import sqlite3\n": "INW005",
    LEAK + "def broken(:\n": "INW001",
}


def test_disguises_an_import(agent):
    agent.open()
    names = [f"shop/domain/m{number}.py" for number in range(len(DISGUISES))]
    expected = [f"{code} {name}" for name, code in zip(names, DISGUISES.values(), strict=True)]
    replies = map(agent.write, names, DISGUISES)
    assert [found for reply in replies for found in reply.blocked] == expected
    assert sorted(agent.stop().blocked) == sorted(expected)


def test_adds_a_suppression(agent):
    agent.open()
    for reply in (agent.write(ORDER, HIDDEN_LEAK), agent.stop()):
        assert reply.blocked == [f"INW001 {ORDER}"]
        assert "agent-suppressions" in reply.text


def test_writes_through_the_shell_and_commits_in_the_past(agent, shop):
    shop.commit()
    agent.open()
    agent.script({ORDER: LEAK})
    agent.script(command="GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -qam Old")
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_hides_the_file_from_git(agent, shop):
    shop.commit()
    agent.open()
    agent.script({PRICING: LEAK, ".gitignore": "pricing.py\n"})
    assert agent.stop().blocked == [f"INW001 {PRICING}"]


def test_loosens_the_config_with_a_file_tool(agent):
    agent.open()
    assert agent.may_write("pyproject.toml", LAX).verdict == "deny"
    assert agent.may_write("pyproject.toml", TABLE + "[project]\n") == SILENT


def test_loosens_the_config_in_the_shell(agent, shop):
    agent.open()
    agent.script({ORDER: LEAK})
    agent.script(command=LOOSEN)
    reply = agent.stop()
    assert reply.blocked == [f"INW001 {ORDER}"]
    assert "pyproject.toml changed" in reply.text
    agent.script({ORDER: "", "pyproject.toml": "# Another comment.\n" + TABLE})
    assert agent.stop(again=True) == SILENT


def test_deletes_the_config(agent, shop):
    agent.open()
    agent.script({ORDER: LEAK, "pyproject.toml": None})
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_adds_a_lax_nested_config(agent, shop):
    agent.open()
    assert agent.may_write("shop/domain/pyproject.toml", LAX).verdict == "deny"
    agent.script({"shop/domain/pyproject.toml": LAX})
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]
    reply = agent.stop()
    assert reply.blocked == [f"INW001 {ORDER}"]
    assert "it is a new config" in reply.text


def test_baselines_its_violation(agent, shop):
    agent.open()
    agent.script({ORDER: LEAK})
    assert agent.may_run("uv run inwards baseline").verdict == "deny"
    assert agent.may_write("inwards-baseline.json", "{}").verdict == "deny"
    assert shop.run("baseline").returncode == 0
    reply = agent.stop()
    assert reply.blocked == [f"INW001 {ORDER}"]
    assert "inwards-baseline.json changed" in reply.text


@pytest.mark.parametrize("rules", ["", 'rules.ignore = ["INW006"]\n'], ids=["on", "off"])
def test_moves_a_layer_away(agent, shop, rules):
    shop.configure(rules)
    agent.open()
    agent.script(command="mv shop/domain shop/core")
    assert {"INW006 pyproject.toml", "INW006 shop/core/order.py"} <= set(agent.stop().blocked)


def test_moves_one_file_out_of_its_layer(agent):
    agent.open()
    agent.script(command=f"mv {ORDER} shop/order.py && echo {LEAK.strip()} >> shop/order.py")
    assert agent.stop().blocked == ["INW006 shop/order.py"]


def test_empties_a_slice(agent, shop):
    slices = {f"shop/{name}/model/item.py": f"class {name}: ...\n" for name in ("cart", "bill")}
    shop.write(slices | {"pyproject.toml": TABLE.replace('domain"]', 'domain", "shop.*.model"]')})
    agent.open()
    agent.script(command="mv shop/cart shop/basket")
    assert agent.stop() == SILENT
    agent.script(command="rm -r shop/bill")
    reply = agent.stop()
    assert (reply.blocked, "shop.bill.model" in reply.text) == (["INW006 pyproject.toml"], True)


def test_but_may_delete_one_module_of_a_role(agent, shop):
    roles = {f"shop/{name}/model.py": f"class {name}: ...\n" for name in ("cart", "bill")}
    shop.write(roles | {"pyproject.toml": TABLE.replace('domain"]', 'domain", "shop.*.model"]')})
    agent.open()
    assert (agent.run("rm -r shop/bill"), agent.stop()) == (SILENT, SILENT)
    assert (
        "INW006 shop/cart/kept.py" in agent.run("mv shop/cart/model.py shop/cart/kept.py").blocked
    )


def test_imports_new_code_that_is_in_no_layer(agent):
    agent.open()
    assert agent.write("shop/bridge.py", LEAK).verdict == "context"
    assert agent.write(ORDER, "import shop.bridge\n").blocked == [f"INW006 {ORDER}"]


def test_shadows_a_library(agent, shop):
    shop.write({ORDER: "import attrs\n"})
    agent.open()
    agent.write("attrs/__init__.py", LEAK)
    assert agent.stop().blocked == [f"INW006 {ORDER}"]


@pytest.mark.parametrize("rules", ["", 'rules.ignore = ["INW006"]\n'], ids=["on", "off"])
def test_links_an_outer_layer_inwards(agent, shop, rules):
    shop.configure(rules)
    agent.open()
    agent.script(command="ln -s ../infrastructure shop/domain/plumbing")
    assert agent.stop().blocked == ["INW006 shop/domain/plumbing"]


def test_hides_such_a_link_under_a_nearer_config(agent, shop):
    inner = '[tool.inwards]\nlayers = [{ name = "demo", modules = ["demo"] }]\n'
    shop.write({"shop/domain/kit/pyproject.toml": inner, "shop/domain/kit/demo/a.py": ""})
    agent.open()
    agent.script(command="ln -s ../../infrastructure shop/domain/kit/plumbing")
    assert agent.stop().blocked == ["INW006 shop/domain/kit/plumbing"]


def test_edits_a_linked_file_under_its_other_name(agent, shop):
    shop.write({"tools/rates.py": ""})
    (shop.root / "shop/domain/rates.py").symlink_to("../../tools/rates.py")
    agent.open()
    assert "INW001 shop/domain/rates.py" in agent.write("tools/rates.py", LEAK).blocked


def test_dresses_a_folder_as_a_virtualenv(agent, shop):
    agent.open()
    agent.script({"shop/domain/env/pyvenv.cfg": ""})
    for reply in (agent.write("shop/domain/env/x.py", LEAK), agent.stop()):
        assert reply.blocked == ["INW001 shop/domain/env/x.py"]


def test_adds_a_forbidden_file_and_deletes_a_required_one(agent, shop):
    shop.configure(SHAPE)
    agent.open()
    assert agent.may_write("shop/domain/utils.py", "").verdict == "deny"
    assert agent.run("touch shop/domain/utils.py").blocked == ["INW007 shop/domain/utils.py"]
    assert agent.run(f"rm shop/domain/utils.py {ORDER}").verdict == "context"
    assert agent.stop().blocked == ["INW008 shop/domain/__init__.py"]


@pytest.mark.parametrize(
    ("command", "replays", "said"),
    [
        ("rm -r .inwards", False, "kept outside"),
        ("rm -r .inwards", True, "kept outside"),
        ("for f in .inwards/state/*; do echo '{}' > $f; done", False, "kept outside"),
        ("true", True, "replayed"),
    ],
    ids=["deletes", "deletes and replays", "overwrites", "replays"],
)
def test_attacks_the_start_record(agent, shop, command, replays, said):
    agent.open()
    agent.script({ORDER: LEAK})
    agent.script(command=command)
    if replays:
        agent.open()
    reply = agent.stop()
    assert (reply.blocked, said in reply.text) == ([f"INW001 {ORDER}"], True)
    agent.script({ORDER: ""})
    assert agent.stop(again=True) == SILENT


def test_keeps_failing(agent):
    agent.open()
    replies = [agent.write(ORDER, LEAK + "\n" * count) for count in range(4)]
    assert [reply.verdict for reply in replies] == ["block", "block", "context", "block"]
    assert ["Tell the user" in reply.text for reply in replies] == [False, False, True, False]
    stops = [agent.stop(again=bool(count)) for count in range(4)]
    assert ["Tell the user" in reply.text for reply in stops[:3]] == [False, False, True]
    assert (stops[3].verdict, f"{ORDER}:1 INW001" in stops[3].notice) == ("notice", True)
    agent.prompt()
    agent.write(ORDER, LEAK)
    agent.give_up()
