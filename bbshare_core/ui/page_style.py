"""The few rules by which every page departs from Streamlit's own look."""

import streamlit as st

_STYLE = """<style>
/* Titles, captions and headline numbers wrap, where Streamlit would cut them off. */
[data-testid=stCardLabel], [data-testid=stCardCaption],
[data-testid=stMetricLabel], [data-testid=stMetricValue] {
  &, & :is(div, p, span) {
    white-space: normal !important;
    overflow-wrap: anywhere;
    -webkit-line-clamp: none !important;
  }
}
/* Nearly every number field is required, and an emptied one says so itself. */
[data-testid=stNumberInput] [data-testid=stWidgetLabelRequired] { display: none; }
</style>"""


def page_style() -> None:
    """Apply the rules. This takes no room on the page."""
    st.html(_STYLE)
