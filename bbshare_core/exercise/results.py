"""Where an exercise's tables stand, and what their terms are worth under the briefs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.deal.advice import Advice, advise
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.exercise.ready_deal import opening_market
from bbshare_core.exercise.record import Exercise
from bbshare_core.negotiation.host import Host, SeatStatus
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.workspace import Workspace


@dataclass(frozen=True, eq=False)
class TableResult:
    """One table at one moment. It holds nothing of the briefs."""

    number: int
    deal: Deal  # as the seats see it
    seats: Sequence[SeatStatus]  # in the order of the deal's parties

    @property
    def terms(self) -> Terms:
        """The agreed terms, or else the latest ones."""
        return self.deal.terms

    @property
    def settlement(self) -> Settlement:
        """The outcome of `terms`."""
        return settle(self.deal.source, self.terms)

    @property
    def is_agreed(self) -> bool:
        """Whether the table has frozen its terms."""
        return self.deal.frozen is not None


def read_tables(
    workspace: Workspace, exercise: Exercise
) -> tuple[list[TableResult], dict[int, str]]:
    """Return the tables that can be read and, by number, why any other cannot."""
    tables, problems = [], {}
    for number, deal_id in enumerate(exercise.tables, 1):
        try:
            overview = Host(workspace, deal_id).overview()
            tables.append(TableResult(number, overview.deal.in_force, overview.seats))
        except BBShareError as error:
            problems[number] = str(error)
    return tables, problems


@dataclass(frozen=True, eq=False)
class Debrief:
    """The tables beside the terms that the briefs suggest."""

    exercise: Exercise
    tables: Sequence[TableResult]
    advice: Advice  # its market is at the opening terms

    @property
    def opening_surpluses(self) -> Floats:
        """Each party's surplus if a table accepts the opening terms, at which nobody pays."""
        return self.advice.market.stakes.surpluses(self.advice.market.settlement)

    def surpluses(self, table: TableResult) -> Floats:
        """Return each party's surplus under the payments that were agreed, or 0 if none were."""
        if not table.is_agreed:
            return np.zeros(len(table.seats))
        return self.advice.market.stakes.surpluses(table.settlement)

    def without_gain(self, table: TableResult) -> list[str]:
        """Return the parties at this table whose surplus is not above 0."""
        pairs = zip(table.seats, self.surpluses(table), strict=True)
        return [seat.party for seat, surplus in pairs if surplus <= 0]


def debrief_of(workspace: Workspace, exercise: Exercise) -> Debrief:
    """Return the debrief of the tables that can be read now."""
    tables = read_tables(workspace, exercise)[0]
    if not tables:
        raise InputError("exercise", "none of its tables can be read.", "Start a new exercise.")
    return Debrief(exercise, tables, advise(opening_market(tables[0].deal, exercise.briefs)))


def results_csv(debrief: Debrief) -> bytes:
    """Return a line for each seat. A table without an agreement has its latest terms."""
    lines = [line for table in debrief.tables for line in _lines(debrief, table)]
    return csv_bytes([list(lines[0]), *(list(line.values()) for line in lines)])


def _lines(debrief: Debrief, table: TableResult) -> list[Mapping[str, object]]:
    settlement, surpluses, exercise = table.settlement, debrief.surpluses(table), debrief.exercise
    ledger = ledger_of(settlement)  # as the seats show it

    def rounded(amount: float) -> float:
        return round(float(amount), table.terms.money.decimals) + 0.0  # never a negative zero

    return [
        {
            "table": table.number,
            "party": seat.party,
            "students": 2 if (table.number, seat.party) in exercise.shared_seats else 1,
            "agreed": "yes" if table.is_agreed else "no",
            "accepted": "yes" if seat.has_accepted else "no",
            "price": table.terms.price,
            "free_part": table.terms.free,
            "payment": float(ledger.paid[at]),
            "reward_rows": int(settlement.reward_rows[at]),
            "net_payoff": float(ledger.net[at]),
            "point_value": exercise.briefs[seat.party].point_value,
            "cost": exercise.briefs[seat.party].cost,
            "budget": exercise.briefs[seat.party].budget,
            "surplus": rounded(surpluses[at]),
            "suggested_surplus": rounded(debrief.advice.play.surpluses[at]),
        }
        for at, seat in enumerate(table.seats)
    ]
