"""The lesson's card above the page. The page would give the answer, so it waits for a guess."""

from functools import cache

import streamlit as st

from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson import deals
from bbshare_core.ui.lesson.progress import LessonState, enter, finish, leave, progress, reset
from bbshare_core.ui.lesson.steps import STEPS, LessonAnswer
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, lead, table


def lesson_panel(page_title: str) -> bool:
    """Draw the current step, if any, and return whether the page itself may be drawn."""
    now = progress()
    if now is None or page_title == navigation.PAGES["lesson"][0]:
        return True
    step, answered = STEPS[now.step - 1], now.step in now.guesses
    title = f"Lesson, step {now.step} of {len(STEPS)}: {step.title}"
    if not answered:
        st.title("Lesson", anchor=False)
    with st.card(title, icon=":material/school:", border=True, elevated=True):
        if answered:
            _explain(now)
        else:
            _ask(now)
        _buttons(now, answered)
    return answered


def contents() -> None:
    """List every step, each with a button to start there."""
    with st.container(border=True):
        for number, step in enumerate(STEPS, 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(f"Step {number}", on_click=enter, args=(number,), size="small")
                st.markdown(f"**{step.title}** · {literal(step.question)}")


@cache
def _answer(number: int) -> LessonAnswer:
    step = STEPS[number - 1]
    return step.answer(step.deal())


def _ask(now: LessonState) -> None:
    step = STEPS[now.step - 1]
    lead(step.setting)
    st.markdown(f"**Your prediction: {literal(step.question)}**")
    with st.container(horizontal=True):
        for position, choice in enumerate(step.choices):
            st.button(literal(choice), on_click=now.guesses.__setitem__, args=(now.step, position))


def _explain(now: LessonState) -> None:
    step, answer, guess = STEPS[now.step - 1], _answer(now.step), now.guesses[now.step]
    verdict = f"You predicted: {step.choices[guess]}."
    if answer.right is not None:
        verdict += (
            " Right." if guess == answer.right else f" In fact: {step.choices[answer.right]}."
        )
    st.markdown(f"{literal(step.question)} **{literal(verdict)}**")
    lead(answer.text)
    if answer.table:
        st.caption(literal(step.setting))
        table(answer.table)
    if step.has_cheat_switch and state.current_draft().id == now.deal_id:
        cheating = not state.current_deal().simulation
        st.toggle("Cheat: round the probabilities", **bound("cheat", cheating, _cheat))


def _cheat(on: bool) -> None:
    deal = deals.cheating(on=on)
    description = "Round the probabilities" if on else "Stop rounding the probabilities"
    state.apply(ReplaceSource(deal.source, simulation=deal.simulation, description=description))


def _buttons(now: LessonState, answered: bool) -> None:
    with st.container(horizontal=True, horizontal_alignment="right"):
        st.button("Leave the lesson", type="tertiary", size="small", on_click=leave)
        st.button("Reset", size="small", on_click=reset)
        st.button(
            "Back", size="small", disabled=now.step == 1, on_click=enter, args=(now.step - 1,)
        )
        if now.step < len(STEPS):
            st.button(
                "Next",
                type="primary" if answered else "secondary",
                size="small",
                on_click=enter,
                args=(now.step + 1,),
            )
        else:
            st.button("Finish", type="primary", size="small", on_click=finish)
