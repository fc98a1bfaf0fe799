"""Formatting amounts of money, in a currency or in plain units of the price."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import floor, log10
from typing import SupportsFloat

import numpy as np
from babel.core import get_global
from babel.numbers import (
    get_currency_precision,
    get_currency_symbol,
    get_territory_currencies,
    is_currency,
)
from iso4217 import raw_table

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError

MAX_DIGITS = 4  # the most that ISO 4217 gives a minor unit


@dataclass(frozen=True)
class Money:
    """A formatter. Call it with an amount to get text such as `$1,234.50`, `−¥300` or `0.7023`."""

    symbol: str  # empty without a currency
    decimals: int  # of the minor unit: 2 for the dollar, 0 for the yen

    def __call__(self, amount: SupportsFloat, *, signed: bool = False) -> str:
        rounded = round(float(amount), self.decimals)
        sign = "−" if rounded < 0 else "+" if signed and rounded > 0 else ""
        return f"{sign}{self.symbol}{abs(rounded):,.{self.decimals}f}"

    def finer(self, amount: float) -> "Money":
        """Return a formatter that gives a small `amount` to at least four digits."""
        return replace(self, decimals=max(self.decimals, 3 - floor(log10(amount or 1))))

    def whole_units(self, amounts: Floats | float) -> Floats:
        """Return how many whole minor units fit into each amount."""
        return np.asarray(np.floor(amounts * 10**self.decimals * (1 + 4e-16) + 1e-9))

    def at_most(self, limit: float) -> str:
        """Write an upper limit, rounded down so that the amount which is shown is allowed."""
        return self(self.whole_units(limit) / 10**self.decimals)


@cache
def check_currency(currency: str) -> None:
    """Raise an `InputError` unless `currency` is an ISO 4217 code."""
    if not is_currency(currency):
        fix = "Give a three-letter ISO 4217 code in capitals, such as USD, EUR or JPY."
        raise InputError("currency", f"'{currency}' is not a currency code.", fix)


def standard_digits(currency: str) -> int:
    """Return the digits of a currency's minor unit in ISO 4217.

    The standard has none for metals and withdrawn currencies, which take their customary ones.
    """
    listed = str(raw_table.get(currency, {}).get("CcyMnrUnts"))
    return int(listed) if listed.isdigit() else get_currency_precision(currency)


@lru_cache(maxsize=64)
def money_in(currency: str | None, price: float, digits: int | None = None) -> Money:
    """Return the formatter for a currency, with the standard's digits unless others are given.

    Without a currency, the minor unit is at most a ten-thousandth of the price.
    """
    if currency is None:
        return Money("", max(2, 4 - floor(log10(price))))
    symbol = get_currency_symbol(currency, "en_US")
    spacer = "\N{NO-BREAK SPACE}" if symbol[-1].isalpha() else ""
    return Money(symbol + spacer, standard_digits(currency) if digits is None else digits)


@cache
def currencies() -> tuple[str, ...]:
    """Return the codes of the currencies in use today."""
    territories = get_global("territory_currencies")
    return tuple(sorted({code for land in territories for code in get_territory_currencies(land)}))
