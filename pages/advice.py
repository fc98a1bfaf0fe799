"""Advice: is the deal worth it for each party, and which terms suit everyone?"""

import streamlit as st

from bbshare_core.deal.advice import advise
from bbshare_core.deal.surplus import market_of
from bbshare_core.ui import navigation
from bbshare_core.ui.advice import answer, inputs
from bbshare_core.ui.gains import deal_gains
from bbshare_core.ui.widgets import cells

gains = deal_gains()
advice = advise(market_of(gains.deal, gains.stakes)) if gains.stakes else None
with st.container():
    if advice:
        answer.verdict(gains, advice)
    else:
        answer.ask_for_inputs(gains)
left, right = cells()
with left:
    inputs.stake_inputs(gains)
with right:
    inputs.gain_inputs(gains)
with st.container():
    if advice:
        answer.details(advice)
navigation.link("scenarios", "Next: compare offers side by side")
