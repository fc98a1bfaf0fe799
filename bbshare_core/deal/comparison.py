"""A comparison of several scenarios of one deal with the first of them."""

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
    """The scenarios' names and settlements. Arrays are (scenarios, parties)."""

    names: tuple[str, ...]
    settlements: tuple[Settlement, ...]
    rows: Ints
    payoffs: Floats

    @property
    def row_changes(self) -> Ints:
        """The reward rows, minus those in the first scenario."""
        changes: Ints = self.rows - self.rows[0]
        return changes

    @property
    def payoff_changes(self) -> Floats:
        """The net payoffs, minus those in the first scenario."""
        changes: Floats = self.payoffs - self.payoffs[0]
        return changes


def first_choice(deal: Deal) -> list[str]:
    """Return the scenarios to compare at first: as many as fit, with the active one among them."""
    names = list(deal.scenarios)[:MOST_COMPARED]
    return names if deal.active in names else [*names[:-1], deal.active]


def in_first_currency(deal: Deal, names: Sequence[str]) -> list[str]:
    """Return those of the named scenarios whose amounts can be compared with the first one's."""
    currency = deal.scenarios[names[0]].currency
    return [name for name in names if deal.scenarios[name].currency == currency]


def compare(deal: Deal, names: Sequence[str]) -> Comparison:
    """Return the comparison of the named scenarios, which must all use the same currency."""
    if len({deal.scenarios[name].currency for name in names}) > 1:
        raise InputError(
            f"scenarios {listing(names)}",
            "they are in different currencies, so their amounts cannot be compared.",
            "Give them the same currency.",
        )
    settlements = tuple(settle(deal.source, deal.scenarios[name]) for name in names)
    return Comparison(
        tuple(names),
        settlements,
        np.array([settlement.reward_rows for settlement in settlements]),
        np.array([settlement.net_payoffs for settlement in settlements]),
    )
