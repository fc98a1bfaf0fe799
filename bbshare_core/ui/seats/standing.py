"""What other pages must say of a negotiation: that shares are placeholders, or terms frozen."""

from contextlib import suppress

import streamlit as st

from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.errors import BBShareError
from bbshare_core.reports.html import moment_text
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import alert


def standing_notices(page: str) -> None:
    """Show the notices for the page with this title."""
    deal, is_about_scenario = state.current_draft().deal, page in navigation.ABOUT_ONE_SCENARIO
    if deal.frozen and is_about_scenario:
        from bbshare_core.ui.scenarios.managing import duplicate_scenario

        since = changes_since_agreed(deal)
        text = f"“{deal.active}” was agreed on {moment_text(deal.frozen.time)}, and is frozen."
        if since:
            text += f" Since then, {since}. This page shows it as it was agreed."
        with st.container(horizontal=True, vertical_alignment="center"):
            alert("info", text)
            st.button("Continue in a copy", on_click=duplicate_scenario)
    elif (is_about_scenario or page in ("Parties", "Scenarios")) and has_only_names():
        text = "This deal has only the parties' names so far. Its shares are placeholders."
        alert("warning", text)
        navigation.link("seats", "See who has sent a file")


def has_only_names() -> bool:
    """Return whether the current deal still waits for its parties' files."""
    draft = state.current_draft()
    if not draft.deal.predictions:
        with suppress(BBShareError):  # the Seats page reports damage
            return state.workspace().load_with_negotiation(draft.id)[1].awaits_files(draft.deal)
    return False
