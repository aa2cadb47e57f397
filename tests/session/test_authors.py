"""Whose change is it? The hooks hold an agent to its own, and to no other."""

import json
import os
import re
import time

import pytest

from tests.session.agent import BODY, HIDDEN_LEAK, LEAK, LOOSEN, ORDER, PRICING, SILENT
from tests.shop import SCRIPTS, TABLE

TAX = "shop/domain/tax.py"
LAXER = 'rules.ignore = ["INW001"]\n'
BASELINE = "inwards-baseline.json"


def after_a_turn(agent):
    agent.open()
    agent.prompt()
    agent.write(TAX, "RATE = 1\n")
    assert agent.stop() == SILENT


@pytest.mark.parametrize("text", [LEAK, HIDDEN_LEAK], ids=["violation", "suppression"])
def test_what_the_user_adds_between_turns_is_old(agent, shop, text):
    after_a_turn(agent)
    shop.write({ORDER: text, TAX: text})
    assert (agent.prompt(), agent.stop(), agent.prompt()) == (SILENT, SILENT, SILENT)
    assert agent.run(f"echo A = 1 >> {TAX}") == agent.stop() == SILENT
    assert agent.write(ORDER, text + LEAK).blocked == [f"INW001 {ORDER}"]


def test_so_it_is_in_a_turn_without_a_call_or_after_an_interrupted_one(agent, shop):
    after_a_turn(agent)
    agent.prompt()
    shop.write({ORDER: LEAK})
    assert (agent.stop(), agent.prompt(), agent.run("make --version")) == (SILENT,) * 3
    shop.write({PRICING: LEAK})
    assert (agent.prompt(), agent.run("true"), agent.stop()) == (SILENT,) * 3


def test_what_the_user_has_fixed_may_not_come_back(agent, shop):
    shop.write({ORDER: LEAK})
    after_a_turn(agent)
    shop.write({ORDER: ""})
    agent.prompt()
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]


def test_but_what_they_only_made_unreadable_may(agent, shop):
    shop.write({ORDER: LEAK})
    after_a_turn(agent)
    shop.write({ORDER: LEAK.encode("utf-16")})
    agent.prompt()
    assert (agent.write(ORDER, LEAK).verdict, agent.stop()) == ("context", SILENT)


def test_the_user_may_delete_a_layer_or_a_module_that_the_agents_file_imports(agent, shop):
    agent.open()
    agent.write(PRICING, "import shop.domain.order\n")
    agent.stop()
    agent.run_unseen(f"rm -r shop/application {ORDER}")
    assert (agent.prompt(), agent.run("true"), agent.stop()) == (SILENT,) * 3


@pytest.mark.parametrize("is_users", [True, False])
def test_a_deleted_module_that_an_old_violation_imports(agent, shop, is_users):
    shop.write({ORDER: LEAK})
    after_a_turn(agent)
    if is_users:
        shop.write({"shop/infrastructure/db.py": None})
    agent.prompt()
    expected = [] if is_users else [f"INW010 {ORDER}"]
    assert agent.run("rm -f shop/infrastructure/db.py").found == agent.stop().found == expected
    assert agent.stop(again=True).found == expected


@pytest.mark.parametrize("command", [f"echo A = 1 >> {ORDER}", "true"])
def test_a_change_of_unknown_author_is_told_once_and_not_undone(agent, shop, command):
    agent.open()
    agent.prompt()
    agent.run("true")
    shop.write({ORDER: LEAK})
    assert agent.run(command) == SILENT
    reply = agent.stop()
    assert (reply.blocked, f"{ORDER}:1 INW001" in reply.text) == ([], True)
    assert not re.search("(?i)undo|fix", reply.text)
    assert (agent.stop(again=True), agent.prompt(), agent.stop()) == (SILENT,) * 3


