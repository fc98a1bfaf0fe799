"""Contributions: the method, each party's share, and how far the shares can be trusted."""

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.contributions import overview
from bbshare_core.ui.contributions.agreed import agreed_shares
from bbshare_core.ui.contributions.labelling import labelling
from bbshare_core.ui.contributions.method import method_choice
from bbshare_core.ui.contributions.views import views
from bbshare_core.ui.share_warnings import share_warnings

settlement, measure = state.current_settlement(), state.current_deal().measure
contributions = settlement.contributions
overview.answer(settlement)
if ensemble := contributions.ensemble:
    with st.container():
        method_choice(ensemble)
        share_warnings(contributions)
        agreed_shares(settlement, ensemble)
    # The score may need cross-validation, so the shares below it are drawn first.
    numbers = st.container()
    overview.share_charts(ensemble, measure)
    with numbers:
        overview.numbers(ensemble, measure)
    labelling(settlement, ensemble.predictions)
    views(ensemble)
else:
    overview.typed_shares_view(contributions)
navigation.link("audit", "Next: how far the shares can be trusted")
