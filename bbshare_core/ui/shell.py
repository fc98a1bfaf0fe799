"""The script that runs around every page."""

from pathlib import Path

import streamlit as st

from bbshare_core.ui import navigation, state, warmup
from bbshare_core.ui.arrival import arrive, keep_link
from bbshare_core.ui.lesson.panel import lesson_panel
from bbshare_core.ui.notices import errors_shown, show_notices
from bbshare_core.ui.page_style import page_style
from bbshare_core.ui.retraining.announcing import runs_announced
from bbshare_core.ui.seats.standing import standing_notices
from bbshare_core.ui.share_warnings import refused_files_warning
from bbshare_core.ui.sidebar import deal_switcher
from bbshare_core.ui.sync.component import history_buttons

warmup.wait_for_imports()
icon, logo = (Path(__file__).with_name(name).read_text() for name in ("icon.svg", "logo.svg"))
st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=232)
st.logo(logo, icon_image=icon)
page_style()
was_clicked = keep_link()
page = st.navigation(
    {
        section: [navigation.page(name) for name in pages]
        for section, pages in navigation.SECTIONS.items()
    },
    expanded=True,
)
with errors_shown():
    state.set_subject(one_scenario=page.title in navigation.ABOUT_ONE_SCENARIO)
    arrive(page.title, was_clicked=was_clicked)
    deal_switcher()
    # Everything that comes and goes shares one container, so that the page below keeps its state.
    with st.container():
        history_buttons()
        page_is_shown = lesson_panel(page.title)
        if page_is_shown:
            st.title(page.title, anchor=False)
        show_notices()
        standing_notices(page.title)
        # The other pages that show a deal's numbers say this beside their own warnings.
        if page.title in ("Audit", "Guarantee", "Retraining", "Advice", "Scenarios"):
            refused_files_warning()
        announcements = st.container()
    with runs_announced(announcements):
        if page_is_shown:
            page.run()
    warmup.prepare_soon(state.current_settlement())