def test_the_user_edits_the_config_during_a_turn(agent, shop):
    agent.open()
    agent.prompt()
    agent.write(TAX, "")
    shop.configure(LAXER)
    assert agent.run("ls") == agent.run("echo '# More.' >> pyproject.toml") == SILENT
    reply = agent.stop()
    assert ("inwards accept" in reply.text, "undo" in reply.text.lower()) == (True, False)
    assert agent.stop(again=True) == SILENT
    assert "now applies" in agent.prompt().notice
    assert agent.write(ORDER, LEAK) == SILENT


def test_a_command_that_only_reads_changes_nothing(agent, shop):
    agent.open()
    agent.may_run("git status | tail")
    shop.write({ORDER: LEAK})
    call = {"tool_name": "Bash", "tool_input": {"command": "git status | tail"}}
    assert (agent.event("PostToolUse", **call), agent.stop().verdict) == (SILENT, "notice")


@pytest.mark.parametrize("command", [f"echo {LEAK.strip()} > {TAX}", f"cp ../home/leak.py {TAX}"])
def test_a_command_that_names_all_it_writes_changes_nothing_else(agent, shop, command):
    shop.write({"../home/leak.py": LEAK})
    agent.open()
    agent.may_run(command)
    shop.write({ORDER: LEAK})
    agent.run_unseen(command)
    reply = agent.event("PostToolUse", tool_name="Bash", tool_input={"command": command})
    assert reply.blocked == agent.stop().blocked == [f"INW001 {TAX}"]


def test_nor_does_an_edit_of_another_file(agent, shop):
    agent.open()
    agent.may_write(TAX, "")
    shop.write({ORDER: LEAK})
    assert (agent.write(TAX, ""), agent.stop().found) == (SILENT, [])


def test_a_save_while_the_host_waits_for_permission_is_not_the_agents(agent, shop):
    agent.open()
    agent.may_run("make")
    shop.write({ORDER: LEAK})
    time.sleep(5.1)
    shop.write({TAX: LEAK})
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "duration_ms": 20}
    assert agent.event("PostToolUse", **call).blocked == agent.stop().blocked == [f"INW001 {TAX}"]


REWRITES = {
    "git restore .": f"git add {ORDER} && echo >> {ORDER}",
    "git cherry-pick -n other": f"git add {ORDER}",
    "git revert -n HEAD": f"git add {ORDER}",
}


@pytest.mark.parametrize(("command", "staging"), REWRITES.items(), ids=list(REWRITES))
def test_git_rewrites_a_file_that_the_user_has_just_changed(agent, shop, command, staging):
    for last_line in ("A = 1\n", "A = 2\n", "A = 3\n"):
        shop.write({ORDER: BODY + last_line})
        shop.commit()
    agent.run_unseen("git branch other && git reset -q --hard HEAD~")
    agent.open()
    agent.run("true")
    shop.write({ORDER: LEAK + BODY + "A = 2\n"})
    agent.run_unseen(staging)
    assert (agent.run(command), agent.stop().found) == (SILENT, [])


def test_a_second_session_has_its_own_errors(agent):
    second = agent.other(session_id="s2")
    agent.open()
    second.open()
    second.may_run("sh long_test_run.sh")
    assert agent.write(ORDER, LEAK).blocked
    assert agent.run(f"echo {LEAK.strip()} > {TAX}; {LOOSEN}").blocked
    assert (second.run("true"), second.stop()) == (SILENT, SILENT)
    assert second.write(ORDER, LEAK + "import sqlite3\n").blocked == [f"INW005 {ORDER}"]
    assert agent.stop().blocked == [f"INW001 {ORDER}", f"INW001 {TAX}"]


def test_clear_does_not_inherit_from_a_session_that_works_beside_it(agent):
    second = agent.other(session_id="s2")
    agent.open()
    second.open()
    agent.write(ORDER, LEAK)
    cleared = agent.other(session_id="s3")
    cleared.open("clear")
    assert cleared.stop() == SILENT


