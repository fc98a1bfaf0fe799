"""The changes to a deal that a negotiation makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bbshare_core.deal.agreed import frozen
from bbshare_core.deal.changes import Change
from bbshare_core.deal.choices import Choices
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.term_changes import SetPrice, TermChange
from bbshare_core.storage.negotiation import Entries, Proposal
from bbshare_core.storage.worth import SetStake


@dataclass(frozen=True)
class Agree(Change):
    """Freeze a scenario. Neither this change nor an earlier one can be undone afterwards."""

    scenario: str
    acceptances: Mapping[str, float]
    time: float

    def apply(self, deal: Deal) -> Deal:
        agreed = frozen(deal.showing(self.scenario), self.acceptances, self.time)
        return replace(agreed, active=deal.active)

    def describe(self, deal: Deal) -> str:
        return f"Freeze '{deal.showing(self.scenario).active}' as agreed"


@dataclass(frozen=True)
class AdoptProposal(TermChange):
    """Take the price and the free part that `party` proposed. Payments scale with the price."""

    party: str
    proposal: Proposal

    def edit(self, deal: Deal) -> Choices:
        priced = SetPrice(self.scenario, self.proposal.price).edit(deal)
        return priced if priced.derives_payments else replace(priced, free=self.proposal.free)

    def summary(self, deal: Deal) -> str:
        price, free = self.edit(deal).money(self.proposal.price), f"{100 * self.proposal.free:g}%"
        return f"Take the proposal of '{self.party}': a price of {price}, with {free} free"


@dataclass(frozen=True)
class ShareEntries(Change):
    """Give the Advice page the entries that a party has filled in."""

    party: str
    entries: Entries

    def apply(self, deal: Deal) -> Deal:
        given = self.entries
        for change in (
            SetStake("point_values", self.party, given.point_value),
            SetStake("costs", self.party, given.cost),
            SetStake("budgets", self.party, given.budget),
        ):
            # A blank leaves the host's own estimate, but a budget can only have come from the seat.
            if change.amount is not None or change.kind == "budgets":
                deal = change.apply(deal)
        return deal

    def describe(self, deal: Deal) -> str:
        return f"Take the figures that '{self.party}' shared for advice"
