"""A progress bar that appears only if the work takes long enough to be noticed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from bbshare_core.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.3


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    """Yield a progress callback that shows a bar labelled `text`.

    Each update also lets Streamlit stop the work if the user has left the page.
    """
    slot, shown = st.empty(), time.monotonic()

    def show(done: float, step: str = "") -> None:
        nonlocal shown
        if time.monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
            slot.progress(done, text)
            shown = time.monotonic()

    yield show
    slot.empty()
