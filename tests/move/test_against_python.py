"""A move leaves a program doing what it did, or is refused. Python itself is the judge."""

import os
import random
import re

import pytest

from tests.check.driving import inwards
from tests.move.programs import Program, run
from tests.shop import Shop

SEEDS = range(*map(int, os.environ.get("INWARDS_MOVE_SEEDS", "0 40").split()))
# Moves that can go wrong in ways that few seeds show.
RARE_SEEDS = [175, 305, 337, 465, 596, 1467, 1725, 2485, 3297]


def comments_in(files):
    return set(re.findall(rb"# (?:x\d+|About n\d+)", b"\n".join(filter(None, files.values()))))


@pytest.mark.parametrize("seed", sorted({*SEEDS, *RARE_SEEDS}))
def test_the_program_works_as_before(tmp_path, seed):
    chance = random.Random(seed)
    for attempt in range(50):
        program = Program(chance)
        (folder := tmp_path / str(attempt)).mkdir()
        shop = Shop(folder, program.files)
        if isinstance(expected := run(shop.root), dict):
            break
    assert len(expected) == program.count
    before = shop.files()
    for _ in range(20):
        old, new = program.some_move()
        done = inwards(shop, "move", old, new)
        if done.code == 0:
            break
        assert done.code == 1, done.err
        assert shop.files() == before
    assert done.code == 0
    assert run(shop.root) == expected, f"{old} {new} in {shop.root}"
    assert comments_in(shop.files()) == comments_in(before), f"{old} {new} in {shop.root}"
