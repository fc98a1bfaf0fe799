"""Guarantee: can retraining on a reward make a party worse?"""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.guarantee import results
from bbshare_core.ui.guarantee.inputs import bounds_of, input_editor, origin
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.retraining.latest import latest_gains
from bbshare_core.ui.widgets import lazy_fold

deal, settlement = state.current_deal(), state.current_settlement()
bounds = []
with st.container(), errors_shown():
    bounds = bounds_of(deal)
    results.verdict(settlement, bounds)
    st.caption(origin(deal))
    with st.card("What was measured instead", border=True):
        latest_gains()
with st.expander("Inputs", expanded=not bounds, key="bound inputs", on_change="rerun") as inputs:
    if inputs.open:
        input_editor(deal)
if bounds:
    results.curves(settlement, bounds)
    results.one_party(settlement, bounds)
    title = "The ensemble's own error (Proposition 1)"
    lazy_fold(title, results.proposition_1, settlement, bounds[0].delta)
lazy_fold("The formula", results.formulas)
navigation.link("retraining", "Next: measure the gain by retraining")
