"""Every feature through the Python package, small and large. Run with `python -m benchmarks.package`."""

import sys
from collections import defaultdict
from functools import partial
from itertools import product

import regcore
from benchmarks.orders import SIZES, TARGETS, orders
from benchmarks.reading import as_csv
from benchmarks.timing import duration, measure, print_table
from regcore.charts import checks, columns, effects, fitted
from regcore.tables.profile import profile

RUNS = {"Newton": "newton"} | {
    update: regcore.GradientDescent(update=update, tolerance=0, max_steps=50) for update in ("plain", "adam")
}


def features(file, table, family):
    """Each job starts from a fresh fit where it needs one, so that none inherits another's work."""
    *names, target = table.frame.columns
    fit = partial(regcore.fit, table, target, names)
    first, second = names[:2]
    jobs = {
        "Read a CSV": lambda: regcore.read_table(file),
        "Fit": lambda: fit().coefficients,
        "Fit with a log, a square and an interaction": lambda: (
            regcore.fit(
                table,
                target,
                [
                    regcore.Log(first),
                    regcore.Polynomial(second, 2),
                    *names[2:],
                    regcore.Interaction(second, names[-2]),
                ],
            ).coefficients
        ),
        "Fit and all figures": lambda: dict(fit().metrics),
        "Fit and influence of rows": lambda: fit().rows,
        "Fit with HC3 errors": lambda: fit(covariance="hc3").coefficients,
        "Fit with clustered errors": lambda: fit(covariance=regcore.Clustered(names[-1])).coefficients,
        "Ridge": lambda: fit(penalty=regcore.Ridge(0.01)).coefficients,
        "Lasso": lambda: fit(penalty=regcore.Lasso(0.01)).coefficients,
        "All checks": lambda: regcore.check(fit()),
        "Cross-validation, 5 folds": lambda: regcore.validate(fit()),
        "Choosing a lasso's strength": lambda: regcore.choose_penalty(fit(), l1_ratio=1),
        "Comparing two models": lambda: regcore.compare([fit(), regcore.fit(table, target, names[:4])]),
        "A race of Newton and two descents of 50 steps": lambda: (
            regcore.race(table, target, names, RUNS).table
        ),
        "Chart of residuals": lambda: fitted.residual_chart(fit()).to_json(),
        "Chart of an effect": lambda: effects.effect_chart(fit(), first).to_json(),
        "Charts of all checks": lambda: check_charts(fit()),
        "Chart of two columns": lambda: columns.target_chart(
            table, profile(table)[target], profile(table)[first]
        ).to_json(),
        "Predict with intervals": lambda: fit().model.predict(table),
        "Score a file": lambda: regcore.score_file(fit().model, file),
        "Write a CSV": lambda: regcore.to_csv(table.frame),
        "HTML report": lambda: regcore.to_html(fit()),
        "Excel workbook": lambda: regcore.to_excel(fit()),
        "Model file, SQL and script": lambda: small_exports(fit()),
    }
    if family == "linear":
        return jobs | {
            "Chart of actual against predicted": lambda: fitted.actual_chart(fit()).to_json(),
            "Chart of the line": lambda: fitted.line_chart(
                regcore.fit(table, target, first), first
            ).to_json(),
            "Chart of the plane": lambda: fitted.plane_chart(
                regcore.fit(table, target, names[:2]), first, second
            ).to_json(),
        }
    # A flag that is set in a few rows, all of them events, separates the classes.
    leaky = table.frame.assign(flag=1.0 * ((table.frame[target] == "yes") & (table.frame.index % 100 == 0)))
    return jobs | {
        "Firth's fit with profile intervals": lambda: (
            regcore.fit(leaky, target, [*names, "flag"]).coefficients
        ),
        "Chart of the S-curve": lambda: fitted.s_curve_chart(fit(), 0.5).to_json(),
        "Chart of the decision boundary": lambda: fitted.boundary_chart(fit(), first, second, 0.5).to_json(),
    }


def check_charts(fit):
    charts = (checks.check_chart(fit, verdict) for verdict in regcore.check(fit))
    return [chart.to_json() for chart in charts if chart]


def small_exports(fit):
    return regcore.Model.from_json(fit.model.to_json()), regcore.to_sql(fit.model), regcore.to_python(fit)


def main(only=""):
    taken = defaultdict(lambda: defaultdict(dict))
    # The first round loads the libraries, and the second writes over its times.
    for rows, family, categories in product((SIZES[0], *SIZES), TARGETS, (False, True)):
        file = as_csv(orders(rows, family, categories))
        for name, job in features(file, regcore.read_table(file), family).items():
            if only.lower() in name.lower():
                taken[name][f"{family}, {'categories' if categories else 'numbers'}"][rows] = measure(job)
    lines = []
    for name, models in taken.items():
        model, sizes = max(models.items(), key=lambda item: item[1][SIZES[-1]])
        (middling, _), (largest, peak) = sizes[SIZES[-2]], sizes[SIZES[-1]]
        quickest = min(each[SIZES[-1]][0] for each in models.values())
        times = [duration(sizes[rows][0]) for rows in SIZES]
        growth = f"{largest / middling:.1f}x"
        lines.append((largest, [name, model, *times, growth, f"{peak:,.0f}", duration(quickest)]))
    header = ["Feature", "Slowest model", *(f"{rows:,} rows" for rows in SIZES), "Last step", "Peak MB"]
    print_table([*header, "Quickest model"], (line for _, line in sorted(lines, reverse=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
