"""Everything that the board draws, as plain data.

Between answers the browser moves each number along its slope for the slider being dragged. Slopes
are measured here by settling twice, so no formula of the mechanism is in JavaScript.
"""

from math import floor, log10
from typing import Any

from bbshare_core.arrays import Floats
from bbshare_core.charts.names import short_names, shortened
from bbshare_core.charts.style import party_colour
from bbshare_core.deal.goals import exchange_rate
from bbshare_core.deal.pairs import BY_GAPS, closest_pair, shown_checks, uneven_ratios
from bbshare_core.deal.settlement import Settlement
from bbshare_core.reports.summary import outcome
from bbshare_core.ui.board.sliders import Sliders

_SLOPE_STEP = 0.01  # of the slider's range
_ROW_DECIMALS = 2
_NAME_WIDTH = 14  # about the letters that a row has room for


def picture(sliders: Sliders, held: str | None, *, netted: bool) -> dict[str, Any]:
    """Return the board's numbers and texts, with their slopes for the slider of party `held`."""
    settlement = sliders.settlement
    terms, money = settlement.terms, settlement.terms.money
    position = settlement.parties.index(held) if held in settlement.parties else None
    fullest = sliders.fullest()
    return {
        "sentence": outcome(settlement),
        "agreed": settlement.is_agreed,
        "reinvesting": terms.derives_payments,
        "money": {"symbol": money.symbol, "decimals": money.decimals},
        "step": max(10.0**-money.decimals, 10.0 ** floor(log10(terms.price / 2_000))),
        "cases": settlement.contributions.cases,
        "parties": _parties(sliders),
        "amounts": _rounded(sliders.amounts, money.decimals),
        "values": _values(settlement, netted),
        "held": position,
        "slopes": None if position is None else _slopes(sliders, position, netted),
        # These scales stay fixed during a drag.
        "mostFlow": float(fullest.flow.max()),
        "mostRewardFlow": float(_numbers(fullest, netted=False)["rewardFlow"].max()),
        "mostPayoff": float(max(fullest.payments.max(), fullest.flow.sum(axis=0).max())),
        "checks": _checks(settlement),
        "pair": _pair(settlement),
    }


def _values(settlement: Settlement, netted: bool) -> dict[str, list[float]]:
    """Return the numbers to draw. The two heatmaps' are rounded, to keep an answer short."""
    numbers, decimals = _numbers(settlement, netted), settlement.terms.money.decimals
    return {
        "flow": _rounded(numbers["flow"], decimals),
        "rewardFlow": _rounded(numbers["rewardFlow"], _ROW_DECIMALS),
        "rows": settlement.reward_rows.tolist(),
        "exactRows": numbers["exactRows"].tolist(),
        "payoff": _rounded(numbers["payoff"], decimals),
        "utility": _rounded(numbers["utility"], decimals),
        "exactUtility": numbers["exactUtility"].tolist(),
    }


def _numbers(settlement: Settlement, netted: bool) -> dict[str, Floats]:
    return {
        "flow": (settlement.netted_flow if netted else settlement.flow).ravel(),
        "rewardFlow": settlement.allocation.reward_flow.ravel() * settlement.contributions.cases,
        "rows": settlement.rewards * settlement.contributions.cases,
        "exactRows": settlement.rewards * settlement.contributions.cases,  # gains are read at these
        "payoff": settlement.net_payoffs,
        "utility": settlement.utilities,
        "exactUtility": settlement.utilities,  # two parties are compared by these
    }


def _slopes(sliders: Sliders, held: int, netted: bool) -> dict[str, list[float]] | None:
    amount, cap = float(sliders.amounts[held]), float(sliders.caps[held])
    nearby = amount + _SLOPE_STEP * (cap if amount < cap / 2 else -cap)
    other = sliders.after(sliders.moved({sliders.settlement.parties[held]: nearby}))
    step = other.amounts[held] - amount
    if not step:
        return None
    here, there = _numbers(sliders.settlement, netted), _numbers(other.settlement, netted)
    return {
        key: [float(f"{x:.6g}") if x else 0 for x in ((there[key] - here[key]) / step).tolist()]
        for key in here
    }


def _rounded(values: Floats, decimals: int) -> list[float]:
    return [round(value, decimals) if value else 0 for value in values.tolist()]


def _parties(sliders: Sliders) -> list[dict[str, Any]]:
    settlement = sliders.settlement
    free_rows, decimals = settlement.free_rows.tolist(), settlement.terms.money.decimals
    short = short_names(settlement.parties, _NAME_WIDTH)
    return [
        {
            "name": name,
            # The browser shortens a name to fit, unless it would then read like another.
            "label": name if short[name] == shortened(name, _NAME_WIDTH) else short[name],
            "colour": party_colour(party),
            "share": f"{settlement.shares[party]:.1%}",
            "cap": round(float(sliders.caps[party]), decimals),
            "freeRows": free_rows[party],
            "note": _note(sliders, party),
        }
        for party, name in enumerate(settlement.parties)
    ]


def _note(sliders: Sliders, party: int) -> str:
    """Return the line under a party's slider."""
    settlement, choices = sliders.settlement, sliders.deal.chosen
    money, cap, reinvesting = choices.money, sliders.caps[party], choices.derives_payments
    chosen = (choices.own_money if reinvesting else choices.payments).get(
        settlement.parties[party], 0
    )
    if chosen != "max" and chosen > cap and money(chosen) != money(cap):
        return f"Chose {money(chosen)}, capped at {money(cap)}"
    has_budget = cap == sliders.budgets[party]
    if not has_budget and not round(cap, money.decimals):
        return "Already has every row"
    limit = f"Budget {money.at_most(cap)}" if has_budget else f"Max {money(cap)}"
    if reinvesting:
        return f"{limit}; pays {money(settlement.payments[party])} with its income"
    return "; ".join(filter(None, [limit, exchange_rate(settlement, party)]))


def _pair(settlement: Settlement) -> dict[str, Any]:
    """Return what the board needs to compare two parties, and the end of its sentence."""
    others = ", like every pair." if len(settlement.parties) > 2 else "."
    if uneven := uneven_ratios(settlement):
        low, high = (settlement.terms.money(ratio / 100) for ratio in uneven)
        others = f"; pairs range from {low} to {high}."
    points = (100 * settlement.shares).tolist()
    return {"closest": closest_pair(settlement), "points": points, "others": others}


def _checks(settlement: Settlement) -> list[dict[str, str]]:
    terms, checks = settlement.terms, []
    for text, check in shown_checks(settlement):
        title, meaning, exemption = text
        everyone = len(check.parties) == len(settlement.parties)
        detail = exemption
        if text is BY_GAPS:
            detail = (
                "No two shares are equal, so this compares all pairs: a point of share must bring "
                "the same utility in each."
            )
        elif check.status != "n/a":
            detail = (
                f"Largest deviation: {terms.money(check.deviation * terms.price)}. "
                f"Concerns {'every party' if everyone else ', '.join(check.parties)}."
            )
        checks.append(
            {
                "title": title,
                "meaning": check.reason or meaning,
                "status": check.status,
                "detail": detail,
            }
        )
    return checks
