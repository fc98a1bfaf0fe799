"""Where a visitor is in the lesson. The step stays in the URL, so that it outlives a refresh."""

from dataclasses import dataclass, field, replace

import streamlit as st

from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson.steps import STEPS
from bbshare_core.ui.notices import errors_noted, notify

_STEP_NUMBERS = [str(number) for number in range(1, len(STEPS) + 1)]


@dataclass
class LessonState:
    step: int  # from 1
    deal_id: str  # the deal that the lesson opened for it
    guesses: dict[int, int] = field(default_factory=dict)  # the choice made, by step
    resumed: bool = False  # the deal came by a link, which others may hold too, so it is kept


def progress() -> LessonState | None:
    """Return where this tab is in the lesson, or None outside it."""
    found: LessonState | None = st.session_state.get("lesson")
    return found


@errors_noted()
def enter(number: int) -> None:
    """Open a step's deal afresh. The previous step's deal is deleted, but never the user's own."""
    step, before = STEPS[number - 1], progress()
    state.open_new(replace(step.deal(), name=_deal_name(number)))
    st.session_state["lesson"] = LessonState(
        number, state.current_draft().id, before.guesses if before else {}
    )
    st.query_params["lesson"] = str(number)
    navigation.send_to(step.page, step.view)
    if before and not before.resumed:
        state.discard(before.deal_id)


def reset() -> None:
    """Start this step again, with a fresh deal and the question unanswered."""
    if now := progress():
        now.guesses.pop(now.step, None)
        enter(now.step)


def leave() -> None:
    """Leave the lesson, and keep its current deal."""
    st.session_state.pop("lesson", None)
    st.query_params.pop("lesson", None)


def finish() -> None:
    """Leave the lesson for the Parties page."""
    leave()
    notify("info", "That is the whole lesson. To try your own parties, upload their files below.")
    navigation.send_to("parties")


def follow_link() -> None:
    """Open the step in the URL, or put the current step back there."""
    wanted, now = st.query_params.get("lesson", ""), progress()
    if wanted in _STEP_NUMBERS and not (now and str(now.step) == wanted):
        number = int(wanted)
        if not now and state.current_deal().name == _deal_name(number):
            st.session_state["lesson"] = LessonState(number, state.current_draft().id, resumed=True)
        else:
            enter(number)
    elif now and wanted != str(now.step):
        st.query_params["lesson"] = str(now.step)


def _deal_name(number: int) -> str:
    return f"Lesson {number}: {STEPS[number - 1].title}"
