"""Add-ons on the Retraining page, gains on the board, and the Advice page."""

import io
import zipfile
from dataclasses import replace

import pytest

from bbshare_core import Terms, new_deal, paths, typed_shares
from bbshare_core.deal.changes import ReplaceSource, SetMeasure
from bbshare_core.deal.term_changes import SetMethod
from bbshare_core.jobs import runs, submit, worker
from bbshare_core.jobs.runner import LocalMachine
from bbshare_core.negotiation.party import host_preview
from bbshare_core.reports.documents import documents
from bbshare_core.reports.summary import other_terms
from bbshare_core.storage.deal_file import deal_bytes
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import SetStake, TypeGains, worth_of
from tests.support.add_on_deal import NAMES, add_on_deal, features_csv
from tests.ui.tables import tables
from tests.ui.widgets import labelled, press, text

DEAL = add_on_deal(method="optimal")
TYPED = new_deal("Typed", typed_shares({"A": 3, "B": 1}, 1000), Terms(price=100, currency="USD"))


@pytest.fixture(autouse=True)
def instant_worker(monkeypatch):
    monkeypatch.setattr(submit, "ensure_worker", worker.drain)


@pytest.fixture
def stored(home):
    """Return the stored deal, after any changes."""

    def load(*changes):
        workspace = Workspace(home)
        for change in changes:
            workspace.apply(workspace.ids()[0], change)
        return workspace.load(workspace.ids()[0]).deal

    return load


def go_to(app, name):
    app.switch_page(str(paths.APP_ROOT / "pages" / f"{name}.py")).run()
    assert not app.exception


def test_wrong_features_are_refused_and_right_ones_are_stored(open_page, stored):
    app = open_page("retraining", replace(DEAL, features=None))
    press(app, "Retrain without features")
    assert "only a floor" in text(app.warning)
    app.file_uploader[0].upload("cases.csv", features_csv(DEAL, skip=3), "text/csv").run()
    assert "lacks the ids of 3" in text(app.error) and stored().features is None
    app.file_uploader[0].upload("cases.csv", features_csv(DEAL), "text/csv").run()
    assert stored().features.values == pytest.approx(DEAL.features.values)
    assert "the features have changed" in text(app.warning)


def test_advice_on_a_floor_does_not_rule_out_all_terms(open_page, stored):
    app = open_page("retraining", replace(DEAL, features=None))
    press(app, "Retrain without features")
    stored(SetStake("point_values", NAMES[0], 1), SetStake("costs", NAMES[0], 1e6))
    go_to(app, "advice")
    assert "too early to say" in text(app.markdown) and "No terms suit" not in text(app.markdown)


def test_a_curve_serves_the_other_pages_until_the_ensemble_changes(open_page, stored):
    app = open_page("retraining", DEAL)
    press(app, "Retrain every party")
    assert tables(app)[0]["Party"] == list(NAMES) and tables(app)[0]["Result"][0] == "better"
    gains = tables(app)[0]["Gain, points"]
    go_to(app, "guarantee")
    assert tables(app)[0]["Gain, points"] == gains

    app.session_state["first view"] = "Goals"
    go_to(app, "payments")
    assert "as measured with an add-on" in text(app.caption)
    assert "Without any rows it scores" in text(app.caption)
    stored(SetStake("point_values", NAMES[0], 50))
    go_to(app, "advice")
    assert "Everyone gains" in text(app.markdown) and "outdated" not in text(app.warning)

    stored(SetMeasure("auc"), SetMethod(DEAL.chosen.id, {"name": "learned"}))
    assert "another measure" in text(app.run().warning)
    for page in ("advice", "payments", "retraining"):
        go_to(app, page)
        assert "outdated" in text(app.warning), page


def test_each_figure_that_was_entered_for_another_measure_is_named(open_page, stored):
    app = open_page("payments", DEAL)
    stored(
        *(SetStake("point_values", name, 50) for name in NAMES), TypeGains({NAMES[0]: {99: 500}})
    )
    assert "another measure" not in text(app.run().warning)
    stored(SetMeasure("auc"), SetStake("point_values", NAMES[0], 60))
    for page in ("payments", "advice"):
        go_to(app, page)
        assert f"value of '{NAMES[1]}', and the gains of '{NAMES[0]}'." in text(app.warning)
    assert "above 100 points" in text(app.warning)


