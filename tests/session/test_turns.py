"""The gate, and what holds from one turn, agent or session to the next."""

import os
import shutil
import stat

import pytest

from tests.session.agent import HIDDEN_LEAK, LEAK, LOOSEN, ORDER, PRICING, SILENT
from tests.shop import SHOP, TABLE

SETTINGS = ".claude/settings.local.json"
NO_SQLITE = 'rules.ignore = ["INW005"]\n'


def state_folders(shop):
    return shop.root / ".inwards/state", shop.home / ".local/state/inwards/sessions"


def test_deleting_an_imported_module_breaks_an_unchanged_file(agent, shop):
    shop.write({PRICING: "from shop.domain.order import Order\n"})
    agent.open()
    for reply in (agent.run(f"rm {ORDER}"), agent.stop()):
        assert reply.blocked == [f"INW010 {PRICING}"]


def test_removing_a_name_breaks_an_unchanged_file(agent, shop):
    shop.configure('rules.extend-select = ["INW102"]\n')
    shop.write({PRICING: "from shop.domain.order import Order\n"})
    agent.open()
    agent.write(ORDER, "class Sale: ...\n")
    assert agent.stop().blocked == [f"INW102 {PRICING}"]


def test_the_project_gate_excuses_only_the_baseline(agent, shop):
    shop.configure('stop-gate = "project"\n')
    shop.write({ORDER: LEAK})
    shop.run("baseline")
    shop.write({PRICING: LEAK})
    agent.open()
    assert agent.stop().blocked == [f"INW001 {PRICING}"]
    assert agent.write(PRICING, "\n" + LEAK).verdict == "context"
    assert (agent.write(PRICING, ""), agent.stop()) == (SILENT, SILENT)


def test_a_fork_starts_afresh_and_a_resumed_session_does_not(agent):
    agent.open()
    agent.write(ORDER, LEAK)
    fork = agent.other(session_id="s2")
    assert (fork.open("fork"), fork.stop()) == (SILENT, SILENT)
    assert (agent.open("resume"), agent.open("compact")) == (SILENT, SILENT)
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_an_unfixed_error_outlives_clear(agent, shop):
    shop.write({PRICING: LEAK})
    agent.open()
    agent.write(ORDER, HIDDEN_LEAK)
    for name in ("s2", "s3"):
        cleared = agent.other(session_id=name)
        told = cleared.open("clear").text
        assert (ORDER in told, PRICING in told) == (True, False)
    assert cleared.stop().blocked == [f"INW001 {ORDER}"]
    cleared.write(ORDER, "")
    assert (cleared.stop(), agent.other(session_id="s4").open("clear")) == (SILENT, SILENT)


@pytest.mark.parametrize("then", ["clear", "save it", "save another"])
def test_the_agents_cycle_stays_its_own(agent, shop, then):
    shop.configure('cycles = ["modules"]\n')
    shop.write({ORDER: "from . import pricing\n", PRICING: ""})
    agent.open()
    assert agent.write(PRICING, "from . import order\n").blocked == [f"INW004 {PRICING}"]
    if then == "clear":
        agent = agent.other(session_id="s2")
        agent.open("clear")
    else:
        saved = shop.root / (PRICING if then == "save it" else ORDER)
        saved.write_text(saved.read_text() + "A = 1\n")
    agent.prompt()
    assert agent.stop().blocked == agent.stop(again=True).blocked == [f"INW004 {PRICING}"]
    assert (agent.write(PRICING, ""), agent.stop(again=True)) == (SILENT, SILENT)


@pytest.mark.parametrize("source", ["startup", "clear"])
def test_what_the_gate_gave_up_on_is_told_once(agent, source):
    agent.open()
    agent.write(ORDER, LEAK)
    agent.give_up()
    second = agent.other(session_id="s2")
    assert f"{ORDER} INW001" in second.open(source).text
    assert (second.stop(), agent.other(session_id="s3").open()) == (SILENT, SILENT)


def test_a_session_that_was_told_of_and_goes_on_is_told_of_again(agent):
    agent.open()
    agent.write(ORDER, LEAK)
    assert "may still be at work" in agent.other(session_id="s2").open().text
    agent.write(PRICING, LEAK)
    assert f"{PRICING} INW001" in agent.other(session_id="s3").open().text


def test_nobody_is_offered_to_accept_a_config_that_cannot_be_used(agent, shop):
    agent.open()
    agent.run("true")
    shop.configure("stop-gate = 1\n")
    for reply in (agent.stop(), agent.run("sed -i s/stop-gate/stop/ pyproject.toml")):
        assert ("cannot be used" in reply.text, "accept" in reply.text) == (True, False)


