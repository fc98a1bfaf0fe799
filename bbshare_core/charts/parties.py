"""Charts with one row a party."""

from collections.abc import Mapping, Sequence

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import (
    ACCENT,
    HEAT,
    NEUTRAL,
    figure,
    height_for,
    label,
    money_axis,
    money_template,
    name_axis,
    party_colours,
    plain,
)
from bbshare_core.deal.money import Money

_MOST_CLASS_TICKS = 30
_MOST_LABELLED_BARS = 24
# For things compared across parties: no party's colour, and told apart by pattern too.
_SERIES = ((ACCENT, ""), (NEUTRAL, ""), (ACCENT, "/"), (NEUTRAL, "."))


def party_bars(parties: Sequence[str], fractions: Floats) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": fractions.tolist(),
        "y": list(range(len(parties))),
        "marker": {"color": party_colours(len(parties))},
        "texttemplate": "%{x:.1%}",
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": [plain(name) for name in parties],
        "hovertemplate": "%{customdata}: %{x:.2%}<extra></extra>",
    }
    return figure(
        [bars],
        height_for(len(parties)),
        xaxis={"tickformat": ".0%", "range": [0, max(0.01, float(fractions.max()) * 1.2)]},
        yaxis=name_axis(parties, vertical=True),
    )


def class_heatmap(
    parties: Sequence[str], classes: Sequence[str], fractions: Floats, meaning: str
) -> Figure:
    """`fractions` is (parties, classes); NaN leaves a cell empty."""
    class_names = [plain(name) for name in classes]
    small = len(classes) <= 14
    cells = {
        "type": "heatmap",
        "z": fractions.round(4).tolist(),
        "zmin": 0,
        "zmax": float(np.nanmax(fractions)) or 1,
        "colorscale": HEAT,
        "showscale": not small,
        "colorbar": {"tickformat": ".0%", "thickness": 10},
        "xgap": 2 * small,
        "ygap": 2 * small,
        "hoverongaps": False,
        "customdata": [
            [f"{plain(party)}, class {name}" for name in class_names] for party in parties
        ],
        "hovertemplate": f"%{{customdata}}: %{{z:.1%}} {meaning}<extra></extra>",
    }
    # A heatmap's own labels pick their colour for a white page; a text trace follows the theme.
    rows, columns = np.nonzero(~np.isnan(fractions) & small)
    values = {
        "type": "scatter",
        "mode": "text",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "text": [f"{fraction:.0%}" for fraction in fractions[rows, columns]],
        "hoverinfo": "skip",
    }
    class_axis = name_axis(classes, width=14) | {"title": "Class"}
    return figure(
        [cells, values],
        height_for(len(parties)),
        showlegend=False,
        xaxis=class_axis | {"showticklabels": len(classes) <= _MOST_CLASS_TICKS},
        yaxis=name_axis(parties, vertical=True),
    )


def grouped_bars(
    parties: Sequence[str], series: Mapping[str, Floats], money: Money | None
) -> Figure:
    """Up to four named series (parties,) side by side: amounts in `money`, or else counts."""
    amount = money_template(money, "x") if money else "%{x:,.0f}"
    count = len(parties) * len(series)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(name),
            "x": values.tolist(),
            "y": list(range(len(parties))),
            "marker": {"color": colour, "pattern": {"shape": pattern}},
            "text": [plain(money(x)) if money else f"{x:,.0f}" for x in np.nan_to_num(values)],
            "textposition": "outside" if count <= _MOST_LABELLED_BARS else "none",
            "cliponaxis": False,
            "customdata": [plain(party) for party in parties],
            "hovertemplate": f"%{{customdata}}: {amount}",
        }
        for (name, values), (colour, pattern) in zip(series.items(), _SERIES, strict=False)
    ]
    shown = np.nan_to_num([*series.values()])
    low, high = min(0.0, shown.min()), max(0.0, shown.max())
    room = 0.3 * (high - low) or 1  # for the labels
    return figure(
        bars,
        max(height_for(len(parties), 330), 90 + 16 * min(count, 40)),
        xaxis=(money_axis(money) if money and not low else {"tickformat": ",~r"})
        | {"range": [low - room * (low < 0), high + room]},
        yaxis=name_axis(parties, vertical=True, width=16),
    )
