"""The lesson's card above the page. The page would give the answer, so it waits for a guess."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson import deals, progress
from bbshare_core.ui.lesson.steps import STEPS, LessonAnswer
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, lead, table


def lesson_panel(page_title: str) -> bool:
    """Draw the current step, if any, and return whether the page itself may be drawn."""
    number = progress.current_step()
    if number is None:
        return True
    if page_title == navigation.title("exercise"):  # it shows no deal, and follows the lesson
        return True
    progress.note_page(page_title)
    if page_title == navigation.title("lesson"):
        return True
    step, guess = STEPS[number - 1], progress.guess_at(number)
    title = f"Lesson, step {number} of {len(STEPS)}: {step.title}"
    if guess is None:
        st.title("Lesson", anchor=False)
    with st.card(title, icon=":material/school:", border=True, elevated=True):
        if guess is None:
            _ask(number)
        else:
            _explain(number, guess)
            if page_title != navigation.title(step.page):
                navigation.link(step.page, f"This step's page is {navigation.title(step.page)}")
        _buttons(number, answered=guess is not None)
    return guess is not None


def contents() -> None:
    """List every step, each with a button to start there."""
    with st.container(border=True):
        for number, step in enumerate(STEPS, 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(f"Step {number}", on_click=progress.enter, args=(number,), size="small")
                st.markdown(f"**{step.title}** · {literal(step.question)}")


@cache
def _answer(number: int) -> LessonAnswer:
    step = STEPS[number - 1]
    return step.answer(step.deal())


def _ask(number: int) -> None:
    step = STEPS[number - 1]
    lead(step.setting)
    st.markdown(f"**Your prediction: {literal(step.question)}**")
    with st.container(horizontal=True):
        for position, choice in enumerate(step.choices):
            st.button(literal(choice), on_click=progress.guess, args=(number, position))


def _explain(number: int, guess: int) -> None:
    step, answer = STEPS[number - 1], _answer(number)
    truth = "Right." if guess == answer.right else f"In fact: {step.choices[answer.right]}."
    verdict = f"You predicted: {step.choices[guess]}. {truth}"
    st.markdown(f"{literal(step.question)} **{literal(verdict)}**")
    lead(answer.text)
    if answer.table:
        st.caption(literal(step.setting))
        table(answer.table)
    if step.has_cheat_switch:
        cheating = not state.current_deal().simulation
        st.toggle("Cheat: round the probabilities", **bound("cheat", cheating, _cheat))


def _cheat(on: bool) -> None:
    deal = deals.cheating(on=on)
    description = "Round the probabilities" if on else "Stop rounding the probabilities"
    state.apply(ReplaceSource(deal.source, simulation=deal.simulation, description=description))


def _buttons(number: int, *, answered: bool) -> None:
    def button(label: str, act: Callable[..., None], *arguments: int, **options: Any) -> None:
        # The key belongs to the step, so that a late second click cannot skip the next one.
        st.button(
            label, f"lesson {number} {label}", on_click=act, args=arguments, size="small", **options
        )

    with st.container(horizontal=True, horizontal_alignment="right"):
        button("Leave the lesson", progress.leave, type="tertiary")
        button("Reset", progress.reset, number)
        button("Back", progress.enter, number - 1, disabled=number == 1)
        if number < len(STEPS):
            button("Next", progress.enter, number + 1, type="primary" if answered else "secondary")
        else:
            button("Finish", progress.finish, type="primary")