def test_what_the_user_has_fixed_since_is_not_told(agent, shop):
    agent.open()
    agent.write(ORDER, LEAK)
    shop.write({ORDER: ""})
    assert agent.other(session_id="s2").open() == SILENT


def test_the_users_config_is_accepted_between_turns(agent, shop):
    shop.configure(NO_SQLITE)
    shop.write({PRICING: "import sqlite3\n"})
    agent.open()
    agent.write(ORDER, LEAK)
    agent.stop()
    shop.configure("")
    reply = agent.prompt()
    assert "pyproject.toml changed between turns" in reply.text and reply.notice
    reply = agent.stop()
    assert (reply.blocked, "pyproject.toml" in reply.text) == ([f"INW001 {ORDER}"], False)
    assert agent.write(ORDER, "import sqlite3\n").blocked == [f"INW005 {ORDER}"]
    assert agent.prompt() == SILENT


def test_so_it_is_after_a_turn_without_tools(agent, shop):
    agent.open()
    agent.stop()
    shop.configure(NO_SQLITE)
    agent.fields["prompt_id"] = "next"
    reply = agent.stop()
    assert (reply.verdict, "between turns" in reply.notice) == ("notice", True)


def test_so_it_is_where_prompts_have_no_hook(agent, shop):
    agent.open()
    agent.stop()
    shop.configure(NO_SQLITE)
    agent.fields["prompt_id"] = "next"
    assert "between turns" in agent.may_write(ORDER, "").notice
    assert (agent.write(ORDER, "import sqlite3\n"), agent.stop()) == (SILENT, SILENT)


def test_the_agents_config_is_not_accepted_by_a_new_turn(agent, shop):
    agent.open()
    agent.run(LOOSEN)
    assert agent.prompt() == SILENT
    agent.write(ORDER, LEAK)
    assert "pyproject.toml changed" in agent.give_up().notice
    shop.write({"pyproject.toml": "# Saved again.\n" + (shop.root / "pyproject.toml").read_text()})
    assert agent.prompt() == SILENT
    agent.write(ORDER, LEAK)
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


@pytest.mark.parametrize("answer", ["baseline", "suppression"])
def test_the_user_may_accept_an_error_between_turns(agent, shop, answer):
    agent.open()
    agent.write(ORDER, LEAK)
    agent.give_up()
    shop.run("baseline") if answer == "baseline" else shop.write({ORDER: HIDDEN_LEAK})
    agent.prompt()
    assert agent.stop() == SILENT
    assert agent.write(ORDER, HIDDEN_LEAK * 2).blocked


def test_the_agents_suppression_is_not_accepted_by_a_new_turn(agent):
    agent.open()
    agent.write(ORDER, HIDDEN_LEAK)
    agent.give_up()
    agent.prompt()
    agent.write(ORDER, HIDDEN_LEAK + "A = 1\n")
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_emptied_settings_are_refused_and_block_the_gate(agent, shop):
    shop.run("init", "--agent", "claude")
    agent.open()
    change = {"source": "local_settings", "file_path": str(shop.root / SETTINGS)}
    assert agent.event("ConfigChange", **change) == SILENT
    agent.script({SETTINGS: "{}"})
    assert agent.event("ConfigChange", **change).verdict == "block"
    assert "Stop" in agent.stop().text


def test_the_user_may_empty_the_settings_between_turns(agent, shop):
    shop.run("init", "--agent", "claude")
    agent.open()
    agent.stop()
    shop.write({SETTINGS: "{}"})
    assert f"{SETTINGS} changed between turns" in agent.prompt().notice
    assert (agent.run("true"), agent.stop()) == (SILENT, SILENT)


def test_a_config_that_the_user_adds_governs_from_then_on(agent, shop):
    agent.open()
    agent.stop()
    shop.write({f"other/{name}": text for name, text in SHOP.items()})
    shop.write({"other/pyproject.toml": TABLE + "escalate-after = 4\n", f"other/{PRICING}": LEAK})
    agent.prompt()
    assert agent.write(f"other/{ORDER}", LEAK).blocked == [f"INW001 other/{ORDER}"]
    assert agent.stop().blocked == [f"INW001 other/{ORDER}"]


def test_an_edit_is_not_blamed_for_a_module_that_somebody_else_deleted(agent, shop):
    shop.write({PRICING: "from shop.domain.order import Order\n", "shop/domain/tax.py": LEAK})
    agent.open()
    agent.may_run("ls")
    shop.write({ORDER: None})
    reply = agent.write(PRICING, "from shop.domain.order import Order\n" + LEAK)
    assert reply.blocked == [f"INW001 {PRICING}"]
    assert agent.stop().blocked == [f"INW001 {PRICING}"]


