"""The flow of money in whole minor units. It is rounded once, so all totals add up exactly."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.deal.settlement import Settlement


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

    def _amounts(self, units: Ints) -> list[Decimal]:
        return [Decimal(count).scaleb(-self.decimals) for count in units.tolist()]


def ledger_of(settlement: Settlement) -> Ledger:
    """Return the settlement's ledger.

    Each party's payment is rounded to the minor unit, and is then divided among the other parties
    by the largest remainder method. The host's fee is split equally, and its odd minor units go to
    the parties whose names come first.
    """
    decimals = settlement.terms.money.decimals
    by_name = np.argsort(np.argsort(settlement.parties))
    rows = [_apportion(row, by_name) for row in settlement.flow * 10**decimals]
    each, left = divmod(round(settlement.terms.host_fee * 10**decimals), len(by_name))
    return Ledger(settlement.parties, decimals, np.array(rows), each + (by_name < left))


def _apportion(amounts: Floats, tie_order: Ints) -> Ints:
    units = np.floor(amounts).astype(np.int64)
    remainders = np.round(amounts - units, 6)
    missing = int(np.floor(remainders.sum() + 0.5 + 1e-4))
    units[np.lexsort((tie_order, -remainders))[:missing]] += 1
    return units
