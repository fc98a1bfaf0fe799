"""Starting a deal whose parties have yet to send their files."""

import streamlit as st

from bbshare_core.deal.deal import checked_name
from bbshare_core.negotiation.host import placeholders
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.seats.hosting import current_host
from bbshare_core.ui.seats.links import needs_shared_server


def names_form() -> None:
    """Ask for the names of a new deal and of its parties."""
    if not is_shared():
        needs_shared_server()
        return
    with st.form("names only", border=False):
        st.caption("Each party gets a private link, through which it sends its own predictions.")
        st.text_input("Name of the deal", key="new deal's name", placeholder="Our deal", width=380)
        st.text_area("The parties, one per line", key="new deal's parties", width=380)
        st.form_submit_button("Start with these names", type="primary", on_click=_start)


@errors_noted()
def _start() -> None:
    name = checked_name(st.session_state["new deal's name"].strip() or "Our deal", "deal")
    lines = st.session_state["new deal's parties"].splitlines()
    state.start_deal(name, placeholders([line for line in lines if line.strip()]))
    current_host().open_submissions(names_only=True)
    st.session_state["fold Start a new deal from the parties' names"] = False
    navigation.send_to("seats")
