"""What the board shows of each party's gain and surplus, as tables that the browser reads off."""

from typing import Any

import numpy as np

from bbshare_core.deal.gain_curve import gain_curve
from bbshare_core.deal.goals import payment_for_rows
from bbshare_core.deal.settlement import Settlement
from bbshare_core.ui.gains import DealGains


def worth_tables(gains: DealGains, settlement: Settlement) -> dict[str, Any] | None:
    """Return each party's gain and its surplus before net payoff at the curve's corners."""
    if not (curves := gains.curves):
        return None
    stakes, terms, unclear, tables = gains.stakes, settlement.terms, gains.unclear, []
    for party, name in enumerate(settlement.parties):
        curve = curves.get(name) or gain_curve([])
        enough = min(curve.enough_rows, settlement.contributions.cases)
        everywhere = np.repeat(curve.rows[:, None], len(settlement.parties), axis=1)
        table = {
            "name": name,
            "rows": curve.rows.tolist(),
            "points": curve.points.tolist(),
            "worth": stakes.worth(everywhere, terms.host_fee)[:, party].tolist()
            if stakes
            else None,
            "enoughPayment": (
                None if terms.derives_payments else payment_for_rows(settlement, party, enough)
            ),
            "enoughText": f"More than {enough:,} rows hardly help.",
            "unclear": name in unclear,
        }
        tables.append(table)
    return {"parties": tables, "hasSurplus": bool(stakes), "outdated": bool(gains.outdated)}


def legend(gains: DealGains) -> str:
    """Return what the reader needs in order to read the gains and the last column."""
    last = (
        "Surplus is a party's gain at its point value, plus its net payoff, less its cost and its "
        "part of the fee."
        if gains.stakes
        else "Utility values rows at the price, whatever they do for a party's model."
    )
    if not gains.curves:
        return f"{last} To see what they do, retrain."
    marks = "The mark ▼ is where more rows stop helping"
    if gains.unclear:
        marks += ", and a gain with “?” is within its uncertainty"
    return f"{gains.source} {marks}. {last}"
