"""What a party does from its seat. No action names a party: the token alone says who acts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import isfinite

from bbshare_core.deal.changes import Change
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.deal.terms import MAX_PRICE, MIN_PRICE, Amount
from bbshare_core.errors import InputError, check_range, check_text
from bbshare_core.importing.uploads import Sent
from bbshare_core.negotiation import links
from bbshare_core.negotiation.changes import AdoptProposal, ShareEntries
from bbshare_core.negotiation.host import freeze
from bbshare_core.negotiation.own_worth import most_payable
from bbshare_core.negotiation.party import Party, RefusedError, Right, SeatView, party_of, seated
from bbshare_core.negotiation.submissions import read_alone
from bbshare_core.storage.allowance import check_allowance
from bbshare_core.storage.negotiation import SEAT_AUTHOR, Entries, Proposal
from bbshare_core.storage.workspace import Transaction, Workspace

# The limits of one link. A new link starts afresh.
MAX_CHANGES = 500
MAX_UPLOADS = 20
MAX_NOTE_LENGTH = 280
MAX_UNDO_STEPS = 20


@dataclass(frozen=True)
class _Turn:
    """One action of a party, while its deal is locked."""

    transaction: Transaction
    party: Party  # as it was before the action

    def update(self, **changes: object) -> None:
        negotiation = self.transaction.negotiation
        self.transaction.negotiation = negotiation.with_seat(self.party.seat, **changes)

    @property
    def author(self) -> str:
        return SEAT_AUTHOR + self.party.seat.id

    def apply(self, change: Change) -> bool:
        """Return whether the deal changed."""
        before = self.transaction.draft
        self.transaction.apply(replace(change, author=self.author))
        return self.transaction.draft is not before


@dataclass(frozen=True)
class Holder:
    """Whoever holds `token`. Each method raises `DeadLinkError` or `RefusedError` if it may not."""

    workspace: Workspace
    token: str

    def party(self) -> Party:
        """Return the seat's latest state."""
        return party_of(self.workspace, self.token)

    def arrive(self) -> None:
        """Let the host see that the link has been opened."""
        with self._turn(None, counts=False) as turn:
            turn.update(has_opened=True)

    def check_may_send(self) -> None:
        """Raise unless a file would be taken, so that none is received or read in vain."""
        _check_may_send(self.party())

    def send(self, sent: Sent) -> None:
        """Send or replace the party's file. A refused one counts too, and leaves the last one."""
        with self._turn("send", counts=False) as turn:
            _check_may_send(party := turn.party)
            turn.update(uploads=party.seat.uploads + 1)
        with worded_for_the_party():
            file, content = read_alone(party.seat.party, sent)
        try:
            check_allowance(self.workspace, party.draft.owner, file.size)
        except InputError as error:
            cause = "the server has no room for it."
            raise RefusedError(file.name, cause, "Ask the host to make room.") from error
        with self._turn("send", counts=False) as turn:
            self.workspace.files(party.draft.id).put(content)
            turn.update(file=file)
        if party.seat.file:
            self.workspace.sweep(party.draft.id)

    def enter(self, entries: Entries) -> None:
        """Keep the party's budget, point value and cost, for its own page only."""
        with worded_for_the_party():
            for name, amount in entries:
                check_range(f"Your {name.replace('_', ' ')}", amount, 0, MAX_PRICE)
        with self._turn("enter") as turn:
            turn.update(entries=entries, entered_in=turn.party.units)

    def share(self) -> None:
        """Give the host's Advice page the entries as they are now."""
        with self._turn("enter") as turn:
            if (seat := turn.party.seat).entries == Entries():
                raise RefusedError("Your figures", "none is saved.", "Enter and save them first.")
            turn.apply(ShareEntries(seat.party, seat.entries))

    def preview(self, amount: float) -> SeatView:
        """Return the view with this payment, and without proposals. Nothing is stored."""
        party = self.party()
        party.require("pay")
        deal = _payment(party, _checked(party, amount)).apply(party.draft.deal)
        return replace(party, draft=replace(party.draft, deal=deal)).view(with_proposals=False)

    def pay(self, amount: float) -> None:
        """Set the party's own payment."""
        with self._turn("pay") as turn:
            party, chosen = turn.party, turn.party.table.chosen
            before = chosen.payments.get(party.name)
            if turn.apply(_payment(party, _checked(party, amount))):
                earlier = (*party.seat.earlier_payments, _scaled(before, 1 / chosen.price))
                turn.update(earlier_payments=earlier[-MAX_UNDO_STEPS:])

    def undo(self) -> None:
        """Take back the party's latest move, whatever the others have done since."""
        with self._turn("pay") as turn:
            party = turn.party
            if not (earlier := party.seat.earlier_payments):
                raise RefusedError("Undo", "you have no move to undo.", "Nothing was changed.")
            turn.apply(_payment(party, _scaled(earlier[-1], party.table.terms.price)))
            turn.update(earlier_payments=earlier[:-1])

    def propose(self, price: float, free_percent: float, note: str) -> None:
        """Ask for a price and a free part, in place of the party's earlier proposal."""
        note = " ".join(note.split())
        with worded_for_the_party():
            check_range("The price", price, MIN_PRICE, MAX_PRICE)
            check_range("The free part", free_percent, 0, 100)
            check_text("The note", note)
        if len(note) > MAX_NOTE_LENGTH:
            cause = f"it has {len(note):,} characters."
            raise RefusedError("The note", cause, f"Give at most {MAX_NOTE_LENGTH}.")
        proposal = Proposal(price=price, free=free_percent / 100, note=note, time=time.time())
        with self._turn("propose") as turn:
            party, money = turn.party, turn.party.table.terms.money
            if party.table.terms.currency and money(price) == money(0):
                raise RefusedError("The price", f"it rounds to {money(0)}.", "Give a higher one.")
            turn.update(proposal=proposal)
            if party.negotiation.proposals_apply:
                turn.apply(AdoptProposal(party.table.chosen.id, party.name, proposal))

    def withdraw_proposal(self) -> None:
        """Remove the party's proposal. Terms that were taken from it stay."""
        with self._turn("propose", counts=False) as turn:
            turn.update(proposal=None)

    def accept(self, edition: int) -> None:
        """Accept the terms that the page showed as `edition`. The last acceptance freezes them."""
        with self._turn("accept", counts=False) as turn:
            party = turn.party
            if edition != party.negotiation.edition:
                cause = "they changed just before you accepted, so you have not accepted."
                raise RefusedError("The terms", cause, "Read them again.")
            if party.seat.brief and party.is_over_budget(party.offer()):
                raise RefusedError("Your payment", "it is above your budget.", "Lower it first.")
            turn.update(accepted=party.seat.accepted or time.time(), has_lapsed=False)
            accepted = {seat.party for seat in turn.transaction.negotiation.seats if seat.accepted}
            if accepted >= set(party.table.source.parties):
                freeze(turn.transaction, party.table.chosen.id, turn.author)

    def withdraw_acceptance(self) -> None:
        """Take an acceptance back, which is possible until the terms are frozen."""
        with self._turn("accept", counts=False) as turn:
            turn.update(accepted=None)

    @contextmanager
    def _turn(self, right: Right | None, *, counts: bool = True) -> Iterator[_Turn]:
        """Lock the deal, and check the token and the right against its latest state."""
        with self.workspace.transaction(links.deal_behind(self.workspace, self.token)) as locked:
            turn = _Turn(
                locked, seated(self.workspace, locked.draft, locked.negotiation, self.token)
            )
            if right:
                turn.party.require(right)
            if counts:
                _check_limit(turn.party.seat.changes, MAX_CHANGES, "changes")
                turn.update(changes=turn.party.seat.changes + 1)
            yield turn


