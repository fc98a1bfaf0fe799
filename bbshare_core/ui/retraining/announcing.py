"""Which runs a page shows by itself. Any other run that needs attention is announced above it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import streamlit as st

from bbshare_core.ui import state

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

    from bbshare_core.jobs.runs import Run


@contextmanager
def runs_announced(place: "DeltaGenerator") -> Iterator[None]:
    """Draw a page inside this block. The runs that it left out are then announced in `place`."""
    shown = st.session_state["runs shown"] = set[str]()
    yield
    # Most deals have no runs, and their pages need not wait for these imports.
    if (state.workspace().runs_folder / state.current_draft().id).exists():
        from bbshare_core.ui.retraining.background import announce

        with place:
            announce(shown)


def mark_shown(*shown: "Run") -> None:
    """Record that the page itself shows these runs."""
    st.session_state.setdefault("runs shown", set()).update(run.id for run in shown)
