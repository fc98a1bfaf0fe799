"""A question that a callback puts to the user, in a dialog over the page."""

from collections.abc import Callable, Mapping

import streamlit as st

from bbshare_core.storage.workspace import new_id
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import lead


def ask(
    title: str,
    text: str,
    answers: Mapping[str, Callable[[], object]],
    details: Callable[[], object] | None = None,
) -> None:
    """Ask about the current deal when `show_question` is next called. All texts are plain.

    `answers` maps each button's label to what it does, the likeliest first. Cancel does nothing.
    `details` draws whatever else the user needs to decide.
    """
    key = new_id()  # of the buttons, so that a second click cannot answer the next question
    st.session_state["question"] = state.current_draft().id, title, key, text, answers, details


def is_asking() -> bool:
    """Return whether a question about the current deal waits for its answer."""
    question = st.session_state.get("question")
    return question is not None and question[0] == state.current_draft().id


def show_question() -> None:
    """Show the open question, if there is one. Call it at the end of a page."""
    if is_asking():
        _, title, *parts = st.session_state["question"]
        st.dialog(literal(title), width="medium", on_dismiss=_close)(_question)(*parts)
    else:
        _close()


def _close() -> None:
    st.session_state.pop("question", None)


def _question(
    key: str,
    text: str,
    answers: Mapping[str, Callable[[], object]],
    details: Callable[[], object] | None,
) -> None:
    lead(text)
    if details:
        details()
    with st.container(horizontal=True):
        pressed = [
            act
            for at, (label, act) in enumerate({**answers, "Cancel": _close}.items())
            if st.button(literal(label), f"{key} {at}", type="secondary" if at else "primary")
        ]
    if pressed:
        _close()
        with errors_noted(), st.spinner("Working", show_time=True):
            pressed[0]()
        st.rerun()
