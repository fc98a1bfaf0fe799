"""What a link opens: `?deal=ID`, `?preset=KEY` or `?lesson=STEP`."""

import streamlit as st

from bbshare_core.storage.allowance import is_shared
from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson.progress import follow_link
from bbshare_core.ui.notices import errors_noted


def keep_link() -> bool:
    """Carry the URL's query over a page switch. Call it before `st.navigation`.

    The browser records the new page as soon as it hears of it. A query that came later would be a
    second entry in its history, and Back would stay on the page. Return whether the URL had been
    emptied, as a click on a link to a page does.
    """
    was_empty = not st.query_params
    state.restore_link()
    return was_empty


def arrive(page: str, *, was_clicked: bool) -> None:
    """Open what the URL asks for, before the page with the title `page` is drawn."""
    # A teacher hands out the Lesson page's address, which must not lead to the teacher's deal,
    # and shows the Exercise page on a projector.
    state.hide_link(is_shared() and page in map(navigation.title, ("lesson", "exercise")))
    preset = st.query_params.pop("preset", None)
    if preset:
        with errors_noted():
            open_sample(preset)
    follow_link(page, was_clicked=was_clicked)
    state.begin()
    navigation.leave_if_sent()


def open_sample(key: str) -> None:
    """Open a sample as a new deal. A figure of the paper opens at the tab that illustrates it."""
    state.open_new(sample_deal(key))
    if view := SAMPLES[key].view:
        navigation.send_to("payments", view)
