"""The user can say yes, and an agent needs no leave for a change that lets nothing more through."""

import json
import os
import subprocess

import pytest

from tests.session.agent import BODY, HIDDEN_LEAK, LEAK, LOOSEN, ORDER, PRICING, SILENT
from tests.shop import SCRIPTS, TABLE, environment

LAXER = TABLE + 'rules.ignore = ["INW001"]\n'
BASELINE = "inwards-baseline.json"
INWARDS = SCRIPTS / "inwards"


@pytest.fixture
def attended(agent):
    agent.fields["permission_mode"] = "default"
    return agent


def test_a_tighter_table_passes_applies_and_may_be_taken_back(agent, shop):
    shop.write({PRICING: "import attrs\n"})
    agent.open()
    tighter = TABLE.replace('["shop.domain"]', '["shop.domain"], allow-libraries = []')
    assert agent.may_write("pyproject.toml", tighter) == SILENT
    assert (agent.write("pyproject.toml", tighter), agent.stop()) == (SILENT, SILENT)
    assert agent.write(ORDER, "import attrs\n").blocked == [f"INW005 {ORDER}"]
    assert agent.may_write("pyproject.toml", TABLE) == SILENT
    assert (agent.write("pyproject.toml", TABLE), agent.stop()) == (SILENT, SILENT)


def test_tightening_launders_nothing(agent):
    agent.open()
    agent.write("shop/bridge.py", LEAK)
    wider = TABLE.replace('["shop.domain"]', '["shop.domain", "shop.bridge"]')
    assert agent.write("pyproject.toml", wider).blocked == ["INW001 shop/bridge.py"]


def test_a_looser_table_is_asked_about_and_then_holds(attended):
    attended.open()
    asked = attended.may_write("pyproject.toml", LAXER)
    assert (asked.verdict, "INW001 is turned off" in asked.text) == ("ask", True)
    assert attended.write("pyproject.toml", LAXER).verdict == "notice"
    assert (attended.write(ORDER, LEAK), attended.stop(), attended.prompt()) == (SILENT,) * 3


def test_a_no_grants_nothing(attended):
    attended.open()
    attended.may_write("pyproject.toml", LAXER)
    attended.may_write(ORDER, HIDDEN_LEAK)
    reply = attended.run(f"{LOOSEN}; printf '{HIDDEN_LEAK}' > {ORDER}")
    assert (reply.blocked, "inwards accept" in reply.text) == ([f"INW001 {ORDER}"], True)


@pytest.mark.parametrize("before", ["", LEAK], ids=["with the import", "after the block"])
def test_a_suppression_is_asked_about_and_then_holds(attended, before):
    attended.open()
    attended.write(ORDER, before)
    asked = attended.may_write(ORDER, HIDDEN_LEAK)
    assert (asked.verdict, f"{ORDER}:1 INW001" in asked.text) == ("ask", True)
    assert (attended.write(ORDER, HIDDEN_LEAK), attended.stop()) == (SILENT, SILENT)
    assert attended.may_write(ORDER, "\n" + HIDDEN_LEAK) == SILENT
    assert attended.run(f"printf '{HIDDEN_LEAK}' >> {ORDER}").blocked == [f"INW001 {ORDER}"]


def test_the_question_names_a_statement_once(attended):
    attended.open()
    text = HIDDEN_LEAK.replace(
        "import shop.infrastructure.db", "from shop.infrastructure.db import a, b"
    )
    assert attended.may_write(ORDER, text).text.count("INW001") == 1


@pytest.mark.parametrize(("name", "text"), [("pyproject.toml", LAXER), (ORDER, HIDDEN_LEAK)])
def test_where_nobody_would_be_asked_the_edit_is_denied(agent, name, text):
    agent.fields["permission_mode"] = "dontAsk"
    agent.open()
    assert agent.may_write(name, text).verdict == "deny"
    assert agent.write(name, text).verdict == "block"


