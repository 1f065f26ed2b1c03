"""The tables on which every feature is timed: twelve columns, the last being the target."""

import numpy as np
import pandas as pd

SIZES = (1_000, 100_000, 1_000_000)
TARGETS = {"linear": "spend", "logistic": "returned"}


def orders(rows: int, family: str = "linear", categories: bool = False, seed: int = 7) -> pd.DataFrame:
    """Rounded, skewed and correlated measurements; with `categories`, three of them give way to text."""
    random = np.random.default_rng(seed)
    common, score, columns = random.standard_normal(rows), np.zeros(rows), {}
    for index in range(8 if categories else 11):
        latent = 0.5 * common + random.standard_normal(rows)
        shaped = np.exp(latent / 3) if index % 3 == 0 else latent + 6
        columns[f"measure_{index}"] = (shaped * 10 ** (index % 4)).round(4)
        score += latent * random.normal(0, 0.35)
    for name, count in {"channel": 3, "region": 12, "store": 40}.items() if categories else ():
        codes = np.minimum(random.geometric(2 / (count + 2), rows), count) - 1
        columns[name] = pd.Categorical.from_codes(codes, [f"{name} {level + 1}" for level in range(count)])
        score += random.normal(0, 0.3, count)[codes]
    if family == "linear":
        target = (500 + 40 * (score + random.standard_normal(rows))).round(2)
    else:
        target = pd.Categorical.from_codes(1 * (score + random.logistic(size=rows) > 1), ["no", "yes"])
    return pd.DataFrame(columns | {TARGETS[family]: target})
