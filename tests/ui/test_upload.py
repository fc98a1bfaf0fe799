"""The Upload tab, on files that are already in the deal's folder."""

import pytest

from bbshare_core.importing.changes import AddFiles, MergeParties
from bbshare_core.storage.workspace import Workspace
from tests.importing.samples import THREE, as_bytes, clean, csv, each, parties, zipped
from tests.ui.widgets import labelled


@pytest.fixture
def uploaded(open_page, home):
    def upload(files):
        app = open_page("parties")
        workspace, deal_id = Workspace(home), app.session_state["visit"].draft.id
        sent = [(name, as_bytes(text)) for name, text in files.items()]
        workspace.apply(deal_id, AddFiles(workspace.files(deal_id), False, sent))
        return app.run()

    return upload


def press(app, label):
    assert not labelled(app.button, label).click().run().exception


def source(app):
    return app.session_state["visit"].draft.deal.source


def test_labels_that_may_count_from_1_are_asked_about(uploaded):
    app = uploaded(each(THREE, lambda x: csv(x.frame().assign(label=x.y + 1))))
    assert labelled(app.button, "Use these predictions").disabled
    press(app, "Use this mapping")
    press(app, "Use these predictions")
    assert source(app).labels.tolist() == THREE["ann"].y.tolist()


def test_a_bad_correction_keeps_the_deal_and_can_be_undone(uploaded):
    app = uploaded(clean())
    press(app, "Use these predictions")
    before = source(app).digest
    labelled(app.selectbox, "Scale").select("log-probabilities").run()
    assert "above 0" in app.error[0].value and source(app).digest == before
    press(app, "Remove its corrections")
    assert not app.error and source(app).digest == before


def test_a_party_is_dropped_and_brought_back(uploaded):
    app = uploaded(clean())
    press(app, "Use these predictions")
    press(app, "Drop this party")
    press(app, "Apply this change")
    assert source(app).parties == ("bob", "cyd")
    press(app, "Bring back ann")
    press(app, "Apply this change")
    assert source(app).parties == ("ann", "bob", "cyd")


def test_the_label_column_and_what_a_file_holds_are_corrected(uploaded):
    ann = THREE["ann"]
    files = each(THREE, lambda x: csv(x.frame().drop(columns="label")))
    app = uploaded(files | {"a.csv": csv({"id": ann.ids, "label": ann.truth, "second": ann.top})})
    labelled(app.selectbox, "The file holds").select("true labels").run()
    labelled(app.selectbox, "Label column").select("second").run()
    press(app, "Use these predictions")
    assert source(app).parties == tuple(THREE)
    assert source(app).labels.tolist() == ann.p.argmax(axis=1).tolist()


def test_a_name_that_is_taken_is_refused(uploaded):
    app = uploaded(clean())
    labelled(app.text_input, "Party name").input("bob").run()
    assert "taken" in app.error[0].value and labelled(app.text_input, "Party name").value == "ann"


def test_a_renamed_party_that_turns_out_to_be_labels(uploaded):
    app = uploaded(clean() | {"a.csv": csv(THREE["ann"].frame()[["id", "label"]])})
    labelled(app.text_input, "Party name").input("Host").run()
    labelled(app.selectbox, "The file holds").select("true labels").run()
    assert not app.error and "3 parties" in app.success[0].value


def test_an_encoding_is_stated_on_the_card(uploaded):
    czech = parties(("kočka", "pes", "pták"))
    app = uploaded(clean(czech) | {"bob.csv": csv(czech["bob"].frame()).encode("cp1250")})
    assert any(
        "state the encoding" in each.value and "--" not in each.value for each in app.warning
    )
    assert labelled(app.button, "Use these predictions").disabled
    labelled(app.selectbox, "Check or correct a file").select("bob").run()
    labelled(app.selectbox, "Text encoding").select("cp1250").run()
    press(app, "Use these predictions")
    assert source(app).classes == ("kočka", "pes", "pták")


def test_a_merge_is_shown_and_can_be_separated(uploaded, home):
    app = uploaded(clean())
    press(app, "Use these predictions")
    workspace, deal_id = Workspace(home), app.session_state["visit"].draft.id
    workspace.apply(deal_id, MergeParties(workspace.files(deal_id), ("ann", "cyd")))
    assert source(app.run()).parties == ("ann + cyd", "bob")
    press(app, "Separate them")
    press(app, "Apply this change")
    assert source(app).parties == ("ann", "bob", "cyd")


def test_a_skipped_readme_is_named_without_alarm(uploaded):
    app = uploaded({"all.zip": zipped(clean() | {"README.md": "# Our files"})})
    assert any("README" in caption.value for caption in app.caption)
    assert not any("README" in warning.value for warning in app.warning)
