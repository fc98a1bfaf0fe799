"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from bbshare_core.paths import SHELL

app = st.App(SHELL)
