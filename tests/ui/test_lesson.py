"""The lesson off the straight path."""

import pytest

from bbshare_core.deal.term_changes import SetAmounts, SetMethod
from bbshare_core.importing.changes import DiscardFiles
from bbshare_core.jobs import runs, submit
from bbshare_core.rates.changes import AddTables
from bbshare_core.rates.presets import example_table
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.text import literal
from tests.ui.tables import tables
from tests.ui.tabs import draft_of, go_to, new_tab
from tests.ui.test_lesson_answers import RIGHT
from tests.ui.widgets import labelled, press, text


@pytest.fixture
def workspace(home):
    return Workspace(home)


def names(workspace):
    return sorted(workspace.load(deal_id).deal.name for deal_id in workspace.ids())


def add_tables(workspace, app):
    deal_id, files = draft_of(app).id, [("farms.csv", csv_bytes(example_table()))]
    return workspace.apply(deal_id, AddTables(workspace.files(deal_id), files, None))


def test_next_keeps_uploaded_tables_and_back_finds_them(workspace):
    app = new_tab(lesson="1")
    mine = add_tables(workspace, app)
    press(app, "Next")
    assert "is kept in the deal “Lesson 1" in text(app.toast)
    press(app, "Back")
    assert draft_of(app).deal.attachments == mine.deal.attachments


@pytest.mark.parametrize("button", ["Reset", "Leave the lesson"])
def test_own_work_becomes_an_ordinary_deal(workspace, button):
    app = new_tab(lesson="1")
    mine = add_tables(workspace, app)
    press(app, button)
    kept = workspace.load(mine.id).deal
    assert (kept.name, kept.attachments) == ("Your work from lesson step 1", mine.deal.attachments)
    assert "Leave the lesson" not in [button.label for button in new_tab(deal=mine.id).button]


def test_nothing_is_left_of_reloads_links_and_tried_terms(workspace):
    workspace.create(sample_deal("fig4"), "")
    for number in "4124":
        app = new_tab(lesson=number)
    draft = draft_of(app)
    workspace.apply(draft.id, SetAmounts(draft.deal.chosen.id, "payments", {"[0]": 1}))
    workspace.apply(draft.id, DiscardFiles())
    press(app, "Next")
    assert names(workspace) == ["Lesson 5: Equal shares, unequal payments", "Paper, Fig. 4"]
    press(app, "Leave the lesson")
    assert names(workspace) == [draft_of(app).deal.name] == ["Paper, Fig. 4"]
    assert not app.warning and "lesson" not in app.query_params


def test_two_tabs_at_different_steps_leave_each_other_alone(workspace):
    first, second = new_tab(lesson="1"), new_tab(lesson="2")
    shown = [draft_of(tab.run()).id for tab in (first, second)]
    assert [draft_of(tab.run()).id for tab in (first, second)] == shown
    assert sorted(workspace.ids()) == sorted(shown) and not first.warning


def test_cheating_keeps_the_method_and_the_payments(workspace):
    app = new_tab(lesson="6")
    press(app, literal(RIGHT[5]))
    draft = draft_of(app)
    workspace.apply(draft.id, SetMethod(draft.deal.chosen.id, {"name": "optimal"}))
    workspace.apply(draft.id, SetAmounts(draft.deal.chosen.id, "payments", {"[0]": 100}))
    labelled(app.run().toggle, "Cheat: round the probabilities").set_value(True).run()
    deal = draft_of(app).deal
    assert deal.source.digest != draft.deal.source.digest
    assert (deal.terms.method.name, deal.terms.payments) == ("optimal", {"[0]": 100})
    press(app, "Next")
    assert draft.id not in workspace.ids()


def test_the_card_shows_only_over_the_steps_deal(workspace):
    workspace.create(sample_deal("fig4"), "")
    app = new_tab(lesson="1")
    labelled(app.sidebar.selectbox, "Deal").select("Paper, Fig. 4").run()
    assert app.title[0].value == "Parties" and "lesson" not in app.query_params
    labelled(app.sidebar.selectbox, "Deal").select("Lesson 1: Why share predictions").run()
    assert "Your prediction" in text(app.markdown)


def test_a_reload_keeps_the_answer_and_starting_again_forgets_it():
    press(new_tab(lesson="1"), literal(RIGHT[0]))
    app = new_tab(lesson="1")
    assert f"You predicted: {RIGHT[0]}. Right." in text(app.markdown)
    press(go_to(app, "lesson"), "Start the lesson")
    assert "Your prediction" in text(app.markdown)


def test_the_teachers_address_gives_a_student_a_copy(monkeypatch):
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    teacher = new_tab(lesson="1")
    press(teacher, literal(RIGHT[0]))
    assert list(teacher.query_params) == ["lesson"]
    student = new_tab(lesson="1", deal=draft_of(teacher).id)  # as an earlier release wrote it
    assert draft_of(student).id != draft_of(teacher).id
    assert len(labelled(student.sidebar.selectbox, "Deal").options) == 1
    assert "Your prediction" in text(student.markdown)


def test_the_retraining_step_needs_no_worker(workspace, monkeypatch):
    monkeypatch.delattr(submit, "ensure_worker")
    app = new_tab("retraining", lesson="8")
    press(app, literal(RIGHT[7]))
    assert "Every party improves" in text(app.markdown) and not app.warning
    assert tables(app)[0]["Result"] == ["better"] * 5
    assert "measured beforehand" in text(app.caption)
    press(app, "Next")
    assert not runs.all_runs(workspace) and len(workspace.ids()) == 1
