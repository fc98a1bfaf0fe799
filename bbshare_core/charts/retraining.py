"""Measured accuracies: before and after, and along a sweep."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bbshare_core.charts import style
from bbshare_core.deal.money import Money
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.question import Measurement

_ACCURACY = {"title": "Test accuracy", "tickformat": ".1~%"}


def before_and_after(found: Sequence[Measurement]) -> go.Figure:
    """A row a party, from its accuracy alone to its accuracy with the reward."""
    rows, names = list(range(len(found))), [style.plain(one.party) for one in found]

    def dots(name: str, intervals: list[Interval], marker: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [interval.value for interval in intervals],
            "y": rows,
            "error_x": _bars(intervals, style.NEUTRAL) | {"visible": name != "Control"},
            "marker": marker,
            "customdata": names,
            "hovertemplate": f"%{{customdata}}<br>{name}: %{{x:.1%}}<extra></extra>",
        }

    links = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [one.before.value, one.after.value],
            "y": [row, row],
            "line": {"color": style.party_colour(one.position, 0.3), "width": 6},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        for row, one in enumerate(found)
    ]
    colours = [style.party_colour(one.position) for one in found]
    hollow = {"symbol": "circle-open", "size": 11, "color": style.NEUTRAL, "line": {"width": 2}}
    cross = {"symbol": "x-thin-open", "size": 6, "color": style.NEUTRAL}
    return style.figure(
        [
            *links,
            dots("Before", [one.before for one in found], hollow),
            dots("Control", [one.control for one in found], cross),
            dots("After", [one.after for one in found], {"size": 13, "color": colours}),
        ],
        style.height_for(len(found), least=170),
        xaxis=_ACCURACY | {"showgrid": True},
        yaxis=style.name_axis([one.party for one in found], vertical=True),
    )


def accuracy_along(
    found: Sequence[Measurement], title: str, money: Money | None = None
) -> go.Figure:
    """A line a party against a payment (given `money`) or a number of cases."""
    traces = [
        _series(own, [one.setting for one in own], [one.after for one in own], "lines+markers")
        for own in _by_party(found)
    ]
    xaxis = style.money_axis(money, title) if money else {"title": title, "tickformat": ","}
    legend = 1 < len(traces) <= style.MOST_NAMED
    return style.figure(traces, 300, xaxis=xaxis, yaxis=_ACCURACY, showlegend=legend)


def accuracy_by_method(found: Sequence[Measurement]) -> go.Figure:
    """The parties side by side without any reward, and under each method."""
    methods = list(dict.fromkeys(str(one.setting) for one in found))
    parties = _by_party(found)
    traces = []
    for place, own in enumerate(parties):
        aside = 0.6 * ((place + 0.5) / len(parties) - 0.5)
        columns = [0, *(1 + methods.index(str(one.setting)) for one in own)]
        intervals = [own[0].before, *(one.after for one in own)]
        trace = _series(own, [column + aside for column in columns], intervals, "markers")
        traces.append(trace | {"customdata": [0, *trace["customdata"]]})
    return style.figure(
        traces,
        300,
        xaxis=style.name_axis(["no reward", *methods]),
        yaxis=_ACCURACY,
        showlegend=1 < len(traces) <= style.MOST_NAMED,
    )


def error_over_bound(found: Sequence[Measurement]) -> go.Figure:
    """One party's measured error rate against α, drawn over its ε curve, with α* marked."""
    bound, alphas = found[0].bound, np.linspace(0, 1, 101)
    errors = [
        Interval(value=1 - one.after.value, low=1 - one.after.high, high=1 - one.after.low)
        for one in found
    ]
    curve = {
        "type": "scatter",
        "mode": "lines",
        "name": "Bound ε (right axis)",
        "x": alphas,
        "y": bound.terms(alphas).sum(axis=0),
        "line": {"color": style.NEUTRAL, "dash": "dash"},
        "yaxis": "y2",
        "hovertemplate": "α = %{x:.2f}: ε = %{y:,.2f}<extra></extra>",
    }
    measured = _series(found, [one.alpha for one in found], errors, "lines+markers")
    figure = style.figure(
        [measured | {"name": "Measured error"}, curve],
        320,
        xaxis={"title": "α, the weight of the reward rows", "range": [-0.03, 1.03]},
        yaxis=_ACCURACY | {"title": "Test rows wrong"},
        yaxis2={
            "title": "ε",
            "overlaying": "y",
            "side": "right",
            "showgrid": False,
            "tickmode": "auto",
        },
    )
    figure.add_vline(
        bound.alpha_star,
        line={"color": style.ACCENT, "dash": "dot"},
        annotation_text=f"α* = {bound.alpha_star:.2f}",
    )
    return figure


def _by_party(found: Sequence[Measurement]) -> list[list[Measurement]]:
    positions = sorted({one.position for one in found})
    return [[one for one in found if one.position == position] for position in positions]


def _series(
    own: Sequence[Measurement], x: Sequence[object], intervals: Sequence[Interval], mode: str
) -> dict[str, Any]:
    name, position = own[0].party, own[0].position
    return {
        "type": "scatter",
        "mode": mode,
        "name": style.label(name),
        "x": x,
        "y": [interval.value for interval in intervals],
        "error_y": _bars(intervals, style.party_colour(position, 0.55)),
        "marker": {"color": style.party_colour(position), "size": 9},
        "line": {"color": style.party_colour(position)},
        "customdata": [one.reward_rows for one in own],
        "hovertemplate": (
            f"{style.plain(name)}<br>%{{y:.1%}} with %{{customdata:,}} reward rows<extra></extra>"
        ),
    }


def _bars(intervals: Sequence[Interval], colour: str) -> dict[str, Any]:
    return {
        "array": [interval.high - interval.value for interval in intervals],
        "arrayminus": [interval.value - interval.low for interval in intervals],
        "color": colour,
        "thickness": 1.5,
        "width": 4,
    }
