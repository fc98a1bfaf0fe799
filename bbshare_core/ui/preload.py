"""Loading Plotly in an idle browser before a page needs it, since that takes over a second."""

import json
from pathlib import Path

import streamlit as st

_FOLDER = Path(st.__file__).parent / "static"
BUNDLES = [
    f"./{path.relative_to(_FOLDER).as_posix()}"
    for path in _FOLDER.glob("static/js/PlotlyChart.*.js")
]


def preload_charts() -> None:
    """Add a script to the page that loads Streamlit's Plotly bundle after a short delay."""
    script = f"setTimeout(() => {json.dumps(BUNDLES)}.forEach((url) => import(url)), 600)"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
