"""Parties: who is in the deal, and how to start another."""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.parties.overview import summary, welcome
from bbshare_core.ui.parties.sources import new_deal_tabs
from bbshare_core.ui.parties.strengths import strengths
from bbshare_core.ui.preload import preload_elements
from bbshare_core.ui.questions import show_question
from bbshare_core.ui.seats.standing import has_only_names
from bbshare_core.ui.share_warnings import refused_files_warning
from bbshare_core.ui.upload.review import review_submitted
from bbshare_core.ui.widgets import warnings_box

deal = state.current_deal()
with st.container():
    refused_files_warning(link=False)
    if not has_only_names():
        summary(deal)
        welcome(deal)
        warnings_box(deal.source.warnings)
        strengths(deal.source, deal.measure)
navigation.link("contributions", "Next: what each party's predictions are worth")
st.subheader("Bring your own parties", anchor="own")
new_deal_tabs()
preload_elements()
review_submitted()
show_question()