def test_an_interrupted_call_is_the_agents(agent):
    agent.open()
    agent.script({ORDER: LEAK})
    agent.prompt()
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def in_background(agent, command="sh serve.sh", tool="Bash"):
    call = {"tool_name": tool, "tool_input": {"command": command, "run_in_background": True}}
    assert agent.event("PreToolUse", **call) == agent.event("PostToolUse", **call) == SILENT


@pytest.mark.parametrize("tool", ["Bash", "Monitor"])
def test_so_is_one_in_the_background(agent, shop, tool):
    agent.open()
    in_background(agent, tool=tool)
    assert agent.stop(background_tasks=[{"id": "b1"}]) == SILENT
    shop.write({ORDER: LEAK})
    agent.prompt(prompt="<task-notification>Done</task-notification>")
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


@pytest.mark.parametrize(
    ("command", "runs_on"),
    [("sleep 0 &", True), ("sleep 0 & wait", False), ("true 'A & B'", False)],
)
def test_and_one_that_the_shell_leaves_running(agent, shop, command, runs_on):
    agent.open()
    agent.run(command)
    shop.write({ORDER: LEAK})
    assert agent.stop(background_tasks=[]).blocked == [f"INW001 {ORDER}"] * runs_on


@pytest.mark.parametrize(("tasks", "first"), [([{"id": "b1"}], "block"), ([], "silent")])
def test_a_server_left_running_does_not_make_the_users_work_the_agents(agent, shop, tasks, first):
    agent.open()
    in_background(agent)
    agent.stop(background_tasks=tasks)
    shop.write({ORDER: LEAK})
    agent.prompt()
    agent.run("true")
    reply = agent.stop()
    assert (reply.verdict, reply.found, agent.stop(again=True)) == (first, [], SILENT)


@pytest.mark.parametrize("fields", [{"source": "schedule_wakeup"}, {"prompt": "Look again."}])
def test_a_prompt_that_no_user_typed_accepts_nothing(agent, shop, fields):
    agent.open()
    agent.stop(session_crons=[{"prompt": "Look again."}])
    shop.configure(LAXER)
    assert agent.prompt(**fields) == SILENT
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]


def test_what_an_mcp_tool_writes_is_the_agents(agent, shop):
    agent.open()
    call = {"tool_name": "mcp__files__save", "tool_input": {}}
    agent.event("PreToolUse", **call)
    shop.write({ORDER: LEAK})
    assert agent.event("PostToolUse", **call).blocked == [f"INW001 {ORDER}"]


def test_monitor_is_guarded(agent):
    agent.open()
    assert agent.may_run(f"echo {{}} > {BASELINE}", "Monitor").verdict == "deny"


def test_the_project_folder_drifts(agent, shop):
    agent.open()
    agent.env["CLAUDE_PROJECT_DIR"] = str(shop.root / "shop/domain")
    assert agent.write(ORDER, LEAK).blocked == agent.stop().blocked == [f"INW001 {ORDER}"]


def test_a_folder_that_is_moved_in_is_the_agents(agent, shop):
    shop.write({"../home/kit/part.py": LEAK})
    agent.open()
    assert agent.run("mv ../home/kit shop/domain").blocked == ["INW001 shop/domain/kit/part.py"]


def test_code_may_not_move_under_an_excluded_name(agent, shop):
    shop.configure('exclude = ["legacy"]\n')
    shop.write({"shop/domain/legacy/old.py": ""})
    agent.open()
    assert agent.run(f"mv {ORDER} shop/domain/legacy").blocked == [
        "INW006 shop/domain/legacy/order.py"
    ]


