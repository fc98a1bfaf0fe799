"""Files that are sent from seats."""

import hashlib

import numpy as np
import pytest

from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.errors import InputError
from bbshare_core.importing.changes import (
    CorrectFile,
    MergeParties,
    RenameParty,
    ReplaceFile,
    ResetFile,
)
from bbshare_core.importing.uploads import uploads_of
from bbshare_core.negotiation.actions import MAX_UPLOADS, Holder
from bbshare_core.negotiation.host import Host, placeholders
from bbshare_core.negotiation.links import DeadLinkError
from bbshare_core.negotiation.page import seat_page
from bbshare_core.negotiation.party import RefusedError
from bbshare_core.negotiation.submissions import MAX_FILE_BYTES
from bbshare_core.reports.package import zip_bytes
from bbshare_core.reports.spreadsheet import xlsx_bytes
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from tests.support.deals import uploaded_deal
from tests.support.seats import MADE, NAMES, label_file, prediction_file


def holds(deal, party, made):
    own = deal.predictions.probabilities[deal.source.parties.index(party)]
    order = [int(case[4:]) for case in deal.predictions.case_ids]
    return np.allclose(own, MADE.probabilities[made][order], atol=1e-8)


def with_labels(party, shift):
    lines = zip(
        *(f[1].decode().splitlines() for f in (prediction_file(party), label_file(shift))),
        strict=True,
    )
    return "own.csv", "\n".join(f"{row},{label.split(',')[1]}" for row, label in lines).encode()


def test_closing_makes_a_deal_of_the_files_under_the_seats_names(table):
    deal = table.deal
    assert deal.source.parties == NAMES and deal.predictions.label_count == 200
    assert deal.terms.method.name == "skill"
    for party, name in enumerate(NAMES):
        assert holds(deal, name, party)
        assert deal.sent_files[name] == (hashlib.sha256(prediction_file(party)[1]).hexdigest(),)


def test_while_submissions_are_open_a_page_depends_on_no_label_and_no_other_file(table):
    table.host.open_submissions()
    before = seat_page(table.seats[0].party().view())
    store = table.host.workspace.files(table.host.deal_id)
    table.seats[1].send(prediction_file(3))
    table.change(ReplaceFile(store, True, "truth", label_file(shift=1)))
    table.change(ReplaceFile(store, True, NAMES[2], prediction_file(3)))
    assert seat_page(table.seats[0].party().view()) == before
    assert b"Your share" not in before and b"200" in before
    for forbidden in (table.seats[0].party().offer, lambda: table.seats[0].preview(1)):
        with pytest.raises(RefusedError, match="submissions are open"):
            forbidden()
    with pytest.raises(InputError, match="still open"):
        table.host.put_on_table(table.scenario)


def test_after_closing_no_file_is_taken_and_no_share_shows_until_the_host_says_so(empty):
    for party in (0, 1):
        empty.seats[party].send(prediction_file(party))
    empty.host.close_submissions(label_file())
    assert empty.seats[0].party().view().table is None
    with pytest.raises(RefusedError, match="closed"):
        empty.seats[2].send(prediction_file(2))
    empty.host.put_on_table(empty.scenario)
    assert [seat.party().phase for seat in empty.seats] == ["talking", "talking", "waiting"]


def test_one_file_is_too_few_to_close(empty):
    empty.seats[0].send(prediction_file(0))
    with pytest.raises(InputError, match="1 party has sent"):
        empty.host.close_submissions()
    assert empty.seats[0].party().phase == "sending"


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (("empty.csv", b""), "no rows"),
        (("two.zip", zip_bytes(dict(prediction_file(n, f"{n}.csv") for n in (0, 1)))), "2 tables"),
        (("bomb.zip", zip_bytes({"a.csv": b"0" * (MAX_FILE_BYTES + 1)})), "MB|large"),
        (("long.csv", b"id,party,a,b\n1,x,.4,.6\n2,x,.3,.7\n1,y,.1,.9\n2,y,.2,.8\n"), "own model"),
        (("x" * 300 + ".csv", prediction_file(1)[1]), "304 characters"),
    ],
    ids=["empty", "two tables", "too large", "two parties", "long name"],
)
def test_a_refused_file_leaves_the_earlier_one(empty, sent, cause):
    seat = empty.seats[0]
    seat.send(prediction_file(0))
    with pytest.raises(RefusedError, match=cause):
        seat.send(sent)
    assert seat.party().view().file.name == "model.csv"