def test_without_labels_the_board_asks_for_them(open_page):
    app = open_page("payments", add_on_deal(labels=0))
    assert "add some labels under Parties, and retrain" in text(app.caption)


def test_a_stopped_run_of_add_ons_resumes_without_training_again(home, monkeypatch):
    workspace, work = Workspace(home), LocalMachine.work
    draft = workspace.create(DEAL, "owner")

    def cancel_at_the_end(self, dataset, tasks):
        left = len(tasks)
        for update in work(self, dataset, tasks):
            if not (left := left - len(update[1])):
                runs.cancel(runs.all_runs(workspace)[0])
            yield update

    monkeypatch.setattr(LocalMachine, "work", cancel_at_the_end)
    submit.submit_add_ons(workspace, draft)
    (run,) = runs.all_runs(workspace)
    assert (run.state, run.answer()) == ("cancelled", None)
    monkeypatch.delattr(LocalMachine, "work")
    submit.restart(workspace, run)
    assert runs.all_runs(workspace)[0].answer().curves.model == "add-on"


def test_typed_gains_lead_to_a_scenario(open_page, stored):
    app = open_page("advice", TYPED)
    assert "To find out, enter what rows gain" in text(app.markdown)
    app.file_uploader[0].upload("gains.csv", b"party,rows,points\nC,500,4", "text/csv").run()
    assert "there is no party 'C'" in text(app.error)
    app.file_uploader[0].upload("gains.csv", b"party,rows,points\nB,500,4", "text/csv").run()
    labelled(app.number_input, "Point value of B").set_value(100).run()
    labelled(app.number_input, "Cost of A").set_value(900).run()
    assert "No terms suit everyone" in text(app.markdown) and "A is $500.0" in text(app.markdown)
    labelled(app.number_input, "Cost of A").set_value(100).run()
    assert tables(app)[0]["Surplus"] == ["+$149.99", "+$150.01"]  # the price is rounded
    press(app, "Make this a new scenario")
    assert app.title[0].value == "Payments"
    assert stored().scenarios["Suggested terms"].payments == {"B": pytest.approx(250, abs=0.1)}


def test_the_two_terms_are_set_on_payments(open_page, stored):
    app = open_page("payments", TYPED)
    for label, value in (("Free part, %", 40), ("Host's fee, in total", 8)):
        labelled(app.number_input, label).set_value(value).run()
    assert (stored().terms.free, stored().terms.host_fee) == (0.4, 8)
    assert other_terms(stored().terms) == ["free part 40%", "host's fee $8.00"]


def test_values_follow_a_renamed_party_and_no_document_holds_them(home):
    deal = TypeGains({NAMES[0]: {100: 4.5}}).apply(DEAL)
    for kind, amount in (("point_values", 987_654), ("costs", 876_543)):
        deal = SetStake(kind, NAMES[0], amount).apply(deal)
    renamed = ReplaceSource(replace(DEAL.source, parties=("New", NAMES[1])), {NAMES[0]: "New"})
    assert worth_of(renamed.apply(deal)).point_values == {"New": 987_654}

    def contents(deal):
        made = {name: make() for name, make in documents(deal).items()} | {"deal": deal_bytes(deal)}
        for name, content in made.items():
            if zipfile.is_zipfile(buffer := io.BytesIO(content)):
                archive = zipfile.ZipFile(buffer)
                kept = [
                    part for part in archive.namelist() if not part.endswith(("core.xml", ".npz"))
                ]
                made[name] = [archive.namelist(), *map(archive.read, kept)]  # those two hold times
        return made

    assert contents(deal) == contents(DEAL)


def test_a_partys_page_has_its_measured_gain_and_says_when_that_is_outdated(
    open_page, stored, home
):
    press(open_page("retraining", replace(DEAL, features=None)), "Retrain without features")

    def gain(deal):
        workspace = Workspace(home)
        view = host_preview(workspace, workspace.ids()[0], NAMES[0], deal.chosen.id)
        return view.table.offer.gain

    fresh = gain(deal := stored())
    assert "95% interval" in fresh.about and "earlier ensemble" not in fresh.doubt
    assert "earlier ensemble" in gain(stored(SetMethod(deal.chosen.id, {"name": "average"}))).doubt
