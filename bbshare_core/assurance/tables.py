"""Audit results and intervals as text, shared by the pages and the command line."""

from collections.abc import Callable

import numpy as np

from bbshare_core.assurance.audit import Absence, Audit
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.intervals import Intervals
from bbshare_core.assurance.newcomers import NEWCOMERS
from bbshare_core.deal.money import Money
from bbshare_core.deal.settlement import Settlement

Columns = dict[str, list[str]]

TRICK_TITLES = tuple(trick.replace("_", " ").capitalize() for trick in TRICKS)
NEWCOMER_TITLES = tuple(kind.capitalize() for kind in NEWCOMERS)
percent = "{:.1%}".format


def points(fraction: float) -> str:
    """Return a change in a share or an accuracy in percentage points: `+1.5`, `−0.3`, `0.0`."""
    return Money("", 1)(100 * fraction, signed=True)


def points_with_margin(fraction: float, margin: float) -> str:
    """Return a change in percentage points with its margin: `+1.5 ± 0.4`."""
    return f"{points(fraction)} ± {100 * margin:.1f}"


def gain_text(share: float, amount: float, money: Money) -> str:
    """Return a gain as points of share, with the money in brackets."""
    return f"{points(share)} ({money(amount, signed=True)})"


def gain_texts(audit: Audit, method: str) -> list[list[str]]:
    """Return the text of each gain, by tested party and by trick."""
    gains, money = audit.gains[method], audit.honest.terms.money
    return [
        [gain_text(share, amount, money) for share, amount in zip(*row, strict=True)]
        for row in zip(gains.shares, gains.money, strict=True)
    ]


def newcomer_texts(audit: Audit) -> list[list[str]]:
    """Return the share of each party with no model, with money in brackets, by method and kind."""
    money = audit.honest.terms.money
    return [
        [f"{percent(each.share)} ({money(each.money)})" for each in kinds.values()]
        for kinds in audit.newcomers.values()
    ]


def interval_columns(settlement: Settlement, spread: Intervals) -> Columns:
    """Return each party's 95% intervals, leaving out the net payoffs if they are all 0."""
    share = "Measured share" if settlement.is_agreed else "Share"
    columns = {
        "Party": list(settlement.parties),
        share: _pairs(spread.shares, percent, " to "),
        "Chance of being top": [chance_text(chance) for chance in spread.top_chance],
        "Reward": _pairs(spread.rewards, percent, " to "),
    }
    if spread.net_payoffs.any():
        columns["Net payoff"] = _pairs(spread.net_payoffs, settlement.terms.money, " to ")
    return columns


def chance_text(chance: float) -> str:
    """Return a probability estimated from random draws, which can never show certainty."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def absence_columns(audit: Audit) -> Columns:
    """Return a row for each party, describing the deal without it."""
    columns = {"Without": [absence.party for absence in audit.absences]}
    if before := audit.quality:
        after = [absence.quality or before for absence in audit.absences]
        changes = [audit.measure.sign * (quality.score - before.score) for quality in after]
        columns[f"Ensemble {audit.measure.noun}"] = [quality.text for quality in after]
        columns["Gain, in points"] = [
            points_with_margin(change, absence.margin)
            for change, absence in zip(changes, audit.absences, strict=True)
        ]
    deals = [absence.settlement for absence in audit.absences]
    return columns | {
        "Top contributor": [deal.parties[deal.shares.argmax()] for deal in deals],
        "Its share": [f"{deal.shares.max():.1%}" for deal in deals],
        "All payments": [deal.terms.money(deal.payments.sum()) for deal in deals],
    }


def repriced_columns(audit: Audit, absence: Absence) -> Columns:
    """Return a row for each remaining party, with its figures before and after one party leaves."""
    before, after, money = audit.honest, absence.settlement, audit.honest.terms.money
    kept = [before.parties.index(name) for name in after.parties]

    def changes(old: np.ndarray, new: np.ndarray, text: Callable[[float], str]) -> list[str]:
        return _pairs(np.column_stack([old[kept], new]), text, " → ")

    return {
        "Party": list(after.parties),
        "Share": changes(before.shares, after.shares, percent),
        "Reward rows": changes(before.reward_rows, after.reward_rows, "{:,}".format),
        "Maximal payment": changes(before.max_payments, after.max_payments, money),
        "Net payoff": changes(before.net_payoffs, after.net_payoffs, money),
    }


def _pairs(pairs: np.ndarray, text: Callable[[float], str], joiner: str) -> list[str]:
    """Write each row of `pairs` (rows, 2) as two joined values, or as one if they read the same."""
    written = [(text(first), text(second)) for first, second in pairs]
    return [first if first == second else first + joiner + second for first, second in written]
