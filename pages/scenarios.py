"""Scenarios: named offers on one deal, side by side."""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.scenarios.comparison import side_by_side, summary
from bbshare_core.ui.scenarios.managing import deal_controls, history, scenario_controls
from bbshare_core.ui.widgets import lazy_fold

deal = state.current_deal()
summary(deal)
scenario_controls(deal)
with st.container(), errors_shown():
    side_by_side(deal)
deal_controls(deal)
lazy_fold("History of changes", history)
navigation.link("seats", "Next: put a scenario before the parties")
