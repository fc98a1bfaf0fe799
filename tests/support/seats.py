"""Three parties with their files, and a negotiation between them at each of its stages."""

from dataclasses import dataclass
from pathlib import Path

from bbshare_core import Terms
from bbshare_core.deal.deal import Deal, new_deal_by_skill
from bbshare_core.negotiation.actions import Holder
from bbshare_core.negotiation.host import Host, placeholders
from bbshare_core.negotiation.party import TableView
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import TypeGains
from bbshare_core.valuation.generator import generate_predictions

NAMES = ("North", "=South <b>", "東京")
CASES = 200
MADE = generate_predictions(4, CASES, 3, [0.45, 0.55, 0.7, 0.5], 0, seed=3)


def prediction_file(party: int, name: str = "model.csv") -> tuple[str, bytes]:
    """A fourth file is there for a newcomer, or as a correction."""
    rows = MADE.probabilities[party].tolist()
    lines = (f"case{at},{a:.9f},{b:.9f},{c:.9f}\n" for at, (a, b, c) in enumerate(rows))
    return name, f"id,cat,dog,fox\n{''.join(lines)}".encode()


def label_file(shift: int = 0) -> tuple[str, bytes]:
    names = ("cat", "dog", "fox")
    lines = (f"case{at},{names[(x + shift) % 3]}\n" for at, x in enumerate(MADE.labels))
    return "truth.csv", f"id,label\n{''.join(lines)}".encode()


@dataclass
class Table:
    host: Host
    seats: list[Holder]

    @property
    def deal(self) -> Deal:
        return self.host.overview().deal

    @property
    def scenario(self) -> str:
        return self.deal.chosen.id

    @property
    def accepted(self) -> list[str]:
        return [seat.party for seat in self.host.overview().seats if seat.has_accepted]

    def seen_by(self, seat: int) -> TableView:
        view = self.seats[seat].party().view().table
        assert view is not None
        return view

    def change(self, change) -> None:
        self.host.workspace.apply(self.host.deal_id, change)

    def step(self, direction) -> None:
        workspace, deal_id = self.host.workspace, self.host.deal_id
        workspace.step(deal_id, direction, "host", getattr(workspace.status(deal_id), direction))

    def accept(self, *seats: int) -> None:
        for seat in seats:
            self.seats[seat].accept(self.seen_by(seat).edition)


def empty_seats(home: Path) -> Table:
    workspace = Workspace(home)
    deal = new_deal_by_skill("Pilot", placeholders(NAMES), Terms(price=1000, currency="EUR"))
    host = Host(workspace, workspace.create(deal, "owner").id, "host")
    host.open_submissions(names_only=True)
    return Table(host, [Holder(workspace, host.make_link(name)) for name in NAMES])


def talking(home: Path) -> Table:
    """Every party gains 4 points from the first 100 rows, and 1 more from the rest."""
    table = empty_seats(home)
    for party, seat in enumerate(table.seats):
        seat.send(prediction_file(party))
    table.host.close_submissions(label_file())
    table.change(TypeGains({name: {100: 4.0, 200: 5.0} for name in NAMES}))
    table.host.put_on_table(table.scenario)
    return table
