"""Exercise: a negotiation for a class, at tables of four, and its debrief."""

import streamlit as st

from bbshare_core.exercise.teacher import Teacher
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import navigation, state
from bbshare_core.ui.exercise import setup
from bbshare_core.ui.exercise.cards import holds_every_card, seat_cards
from bbshare_core.ui.exercise.debrief import debrief_fold
from bbshare_core.ui.exercise.tables import live_tables
from bbshare_core.ui.notices import alert
from bbshare_core.ui.seats.links import needs_shared_server
from bbshare_core.ui.visitor import visitor
from bbshare_core.ui.widgets import lead

teacher = Teacher(state.workspace(), visitor().id)
exercises, unreadable = setup.listed_exercises(teacher)
if not is_shared():
    lead(setup.ABOUT)
    needs_shared_server()
elif not exercises:
    lead(setup.ABOUT)
    setup.start_form(teacher, exercises)
else:
    exercise = setup.chosen_exercise(exercises)
    if exercise.is_complete:
        first, second = st.container(), st.container()
        cards, tables = (first, second) if holds_every_card(exercise) else (second, first)
        with tables:
            live_tables(teacher.workspace, exercise)
        with cards:
            seat_cards(teacher, exercise)
        debrief_fold(teacher.workspace, exercise)
    else:
        alert("warning", "Not all of this exercise's tables were made. Delete it, and start again.")
    with st.container(horizontal=True):
        with st.popover("Start another exercise", key=f"another {len(exercises)}"):
            setup.start_form(teacher, exercises)
        setup.delete_button(teacher, exercise)
for error in unreadable:
    alert("warning", str(error))
navigation.link("lesson", "The lesson explains shares and payments first")
