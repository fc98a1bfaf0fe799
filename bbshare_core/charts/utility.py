"""What each party gains overall."""

from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import (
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
from bbshare_core.deal.settlement import Settlement


def utility_chart(
    settlement: Settlement, payer: int, payments: Floats, utilities: Floats
) -> Figure:
    """`payments` holds the two ends of the payer's range, and `utilities` is (2, parties)."""
    money, now = settlement.terms.money, float(settlement.payments[payer])
    lines = [
        {
            "type": "scatter",
            "name": label(name),
            "x": [payments[0], now, payments[1]],
            "y": [utilities[0, party], settlement.utilities[party], utilities[1, party]],
            "mode": "lines+markers",
            "line": {"color": party_colour(party), "width": 3.5 if party == payer else 2},
            "marker": {"size": [1, 9, 1]},
            "hovertemplate": f"{plain(name)}: {money_template(money, 'y')}<extra></extra>",
        }
        for party, name in enumerate(settlement.parties)
    ]
    return figure(
        lines,
        380,
        showlegend=len(lines) <= MOST_NAMED,
        xaxis=money_axis(money, f"Payment of {label(settlement.parties[payer])} (dots: now)"),
        yaxis=money_axis(money, "Utility") | {"rangemode": "tozero"},
    )


def share_utility_chart(settlement: Settlement, pair: tuple[int, int]) -> Figure:
    parties, money = settlement.parties, settlement.terms.money
    end = float(settlement.shares.max()) * 1.08
    line = {
        "type": "scatter",
        "x": [0, end],
        "y": [0, end * settlement.utilities.sum()],
        "mode": "lines",
        "line": {"color": NEUTRAL, "dash": "dot", "width": 1.5},
        "hoverinfo": "skip",
    }
    dots = {
        "type": "scatter",
        "x": settlement.shares.tolist(),
        "y": settlement.utilities.tolist(),
        "mode": "markers+text",
        "text": [label(name) if party in pair else "" for party, name in enumerate(parties)],
        "textposition": [
            "top left" if party == pair[0] else "bottom right" for party in range(len(parties))
        ],
        "cliponaxis": False,
        "marker": {
            "color": party_colours(len(parties)),
            "size": [16 if party in pair else 9 for party in range(len(parties))],
        },
        "customdata": [plain(name) for name in parties],
        "hovertemplate": f"%{{customdata}}: {money_template(money, 'y')}<extra></extra>",
    }
    return figure(
        [line, dots],
        showlegend=False,
        xaxis={"title": "Share", "tickformat": ".1~%"},
        yaxis=money_axis(money, "Utility"),
    )
