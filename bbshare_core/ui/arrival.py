"""What a link opens: `?deal=ID`, `?preset=KEY` or `?lesson=STEP`."""

import streamlit as st

from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson.progress import follow_link, progress
from bbshare_core.ui.notices import errors_noted


def keep_link() -> None:
    """Carry the URL's query over a page switch. Call it before `st.navigation`.

    The browser records the new page as soon as it hears of it. A query that came later would be a
    second entry in its history, and Back would stay on the page.
    """
    lesson = progress()
    state.restore_link({"lesson": str(lesson.step)} if lesson else {})


def arrive() -> None:
    """Open what the URL asks for, before any page is drawn."""
    preset = st.query_params.pop("preset", None)
    if preset:
        with errors_noted():
            open_sample(preset)
    state.begin()
    follow_link()
    navigation.leave_if_sent()


def open_sample(key: str) -> None:
    """Open a sample as a new deal. A figure of the paper opens at the tab that illustrates it."""
    state.open_new(sample_deal(key))
    if view := SAMPLES[key].view:
        navigation.send_to("payments", view)
