"""Loading scripts in an idle browser before a page needs them. Plotly takes over a second."""

import json
from pathlib import Path

import streamlit as st

ELEMENTS = ("PlotlyChart", "Slider", "NumberInput", "DataFrame")
_FOLDER = Path(st.__file__).parent / "static"
BUNDLES = [
    f"./{path.relative_to(_FOLDER).as_posix()}"
    for element in ELEMENTS
    for path in _FOLDER.glob(f"static/js/{element}.*.js")
]


def preload_elements() -> None:
    """Add a script to the page that loads the bundles of the `ELEMENTS` after a short delay."""
    script = f"setTimeout(() => {json.dumps(BUNDLES)}.forEach((url) => import(url)), 600)"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
