"""Amounts as people read them: in a currency, or in plain units of the price."""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import floor, log10
from typing import SupportsFloat

from babel.core import get_global
from babel.numbers import (
    get_currency_precision,
    get_currency_symbol,
    get_territory_currencies,
    is_currency,
)

from bbshare_core.errors import InputError


@dataclass(frozen=True)
class Money:
    """Call it with an amount to get text: `$1,234.50`, `−¥300`, `0.7023`."""

    symbol: str  # empty without a currency
    decimals: int  # of the minor unit: 2 for the dollar, 0 for the yen

    def __call__(self, amount: SupportsFloat, *, signed: bool = False) -> str:
        rounded = round(float(amount), self.decimals)
        sign = "−" if rounded < 0 else "+" if signed and rounded > 0 else ""
        return f"{sign}{self.symbol}{abs(rounded):,.{self.decimals}f}"


def check_currency(currency: str) -> None:
    if not is_currency(currency):
        raise InputError(
            "currency",
            f"'{currency}' is not a currency code.",
            "Give its three capital letters from ISO 4217, such as USD, EUR or JPY.",
        )


@lru_cache(maxsize=64)
def money_in(currency: str | None, price: float) -> Money:
    """Without a currency, the minor unit is at most a ten-thousandth of the price."""
    if currency is None:
        return Money("", max(2, 4 - floor(log10(price))))
    symbol = get_currency_symbol(currency, "en_US")
    spacer = "\N{NO-BREAK SPACE}" if symbol[-1].isalpha() else ""
    return Money(symbol + spacer, get_currency_precision(currency))


@cache
def currencies() -> tuple[str, ...]:
    """The codes of the currencies in use today."""
    territories = get_global("territory_currencies")
    return tuple(sorted({code for land in territories for code in get_territory_currencies(land)}))
