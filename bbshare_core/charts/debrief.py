"""A map of where an exercise's tables ended, among the terms that suit everyone."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from bbshare_core.charts import style
from bbshare_core.deal.advice import Advice, suit_everyone
from bbshare_core.exercise.results import Debrief, TableResult

_PRICES, _FREE_PARTS = 200, 101
_FARTHEST = 10  # the most that a drawn price differs from the suggested one, as a factor
_SUITS = "rgba(0,158,115,0.28)"
_MARKERS: dict[str, style.Trace] = {
    "Agreed, and all gain": {"symbol": "circle", "color": "#0072B2"},
    "Agreed, but not all gain": {"symbol": "x", "color": "#D55E00"},
    "Not agreed": {"symbol": "circle-open", "color": style.NEUTRAL, "line": {"width": 2}},
}


def agreements_map(debrief: Debrief) -> go.Figure:
    """Return a map of price and free part, with each table's number at its terms."""
    advice, tables = debrief.advice, debrief.tables
    money, places = advice.market.settlement.terms.money, _places(advice, tables)
    prices, frees = np.array(list(places)).T
    low, high = min(advice.price / 4, *prices) / 1.3, max(advice.price * 3, *prices) * 1.3
    star = {"symbol": "star-open", "size": 18, "color": style.ACCENT, "line": {"width": 2}}
    opening = advice.market.settlement.terms
    square = {"symbol": "square", "size": 16, "color": _SUITS}
    diamond = {"symbol": "diamond-open", "size": 20, "color": style.NEUTRAL}
    traces = [
        _region(advice, low, high),
        # A heatmap has no entry in the legend, so a mark outside the axes stands for it.
        style.scatter([low], [-1], "markers", name="Suits everyone", marker=square),
        style.scatter([opening.price], [opening.free], "markers", name="Opening", marker=diamond)
        | {"hoverinfo": "name"},
        style.scatter([advice.price], [advice.free], "markers", name="Suggested", marker=star)
        | {"hoverinfo": "name"},
    ]
    for kind, marker in _MARKERS.items():
        if alike := [table for table in tables if _kind(debrief, table) == kind]:
            x, y = np.array([_place(advice, table) for table in alike]).T
            texts = (
                f"Table {t.number}: {money(t.terms.price)}, {t.terms.free:.0%} free" for t in alike
            )
            dots = style.scatter(x, y, "markers", name=kind, marker=marker | {"size": 13})
            traces.append(dots | style.hover(texts))
    numbers = style.texts_at(prices, frees - 0.06, places.values())
    traces.append(numbers | {"showlegend": False, "textfont": {"size": 15, "weight": 600}})
    xaxis = style.money_axis(money, "Price of the ensemble (logarithmic)")
    xaxis |= {"type": "log", "range": np.log10([low, high]).tolist(), "dtick": "D2"}
    yaxis = style.PERCENT_AXIS | {"title": "Free part", "range": [-0.1, 1.08], "zeroline": False}
    return style.figure(traces, 440, xaxis=xaxis, yaxis=yaxis, showlegend=True)


def _region(advice: Advice, low: float, high: float) -> style.Trace:
    prices, frees = np.geomspace(low, high, _PRICES), np.linspace(0, 1, _FREE_PARTS)
    suits = suit_everyone(advice.market, advice.market.best_play(prices, frees[:, None]))
    return {
        "type": "heatmap",
        "x": prices,
        "y": frees,
        "z": suits.astype(np.int8),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "rgba(0,0,0,0)"], [1, _SUITS]],
        "showscale": False,
        "hoverinfo": "skip",
    }


def _kind(debrief: Debrief, table: TableResult) -> str:
    gains, loses, unfinished = _MARKERS
    if not table.is_agreed:
        return unfinished
    return loses if debrief.without_gain(table) else gains


def _place(advice: Advice, table: TableResult) -> tuple[float, float]:
    """A wild price is drawn at the edge, so that it does not squeeze all the others together."""
    price = np.clip(table.terms.price, advice.price / _FARTHEST, advice.price * _FARTHEST)
    return float(price), table.terms.free


def _places(advice: Advice, tables: Sequence[TableResult]) -> dict[tuple[float, float], str]:
    """Return the numbers of the tables at each place. An arrow marks a price beyond the edge."""
    numbers: dict[tuple[float, float], list[str]] = {}
    for table in tables:
        place, price = _place(advice, table), table.terms.price
        arrow = "" if price == place[0] else " →" if price > place[0] else " ←"
        numbers.setdefault(place, []).append(f"{table.number}{arrow}")
    return {place: ", ".join(own) for place, own in numbers.items()}
