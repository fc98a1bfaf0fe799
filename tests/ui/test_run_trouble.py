"""Runs that are lost, damaged or out of sight, and deletions that fail."""

import json
import shutil
from pathlib import Path

import pytest

from bbshare_core.jobs import runs, submit, worker
from bbshare_core.retraining.question import Question
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.lesson import shipped
from bbshare_core.ui.lesson.steps import STEPS
from tests.ui.tabs import draft_of, go_to, new_tab
from tests.ui.widgets import labelled, press, text

READERS = ("guarantee", "advice", "payments", "scenarios", "handover", "retraining")


@pytest.fixture
def workspace(home, monkeypatch):
    monkeypatch.setattr(submit, "ensure_worker", lambda workspace: None)
    return Workspace(home)


@pytest.fixture
def draft(workspace):
    return workspace.create(STEPS[7].deal(), "")


@pytest.fixture
def done(workspace, draft):
    shipped.add_run(workspace, draft)
    return runs.all_runs(workspace)[0].folder


@pytest.fixture
def lost(workspace, draft):
    submit.submit_retraining(workspace, draft, Question("alpha", "[0]", seeds=1))
    (folder,) = runs.waiting_folders(workspace)
    (folder / runs.QUEUED).unlink()
    return folder


def messages(app):
    return text([*app.error, *app.warning])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:20])


def edited(change):
    def edit(path):
        fields = json.loads(path.read_bytes())
        change(fields)
        path.write_text(json.dumps(fields))

    return edit


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (runs.ANSWER, cut_short),
        (runs.ANSWER, Path.unlink),
        (runs.ANSWER, edited(lambda answer: answer["curves"].update(by_measure={}))),
        (runs.STATUS, cut_short),
        (runs.SPEC, Path.unlink),
        (runs.SPEC, edited(lambda spec: spec.update(created=1e300))),
    ],
)
def test_damage_gets_a_message_and_a_way_on_everywhere(workspace, done, name, damage):
    damage(done / name)
    app = new_tab()
    for page in READERS:
        app.session_state["payments view"] = "Goals"
        app.session_state["fold Runs of this deal"] = True
        assert messages(go_to(app, page)).count(name) == 1, page
        assert labelled(app.button, "Discard")
    assert {"Retrain every party", "Delete"} <= {button.label for button in app.button}
    press(app, "Discard")
    assert not done.exists() and not messages(app)


def test_results_outlive_a_damaged_status(done):
    cut_short(done / runs.STATUS)
    app = new_tab("retraining")
    press(app, "Keep the results")
    assert text(app.markdown).startswith("Every party improves") and not messages(app)


def test_a_lost_run_is_announced_on_any_page_and_behind_another_result(lost, done):
    app = new_tab()
    for page in ("contributions", "retraining"):
        assert messages(go_to(app, page)).count("was lost") == 1
    press(app, "Restart")
    assert runs.read_run(lost).state == "queued" and not messages(app)


def test_a_restart_mends_a_status_and_explains_a_damaged_input(workspace, lost):
    (lost / runs.STATUS).write_text("{")
    cut_short(lost / runs.INPUT / "predictions.npz")
    app = new_tab()
    assert "status.json: it is damaged" in messages(app)
    press(app, "Restart")
    worker.drain(workspace)
    assert "stored input is damaged. Discard it" in messages(app.run())
    assert runs.STATUS not in messages(app) and str(lost) not in messages(app)


def test_a_new_tab_shows_a_running_simulation_and_then_offers_it(workspace, draft):
    submit.submit_simulation(workspace, draft, Setup(parties=2, epochs=1), title="Pair")
    app = new_tab()
    assert "The simulation “Pair”: next in the queue" in app.get("progress")[0].proto.text.replace(
        "\\", ""
    )
    worker.drain(workspace)
    manifest = runs.all_runs(workspace)[0].folder / runs.SIMULATION / "simulation.json"
    whole = manifest.read_bytes()
    cut_short(manifest)
    press(app.run(), "Open as a new deal")
    assert "is damaged. Discard it, and simulate again" in messages(app)
    manifest.write_bytes(whole)
    press(app, "Open as a new deal")
    assert draft_of(app).deal.name == "Pair"


def test_an_emptied_choice_of_question_keeps_the_last_one(done):
    app = new_tab("retraining")
    labelled(app.button_group, "Question").set_value("alpha").run()
    labelled(app.button_group, "Question").set_value(None).run()
    assert not app.exception and labelled(app.button_group, "Question").value == "alpha"


def refuse(*_):
    raise PermissionError(13, "Permission denied")


def test_a_refused_deletion_says_so_and_changes_nothing(workspace, draft, lost, monkeypatch):
    app = new_tab("scenarios")
    monkeypatch.setattr(Path, "rename", refuse)
    for button, what in (("Discard", "The run “Sweep"), ("Yes, delete the deal", "The deal")):
        press(app, button)
        assert what in text(app.error) and "not be deleted (Permission denied)" in text(app.error)
    assert draft_of(app).id == draft.id and runs.read_run(lost).state == "lost"


def test_files_that_outlast_their_deal_are_reported(workspace, draft, monkeypatch):
    app = new_tab("scenarios")
    monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)
    press(app, "Yes, delete the deal")
    assert "some of its files could not be deleted" in text(app.error)
    assert workspace.ids() == [draft_of(app).id] != [draft.id]


@pytest.mark.parametrize("page", ["scenarios", "handover"])
def test_the_download_says_that_it_leaves_out_runs(workspace, draft, page):
    app = new_tab(page)
    assert "leaves out" not in text(app.info)
    shipped.add_run(workspace, draft)
    assert "leaves out the results of 1 run and the measured curves" in text(app.run().info)
