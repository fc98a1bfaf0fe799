"""Charts of the data-rates plan, and of its simulations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bbshare_core.arrays import Floats, Ints
from bbshare_core.charts import style
from bbshare_core.rates.bayes.convergence import Convergence
from bbshare_core.rates.bayes.online import RULES, OnlineRun
from bbshare_core.rates.bayes.plan import Plan

_GAP_TITLE = "Value above the average (nats)"
# (axis title, hover text, place from the bottom)
_ONLINE_ROWS = (
    ("Rows so far", "%{y:,} rows by round %{x}", [0.54, 1]),
    (_GAP_TITLE, "%{y:.3f} nats in round %{x}", [0, 0.46]),
)


def shares_chart(plan: Plan) -> go.Figure:
    """Return a chart of each party's share today and after the plan."""
    bars = [
        _bars("Today", plan.parties, plan.shares_today, ".1%", 1),
        _bars("After the plan", plan.parties, plan.shares_after, ".1%", 0.4),
    ]
    return _bar_figure(plan.parties, bars, "group", {"tickformat": ".0%"})


def rows_chart(plan: Plan) -> go.Figure:
    """Return a chart of each party's rows today, with the extra rows stacked on them."""
    bars = [
        _bars("Today", plan.parties, plan.counts_today, ",d", 1, labelled=False),
        _bars("Extra", plan.parties, plan.extra, "+,d", 0.4),
    ]
    return _bar_figure(plan.parties, bars, "stack", {})


def values_chart(parties: Sequence[str], shapley: Floats, alone: Floats) -> go.Figure:
    """Return a chart of each party's `shapley` value beside its information gain `alone`."""
    bars = [
        _bars("Shapley value", parties, shapley, ".2f", 1),
        _bars("On its own", parties, alone, ".2f", 0.4),
    ]
    return _bar_figure(parties, bars, "group", {"title": "Information gain (nats)"})


def convergence_chart(parties: Sequence[str], convergence: Convergence) -> go.Figure:
    """Return a chart with a line and a band per party, and a dashed line where it is heading."""
    counts, (low, middle, high) = convergence.counts.tolist(), convergence.band
    traces: list[dict[str, Any]] = []
    for party in range(len(parties)):
        outline = [*high[:, party], *low[::-1, party]]
        band = style.scatter(counts + counts[::-1], outline, fill="toself", hoverinfo="skip")
        band["fillcolor"] = style.party_colour(party, 0.16)
        limit = _line(
            party, parties, counts, convergence.reference[:, party], "heads for %{y:.3f} nats"
        )
        limit["line"] |= {"dash": "dash", "width": 1.5}
        traces += [
            band | {"line": {"width": 0}, "legendgroup": party, "showlegend": False},
            limit | {"showlegend": False},
            _line(party, parties, counts, middle[:, party], "%{y:.3f} nats at %{x:,} rows"),
        ]
    ticks = {"tickvals": counts, "ticktext": [f"{count:,}" for count in counts]}
    return style.figure(
        traces,
        380,
        xaxis={"title": "Rows from each party", "type": "log", **ticks},
        yaxis={"title": _GAP_TITLE},
    )


def online_chart(parties: Sequence[str], online: OnlineRun, last_round: int) -> go.Figure:
    """Return a chart with one column per rule: cumulative rows above, and Shapley gaps below."""
    traces, titles = [], []
    axes: dict[str, Any] = {}
    for column, (rule, history) in enumerate(online.histories.items()):
        left = column * 0.345
        titles.append(
            {"text": f"<b>{RULES[rule]}</b>", "x": left + 0.155, "y": 1, "showarrow": False}
            | {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        )
        for row, values in enumerate((history.counts.astype(np.float64), history.gaps)):
            title, hover, heights = _ONLINE_ROWS[row]
            own, first = 3 * row + column + 1, 3 * row + 1  # Plotly numbers its axes from 1
            axes[f"xaxis{own}"] = {
                "domain": [left, left + 0.31],
                "anchor": f"y{own}",
                "range": [0, len(values) - 1],
                "title": "Round" if row else None,
            }
            scale = (
                {"matches": f"y{first}", "showticklabels": False} if column else {"title": title}
            )
            axes[f"yaxis{own}"] = {"domain": heights, "anchor": f"x{own}", **scale}
            place = {"xaxis": f"x{own}", "yaxis": f"y{own}", "showlegend": own == 1}
            traces += [
                _line(party, parties, range(last_round + 1), values[: last_round + 1, party], hover)
                | place
                for party in range(len(parties))
            ]
    legend = {"orientation": "h", "y": 1.07, "yanchor": "bottom", "x": 0}
    return style.figure(traces, 540, annotations=titles, legend=legend, **axes)


def _line(
    party: int, parties: Sequence[str], x: Sequence[int], y: Floats, hover: str
) -> dict[str, Any]:
    """Later parties get thinner lines, so that two that coincide can both be seen."""
    return style.scatter(x, y) | {
        "name": style.label(parties[party], parties),
        "legendgroup": party,
        "line": {"color": style.party_colour(party), "width": max(4 - 1.2 * party, 1.8)},
        "hovertemplate": f"{style.wrapped(parties[party])}: {hover}<extra></extra>",
    }


def _bars(
    name: str,
    parties: Sequence[str],
    values: Floats | Ints,
    number: str,
    opacity: float,
    *,
    labelled: bool = True,
) -> list[dict[str, Any]]:
    """Return bars in the parties' colours, and a grey trace that shows their shade as a legend."""
    bars = style.bars(values.astype(np.float64)) | {
        "marker": {"color": [style.party_colour(party, opacity) for party in range(len(parties))]},
        "customdata": [style.wrapped(party) for party in parties],
        "texttemplate": f"%{{x:{number}}}",
        "textposition": "outside" if labelled else "none",
        "constraintext": "none",
        "cliponaxis": False,
        "hovertemplate": f"%{{customdata}}: %{{x:{number}}}<extra>{name}</extra>",
        "showlegend": False,
        "legendgroup": name,
    }
    marker = {"color": style.NEUTRAL, "opacity": opacity, "symbol": "square", "size": 12}
    key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker}
    return [bars, key | {"name": name, "legendgroup": name}]


def _bar_figure(
    parties: Sequence[str], bars: list[list[dict[str, Any]]], mode: str, xaxis: dict[str, Any]
) -> go.Figure:
    return style.figure(
        [trace for pair in bars for trace in pair],
        max(340, style.height_for(2 * len(parties))),
        barmode=mode,
        margin={"l": 8, "r": 64, "t": 28, "b": 8},
        xaxis=xaxis,
        yaxis=style.name_axis(parties, vertical=True),
    ).update_layout(legend_traceorder="normal")
