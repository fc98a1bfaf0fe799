"""Audit: what looks wrong in the files, what cheating would gain, and which method to use."""

import streamlit as st

from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.assurance.flags import flags_of
from bbshare_core.ui import navigation, state
from bbshare_core.ui.audit.findings import findings
from bbshare_core.ui.audit.summary import summary
from bbshare_core.ui.audit.trials import results, run_trials
from bbshare_core.ui.questions import show_question
from bbshare_core.ui.upload.review import review_submitted
from bbshare_core.ui.widgets import lead

deal, settlement = state.current_deal(), state.current_settlement()
if ensemble := settlement.contributions.ensemble:
    top, flags = st.container(), flags_of(deal)
    with st.container():
        findings(ensemble.predictions, flags)
        for warning in copy_warnings(deal):
            lead(warning)
    report = run_trials(settlement, ensemble, deal.measure)
    with top:
        summary(flags, report)
    if report:
        results(report)
else:
    lead("These shares were typed in, so there are no predictions to audit.")
    navigation.link("parties", "Bring the parties' predictions, or pick a sample")
navigation.link("payments", "Next: who pays whom for more rows")
review_submitted()
show_question()
