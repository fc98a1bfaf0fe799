"""What a party may see and do. This module alone decides that.

`Party.view` is everything that reaches a seat's browser, apart from `Party.package` and a
`RefusedError`. `Party.require` stands before every action.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError
from bbshare_core.jobs.deal_gains import DealGains, gains_of
from bbshare_core.negotiation import links
from bbshare_core.negotiation.changes import AdoptProposal
from bbshare_core.negotiation.host import Overview, name_in
from bbshare_core.negotiation.offer import Offer, offer_of
from bbshare_core.negotiation.own_worth import OwnWorth, most_payable, own_worth
from bbshare_core.reports.documents import package_name
from bbshare_core.reports.package import package_bytes
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.negotiation import Entries, Negotiation, Proposal, Seat, SeatFile
from bbshare_core.storage.workspace import Workspace

Phase = Literal["sending", "waiting", "talking", "agreed"]
Right = Literal["send", "read", "enter", "pay", "propose", "accept", "download"]

# Whoever can change its file and watch anything that depends on the labels can read them off one
# by one. So a seat never has the rights "send" and "read" together.
_RIGHTS: dict[Phase, set[Right]] = {
    "sending": {"send"},
    "waiting": set(),
    "talking": {"read", "enter", "pay", "propose", "accept"},
    "agreed": {"read", "enter", "download"},
}
_STATES: dict[Phase, str] = {
    "sending": "submissions are open, and no terms are shown until the host closes them.",
    "waiting": "submissions are closed, and the host has put no terms on the table for you.",
    "talking": "submissions are closed, and the terms have not been agreed yet.",
    "agreed": "the terms have been agreed, and are frozen.",
}


class RefusedError(InputError):
    """An error that is worded for a party. No other error's text may reach a seat."""


@dataclass(frozen=True)
class ShownProposal:
    """A party's latest proposal."""

    party: str
    proposal: Proposal
    is_on_table: bool
    worth: OwnWorth | None  # to the party that reads it, unless the proposal is on the table


@dataclass(frozen=True)
class TableView:
    """The scenario on the table, for one party."""

    offer: Offer
    edition: int
    accepted: tuple[str, ...]
    agreed_at: float | None
    has_lapsed: bool
    most: float  # the upper end of its slider
    most_reason: str
    can_undo: bool
    entries: Entries
    entries_outdated: bool  # whether they were meant for another currency or measure
    is_over_budget: bool
    worth: OwnWorth | None
    proposals: tuple[ShownProposal, ...]
    proposals_apply: bool


@dataclass(frozen=True)
class SeatView:
    """Everything that one seat's page shows."""

    deal: str
    party: str
    task: str
    brief: str
    phase: Phase
    rights: frozenset[Right]
    is_in_deal: bool
    has_predictions: bool  # whether the deal holds its predictions
    has_agreement: bool  # whether it is a party to any frozen scenario
    file: SeatFile | None
    table: TableView | None


