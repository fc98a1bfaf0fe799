"""What the board shows of each party's gain and surplus, as tables that the browser reads off."""

from typing import Any

import numpy as np

from bbshare_core.deal.gain_curve import gain_curve
from bbshare_core.deal.goals import payment_for_rows
from bbshare_core.deal.settlement import Settlement
from bbshare_core.jobs.deal_gains import DealGains
from bbshare_core.retraining.curves import PartyCurve
from bbshare_core.ui.gains import how_to_measure


def worth_tables(gains: DealGains, settlement: Settlement) -> dict[str, Any] | None:
    """Return each party's gain and its surplus before net payoff at the curve's corners."""
    if not (curves := gains.curves):
        return None
    stakes, terms, tables = gains.stakes, settlement.terms, []
    measured = {curve.party: curve for curve in gains.in_use.parties} if gains.in_use else {}
    unscored = gains.in_use.unscored if gains.in_use else []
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
            "enoughText": f"From all its rows, free or bought. More than {enough:,} hardly help.",
            "unmeasured": name in unscored,
            "lowerEnds": _lower_ends(measured[name]) if name in measured else None,
        }
        tables.append(table)
    return {"parties": tables, "hasSurplus": bool(stakes), "outdated": bool(gains.outdated)}


def _lower_ends(curve: PartyCurve) -> dict[str, list[float]]:
    """Return the lower end of the gain's interval at each measured number of rows."""
    points = curve.from_zero
    return {"rows": [p.rows for p in points], "gains": [p.gain.low for p in points]}


def legend(gains: DealGains) -> str:
    """Return what the reader needs in order to read the gains and the last column."""
    last = (
        "Surplus is a party's gain at its point value, plus its net payoff, less its cost and its "
        "part of the fee."
        if gains.stakes
        else "Utility values rows at the price, whatever they do for a party's model."
    )
    if not gains.curves:
        return f"{last} To see what they do, {how_to_measure(gains.deal)}."
    doubt = ""
    if gains.in_use:
        doubt = (
            " They are read off a rising curve that lies on or above the measurements, and one "
            "with “?” is within its uncertainty."
        )
    return f"{gains.source}{doubt} The mark ▼ is where more rows stop helping. {last}"
