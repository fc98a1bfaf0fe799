"""The flow of money in whole minor units. It is rounded once, so all totals add up exactly."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.deal.rounding import round_net_payoffs, round_payments
from bbshare_core.deal.settlement import Settlement

# Packages before format version 3 rounded only the payments, and are verified in that way.
Rounding = Literal["net payoffs", "payments"]

_EVEN = 1e-14  # a net payoff below this part of the price is floating-point noise


@dataclass(frozen=True)
class Transfer:
    """One payment that a party sends to another in order to settle the deal."""

    payer: str
    payee: str
    amount: Decimal


@dataclass(frozen=True, eq=False)
class Ledger:
    """What each party owes each other party. Lists follow the order of `parties`."""

    parties: tuple[str, ...]
    decimals: int
    units: Ints  # (parties, parties) minor units; the row owes the column
    fee_units: Ints  # (parties,) minor units that each party owes the host

    @property
    def flow(self) -> list[list[Decimal]]:
        """The amount that the party of each row owes the party of each column."""
        return [self._amounts(row) for row in self.units]

    @property
    def paid(self) -> list[Decimal]:
        """The total that each party pays."""
        return self._amounts(self.units.sum(axis=1))

    @property
    def received(self) -> list[Decimal]:
        """The total that each party receives."""
        return self._amounts(self.units.sum(axis=0))

    @property
    def net(self) -> list[Decimal]:
        """What each party receives, minus what it pays."""
        return self._amounts(self.units.sum(axis=0) - self.units.sum(axis=1))

    @property
    def fees(self) -> list[Decimal]:
        """Each party's part of the host's fee, which no other figure includes."""
        return self._amounts(self.fee_units)

    @property
    def transfers(self) -> list[Transfer]:
        """At most n − 1 transfers that settle the deal, matching largest debt to largest claim."""
        balance = dict(sorted(zip(self.parties, self.net, strict=True)))
        transfers = []
        while any(balance.values()):
            payer, payee = (pick(balance, key=balance.__getitem__) for pick in (min, max))
            amount = min(-balance[payer], balance[payee])
            balance[payer] += amount
            balance[payee] -= amount
            transfers.append(Transfer(payer, payee, amount))
        return transfers

    def transfers_of(self, party: str) -> dict[str, Decimal]:
        """Return a party's transfers by the other party. They are negative where it sends."""
        sent = {t.payee: -t.amount for t in self.transfers if t.payer == party}
        return sent | {t.payer: t.amount for t in self.transfers if t.payee == party}

    def _amounts(self, units: Ints) -> list[Decimal]:
        return [Decimal(count).scaleb(-self.decimals) for count in units.tolist()]


def ledger_of(settlement: Settlement, rounding: Rounding = "net payoffs") -> Ledger:
    """Return the settlement's ledger.

    No budget is passed, and a party that breaks even has no transfer. The host's fee is split
    equally, and its odd minor units go to the parties whose names come first.
    """
    money, order = settlement.terms.money, np.argsort(settlement.parties)
    flow = settlement.flow[np.ix_(order, order)] * 10**money.decimals
    if rounding == "payments":
        units = round_payments(flow)
    else:
        budgets, unlimited = (
            money.whole_units(settlement.budgets[order]),
            np.full(len(flow), np.inf),
        )
        limits = (
            (unlimited, -budgets) if settlement.terms.derives_payments else (budgets, -unlimited)
        )
        even = np.abs(settlement.allocation.net_payoffs[order]) < _EVEN
        units = round_net_payoffs(flow, *limits, even)
    rank = np.argsort(order)
    each, left = divmod(round(settlement.terms.host_fee * 10**money.decimals), len(rank))
    return Ledger(
        settlement.parties, money.decimals, units[np.ix_(rank, rank)], each + (rank < left)
    )
