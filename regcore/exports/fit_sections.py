"""The report's account of the model, from the sentences, tables and charts of the Fit page."""

from collections.abc import Collection, Iterator
from functools import partial

import pandas as pd

from regcore.charts import fitted
from regcore.charts.effects import effect_chart, ranking_chart
from regcore.explain import tables
from regcore.explain.curves import partners
from regcore.explain.sentences import describe_effects
from regcore.explain.summary import headline, held_at, key_figures, scale_name
from regcore.exports.blocks import Block, Bullets, Chart, Figures, Text, TextTable, Tone
from regcore.fitting import Fit
from regcore.notices import Notice, Severity

_FEATURES_IN_WORDS = 12
_FEATURES_DRAWN = 3
_TONES: dict[Severity, Tone] = {Severity.SERIOUS: "serious", Severity.NOTABLE: "notable"}


def summary_blocks(fit: Fit, threshold: float, told_later: Collection[Notice]) -> Iterator[Block]:
    yield Text(headline(fit, threshold), "lead")
    yield Figures(key_figures(fit, threshold))
    notices = list(dict.fromkeys(fit.notices))
    for notice in notices:
        if notice.severity in _TONES:
            yield Text(str(notice), _TONES[notice.severity])
    yield from _main_charts(fit, threshold)
    minor = [str(each) for each in notices if each.severity not in _TONES and each not in told_later]
    if minor:
        yield Bullets(minor)


def _main_charts(fit: Fit, threshold: float) -> Iterator[Chart]:
    if fit.family == "logistic":
        inputs = fit.model.inputs
        if len(inputs) > 1:
            pair = sorted(inputs, key=lambda column: bool(inputs[column].levels))[:2]
            boundary = partial(fitted.boundary_chart, fit, pair[0], pair[1], threshold)
            yield Chart("Decision boundary", boundary, held_at(fit, pair))
        yield Chart("S-curve", partial(fitted.s_curve_chart, fit, threshold))
        return
    if columns := fitted.line_columns(fit):
        yield Chart("Fitted line", partial(fitted.line_chart, fit, *columns))
    else:
        yield Chart("Actual against predicted", partial(fitted.actual_chart, fit))
    yield Chart("Residuals", partial(fitted.residual_chart, fit))


def word_blocks(fit: Fit, ranking: pd.Series) -> Iterator[Block]:
    if ranking.empty:
        return
    described = ranking.index[:_FEATURES_IN_WORDS]
    yield Bullets([sentence for column in described for sentence in describe_effects(fit, column)])
    if len(described) < len(ranking):
        yield Text(f"These are the {len(described)} of {len(ranking):,} features that matter most.", "aside")
    if len(ranking) > 1:
        yield Chart(
            "What matters most", partial(ranking_chart, ranking, f"Typical swing in {scale_name(fit)}")
        )
        for column in ranking.index[:_FEATURES_DRAWN]:
            held = held_at(fit, (column, *partners(fit, column)[:1]))
            yield Chart(column, partial(effect_chart, fit, column), held)


def coefficient_blocks(fit: Fit) -> Iterator[Block]:
    yield Text(tables.equation(fit), "formula")
    yield TextTable(tables.coefficient_table(fit))
    yield TextTable(tables.figure_table(fit), "The model as a whole")
    if not (tests := tables.term_table(fit)).empty:
        yield TextTable(tests, "Each feature as a whole")
