"""The script that runs around every page."""

import streamlit as st

from bbshare_core.storage.samples import first_deal
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_shown, show_notices

st.set_page_config(page_icon=":material/handshake:", layout="wide", initial_sidebar_state=232)
page = st.navigation(
    {
        section: [navigation.page(name) for name in pages]
        for section, pages in navigation.SECTIONS.items()
    },
    expanded=True,
)
with errors_shown():
    state.begin(first_deal)
    st.title(page.title, anchor=False)
    with st.container():
        show_notices()
    page.run()
