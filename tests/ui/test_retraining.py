import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from bbshare_core import paths
from bbshare_core.deal.changes import SetMeasure
from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.deal.terms import Terms
from bbshare_core.jobs import runs, submit, worker
from bbshare_core.jobs.runner import Runner
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.methods.choice import Method
from tests.support.rare_table import RARE_CLASS, rare_deal
from tests.ui.tables import tables
from tests.ui.widgets import labelled, press, text

NAMES = ("**a**", "<b>x</b>")


@pytest.fixture(autouse=True)
def instant_worker(monkeypatch):
    monkeypatch.setattr(submit, "ensure_worker", worker.drain)


@pytest.fixture(scope="module")
def deal():
    setup = Setup(parties=2, ownership=((0, 1), tuple(range(2, 10))), names=NAMES, epochs=15)
    predictions, files = simulate(make_collaboration(setup, {}), {}, Runner())
    return new_deal("Quick", predictions, Terms(Method("optimal")), files)


def test_a_result_is_shown_and_marked_once_its_terms_change(open_page, deal, home):
    app = open_page("retraining", deal)
    press(app, "Retrain every party")
    assert "Every party improves" in text(app.markdown)
    assert tables(app)[0]["Party"] == list(NAMES)
    assert "vacuous" in text(app.caption)
    assert not app.warning

    workspace = Workspace(home)
    draft = workspace.load(workspace.ids()[0])
    workspace.apply(draft.id, SetAmounts(draft.deal.chosen.id, "payments", {NAMES[0]: "max"}))
    assert "terms have changed" in text(app.run().warning)
    press(app, "Retrain every party")
    assert not app.warning
    assert tables(app)[0]["Reward rows"] == ["500", "500"]


@pytest.mark.parametrize(
    ("topic", "button", "column"),
    [
        ("payment", "Sweep this party's payment", "Bought, points"),
        ("alpha", "Sweep α", "α"),
        ("cases", "Sweep the number of cases", "Shared cases"),
        ("method", "Try every method", "Method"),
    ],
)
def test_sweeps(open_page, deal, topic, button, column):
    app = open_page("retraining", deal)
    labelled(app.button_group, "Question").set_value(topic).run()
    app.number_input(key="deal seeds").set_value(1)
    press(app, button)
    assert not app.error
    assert len(set(tables(app)[0][column])) >= 4
    assert len(app.get("plotly_chart")) == 1


def test_other_deals_are_offered_a_simulation_and_stay_as_they_are(open_page, home):
    app = open_page("retraining", new_deal("Typed", typed_shares(dict.fromkeys(NAMES, 0.5))))
    workspace = Workspace(home)
    (typed,) = workspace.ids()
    assert "cannot be retrained" in text(app.markdown)
    press(app, "Simulate these parties")
    made = workspace.load(workspace.ids()[0]).deal
    assert (made.name, made.source.parties) == ("Typed (simulated)", NAMES)
    assert workspace.status(typed).revision == 1
    assert "Retrain every party" in [button.label for button in app.button]


def test_latest_gains(open_page, deal):
    def script():
        from bbshare_core.ui import state
        from bbshare_core.ui.retraining.latest import latest_gains

        state.begin()
        latest_gains()

    app = open_page("retraining", deal)
    assert "Nothing has been measured" in text(AppTest.from_function(script).run().caption)
    press(app, "Retrain every party")
    (table,) = tables(AppTest.from_function(script).run())
    assert table["Gain, points"] == tables(app)[0]["Gain, points"]


def test_a_party_measures_its_own_gain(open_page, deal):
    def rows(header, line, count):
        return "\n".join([header, *(line(row) for row in range(count))]).encode()

    app = open_page("retraining", deal)
    labelled(app.button_group, "Question").set_value("own").run()
    for key, content in {
        "own training": rows("x,y", lambda row: f"{row / 40},low", 40),
        "own cases": rows("id,x", lambda row: f"c{row},{row / 20}", 40),
        "own reward": rows("id,low,high", lambda row: f"c{row},{int(row < 20)},{row // 20}", 40),
        "own test": rows("x,y", lambda row: f"{row / 30},{'high' if row >= 30 else 'low'}", 60),
    }.items():
        app.file_uploader(key=key).upload(f"{key}.csv", content, "text/csv")
    assert labelled(app.run().multiselect, "Features").value == ["x"]
    press(app, "Measure my gain")
    assert tables(app)[0]["Result"] == ["better"]


def test_results_and_goals_follow_the_measure_without_a_new_run(open_page, home):
    app = open_page("retraining", rare_deal())
    workspace = Workspace(home)
    (deal_id,) = workspace.ids()
    press(app, "Retrain every party")
    assert "mean test AUC" in text(app.markdown)
    assert f"the rarest class, '{RARE_CLASS}'" in text(app.caption)
    labelled(app.button_group, "Question").set_value("payment").run()
    press(app, "Sweep this party's payment")
    in_auc = tables(app)[0]["After"]

    workspace.apply(deal_id, SetMeasure("log-loss"))
    assert "the log loss of A" in text(app.run().markdown)
    assert tables(app)[0]["After"] != in_auc
    assert "terms have changed" not in text(app.warning)
    assert len(runs.runs_of(workspace, deal_id)) == 2

    app.session_state["payments view"] = "Goals"
    app.switch_page(str(paths.APP_ROOT / "pages" / "payments.py")).run()
    assert "About " in text(app.markdown)
    app.session_state["payments view"] = "Goals"
    labelled(app.number_input, "Test log loss, at most").set_value(0.01).run()
    assert "No payment reached it: the best that was measured is 0." in text(app.markdown)


def test_a_run_of_the_release_says_that_it_holds_only_accuracy(open_page, home):
    stored = Path(__file__).parents[1] / "jobs" / "stored_v1"
    app = open_page("retraining", rare_deal())
    press(app, "Retrain every party")
    (run,) = runs.all_runs(Workspace(home))
    shutil.copy(stored / runs.ANSWER, run.folder)
    assert "in accuracy, not AUC: an earlier release" in text(app.run().info)
    assert "%" in tables(app)[0]["After"][0]
