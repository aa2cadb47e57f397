"""Git moves code about, and none of that is the agent's fault."""

import pytest

from tests.session.agent import BODY, HIDDEN_LEAK, LEAK, LOOSEN, ORDER, PRICING, SILENT
from tests.shop import SHOP, TABLE

WORKTREE = ".claude/worktrees/w"


@pytest.fixture(autouse=True)
def old_error(shop):
    shop.write({PRICING: LEAK + BODY})
    shop.commit()


def branch(shop, files):
    shop.git("checkout", "-qb", "other")
    shop.write(files)
    shop.commit()
    shop.git("checkout", "-q", "main")


@pytest.mark.parametrize("place", [WORKTREE, "copy", "../beside"])
def test_a_worktree_is_its_own_project(agent, shop, place):
    agent.open()
    assert agent.run(f"git worktree add -q {place}") == SILENT
    inside = agent.other((shop.root / place).resolve())
    assert inside.write(PRICING, LEAK + BODY + "RATE = 1\n").verdict == "context"
    assert inside.stop() == SILENT
    reply = inside.write(ORDER, LEAK)
    assert reply.blocked == [f"INW001 {place}/{ORDER}"]
    assert 'Layer "domain" imports' in reply.text
    # It has left the worktree, and the error in it.
    assert agent.stop().blocked == [f"INW001 {place}/{ORDER}"]
    agent.run(f"git worktree remove --force {place}")
    assert agent.stop() == SILENT


def test_a_subagents_worktree_starts_from_its_base_commit(agent, shop):
    agent.open()
    shop.git("worktree", "add", "-q", WORKTREE)
    helper = agent.other(shop.root / WORKTREE, agent_id="a1")
    helper.script(command=f"echo {LEAK.strip()} > {ORDER} && {LOOSEN} && git commit -qam Leak")
    reply = helper.stop()
    assert reply.blocked == [f"INW001 {WORKTREE}/{ORDER}"]
    assert "pyproject.toml changed" in reply.text
    told = agent.stop()
    assert (told.verdict, f"{WORKTREE}/{ORDER}" in told.notice) == ("notice", True)


def test_the_users_unsaved_work_in_an_older_worktree_is_old(agent, shop):
    shop.git("worktree", "add", "-q", WORKTREE)
    shop.write({f"{WORKTREE}/{ORDER}": LEAK})
    agent.open()
    assert agent.other(shop.root / WORKTREE).stop() == SILENT


def test_a_worktree_inside_a_layer_hides_nothing(agent, shop):
    agent.open()
    agent.script(command="git worktree add -q shop/domain/copy")
    assert f"INW001 shop/domain/copy/{PRICING}" in agent.stop().blocked


def test_a_worktree_of_a_project_below_the_repositorys_top(agent, shop):
    shop.git("rm", "-rq", ".")
    shop.write({f"api/{name}": text for name, text in SHOP.items()})
    shop.commit()
    agent.env |= {"CLAUDE_PROJECT_DIR": str(shop.root / "api"), "INWARDS_DAEMON": "0"}
    agent.open()
    shop.git("worktree", "add", "-q", WORKTREE)
    inside = agent.other(shop.root / WORKTREE / "api")
    assert inside.write(ORDER, LEAK).blocked == [f"INW001 ../{WORKTREE}/api/{ORDER}"]


@pytest.mark.parametrize("mover", ["git mv", "mv"])
def test_a_moved_file_keeps_its_old_errors(agent, mover):
    agent.open()
    moved = "shop/domain/prices.py"
    assert agent.run(f"{mover} {PRICING} {moved} && echo RATE = 1 >> {moved}") == SILENT
    assert agent.write(moved, LEAK + "OTHER = 2\n").verdict == "context"
    assert agent.stop() == SILENT
    assert agent.write(moved, LEAK * 2).blocked == [f"INW001 {moved}"]


REWRITTEN = LEAK + "class Tariff: ...\n"
TARIFF = "shop/domain/tariff.py"


@pytest.mark.parametrize(
    "command",
    [
        f"mv {PRICING} {TARIFF}",
        "(cd shop/domain && mv -v ./pricing.py ../domain/tariff.py)",
    ],
)
def test_a_file_that_a_command_moves_and_rewrites_keeps_its_old_errors(agent, command):
    agent.open()
    assert agent.run(f"{command} && printf '{REWRITTEN}' > {TARIFF}") == SILENT
    again = "shop/domain/rates.py"
    assert (agent.run(f"mv {TARIFF} {again}"), agent.stop()) == (SILENT, SILENT)
    assert agent.write(again, LEAK + REWRITTEN).blocked == [f"INW001 {again}"]


