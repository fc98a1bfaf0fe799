"""What the host sees of a negotiation, and what it can do."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bbshare_core.deal.deal import Deal, checked_name
from bbshare_core.errors import InputError, counted
from bbshare_core.importing.uploads import Sent, uploads_of
from bbshare_core.negotiation import links
from bbshare_core.negotiation.changes import AdoptProposal, Agree
from bbshare_core.negotiation.closing import TakeSubmissions, with_waiting_files
from bbshare_core.storage.negotiation import Entries, Negotiation, Proposal, Seat, SeatFile
from bbshare_core.storage.workspace import Transaction, Workspace, new_id
from bbshare_core.valuation.contributions import Contributions, typed_shares
from bbshare_core.valuation.predictions import MAX_PARTIES


@dataclass(frozen=True)
class SeatStatus:
    """What the host may know of a seat. Its entries and its link are not part of that."""

    party: str
    has_link: bool
    has_opened: bool
    file: SeatFile | None
    file_waits: bool  # for the host to close submissions
    is_on_table: bool  # whether the party is in the scenario on the table
    has_moved: bool
    proposal: Proposal | None
    has_accepted: bool


@dataclass(frozen=True, eq=False)
class Overview:
    """A deal and its negotiation at one moment."""

    deal: Deal
    negotiation: Negotiation

    @property
    def table(self) -> Deal | None:
        """The deal as the seats see it, or None if nothing is on the table."""
        return self.negotiation.on_table(self.deal)

    @property
    def seats(self) -> list[SeatStatus]:
        """The status of each party of the deal, and of each other seat."""
        parties = () if self.negotiation.awaits_files(self.deal) else self.deal.source.parties
        names = [*parties, *(seat.party for seat in self.negotiation.seats)]
        waiting = [seat.party for seat in with_waiting_files(self.negotiation.seats, self.deal)]
        table = self.table
        return [self._status(name, table, name in waiting) for name in dict.fromkeys(names)]

    @property
    def awaited(self) -> list[str]:
        """The parties whose predictions are neither in the deal nor waiting at their seats."""
        without_file = (seat.party for seat in self.seats if not seat.file)
        return [party for party in without_file if not self.deal.has_predictions_of(party)]

    def _status(self, party: str, table: Deal | None, file_waits: bool) -> SeatStatus:
        seat = self.negotiation.seat_of(party) or Seat(id="", party=party)
        name = name_in(table, seat) if table else None
        frozen = table.frozen if table else None
        return SeatStatus(
            party=party,
            has_link=seat.link is not None,
            has_opened=seat.has_opened,
            file=seat.file,
            file_waits=file_waits,
            is_on_table=name is not None,
            has_moved=bool(seat.earlier_payments),
            proposal=seat.proposal,
            has_accepted=name in frozen.acceptances if frozen else seat.accepted is not None,
        )


def name_in(shown: Deal, seat: Seat) -> str | None:
    """Return the name of the seat's party in the deal on the table, if it has a part in it."""
    name = seat.agreed_as.get(shown.chosen.id, seat.party)
    return name if name in shown.source.parties else None


def placeholders(names: Sequence[str]) -> Contributions:
    """Return equal shares, with which a deal can start before any party has sent a file."""
    tidy = [checked_name(name, "party") for name in names]
    if not 2 <= len(tidy) <= MAX_PARTIES:
        cause = f"there {'is' if len(tidy) == 1 else 'are'} {counted(len(tidy), 'name')}."
        raise InputError("parties", cause, f"Give 2 to {MAX_PARTIES}, one per line.")
    _check_distinct(tidy)
    return typed_shares(dict.fromkeys(tidy, 1 / len(tidy)))