@contextmanager
def worded_for_the_party() -> Iterator[None]:
    """Pass on the errors of checks that look only at what the party itself sent."""
    try:
        yield
    except InputError as error:
        raise RefusedError(error.place, error.cause, error.fix) from error


def _check_may_send(party: Party) -> None:
    party.require("send")
    _check_limit(party.seat.uploads, MAX_UPLOADS, "uploads")


def _check_limit(used: int, most: int, what: str) -> None:
    if used >= most:
        raise RefusedError("Your link", f"it allows {most} {what}.", "Ask the host for a new one.")


def _checked(party: Party, amount: float) -> float:
    """The page shows the slider's end rounded, so an amount that reads the same is that end."""
    most, reason = most_payable(party.table, party.name, party.seat.entries)
    money = party.table.terms.money
    if isfinite(amount) and amount > 0 and money(amount) == money(most):
        return most
    if not 0 <= amount <= most:
        fix = f"Give an amount from 0 to {money(most)}, which is {reason}."
        raise RefusedError("Your payment", f"it is {money(amount)}.", fix)
    return amount


def _payment(party: Party, amount: Amount | None) -> SetAmounts:
    chosen, name = party.table.chosen, party.name
    kept = amount if chosen.needs_storing(name, amount) else None
    change = SetAmounts(chosen.id, "payments", {name: kept})
    return replace(change, description=f"{change.summary(party.table)}, from its seat")


def _scaled(amount: Amount | None, factor: float) -> Amount | None:
    return amount if amount is None or amount == "max" else amount * factor
