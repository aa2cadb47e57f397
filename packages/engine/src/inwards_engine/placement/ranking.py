"""Rank packages by the chance that new code belongs in each.

A package's score is a weighted sum of its evidence, plus a few *terms*: further weighted sums that
count only above zero. They let one measure depend on others, as a shared word says more in a
large project. tests/bench/placement.py fits weights.json to real repositories.
"""

import json
import os
from functools import cache
from math import exp
from operator import mul
from typing import NamedTuple

from inwards_engine.placement.evidence import Evidence
from inwards_engine.placement.question import Question

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.json")
_HIGHEST_SCORE = 500


class _Weights(NamedTuple):
    measures: list[str]
    # For the plain sum, and then for each term: a constant, and a weight for each measure.
    sums: list[tuple[float, ...]]
    # 1 for a term that adds to the score, and -1 for one that takes from it.
    signs: list[int]


def chances(question: Question) -> list[tuple[str, float]]:
    """Return packages with the chance that the code belongs there, the likeliest first."""
    evidence = Evidence(question)
    odds = {package: exp(_score(evidence.of(package))) for package in question.packages()}
    # "In none of these" has the score 0.
    total = sum(odds.values()) + 1
    return sorted(((p, odd / total) for p, odd in odds.items()), key=lambda pair: -pair[1])


def _score(measures: dict[str, float]) -> float:
    weights = _weights()
    values = [1.0, *map(measures.__getitem__, weights.measures)]
    score, *terms = (sum(map(mul, own, values)) for own in weights.sums)
    score += sum(sign * max(term, 0) for sign, term in zip(weights.signs, terms, strict=True))
    return float(min(score, _HIGHEST_SCORE))


@cache
def _weights() -> _Weights:
    with open(WEIGHTS_FILE, encoding="utf-8") as file:
        rows = json.load(file)
    signs, constants = rows.pop("signs"), rows.pop("constant")
    return _Weights(list(rows), list(zip(constants, *rows.values(), strict=True)), signs)
