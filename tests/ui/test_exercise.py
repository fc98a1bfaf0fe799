"""The teacher's page."""

import pytest

from bbshare_core.exercise.teacher import Teacher
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.text import literal
from tests.support.exercise import GOOD_PAYMENTS, agree
from tests.ui.tables import tables
from tests.ui.tabs import new_tab
from tests.ui.widgets import labelled, press, text


@pytest.fixture
def started(home, monkeypatch):
    """The page after making tables for ten students, with its teacher and its exercise."""
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    app = new_tab("exercise")
    labelled(app.number_input, "Students").set_value(10)
    press(app, "Make the tables")
    teacher = Teacher(Workspace(home), app.session_state["visitor"])
    (exercise,), _ = teacher.exercises()
    return app, teacher, exercise


def downloads(app):
    return [button.proto.label for button in app.get("download_button")]


def test_without_a_shared_server_there_is_nothing_to_start():
    app = new_tab("exercise")
    assert "tables of four" in text(app.markdown) and not app.number_input


def test_the_briefs_and_surpluses_wait_for_the_debrief(started):
    app, teacher, exercise = started
    agree(teacher.workspace, exercise.tables[1], GOOD_PAYMENTS, price=12_000, free=0.25)
    app.run()
    assert "Agreed: 1 of 2 tables. Seats taken: 0 of 8." in text(app.markdown)
    assert "Bigcity Motor at table 1, and of Bigcity Motor at table 2" in text(app.markdown)
    (progress,) = tables(app)
    assert progress["Table"] == ["1", "2: agreed"] and progress["Free part"] == ["100%", "25%"]
    assert not app.get("plotly_chart") and downloads(app) == [
        literal("Download 8 cards for http://localhost:8501")
    ]

    app.session_state[f"debrief of {exercise.id}"] = True
    app.run()
    _, surpluses, briefs = tables(app)
    assert "Everyone gains in 1 of 1 agreement." in text(app.markdown)
    assert surpluses["Outcome"][2:] == ["Not agreed", "All gain"]
    assert briefs["Cost of taking part"][1] == "$4,000.00"
    assert app.get("plotly_chart") and "Download the results" in downloads(app)


def test_after_a_reload_the_cards_are_gone_until_new_links_are_made(started):
    app, _, _ = started
    del app.session_state["tokens"]
    app.run()
    assert "cannot be printed again" in text(app.markdown) and downloads(app) == []
    labelled(app.selectbox, "Seat").select("Table 2, Tinytown Auto").run()
    press(app, "Replace the link")
    assert downloads(app) == [literal("Download 1 card for http://localhost:8501")]
    labelled(app.selectbox, "Seat").select("Every seat").run()
    press(app, "Replace the link")
    assert downloads(app) == [literal("Download 8 cards for http://localhost:8501")]


def test_another_visitor_sees_no_exercise_and_the_teacher_can_delete_it(started):
    app, teacher, exercise = started
    assert tables(new_tab("exercise")) == []
    press(app, "Yes, delete it")
    assert tables(app) == [] and not any(map(teacher.workspace.holds, exercise.tables))


def test_a_click_on_a_page_that_has_not_seen_the_latest_exercise_starts_no_other(started):
    app, teacher, _ = started
    teacher.start(4)
    press(app, "Make the tables")
    assert len(teacher.exercises()[0]) == 2
    press(app, "Make the tables")
    assert len(labelled(app.selectbox, "Exercise").options) == 3
