"""Turning chances into decisions: choosing the threshold, and what follows from it."""

import streamlit as st

from pages.parts.session import workspace
from pages.parts.show import bound, literal, show_chart
from regcore.charts import classification as charts
from regcore.explain.curves import class_names
from regcore.explain.summary import describe_decisions
from regcore.fitting import Fit
from regcore.stats import classification as figures
from regcore.stats.ranking import auc
from regcore.wording import number


def threshold_slider(key: str) -> None:
    bound(
        st.slider,
        "Flag a row when its chance is at least",
        workspace().threshold,
        _set_threshold,
        min_value=0.0,
        max_value=1.0,
        step=0.01,
        format="percent",
        key=key,
        help="The threshold, or cut-off. The Decisions tab can set it by cost or by a number of rows.",
    )


def show_decisions(fit: Fit) -> None:
    work, threshold = workspace(), workspace().threshold
    source = "fitted rows"
    actual, chance, weights = fit.actual, fit.fitted, fit.weights
    totals = work.derive(fit, ("sweep", source), lambda: figures.sweep(actual, chance, weights))
    now = figures.confusion(actual, chance, threshold, weights)

    st.markdown(f"**{literal(describe_decisions(fit, now, threshold, source))}**")
    _choose_threshold(totals, now)

    curves, bins, area, precision = work.derive(
        fit,
        ("decision curves", source),
        lambda: (
            figures.curves(totals),
            figures.calibration(actual, chance, weights),
            auc(actual, chance, weights),
            figures.average_precision(totals),
        ),
    )
    cards = {
        "confusion": ("Confusion matrix", charts.confusion_chart(now, class_names(fit), source)),
        "lift": ("Lift over picking at random", charts.lift_chart(curves, now, source)),
        "calibration": ("Calibration: do the chances come true?", charts.calibration_chart(bins, source)),
        "roc": (f"ROC curve, AUC {area:.3f}", charts.roc_chart(curves, now, source)),
        "precision": (
            f"Precision and recall, average {precision:.3f}",
            charts.precision_recall_chart(curves, now, source),
        ),
    }
    grid = st.grid(3, min_column_width=300)
    for key, (title, figure) in cards.items():
        with grid.card(title):
            show_chart(figure, f"{key}_chart", alt=title)


def _choose_threshold(totals: figures.Sweep, now: figures.Confusion) -> None:
    grid = st.grid(3, min_column_width=300, border=True)
    with grid.container():
        threshold_slider("decision_threshold")
    with grid.container():
        bound(
            st.number_input,
            "Or flag this many of the likeliest rows",
            round(now.flagged),
            lambda count: _set_threshold(figures.top_threshold(totals, count)),
            min_value=0,
            step=10,
            key="top_rows",
            help="Rows with the same chance are flagged together, so you may get a few more.",
        )
    with grid.container():
        with st.container(horizontal=True, wrap=False):
            false_alarm, miss = (
                st.number_input(
                    label, 0.0, value=1.0, step=1.0, format="%g", key=key, persist_state="session"
                )
                for label, key in (
                    ("Or cost of a false alarm", "alarm_cost"),
                    ("Cost of a miss", "miss_cost"),
                )
            )
        st.button(
            "Use the cheapest threshold",
            key="cheapest",
            help=f"At the present threshold, errors cost {number(now.cost(false_alarm, miss), 6)} in all.",
            # Read at the click, which may arrive together with a newly typed cost.
            on_click=lambda: _set_threshold(
                figures.cheapest_threshold(totals, st.session_state.alarm_cost, st.session_state.miss_cost)
            ),
        )


def _set_threshold(threshold: float) -> None:
    workspace().threshold = float(threshold)
