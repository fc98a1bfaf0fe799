"""The rewards and payments that follow from shares and terms. It is fast enough for a slider."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.deal.agreed_shares import ABOUT_MEASURED, normalising_note, shares_that_apply
from bbshare_core.deal.allocation import SLACK, Allocation, allocate, max_payments
from bbshare_core.deal.budgets import baseline, reinvest
from bbshare_core.deal.checks import Check, nudge, run_checks
from bbshare_core.deal.terms import Amount, Terms
from bbshare_core.errors import InputError, Remedy, check_known, listing
from bbshare_core.valuation.contributions import Contributions, Source, contributions_of

# What keeps a party from getting more rows.
Limit = Literal["budget", "maximum", "choice"]


@dataclass(frozen=True, eq=False)
class Settlement:
    """The outcome of a deal. Arrays follow `parties`, and money is in the units of the price."""

    contributions: Contributions
    terms: Terms
    allocation: Allocation  # as fractions of the price

    @property
    def parties(self) -> tuple[str, ...]:
        """The parties' names."""
        return self.contributions.parties

    @property
    def shares(self) -> Floats:
        """Each party's share as it applies, whether measured, agreed or typed. They sum to 1."""
        return self.allocation.shares

    @property
    def is_agreed(self) -> bool:
        """Whether agreed shares replace the measured ones."""
        return bool(self.terms.shares)

    @property
    def measured_shares(self) -> Floats | None:
        """The shares under the method, whether or not they apply. Typed shares have none."""
        return self.contributions.shares if self.contributions.ensemble else None

    @property
    def rewards(self) -> Floats:
        """The fraction of the ensemble's rows that each party gets."""
        return self.allocation.rewards

    @property
    def reward_rows(self) -> Ints:
        """How many rows each party gets."""
        return rows_of(self.rewards, self.contributions.cases)

    @property
    def free_rows(self) -> Ints:
        """The rows that each party gets without paying."""
        return rows_of(self.allocation.base_rewards, self.contributions.cases)

    @property
    def max_payments(self) -> Floats:
        """The payment with which each party would get every row."""
        return self.allocation.max_payments * self.terms.price

    @property
    def payments(self) -> Floats:
        """What each party pays."""
        return self.allocation.payments * self.terms.price

    @property
    def flow(self) -> Floats:
        """Who pays whom (parties, parties): the row pays the column."""
        return self.allocation.flow * self.terms.price

    @property
    def netted_flow(self) -> Floats:
        """The flow after each pair has set off what its two parties owe each other."""
        return np.maximum(self.flow - self.flow.T, 0.0)

    @property
    def net_payoffs(self) -> Floats:
        """What each party receives from the others, less what it pays."""
        return self.allocation.net_payoffs * self.terms.price

    @property
    def utilities(self) -> Floats:
        """The reward at the ensemble's price, plus the net payoff."""
        return self.allocation.utilities * self.terms.price

    @property
    def budgets(self) -> Floats:
        """Each party's budget, which is infinite if it has no limit."""
        return _budgets(self.parties, self.terms)

    @property
    def unspent(self) -> Floats:
        """What is left of each budget. Money received does not add to it."""
        spent = -self.net_payoffs if self.terms.derives_payments else self.payments
        return np.maximum(self.budgets - np.maximum(spent, 0), 0)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """What keeps each party from getting more rows."""
        at_most = self.allocation.payments >= self.allocation.max_payments - SLACK
        spent_all = self.unspent <= SLACK * self.terms.price
        return tuple(
            "maximum" if full else "budget" if spent else "choice"
            for full, spent in zip(at_most, spent_all, strict=True)
        )

    @cached_property
    def checks(self) -> dict[str, Check]:
        """The result of each fairness check, by key."""
        if (extra := nudge(self.allocation)) is None:
            raised = None
        elif self.terms.scheme == "baseline":
            raised = baseline(self.shares, self.budgets / self.terms.price + extra)
        else:
            raised = allocate(self.shares, self.allocation.payments + extra, self.terms.free)
        checks = run_checks(self.parties, self.allocation, raised)
        if self.terms.free < 1 and checks["weak_efficiency"].status == "fails":
            reason = f"It fails by choice: the free part is set to {100 * self.terms.free:g}%."
            checks["weak_efficiency"] = replace(checks["weak_efficiency"], reason=reason)
        return checks

    @property
    def nothing_to_buy(self) -> str | None:
        """A sentence on why nobody can pay, or None if somebody can."""
        if self.allocation.max_payments.max() > SLACK:
            return None
        ensemble = self.contributions.ensemble
        cause = "all shares are equal"
        if self.is_agreed:
            cause = "the agreed shares are equal"
        elif ensemble and ensemble.method.definition.gives_equal_shares:
            cause = f"'{ensemble.method.name}' gives every party the same share"
        return f"Nobody can pay: {cause}, so each already gets the whole ensemble for free."

    @property
    def cautions(self) -> tuple[str, ...]:
        """Warnings that the method does not suit these predictions."""
        about = f"{ABOUT_MEASURED} " if self.is_agreed else ""
        return tuple(about + caution for caution in self.contributions.cautions)

    @property
    def share_warnings(self) -> tuple[str, ...]:
        """The `warnings` that are about the inputs and the shares."""
        scaled = filter(None, [normalising_note(self.terms.shares)])
        return (*self.contributions.warnings, *self.cautions, *scaled)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Sentences about the inputs or the outcome that the user should read."""
        return self.share_warnings + tuple(filter(None, [self.nothing_to_buy]))


def settle(source: Source, terms: Terms | None = None) -> Settlement:
    """Work out rewards, payoffs and checks for predictions or typed shares under `terms`."""
    terms = terms or Terms()
    contributions = contributions_of(source, terms.method)
    parties, shares = contributions.parties, shares_that_apply(contributions, terms.shares)
    for what, amounts in (("payment", terms.payments), ("budget", terms.budgets)):
        if unknown := [name for name in amounts if name not in parties]:
            check_known(unknown, parties, f"{what} of {listing(unknown)}")
    if terms.derives_payments:
        scheme = baseline if terms.scheme == "baseline" else reinvest
        allocation = scheme(shares, _budgets(parties, terms) / terms.price)
    else:
        payments = _payments(parties, max_payments(shares, terms.free), terms)
        allocation = allocate(shares, payments, terms.free)
    return Settlement(contributions, terms, allocation)


def rows_of(rewards: Floats, cases: int) -> Ints:
    """Convert rewards to whole rows, rounding halves up even if floating point falls just short."""
    return np.floor(rewards * cases + 0.5 + 1e-9).astype(np.int64)


def _budgets(parties: tuple[str, ...], terms: Terms) -> Floats:
    return _in_order(parties, terms.budgets, missing=0.0 if terms.derives_payments else np.inf)


def _in_order(parties: tuple[str, ...], amounts: Mapping[str, Amount], missing: float) -> Floats:
    values = [amounts.get(name, missing) for name in parties]
    return np.array([np.inf if value == "max" else value for value in values], dtype=np.float64)


def _payments(parties: tuple[str, ...], caps: Floats, terms: Terms) -> Floats:
    """What each party pays, as a fraction of the price."""
    price, budgets = terms.price, _budgets(parties, terms) / terms.price
    spend_budgets: dict[str, Amount] = dict.fromkeys(terms.budgets, "max")
    chosen = _in_order(parties, {**spend_budgets, **terms.payments}, missing=0.0) / price
    for limits, what in ((caps, "maximal payment"), (budgets, "budget")):
        for i in np.flatnonzero(np.isfinite(chosen) & (chosen > limits + SLACK)):
            raise InputError(
                f"payment of '{parties[i]}'",
                f"{chosen[i] * price:,.12g} is above its {what} of "
                f"{terms.money.at_most(limits[i] * price)}.",
                "Pay no more than that.",
                Remedy("pay", "NAME=max"),
            )
    return np.minimum(chosen, np.minimum(caps, budgets))