def _check_distinct(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise InputError("parties", f"'{name}' is there twice.", "Give each its own name.")
        seen.add(name.casefold())


def freeze(transaction: Transaction, scenario: str, author: str) -> None:
    """Freeze a scenario, with the acceptances that stand if it is the one on the table."""
    negotiation = transaction.negotiation
    seats = negotiation.seats if negotiation.scenario == scenario else ()
    acceptances = {seat.party: seat.accepted for seat in seats if seat.accepted}
    transaction.apply(Agree(scenario, acceptances, time.time(), author=author))
    for seat in seats:  # the agreement holds them now
        transaction.negotiation = transaction.negotiation.with_seat(
            seat, accepted=None, has_lapsed=False
        )


@dataclass(frozen=True)
class Host:
    """The host of one stored deal. `author` marks its changes in the history."""

    workspace: Workspace
    deal_id: str
    author: str = ""

    def overview(self) -> Overview:
        """Return the latest state."""
        draft, negotiation = self.workspace.load_with_negotiation(self.deal_id)
        return Overview(draft.deal, negotiation)

    def make_link(self, party: str) -> str:
        """Return a new token for the party's seat. An earlier one is revoked."""
        token = links.new_token(self.workspace, self.deal_id)
        self._set_link(party, links.digest_of(token))
        return token

    def revoke(self, party: str) -> None:
        """End the party's link, and with it the acceptance and the entries made through it."""
        self._set_link(party, None)

    def add_seat(self, party: str) -> None:
        """Add a seat for a party that has yet to send its file."""
        name = checked_name(party, "party")
        with self.workspace.transaction(self.deal_id) as transaction:
            if (present := transaction.draft.deal.current_name(name)) != name:
                cause = f"'{name}' is the former name of '{present}'."
                raise InputError("parties", cause, "Give the new party another name.")
            known = [seat.party for seat in Overview(*_state(transaction)).seats]
            _check_distinct([*{other.casefold() for other in known}, name])
            if len(known) >= MAX_PARTIES:
                raise InputError("seats", f"a deal can have {MAX_PARTIES}.", "Remove one first.")
            _new_seat(transaction, name)

    def remove_seat(self, party: str) -> None:
        """Remove a seat, with its link and any file that waits there."""
        with self._seat(party) as (transaction, seat):
            if len(Overview(*_state(transaction)).seats) <= 2:
                raise InputError("seats", "a deal needs two.", "Add another first.")
            others = tuple(x for x in transaction.negotiation.seats if x.id != seat.id)
            transaction.negotiation = transaction.negotiation.edited(seats=others)
        if seat.link:
            links.forget(self.workspace, seat.link)
        self.workspace.sweep(self.deal_id)

    def give_brief(self, party: str, entries: Entries, text: str) -> None:
        """Give a seat its role in an exercise, with entries that it cannot change."""
        with self._seat(party) as (transaction, seat):
            transaction.negotiation = transaction.negotiation.with_seat(
                seat, entries=entries, brief=text
            )

    def let_proposals_apply(self, at_once: bool) -> None:
        """Say whether a party's proposal goes on the table without waiting for the host."""
        with self.workspace.transaction(self.deal_id) as transaction:
            transaction.negotiation = transaction.negotiation.edited(proposals_apply=at_once)

    def open_submissions(self, *, names_only: bool = False) -> None:
        """Let the parties send files, and clear the table. Only an agreement returns by itself."""
        with self.workspace.transaction(self.deal_id) as transaction:
            deal, negotiation = _state(transaction)
            if why_not := why_no_submissions(deal):
                raise InputError("submissions", why_not, "Start a deal with the parties' names.")
            began = names_only or negotiation.began_with_names
            negotiation = negotiation.edited(takes_files=True, began_with_names=began)
            is_agreed = negotiation.scenario in deal.agreed
            transaction.negotiation = negotiation if is_agreed else _tabled(negotiation, None)
            for party in deal.source.parties if names_only else ():
                _new_seat(transaction, party)

    def close_submissions(self, labels: Sent | None = None) -> None:
        """Take the waiting files and the host's `labels` into the deal, and accept no more."""
        with self.workspace.transaction(self.deal_id) as transaction:
            deal, negotiation = _state(transaction)
            sent = sum(seat.file is not None for seat in negotiation.seats)
            needs_files = sent or labels or negotiation.began_with_names
            if needs_files and sent < 2 and not uploads_of(deal).own:
                cause = f"{counted(sent, 'party has', 'parties have')} sent a file."
                raise InputError("submissions", cause, "Wait until at least two have.")
            store = self.workspace.files(self.deal_id)
            transaction.apply(TakeSubmissions(store, negotiation.seats, labels, author=self.author))
            transaction.negotiation = transaction.negotiation.edited(takes_files=False)

    def put_on_table(self, scenario: str | None) -> None:
        """Show the seats the scenario with this id, or none."""
        with self.workspace.transaction(self.deal_id) as transaction:
            if scenario:
                _check_ready(*_state(transaction), scenario)
            transaction.negotiation = _tabled(transaction.negotiation, scenario)

    def adopt(self, party: str, proposal: Proposal) -> None:
        """Put the price and free part that a party proposed into the scenario on the table."""
        with self._seat(party) as (transaction, seat):
            scenario = transaction.negotiation.scenario
            if not scenario or seat.proposal != proposal:
                cause = "it has just been changed or withdrawn."
                raise InputError(f"proposal of '{party}'", cause, "Look at it again.")
            transaction.apply(AdoptProposal(scenario, party, proposal, author=self.author))

    def mark_agreed(self, scenario: str, revision: int | None = None) -> None:
        """Freeze a scenario on the host's word, if the deal is still at `revision`."""
        with self.workspace.transaction(self.deal_id) as transaction:
            if revision not in (None, transaction.draft.status.revision):
                cause = "the deal has just been changed, so nothing was frozen."
                raise InputError("agreement", cause, "Check the terms, and mark them again.")
            _check_ready(*_state(transaction), scenario)
            freeze(transaction, scenario, self.author)

    def _set_link(self, party: str, link: str | None) -> None:
        """Whoever makes a link can open it, so the entries of the one before must not show."""
        with self._seat(party) as (transaction, seat):
            transaction.negotiation = transaction.negotiation.with_seat(
                seat,
                link=link,
                has_opened=False,
                entries=seat.entries if seat.brief else Entries(),
                accepted=None,
                changes=0,
                uploads=0,
            )
        if seat.link:
            links.forget(self.workspace, seat.link)

    @contextmanager
    def _seat(self, party: str) -> Iterator[tuple[Transaction, Seat]]:
        with self.workspace.transaction(self.deal_id) as transaction:
            deal, negotiation = _state(transaction)
            seat = negotiation.seat_of(party) or negotiation.seat_of(deal.current_name(party))
            if not seat and deal.current_name(party) not in deal.source.parties:
                raise InputError(
                    f"party '{party}'", "it is not in the deal.", "Add its seat first."
                )
            yield transaction, seat or _new_seat(transaction, deal.current_name(party))


def why_no_submissions(deal: Deal) -> str | None:
    """Return why parties cannot send files to this deal, or None if they can."""
    if deal.predictions and not uploads_of(deal).own:
        return "this deal's predictions were not uploaded as files, so none can be replaced."
    return None


def _state(transaction: Transaction) -> tuple[Deal, Negotiation]:
    return transaction.draft.deal, transaction.negotiation


def _new_seat(transaction: Transaction, party: str) -> Seat:
    seat, negotiation = Seat(id=new_id()[:8], party=party), transaction.negotiation
    transaction.negotiation = negotiation.edited(seats=(*negotiation.seats, seat))
    return seat


def _tabled(negotiation: Negotiation, scenario: str | None) -> Negotiation:
    """Moves and proposals belong to the scenario that they were made in."""
    if scenario == negotiation.scenario:
        return negotiation
    seats = tuple(x.edited(earlier_payments=(), proposal=None) for x in negotiation.seats)
    return negotiation.edited(scenario=scenario, seats=seats)


def _check_ready(deal: Deal, negotiation: Negotiation, scenario: str) -> None:
    shown = deal.showing(scenario)
    place = f"scenario '{shown.active}'"
    if negotiation.takes_files:
        raise InputError(place, "submissions are still open.", "Close them first.")
    if not shown.frozen and not uploads_of(deal).applied:
        cause = "one of the deal's files is refused, so its numbers are not those of the files."
        raise InputError(place, cause, "Correct that under Upload on the Parties page.")
    if negotiation.awaits_files(deal):
        raise InputError(place, "the deal has only names so far.", "Collect the parties' files.")
