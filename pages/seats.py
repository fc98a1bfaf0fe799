"""Seats: a private page for each party, and the way from their files to an agreement."""

import streamlit as st

from bbshare_core.ui import navigation
from bbshare_core.ui.questions import show_question
from bbshare_core.ui.seats import roster, submissions, table
from bbshare_core.ui.seats.hosting import current_overview, watch
from bbshare_core.ui.seats.names import names_form
from bbshare_core.ui.seats.summary import summary
from bbshare_core.ui.widgets import lazy_fold, lead

overview = current_overview()
lead(summary(overview))
with st.container():
    if not overview.negotiation.takes_files:
        table.controls(overview)
        table.proposals(overview)
roster.seats(overview)
with st.container():
    if overview.negotiation.takes_files:
        submissions.closing(overview)
lazy_fold("Preview a party's page", roster.preview, overview)
lazy_fold("Start a new deal from the parties' names", names_form)
navigation.link("handover", "Next: the term sheet and each party's package")
watch(overview)
show_question()
