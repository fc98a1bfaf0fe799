"""The controls for encodings and merges on the Upload tab, drawn without the rest of the page."""

from streamlit.testing.v1 import AppTest

from bbshare_core.importing.corrections import Corrections, FileCorrections
from tests.reading.samples import clean, csv, parties

CZECH = parties(("kočka", "pes", "pták"))


def draw(files):
    """The app: the remedies and bob's card, for an upload whose corrections are in the session."""
    from dataclasses import replace
    from types import SimpleNamespace

    import streamlit as st

    from bbshare_core.importing.corrections import Corrections
    from bbshare_core.ui.notices import show_notices
    from bbshare_core.ui.upload.file_card import file_card
    from bbshare_core.ui.upload.remedies import remedies
    from tests.reading.samples import reading

    def correct(**changes):
        st.session_state["corrections"] = replace(corrections, **changes)

    corrections = st.session_state.setdefault("corrections", Corrections())
    found = st.session_state["reading"] = reading(files, **vars(corrections))
    upload = SimpleNamespace(corrections=corrections)
    view = SimpleNamespace(upload=upload, reading=found, correct=correct)
    show_notices()
    remedies(view)
    file_card(view, next(file for file in found.files if file.name == "bob"))


def widget(widgets, label):
    return next(one for one in widgets if one.label == label)


def test_an_encoding_is_stated_on_the_card():
    files = clean(CZECH) | {"bob.csv": csv(CZECH["bob"].frame()).encode("cp1250")}
    app = AppTest.from_function(draw, args=(files,), default_timeout=60).run()
    assert "Text encoding" in app.caption[0].value
    widget(app.selectbox, "Text encoding").select("cp1250").run()
    assert app.session_state["corrections"].files == {"bob": FileCorrections(encoding="cp1250")}
    assert app.session_state["reading"].result().classes == ("kočka", "pes", "pták")


def test_a_merge_is_shown_and_can_be_separated():
    app = AppTest.from_function(draw, args=(clean(),), default_timeout=60).run()

    app.session_state["corrections"] = Corrections(merge=(("ann", "cyd"),))
    assert "merged into one party" in app.run().caption[0].value
    widget(app.button, "Separate them").click().run()
    assert app.session_state["reading"].result().parties == ("ann", "bob", "cyd")
