"""The terms of a deal: everything that the parties agree on besides their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal, get_args

from bbshare_core.arrays import MAX_SEED
from bbshare_core.deal.money import MAX_DIGITS, Money, check_currency, money_in
from bbshare_core.errors import InputError, check_choice, check_range, listing
from bbshare_core.valuation.contributions import checked_total
from bbshare_core.valuation.methods.choice import Method

Amount = float | Literal["max"]
Scheme = Literal["fair", "baseline"]

MIN_PRICE, MAX_PRICE = 1e-6, 10**13  # above the maximum, a float cannot hold every cent


@dataclass(frozen=True)
class TermFields:
    """The fields that `Terms` and `Choices` share. A new term is a new field here."""

    method: Method | None = None  # None stands for the default method
    price: float = 1.0  # of the whole ensemble
    currency: str | None = None  # an ISO 4217 code
    payments: Mapping[str, Amount] = field(default_factory=dict)
    budgets: Mapping[str, Amount] = field(default_factory=dict)
    reinvest: bool = False
    scheme: Scheme = "fair"
    seed: int = 0  # decides which cases are in each reward
    free: float = 1.0  # the free part: the fraction of the rows that the top party gets for nothing
    host_fee: float = 0.0  # borne by the parties equally, outside the flow between them
    digits: int | None = None  # of the currency's minor unit; None stands for those of ISO 4217
    shares: Mapping[str, float] = field(default_factory=dict)  # agreed; if empty, the measured ones

    def __post_init__(self) -> None:
        check_range("price", self.price, MIN_PRICE, MAX_PRICE)
        if self.currency is not None:
            check_currency(self.currency)
        check_choice("scheme", self.scheme, get_args(Scheme))
        check_range("seed", self.seed, 0, MAX_SEED)
        check_range("free part", self.free, 0, 1)
        check_range("host's fee", self.host_fee, 0, MAX_PRICE)
        check_range("currency's digits", self.digits, 0, MAX_DIGITS)
        # With copies as plain floats, terms are equal before and after they are stored.
        for name in ("price", "free", "host_fee"):
            object.__setattr__(self, name, float(getattr(self, name)))
        object.__setattr__(self, "payments", checked_amounts("payment", self.payments))
        object.__setattr__(self, "budgets", checked_amounts("budget", self.budgets))
        if self.shares:
            checked_total(self.shares)
        object.__setattr__(self, "shares", {name: float(x) for name, x in self.shares.items()})

    @property
    def derives_payments(self) -> bool:
        """Whether parties reinvest, so that payments follow from budgets."""
        return self.reinvest or self.scheme == "baseline"

    @property
    def money(self) -> Money:
        """The function that writes an amount in this deal's currency."""
        return money_in(self.currency, self.price, self.digits)


@dataclass(frozen=True)
class Terms(TermFields):
    """The terms under which a deal is settled.

    Payments and budgets are keyed by party name, in the units of `price`. A payment of "max" is
    the most that the party can pay, and a budget of "max" has no limit. A party with a budget and
    no payment pays as much as its budget allows. With `reinvest`, and under the baseline scheme,
    budgets limit net spending and all payments follow from them.

    `free` scales every party's free rows, and must be 1 while parties reinvest. `host_fee` is
    split equally among the parties, and changes no flow, net payoff, budget or check.

    `shares` are agreed shares for every party, by name, and are scaled to sum to 1. They replace
    the measured ones, while `method` still makes the rows.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.payments and self.derives_payments:
            raise InputError(
                f"payment of {listing(self.payments)}",
                "when parties reinvest, as they always do under the baseline, payments follow "
                "from budgets and cannot be chosen.",
                "Give a budget instead.",
            )
        if self.free < 1 and self.derives_payments:
            raise InputError(
                "free part",
                f"it is {self.free:g}, but reinvesting and the baseline need all of the free rows.",
                "Leave it at 1, or let the parties choose their payments.",
            )


def checked_amounts(what: str, amounts: Mapping[str, Amount]) -> dict[str, Amount]:
    """Return a copy of `amounts`, refusing any that is neither "max" nor a number of 0 or more."""
    for name, amount in amounts.items():
        if amount != "max" and (isinstance(amount, str) or not (isfinite(amount) and amount >= 0)):
            raise InputError(f"{what} of '{name}'", f"it is {amount}.", "Give 0 or more, or 'max'.")
    return {name: "max" if amount == "max" else float(amount) for name, amount in amounts.items()}