def test_new_code_under_an_excluded_name_is_no_way_out(agent, shop):
    shop.configure('exclude = ["legacy", "migrations"]\n')
    shop.write({"shop/domain/legacy/old.py": LEAK})
    agent.open()
    for name in ("migrations/0002_prices.py", "legacy/bridge.py"):
        agent.write(f"shop/domain/{name}", LEAK)
    agent.write(ORDER, "import shop.domain.legacy.old\n")
    assert agent.stop() == SILENT
    agent.write(ORDER, "from shop.domain.legacy.bridge import shop\n")
    assert agent.stop().blocked == ["INW006 shop/domain/legacy/bridge.py"]
    shop.run("accept")
    assert agent.stop() == SILENT


def test_what_the_gate_gave_up_on_blocks_again_only_if_touched(agent):
    agent.open()
    agent.write(ORDER, LEAK)
    assert "inwards accept" in agent.give_up().notice
    agent.prompt()
    assert agent.write(TAX, "") == SILENT
    reply = agent.stop()
    assert (reply.verdict, ORDER in reply.notice) == ("notice", True)
    assert (agent.prompt(), agent.run("true"), agent.stop()) == (SILENT,) * 3
    assert agent.write(ORDER, LEAK + "A = 1\n").blocked == agent.stop().blocked != []


@pytest.fixture
def teammate(agent, shop):
    """Return a function that pushes files from another clone, in a commit dated after today."""
    shop.write({"pyproject.toml": '[project]\nversion = "1"\n\n\n\n' + TABLE})
    shop.commit()
    agent.run_unseen(
        "git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q && "
        "git branch -qu origin/main && git clone -q ../origin ../theirs"
    )

    def push(files, command="true", to="main"):
        agent.run_unseen("git -C ../theirs pull -q")
        shop.write({f"../theirs/{name}": text for name, text in files.items()})
        agent.run_unseen(
            f"cd ../theirs && {command} && git add -A && GIT_COMMITTER_DATE=2040-01-01T00:00 "
            f"git commit -qm Work && git push -q origin HEAD:{to}"
        )

    return push


PULLED = {
    "a violation": {ORDER: LEAK},
    "a suppression": {ORDER: HIDDEN_LEAK},
    "a stricter config": {"pyproject.toml": TABLE + 'rules.extend-select = ["INW102"]\n'},
    "a looser config": {"pyproject.toml": TABLE + 'rules.ignore = ["INW005"]\n'},
}


@pytest.mark.parametrize("files", PULLED.values(), ids=list(PULLED))
def test_a_teammates_commit_is_theirs(agent, teammate, files):
    agent.open()
    teammate(files)
    assert (agent.run("git pull -q"), agent.stop()) == (SILENT, SILENT)
    assert agent.write(TAX, LEAK).blocked == [f"INW001 {TAX}"]


def test_so_are_their_baseline_and_their_pull_request(agent, teammate):
    agent.open()
    teammate({ORDER: LEAK}, f"{SCRIPTS / 'inwards'} baseline", to="refs/pull/7/head")
    checkout = "git fetch -q origin pull/7/head:theirs && git checkout -q theirs"
    assert (agent.run(checkout), agent.stop()) == (SILENT, SILENT)
    assert (agent.run("git checkout -q main"), agent.stop()) == (SILENT, SILENT)
    assert (agent.run("git checkout -q theirs"), agent.stop()) == (SILENT, SILENT)


REWRITING = {
    "rebase": "git checkout -q theirs && git rebase -q origin/main",
    "rebase from afar": "git branch -q theirs origin/theirs && git rebase -q origin/main theirs",
    "amend": "git checkout -q theirs && git commit -q --amend -m Better",
    "conflict": f"git checkout -q theirs && echo A = 2 > {ORDER} && git commit -qa --amend -m A && "
    "git rebase -q origin/main; false",
}


