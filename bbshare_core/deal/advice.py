"""The search for a price and a free part at which every party gains.

The suggestion maximises the product of the surpluses (Nash's bargaining solution). A best payment
drops at certain prices, and the others' income with it, so the optimum is often exactly at one of
them. Those prices are searched beside a grid, which is then refined around its best point.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.allocation import max_payments
from bbshare_core.deal.money import money_in
from bbshare_core.deal.surplus import BestPlay, Market
from bbshare_core.deal.terms import MAX_PRICE, MIN_PRICE, Amount

FREE_PARTS = np.arange(100, -1, -1) / 100  # of equally good terms, the first is taken
_GRID_PRICES = 240
_REFINED_PRICES = 41
_PRICE_DIGITS = 5
_AS_GOOD = 1e-7  # a rounder price is taken if it loses at most this part of the mean surplus


@dataclass(frozen=True, eq=False)
class Advice:
    """The suggested terms or, if none suit everyone, those with the least largest shortfall."""

    market: Market
    price: float
    free: float
    play: BestPlay

    @property
    def suits_everyone(self) -> bool:
        """Whether every party's surplus is above 0."""
        return bool(suit_everyone(self.market, self.play))

    @property
    def payments(self) -> dict[str, Amount]:
        """Each party's best payment in whole minor units, or "max" if it is all that it can pay."""
        settlement = self.market.settlement
        decimals = money_in(settlement.terms.currency, self.price, settlement.terms.digits).decimals
        limits = np.minimum(
            max_payments(settlement.shares, self.free) * self.price, settlement.budgets
        )
        amounts = zip(self.play.payments.tolist(), limits.tolist(), strict=True)
        return {
            name: "max"
            if paid and round(paid, decimals) >= round(limit, decimals)
            else round(paid, decimals)
            for name, (paid, limit) in zip(settlement.parties, amounts, strict=True)
        }

    def price_ranges(self) -> list[tuple[float, float]]:
        """Return the ranges of prices that suit everyone at this free part, rounded inwards.

        A range may start at 0 or end at infinity.
        """
        prices = np.unique([*_candidate_prices(self.market), self.price])
        fine = suit_everyone(self.market, self.market.best_play(prices, self.free))
        steps = np.diff(fine, prepend=False, append=False)
        ranges = []
        for first, after in np.flatnonzero(steps).reshape(-1, 2):
            low = self._edge(prices[first], prices[first - 1]) if first else 0.0
            high = self._edge(prices[after - 1], prices[after]) if after < len(prices) else np.inf
            ranges.append((low, high))
        return ranges

    def _edge(self, inside: float, outside: float) -> float:
        """Return the last price that suits everyone on the way from `inside` to `outside`."""
        prices = _rounded_down(self.market, np.linspace(inside, outside, 1_001))
        fine = suit_everyone(self.market, self.market.best_play(prices, self.free))
        return float(prices[max(int(fine.argmin()) - 1, 0)])


def suit_everyone(market: Market, play: BestPlay) -> np.ndarray:
    """Return where every surplus is above 0 by more than a rounding error: (...)."""
    stakes = market.stakes
    largest = max(v * c.points[-1] for v, c in zip(stakes.point_values, stakes.curves, strict=True))
    return np.asarray(play.surpluses.min(axis=-1) > 1e-12 * largest)


def advise(market: Market) -> Advice:
    """Return the best terms. Ties go to the most free rows, and then to today's price."""
    prices = _candidate_prices(market)
    price, free = _best_of(market, prices, FREE_PARTS)
    for _ in range(3):
        nearest = int(np.searchsorted(prices, price))
        ends = prices[max(nearest - 1, 0)], prices[min(nearest + 1, len(prices) - 1)]
        prices = np.unique([price, *_rounded_down(market, np.linspace(*ends, _REFINED_PRICES))])
        price, free = _best_of(market, prices, FREE_PARTS)
    advice = Advice(market, price, free, market.best_play(price, free))
    if not advice.suits_everyone or price == market.settlement.terms.price:
        return advice
    rounder = np.array([*_rounder_prices(price), price])
    merits = _merits(market, market.best_play(rounder, free))
    price = float(rounder[np.argmax(merits >= merits[-1] * (1 - _AS_GOOD))])
    return Advice(market, price, free, market.best_play(price, free))


def _best_of(market: Market, prices: Floats, frees: Floats) -> tuple[float, float]:
    prices = prices[np.argsort(np.abs(np.log(prices / market.settlement.terms.price)))]
    merits = np.array([_merits(market, market.best_play(prices, free)) for free in frees])
    row, column = np.argwhere(merits >= merits.max() - 1e-12 * abs(merits.max()))[0]
    return float(prices[column]), float(frees[row])


def _merits(market: Market, play: BestPlay) -> Floats:
    """Return the geometric mean of the surpluses where all gain, and elsewhere the least one."""
    mean = np.exp(np.log(np.maximum(play.surpluses, 1e-300)).mean(axis=-1))
    least = np.minimum(play.surpluses.min(axis=-1), 0)
    return np.asarray(np.where(suit_everyone(market, play), mean, least))


def _candidate_prices(market: Market) -> Floats:
    """Return today's price, each at which a best payment drops, and a grid that spans them all."""
    present = market.settlement.terms.price
    parties = range(len(market.stakes.curves))
    drops = np.concatenate([market.highest_prices(party) for party in parties])
    if not len(drops := drops[drops > 0]):
        return np.array([present])
    grid = np.geomspace(drops.min() / 1_000, 2 * drops.max(), _GRID_PRICES)
    token = grid[0] * np.logspace(-4, -1, 4)  # a party that only pays is best served near 0
    return np.unique([present, *_rounded_down(market, np.concatenate([drops, grid, token]))])


def _rounded_down(market: Market, prices: Floats) -> Floats:
    """Round down to whole units, or to five digits if that is finer and the currency allows it."""
    terms, rounded = market.settlement.terms, []
    most = terms.money.decimals if terms.currency else -round(log10(MIN_PRICE))
    for price in np.clip(prices, 10.0**-most, MAX_PRICE).tolist():
        decimals = min(max(_PRICE_DIGITS - 1 - floor(log10(price)), 0), most)
        rounded.append(floor(price * 10**decimals * (1 + 1e-13)) / 10**decimals)
    return np.minimum(rounded, float(MAX_PRICE))


def _rounder_prices(price: float) -> Iterator[float]:
    """Yield the price rounded to the nearest and then down, to one digit, to two, and so on."""
    for digits in range(1, _PRICE_DIGITS):
        yield min(float(f"{price:.{digits}g}"), float(MAX_PRICE))
        yield to_digits(price, digits)


def to_digits(price: float, digits: int) -> float:
    """Round towards minus infinity, to so many significant digits. `price` must not be 0."""
    shift = digits - 1 - floor(log10(abs(price)))
    return round(floor(price * 10.0**shift + 1e-9) / 10.0**shift, max(shift, 0))
