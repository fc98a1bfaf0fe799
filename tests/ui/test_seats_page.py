"""The host's Seats page, and the other pages around a negotiation."""

import pytest

from bbshare_core.deal.term_changes import SetFreePart
from bbshare_core.negotiation.actions import Holder
from bbshare_core.storage.negotiation import Entries
from bbshare_core.ui.navigation import PAGES
from bbshare_core.ui.text import literal
from tests.support.seats import NAMES, empty_seats, prediction_file, talking
from tests.ui.tables import tables
from tests.ui.tabs import draft_of, go_to, new_tab
from tests.ui.widgets import press, text


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setenv("BBSHARE_SHARED", "1")


def test_without_a_shared_server_the_host_previews_and_gets_no_links(open_page):
    app = open_page("seats")
    app.session_state["fold Preview a party's page"] = True
    (frame,) = app.run().get("iframe")
    assert "Why this share" in frame.proto.srcdoc and "<script" not in frame.proto.srcdoc
    assert "bbshare --shared" in text(app.info)
    assert not [button for button in app.button if "link" in button.label]


def test_the_host_sees_who_has_sent_moved_and_accepted(shared, home):
    table = talking(home)
    table.seats[0].pay(1)
    table.accept(1)
    app = new_tab("seats", deal=table.host.deal_id)
    (shown,) = tables(app)
    assert shown["Predictions"] == ["sent model.csv, 200 cases"] * 3
    assert (shown["Moved its payment"], shown["Accepted"]) == (
        ["yes", "no", "no"],
        ["no", "✓ yes", "no"],
    )
    assert "1 of 3 parties have accepted" in text(app.markdown)


def test_no_page_of_the_hosts_shows_a_private_figure_until_it_is_shared(shared, home):
    table = talking(home)
    table.seats[0].enter(Entries(budget=123.45, point_value=876.54, cost=345.67))
    app = new_tab(deal=table.host.deal_id)

    def shown(page):
        go_to(app, page)
        protos = " ".join(str(getattr(element, "proto", "")) for element in app.main)
        return [amount for amount in ("123.45", "876.54", "345.67") if amount in protos]

    assert [page for page in PAGES if shown(page)] == []
    table.seats[0].share()
    assert len(shown("advice")) == 3


def test_placeholder_shares_are_called_that(shared, home):
    app = new_tab("payments", deal=empty_seats(home).host.deal_id)
    assert "Its shares are placeholders" in text(app.warning)


def test_after_a_fourth_party_every_page_opens_and_the_agreement_keeps_three(shared, home):
    table = talking(home)
    table.change(SetFreePart(table.scenario, 0.5))
    table.seats[0].pay(50)
    table.accept(0, 1, 2)
    table.host.open_submissions()
    table.host.add_seat("West")
    Holder(table.host.workspace, table.host.make_link("West")).send(prediction_file(3))
    table.host.close_submissions()
    app = new_tab(deal=table.host.deal_id)
    assert "4 parties" in text(app.markdown)
    for page in PAGES:
        assert not go_to(app, page).error, page

    (compared,) = tables(go_to(app, "scenarios"))
    assert compared["Party"] == [*NAMES, "West"] and compared["Rows: First offer"][3] == "no part"
    assert compared["Rows: First offer, on today's inputs"][3] != "no part"
    go_to(app, "handover")
    assert "Since then, 'West' joined" in text(app.info)
    assert "West" not in str(tables(app))
    press(app, "Continue in a copy")
    assert not draft_of(app).deal.frozen and "West" in str(tables(app))


def test_a_second_round_puts_the_viewed_copy_on_the_table(shared, home):
    table = talking(home)
    table.accept(0, 1, 2)
    app = new_tab("payments", deal=table.host.deal_id)
    press(app, "Continue in a copy")
    go_to(app, "seats")
    press(app, literal("Put “Offer 2” on the table instead"))
    assert table.seen_by(0).offer.scenario == "Offer 2" and table.accepted == []
    table.accept(0, 1, 2)
    assert len(table.deal.agreed) == 2


def test_files_that_undo_took_out_of_the_deal_are_pointed_out_and_can_be_taken_again(shared, home):
    table = talking(home)
    table.host.open_submissions()
    table.seats[0].send(prediction_file(3))
    table.host.close_submissions()
    corrected = table.deal.predictions.digest
    table.step("undo")
    app = new_tab("seats", deal=table.host.deal_id)
    assert "The latest file of 'North' is not in the deal" in text(app.warning)
    press(app, "Take the waiting files")
    assert table.deal.predictions.digest == corrected
