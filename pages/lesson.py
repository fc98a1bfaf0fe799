"""Lesson: the way into the guided tour, and the paper's figures."""

import streamlit as st

from bbshare_core.ui import navigation
from bbshare_core.ui.lesson.panel import contents
from bbshare_core.ui.lesson.progress import start
from bbshare_core.ui.parties.sources import sample_cards
from bbshare_core.ui.widgets import lead

lead(
    "Nine questions in about 20 minutes, on the real pages: you predict, then you see. It needs "
    "no background, and it leaves your own deals as they are."
)
st.button("Start the lesson", type="primary", icon=":material/school:", on_click=start)
contents()
navigation.link("exercise", "For teachers: a negotiation exercise for the whole class")
st.subheader("The paper's figures", anchor=False)
sample_cards(figures_only=True)
