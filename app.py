"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from bbshare_core.paths import SHELL
from bbshare_core.ui.sync.route import ROUTE

app = st.App(SHELL, routes=[ROUTE])