def test_a_file_that_needs_a_setting_waits_for_the_host_with_its_doubt(empty):
    empty.seats[0].send(("odd.csv", prediction_file(0)[1].replace(b",0.", b",0.1")))
    assert empty.seats[0].party().view().file.doubt
    empty.seats[1].send(prediction_file(1))
    empty.host.close_submissions()
    with pytest.raises(InputError, match="refused"):
        empty.host.put_on_table(empty.scenario)
    empty.host.open_submissions()
    empty.seats[0].send(prediction_file(0))
    empty.host.close_submissions()
    assert set(empty.deal.source.parties) == set(NAMES[:2]) and holds(empty.deal, NAMES[0], 0)


def test_a_party_cannot_bring_labels_of_its_own(empty):
    empty.seats[0].send(with_labels(0, shift=0))
    assert "labels are not used" in empty.seats[0].party().view().file.notes[0]
    empty.seats[1].send(prediction_file(1, "labels.csv"))
    empty.host.close_submissions()
    empty.change(ResetFile(empty.host.workspace.files(empty.host.deal_id), True, NAMES[0]))
    assert empty.deal.predictions.label_count == 0 and holds(empty.deal, NAMES[1], 1)


def test_a_replaced_file_is_deleted_and_uploads_are_limited(empty):
    seat, store = empty.seats[0], empty.host.workspace.files(empty.host.deal_id)
    for number in range(MAX_UPLOADS):
        seat.send(prediction_file(number % 4))
    assert len(list(store.folder.iterdir())) == 1
    with pytest.raises(RefusedError, match=f"{MAX_UPLOADS} uploads"):
        seat.send(prediction_file(0))
    empty.host.workspace.clear_history(empty.host.deal_id, "host")
    assert len(list(store.folder.iterdir())) == 1


def test_a_correction_keeps_the_partys_place_and_payment_and_a_newcomer_joins(table):
    table.change(SetAmounts(table.scenario, "payments", {NAMES[0]: 5}))
    table.host.open_submissions()
    table.host.add_seat("West")
    table.seats[0].send(prediction_file(3))
    Holder(table.host.workspace, table.host.make_link("West")).send(prediction_file(0))
    table.host.close_submissions()
    assert table.deal.source.parties == (*NAMES, "West")
    assert holds(table.deal, NAMES[0], 3) and holds(table.deal, "West", 0)
    assert table.deal.chosen.payments == {NAMES[0]: 5}


def test_undoing_the_close_loses_no_file_and_the_hosts_own_replacement_stays(empty):
    for party, seat in enumerate(empty.seats):
        seat.send(prediction_file(party))
    empty.host.close_submissions()
    empty.step("undo")
    empty.host.open_submissions()
    empty.host.close_submissions()
    store = empty.host.workspace.files(empty.host.deal_id)
    empty.change(ReplaceFile(store, True, NAMES[0], prediction_file(3)))
    empty.host.open_submissions()
    empty.host.close_submissions()
    assert holds(empty.deal, NAMES[0], 3) and holds(empty.deal, NAMES[1], 1)


def test_a_seat_follows_its_party_through_a_renaming_and_its_undo(table):
    store = table.host.workspace.files(table.host.deal_id)
    table.change(RenameParty(store, True, NAMES[0], "Nord"))
    assert table.seen_by(0).offer.own.party == "Nord"
    table.step("undo")
    assert table.seen_by(0).offer.own.party == NAMES[0]
    table.step("redo")
    table.host.open_submissions()
    table.seats[0].send(prediction_file(3))
    table.host.close_submissions()
    assert table.deal.source.parties == ("Nord", *NAMES[1:]) and holds(table.deal, "Nord", 3)