@dataclass(frozen=True, eq=False)
class Party:
    """One seat, with its deal at one moment."""

    workspace: Workspace
    draft: Draft
    negotiation: Negotiation
    seat: Seat

    @cached_property
    def phase(self) -> Phase:
        """Where the negotiation stands for this party."""
        if self.negotiation.takes_files:
            return "sending"
        table = self.negotiation.on_table(self.draft.deal)
        if table is None or name_in(table, self.seat) is None:
            return "waiting"
        return "agreed" if table.frozen else "talking"

    @property
    def rights(self) -> frozenset[Right]:
        """What it may do now. A brief fixes its entries, and reinvesting fixes its payment."""
        rights = set(_RIGHTS[self.phase])
        if self.seat.brief:
            rights.discard("enter")
        if "pay" in rights and self.table.terms.derives_payments:
            rights.discard("pay")
        return frozenset(rights)

    def require(self, right: Right) -> None:
        """Raise a `RefusedError` unless the party has this right now."""
        if right not in self.rights:
            cause = _STATES[self.phase]
            if right in _RIGHTS[self.phase]:
                cause = "the host has fixed that for your seat."
            raise RefusedError("Not possible now", cause, "Nothing was changed.")

    @cached_property
    def table(self) -> Deal:
        """The deal on the table. It holds every secret, so it must not leave the core."""
        table = self.negotiation.on_table(self.draft.deal)
        assert table is not None
        return table

    @property
    def name(self) -> str:
        """The party's name in the deal on the table."""
        return name_in(self.table, self.seat) or ""

    @property
    def units(self) -> str:
        """The currency and the measure that entries are in now."""
        return f"{self.table.terms.currency} {self.table.measure.name}"

    def view(self, *, with_proposals: bool = True) -> SeatView:
        """Return all that the party may see."""
        rights, deal = self.rights, self.draft.deal
        return SeatView(
            deal=deal.name,
            party=self.seat.party,
            task=deal.agreement.task,
            brief=self.seat.brief,
            phase=self.phase,
            rights=rights,
            is_in_deal=self.seat.party in deal.source.parties,
            has_predictions=deal.has_predictions_of(self.seat.party),
            has_agreement=any(self.seat.agreed_as.values()),
            file=self.seat.file,
            table=self._table_view(with_proposals) if "read" in rights else None,
        )

    def offer(self) -> Offer:
        """Return the terms on the table, for the party's offer sheet."""
        self.require("read")
        return offer_of(self._gains(), self.name)

    def package(self) -> tuple[str, bytes]:
        """Return the name and the content of the party's package."""
        self.require("download")
        position = self.table.source.parties.index(self.name)
        return package_name(self.table, position), package_bytes(self.table, position)

    def is_over_budget(self, offer: Offer) -> bool:
        """Return whether the party pays more than its own budget, as after a rise in price."""
        budget = self.seat.entries.budget
        return budget is not None and float(offer.own.pays) - budget >= 10**-offer.money.decimals

    def _gains(self) -> DealGains:
        return gains_of(self.workspace, self.draft.id, self.table)

    def _table_view(self, with_proposals: bool) -> TableView:
        table, name, seat, gains = self.table, self.name, self.seat, self._gains()
        offer, curve = offer_of(gains, name), gains.curves.get(name)
        statuses = [x for x in Overview(self.draft.deal, self.negotiation).seats if x.is_on_table]

        def worth(deal: Deal) -> OwnWorth | None:
            return own_worth(deal, name, curve, seat.entries) if curve else None

        proposals = []
        for status in statuses if with_proposals and not table.frozen else ():
            if asked := status.proposal:
                is_same = asked.is_met_by(table.terms)
                change = AdoptProposal(table.chosen.id, status.party, asked)
                then = None if is_same else worth(change.apply(table))
                proposals.append(ShownProposal(status.party, asked, is_same, then))
        accepted = [status.party for status in statuses if status.has_accepted]
        most, reason = most_payable(table, name, seat.entries)
        return TableView(
            offer=offer,
            edition=self.negotiation.edition,
            accepted=tuple(table.frozen.acceptances if table.frozen else accepted),
            agreed_at=table.frozen.time if table.frozen else None,
            has_lapsed=seat.has_lapsed,
            most=most,
            most_reason=reason,
            can_undo=bool(seat.earlier_payments),
            entries=seat.entries,
            entries_outdated=seat.entries != Entries() and seat.entered_in not in ("", self.units),
            is_over_budget=self.is_over_budget(offer),
            worth=worth(table),
            proposals=tuple(sorted(proposals, key=lambda shown: -shown.proposal.time)),
            proposals_apply=self.negotiation.proposals_apply,
        )


def seated(workspace: Workspace, draft: Draft, negotiation: Negotiation, token: str) -> Party:
    """Return the party whose link has this token, or raise `DeadLinkError`."""
    digest = links.digest_of(token)
    for seat in negotiation.seats:
        if seat.link == digest:
            return Party(workspace, draft, negotiation, seat)
    raise links.DeadLinkError


def party_of(workspace: Workspace, token: str) -> Party:
    """Return the latest state of the seat with this token, or raise `DeadLinkError`."""
    deal_id = links.deal_behind(workspace, token)
    return seated(workspace, *workspace.load_with_negotiation(deal_id), token)


def host_preview(workspace: Workspace, deal_id: str, party: str, scenario: str) -> SeatView:
    """Return a party's view without its private entries.

    If nothing is on the table and submissions are closed, it shows `scenario` as if it were.
    """
    draft, negotiation = workspace.load_with_negotiation(deal_id)
    if negotiation.on_table(draft.deal) is None:
        negotiation = negotiation.edited(scenario=scenario)
    seat = negotiation.seat_of(party) or Seat(id="", party=party)
    seat = seat.edited(entries=Entries(), brief="")
    return Party(workspace, draft, negotiation, seat).view()
