"""Files whose purpose is in doubt, and corrections that would move money."""

import json

import pytest

from bbshare_core import paths, settle
from bbshare_core.deal.changes import RenameDeal
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.importing.uploads import uploads_of
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.storage.workspace import Workspace
from tests.importing.samples import THREE, clean, csv, each, zipped
from tests.ui.tables import tables
from tests.ui.widgets import labelled, press, text, upload

NEW, MORE, REPLACE = "Prediction files", "Add a party or labels", "Replace this file"
APPLY = "Apply this change"
ANN, BOB = THREE["ann"], THREE["bob"]
WORSE_BOB = csv(BOB.frame().assign(bird=BOB.p[:, 1], cat=BOB.p[:, 0]))
BROKEN_BOB = csv(BOB.frame()) + "c040,cat,1,,0\n"
LABELS = {"labels.csv": csv({"id": ANN.ids, "label": ANN.truth})}


def draft(app):
    return app.session_state["visit"].draft


def digests(app):
    return {file.name: file.digest for file in uploads_of(draft(app).deal).own.files}


def buttons(app):
    return [button.label.replace("\\", "") for button in app.button]


@pytest.fixture
def deal_of(open_page, home):
    """Start a deal from files, in which everybody pays the most."""

    def start(files=None):
        app = upload(open_page("parties"), NEW, files or clean())
        press(app, "Use these predictions")
        most = dict.fromkeys(THREE, "max")
        Workspace(home).apply(
            draft(app).id, SetAmounts(draft(app).deal.chosen.id, "payments", most)
        )
        return app.run()

    return start


@pytest.mark.parametrize("name", ["bob.csv", "bob (1).csv", "Bob(2).txt", "bob - Copy.csv"])
def test_a_second_file_of_a_party_replaces_the_first(deal_of, name):
    app = deal_of()
    before = digests(app)
    upload(app, MORE, {name: WORSE_BOB})
    press(app, "Replace")
    assert digests(app) == before
    press(app, APPLY)
    assert [party for party, digest in digests(app).items() if digest != before[party]] == ["bob"]


def test_both_files_can_be_kept_and_are_then_pointed_out(open_page):
    app = upload(open_page("parties"), NEW, clean())
    upload(app, "Add more files", {"bob.csv": WORSE_BOB})
    press(app, "Keep both")
    assert "'bob' and 'bob (2)' are named like versions of one file" in text(app.warning)


def test_the_preview_shows_what_accepting_does_and_cancel_does_nothing(deal_of):
    app = deal_of()
    before = draft(app)
    press(app, "Drop this party")
    press(app, "Cancel")
    assert draft(app).status == before.status and APPLY not in buttons(app)
    press(app, "Drop this party")
    (shown,) = (table for table in tables(app) if "Net payoff" in table)
    press(app, APPLY)
    old, new = (settle(deal.source, deal.terms) for deal in (before.deal, draft(app).deal))
    money = old.terms.money
    assert shown["Share"][:2] == [
        f"{old.shares[0]:.1%} → none",
        f"{old.shares[1]:.1%} → {new.shares[0]:.1%}",
    ]
    nets = (money(net, signed=True) for net in (old.net_payoffs[1], new.net_payoffs[0]))
    assert shown["Net payoff"][1] == " → ".join(nets)


def test_a_preview_that_another_tab_outdates_is_shown_again(deal_of, home):
    app = deal_of()
    press(app, "Drop this party")
    Workspace(home).apply(draft(app).id, RenameDeal("Other"))
    press(app, APPLY)
    assert "ann" in draft(app).deal.source.parties
    press(app, APPLY)
    assert "ann" not in draft(app).deal.source.parties


def test_nothing_is_asked_where_no_number_changes(deal_of):
    app = deal_of()
    labelled(app.text_input, "Party name").input("Anna").run()
    upload(app, REPLACE, {"export.csv": csv(ANN.frame(), sep=";")})
    assert draft(app).deal.source.parties[0] == "Anna" and "export.csv" in draft(app).status.undo
    upload(app, MORE, {"bob (1).csv": clean()["bob.csv"]})
    assert "here already" in text(app.info) and "Cancel" not in buttons(app)


