"""Validation and penalty choice beside scikit-learn. Run with `python -m benchmarks.validation [rows ...]`.

Both sides get the same 20 correlated columns, folds and strengths. regcore's time includes its first fit
of all rows, and scikit-learn gets standardised columns for free.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

import regcore

COLUMNS = 20
Work = Callable[[], object]


def seconds(work: Work) -> float:
    """The best of as many runs as fit in two seconds."""
    times: list[float] = []
    while sum(times) < 2:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def jobs(rows: int) -> Iterator[tuple[str, Work, str, Work]]:
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(rows, COLUMNS)) + 0.7 * rng.normal(size=(rows, 1))) / np.hypot(1, 0.7)
    score = x[:, :8] @ rng.normal(0, 0.5, 8)
    y, won = score + rng.normal(size=rows), (score + rng.logistic(size=rows) > 1).astype(int)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y, won=won)

    def fit(target: str) -> "regcore.Fit":
        return regcore.fit(frame, target, frame.columns[:COLUMNS])

    def chosen(target: str, l1_ratio: float, strengths: np.ndarray | None = None) -> "regcore.Fit":
        first = fit(target)
        return first.refit(penalty=regcore.choose_penalty(first, l1_ratio=l1_ratio, strengths=strengths).best)

    linear, logistic = (PredefinedSplit(regcore.validate(fit(target)).parts) for target in ("y", "won"))
    yield (
        "Linear, 5 folds",
        lambda: regcore.validate(fit("y")).predicted,
        "cross_val_predict",
        lambda: cross_val_predict(LinearRegression(), x, y, cv=linear),
    )
    yield (
        "Logistic, 5 folds",
        lambda: regcore.validate(fit("won")).predicted,
        "cross_val_predict",
        lambda: cross_val_predict(LogisticRegression(C=np.inf), x, won, cv=logistic, method="predict_proba"),
    )
    yield (
        "Lasso, 50 strengths",
        lambda: chosen("y", 1),
        "LassoCV",
        lambda: LassoCV(alphas=50, eps=1e-4, cv=linear).fit(x, y),
    )
    strengths = np.geomspace(200, 2e-6, 50)
    settings = {"l1_ratios": (0,), "scoring": "neg_log_loss", "use_legacy_attributes": False}
    yield (
        "Logistic ridge, 50 strengths",
        lambda: chosen("won", 0, strengths),
        "LogisticRegressionCV",
        lambda: LogisticRegressionCV(Cs=1 / (0.8 * rows * strengths), cv=logistic, **settings).fit(x, won),
    )


def main(sizes: Sequence[int] = (1_000, 100_000, 1_000_000)) -> None:
    print("| Job | Rows | regcore | scikit-learn | With | Times faster |\n|---|--:|--:|--:|---|--:|")
    for rows in sizes:
        for job, ours, peer, theirs in jobs(rows):
            own, other = seconds(ours), seconds(theirs)
            with threadpool_limits(1):  # on few or busy cores, one thread is often the peer's faster setting
                other = min(other, seconds(theirs))
            print(
                f"| {job} | {rows:,} | {own:.3g} s | {other:.3g} s | {peer} | {other / own:.1f} |", flush=True
            )


if __name__ == "__main__":
    main(*([list(map(int, sys.argv[1:]))] if sys.argv[1:] else []))
