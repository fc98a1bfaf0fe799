"""The seats of a deal, and what is on the table.

This document lies beside the deal's history and shares its transactions, but is no part of it: Undo
never reaches a link or an acceptance, and no deal file holds a party's private entries.
"""

from pydantic import Field

from bbshare_core.deal.agreed import terms_digest
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.terms import Amount, Terms
from bbshare_core.storage.file_store import Digest
from bbshare_core.storage.versioned import Document, Record, Time

SEAT_AUTHOR = "seat "  # with a seat's id after it, the author of its changes in the history


class Entries(Record):
    """What a party tells its own page, in the deal's money."""

    budget: float | None = None
    point_value: float | None = None
    cost: float | None = None


class SeatFile(Record):
    """A prediction file that was sent from a seat, and what was understood of it on its own."""

    name: str  # as it was sent
    digest: Digest
    size: int
    time: Time
    facts: dict[str, str]  # by heading
    notes: tuple[str, ...] = ()
    doubt: str = ""  # why it cannot be read until the host states how


class Proposal(Record):
    """A price and a free part that a party asks for."""

    price: float
    free: float
    note: str
    time: Time

    def is_met_by(self, terms: Terms) -> bool:
        """Return whether `terms` have this price and free part."""
        return (self.price, self.free) == (terms.price, terms.free)


class Seat(Record):
    """One party's place at the table."""

    id: str  # marks its changes in the history
    party: str
    # Its party's name in each frozen scenario, by id. It is "" where the party had no part.
    agreed_as: dict[str, str] = Field(default_factory=dict)
    link: Digest | None = None  # the SHA-256 of its token
    has_opened: bool = False
    file: SeatFile | None = None
    entries: Entries = Entries()
    entered_in: str = ""  # the currency and the measure that the entries were meant for
    brief: str = ""  # in an exercise: the seat's role, which fixes its entries
    # What it had chosen before each of its moves, as a fraction of the price. None is no choice.
    earlier_payments: tuple[Amount | None, ...] = ()
    proposal: Proposal | None = None
    accepted: Time | None = None
    has_lapsed: bool = False  # whether its latest acceptance was voided by a change
    # What has been used of the limits, since the link was made.
    changes: int = 0
    uploads: int = 0


class Negotiation(Document):
    """A deal's seats, and the scenario that they see."""

    format: str = "bbshare negotiation"
    version: int = 1
    seats: tuple[Seat, ...] = ()
    takes_files: bool = False  # whether submissions are open; nothing is on the table meanwhile
    began_with_names: bool = False  # if so, typed shares only hold the place of predictions
    scenario: str | None = None  # the id of the one on the table
    proposals_apply: bool = False  # whether a proposal goes on the table without the host
    terms: Digest | None = None  # the `terms_digest` of what is on the table
    edition: int = 0  # rises whenever that changes; an acceptance must name the latest

    def with_seat(self, seat: Seat, **changes: object) -> "Negotiation":
        """Return the negotiation with these fields of `seat` changed."""
        seats = (own.edited(**changes) if own.id == seat.id else own for own in self.seats)
        return self.edited(seats=tuple(seats))

    def seat_of(self, party: str) -> Seat | None:
        """Return the seat of the party that has this name now, if it has one."""
        return next((seat for seat in self.seats if seat.party == party), None)

    def awaits_files(self, deal: Deal) -> bool:
        """Return whether the deal is still only names, so that its shares mean nothing."""
        return self.began_with_names and deal.predictions is None

    def on_table(self, deal: Deal) -> Deal | None:
        """Return the deal as the seats see it, or None if nothing is on the table."""
        ids = [chosen.id for chosen in deal.choices.values()]
        if self.scenario is None or self.scenario not in ids:
            return None
        if self.takes_files or self.awaits_files(deal):
            return None
        return deal.showing(self.scenario).in_force

    def following(self, before: Deal, deal: Deal) -> "Negotiation":
        """Return the negotiation after `before` became `deal`.

        Seats follow their parties' names, and any change to what is on the table voids every
        acceptance for good, even if it is undone.
        """
        result = self
        for seat in self.seats:
            name = _followed(seat.party, before, deal)
            name = seat.party if result.seat_of(name) else name
            result = result.with_seat(seat, party=name, agreed_as=result._names(seat, name, deal))
        shown = self.on_table(deal)
        digest = terms_digest(shown) if shown else None
        if digest == self.terms:
            return result
        for seat in result.seats:
            if seat.accepted:
                result = result.with_seat(seat, accepted=None, has_lapsed=True)
        return result.edited(terms=digest, edition=self.edition + 1)

    def _names(self, seat: Seat, party: str, deal: Deal) -> dict[str, str]:
        """Return `seat.agreed_as`, completed for agreements that it has no entry for yet."""
        names = {}
        for key, frozen in deal.agreed.items():
            taken = {other.agreed_as.get(key) for other in self.seats}
            free = (name for name in frozen.deal.source.parties if name not in taken)
            names[key] = next((name for name in free if deal.current_name(name) == party), "")
        return names | seat.agreed_as


def _followed(party: str, before: Deal, deal: Deal) -> str:
    """Return a party's name after a renaming, or after Undo has taken one back."""
    if party in deal.source.parties or party not in before.source.parties:
        return party
    earlier = (old for old, new in before.former_names.items() if new == party)
    names = (deal.current_name(party), *earlier)
    new = set(deal.source.parties) - set(before.source.parties)
    return next((name for name in names if name in new), party)
