"""Charts of the parties' surpluses over prices and free parts, when all pay their best."""

from math import inf
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bbshare_core.arrays import Floats
from bbshare_core.charts import style
from bbshare_core.deal.advice import Advice, suit_everyone

_PRICES, _FREE_PARTS = 160, 51
_FREE_TICKS = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1)
_SUITS, _FALLS_SHORT = "rgba(0,158,115,{})", "rgba(138,143,152,0.14)"


def surplus_chart(advice: Advice) -> go.Figure:
    """Return each party's surplus against the price, at the advised free part."""
    market, prices = advice.market, _prices(advice)
    drops = np.concatenate([market.highest_prices(i) for i in range(len(market.stakes.curves))])
    drops = drops[(drops > prices[0]) & (drops < prices[-1])]
    prices = np.sort([*prices, *drops, *drops * (1 + 1e-9)])
    surpluses, money = (
        market.best_play(prices, advice.free).surpluses,
        market.settlement.terms.money,
    )
    lines = [
        style.scatter(
            prices, surpluses[:, party], name=style.label(name, market.settlement.parties)
        )
        | {
            "line_color": style.party_colour(party),
            "hovertemplate": f"{style.wrapped(name)}: {style.money_template(money, 'y')}<br>"
            f"at a price of {style.money_template(money, 'x')}<extra></extra>",
        }
        for party, name in enumerate(market.settlement.parties)
    ]
    bands = [
        {"type": "rect", "x0": max(low, prices[0]), "x1": min(high, prices[-1]), "yref": "paper"}
        | {"y0": 0, "y1": 1, "fillcolor": _SUITS.format(0.14), "line_width": 0, "layer": "below"}
        for low, high in advice.price_ranges()
        if low < prices[-1] and high > prices[0]
    ]
    mark = {
        "type": "line",
        "x0": advice.price,
        "x1": advice.price,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
    }
    return style.figure(
        lines,
        360,
        shapes=[*bands, mark | {"line": {"color": style.ACCENT, "dash": "dot"}}],
        showlegend=len(lines) <= style.MOST_NAMED,
        xaxis=_price_axis(advice, prices),
        yaxis=style.money_axis(money, "Surplus")
        | {"zerolinecolor": style.NEUTRAL, "rangemode": "tozero"},
    )


def terms_map(advice: Advice) -> go.Figure:
    """Return a map of price and free part, coloured where every party gains."""
    market, prices, frees = advice.market, _prices(advice), np.linspace(0, 1, _FREE_PARTS) ** 2
    play, terms = market.best_play(prices, frees[:, None]), market.settlement.terms
    least, suits = play.surpluses.min(axis=-1), suit_everyone(market, play)
    depth = np.where(suits, 0.3 + 0.7 * least / (abs(least.max()) or 1), 0)
    cells = {
        "type": "heatmap",
        "x": prices,
        "y": np.sqrt(frees),
        "z": depth.round(2),
        "zmin": 0,
        "zmax": 1,
        "customdata": np.dstack(np.broadcast_arrays(least, frees[:, None])).astype(np.float32),
        "colorscale": [
            [0, _FALLS_SHORT],
            [0.29, _FALLS_SHORT],
            [0.3, _SUITS.format(0.3)],
            [1, _SUITS.format(0.9)],
        ],
        "showscale": False,
        "hovertemplate": f"Price {style.money_template(terms.money, 'x')}, "
        "free part %{customdata[1]:.1%}<br>"
        f"Smallest surplus: {style.money_template(terms.money, 'customdata[0]')}<extra></extra>",
    }
    ring = {"symbol": "circle-open", "size": 13, "color": style.NEUTRAL, "line": {"width": 3}}
    star = {"symbol": "star", "size": 17, "color": style.ACCENT}
    marks = [
        style.scatter([price], [free**0.5], "markers", name=name, marker=marker)
        | {"cliponaxis": False, "hoverinfo": "name"}
        for name, price, free, marker in (
            ("Present terms", terms.price, terms.free, ring),
            ("Suggested" if advice.suits_everyone else "Closest", advice.price, advice.free, star),
        )
    ]
    ticks = {free: f"{free:.0%}" for free in _FREE_TICKS}
    yaxis = style.root_axis("Free part (square-root scale)", ticks) | {
        "showgrid": False,
        "zeroline": False,
    }
    return style.figure([cells, *marks], 360, xaxis=_price_axis(advice, prices), yaxis=yaxis)


def _prices(advice: Advice) -> Floats:
    """Return prices around the advised one and the present one, with the edges of what suits."""
    edges = [edge for ends in advice.price_ranges() for edge in ends if 0 < edge < inf]
    near = [edge for edge in edges if advice.price / 100 < edge < advice.price * 100]
    marks = [advice.price / 4, advice.price * 4, advice.market.settlement.terms.price, *near]
    return np.geomspace(min(marks) / 2, max(marks) * 2, _PRICES)


def _price_axis(advice: Advice, prices: Floats) -> dict[str, Any]:
    ends, money = np.log10(prices[[0, -1]]), advice.market.settlement.terms.money
    axis = style.money_axis(money, "Price of the ensemble (logarithmic)")
    return axis | {"type": "log", "range": ends.tolist(), "dtick": max(1, int(np.ptp(ends) / 4))}
