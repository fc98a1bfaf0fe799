"""Acceptances, and the scenario that they freeze."""

from dataclasses import replace

import pytest

from bbshare_core import open_deal, save_deal
from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.deal.changes import (
    DeleteScenario,
    DuplicateScenario,
    RenameDeal,
    RenameScenario,
    SetAgreement,
)
from bbshare_core.deal.comparison import comparable, compare
from bbshare_core.deal.term_changes import SetAmounts, SetHostFee, SetMethod, SetPrice, SetTerms
from bbshare_core.errors import InputError
from bbshare_core.importing.changes import RenameParty, ReplaceFile
from bbshare_core.negotiation.actions import Holder
from bbshare_core.negotiation.page import seat_page
from bbshare_core.negotiation.party import RefusedError
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.storage.worth import SetStake
from tests.support.seats import NAMES, label_file, prediction_file


def store(table):
    return table.host.workspace.files(table.host.deal_id)


def add_a_fourth(table):
    table.host.open_submissions()
    table.host.add_seat("West")
    seat = Holder(table.host.workspace, table.host.make_link("West"))
    seat.send(prediction_file(3))
    table.host.close_submissions()
    table.host.put_on_table(table.scenario)
    return seat


VOIDING = {
    "price": lambda t: SetPrice(t.scenario, 999),
    "payment": lambda t: SetAmounts(t.scenario, "payments", {NAMES[1]: 1}),
    "method": lambda t: SetMethod(t.scenario, {"name": "majority"}),
    "seed": lambda t: SetTerms(t.scenario, {"seed": 4}),
    "fee": lambda t: SetHostFee(t.scenario, 3),
    "clause": lambda t: SetAgreement({"clauses": ("No refunds.",)}),
    "predictions": lambda t: ReplaceFile(store(t), True, NAMES[2], prediction_file(3)),
    "labels": lambda t: ReplaceFile(store(t), True, "truth", label_file(shift=1)),
}


@pytest.mark.parametrize("change", VOIDING.values(), ids=VOIDING)
def test_a_change_voids_acceptances_and_undoing_it_does_not_bring_them_back(table, change):
    table.accept(0, 1)
    edition = table.seen_by(2).edition
    table.change(change(table))
    assert table.accepted == [] and table.seen_by(0).has_lapsed
    table.step("undo")
    assert table.accepted == []
    with pytest.raises(RefusedError, match="changed just before"):
        table.seats[2].accept(edition)


def test_an_undo_that_changes_the_terms_voids_acceptances(table):
    table.change(SetPrice(table.scenario, 999))
    table.accept(0)
    table.step("undo")
    table.step("redo")
    assert table.accepted == []


def test_work_on_anything_else_leaves_acceptances_standing(table):
    table.accept(0, 1)
    table.change(copy := DuplicateScenario(table.scenario))
    table.change(SetPrice(copy.copy_id, 5))
    table.change(RenameDeal("Other"))
    table.step("undo")
    table.seats[2].propose(1, 1, "")
    table.host.workspace.clear_history(table.host.deal_id, "host")
    assert table.accepted == list(NAMES[:2])


def test_rows_come_only_when_everyone_has_accepted(table):
    table.accept(0, 1)
    table.seats[1].withdraw_acceptance()
    table.accept(2)
    with pytest.raises(RefusedError, match="not been agreed"):
        table.seats[0].party().package()
    table.accept(1)
    assert set(table.deal.frozen.acceptances) == set(NAMES)
    assert table.seats[0].party().package()[0] == "01-North.zip"


def test_nothing_changes_or_undoes_an_agreement(table):
    table.seats[0].pay(5)
    table.accept(0, 1, 2)
    table.change(DuplicateScenario(key := table.scenario))
    for change in (SetPrice(key, 5), RenameScenario(key, "x"), DeleteScenario(key)):
        with pytest.raises(InputError, match="has been agreed"):
            table.change(change)
    seat = table.seats[0]
    for action in (seat.undo, seat.withdraw_acceptance, lambda: seat.pay(1)):
        with pytest.raises(RefusedError, match="frozen"):
            action()
    table.step("undo")
    assert table.host.workspace.status(table.host.deal_id).undo == "" and table.deal.frozen


