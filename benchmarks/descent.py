"""Gradient descent through regcore.fit, with its trace kept, against the textbook NumPy loop."""

from functools import partial

import numpy as np
import pandas as pd

import regcore
from benchmarks.timing import best_of

ROWS, FEATURES, STEPS, RATE, REPEATS = 100_000, 20, 1_000, 0.01, 3
TARGETS = {"linear": 30, "logistic": 1.5}


def make_data(family):
    random = np.random.default_rng(0)
    x = random.standard_normal((ROWS, FEATURES))
    score = 0.5 + x @ random.normal(0, 0.4, FEATURES)
    noisy = score + random.logistic(size=ROWS)
    return x, noisy if family == "linear" else 1.0 * (noisy > 0)


def textbook(x, y, family):
    design = np.column_stack([np.ones(len(x)), x])
    theta, losses = np.zeros(design.shape[1]), []
    for _ in range(STEPS):
        if family == "linear":
            error = design @ theta - y
            losses.append(error @ error / (2 * len(y)))
        else:
            chance = 1 / (1 + np.exp(-(design @ theta)))
            error = chance - y
            losses.append(-np.mean(y * np.log(chance) + (1 - y) * np.log(1 - chance)))
        theta -= RATE * (design.T @ error) / len(y)
    return theta, np.array(losses)


def with_regcore(frame, family):
    solver = regcore.GradientDescent(RATE, max_steps=STEPS, tolerance=0, standardize=False)
    fit = regcore.fit(frame, "y", frame.columns[:-1], family=family, solver=solver)
    return fit.coefficients["estimate"].to_numpy(), fit.solution.trace["loss"].to_numpy()[:-1]


def main():
    print(
        f"| {STEPS:,} full-batch steps on {ROWS:,} x {FEATURES} | regcore | Textbook | Faster by | Target |"
    )
    print("|---|---|---|---|---|")
    for family, target in TARGETS.items():
        x, y = make_data(family)
        frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
        ours, found = best_of(REPEATS, partial(with_regcore, frame, family))
        theirs, expected = best_of(REPEATS, partial(textbook, x, y, family))
        for mine, reference in zip(found, expected, strict=True):
            np.testing.assert_allclose(mine, reference, rtol=1e-9)
        print(f"| {family.title()} | {ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f}x | {target}x |")


if __name__ == "__main__":
    main()
