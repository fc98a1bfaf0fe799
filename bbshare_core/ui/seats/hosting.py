"""This tab as the host of the current deal."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.negotiation.host import Host, Overview
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import state
from bbshare_core.ui.questions import is_asking

_WATCH_SECONDS = 1.5


def current_host() -> Host:
    """Return the host of the current deal."""
    return Host(state.limited_workspace(), state.current_draft().id, state.author())


def current_overview() -> Overview:
    """Return the negotiation, with the deal as this tab shows it: at the viewed scenario."""
    return replace(current_host().overview(), deal=state.current_draft().deal)


def watch(shown: Overview) -> None:
    """Redraw the page when a seat does something that is not a change to the deal."""
    if is_shared() and shown.negotiation.seats and not is_asking():
        st.fragment(_redraw_if_changed, run_every=_WATCH_SECONDS)(_signs(shown))


def _redraw_if_changed(signs: object) -> None:
    with suppress(BBShareError):  # the shell reports a deal that is gone
        if _signs(current_host().overview()) != signs:
            st.rerun()


def _signs(overview: Overview) -> object:
    negotiation = overview.negotiation
    return overview.seats, negotiation.scenario, negotiation.takes_files
