"""The sheet that a party gets before any rows."""

from bbshare_core import save_deal, settle
from bbshare_core.deal.term_changes import SetAmounts, SetTerms
from bbshare_core.negotiation.offer import offer_sheet
from bbshare_core.negotiation.page import seat_page
from bbshare_core.reports.package import statement_of
from bbshare_core.storage.negotiation import Entries
from tests.support.seats import NAMES


def test_an_offer_gives_the_numbers_of_the_later_statement(table):
    table.seats[0].pay(33.33), table.seats[1].pay(7.77)
    for position, seat in enumerate(table.seats):
        offer = seat.party().offer()
        later = statement_of(table.deal, settle(table.deal.source, table.deal.terms), position)
        assert (offer.own.rows, offer.own.net_payoff) == (later.reward_rows, later.net_payoff)
        assert (offer.transfers, offer.sent_files) == (later.transfers, tuple(later.sent_files))


def test_the_command_writes_a_sheet_per_party_with_its_own_curve_and_no_row(table, cli, tmp_path):
    table.change(SetAmounts(table.scenario, "payments", {NAMES[1]: 1}))
    table.change(SetAmounts(table.scenario, "budgets", {NAMES[1]: 765.43}))
    save_deal(table.deal, tmp_path / "deal.bbshare")
    (gains := tmp_path / "gains.csv").write_text("party,rows,points\nNorth,200,77.7\n")
    outcome = cli("offer", tmp_path / "deal.bbshare", "--out", tmp_path / "out", "--gains", gains)
    assert outcome.code == 0, outcome.err
    first, second, third = (
        path.read_text("utf-8") for path in sorted((tmp_path / "out").iterdir())
    )
    assert "would gain 77.7" in first and "77.7</text>" not in second + third
    assert "has not measured" in second and "=South &lt;b&gt;" in second
    assert "765.43" not in first + third and "case1" not in first + second + third


def test_a_sheet_from_a_seat_holds_no_private_entry_of_any_party(table):
    before = offer_sheet(table.seats[0].party().offer())
    for seat in table.seats:
        seat.enter(Entries(budget=1, point_value=2, cost=3))
    assert offer_sheet(table.seats[0].party().offer()) == before


def test_under_the_baseline_no_page_quotes_the_other_schemes_row_price_or_free_rows(table):
    def claims():
        party = table.seats[0].party()
        text = offer_sheet(party.offer()) + seat_page(party.view())
        return [claim in text for claim in (b"each further row costs", b"largest share gets")]

    assert claims() == [True, True]
    table.change(SetTerms(table.scenario, {"scheme": "baseline"}))
    assert claims() == [False, False]
