"""Everything that the board draws, as plain data.

Between answers the browser moves each number along the slope sent for the slider in hand. Slopes
are measured here by settling twice, so no formula of the mechanism is in JavaScript.
"""

from math import floor, log10
from typing import Any

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import party_colour
from bbshare_core.deal.checks import CHECKS
from bbshare_core.deal.goals import exchange_rate
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.reports.summary import outcome
from bbshare_core.ui.board.moves import everybody_pays, moved, slider_amounts, slider_caps

_SLOPE_STEP = 0.01  # of the slider's range


def picture(settlement: Settlement, held: int | None, *, netted: bool) -> dict[str, Any]:
    terms, money = settlement.terms, settlement.terms.money
    numbers = _numbers(settlement, netted) | {"rows": settlement.reward_rows.astype(np.float64)}
    fullest = settle(settlement.contributions, everybody_pays(settlement))
    return {
        "sentence": outcome(settlement),
        "reinvesting": terms.derives_payments,
        "money": {"symbol": money.symbol, "decimals": money.decimals},
        "step": max(10.0**-money.decimals, 10.0 ** floor(log10(terms.price / 2_000))),
        "cases": settlement.contributions.cases,
        "parties": _parties(settlement),
        "amounts": _rounded(slider_amounts(settlement), money.decimals),
        "values": {key: _rounded(values, money.decimals) for key, values in numbers.items()},
        "held": held,
        "slopes": None if held is None else _slopes(settlement, held, netted),
        # Scales that stay put during a drag.
        "mostFlow": float(fullest.flow.max()),
        "mostPayoff": float(max(fullest.payments.max(), fullest.flow.sum(axis=0).max())),
        "checks": _checks(settlement),
    }


def _numbers(settlement: Settlement, netted: bool) -> dict[str, Floats]:
    return {
        "flow": (settlement.netted_flow if netted else settlement.flow).ravel(),
        "rows": settlement.rewards * settlement.contributions.cases,
        "payoff": settlement.net_payoffs,
        "utility": settlement.utilities,
    }


def _slopes(settlement: Settlement, held: int, netted: bool) -> dict[str, list[float]] | None:
    amount, cap = float(slider_amounts(settlement)[held]), float(slider_caps(settlement)[held])
    nearby = amount + _SLOPE_STEP * (cap if amount < cap / 2 else -cap)
    other = settle(settlement.contributions, moved(settlement, {held: nearby}))
    step = slider_amounts(other)[held] - amount
    if not step:
        return None
    here, there = _numbers(settlement, netted), _numbers(other, netted)
    return {
        key: [float(f"{slope:.6g}") if slope else 0 for slope in (there[key] - here[key]) / step]
        for key in here
    }


def _rounded(values: Floats, decimals: int) -> list[float]:
    return [round(value, decimals) if value else 0 for value in values.tolist()]


def _parties(settlement: Settlement) -> list[dict[str, Any]]:
    money, free_rows = settlement.terms.money, settlement.free_rows.tolist()
    caps, limits, budgets = slider_caps(settlement), settlement.limits, settlement.budgets
    parties = []
    for party, name in enumerate(settlement.parties):
        cap = round(float(caps[party]), money.decimals)
        if limits[party] == "maximum" and not cap:
            note = "Already has every row"
        elif settlement.terms.derives_payments:
            note = f"Pays {money(settlement.payments[party])} with what it receives"
        else:
            limit = "Budget" if caps[party] == budgets[party] else "Max"
            note = "; ".join(
                filter(None, [f"{limit} {money(cap)}", exchange_rate(settlement, party)])
            )
        parties.append(
            {
                "name": name,
                "colour": party_colour(party),
                "share": f"{settlement.shares[party]:.1%}",
                "cap": cap,
                "freeRows": free_rows[party],
                "note": note,
            }
        )
    return parties


def _checks(settlement: Settlement) -> list[dict[str, str]]:
    terms, checks = settlement.terms, []
    for key, check in settlement.checks.items():
        title, meaning, exemption = CHECKS[key]
        everyone = len(check.parties) == len(settlement.parties)
        detail = exemption
        if check.status != "n/a":
            detail = (
                f"Largest deviation: {terms.money(check.deviation * terms.price)}. "
                f"Concerns {'every party' if everyone else ', '.join(check.parties)}."
            )
        checks.append(
            {"title": title, "meaning": meaning, "status": check.status, "detail": detail}
        )
    return checks
