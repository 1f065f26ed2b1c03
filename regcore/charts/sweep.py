"""Steps to the finish against the learning rate."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from regcore.charts.race import STATUSES, labelled
from regcore.charts.theme import BLUE, GREEN, RED, faded, guide, new_figure
from regcore.studies.race.sweep import Sweep
from regcore.wording import number

_HOVER = "Rate %{x:.3~g}<br>%{y:,.3~r} steps"


def sweep_chart(sweep: Sweep) -> go.Figure:
    advice, predicted, tried = sweep.advice, sweep.predicted, sweep.tried
    arrived, failed = tried[tried["steps"].notna()], tried[tried["steps"].isna()]
    steps = np.concatenate([predicted["steps"], arrived["steps"]]).clip(1)
    low, high = steps.min() / 1.6, 2 * max([predicted["steps"].iloc[0], *arrived["steps"]])
    rates = np.array([predicted["rate"].iloc[0] / 1.2, 2 * advice.local_limit])

    def points(name: str, x: Any, y: Any, hover: str = _HOVER, **marker: Any) -> go.Scatter:
        return go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, hovertemplate=hover)

    name = "Predicted" if advice.is_exact else "Estimated from the optimum"
    line = {"color": faded(BLUE, 0.6), "width": 2}
    traces = [
        go.Scatter(
            x=predicted["rate"],
            y=predicted["steps"],
            name=name,
            mode="lines",
            line=line,
            hovertemplate=_HOVER,
        ),
        points("Tried", arrived["rate"], arrived["steps"], color=BLUE, size=8),
        points("Advised", [advice.best_rate], [advice.steps], color=GREEN, size=16, symbol="circle-open"),
        points(
            "Failed",
            failed["rate"],
            np.full(len(failed), high / 1.3),
            "Rate %{x:.3~g}: %{text}",
            color=RED,
            size=10,
            symbol="x",
        ).update(text=[STATUSES[status].lower() for status in failed["status"]]),
    ]
    traces[2].marker.line.width = 2.5
    bound = "Largest stable rate" if advice.is_exact else "Safe bound"
    unstable = {"type": "rect", "x0": advice.local_limit, "x1": rates[1], "yref": "paper", "y0": 0, "y1": 1}
    shapes = [
        unstable | {"fillcolor": faded(RED, 0.08), "line": {"width": 0}, "layer": "below"},
        labelled(
            guide(x=advice.limit), f"{bound}, {number(advice.limit)} ", "end", xanchor="right", yanchor="top"
        ),
    ]
    return new_figure(
        traces,
        "Learning rate",
        "Steps to the finish line",
        xaxis={
            "type": "log",
            "range": np.log10(rates),
            "dtick": "D2",
            "tickformat": ".2~g",
            "minorloglabels": "complete",
        },
        yaxis={"type": "log", "range": np.log10([low, high]), "dtick": "D2", "minorloglabels": "complete"},
        shapes=shapes,
    )
