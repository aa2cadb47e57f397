"""An agent may run `inwards move` under the hooks, unless that loosens the rules."""

import pytest

from tests.check.driving import BODY, inwards
from tests.move.test_old_violations import MOVES as NAME_MOVES, SOURCE, USE
from tests.session.agent import SILENT, opened
from tests.shop import SCRIPTS

DB = "shop.infrastructure.db"
MOVES = {
    "an importer": "shop.domain.a shop.domain.b",
    "what it imports": f"{DB} shop.infrastructure.sql.store",
    "a layer": "shop.infrastructure shop.adapters",
    "an imported name": f"{DB}:Db shop.infrastructure.store",
    "a name with its import": "shop.domain.a:use shop.domain.b",
}


def move(arguments):
    return f'"{SCRIPTS / "inwards"}" move {arguments}'


def started(shop, has_baseline, text=f"from {DB} import Db\n{BODY}def use():\n    return Db\n"):
    shop.write({"shop/domain/a.py": text})
    if has_baseline:
        inwards(shop, "baseline")
    shop.commit()
    agent = opened(shop)
    agent.prompt()
    return agent


@pytest.mark.parametrize("has_baseline", [True, False])
@pytest.mark.parametrize("arguments", MOVES.values(), ids=list(MOVES))
def test_old_violations_stay_old(shop, arguments, has_baseline):
    agent = started(shop, has_baseline)
    assert agent.may_run(f"inwards move {arguments}").verdict == "silent"
    agent.run(move(arguments))
    reply = agent.stop()
    assert reply.verdict in ("silent", "notice"), reply.text


@pytest.mark.parametrize("has_baseline", [True, False])
@pytest.mark.parametrize("moves", NAME_MOVES.values(), ids=list(NAME_MOVES))
def test_old_violations_stay_old_through_several_moves(shop, moves, has_baseline):
    agent = started(shop, has_baseline, SOURCE)
    for arguments in moves:
        agent.run(move(arguments))
    reply = agent.stop()
    assert reply.verdict in ("silent", "notice"), reply.text


@pytest.mark.parametrize("has_baseline", [True, False])
@pytest.mark.parametrize("left", ["", f"from {DB} import Db\n"], ids=["moved", "copied"])
def test_a_name_that_is_moved_by_hand(shop, has_baseline, left):
    agent = started(shop, has_baseline, USE + BODY)
    shop.write({"a.txt": left + BODY, "b.txt": USE})
    # A check of the edited files alone does not ask git, and so takes the import for new.
    reply = agent.run("cat a.txt > shop/domain/a.py; cat b.txt > shop/domain/b.py")
    assert reply.blocked == ["INW001 shop/domain/b.py"]
    if left:
        assert agent.stop().blocked == reply.blocked
    else:
        assert agent.stop() == SILENT


def test_a_forced_violation_is_the_agent_s(shop):
    agent = started(shop, True)
    shop.write({"shop/infrastructure/mail.py": f"import {DB}\n"})
    agent.run(move("shop.infrastructure.mail shop.domain.mail --force"))
    assert "INW001 shop/domain/mail.py" in agent.stop().blocked


def test_the_baseline_may_follow_a_name_that_was_moved_by_hand(shop):
    agent = started(shop, True)
    moved = f"from {DB} import Db\ndef use():\n    return Db\n"
    agent.script({"shop/domain/a.py": BODY, "shop/domain/b.py": moved})
    assert agent.run(f'"{SCRIPTS / "inwards"}" baseline').verdict == "silent"
    assert "shop.domain.b" in (shop.root / "inwards-baseline.json").read_text()
    assert agent.stop().verdict == "silent"