def test_a_party_of_a_file_that_holds_several_can_replace_its_own_part(home):
    lines = ["id,party,cat,dog,fox"]
    for party, name in enumerate("AB"):
        rows = prediction_file(party)[1].decode().splitlines()[1:]
        lines += [row.replace(",", f",{name},", 1) for row in rows]
    workspace = Workspace(home)
    host = Host(workspace, uploaded_deal(workspace, {"both.csv": "\n".join(lines).encode()}).id)
    host.open_submissions()
    Holder(workspace, host.make_link("A")).send(prediction_file(3))
    host.close_submissions()
    deal = host.overview().deal
    assert uploads_of(deal).applied and sorted(deal.source.parties) == ["A", "B"]
    assert holds(deal, "A", 3) and holds(deal, "B", 1)


def test_a_deal_without_files_takes_none(home):
    workspace = Workspace(home)
    with pytest.raises(InputError, match="not uploaded as files"):
        Host(workspace, workspace.create(sample_deal(), "owner").id).open_submissions()


@pytest.mark.parametrize("names", [[], ["A"], ["A", " a "], ["A", "B" * 200]])
def test_unusable_names_are_refused(names):
    with pytest.raises(InputError):
        placeholders(names)


def test_a_seat_made_by_mistake_can_be_removed(empty):
    empty.host.remove_seat(NAMES[2])
    assert [seat.party for seat in empty.host.overview().seats] == list(NAMES[:2])
    with pytest.raises(DeadLinkError):
        empty.seats[2].party()
    with pytest.raises(InputError, match="needs two"):
        empty.host.remove_seat(NAMES[1])


def resend(host, seat, party):
    host.open_submissions()
    seat.send(prediction_file(party))
    host.close_submissions()
    return host.overview().deal


def test_a_sheet_of_labels_behind_a_doubt_is_not_used_either(empty):
    def rows(sent):
        return [line.split(",") for line in sent[1].decode().splitlines()]

    odd = rows(("", prediction_file(0)[1].replace(b",0.", b",0.1")))
    empty.seats[0].send(("own.xlsx", xlsx_bytes({"scores": odd, "labels": rows(label_file())})))
    empty.seats[1].send(prediction_file(1))
    empty.host.close_submissions()
    store = empty.host.workspace.files(empty.host.deal_id)
    empty.change(CorrectFile(store, True, NAMES[0], {"scale": "logits"}))
    assert empty.deal.predictions.label_count == 0


def test_the_hosts_labels_outlast_the_file_that_they_came_in(home):
    files = {"A.csv": with_labels(0, shift=0)[1], "B.csv": prediction_file(1)[1]}
    host = Host(Workspace(home), uploaded_deal(Workspace(home), files).id)
    before = host.overview().deal.predictions.labels
    deal = resend(host, Holder(host.workspace, host.make_link("A")), 3)
    assert holds(deal, "A", 3) and deal.predictions.labels.tolist() == before.tolist()


def test_after_two_parties_swap_names_a_seat_still_replaces_its_own_file(table):
    store = table.host.workspace.files(table.host.deal_id)
    for original, name in ((0, "Spare"), (2, NAMES[0]), (0, NAMES[2])):
        table.change(RenameParty(store, True, NAMES[original], name))
    deal = resend(table.host, table.seats[0], 3)
    assert holds(deal, NAMES[2], 3) and holds(deal, NAMES[0], 2) and holds(deal, NAMES[1], 1)


def test_a_newcomer_cannot_take_a_former_name(table):
    store = table.host.workspace.files(table.host.deal_id)
    table.change(RenameParty(store, True, NAMES[0], "Nord"))
    with pytest.raises(InputError, match="former name of 'Nord'"):
        table.host.add_seat(NAMES[0])


@pytest.mark.parametrize("member", [0, 1])
def test_a_member_of_a_merged_party_replaces_only_its_own_file(table, member):
    table.change(MergeParties(table.host.workspace.files(table.host.deal_id), NAMES[:2]))
    parties = table.deal.source.parties
    deal = resend(table.host, table.seats[member], 3)
    digests = {hashlib.sha256(prediction_file(n)[1]).hexdigest() for n in (1 - member, 3)}
    assert deal.source.parties == parties and set(deal.sent_files[parties[0]]) == digests
