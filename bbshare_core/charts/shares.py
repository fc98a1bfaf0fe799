"""Charts of shares, their uncertainty, and what cheating would do to them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.assurance.quality import Quality
from bbshare_core.charts import style

# Translucent like `style.HEAT`: blue for a loss, orange for a gain.
_LOSS_TO_GAIN = [
    [0, "rgba(0,114,178,0.45)"],
    [0.499, "rgba(0,114,178,0.06)"],
    [0.5, "rgba(138,143,152,0.08)"],
    [0.501, "rgba(213,94,0,0.08)"],
    [1, "rgba(213,94,0,0.5)"],
]
_FULL_COLOUR = 1.0  # the gain, in prices of the ensemble, at the end of every chart's scale


def interval_bars(
    names: Sequence[str],
    values: Floats,
    ends: Floats | None = None,
    text: Callable[[float], str] = "{:.1%}".format,
    axis: dict[str, Any] = style.PERCENT_AXIS,
) -> Figure:
    """Return one labelled bar per name, with an error bar over `ends` (names, 2) if given.

    Values are shown as percentages, unless another `text` format and `axis` are given.
    """
    low, high = (values, values) if ends is None else ends.T
    error_bars = {
        "visible": bool((high > low).any()),
        "array": (high - values).tolist(),
        "arrayminus": (values - low).tolist(),
        "color": style.NEUTRAL,
        "width": 4 if len(names) <= style.MOST_NAMED else 2,
    }
    hovers = [
        f"{name}: {text(value)}" + (f" ({text(start)} to {text(end)})" if end > start else "")
        for name, value, start, end in zip(names, values, low, high, strict=True)
    ]
    colours = style.party_colours(len(names))
    bars = style.bars(values, marker_color=colours, error_x=error_bars, **style.hover(hovers))
    left, right = min(0.0, float(low.min())), max(0.0, float(high.max()))
    span = right - left or 1.0
    labels = style.texts_at(np.maximum(high, 0) + 0.02 * span, bars["y"], map(text, values))
    return style.figure(
        [bars, labels | {"textposition": "middle right", "cliponaxis": False}],
        style.height_for(len(names)),
        showlegend=False,
        xaxis=axis | {"range": [left - 0.03 * span if left < 0 else 0, right + 0.26 * span]},
        yaxis=style.name_axis(names, vertical=True),
    )


def share_error_chart(parties: Sequence[str], shares: Floats, errors: Floats) -> Figure:
    """Return a scatter plot of each party's share against its error."""
    ranks = errors.argsort().argsort()
    points = style.scatter(
        errors,
        shares,
        "markers+text" if len(parties) <= style.MOST_NAMED else "markers",
        text=[style.label(name) for name in parties],
        # Labels alternate above and below, so that those of close points stay readable.
        textposition=["bottom center" if rank % 2 else "top center" for rank in ranks],
        cliponaxis=False,
        marker={"color": style.party_colours(len(parties)), "size": 14},
        **style.hover(parties, ": share %{y:.1%}, error %{x:.1%}"),
    )
    room = 0.12 * max(float(np.ptp(errors)), 0.05)
    across = {"title": "Error", "range": [errors.min() - room, errors.max() + room]}
    up = {"title": "Share", "range": [0, 1.15 * shares.max()]}
    return style.figure(
        [points], 340, xaxis=style.PERCENT_AXIS | across, yaxis=style.PERCENT_AXIS | up
    )


def accuracy_chart(qualities: Mapping[str, Quality]) -> Figure:
    """Return one bar per method. A bar that is only an upper bound is hatched."""
    values = np.array([(each.score, each.low, each.high) for each in qualities.values()])
    chart = interval_bars(list(qualities), values[:, 0], values[:, 1:])
    hatching = ["/" if quality.is_upper_bound else "" for quality in qualities.values()]
    chart.data[0].marker = {"color": style.ACCENT, "pattern": {"shape": hatching}}
    return chart.update_xaxes(tickvals=[0, 0.25, 0.5, 0.75, 1])


def method_shares_chart(parties: Sequence[str], methods: Sequence[str], shares: Floats) -> Figure:
    """Return a coloured table of `shares` (parties, methods)."""
    texts = [[f"{share:.1%}" for share in row] for row in shares]
    return _grid(parties, methods, texts, z=shares.tolist(), zmin=0, colorscale=style.HEAT)


def gains_chart(
    rows: Sequence[str], columns: Sequence[str], gains: Floats, texts: Sequence[Sequence[str]]
) -> Figure:
    """Return a table of `texts`, coloured by the `gains` (rows, columns) over the price."""
    scale = {"zmin": -_FULL_COLOUR, "zmax": _FULL_COLOUR, "colorscale": _LOSS_TO_GAIN}
    return _grid(rows, columns, texts, z=gains.tolist(), **scale)


def _grid(
    rows: Sequence[str], columns: Sequence[str], texts: Sequence[Sequence[str]], **colours: Any
) -> Figure:
    hovers = [
        [style.plain(f"{row}, {title}: {text}") for title, text in zip(columns, line, strict=True)]
        for row, line in zip(rows, texts, strict=True)
    ]
    cells = {"type": "heatmap", "showscale": False, "xgap": 3, "ygap": 3, **colours}
    down, across = np.indices((len(rows), len(columns))).reshape(2, -1)
    labels = style.texts_at(across, down, [text for line in texts for text in line])
    return style.figure(
        [cells | {"text": hovers, "hoverinfo": "text"}, labels],
        60 + len(rows) * (36 if len(rows) <= style.MOST_NAMED else 22),
        showlegend=False,
        xaxis=style.name_axis(columns) | {"side": "top"},
        yaxis=style.name_axis(rows, vertical=True),
    )
