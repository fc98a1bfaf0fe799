"""Contributions: the method, each party's share, and how far the shares can be trusted."""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.contributions import overview
from bbshare_core.ui.contributions.method import method_choice
from bbshare_core.ui.contributions.views import views

contributions = state.current_settlement().contributions
overview.answer(contributions)
if ensemble := contributions.ensemble:
    with st.container():
        method_choice(ensemble)
    # The accuracy may need cross-validation, so the shares below it are drawn first.
    numbers = st.container()
    overview.share_charts(ensemble)
    with numbers:
        overview.numbers(ensemble)
    views(ensemble)
else:
    overview.typed_shares_view(contributions)
navigation.link("audit", "Next: how far the shares can be trusted")
