"""Charts of where money and rewards go."""

from html import unescape

import numpy as np
from plotly.graph_objects import Figure

from bbshare_core.arrays import Floats
from bbshare_core.charts import style
from bbshare_core.deal.settlement import Settlement

_NEUTRAL_LINK = "rgba(138,143,152,0.25)"
_LONGEST_LINE = 20  # letters in a label; on a phone, longer ones would meet in the middle


def sankey(settlement: Settlement, *, netted: bool) -> Figure:
    """Return a Sankey diagram with the payers on the left and the receivers on the right."""
    flow, money = settlement.netted_flow if netted else settlement.flow, settlement.terms.money
    payers, payer_parties, in_payer = _nodes(settlement.parties, flow.sum(axis=1))
    payees, payee_parties, in_payee = _nodes(settlement.parties, flow.sum(axis=0))
    pooled = in_payer @ flow @ in_payee.T
    sources, targets = (positions.tolist() for positions in np.nonzero(pooled))
    totals, parties = [*pooled.sum(axis=1), *pooled.sum(axis=0)], payer_parties + payee_parties
    labels = [
        (style.label(name, payers + payees, 16), style.plain(money(total)))
        for name, total in zip(payers + payees, totals, strict=True)
    ]
    is_long = max((len(unescape("".join(label))) for label in labels), default=0) > _LONGEST_LINE
    nodes = {
        "label": [("<br>" if is_long else " ").join(label) for label in labels],
        "color": [style.NEUTRAL if p is None else style.party_colour(p) for p in parties],
        "line": {"width": 0},
        "pad": 28 if is_long else 12,
        "thickness": 14,
        "hoverinfo": "none",
    }
    colours = [_NEUTRAL_LINK if p is None else style.party_colour(p, 0.3) for p in payer_parties]
    pairs = zip(sources, targets, strict=True)
    links = {
        "source": sources,
        "target": [len(payers) + target for target in targets],
        "value": pooled[sources, targets].tolist(),
        "color": [colours[source] for source in sources],
        **style.hover(f"{payers[i]} pays {payees[j]} {money(pooled[i, j])}" for i, j in pairs),
    }
    font = {"shadow": "none", "size": 12}
    diagram = {"type": "sankey", "node": nodes, "link": links, "textfont": font}
    lines = max(pooled.shape)
    return style.figure([diagram], style.height_for(lines, 330) + 16 * lines * is_long)


def _nodes(names: tuple[str, ...], totals: Floats) -> tuple[list[str], list[int | None], Floats]:
    """Return the nodes on one side of the diagram, pooling small parties if there are too many.

    The result holds the nodes' names, their parties' positions (None for the pool), and a matrix
    (nodes, parties) that is 1 where the party belongs to the node.
    """
    named = active = np.flatnonzero(totals > totals.sum() * 1e-12)
    if len(active) > style.MOST_NAMED:
        named = np.sort(active[np.argsort(-totals[active], kind="stable")[: style.MOST_NAMED - 1]])
    identity, rest = np.eye(len(names)), np.setdiff1d(active, named)
    shown = [names[party] for party in named.tolist()]
    if not len(rest):
        return shown, [*named.tolist()], identity[named]
    members = np.vstack([identity[named], identity[rest].sum(axis=0)])
    return [*shown, f"{len(rest)} others"], [*named.tolist(), None], members


def reward_flow_chart(settlement: Settlement) -> Figure:
    """Return one bar per buyer, divided according to whose contribution it bought."""
    rows = settlement.allocation.reward_flow * settlement.contributions.cases
    buyers = np.flatnonzero(settlement.payments > 0).tolist()
    names = [settlement.parties[buyer] for buyer in buyers]
    bars = [
        style.bars(
            rows[buyers, seller].round(3),
            name=style.label(name, settlement.parties, 16),
            marker={
                "color": style.party_colour(seller),
                "pattern": {"shape": ["/" if buyer == seller else "" for buyer in buyers]},
            },
            **style.hover(names, f" bought %{{x:,.1f}} rows' worth from {style.wrapped(name)}"),
        )
        for seller, name in enumerate(settlement.parties)
    ]
    return style.figure(
        bars,
        style.height_for(len(buyers), 330),
        barmode="stack",
        showlegend=len(bars) <= style.MOST_NAMED,
        xaxis={"title": "Rows bought", "tickformat": ",~r"},
        yaxis=style.name_axis(names, vertical=True, width=16),
        legend=style.LEGEND | {"traceorder": "normal"},
    )
