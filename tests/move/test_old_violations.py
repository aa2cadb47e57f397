"""A violation that goes along with a top-level name stays old, whoever moved the name."""

import pytest

from tests.check.driving import BODY, found, inwards, report
from tests.move.projects import moved

DB = "shop.infrastructure.db"
A, B = "shop/domain/a.py", "shop/domain/b.py"
USE = f"from {DB} import Db\ndef use():\n    return Db()\n"
OTHER = f"def other():\n    import {DB}\n"
MOVES = {
    "the importing name": ["shop.domain.a:use shop.domain.b"],
    "the imported name": [f"{DB}:Db shop.infrastructure.store"],
    "two ways": ["shop.domain.a:use shop.domain.b", "shop.domain.a:other shop.domain.c"],
    "twice": ["shop.domain.a:use shop.domain.b", "shop.domain.b:use shop.domain.c"],
    "and its new module": ["shop.domain.a:use shop.domain.b", "shop.domain.b shop.domain.c"],
    "from a moved module": ["shop.domain.a shop.domain.c", "shop.domain.c:use shop.domain.b"],
}
SOURCE = USE + BODY + OTHER


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("moves", MOVES.values(), ids=list(MOVES))
def test_since(shop, moves, has_baseline):
    shop.write({A: SOURCE})
    if has_baseline:
        inwards(shop, "baseline")
    shop.commit()
    for arguments in moves:
        moved(shop, *arguments.split())
    assert len(found(shop)) == 2 * (not has_baseline)
    done = inwards(shop, "check", "--since", "HEAD")
    assert (done.code, "loosened" in done.out + done.err) == (0, False), done


@pytest.mark.parametrize("paths", [[], [B]])
@pytest.mark.parametrize(
    ("left", "arrived", "expected"),
    [
        ("", USE, []),
        (f"from {DB} import Db\n", USE, [f"INW001 {B}:1"]),
        ("", f"import {DB}\n{USE}", [f"INW001 {B}:1"]),
        ("", USE.replace("use():\n    return", "use(a):\n    a ="), [f"INW001 {B}:1"]),
    ],
    ids=["moved", "copied", "one more", "a namesake"],
)
def test_a_move_by_hand(shop, left, arrived, expected, paths):
    shop.write({A: USE + BODY})
    shop.commit()
    shop.write({A: left + BODY, B: arrived})
    assert found(shop, "--since", "HEAD", *paths) == expected


def test_the_baseline_follows_a_move_by_hand(shop):
    shop.write({A: USE + BODY})
    inwards(shop, "baseline")
    shop.commit()
    shop.write({A: BODY, B: USE})
    assert inwards(shop, "baseline").code == 0
    assert (found(shop), report(shop)["summary"]["baselined"]) == ([], 1)
