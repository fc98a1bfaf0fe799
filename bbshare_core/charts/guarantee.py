"""The bound ε, drawn against α and against payment."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import (
    ACCENT,
    MOST_NAMED,
    NEUTRAL,
    figure,
    label,
    money_axis,
    money_template,
    party_colour,
    party_colours,
    plain,
)
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.money import Money

_ALPHA_AXIS = {"title": "α: weight on reward rows in training", "range": [-0.02, 1.02]}
_TERMS = {
    "Few rows for the model's size": NEUTRAL,
    "Own data differs from the cases": ACCENT,
    "The ensemble errs": "#C4554D",
}


def epsilon_chart(parties: Sequence[str], bounds: Sequence[Bound]) -> Figure:
    curves = []
    for party, (name, bound) in enumerate(zip(parties, bounds, strict=True)):
        alphas = bound.alphas()
        curves.append(
            {
                "type": "scatter",
                "name": label(name, 16),
                "x": alphas.tolist(),
                "y": bound.terms(alphas).sum(axis=0).round(5).tolist(),
                "mode": "lines",
                "line": {"color": party_colour(party)},
                "hovertemplate": f"{plain(name)}: ε = %{{y:,.3f}} at α = %{{x:.3f}}<extra></extra>",
            }
        )
    best = {
        "type": "scatter",
        "x": [bound.alpha_star for bound in bounds],
        "y": [bound.epsilon for bound in bounds],
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 11, "color": party_colours(len(parties))},
        "showlegend": False,
        "customdata": [plain(name) for name in parties],
        "hovertemplate": "%{customdata}: ε = %{y:,.3f} at α* = %{x:.3f}<extra></extra>",
    }
    limit = {"xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1}
    return figure(
        [*curves, best],
        360,
        showlegend=len(parties) <= MOST_NAMED,
        xaxis=_ALPHA_AXIS,
        yaxis={"title": "ε", "rangemode": "tozero"},
        shapes=[_rule("Above ε = 1 the bound promises nothing", "right", **limit)],
    )


def terms_chart(bound: Bound) -> Figure:
    alphas = bound.alphas()
    areas = [
        {
            "type": "scatter",
            "name": name,
            "x": alphas.tolist(),
            "y": values.round(5).tolist(),
            "mode": "lines" if len(alphas) > 1 else "markers",
            "stackgroup": "terms",
            "line": {"color": colour, "width": 1.5},
            "hovertemplate": "%{y:,.3f}",
        }
        for (name, colour), values in zip(_TERMS.items(), bound.terms(alphas), strict=True)
    ]
    marks = [_upright(bound.alpha_star, 1, f"α* = {bound.alpha_star:.2f}")]
    return figure(
        areas, 340, hovermode="x unified", shapes=marks, xaxis=_ALPHA_AXIS, yaxis={"title": "ε"}
    )


def drop_chart(party: int, payments: Floats, drops: Floats, now: float, money: Money) -> Figure:
    curve = {
        "type": "scatter",
        "x": payments.tolist(),
        "y": drops.tolist(),
        "mode": "lines",
        "line": {"color": party_colour(party)},
        "hovertemplate": f"Paying {money_template(money, 'x')}: Δε = %{{y:,.4f}}<extra></extra>",
    }
    return figure(
        [curve],
        340,
        shapes=[_upright(now, payments[-1], "now")],
        xaxis=money_axis(money, "Payment"),
        yaxis={"title": "Δε"},
    )


def _rule(text: str, anchor: str, **place: object) -> dict[str, object]:
    line = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
    words = {
        "text": text,
        "textposition": "end",
        "textangle": 0,
        "xanchor": anchor,
        "yanchor": "bottom",
    }
    return {"type": "line", "line": line, "label": words, **place}


def _upright(x: float, end: float, text: str) -> dict[str, object]:
    """A vertical rule on an axis that runs to `end`, with its words on the roomier side."""
    return _rule(text, "left" if x < end / 2 else "right", x0=x, x1=x, yref="paper", y0=0, y1=0.93)
