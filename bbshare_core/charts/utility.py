"""Charts of the parties' utilities."""

from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts import style
from bbshare_core.deal.settlement import Settlement


def utility_chart(
    settlement: Settlement, payer: int, payments: Floats, utilities: Floats
) -> Figure:
    """Return a line of each party's utility against the payment of the party at `payer`.

    `payments` holds the two ends of the payer's range, and `utilities` is (2, parties).
    """
    money, now = settlement.terms.money, float(settlement.payments[payer])
    amount = style.money_template(money, "y")
    lines = [
        style.scatter(
            [payments[0], now, payments[1]],
            [utilities[0, party], settlement.utilities[party], utilities[1, party]],
            "lines+markers",
            name=style.label(name, settlement.parties),
            line={"color": style.party_colour(party), "width": 3.5 if party == payer else 2},
            marker_size=[1, 9, 1],
            hovertemplate=f"{style.wrapped(name)}: {amount}<extra></extra>",
        )
        for party, name in enumerate(settlement.parties)
    ]
    title = f"Payment of {style.label(settlement.parties[payer], settlement.parties)}"
    return style.figure(
        lines,
        380,
        showlegend=len(lines) <= style.MOST_NAMED,
        xaxis=style.money_axis(money, title),
        yaxis=style.money_axis(money, "Utility") | {"rangemode": "tozero"},
    )


def share_utility_chart(settlement: Settlement, pair: tuple[int, int]) -> Figure:
    """Return a scatter plot of utility against share, with the two parties in `pair` labelled."""
    parties, money = settlement.parties, settlement.terms.money
    positions, end = range(len(parties)), float(settlement.shares.max()) * 1.08
    dotted = {"color": style.NEUTRAL, "dash": "dot", "width": 1.5}
    line = style.scatter([0, end], [0, end * settlement.utilities.sum()], line=dotted)
    dots = style.scatter(
        settlement.shares,
        settlement.utilities,
        "markers+text",
        text=[style.label(parties[party], parties) if party in pair else "" for party in positions],
        textposition=["top left" if party == pair[0] else "bottom right" for party in positions],
        cliponaxis=False,
        marker_color=style.party_colours(len(parties)),
        marker_size=[16 if party in pair else 9 for party in positions],
        **style.hover(parties, f": {style.money_template(money, 'y')}"),
    )
    return style.figure(
        [line | {"hoverinfo": "skip"}, dots],
        showlegend=False,
        xaxis=style.PERCENT_AXIS | {"title": "Share"},
        yaxis=style.money_axis(money, "Utility"),
    )