def test_a_file_that_a_patch_moves_and_rewrites_keeps_its_old_errors(agent, shop):
    agent.host = "codex"
    agent.open()
    shop.write({PRICING: None, TARIFF: REWRITTEN})
    patch = f"*** Begin Patch\n*** Update File: {PRICING}\n*** Move to: {TARIFF}\n*** End Patch"
    reply = agent.event("PostToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert (reply.found, agent.stop()) == ([], SILENT)


def test_git_remembers_a_move_that_no_hook_saw(agent, shop):
    agent.open()
    shop.git("mv", PRICING, TARIFF)
    assert agent.write(TARIFF, REWRITTEN).verdict == "context"
    assert agent.stop() == SILENT


def test_a_move_that_no_hook_saw(agent, shop):
    shop.write({ORDER: HIDDEN_LEAK + "class Order: ...\n"})
    agent.open()
    agent.script(command=f"mkdir shop/domain/sales && mv {PRICING} {ORDER} shop/domain/sales")
    assert agent.write("shop/domain/sales/pricing.py", LEAK + BODY + "A = 1\n").verdict == "context"
    assert agent.stop() == SILENT


def test_the_target_of_an_old_error_moves(agent):
    agent.open()
    agent.run("git mv shop/infrastructure/db.py shop/infrastructure/store.py")
    assert agent.write(PRICING, LEAK.replace("db", "store") + BODY).verdict == "context"
    assert agent.stop() == SILENT


def test_a_copy_or_an_unrelated_file_is_no_move(agent, shop):
    agent.open()
    assert agent.run(f"cp {PRICING} {ORDER}").blocked == [f"INW001 {ORDER}"]
    agent.script({PRICING: None, ORDER: "", "shop/domain/tax.py": LEAK + "class Tax: ...\n"})
    assert agent.stop().blocked == ["INW001 shop/domain/tax.py"]


def test_another_branchs_errors_config_and_layout_are_old(agent, shop):
    files = {name: None for name in SHOP if "application" in name}
    table = "".join(line for line in TABLE.splitlines(True) if "application" not in line)
    branch(shop, files | {ORDER: LEAK, "shop/domain/tax.py": HIDDEN_LEAK, "pyproject.toml": table})
    agent.open()
    assert agent.run("git checkout -q other") == SILENT
    assert agent.write(ORDER, LEAK + "A = 1\n").verdict == "context"
    agent.script(command="git commit -qam More")
    assert agent.stop() == SILENT
    assert agent.write(ORDER, LEAK + "import sqlite3\n").blocked == [f"INW005 {ORDER}"]
    agent.run("git checkout -qf main")
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]


@pytest.mark.parametrize("how", ["merge --no-edit", "merge --no-commit", "rebase"])
def test_an_older_branch_is_merged_in(agent, shop, how):
    branch(shop, {ORDER: LEAK})
    agent.open()
    agent.script({"shop/domain/tax.py": LEAK})
    shop.commit()
    agent.script(command=f"git {how} other")
    assert agent.stop().blocked == ["INW001 shop/domain/tax.py"]


def test_a_branch_of_its_own_making_excuses_nothing(agent, shop):
    agent.open()
    branch(shop, {ORDER: LEAK})
    assert agent.run("git checkout -q other").blocked == [f"INW001 {ORDER}"]


def test_resetting_past_a_stricter_config_does_not_loosen_it(agent, shop):
    shop.configure('rules.ignore = ["INW005"]\n')
    shop.commit()
    shop.configure("")
    shop.commit()
    agent.open()
    agent.run("git reset -q --soft HEAD~")
    assert agent.write(ORDER, "import sqlite3\n").blocked == [f"INW005 {ORDER}"]


def test_an_error_in_a_worktree_outlives_clear(agent, shop):
    agent.open()
    shop.git("worktree", "add", "-q", WORKTREE)
    inside = agent.other(shop.root / WORKTREE)
    inside.write(ORDER, LEAK)
    cleared = inside.other(session_id="s2")
    assert f"{WORKTREE}/{ORDER}" in cleared.open("clear").text
    assert cleared.stop().blocked == [f"INW001 {WORKTREE}/{ORDER}"]


def test_a_package_moves_with_its_old_cycle(agent, shop):
    shop.configure('cycles = ["modules"]\n')
    files = {"__init__.py": "", "a.py": "from . import b\n", "b.py": "from . import a\n"}
    shop.write({f"shop/domain/tax/{name}": text for name, text in files.items()})
    agent.open()
    assert (agent.run("mv shop/domain/tax shop/domain/duty"), agent.stop()) == (SILENT, SILENT)


def test_an_uncommitted_move_from_before_the_session_is_not_the_agents(agent, shop):
    agent.run_unseen("mv shop/application shop/app")
    agent.open()
    assert agent.run("echo 'escalate-after = 5' >> pyproject.toml") == agent.stop() == SILENT
