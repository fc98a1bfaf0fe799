"""Charts of shares, their uncertainty, and what cheating would do to them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.assurance.quality import Quality
from bbshare_core.charts.style import (
    ACCENT,
    HEAT,
    MOST_NAMED,
    NEUTRAL,
    figure,
    height_for,
    label,
    name_axis,
    party_colours,
    plain,
)

PERCENT_AXIS: dict[str, Any] = {"tickformat": ".1~%"}
# Translucent like the house scale: blue for a loss, vermilion for a gain.
_LOSS_TO_GAIN = [
    [0, "rgba(0,114,178,0.45)"],
    [0.499, "rgba(0,114,178,0.06)"],
    [0.5, "rgba(138,143,152,0.08)"],
    [0.501, "rgba(213,94,0,0.08)"],
    [1, "rgba(213,94,0,0.5)"],
]
_FULL_COLOUR = 0.25  # of share, so that a colour means the same in every chart


def interval_bars(
    names: Sequence[str],
    values: Floats,
    ends: Floats | None,
    text: Callable[[float], str],
    axis: dict[str, Any],
) -> Figure:
    """A bar a name, with a whisker over `ends` (names, 2) and its value written clear of both."""
    low, high = (values, values) if ends is None else ends.T
    rows = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.tolist(),
        "y": rows,
        "marker": {"color": party_colours(len(names))},
        "error_x": {
            "visible": bool((high > low).any()),
            "array": (high - values).tolist(),
            "arrayminus": (values - low).tolist(),
            "color": NEUTRAL,
            "width": 4 if len(names) <= MOST_NAMED else 2,
        },
        "hovertext": [
            plain(f"{name}: {text(value)}" + f" ({text(start)} to {text(end)})" * int(end > start))
            for name, value, start, end in zip(names, values, low, high, strict=True)
        ],
        "hoverinfo": "text",
    }
    left, right = min(0.0, float(low.min())), max(0.0, float(high.max()))
    span = right - left or 1.0
    written = _texts(np.maximum(high, 0) + 0.02 * span, rows, [plain(text(x)) for x in values])
    return figure(
        [bars, written | {"textposition": "middle right", "cliponaxis": False}],
        height_for(len(names)),
        showlegend=False,
        xaxis=axis | {"range": [left - 0.03 * span * (left < 0), right + 0.26 * span]},
        yaxis=name_axis(names, vertical=True),
    )


def share_error_chart(parties: Sequence[str], shares: Floats, errors: Floats) -> Figure:
    points = {
        "type": "scatter",
        "mode": "markers+text" if len(parties) <= MOST_NAMED else "markers",
        "x": errors.tolist(),
        "y": shares.tolist(),
        "text": [label(name) for name in parties],
        # Neighbours by error take turns above and below, so that close ones stay readable.
        "textposition": [
            ("top center", "bottom center")[i % 2] for i in errors.argsort().argsort()
        ],
        "cliponaxis": False,
        "marker": {"color": party_colours(len(parties)), "size": 14},
        "customdata": [plain(name) for name in parties],
        "hovertemplate": "%{customdata}: share %{y:.1%}, error %{x:.1%}<extra></extra>",
    }
    room = 0.12 * max(float(np.ptp(errors)), 0.05)
    return figure(
        [points],
        340,
        xaxis={"title": "Error", "tickformat": ".1~%"}
        | {"range": [errors.min() - room, errors.max() + room]},
        yaxis={"title": "Share", "tickformat": ".1~%", "range": [0, 1.15 * shares.max()]},
    )


def accuracy_chart(qualities: Mapping[str, Quality]) -> Figure:
    """One bar a method. An upper bound is hatched, since nobody will get it."""
    chart = interval_bars(
        list(qualities),
        np.array([quality.accuracy for quality in qualities.values()]),
        np.array([(quality.low, quality.high) for quality in qualities.values()]),
        "{:.1%}".format,
        PERCENT_AXIS | {"tickvals": [0, 0.25, 0.5, 0.75, 1]},
    )
    hatching = ["/" * (quality.kind == "upper bound") for quality in qualities.values()]
    chart.data[0].marker = {"color": ACCENT, "pattern": {"shape": hatching}}
    return chart


def method_shares_chart(parties: Sequence[str], methods: Sequence[str], shares: Floats) -> Figure:
    """`shares` is (parties, methods)."""
    texts = [[f"{share:.1%}" for share in row] for row in shares]
    return _grid(parties, methods, texts, {"z": shares.tolist(), "zmin": 0, "colorscale": HEAT})


def gains_chart(
    rows: Sequence[str], columns: Sequence[str], gains: Floats, texts: Sequence[Sequence[str]]
) -> Figure:
    """`gains` (rows, columns), in share, colour the cells that hold `texts`."""
    colours = {"zmin": -_FULL_COLOUR, "zmax": _FULL_COLOUR, "colorscale": _LOSS_TO_GAIN}
    return _grid(rows, columns, texts, colours | {"z": gains.tolist()})


def _grid(
    rows: Sequence[str],
    columns: Sequence[str],
    texts: Sequence[Sequence[str]],
    colours: dict[str, Any],
) -> Figure:
    cells = colours | {
        "type": "heatmap",
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "text": [
            [plain(f"{row}, {column}: {text}") for column, text in zip(columns, line, strict=True)]
            for row, line in zip(rows, texts, strict=True)
        ],
        "hoverinfo": "text",
    }
    down, across = np.indices((len(rows), len(columns))).reshape(2, -1)
    written = _texts(across, down, [plain(text) for line in texts for text in line])
    return figure(
        [cells, written],
        60 + len(rows) * (36 if len(rows) <= MOST_NAMED else 22),
        showlegend=False,
        xaxis=name_axis(columns) | {"side": "top"},
        yaxis=name_axis(rows, vertical=True),
    )


def _texts(x: Any, y: Any, texts: list[str]) -> dict[str, Any]:
    """A text trace, which unlike a trace's own labels takes the theme's colour."""
    return {
        "type": "scatter",
        "mode": "text",
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y).tolist(),
        "text": texts,
        "hoverinfo": "skip",
    }
