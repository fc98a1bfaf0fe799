"""The Upload tab."""

import streamlit as st


def upload_panel() -> None:
    st.file_uploader("Prediction files", accept_multiple_files=True)
