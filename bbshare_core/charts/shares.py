"""Charts of shares, their uncertainty, and what cheating would do to them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.assurance.quality import Quality
from bbshare_core.assurance.standing import Standing
from bbshare_core.charts import style
from bbshare_core.valuation.scoring import Score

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


def share_score_chart(
    parties: Sequence[str], shares: Floats, scores: Floats, title: str, in_percent: bool = True
) -> Figure:
    """Return a scatter plot of each party's share against its score, which `title` names."""
    ranks, form = scores.argsort().argsort(), ".1~%" if in_percent else ".3~f"
    points = style.scatter(
        scores,
        shares,
        "markers+text" if len(parties) <= style.MOST_NAMED else "markers",
        text=[style.label(name) for name in parties],
        # Labels alternate above and below, so that those of close points stay readable.
        textposition=["bottom center" if rank % 2 else "top center" for rank in ranks],
        cliponaxis=False,
        marker={"color": style.party_colours(len(parties)), "size": 14},
        **style.hover(parties, f"<br>Share: %{{y:.1%}}<br>{title}: %{{x:{form}}}"),
    )
    room = 0.15 * max(float(np.ptp(scores)), 0.05)
    across = {"title": title, "range": [scores.min() - room, scores.max() + room]}
    up = {"title": "Share", "range": [0, 1.15 * shares.max()]}
    return style.figure(
        [points], 340, xaxis={"tickformat": form} | across, yaxis=style.PERCENT_AXIS | up
    )


def score_bars(names: Sequence[str], scores: Sequence[Score]) -> Figure:
    """Return one bar per name, with its score's interval."""
    values = np.array([(each.score, each.low, each.high) for each in scores])
    measure = scores[0].measure
    axis: dict[str, Any] = dict(style.PERCENT_AXIS) if measure.is_percentage else {}
    if measure.sign > 0:
        axis["tickvals"] = [0, 0.25, 0.5, 0.75, 1]
    return interval_bars(names, values[:, 0], values[:, 1:], measure.text, axis)


def quality_chart(qualities: Mapping[str, Quality]) -> Figure:
    """Return one bar per method. A bar that is only a bound is hatched."""
    chart = score_bars(list(qualities), list(qualities.values()))
    hatching = ["/" if quality.is_upper_bound else "" for quality in qualities.values()]
    chart.data[0].marker = {"color": style.ACCENT, "pattern": {"shape": hatching}}
    return chart


def company_chart(standing: Standing, party: int) -> Figure:
    """Return one party's skill alone and in company, and the others' skill without it."""
    own, pair = style.party_colour(party), standing.pairs[party, standing.best_partner(party)]
    rows = {
        "Alone": (standing.alone[party], own),
        "With its best partner": (pair, own),
        "With everyone": (standing.together, style.ACCENT),
        "The others without it": (standing.together - standing.losses[party], style.NEUTRAL),
    }
    worths, colours = zip(*rows.values(), strict=True)
    return interval_bars(list(rows), np.maximum(worths, 0)).update_traces(
        marker_color=colours, selector={"type": "bar"}
    )


def pairs_chart(parties: Sequence[str], fractions: Floats) -> Figure:
    """Return a heat map of `fractions` (parties, parties), in which NaN leaves a cell empty."""
    texts = [["" if np.isnan(x) else f"{x:.0%}" for x in row] for row in fractions]
    colours = {"zmin": 0, "zmax": 1, "colorscale": style.HEAT, "hoverongaps": False}
    chart = _grid(parties, parties, texts, z=fractions.tolist(), **colours)
    if len(parties) > style.MOST_NAMED:
        chart.update_traces(visible=False, selector={"type": "scatter"})
    chart.update_xaxes(side="bottom")  # slanted names then start under their columns
    return chart.update_layout(height=style.height_for(len(parties) + 3))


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
