"""Messages for the user, including those raised in a callback, before the page is drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.ui.text import literal

Level = Literal["success", "info", "warning", "error"]

_ICONS = {"success": "check_circle", "info": "info", "warning": "warning", "error": "error"}


def alert(level: Level, message: str) -> None:
    """Show plain text here and now."""
    getattr(st, level)(literal(message), icon=f":material/{_ICONS[level]}:")


def notify(level: Level, message: str) -> None:
    """Show plain text at the top of the next page that is drawn."""
    st.session_state.setdefault("notices", []).append((level, message))


def show_notices() -> None:
    for level, message in st.session_state.pop("notices", []):
        if level == "success":
            st.toast(literal(message), icon=":material/check_circle:")
        else:
            alert(level, message)


@contextmanager
def errors_shown() -> Iterator[None]:
    """In a page's body: show a refusal in place, and go on with the rest of the page."""
    try:
        yield
    except BBShareError as error:
        alert("error", str(error))


@contextmanager
def errors_noted() -> Iterator[None]:
    """In a callback (it also works as a decorator): show a refusal at the top of the page."""
    try:
        yield
    except BBShareError as error:
        notify("error", str(error))
