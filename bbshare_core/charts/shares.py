"""Charts of shares and scores, and of their uncertainty."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.assurance.quality import Quality
from bbshare_core.assurance.standing import Standing
from bbshare_core.charts import style
from bbshare_core.valuation.scoring import Score

_LONGEST_ON_POINTS = 10  # letters; longer names would collide, so they go into a legend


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
    left, right = (
        min(0.0, float(np.nan_to_num(low).min())),
        max(0.0, float(np.nan_to_num(high).max())),
    )
    span = right - left or 1.0
    labels = style.texts_at(np.fmax(high, 0) + 0.02 * span, bars["y"], map(text, values))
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
    named, short = len(parties) <= style.MOST_NAMED, max(map(len, parties)) <= _LONGEST_ON_POINTS
    points = [
        style.scatter(
            [scores[party]],
            [shares[party]],
            "markers+text" if named and short else "markers",
            name=style.label(name, parties),
            text=[style.label(name, parties)],
            # Labels alternate above and below, so that those of close points stay readable.
            textposition="bottom center" if ranks[party] % 2 else "top center",
            cliponaxis=False,
            marker={"color": style.party_colour(party), "size": 14},
            showlegend=named and not short,
            **style.hover([name], f"<br>Share: %{{y:.1%}}<br>{title}: %{{x:{form}}}"),
        )
        for party, name in enumerate(parties)
    ]
    known = scores[np.isfinite(scores)] if np.isfinite(scores).any() else np.zeros(1)
    room = 0.15 * max(float(np.ptp(known)), 0.05)
    across = {"title": title, "range": [known.min() - room, known.max() + room]}
    up = {"title": "Share", "range": [0, 1.15 * shares.max()]}
    return style.figure(
        points, 340, xaxis={"tickformat": form} | across, yaxis=style.PERCENT_AXIS | up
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
    cells = {
        "type": "heatmap",
        "z": fractions.tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": style.HEAT,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverongaps": False,
        "customdata": [
            [style.wrapped(f"{row}, {column}") for column in parties] for row in parties
        ],
        "hovertemplate": "%{customdata}: %{z:.0%}<extra></extra>",
    }
    rows, columns = np.nonzero(~np.isnan(fractions) & (len(parties) <= style.MOST_NAMED))
    # Names that do not fit side by side slant to the left, where the rows' names leave room.
    slant = 0 if len(parties) * max(map(len, parties)) <= 32 else -35
    return style.figure(
        [cells, style.texts_at(columns, rows, map("{:.0%}".format, fractions[rows, columns]))],
        style.height_for(len(parties) + 3),
        showlegend=False,
        xaxis=style.name_axis(parties, width=16) | {"tickangle": slant},
        yaxis=style.name_axis(parties, vertical=True, width=16),
    )
