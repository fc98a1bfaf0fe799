"""Charts of the bound ε against α and against payment."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts import style
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.money import Money

_ALPHA_AXIS = {"title": "α: weight on reward rows in training", "range": [-0.02, 1.02]}
_POINT = "ε = %{y:,.3f} at α = %{x:.3f}<extra></extra>"
_TERMS = {
    "Few rows for the model's size": style.NEUTRAL,
    "Own data differs from the cases": style.ACCENT,
    "The ensemble's errors": "#C4554D",
}


def epsilon_chart(parties: Sequence[str], bounds: Sequence[Bound]) -> Figure:
    """Return each party's curve of ε against α, with a diamond at its minimum."""
    curves = [
        style.scatter(
            bound.alphas(),
            bound.terms(bound.alphas()).sum(axis=0).round(5),
            name=style.label(name, parties, 16),
            line_color=style.party_colour(party),
            hovertemplate=f"{style.wrapped(name)}: {_POINT}",
        )
        for party, (name, bound) in enumerate(zip(parties, bounds, strict=True))
    ]
    minima = style.scatter(
        [bound.alpha_star for bound in bounds],
        [bound.epsilon for bound in bounds],
        "markers",
        marker={"symbol": "diamond", "size": 11, "color": style.party_colours(len(parties))},
        showlegend=False,
        **style.hover(parties, ": ε = %{y:,.3f} at α* = %{x:.3f}"),
    )
    return _against_alpha([*curves, minima], showlegend=len(parties) <= style.MOST_NAMED)


def mix_chart(party: int, bound: Bound, alpha: float, epsilon: float) -> Figure:
    """Return one party's curve of ε, with a diamond at α* and a ring at (`alpha`, `epsilon`)."""
    colour, alphas = style.party_colour(party), bound.alphas()
    diamond = {"symbol": "diamond", "size": 13, "color": colour}
    ring = {"symbol": "circle-open", "size": 20, "color": style.ACCENT, "line": {"width": 3}}
    traces = [
        style.scatter(alphas, bound.terms(alphas).sum(axis=0), line={"color": colour, "width": 3}),
        style.scatter([bound.alpha_star], [bound.epsilon], "markers", marker=diamond),
        style.scatter([alpha], [epsilon], "markers", marker=ring),
    ]
    shared = {"hovertemplate": _POINT, "cliponaxis": False}
    return _against_alpha([trace | shared for trace in traces], showlegend=False)


def _against_alpha(traces: Sequence[style.Trace], *, showlegend: bool) -> Figure:
    limit = {"xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1}
    return style.figure(
        traces,
        360,
        showlegend=showlegend,
        xaxis=_ALPHA_AXIS,
        yaxis={"title": "ε: the most that the error can rise", "rangemode": "tozero"},
        shapes=[_dotted_line("vacuous above 1", "right", **limit)],
    )


def terms_chart(bound: Bound) -> Figure:
    """Return the three terms of one party's ε as stacked areas over α."""
    alphas = bound.alphas()
    areas = [
        style.scatter(
            alphas,
            values.round(5),
            "lines" if len(alphas) > 1 else "markers",
            name=name,
            stackgroup="terms",
            line={"color": colour, "width": 1.5},
            hovertemplate="%{y:,.3f}",
        )
        for (name, colour), values in zip(_TERMS.items(), bound.terms(alphas), strict=True)
    ]
    marks = [_vertical_line(bound.alpha_star, 1, f"α* = {bound.alpha_star:.2f}")]
    return style.figure(
        areas, 340, hovermode="x unified", shapes=marks, xaxis=_ALPHA_AXIS, yaxis={"title": "ε"}
    )


def drop_chart(party: int, payments: Floats, drops: Floats, now: float, money: Money) -> Figure:
    """Return the curve of Δε against one party's payment, with its current payment marked."""
    hover = f"Paying {style.money_template(money, 'x')}: Δε = %{{y:,.4f}}<extra></extra>"
    line = style.scatter(payments, drops, line_color=style.party_colour(party), hovertemplate=hover)
    marks, axis = [_vertical_line(now, payments[-1], "now")], style.money_axis(money, "Payment")
    return style.figure([line], 340, shapes=marks, xaxis=axis, yaxis={"title": "Δε"})


def _dotted_line(text: str, anchor: str, **position: object) -> dict[str, object]:
    line = {"color": style.NEUTRAL, "dash": "dot", "width": 1.5}
    placement = {"textposition": "end", "textangle": 0, "xanchor": anchor, "yanchor": "bottom"}
    return {"type": "line", "line": line, "label": {"text": text, **placement}, **position}


def _vertical_line(x: float, end: float, text: str) -> dict[str, object]:
    """Return a line at `x` on an axis that runs to `end`, labelled on the side with more room."""
    anchor = "left" if x < end / 2 else "right"
    return _dotted_line(text, anchor, x0=x, x1=x, yref="paper", y0=0, y1=0.93)
