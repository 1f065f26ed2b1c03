"""The Learn page's charts. Their axes hold still, so that only what the reader changes moves."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from regcore.charts.theme import BLUE, CLASS_COLORS, GREEN, GREY, ORANGE, PINK, faded, guide, new_figure
from regcore.studies.lessons import BOTTOM, parabola
from regcore.wording import number

_BOLD_STEPS = 12
_TALL = 400
_OUTCOMES = ("Failed", "Passed")
_PERCENT = {"tickformat": ".0%", "range": [-0.06, 1.06]}


def hand_line_chart(
    points: pd.DataFrame, line: tuple[float, float], best: tuple[float, float] | None
) -> go.Figure:
    """Lines are (slope, intercept). Each error is drawn as a segment, with its square beside it."""
    figure = new_figure(x="x", y="y", xaxis={"range": [-1, 11], "dtick": 2}, height=_TALL)
    figure.update_yaxes(range=[0, 11], dtick=2, scaleanchor="x")
    for x, y, predicted, error in points[["x", "y", "predicted", "error"]].to_numpy():
        shade = _sign_color(error)
        square = {"x0": x, "x1": x - error, "y0": y, "y1": predicted, "line": {"width": 0}}
        figure.add_shape(type="rect", fillcolor=faded(shade, 0.13), layer="below", **square)
        figure.add_trace(_line([x, x], [y, predicted], "Error", shade, 2, showlegend=False))
    ends = np.array([-20, 30])
    figure.add_trace(_line(ends, line[1] + line[0] * ends, "Your line", ORANGE, showlegend=True))
    if best:
        figure.add_trace(_line(ends, best[1] + best[0] * ends, "Least squares", GREY, dash="dash"))
    hover = "(%{x}, %{y})<br>Error %{customdata:.2f}"
    return figure.add_trace(
        _dots(points["x"], points["y"], "Points", BLUE, hover, customdata=points["error"], showlegend=False)
    )


def error_chart(points: pd.DataFrame, least: float) -> go.Figure:
    """The errors piled up with their signs, and their squares piled up against the least possible."""
    figure = new_figure(barmode="relative", bargap=0.45, height=_TALL, showlegend=False)
    for point in points.itertuples():
        figure.add_bar(
            x=["Errors", "Squared errors"],
            y=[point.error, point.squared],
            marker={"color": faded(_sign_color(point.error), 0.55), "line": {"color": GREY, "width": 1}},
            hovertemplate=f"({point.x}, {point.y}): %{{y:.2f}}<extra></extra>",
        )
    top = max(35, 1.05 * points["squared"].sum())
    figure.update_yaxes(range=[min(-8, 1.1 * points["error"].clip(upper=0).sum()), top], zeroline=True)
    figure.update_yaxes(zerolinecolor=GREY)
    figure.add_shape(guide(y=least) | {"x0": 0.55})
    note = {"text": f"Least<br>{number(least)}", "showarrow": False, "xanchor": "right"}
    return figure.add_annotation(xref="paper", x=0.55, y=least, yanchor="bottom", **note)


def parabola_chart(path: pd.DataFrame) -> go.Figure:
    """The path on the parabola. One that flies off is followed for its first few steps."""
    reach = 1.2 * min(np.abs(path["t"].head(6) - BOTTOM).max(), 4 * BOTTOM)
    t = BOTTOM + np.linspace(-reach, reach, 121)
    shown = path[np.abs(path["t"] - BOTTOM) < 3 * reach]
    top = parabola(t).max()
    figure = new_figure(
        [
            _line(t, parabola(t), "J(t)", BLUE),
            _line(shown["t"], shown["loss"], "Path", ORANGE, 1.5),
            _dots(
                shown["t"],
                shown["loss"],
                "Steps",
                ORANGE,
                "Step %{customdata}<br>t = %{x:.4f}<br>J = %{y:.4f}",
                size=np.where(shown["step"] < _BOLD_STEPS, 10, 6),
                customdata=shown["step"],
            ),
        ],
        "t",
        "J(t)",
        xaxis={"range": [t[0], t[-1]]},
        yaxis={"range": [-1 - 0.08 * top, top]},
        showlegend=False,
    )
    start = {"x": path["t"][0], "y": path["loss"][0], "xanchor": "right", "yanchor": "top", "xshift": -6}
    return figure.add_annotation(text="Start", showarrow=False, **start)


def gap_chart(path: pd.DataFrame) -> go.Figure:
    """On a log scale, steady progress is a straight line. A gap of zero is drawn at the foot."""
    line = _line(path["step"], path["gap"].clip(lower=1e-12), "Gap", ORANGE)
    line.update(mode="lines+markers" if len(path) <= 70 else "lines", hoverinfo="x+y")
    scale = {"type": "log", "exponentformat": "power", "range": [-12.5, 12 if path["gap"].max() > 100 else 2]}
    return new_figure([line], "Step", "Height above the bottom", yaxis=scale)


def cost_chart(counts: pd.DataFrame, break_even: float) -> go.Figure:
    scale = {"type": "log", "exponentformat": "power"}
    lines = [
        _line(counts.index, counts["exact"], "Normal equation", BLUE),
        _line(counts.index, counts["inverse"], "The inverse alone", BLUE, 1.5, "dot"),
        _line(counts.index, counts["descent"], "Gradient descent", ORANGE),
    ]
    across = {"type": "log", "dtick": 1, "tickformat": ","}
    layout = {"xaxis": across, "yaxis": scale | {"range": [0, 17]}, "shapes": [guide(x=break_even)]}
    return new_figure(lines, "Columns", "Multiplications", **layout)


def sigmoid_chart(
    cases: pd.DataFrame, curve: pd.DataFrame, best: pd.DataFrame | None, threshold: float
) -> go.Figure:
    """Hollow points are those that the threshold calls wrongly."""
    figure = new_figure(x="Hours of study", y="Chance of a pass", yaxis=_PERCENT, shapes=[guide(y=threshold)])
    called = curve.loc[curve["chance"] >= threshold, "hours"]
    if len(called):
        zone = {
            "x0": called.min(),
            "x1": called.max(),
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"width": 0},
        }
        label = {"text": "Called a pass", "textposition": "bottom right", "padding": 28}
        figure.add_shape(type="rect", fillcolor=faded(ORANGE, 0.1), layer="below", label=label, **zone)
    figure.add_trace(_line(curve["hours"], curve["chance"], "Your curve", GREEN))
    if best is not None:
        figure.add_trace(_line(best["hours"], best["chance"], "Best curve", GREY, dash="dash"))
    return _add_students(figure, cases, "hours", "passed", threshold).update_xaxes(range=[0, 10])


def log_loss_chart(cases: pd.DataFrame, curves: pd.DataFrame, threshold: float) -> go.Figure:
    up = {"range": [-0.2, max(4, 1.1 * cases["loss"].max())]}
    figure = new_figure(x="Chance given to a pass", y="Log-loss", xaxis=_PERCENT, yaxis=up)
    for passed, formula in enumerate(("−log(1 − p)", "−log(p)")):
        curve = curves[curves["passed"] == passed]
        name = f"{_OUTCOMES[passed]}: {formula}"
        figure.add_trace(_line(curve["chance"], curve["loss"], name, CLASS_COLORS[passed], 2))
    return _add_students(figure, cases, "chance", "loss", threshold, legend=False)


def _add_students(
    figure: go.Figure, cases: pd.DataFrame, x: str, y: str, threshold: float, legend: bool = True
) -> go.Figure:
    hover = "%{customdata[0]} hours<br>Chance of a pass %{customdata[1]:.0%}<br>Log-loss %{customdata[2]:.2f}"
    for passed, name in enumerate(_OUTCOMES):
        group = cases[cases["passed"] == passed]
        facts = group[["hours", "chance", "loss"]].to_numpy().tolist()
        dots = _dots(
            group[x], group[y], name, CLASS_COLORS[passed], hover, customdata=facts, showlegend=legend
        )
        right = (group["chance"] >= threshold) == bool(passed)
        dots.marker.update(
            symbol=np.where(right, "circle", "circle-open"), line={"width": np.where(right, 0, 2.5)}
        )
        figure.add_trace(dots)
    return figure


def _sign_color(error: float) -> str:
    return GREEN if error >= 0 else PINK


def _line(
    x: Any, y: Any, name: str, shade: str, width: float = 2.5, dash: str = "solid", **trace: Any
) -> go.Scatter:
    stroke = {"color": shade, "width": width, "dash": dash}
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=stroke, hoverinfo="skip", **trace)


def _dots(x: Any, y: Any, name: str, shade: str, hover: str, size: Any = 11, **trace: Any) -> go.Scatter:
    marker = {"color": shade, "size": size, "opacity": 1, "line": {"width": 0}}
    hover += "<extra></extra>"
    return go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, hovertemplate=hover, **trace)
