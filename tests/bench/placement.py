"""Fit the weights with which `where` ranks packages, to checkouts of real repositories.

    uv run --with scipy python -m tests.bench.placement CHECKOUT... [--write]

Each checkout needs a table, as `inwards init --write` leaves it. Its modules are taken away one at
a time, and asked for. For each checkout, it prints how often the first package is right and wrong
with confidence, under weights that were fitted without it. No probe is checked. `--write` then fits
to all, and saves placement/weights.json. placement.txt lists the repositories behind that file.
"""

import argparse
import json
import random
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from inwards_engine import Project
from inwards_engine.config.patterns import last_of
from inwards_engine.placement.evidence import Evidence
from inwards_engine.placement.neighbours import feature_index
from inwards_engine.placement.question import Question
from inwards_engine.placement.ranking import WEIGHTS_FILE
from inwards_engine.placement.similar import CONFIDENT_CHANCE
from inwards_engine.placement.words import Description
from tests.bench.trial import description_of, outline_of

MODULES = 120
# How much each kind of question weighs. "full" is the trial's. "brief" has one name and few
# imports, as people ask. "addition" is as brief, and belongs in a file that exists.
KINDS = {"full": 1, "brief": 0.25, "addition": 0.25}
# Fewer questions than this do not make each of them weigh more.
FEWEST = {"full": 45, "brief": 25, "addition": 10}
TERMS = 8
SHRINKAGE = 0.012
STEPS = 200


class Asked(NamedTuple):
    kind: str
    measures: list[str]
    # The evidence for each package, and whether it is the right one.
    rows: np.ndarray
    is_right: list[bool]


def questions(checkout):
    project = Project(Path(checkout, "pyproject.toml").absolute(), cache=False)
    model = project.model()
    known, chance = feature_index(project, model), random.Random(1)
    files = sorted(f for files in known.packages.values() for f in files if not f.is_package)
    files = [file for file in files if model.config.layers.of(file.module)]
    chance.shuffle(files)
    outlines = ((file, *outline_of(Path(file.path), file.module)) for file in files)
    asked = []

    def ask(kind, file, names, imports):
        question = Question(known, model.index, Description(description_of(names)), imports)
        packages, evidence = question.packages(), Evidence(question)
        found = [evidence.of(package) for package in packages]
        rows = np.array([list(one.values()) for one in found], dtype="f4")
        asked.append(Asked(kind, list(found[0]), rows, [p == file.package for p in packages]))

    for file, names, imports in [one for one in outlines if one[1]][:MODULES]:
        stem = last_of(file.module)
        some = chance.sample(imports, min(len(imports), chance.randint(0, 3)))
        # The index does not know a module's later names.
        if len(names) > 6:
            ask("addition", file, [names[-1], stem][: chance.randint(1, 2)], some)
        known.remove(file)
        ask("full", file, [*names[:2], stem], imports[-8:])
        if chance.random() < 0.4:
            ask("brief", file, names[:1], some)
        known.read([file], model)
    return asked


class Sample:
    """The questions of some checkouts, with a row for each question and package."""

    def __init__(self, checkouts):
        asked = [one for own in checkouts for one in own]
        self.kinds = np.array([one.kind for one in asked])
        rows = np.vstack([one.rows for one in asked])
        self.rows = np.hstack([np.ones((len(rows), 1), dtype="f4"), rows])
        self.is_right = np.concatenate([one.is_right for one in asked])
        lengths = [len(one.rows) for one in asked]
        self.starts = np.cumsum([0, *lengths[:-1]])
        self.question = np.repeat(np.arange(len(asked)), lengths)
        weights = [
            KINDS[one.kind] / max(sum(other.kind == one.kind for other in own), FEWEST[one.kind])
            for own in checkouts
            for one in own
        ]
        self.weights = np.array(weights, dtype="f4") / sum(weights)

    def chances(self, sums, factors):
        """Return each row's chance, and the logarithm of each question's total odds."""
        scores = sums[:, 0] + np.maximum(sums[:, 1:], 0) @ factors
        odds = np.exp(np.minimum(scores, 60))
        totals = np.add.reduceat(odds, self.starts) + 1
        return odds / totals[self.question], np.log(totals)[self.question] - scores, totals

    def fit(self):
        """Return a column of weights for the plain sum and for each term, and the terms' signs."""
        # All measures are shrunk alike, so they are first brought to one scale.
        means, scales = self.rows.mean(axis=0), self.rows.std(axis=0)
        means[0], scales[scales == 0] = 0, 0.5
        rows = (self.rows - means) / scales
        row_weights = self.weights[self.question]
        is_elsewhere = ~np.logical_or.reduceat(self.is_right, self.starts)

        def split(flat):
            return flat[TERMS:].reshape(-1, TERMS + 1).astype("f4"), flat[:TERMS].astype("f4")

        def loss(flat):
            weights, factors = split(flat)
            sums = rows @ weights
            chances, surprises, totals = self.chances(sums, factors)
            value = (row_weights * self.is_right) @ surprises
            value += (self.weights * is_elsewhere) @ np.log(totals)
            errors = row_weights * (chances - self.is_right)
            slopes = np.hstack([errors[:, None], (sums[:, 1:] > 0) * np.outer(errors, factors)])
            slope = np.concatenate([errors @ np.maximum(sums[:, 1:], 0), (rows.T @ slopes).ravel()])
            return value + SHRINKAGE * flat @ flat, slope + 2 * SHRINKAGE * flat

        start = np.random.default_rng(1).normal(0, 0.05, TERMS + rows.shape[1] * (TERMS + 1))
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
        weights, factors = split(found.x)
        weights = weights * [1, *abs(factors)] / scales[:, None]
        weights[0] -= means @ weights
        return weights.round(2), np.where(factors < 0, -1, 1)

    def judge(self, weights, signs, kind="full"):
        """Return the shares of the questions with a right, and a wrong, confident answer."""
        chances = self.chances(self.rows @ weights, signs)[0]
        best = np.maximum.reduceat(chances, self.starts)
        is_right = np.add.reduceat(chances * self.is_right, self.starts) == best
        sides = (side & (best >= CONFIDENT_CHANCE) for side in (is_right, ~is_right))
        return [side[self.kinds == kind].mean() for side in sides]


def write(measures, weights, signs):
    rows = {"signs": signs, **dict(zip(["constant", *measures], weights + 0, strict=True))}
    lines = (f'  "{name}": {json.dumps(row.tolist())}' for name, row in rows.items())
    Path(WEIGHTS_FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checkouts", nargs="+")
    parser.add_argument("--folds", type=int, default=5, help="leave out one in so many at a time")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        asked = dict(zip(options.checkouts, pool.map(questions, options.checkouts), strict=True))
    shares = []
    for fold in range(min(options.folds, len(asked))):
        left_out = options.checkouts[fold :: options.folds]
        fitted = Sample([own for name, own in asked.items() if name not in left_out]).fit()
        for name in left_out:
            shares.append(Sample([asked[name]]).judge(*fitted))
            print("{}: {:.0%} right, {:.0%} wrong".format(name, *shares[-1]), flush=True)
    if shares:
        print("mean: {:.0%} right, {:.0%} wrong".format(*np.mean(shares, axis=0)))
    if options.write:
        write(asked[options.checkouts[0]][0].measures, *Sample(list(asked.values())).fit())


if __name__ == "__main__":
    main()