@pytest.mark.parametrize(
    ("answer", "changed"), [("Use it as the file of 'bob'", "bob"), ("Use it for 'ann'", "ann")]
)
def test_a_replacement_named_after_another_party_is_asked_about(deal_of, answer, changed):
    app = deal_of()
    before = digests(app)
    upload(app, REPLACE, {"bob.csv": WORSE_BOB})
    app.button[buttons(app).index(answer)].click().run()
    press(app, APPLY)
    assert [party for party, digest in digests(app).items() if digest != before[party]] == [changed]


def test_a_dropped_file_comes_back_when_it_is_uploaded_again(deal_of):
    app = deal_of()
    press(app, "Drop this party")
    press(app, APPLY)
    upload(app, MORE, {"ann.csv": clean()["ann.csv"]})
    press(app, APPLY)
    assert draft(app).deal.source.parties == tuple(THREE)


def test_labels_in_the_box_for_a_new_deal_are_offered_to_the_current_one(deal_of):
    app = deal_of(each(THREE, lambda x: csv(x.frame().drop(columns="label"))))
    upload(app, NEW, LABELS)
    press(app, "Add to this deal")
    press(app, APPLY)
    assert draft(app).deal.source.label_count == 40 and not uploads_of(draft(app).deal).waiting


def test_a_refused_replacement_is_marked_and_is_mentioned_on_other_pages(deal_of):
    app = deal_of()
    labelled(app.selectbox, "Check or correct a file").select("bob").run()
    upload(app, REPLACE, {"bob.csv": BROKEN_BOB})
    assert "keeps the predictions that it had" in text(app.error) and not app.toast
    assert app.dataframe[0].value["Status"].tolist() == ["on hold", "refused", "on hold"]
    for page in ("contributions", "payments", "handover", "parties"):
        app.switch_page(str(paths.APP_ROOT / "pages" / f"{page}.py")).run()
        assert "files was refused" in text(app.warning), page


@pytest.mark.parametrize(
    ("files", "typed", "name"),
    [
        (clean(), "", "ann, bob and cyd"),
        ({"pilot.zip": zipped(clean())}, "", "pilot"),
        (clean(), " Spring  pilot ", "Spring pilot"),
    ],
)
def test_a_new_deal_is_named_after_its_files_or_as_typed(open_page, files, typed, name):
    app = upload(open_page("parties"), NEW, files)
    labelled(app.text_input, "Name of the new deal").input(typed)
    press(app, "Use these predictions")
    assert draft(app).deal.name == name


@pytest.mark.parametrize("edited_meanwhile", [False, True])
def test_starting_a_deal_leaves_the_previous_one_as_it_was(open_page, home, edited_meanwhile):
    app, workspace = open_page("parties"), Workspace(home)
    origin = workspace.apply(draft(app).id, RenameDeal("Mine"))
    upload(app.run(), NEW, clean())
    if edited_meanwhile:
        workspace.apply(origin.id, RenameDeal("Still mine"))
    labelled(app.text_input, "Party name").input("Anna").run()
    press(app, "Use these predictions")
    left = workspace.load(origin.id)
    assert uploads_of(left.deal).waiting is None
    if edited_meanwhile:
        assert left.deal.name == "Still mine"
    else:
        assert left.status.undo == origin.status.undo


def test_a_harmless_note_is_only_a_caption_on_its_file(deal_of):
    app = deal_of(each(THREE, lambda x: csv(x.frame().rename(columns={"id": "case_id"}))))
    assert text(app.caption).count("'case_id' was read as") == 1
    assert "case_id" not in text(app.warning) + term_sheet(draft(app).deal).decode()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x" * 300 + ".csv": WORSE_BOB}, "its name has 304 characters"),
        ({"all.json": json.dumps(dict.fromkeys(["a\ud800", "b"], ANN.p.tolist()))}, "broken char"),
    ],
    ids=["long", "surrogate in a party"],
)
def test_a_name_that_cannot_be_stored_gets_a_message(deal_of, files, cause):
    assert cause in text(upload(deal_of(), MORE, files).error)


def test_a_deal_that_is_started_from_files_holds_their_digests(deal_of):
    app = deal_of()
    assert draft(app).deal.sent_files == {name: (digests(app)[name],) for name in THREE}
