"""The bound ε, drawn against α and against payment."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import (
    ACCENT,
    NEUTRAL,
    figure,
    label,
    money_axis,
    money_template,
    party_colour,
    plain,
)
from bbshare_core.sharing.bound import Bound
from bbshare_core.sharing.money import Money

_MOST_IN_LEGEND = 12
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
                "mode": "lines+markers",
                "line": {"color": party_colour(party)},
                "marker": {
                    "symbol": "diamond",
                    "size": [11 * (alpha == bound.alpha_star) for alpha in alphas.tolist()],
                    "opacity": 1,
                    "line": {"width": 0},
                },
                "hovertemplate": f"{plain(name)}: ε = %{{y:,.3f}} at α = %{{x:.3f}}<extra></extra>",
            }
        )
    chart = figure(
        curves,
        360,
        showlegend=len(parties) <= _MOST_IN_LEGEND,
        xaxis=_ALPHA_AXIS,
        yaxis={"title": "ε", "rangemode": "tozero"},
    )
    return chart.add_hline(
        1,
        line={"color": NEUTRAL, "dash": "dash", "width": 1.5},
        annotation={"text": "ε = 1: above this line the bound promises nothing", "xanchor": "left"},
        annotation_position="top left",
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
    chart = figure(areas, 340, hovermode="x unified", xaxis=_ALPHA_AXIS, yaxis={"title": "ε"})
    return chart.add_vline(
        bound.alpha_star,
        line={"color": NEUTRAL, "dash": "dot", "width": 1.5},
        annotation_text=f"α* = {bound.alpha_star:.2f}",
        annotation_position="top right" if bound.alpha_star < 0.7 else "top left",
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
    chart = figure([curve], 340, xaxis=money_axis(money, "Payment"), yaxis={"title": "Δε"})
    return chart.add_vline(
        now,
        line={"color": NEUTRAL, "dash": "dot", "width": 1.5},
        annotation_text="now",
        annotation_position="top right" if now < payments[-1] * 0.7 else "top left",
    )
