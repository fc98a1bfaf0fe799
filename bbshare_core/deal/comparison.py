"""A comparison of several scenarios of one deal with the first of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import InputError, listing

MOST_COMPARED = 4


@dataclass(frozen=True, eq=False)
class Comparison:
    """The scenarios' names and settlements. Arrays are (scenarios, parties).

    A frozen scenario may lack parties that the others have. Their numbers there are then 0.
    """

    names: tuple[str, ...]
    settlements: tuple[Settlement, ...]
    parties: tuple[str, ...]
    takes_part: Bools
    shares: Floats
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


def comparable(deal: Deal) -> dict[str, Deal]:
    """Return what can be compared, by name: each scenario, with an agreed one as it was frozen.

    If the deal has changed since, that scenario's terms on today's inputs follow it.
    """
    deals = {}
    for name in deal.scenarios:
        shown = replace(deal, active=name)
        deals[name] = shown.in_force
        if shown.frozen and changes_since_agreed(shown):
            today = unused_name(f"{name}, on today's inputs", deal.scenarios)
            deals[today] = replace(shown, agreed={})
    return deals


def first_choice(deal: Deal) -> list[str]:
    """Return the scenarios to compare at first: as many as fit, with the active one among them."""
    names = list(comparable(deal))[:MOST_COMPARED]
    return names if deal.active in names else [*names[:-1], deal.active]


def in_first_currency(deal: Deal, names: Sequence[str]) -> list[str]:
    """Return those of the named scenarios whose amounts can be compared with the first one's."""
    deals = comparable(deal)
    return [name for name in names if deals[name].terms.currency == deals[names[0]].terms.currency]


def compare(deal: Deal, names: Sequence[str]) -> Comparison:
    """Return the comparison of the named scenarios, which must all use the same currency."""
    if in_first_currency(deal, names) != list(names):
        raise InputError(
            f"scenarios {listing(names)}",
            "they are in different currencies, so their amounts cannot be compared.",
            "Give them the same currency.",
        )
    return side_by_side(deal, names)


def side_by_side(deal: Deal, names: Sequence[str]) -> Comparison:
    """Return the named scenarios, whatever their currencies, under the parties' present names."""
    deals = comparable(deal)
    settlements = tuple(settle(deals[name].source, deals[name].terms) for name in names)
    members = [_present_names(deal, settlement) for settlement in settlements]
    parties = tuple(dict.fromkeys(party for own in members for party in own))
    numbers = np.zeros((4, len(names), len(parties)))
    for row, (own, x) in enumerate(zip(members, settlements, strict=True)):
        values = np.ones(len(own)), x.shares, x.reward_rows, x.net_payoffs
        numbers[:, row, list(map(parties.index, own))] = values
    takes_part, shares, rows, payoffs = numbers
    return Comparison(
        tuple(names), settlements, parties, takes_part > 0, shares, rows.astype(np.int64), payoffs
    )


def _present_names(deal: Deal, settlement: Settlement) -> Sequence[str]:
    names = [deal.current_name(party) for party in settlement.parties]
    return names if len(set(names)) == len(names) else settlement.parties
