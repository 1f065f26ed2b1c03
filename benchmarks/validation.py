"""Validation and penalty choice beside scikit-learn. Run with `python -m benchmarks.validation [rows ...]`.

Both sides get the same 20 correlated columns, folds and strengths, and scikit-learn gets them standardised.
regcore starts from a fit of all rows, as the app does, so it is timed both without and with that fit.
"""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

import regcore
from benchmarks.timing import duration, print_table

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


def jobs(rows: int) -> Iterator[tuple[str, Work, Callable[[regcore.Fit], object], str, Work]]:
    """Each job, its first fit, what regcore then does, and the peer."""
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(rows, COLUMNS)) + 0.7 * rng.normal(size=(rows, 1))) / np.hypot(1, 0.7)
    score = x[:, :8] @ rng.normal(0, 0.5, 8)
    y, won = score + rng.normal(size=rows), (score + rng.logistic(size=rows) > 1).astype(int)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y, won=won)

    linear, logistic = (
        partial(regcore.fit, frame, target, frame.columns[:COLUMNS]) for target in ("y", "won")
    )
    folds, stratified = (PredefinedSplit(regcore.validate(fit()).parts) for fit in (linear, logistic))
    strengths = np.geomspace(200, 2e-6, 50)
    settings = {"l1_ratios": (0,), "scoring": "neg_log_loss", "use_legacy_attributes": False}

    def chosen(fit: regcore.Fit, **options: object) -> regcore.Fit:
        return fit.refit(penalty=regcore.choose_penalty(fit, **options).best)

    yield (
        "Linear, 5 folds",
        linear,
        regcore.validate,
        "cross_val_predict",
        lambda: cross_val_predict(LinearRegression(), x, y, cv=folds),
    )
    yield (
        "Logistic, 5 folds",
        logistic,
        regcore.validate,
        "cross_val_predict",
        lambda: cross_val_predict(
            LogisticRegression(C=np.inf), x, won, cv=stratified, method="predict_proba"
        ),
    )
    yield (
        "Lasso, 50 strengths",
        linear,
        partial(chosen, l1_ratio=1),
        "LassoCV",
        lambda: LassoCV(alphas=50, eps=1e-4, cv=folds).fit(x, y),
    )
    yield (
        "Logistic ridge, 50 strengths",
        logistic,
        partial(chosen, l1_ratio=0, strengths=strengths),
        "LogisticRegressionCV",
        lambda: LogisticRegressionCV(Cs=1 / (0.8 * rows * strengths), cv=stratified, **settings).fit(x, won),
    )


def timings(sizes: Sequence[int]) -> Iterator[list[str]]:
    for rows in sizes:
        for job, fit, study, peer, theirs in jobs(rows):
            first, own, other = seconds(fit), seconds(partial(study, fit())), seconds(theirs)
            with threadpool_limits(1):  # on few or busy cores, one thread is often the peer's faster setting
                other = min(other, seconds(theirs))
            ratios = [f"{other / ours:.1f}" for ours in (own, first + own)]
            yield [job, f"{rows:,}", duration(own), f"{duration(other)} ({peer})", *ratios]


def main(sizes: Sequence[int] = (1_000, 100_000, 1_000_000)) -> None:
    header = ["Job", "Rows", "regcore", "scikit-learn", "Times faster", "Counting the first fit"]
    print_table(header, timings(sizes))


if __name__ == "__main__":
    main(*([list(map(int, sys.argv[1:]))] if sys.argv[1:] else []))
