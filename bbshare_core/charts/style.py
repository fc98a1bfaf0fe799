"""The look that all charts share, and the handling of users' text in them.

Plotly reads names like `0` or `2024-01` as numbers or dates, interprets `<b>`, and merges
duplicates. So charts plot on integer positions, and every name goes through `plain` or `label`.
"""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from bbshare_core.arrays import Floats
from bbshare_core.charts.names import short_names
from bbshare_core.deal.money import Money

# Okabe and Ito's colour-blind-safe set, continued from Paul Tol's; legible in both themes.
PARTY_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#999933", "#AA4499", "#44AA99", "#A9825A",
)  # fmt: skip
MOST_NAMED = 12  # the most parties that a legend or a chart's labels can name
_HOVER_WIDTH = 44
NEUTRAL = "#8A8F98"
ACCENT = "#6C63D9"  # for anything that belongs to no single party

PERCENT_AXIS: dict[str, Any] = {"tickformat": ".1~%"}
LEGEND: dict[str, Any] = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}

Trace = dict[str, Any]


def heat_colour(fraction: float) -> str:
    """Return the heat map's colour for a `fraction` from 0 to 1.

    It is translucent, so that one scale suits both themes and text stays legible on it.
    """
    return f"rgba(108,99,217,{0.04 + 0.56 * fraction:.2f})"


def gain_colour(gain: float) -> str:
    """Return a translucent orange for a gain and blue for a loss, at their fullest from ±1."""
    if not gain:
        return "rgba(138,143,152,0.08)"
    return f"rgba({'213,94,0' if gain > 0 else '0,114,178'},{0.08 + 0.4 * min(abs(gain), 1):.2f})"


HEAT = [[0, heat_colour(0)], [1, heat_colour(1)]]


def party_colour(position: int, opacity: float = 1.0) -> str:
    """Return the colour of the party at `position`."""
    code = PARTY_COLOURS[position % len(PARTY_COLOURS)]
    red, green, blue = bytes.fromhex(code[1:])
    return code if opacity == 1 else f"rgba({red},{green},{blue},{opacity})"


def party_colours(count: int) -> list[str]:
    """Return the colours of the first `count` parties."""
    return [party_colour(position) for position in range(count)]


def plain(text: str) -> str:
    """Return users' text escaped for titles, legends, hover text and hover templates."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: str) -> str:
    """Return users' text escaped like `plain`, in lines that fit a phone. It is for hover text."""
    return "<br>".join(map(plain, textwrap.wrap(text, _HOVER_WIDTH)))


def label(name: str, among: Iterable[str], width: int = 22) -> str:
    """Return one of the names `among`, escaped, and shortened so that it is unlike the others."""
    return plain(short_names(tuple(among), width)[name])


def name_axis(names: Sequence[str], *, vertical: bool = False, width: int = 22) -> dict[str, Any]:
    """Return an axis with `names` at positions 0, 1, ... A vertical one reads from the top."""
    ends = [-0.5, len(names) - 0.5]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, names, width) for name in names],
        "range": ends[::-1] if vertical else ends,
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def root_axis(title: str, ticks: Mapping[float, str]) -> dict[str, Any]:
    """Return an axis for values plotted at their square roots, which spreads out small ones."""
    places = np.sqrt(list(ticks)).tolist()
    ends = [-0.03 * max(places), 1.03 * max(places)]
    return {"title": title, "tickvals": places, "ticktext": list(ticks.values()), "range": ends}


def height_for(rows: int, least: int = 260) -> int:
    """Return the height in pixels of a chart with `rows` labelled rows, and at least `least`."""
    return max(least, 90 + rows * (30 if rows <= MOST_NAMED else 18))


def figure(traces: Sequence[Trace], height: int = 320, **layout: Any) -> go.Figure:
    """Return a figure in the shared style. Traces are dicts with a "type"; `layout` is Plotly's."""
    base: dict[str, Any] = {
        "height": height,
        "margin": {"l": 8, "r": 34, "t": 28, "b": 8},
        "modebar": {"orientation": "v"},  # in the right margin, where it covers no label
        "legend": LEGEND,
        "hoverlabel": {"namelength": -1},
    }
    for name in ("xaxis", "yaxis"):
        if "currency" in layout.get(name, {}):  # from `money_axis`, for `config`
            layout[name] = dict(layout[name])
            base["meta"] = {"currency": layout[name].pop("currency")}
    return go.Figure(list(traces), base | layout)


def config(chart: go.Figure) -> dict[str, Any]:
    """Return the settings with which to draw a chart: its toolbar, and its currency's symbol.

    Plotly writes a symbol after the minus sign only if it is the locale's, which "$" stands for.
    """
    symbol = (chart.layout.meta or {}).get("currency", "")
    return {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "locale": "en-US",
        "locales": {"en-US": {"format": {"currency": [symbol, ""]}}},
    }


def scatter(x: ArrayLike, y: ArrayLike, mode: str = "lines", **options: Any) -> Trace:
    """Return a scatter trace. `mode` and `options` are Plotly's."""
    points = {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist()}
    return {"type": "scatter", "mode": mode, **points, **options}


def bars(values: Floats, **options: Any) -> Trace:
    """Return a trace of horizontal bars at positions 0, 1, ..., to go with a `name_axis`."""
    rows = list(range(len(values)))
    return {"type": "bar", "orientation": "h", "x": values.tolist(), "y": rows, **options}


def texts_at(x: ArrayLike, y: ArrayLike, texts: Iterable[str]) -> Trace:
    """Return a trace that writes `texts`. Unlike a trace's own labels, they follow the theme."""
    return scatter(x, y, "text", text=[plain(text) for text in texts], hoverinfo="skip")


def hover(names: Iterable[str], template: str = "") -> Trace:
    """Return the trace options that show each point's name, followed by `template`, on hover."""
    customdata = [wrapped(name) for name in names]
    return {"customdata": customdata, "hovertemplate": f"%{{customdata}}{template}<extra></extra>"}


def money_axis(money: Money, title: str = "") -> dict[str, Any]:
    """Return an axis whose ticks are amounts of money."""
    return {"title": title, "tickformat": "$,~r", "currency": plain(money.symbol)}


def money_template(money: Money, field: str) -> str:
    """Return a hover template for the amount in `field`, in a chart with a `money_axis`."""
    return f"%{{{field}:$,.{money.decimals}f}}"