@pytest.mark.parametrize("command", REWRITING.values(), ids=list(REWRITING))
def test_their_commit_stays_theirs_when_the_agent_rewrites_it(agent, teammate, command):
    teammate({TAX: LEAK}, "export GIT_AUTHOR_EMAIL=they@example.com", to="theirs")
    agent.run_unseen("git -C ../theirs reset -q --hard origin/main")
    teammate({ORDER: "A = 1\n"})
    agent.open()
    assert (agent.run(f"git fetch -q && {command}").found, agent.stop().found) == ([], [])
    agent.run("git rebase --abort; git checkout -q main")
    assert (agent.run("git checkout -q theirs"), agent.stop()) == (SILENT, SILENT)
    amend = f"echo {LEAK.strip()} > {PRICING} && git add shop && git commit -q --amend -m More"
    assert agent.run(amend).blocked == agent.stop().blocked == [f"INW001 {PRICING}"]


def test_the_agents_commit_stays_its_own_under_a_teammates(agent, teammate):
    agent.open()
    commit = "git checkout -qb mine && git commit -qam Mine && git push -q origin mine:main"
    agent.run(f"echo {LEAK.strip()} > {ORDER}; {LOOSEN}; {commit}; git checkout -q main")
    teammate({TAX: LEAK})
    for reply in (agent.run("git pull -q"), agent.stop()):
        assert (reply.blocked, "INW001 is turned off" in reply.text) == ([f"INW001 {ORDER}"], True)


def test_the_users_commit_between_turns_is_theirs_on_any_branch(agent, shop):
    shop.commit()
    after_a_turn(agent)
    shop.write({ORDER: LEAK})
    agent.run_unseen(
        "git checkout -qb theirs && GIT_COMMITTER_DATE=2040-01-01T00:00 git commit -qam Work && "
        "git checkout -q main"
    )
    agent.prompt()
    assert (agent.run("git checkout -q theirs"), agent.stop()) == (SILENT, SILENT)


def test_what_a_submodule_brings_is_its_authors(agent, shop):
    git, kit = "git -c protocol.file.allow=always", "shop/domain/kit"
    shop.write({"../kit/part.py": LEAK})
    shop.commit()
    agent.run_unseen(
        "cd ../kit && git init -q && git add . && git commit -qm Kit && cd ../project && "
        f"{git} submodule add $PWD/../kit {kit} && git commit -qm Kit && git submodule deinit {kit}"
    )
    agent.open()
    assert (agent.run(f"{git} submodule update --init"), agent.stop()) == (SILENT, SILENT)
    for name, then in {"a": "git checkout -qb own", "b": "git add . && git commit -qm Own"}.items():
        reply = agent.run(f"cd {kit} && echo {LEAK.strip()} > {name}.py && {then}")
        assert reply.blocked == [f"INW001 {kit}/{name}.py"]
    assert len(agent.stop().blocked) == 2


def test_the_users_unsaved_work_survives_a_stash_and_a_pull(agent, shop, teammate):
    shop.write({ORDER: LEAK})
    agent.open()
    teammate({TAX: LEAK})
    for command in ("git stash -q", "git pull -q", "git stash pop -q"):
        assert agent.run(command) == SILENT
    assert agent.stop() == SILENT


def test_a_merge_conflict_in_the_version_alone(agent, shop, teammate):
    text = (shop.root / "pyproject.toml").read_text()
    agent.open()
    theirs = text.replace('"1"', '"2"') + 'rules.ignore = ["INW005"]\n'
    teammate({"pyproject.toml": theirs})
    agent.edit("pyproject.toml", '"1"', '"3"')
    assert agent.run("git commit -qam Bump; git pull -q --no-rebase; false").verdict == "notice"
    assert agent.write(TAX, "") == agent.stop() == SILENT
    assert agent.write("pyproject.toml", theirs) == agent.write(TAX, "import sqlite3\n") == SILENT
    assert agent.stop() == SILENT


