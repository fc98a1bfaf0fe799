"""Scenarios of one deal side by side, each against the first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import InputError, listing

MOST_COMPARED = 4


@dataclass(frozen=True, eq=False)
class Comparison:
    """Arrays are (scenarios, parties)."""

    names: tuple[str, ...]
    settlements: tuple[Settlement, ...]
    rows: Ints
    payoffs: Floats

    @property
    def row_changes(self) -> Ints:
        changes: Ints = self.rows - self.rows[0]
        return changes

    @property
    def payoff_changes(self) -> Floats:
        changes: Floats = self.payoffs - self.payoffs[0]
        return changes


def compare(deal: Deal, names: Sequence[str]) -> Comparison:
    if len({deal.scenarios[name].currency for name in names}) > 1:
        raise InputError(
            f"scenarios {listing(names)}",
            "they are in different currencies, so their amounts cannot be compared.",
            "Give them the same currency on the Payments page.",
        )
    settlements = tuple(settle(deal.source, deal.scenarios[name]) for name in names)
    return Comparison(
        tuple(names),
        settlements,
        np.array([settlement.reward_rows for settlement in settlements]),
        np.array([settlement.net_payoffs for settlement in settlements]),
    )
