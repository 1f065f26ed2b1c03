"""Does the model miss a bend?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from regcore.design.cells import spaced
from regcore.design.editing import form_of, with_form
from regcore.explain.curves import row_values
from regcore.limits import LIMITS
from regcore.notices import named, quoted
from regcore.stats.bends import bends
from regcore.studies.checks.subject import Subject
from regcore.studies.checks.verdict import ALARM_P, Grade, Repair, Verdict
from regcore.wording import percent

# In residual standard deviations for a linear model, and in log-odds for a logistic one.
_SIZES = {"linear": (0.15, 0.35), "logistic": (0.2, 0.5)}
_FEATURES_REPAIRED = 3
_MOST_CODES = 100


def judge(subject: Subject) -> Verdict:
    if subject.obstacle:
        return Verdict("curvature", Grade.SKIPPED, subject.obstacle)
    fit, names = subject.fit, [*subject.numbers, None]
    tests = bends(fit.estimate, [*subject.numbers.values(), fit.estimate.scores]).dropna()
    if tests.empty:
        return Verdict("curvature", Grade.SKIPPED, "No feature takes enough different values to bend.")
    tests["p_value"] = np.minimum(tests["p_value"] * len(tests), 1)
    tests["grade"] = [Grade.of(size, *_SIZES[fit.family], p) for size, p in tests.to_numpy()]
    tests = tests.sort_values(["grade", "size"], ascending=False)
    size, p_value, grade = tests.iloc[0]
    figures = {"bend": size, "p_value": p_value}
    if not grade:
        sentence = "The errors show no bend along the predictions or along any feature."
        if (tests["p_value"] < ALARM_P).any():
            sentence = "There is a slight bend, too small to matter."
        return Verdict("curvature", Grade.FINE, sentence, figures, lambda: along(subject, None))

    bent = [name for at in tests.index[tests["grade"] > 0] if (name := names[at]) is not None]
    column = bent[0] if bent else None
    if column is not None:
        size = tests["size"][names.index(column)]
    cost = (
        f"would remove about {percent(min(size**2, 1))} of the squared error"
        if subject.linear
        else f"would change a typical row's odds by about {percent(np.expm1(min(size, 5)))}"
    )
    sentence = f"The errors bend along the predictions: following that curve {cost}."
    if len(bent) == 1:
        sentence = f"The effect of {quoted(column)} bends more than the model allows: following it {cost}."
    elif bent:
        sentence = (
            f"The effects of {named(bent)} bend more than the model allows: following the first {cost}."
        )
    repairs = [*subject.log_target]
    # The log of the target reshapes every feature's effect, so it should be tried before the lesser bends.
    for name in bent[: 1 if repairs else _FEATURES_REPAIRED]:
        gains = [(subject.gain(repair), repair) for repair in _reshapings(subject, name)]
        gain, best = max(gains, key=lambda pair: pair[0], default=(0, None))
        repairs += [best] if best and gain > 0 else []
    return Verdict(
        "curvature", Grade(int(grade)), sentence, figures, lambda: along(subject, column), repairs, column
    )


def along(subject: Subject, column: str | None) -> pd.DataFrame:
    """Binned residuals along a feature, or along the predictions. A category has a bin for each level."""
    if column is None:
        return subject.binned(subject.fit.fitted)
    values = row_values(subject.fit, column)
    return subject.binned(values, values if subject.inputs[column].levels else None)


def _reshapings(subject: Subject, column: str) -> Iterator[Repair]:
    spec, name = subject.fit.spec, quoted(column)
    form, values = form_of(spec, column), subject.numbers[column]

    def repair(label: str, reason: str, **changes: object) -> Repair:
        return Repair(label, reason, {"features": with_form(spec, column, **changes).features})

    for degree in range(form.degree + 1, min(form.degree + 2, LIMITS.max_degree) + 1):
        label = {2: f"Add the square of {name}", 3: f"Add powers of {name} up to the cube"}
        yield repair(
            label.get(degree, f"Add powers of {name} up to {degree}"),
            "Its effect can then curve.",
            degree=degree,
        )
    if subject.inputs[column].kind == "number" and not form.log:
        if values.min() > 0:
            yield repair(f"Take the log of {name}", "Each doubling then has the same effect.", log=True)
        sample = spaced(values, 5_000)
        if (sample == sample.round()).all() and len(np.unique(sample)) <= min(_MOST_CODES, len(values) / 10):
            yield repair(
                f"Treat {name} as a category", "Each of its values gets its own effect.", category=True
            )