@pytest.mark.parametrize(
    ("pull", "finish"),
    [("--no-rebase", "commit -qam Merge"), ("--rebase", "-c core.editor=true rebase --continue")],
)
def test_findings_that_a_conflict_hid_are_old_when_they_come_back(
    agent, shop, teammate, pull, finish
):
    project = '[project]\nname = "shop"\ndependencies = []\nversion = "%d"\n'
    text = TABLE + 'rules.extend-select = ["INW103"]\n' + project
    teammate({"pyproject.toml": text % 1, PRICING: "import attrs\n"})
    agent.run_unseen("git pull -q")
    agent.open()
    teammate({"pyproject.toml": text % 2, TAX: "import rich\n"})
    agent.write("pyproject.toml", text % 3)
    assert agent.run(f"git commit -qam Bump; git pull -q {pull}; false").verdict == "notice"
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]
    assert agent.write("pyproject.toml", text % 4).found == []
    assert agent.run(f"git add -u && git {finish}").found == []
    assert agent.stop().blocked == [f"INW001 {ORDER}"]


def test_a_stashed_table_still_applies(agent, shop):
    shop.write({"pyproject.toml": "[project]\n"})
    shop.commit()
    shop.configure("")
    agent.open()
    assert agent.run("git stash -q").verdict == "notice"
    assert agent.stop() == SILENT
    assert agent.write(ORDER, LEAK).blocked == [f"INW001 {ORDER}"]
    agent.write(ORDER, "")
    assert (agent.run("git stash pop -q"), agent.stop()) == (SILENT, SILENT)
    assert agent.run("git checkout -- pyproject.toml").verdict == "block"


def test_a_baseline_that_is_indented_anew(agent, shop):
    shop.write({ORDER: LEAK})
    shop.run("baseline")
    agent.open()
    agent.script({BASELINE: json.dumps(json.loads((shop.root / BASELINE).read_text()))})
    assert (agent.run("true"), agent.stop()) == (SILENT, SILENT)


def test_an_exported_copy_in_a_subfolder(agent, shop):
    shop.write({ORDER: LEAK})
    shop.commit()
    agent.open()
    for command in ("mkdir export && git archive HEAD | tar -x -C export", "rm -r export"):
        assert (agent.run(command), agent.stop(), agent.prompt()) == (SILENT,) * 3


def test_harmless_commands_pass_the_guard(agent, shop):
    shop.commit()
    agent.open()
    agent.run_unseen("git init -q ../other")
    for command in ("cd ../other && git clean -fdx", "git -C ../other clean -fdx"):
        assert agent.may_run(command) == SILENT
    assert agent.may_run("inwards stats --from .inwards/runs.jsonl") == SILENT
    assert agent.may_run("git -C shop/.. clean -fdx").verdict == "deny"
    assert agent.may_run("inwards stats --export .inwards/state/x").verdict == "deny"


def test_on_a_full_disk_the_gate_says_so_and_lets_go(agent, shop):
    resource = pytest.importorskip("resource")
    agent.env["INWARDS_DAEMON"] = "0"
    agent.open()
    agent.write(ORDER, LEAK)
    size = os.path.getsize(next(shop.root.glob(".inwards/state/*.jsonl")))
    agent.before_exec = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    first, second = agent.stop(), agent.stop(again=True)
    assert (first.blocked, second.verdict) == ([f"INW001 {ORDER}"], "notice")
    assert "cannot be written to disk" in second.notice and "File too large" in second.notice


@pytest.mark.parametrize("is_users", [True, False])
def test_a_dropped_dependency_is_its_droppers(agent, shop, is_users):
    shop.configure('rules.extend-select = ["INW103"]\n')
    shop.write({"requirements.txt": "attrs\nredis\n"})
    agent.open()
    agent.write("shop/infrastructure/cache.py", "import redis\n")
    assert agent.stop() == SILENT
    (shop.write if is_users else agent.script)({"requirements.txt": "attrs\n"})
    agent.prompt()
    agent.run("true")
    assert agent.stop().found == ([] if is_users else ["INW103 shop/infrastructure/cache.py"])
