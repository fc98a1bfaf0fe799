"""Guarantee: can retraining on a reward make a party worse?"""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.guarantee import results
from bbshare_core.ui.guarantee.explorer import explorer
from bbshare_core.ui.guarantee.inputs import bounds_of, edited_inputs, input_editor, origin
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.retraining.latest import latest_gains
from bbshare_core.ui.widgets import lazy_fold

deal, settlement = state.current_deal(), state.current_settlement()
bounds, party = [], 0
with st.container(), errors_shown():
    bounds = bounds_of(deal)
    results.verdict(bounds, edited=bool(deal.bound_inputs))
    party = explorer(deal, bounds)
    st.caption(origin(deal))
with st.expander("Inputs", expanded=not bounds, key="bound inputs", on_change="rerun") as inputs:
    if inputs.open:
        input_editor(deal)
with st.card("What was measured instead", border=True, height="content"), errors_shown():
    latest_gains()
if bounds:
    results.one_party(settlement, bounds, party)
    results.cards(settlement, bounds)
    results.curves(settlement, bounds, edited_inputs(deal))
    title = "The ensemble's own error (Proposition 1)"
    lazy_fold(title, results.proposition_1, settlement, bounds[0].delta)
lazy_fold("The formula", results.formulas)
navigation.link("retraining", "Next: measure the gain by retraining")
