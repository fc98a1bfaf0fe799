"""Charts with one row per party."""

from collections.abc import Mapping, Sequence

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts import style
from bbshare_core.deal.money import Money

_MAX_LABELLED_CLASSES, _MAX_CLASS_TICKS = 14, 30
_MAX_LABELLED_BARS = 24
# The colour and pattern of each series in `grouped_bars`. None of them is a party's colour.
_SERIES = ((style.ACCENT, ""), (style.NEUTRAL, ""), (style.ACCENT, "/"), (style.NEUTRAL, "."))


def class_heatmap(parties: Sequence[str], classes: Sequence[str], shares: Floats) -> Figure:
    """Return a heat map of `shares` (parties, classes), in which NaN leaves a cell empty."""
    labelled = len(classes) <= _MAX_LABELLED_CLASSES
    class_names = [style.wrapped(name) for name in classes]
    cells = {
        "type": "heatmap",
        "z": shares.round(4).tolist(),
        "zmin": 0,
        "zmax": float(np.nan_to_num(shares).max()) or 1,
        "colorscale": style.HEAT,
        "showscale": not labelled,
        "colorbar": {"tickformat": ".0%", "thickness": 10},
        "xgap": 2 if labelled else 0,
        "ygap": 2 if labelled else 0,
        "hoverongaps": False,
        "customdata": [
            [f"{p}, class {k}" for k in class_names] for p in map(style.wrapped, parties)
        ],
        "hovertemplate": "%{customdata}: %{z:.1%} of the class<extra></extra>",
    }
    rows, columns = np.nonzero(~np.isnan(shares) & labelled)
    class_axis = style.name_axis(classes, width=14) | {"title": "Class"}
    return style.figure(
        [cells, style.texts_at(columns, rows, map("{:.0%}".format, shares[rows, columns]))],
        style.height_for(len(parties)),
        showlegend=False,
        xaxis=class_axis | {"showticklabels": len(classes) <= _MAX_CLASS_TICKS},
        yaxis=style.name_axis(parties, vertical=True),
    )


def grouped_bars(
    parties: Sequence[str], series: Mapping[str, Floats], money: Money | None
) -> Figure:
    """Return up to four named series (parties,) side by side: amounts in `money`, or counts."""
    amount = style.money_template(money, "x") if money else "%{x:,.0f}"
    count = len(parties) * len(series)
    bars = [
        style.bars(
            values,
            name=style.label(name, series),
            marker={"color": colour, "pattern": {"shape": pattern}},
            text=[style.plain(money(x)) if money else f"{x:,.0f}" for x in np.nan_to_num(values)],
            textposition="outside" if count <= _MAX_LABELLED_BARS else "none",
            cliponaxis=False,
            customdata=[style.wrapped(party) for party in parties],
            hovertemplate=f"%{{customdata}}: {amount}",
        )
        for (name, values), (colour, pattern) in zip(series.items(), _SERIES, strict=False)
    ]
    shown = np.nan_to_num([*series.values()])
    low, high = min(0.0, shown.min()), max(0.0, shown.max())
    room = 0.3 * (high - low) or 1  # for the labels
    axis = style.money_axis(money) if money else {"tickformat": ",~r"}
    return style.figure(
        bars,
        max(style.height_for(len(parties), 330), 90 + 16 * min(count, 40)),
        xaxis=axis | {"range": [low - room if low < 0 else 0, high + room]},
        yaxis=style.name_axis(parties, vertical=True, width=16),
    )
