"""Seats: a private page for each party, and the way from their files to an agreement."""

import streamlit as st

from bbshare_core.ui import navigation
from bbshare_core.ui.questions import show_question
from bbshare_core.ui.seats import roster, stages
from bbshare_core.ui.seats.hosting import current_host, watch
from bbshare_core.ui.seats.names import names_form
from bbshare_core.ui.widgets import lazy_fold

overview = current_host().overview()
with st.container():
    stages.summary(overview)
with st.container():
    stages.next_step(overview)
with st.container():
    stages.proposals(overview)
roster.seats(overview)
lazy_fold("Preview a party's page", roster.preview, overview)
lazy_fold("Start a new deal from the parties' names", names_form)
navigation.link("handover", "Next: the term sheet and each party's package")
watch(overview)
show_question()
