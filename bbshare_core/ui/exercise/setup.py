"""Choosing a class size and starting an exercise, and choosing among earlier ones."""

from collections.abc import Sequence
from threading import Lock

import streamlit as st

from bbshare_core.errors import InputError, counted
from bbshare_core.exercise.record import MAX_STUDENTS, SEATS, Exercise
from bbshare_core.exercise.teacher import Teacher
from bbshare_core.ui.exercise.cards import held_tokens
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.widgets import lead

ABOUT = (
    "Students negotiate on their phones, at tables of four insurers. Each seat has a private "
    "brief. The paper's terms leave one insurer worse off, and each table must find a price and a "
    "free part that all four accept. It takes about an hour, with the debrief."
)

_starting = Lock()  # a second click runs in a thread of its own, while the first is still at work


def listed_exercises(teacher: Teacher) -> tuple[list[Exercise], list[InputError]]:
    """Return `teacher.exercises()`, once none is being made."""
    with _starting:
        return teacher.exercises()


def start_form(teacher: Teacher, shown: Sequence[Exercise]) -> None:
    """Ask for the class size, and offer to make its tables. The page has `shown` these so far."""

    @errors_noted()
    def start() -> None:
        held, students = held_tokens(), st.session_state["class size"]
        with _starting:
            if len(teacher.exercises()[0]) <= len(shown):  # if not, this is a double click
                exercise, tokens = teacher.start(students)
                held[exercise.id] = tokens
                st.session_state["shown exercise"] = exercise.id

    with st.form("start an exercise", border=False):
        st.number_input(
            "Students", SEATS, MAX_STUDENTS, 24, key="class size", required=True, width=200
        )
        st.caption(
            f"From {SEATS} to {MAX_STUDENTS}. Up to three students who are left over each share "
            "a seat with another."
        )
        st.form_submit_button("Make the tables", type="primary", on_click=start)


def chosen_exercise(exercises: Sequence[Exercise]) -> Exercise:
    """Return the exercise to show, which is the newest unless this tab showed another."""
    if len(exercises) == 1:
        st.session_state["shown exercise"] = exercises[0].id
        return exercises[0]
    by_id = {exercise.id: exercise for exercise in exercises}
    titles = {
        exercise.id: f"{len(exercises) - age}. {exercise.students} students, started "
        f"{exercise.started:%Y-%m-%d %H:%M} UTC"
        for age, exercise in enumerate(exercises)
    }
    key, shown = f"exercise among {' '.join(by_id)}", st.session_state.get("shown exercise")
    first = list(by_id).index(shown) if shown in by_id else 0
    chosen = st.selectbox("Exercise", by_id, first, titles.__getitem__, key, width=420)
    st.session_state["shown exercise"] = chosen
    return by_id[chosen]


def delete_button(teacher: Teacher, exercise: Exercise) -> None:
    """Offer to delete the exercise with its tables, after a question."""
    with st.popover("Delete this exercise", key=f"delete {exercise.id}", icon=":material/delete:"):
        lead(
            f"This deletes its {counted(len(exercise.tables), 'table')} and their results, and "
            "ends every link. It cannot be undone."
        )
        delete = errors_noted()(teacher.delete)
        st.button(
            "Yes, delete it",
            f"yes {exercise.id}",
            type="primary",
            on_click=delete,
            args=(exercise,),
        )
