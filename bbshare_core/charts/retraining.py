"""Charts of measured scores: before and after retraining, and along a sweep."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bbshare_core.charts import style
from bbshare_core.deal.money import Money
from bbshare_core.retraining.intervals import Interval
from bbshare_core.retraining.question import Measurement
from bbshare_core.retraining.report import Report
from bbshare_core.valuation.measures import ACCURACY, Measure

_APART = 0.14  # of a row: keeps the intervals of Before and After from hiding each other


def before_and_after(report: Report) -> go.Figure:
    """Return a chart with one row per party, from its score alone to that with the reward."""
    results = report.measurements
    scores = {
        "Before": [m.before for m in results],
        "Control": [m.control for m in results],
        "After": [m.after for m in results],
    }
    parties = [(m.party, m.position) for m in results]
    return score_dumbbells(parties, scores, report.measure, f"Test {report.measure.noun}")


def score_dumbbells(
    parties: Sequence[tuple[str, int]],
    scores: Mapping[str, Sequence[Interval]],
    measure: Measure,
    title: str,
) -> go.Figure:
    """Return a row for each (name, position), with its "Before", "After" and any "Control"."""
    rows, names = np.arange(len(parties)), [name for name, _ in parties]
    pairs = zip(scores["Before"], scores["After"], strict=True)
    apart = _APART if any(a.low < b.high and b.low < a.high for a, b in pairs) else 0
    shifts = {"Before": -apart, "Control": -apart, "After": apart}
    markers = {
        "Before": {
            "symbol": "circle-open",
            "size": 11,
            "color": style.NEUTRAL,
            "line": {"width": 2},
        },
        "Control": {"symbol": "x-thin-open", "size": 6, "color": style.NEUTRAL},
        "After": {"size": 13, "color": [style.party_colour(position) for _, position in parties]},
    }
    links = [
        style.scatter(
            [scores[end][row].value for end in ("Before", "After")], [row - apart, row + apart]
        )
        | {"line": {"color": style.party_colour(position, 0.3), "width": 6}}
        | {"showlegend": False, "hoverinfo": "skip"}
        for row, (_, position) in enumerate(parties)
    ]
    dots = [
        style.scatter([interval.value for interval in intervals], rows + shifts[name], "markers")
        | {"name": name, "marker": markers[name]}
        | {"error_x": error_bars(intervals, style.NEUTRAL) | {"visible": name != "Control"}}
        | style.hover(names, f"<br>{name}: %{{x:{_format(measure)}}}")
        for name, intervals in scores.items()
    ]
    return style.figure(
        [*links, *dots],
        style.height_for(len(parties), least=170),
        xaxis=_score_axis(measure, title) | {"showgrid": True},
        yaxis=style.name_axis(names, vertical=True),
    )


def score_along(report: Report, title: str, money: Money | None = None) -> go.Figure:
    """Return a chart with one line per party, against a payment (given `money`) or the cases."""
    measure = report.measure
    traces = [
        _series(own, [m.setting for m in own], [m.after for m in own], "lines+markers", report)
        for own in _by_party(report.measurements)
    ]
    xaxis = style.money_axis(money, title) if money else {"title": title, "tickformat": ","}
    legend = 1 < len(traces) <= style.MOST_NAMED
    return style.figure(traces, 300, xaxis=xaxis, yaxis=_score_axis(measure), showlegend=legend)


def score_by_method(report: Report) -> go.Figure:
    """Return a chart of the parties side by side, without a reward and under each method."""
    results, measure = report.measurements, report.measure
    methods = list(dict.fromkeys(str(m.setting) for m in results))
    parties = _by_party(results)
    traces = []
    for place, own in enumerate(parties):
        offset = 0.6 * ((place + 0.5) / len(parties) - 0.5)
        columns = [0, *(1 + methods.index(str(m.setting)) for m in own)]
        intervals = [own[0].before, *(m.after for m in own)]
        trace = _series(own, [column + offset for column in columns], intervals, "markers", report)
        traces.append(trace | {"customdata": [0, *trace["customdata"]]})
    return style.figure(
        traces,
        300,
        xaxis=style.name_axis(["no reward", *methods]),
        yaxis=_score_axis(measure),
        showlegend=1 < len(traces) <= style.MOST_NAMED,
    )


def score_and_bound(report: Report) -> go.Figure:
    """Return a chart of one party's score and its bound ε against α, with α* marked.

    Accuracy is drawn as the rows that are wrong, since ε bounds an error.
    """
    results, measure = report.measurements, report.measure
    bound, alphas = results[0].bound, np.linspace(0, 1, 101)
    scores, name, yaxis = [m.after for m in results], measure.noun, _score_axis(measure)
    if measure is ACCURACY:
        scores = [Interval(value=1 - s.value, low=1 - s.high, high=1 - s.low) for s in scores]
        name, yaxis = "error", yaxis | {"title": "Test rows wrong"}
    curve = style.scatter(alphas, bound.terms(alphas).sum(axis=0), yaxis="y2") | {
        "name": "Bound ε (right axis)",
        "line": {"color": style.NEUTRAL, "dash": "dash"},
        "hovertemplate": "α = %{x:.2f}: ε = %{y:,.2f}<extra></extra>",
    }
    right_axis = {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    measured = _series(results, [m.alpha for m in results], scores, "lines+markers", report)
    figure = style.figure(
        [measured | {"name": f"Measured {name}"}, curve],
        320,
        xaxis={"title": "α, the weight of the reward rows", "range": [-0.03, 1.03]},
        yaxis=yaxis,
        yaxis2=right_axis | {"title": "ε"},
    )
    figure.add_vline(
        bound.alpha_star,
        line={"color": style.ACCENT, "dash": "dot"},
        annotation_text=f"α* = {bound.alpha_star:.2f}",
    )
    return figure


def _format(measure: Measure) -> str:
    return ".1%" if measure.is_percentage else ".3f"


def _score_axis(measure: Measure, title: str = "") -> dict[str, Any]:
    direction = " (lower is better)" if measure.sign < 0 else ""
    ticks = ".1~%" if measure.is_percentage else ".3~f"
    return {"title": (title or f"Test {measure.noun}") + direction, "tickformat": ticks}


def _by_party(results: Sequence[Measurement]) -> list[list[Measurement]]:
    positions = sorted({m.position for m in results})
    return [[m for m in results if m.position == position] for position in positions]


def _series(
    own: Sequence[Measurement],
    x: Sequence[object],
    intervals: Sequence[Interval],
    mode: str,
    report: Report,
) -> dict[str, Any]:
    name, position, measure = own[0].party, own[0].position, report.measure
    return style.scatter(np.array(x), [interval.value for interval in intervals], mode) | {
        "name": style.label(name, (m.party for m in report.measurements)),
        "error_y": error_bars(intervals, style.party_colour(position, 0.55)),
        "marker": {"color": style.party_colour(position), "size": 9},
        "line": {"color": style.party_colour(position)},
        "customdata": [m.reward_rows for m in own],
        "hovertemplate": (
            f"{style.wrapped(name)}<br>%{{y:{_format(measure)}}} with %{{customdata:,}} reward rows"
            "<extra></extra>"
        ),
    }


def error_bars(intervals: Sequence[Interval], colour: str, scale: float = 1) -> dict[str, Any]:
    """Return Plotly's error bars for intervals whose values are drawn times `scale`."""
    return {
        "array": [scale * (interval.high - interval.value) for interval in intervals],
        "arrayminus": [scale * (interval.value - interval.low) for interval in intervals],
        "color": colour,
        "thickness": 1.5,
        "width": 4,
    }
