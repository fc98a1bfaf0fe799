"""What a link opens: `?deal=ID`, `?preset=KEY` or `?lesson=STEP`."""

import streamlit as st

from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson.progress import follow_link
from bbshare_core.ui.notices import errors_noted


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