def test_a_fourth_party_leaves_the_agreement_as_it_was_and_can_be_compared_with_it(table, tmp_path):
    table.seats[0].pay(50)
    table.accept(0, 1, 2)
    package, sheet = table.seats[0].party().package(), term_sheet(table.deal)
    newcomer = add_a_fourth(table)
    table.change(SetAgreement({"host": "Someone else"}))
    table.host.workspace.clear_history(table.host.deal_id, "host")
    assert table.seats[0].party().package() == package and term_sheet(table.deal) == sheet
    assert newcomer.party().phase == "waiting"

    save_deal(table.deal, tmp_path / "deal.bbshare")
    deal = open_deal(tmp_path / "deal.bbshare")
    assert term_sheet(deal) == sheet
    found = compare(deal, list(comparable(deal)))
    assert found.names == ("First offer", "First offer, on today's inputs")
    assert found.takes_part.tolist() == [[True, True, True, False], [True] * 4]
    assert found.payoffs[0, 0] == pytest.approx(-50) and found.payoffs[1, 3] > 0


def test_a_renamed_party_keeps_its_agreement_and_no_other_can_take_its_name(table):
    table.host.mark_agreed(table.scenario)
    package, gain = table.seats[0].party().package(), table.seen_by(0).offer.gain
    table.change(RenameParty(store(table), True, NAMES[0], "Nord"))
    table.change(SetStake("costs", "Nord", 5))
    assert table.seats[0].party().package() == package and table.seen_by(0).offer.gain == gain
    with pytest.raises(InputError, match="another party's"):
        table.change(RenameParty(store(table), True, NAMES[2], NAMES[0]))
    table.change(RenameParty(store(table), True, NAMES[0], NAMES[0]))
    assert table.seats[0].party().package() == package


def test_a_program_cannot_save_other_terms_under_an_agreement(table, tmp_path):
    table.accept(0, 1, 2)
    deal = table.deal
    edited = replace(deal, scenarios={deal.active: replace(deal.terms, price=5)})
    with pytest.raises(InputError, match="has been agreed"):
        save_deal(edited, tmp_path / "deal.bbshare")


def test_a_new_round_does_not_call_the_agreed_acceptances_void(table):
    table.accept(0, 1, 2)
    table.change(copy := DuplicateScenario(table.scenario))
    table.host.put_on_table(copy.copy_id)
    assert not table.seen_by(0).has_lapsed


def test_the_term_sheet_records_who_accepted_and_that_it_is_no_signature(table):
    assert b"legal signatures" not in term_sheet(table.deal)
    table.accept(0)
    table.host.mark_agreed(table.scenario)
    sheet = term_sheet(table.deal).decode()
    assert "the host marked them as agreed" in sheet and "not legal signatures" in sheet
    assert (sheet.count("Accepted on"), sheet.count("No acceptance is recorded")) == (1, 2)


def test_the_host_freezes_only_the_terms_that_it_saw(table):
    revision = table.host.workspace.status(table.host.deal_id).revision
    table.seats[0].pay(5)
    with pytest.raises(InputError, match="just been changed"):
        table.host.mark_agreed(table.scenario, revision)
    assert not table.deal.frozen


def test_deleting_the_scenario_on_the_table_shows_the_seats_no_other(table):
    table.change(DuplicateScenario(table.scenario))
    table.change(DeleteScenario(table.scenario))
    assert table.seats[0].party().view().table is None


def test_an_agreement_is_hidden_during_a_correction_and_returns_without_it(table):
    table.accept(0, 1, 2)
    package = table.seats[0].party().package()
    table.host.open_submissions()
    with pytest.raises(RefusedError, match="submissions are open"):
        table.seats[0].party().package()
    table.seats[0].send(prediction_file(3))
    table.host.close_submissions()
    assert table.seats[0].party().package() == package
    assert b"is no part of this agreement" in seat_page(table.seats[0].party().view())
    assert b"is no part of this agreement" not in seat_page(table.seats[1].party().view())
    assert changes_since_agreed(table.deal) == "'North' sent other predictions"
