"""Messages for the user, including those raised in a callback, before the page is drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.ui.text import literal

Level = Literal["success", "info", "warning", "error"]
_TOAST_SECONDS = {"success": 4, "news": 8}

_ICONS = {
    "success": "check_circle",
    "info": "info",
    "warning": "warning",
    "error": "error",
    "news": "history",
}


def alert(level: Level, message: str) -> None:
    """Show plain text at this place on the page."""
    getattr(st, level)(literal(message), icon=f":material/{_ICONS[level]}:")


def notify(level: Level | Literal["news"], message: str) -> None:
    """Show plain text on the next page that is drawn: success and news as a toast, else on top."""
    st.session_state.setdefault("notices", []).append((level, message))


def show_notices() -> None:
    """Show the messages that `notify` has collected."""
    for level, message in st.session_state.pop("notices", []):
        if level in _TOAST_SECONDS:
            icon = f":material/{_ICONS[level]}:"
            st.toast(literal(message), icon=icon, duration=_TOAST_SECONDS[level])
        else:
            alert(level, message)


@contextmanager
def errors_shown() -> Iterator[None]:
    """In a page's body: show an error in place, and continue with the rest of the page."""
    try:
        yield
    except BBShareError as error:
        alert("error", str(error))


@contextmanager
def errors_noted() -> Iterator[None]:
    """In a callback (it also works as a decorator): show an error at the top of the page."""
    try:
        yield
    except BBShareError as error:
        notify("error", str(error))
