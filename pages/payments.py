"""Payments: the live board, and the views under it."""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.board.component import board
from bbshare_core.ui.payments.settings import settings_bar
from bbshare_core.ui.payments.views import views
from bbshare_core.ui.share_warnings import share_warnings

with st.container():
    share_warnings(state.current_settlement().contributions)
settings_bar(state.current_settlement())
board()
views(state.current_settlement())
navigation.link("retraining", "Next: what these rows do for each party's model")
