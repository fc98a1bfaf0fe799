"""Where money and rewards go."""

from dataclasses import dataclass

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import (
    MOST_NAMED,
    NEUTRAL,
    figure,
    height_for,
    label,
    name_axis,
    party_colour,
    plain,
)
from bbshare_core.deal.settlement import Settlement


@dataclass(frozen=True, eq=False)
class Side:
    """The nodes on one side of a flow."""

    names: list[str]
    parties: list[int | None]  # None for the pool of smaller parties
    members: Floats  # (nodes, parties): 1 where the party is in the node


def side_of(names: tuple[str, ...], totals: Floats) -> Side:
    active = np.flatnonzero(totals > totals.sum() * 1e-12)
    named = active
    if len(active) > MOST_NAMED:
        named = np.sort(active[np.argsort(-totals[active], kind="stable")[: MOST_NAMED - 1]])
    identity, rest = np.eye(len(names)), np.setdiff1d(active, named)
    shown = [names[party] for party in named.tolist()]
    if not len(rest):
        return Side(shown, [*named.tolist()], identity[named])
    members = np.vstack([identity[named], identity[rest].sum(axis=0)])
    return Side([*shown, f"{len(rest)} others"], [*named.tolist(), None], members)


def sankey(settlement: Settlement, *, netted: bool) -> Figure:
    flow, money = settlement.netted_flow if netted else settlement.flow, settlement.terms.money
    payers, payees = (side_of(settlement.parties, flow.sum(axis=axis)) for axis in (1, 0))
    pooled = payers.members @ flow @ payees.members.T
    sources, targets = (positions.tolist() for positions in np.nonzero(pooled))
    names, totals = payers.names + payees.names, [*pooled.sum(axis=1), *pooled.sum(axis=0)]
    nodes = payers.parties + payees.parties
    diagram = {
        "type": "sankey",
        "node": {
            "label": [
                f"{label(name, 16)} {plain(money(total))}"
                for name, total in zip(names, totals, strict=True)
            ],
            "color": [NEUTRAL if party is None else party_colour(party) for party in nodes],
            "line": {"width": 0},
            "pad": 12,
            "thickness": 14,
            "hoverinfo": "none",
        },
        "link": {
            "source": sources,
            "target": [len(payers.names) + target for target in targets],
            "value": pooled[sources, targets].tolist(),
            "color": [
                "rgba(138,143,152,0.25)" if party is None else party_colour(party, 0.3)
                for party in (nodes[source] for source in sources)
            ],
            "customdata": [
                plain(f"{payers.names[i]} pays {payees.names[j]} {money(pooled[i, j])}")
                for i, j in zip(sources, targets, strict=True)
            ],
            "hovertemplate": "%{customdata}<extra></extra>",
        },
        "textfont": {"shadow": "none", "size": 12},
    }
    return figure([diagram], height_for(max(pooled.shape), 330))


def reward_flow_chart(settlement: Settlement) -> Figure:
    """One bar a buyer, divided by whose contribution it bought."""
    parties = settlement.parties
    rows = settlement.allocation.reward_flow * settlement.contributions.cases
    buyers = np.flatnonzero(settlement.payments > 0).tolist()
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(name, 16),
            "x": rows[buyers, seller].round(3).tolist(),
            "y": list(range(len(buyers))),
            "marker": {
                "color": party_colour(seller),
                "pattern": {"shape": ["/" if buyer == seller else "" for buyer in buyers]},
            },
            "customdata": [plain(parties[buyer]) for buyer in buyers],
            "hovertemplate": f"%{{customdata}} bought %{{x:,.1f}} rows' worth from {plain(name)}"
            "<extra></extra>",
        }
        for seller, name in enumerate(parties)
    ]
    chart = figure(
        bars,
        height_for(len(buyers), 330),
        barmode="stack",
        showlegend=len(parties) <= MOST_NAMED,
        xaxis={"title": "Rows bought", "tickformat": ",~r"},
        yaxis=name_axis([parties[buyer] for buyer in buyers], vertical=True, width=16),
    )
    return chart.update_layout(legend_traceorder="normal")
