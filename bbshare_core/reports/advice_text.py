"""Advice on terms, in words and as tables. It reveals private values, so no document holds it."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from bbshare_core.deal.advice import Advice, to_digits
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import GainCurve
from bbshare_core.deal.money import Money, money_in
from bbshare_core.deal.surplus import BestPlay, Market
from bbshare_core.errors import listing
from bbshare_core.retraining.intervals import ceiling

CLAIMS = (
    "Point values and costs are claims. A party can get better terms by misstating its own, so "
    "take this as a starting point for talks."
)
_MOST_NAMED = 4
_RANGE_DIGITS = 3


def money_of(advice: Advice) -> Money:
    """Return the formatter for amounts under the advised terms."""
    return _money_at(advice, advice.price)


def _money_at(advice: Advice, price: float) -> Money:
    terms = advice.market.settlement.terms
    return money_in(terms.currency, price, terms.digits)


def price_text(advice: Advice, price: float) -> str:
    """Return a price, without decimals if it has none."""
    money = _money_at(advice, price)
    return (money if price % 1 else replace(money, decimals=0))(price)


def free_text(free: float) -> str:
    """Return a free part as it reads after "with"."""
    return f"a free part of {100 * free:g}%" if free else "no free rows"


def input_notes(
    deal: Deal, curves: Mapping[str, GainCurve], point_values: Mapping[str, float]
) -> list[str]:
    """Return sentences on the gains and point values that are missing or cannot be right."""
    notes, most = [], 100 * ceiling(deal.measure)
    for what, given in (("gain", curves), ("point value", point_values)):
        if missing := [name for name in deal.source.parties if name not in given]:
            notes.append(f"No {what} is given for {listing(missing)}, so it counts as 0.")
    if too_large := [name for name, curve in curves.items() if curve.points[-1] > most]:
        notes.append(
            f"The gain of {listing(too_large)} is above {most:g} points, which a score from 0 to 1 "
            "cannot gain. A point is 0.01 of the score."
        )
    return notes


def verdict(advice: Advice, *, on_floor: bool = False) -> str:
    """Say at which prices everyone gains and what is suggested, or who cannot be made whole.

    Gains that are only a floor (`on_floor`) cannot show that no terms suit everyone.
    """
    price, free = price_text(advice, advice.price), free_text(advice.free)
    if not advice.suits_everyone:
        best = f"at {price} with {free}, {_shortfalls(advice)}."
        if on_floor:
            return (
                "It is too early to say whether any terms suit everyone: the gains are only a "
                f"floor. On that floor, at best, {best}"
            )
        return f"No terms suit everyone. At best, {best}"
    ranges = advice.price_ranges()
    low, high = next(ends for ends in ranges if ends[0] <= advice.price <= ends[1])
    low = low and min(-to_digits(-low, _RANGE_DIGITS), advice.price)
    high = high if high == inf else max(to_digits(high, _RANGE_DIGITS), advice.price)
    span = "any price"
    if low and high < inf:
        span = f"prices from {price_text(advice, low)} to {price_text(advice, high)}"
    elif low or high < inf:
        span += f" {'from' if low else 'up to'} {price_text(advice, low or high)}"
    others = " Some other prices suit everyone too." if len(ranges) > 1 else ""
    return f"Everyone gains at {span}, with {free}; we suggest {price}.{others}"


def what_changes_hands(advice: Advice) -> str:
    """Put the advised price in proportion, since the parties may buy only a few of the rows."""
    money, play, cases = money_of(advice), advice.play, advice.market.settlement.contributions.cases
    start = f"The price is that of all {cases:,} rows."
    if not play.payments.any():
        return f"{start} No party would buy any."
    ends = dict.fromkeys(f"{end(play.rows):,.0f}" for end in (min, max))
    return (
        f"{start} The parties would pay each other {money(play.payments.sum())} in all, and end up "
        f"with {' to '.join(ends)} rows each."
    )


def _shortfalls(advice: Advice) -> str:
    names, surpluses, money = (
        advice.market.settlement.parties,
        advice.play.surpluses,
        money_of(advice),
    )
    short = [
        party
        for party in np.argsort(surpluses).tolist()
        if surpluses[party] <= max(surpluses.min(), 0)
    ]
    parts = [
        f"{names[party]} gains nothing"
        if money(surpluses[party]) == money(0)
        else f"{names[party]} is {money(-surpluses[party])} short"
        for party in short[:_MOST_NAMED]
    ]
    if len(short) > _MOST_NAMED:
        parts.append(f"{len(short) - _MOST_NAMED} more fall short")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def present_verdict(market: Market, *, on_floor: bool = False) -> str:
    """Say who gains under the stated terms, if all pay their best. See `verdict` for `on_floor`."""
    terms, play = market.settlement.terms, market.stated_play
    start = f"At the present price of {terms.money(terms.price)}, with {free_text(terms.free)},"
    pairs = zip(market.settlement.parties, play.surpluses.tolist(), strict=True)
    if losers := [name for name, surplus in pairs if round(surplus, terms.money.decimals) <= 0]:
        return f"{start} {listing(losers)} {'might' if on_floor else 'would'} not gain."
    return f"{start} everyone gains."


def play_columns(market: Market, play: BestPlay, money: Money) -> dict[str, list[str]]:
    """Return each party's best payment and what it brings, as text by column title."""
    gains = [curve.at(rows) for curve, rows in zip(market.stakes.curves, play.rows, strict=True)]
    return {
        "Party": list(market.settlement.parties),
        "Best payment": [money(amount) for amount in play.payments],
        "Rows": [f"{rows:,.0f}" for rows in play.rows],
        "Gain, points": [Money("", 1)(gain, signed=True) for gain in gains],
        "Net payoff": [money(amount, signed=True) for amount in play.net_payoffs],
        "Surplus": [money(amount, signed=True) for amount in play.surpluses],
    }


def advice_json(advice: Advice) -> dict[str, Any]:
    """Return the advice as JSON values. The keys are stable, and are listed in docs/advice.md."""
    market = advice.market

    def terms(price: float, free: float, play: BestPlay) -> dict[str, Any]:
        rows = zip(market.settlement.parties, play.payments, play.surpluses, strict=True)
        parties = [{"name": n, "best_payment": float(p), "surplus": float(s)} for n, p, s in rows]
        return {"price": price, "free": free, "parties": parties}

    stated, found = market.settlement.terms, terms(advice.price, advice.free, advice.play)
    return terms(stated.price, stated.free, market.stated_play) | {
        "suggested": found if advice.suits_everyone else None,
        "closest": None if advice.suits_everyone else found,
    }