def test_a_subagent_answers_for_its_own_errors(agent):
    agent.open()
    agent.write(ORDER, LEAK)
    reader, writer = agent.other(agent_id="a1"), agent.other(agent_id="a2")
    writer.write(PRICING, LEAK)
    assert reader.stop() == SILENT
    assert writer.stop().blocked == [f"INW001 {PRICING}"]
    assert len(agent.stop().blocked) == 2


def test_a_subagents_unseen_write(agent, shop):
    agent.open()
    helper = agent.other(agent_id="a1")
    helper.script({ORDER: LEAK})
    helper.give_up()


def test_a_missing_start_blocks_once(agent, shop):
    shop.write({PRICING: LEAK})
    agent.open("resume")
    assert "start record is missing" in agent.stop().text
    assert (agent.stop(again=True), agent.stop()) == (SILENT, SILENT)


def test_with_no_start_and_no_git_a_shell_write_is_caught(agent, shop):
    shop.write({PRICING: LEAK})
    command = f"echo {LEAK.strip()} >> {ORDER}"
    assert agent.may_run(command) == SILENT
    assert agent.run(command).blocked == [f"INW001 {ORDER}"]
    assert agent.stop().blocked == agent.stop(again=True).blocked == [f"INW001 {ORDER}"]


def test_the_user_hears_once_of_a_warning_that_only_a_whole_check_finds(agent, shop):
    shop.configure('diagrams = ["layers.mmd"]\nrules.extend-select = ["INW019"]\n')
    drawing = "%% inwards: layers\nflowchart TB\n  infrastructure --> application & domain\n"
    shop.write({"layers.mmd": drawing})
    agent.open()
    assert agent.write("shop/application/quote.py", "import shop.domain.order\n") == SILENT
    reply = agent.stop()
    assert (reply.verdict, "INW019" in reply.notice) == ("notice", True)
    assert agent.stop() == SILENT


def test_without_both_records_git_tells_old_from_new(agent, shop):
    shop.write({PRICING: LEAK})
    shop.commit()
    agent.open()
    agent.script({ORDER: LEAK})
    for folder in state_folders(shop):
        shutil.rmtree(folder)
    reply = agent.stop()
    assert (reply.blocked, "is missing" in reply.text) == ([f"INW001 {ORDER}"], True)


def test_a_gate_that_cannot_count_blocks_only_once(agent, shop):
    shop.commit()
    shop.write({".inwards": "", "../home/.local": "", ORDER: LEAK})
    assert [agent.stop(again).verdict for again in (False, True)] == ["block", "notice"]


def test_state_is_private_and_never_written_through_a_link(agent, shop):
    agent.fields["session_id"] = "../../../escape"
    agent.open()
    inside, outside = state_folders(shop)
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (inside, outside)} == {0o700}
    assert not list(shop.root.parent.rglob("*escape*"))
    victim = shop.home / "victim"
    victim.mkdir()
    (victim / "file").write_text("kept")
    for file in list(inside.iterdir()):
        file.unlink()
        file.symlink_to(victim / "file")
    agent.write(ORDER, LEAK)
    agent.stop()
    shutil.rmtree(inside)
    inside.symlink_to(victim)
    assert agent.stop().blocked == [f"INW001 {ORDER}"]
    assert [(file.name, file.read_text()) for file in victim.iterdir()] == [("file", "kept")]


def test_a_week_or_fifty_sessions_are_kept(agent, shop):
    agent.open()
    inside = state_folders(shop)[0]
    project = next(inside.iterdir()).name.partition("-")[0]
    shop.write({f".inwards/state/{project}-old{n}.start": "" for n in range(60)})
    os.utime(inside / f"{project}-old59.start", (0, 0))
    agent.other(session_id="s2").open()
    assert len(list(inside.glob("*.start"))) == 50
    assert not (inside / f"{project}-old59.start").exists()


def test_a_torn_journal_line_costs_no_other(agent, shop):
    agent.open()
    agent.write(ORDER, LEAK)
    for journal in (file for folder in state_folders(shop) for file in folder.glob("*.jsonl")):
        journal.write_bytes(journal.read_bytes() + b'[]\n{"errors":1}\n{"stam')
    assert [agent.write(ORDER, LEAK).verdict for _ in range(2)] == ["block", "context"]


def test_a_gate_that_fails_blocks_once(agent, shop):
    shop.commit()
    agent.open()
    shop.git("worktree", "add", "-q", "../beside")
    shutil.rmtree(shop.root / ".git/objects")
    inside = agent.other(shop.root.parent / "beside")
    first, second = inside.stop(), inside.stop(again=True)
    assert (first.verdict, second.verdict) == ("block", "notice")
    assert "The gate failed" in first.text
