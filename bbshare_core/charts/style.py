"""The look that all charts share, and the handling of users' text in them.

Plotly reads names like `0` or `2024-01` as numbers or dates, interprets `<b>`, and merges
duplicates. So charts plot on integer positions, and every name goes through `plain` or `label`.
"""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from bbshare_core.deal.money import Money

# Okabe and Ito's colour-blind-safe set, continued from Paul Tol's; all read on light and dark.
PARTY_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#999933", "#AA4499", "#44AA99", "#A9825A",
)  # fmt: skip
MOST_NAMED = 12  # parties that a legend, or the labels in a chart, can name
NEUTRAL = "#8A8F98"
ACCENT = "#6C63D9"  # for what belongs to no party


def heat_colour(fraction: float) -> str:
    """Translucent, so that one scale suits both themes and the theme's text colour reads on it."""
    return f"rgba(108,99,217,{0.04 + 0.56 * fraction:.2f})"


HEAT = [[0, heat_colour(0)], [1, heat_colour(1)]]


def party_colour(position: int, opacity: float = 1.0) -> str:
    code = PARTY_COLOURS[position % len(PARTY_COLOURS)]
    red, green, blue = bytes.fromhex(code[1:])
    return code if opacity == 1 else f"rgba({red},{green},{blue},{opacity})"


def party_colours(count: int) -> list[str]:
    return [party_colour(position) for position in range(count)]


def plain(text: str) -> str:
    """Users' text, made inert for titles, legends, hover text and hover templates."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: str, width: int) -> str:
    """In the middle, since long names often differ only at the end."""
    tail = width // 3
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"


def label(text: str, width: int = 22) -> str:
    """Like `plain`, shortened to fit a tick or a legend."""
    return plain(shortened(text, width))


def name_axis(names: Sequence[str], *, vertical: bool = False, width: int = 22) -> dict[str, Any]:
    """An axis with `names` at positions 0, 1, ...; a vertical one reads from the top down."""
    ends = [-0.5, len(names) - 0.5]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, width) for name in names],
        "range": ends[::-1] if vertical else ends,
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def height_for(rows: int, least: int = 260) -> int:
    """The height in pixels of a chart with one line of labels a row."""
    return max(least, 90 + rows * (30 if rows <= MOST_NAMED else 18))


def figure(traces: Sequence[dict[str, Any]], height: int = 320, **layout: Any) -> go.Figure:
    """A figure in the house style. Traces are plain dicts with a "type"; `layout` is Plotly's."""
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0},
        "hoverlabel": {"namelength": -1},
    }
    return go.Figure(list(traces), base | layout)


def money_axis(money: Money, title: str = "") -> dict[str, Any]:
    return {"title": title, "tickprefix": plain(money.symbol), "tickformat": ",~r"}


def money_template(money: Money, field: str) -> str:
    """A hover or text template for the amount in `field`, such as "y"."""
    return f"{plain(money.symbol)}%{{{field}:,.{money.decimals}f}}"