def test_accept_makes_all_old_for_each_live_session(agent, shop):
    assert "No agent session" in shop.run("accept").stdout
    second = agent.other(session_id="s2")
    agent.open()
    second.open()
    agent.run("""echo 'rules.ignore = ["INW005"]' >> pyproject.toml""")
    agent.write(ORDER, LEAK)
    second.write(PRICING, HIDDEN_LEAK)
    assert agent.may_run("uv run inwards accept").verdict == "deny"
    printed = shop.run("accept", cwd="shop").stdout
    for words in ("2 live sessions", "INW005 is turned off", f"{ORDER}:1", "(suppressed)"):
        assert words in printed
    assert (agent.stop(), second.stop()) == (SILENT, SILENT)
    assert "Nothing to accept" in shop.run("accept", program="inwards-hooks").stdout
    assert agent.write(ORDER, LEAK * 2 + "import sqlite3\n").blocked == [f"INW001 {ORDER}"]


def test_an_accept_in_the_agents_script_accepts_nothing(agent, shop):
    shop.write({"task.sh": f"{INWARDS} accept 2> said; true\n"})
    second = agent.other(session_id="s2")
    agent.open()
    second.open()
    agent.write(ORDER, LEAK)
    for runner in (agent, second):
        runner.run("sh task.sh")
        assert "Nothing was accepted" in (shop.root / "said").read_text()
        assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_while_a_command_runs_the_user_accepts_at_a_terminal(agent, shop):
    pty = pytest.importorskip("pty")
    agent.open()
    agent.script({ORDER: LEAK})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    streams, env = {"stdin": terminal, "stdout": terminal}, environment(shop.home)
    subprocess.run([INWARDS, "accept"], cwd=shop.root, env=env, check=True, **streams)
    os.close(keyboard)
    os.close(terminal)
    assert agent.stop() == SILENT


def test_the_agent_may_shrink_the_baseline_and_follow_a_move(agent, shop):
    shop.write({ORDER: LEAK, PRICING: LEAK + BODY})
    shop.run("baseline")
    shop.commit()
    agent.open()
    assert agent.may_run("uv run inwards baseline") == SILENT
    assert agent.may_run("inwards baseline --accept-new").verdict == "deny"
    agent.run(f"echo > {ORDER}; mv {PRICING} shop/domain/prices.py")
    assert (agent.run(f"{INWARDS} baseline"), agent.stop()) == (SILENT, SILENT)
    assert shop.run("check").returncode == 0
    assert agent.write(ORDER, LEAK.replace("db", "")[:-2] + "\n").blocked


def test_it_may_resolve_a_conflict_in_the_baseline(agent, shop):
    shop.run("baseline")
    shop.commit()
    for branch, name in (("other", ORDER), ("mine", PRICING)):
        shop.git("checkout", "-qb", branch, "main")
        shop.write({name: LEAK})
        shop.run("baseline", "--accept-new")
        shop.commit()
    agent.open()
    assert "merge conflict" in agent.run("git merge other; false").notice
    assert agent.may_run("inwards baseline") == SILENT
    assert (agent.run(f"{INWARDS} baseline"), agent.stop()) == (SILENT, SILENT)
    entries = json.loads((shop.root / BASELINE).read_text())["violations"]
    assert [entry["module"] for entry in entries] == ["shop.domain.order", "shop.domain.pricing"]


def test_a_layer_may_be_renamed_with_its_entry_and_its_baseline(agent, shop):
    shop.write({PRICING: LEAK + BODY})
    shop.run("baseline")
    shop.commit()
    agent.open()
    rename = "mv shop/domain shop/core && sed -i.old s/shop.domain/shop.core/ pyproject.toml"
    assert (agent.run(f"{rename} && {INWARDS} baseline"), agent.stop()) == (SILENT, SILENT)
    assert agent.write("shop/core/order.py", LEAK).blocked == ["INW001 shop/core/order.py"]


def test_the_start_gives_the_brief_unless_agents_md_holds_it(agent, shop):
    brief = shop.run("context").stdout.strip()
    sources = ("startup", "resume", "compact")
    assert [agent.event("SessionStart", source=s).text for s in sources] == [brief, "", brief]
    shop.run("init", "--brief")
    assert agent.other(session_id="s2").event("SessionStart", source="startup") == SILENT
