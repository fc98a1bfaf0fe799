"""Where a visitor is in the lesson. A tab is at a step for as long as it shows that step's deal.

The URL names only the step, so it opens each visitor's own copy of the deal.
"""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.ui import navigation, state
from bbshare_core.ui.lesson import leftovers, shipped
from bbshare_core.ui.lesson.steps import STEPS, deal_name
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.visitor import visitor

_STEP_NUMBERS = [str(number) for number in range(1, len(STEPS) + 1)]


def current_step() -> int | None:
    """Return the number of the step that this tab is at, from 1, or None outside the lesson."""
    number = visitor().recall().lesson_steps.get(state.current_draft().id)
    return number if str(number) in _STEP_NUMBERS else None


def guess_at(number: int) -> int | None:
    """Return the position of the choice that the visitor made at a step, if any."""
    choice = visitor().recall().guesses.get(number)
    return choice if choice in range(len(STEPS[number - 1].choices)) else None


@errors_noted()
def guess(number: int, choice: int) -> None:
    """Remember the visitor's prediction at a step."""
    visitor().remember(lambda memory: memory.edited(guesses=memory.guesses | {number: choice}))


@errors_noted()
def start() -> None:
    """Begin at the first step, with every question unanswered."""
    _forget_guesses()
    earlier = list(visitor().recall().lesson_steps)
    _open_afresh(1)
    leftovers.release(earlier)
    _send_to(1)


@errors_noted()
def enter(number: int) -> None:
    """Go to a step and its page."""
    _open(number)
    _send_to(number)


@errors_noted()
def reset(number: int) -> None:
    """Start a step again, with a fresh deal and the question unanswered."""
    earlier = state.current_draft().id
    _open_afresh(number)
    _forget_guesses(number)
    leftovers.release([earlier])
    _send_to(number)


@errors_noted()
def leave() -> None:
    """Leave the lesson. Of its deals, only those with the visitor's own work stay."""
    _forget_guesses()
    leftovers.release(list(visitor().recall().lesson_steps))
    state.open_another_if_deleted()


def finish() -> None:
    """Leave the lesson for the Parties page."""
    leave()
    notify("info", "That is the whole lesson. To try your own parties, upload their files below.")
    navigation.send_to("parties")


def follow_link(page: str, *, was_clicked: bool) -> None:
    """Open the step in the URL, whatever deal the URL names. `page` is the page's title.

    A link from outside leads on to the step's page, also when Back returns to it. Otherwise a
    reload, Back and Forward keep their page.
    """
    wanted = st.query_params.get("lesson", "")
    if wanted not in _STEP_NUMBERS:
        return
    number, is_new_tab = int(wanted), not state.has_deal()
    st.query_params.pop("deal", None)
    leads_on = _is_entrance(number, page) and not was_clicked
    with errors_noted():
        if is_new_tab or _deal_of(number) != state.current_draft().id:
            _open(number)
            navigation.open_at(STEPS[number - 1].view)
        if leads_on:
            _send_to(number)


def note_page(page: str) -> None:
    """Remember the title of the page on which the lesson is being shown."""
    with suppress(BBShareError):
        visitor().remember(lambda memory: memory.edited(lesson_page=page))


def _is_entrance(number: int, page: str) -> bool:
    """Return whether the URL is that of the link by which this tab came into the lesson."""
    if state.has_deal():
        is_same = st.session_state.get("entrance") == (number, page)
        if is_same:
            del st.session_state["entrance"]  # from now on, it is a page like any other
        return bool(is_same)
    is_reload = _deal_of(number) is not None and visitor().recall().lesson_page == page
    doors = {navigation.title(name) for name in {"parties", "lesson"} - {STEPS[number - 1].page}}
    if is_reload or page not in doors:
        return False
    st.session_state["entrance"] = number, page
    return True


def _deal_of(number: int) -> str | None:
    """Return the id of the visitor's deal for a step, if it still exists."""
    steps, workspace = visitor().recall().lesson_steps, state.workspace()
    found = (known for known, step in steps.items() if step == number)
    return next(filter(workspace.holds, found), None)


def _open(number: int) -> None:
    left = state.current_draft().id if state.has_deal() else None
    # If another tab has tidied this one's deal away, tidying here would do the same to that tab.
    was_tidied = left is not None and not state.workspace().holds(left)
    if known := _deal_of(number):
        try:
            state.switch_to(known)
        except BBShareError:  # it is damaged, and the lesson can make another
            visitor().remember(lambda memory: memory.outside_lesson(known))
            _open_afresh(number)
    else:
        _open_afresh(number)
    if not was_tidied:
        leftovers.tidy(left)


def _open_afresh(number: int) -> None:
    step = STEPS[number - 1]
    state.open_new(replace(step.deal(), name=deal_name(number)), lesson_step=number)
    if step.has_shipped_run:
        shipped.add_run(state.workspace(), state.current_draft())


def _send_to(number: int) -> None:
    navigation.send_to(STEPS[number - 1].page, STEPS[number - 1].view)


def _forget_guesses(only: int | None = None) -> None:
    visitor().remember(
        lambda memory: memory.edited(
            guesses={step: one for step, one in memory.guesses.items() if only not in (None, step)}
        )
    )
