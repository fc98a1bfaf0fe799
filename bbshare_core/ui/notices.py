"""Messages for the user, including those raised in a callback, before the page is drawn.

The control behind a callback may be anywhere on a long page, so its messages are pinned to the
window. They stay until they are closed, or the user makes another edit or leaves the page.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.ui.text import literal

Level = Literal["success", "info", "warning", "error"]
_TOAST_SECONDS = {"success": 4, "news": 8}
_READING_SECONDS = 20  # after this long, any redraw clears a pinned message
_GESTURE_SECONDS = 0.5  # a click that also ends some typing is two edits in this time

_ICONS = {
    "success": "check_circle",
    "info": "info",
    "warning": "warning",
    "error": "error",
    "news": "history",
}
# Alerts are translucent, so they get the theme's own background. An empty tray is not drawn.
# Messages go at the top, because a control that the user has scrolled to tends to be at the bottom.
_STYLE = """<style>
div:has(> [class*="st-key-pinned-"]) { display: contents; }
[class*="st-key-pinned-"] {
  position: fixed; z-index: 1000100; inset: auto 0 1rem; margin-inline: auto;
  width: min(42rem, 100vw - 2rem); max-height: 45vh; overflow: auto; overflow-wrap: anywhere;
}
.st-key-pinned-notices { inset: 3.75rem 0 auto; }
[class*="st-key-pinned-"]:has([data-testid="stAlert"], [data-testid="stSpinner"]) {
  padding: 0.5rem; border-radius: 0.75rem; background: Canvas; box-shadow: 0 2px 20px #0006;
}
</style>"""


@dataclass(frozen=True)
class _Pinned:
    level: Level
    message: str
    page: str | None  # its address; None without a browser
    since: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.since


def alert(level: Level, message: str) -> None:
    """Show plain text at this place on the page."""
    getattr(st, level)(literal(message), icon=f":material/{_ICONS[level]}:")


def notify(level: Level | Literal["news"], message: str) -> None:
    """Show plain text on the next page that is drawn: success and news as a toast, else pinned."""
    st.session_state.setdefault("notices", []).append((level, message))


def show_notices() -> None:
    """Show the messages that `notify` has collected. A refusal silences any success."""
    new, page = dict.fromkeys(st.session_state.get("notices", [])), st.context.url
    levels = {level for level, _ in new}
    pinned = [_Pinned(level, text, page) for level, text in new if level not in _TOAST_SECONDS]
    if page and "success" not in levels:
        pinned += [
            old
            for old in st.session_state.get("pinned", [])
            if old.page == page and old.age < _READING_SECONDS
            if (old.level, old.message) not in new
        ]
    st.session_state.update(notices=[], pinned=pinned)
    st.html(_STYLE)
    # A bare st.toast stays in the browser, which shows it again when a dialog closes.
    toasts = st.container(key="pinned-toasts")
    for level, message in new:
        if level in _TOAST_SECONDS and not (level == "success" and "error" in levels):
            icon = f":material/{_ICONS[level]}:"
            toasts.toast(literal(message), icon=icon, duration=_TOAST_SECONDS[level])
    if pinned:
        with st.container(key="pinned-notices", horizontal=True, wrap=False, gap="xsmall"):
            with st.container(gap="xsmall"):
                for notice in pinned:
                    alert(notice.level, notice.message)
            st.button("Close", "close notices", on_click=_unpin, type="tertiary", size="small")


@contextmanager
def working(text: str) -> Iterator[None]:
    """In a page's body: pin a spinner, and whatever the block draws, if the block takes long."""
    with st.container(key=f"pinned-{text}", gap="xsmall"), st.spinner(text, show_time=True):
        yield


@contextmanager
def errors_shown() -> Iterator[None]:
    """In a page's body: show an error in place, and continue with the rest of the page."""
    try:
        yield
    except BBShareError as error:
        alert("error", str(error))


@contextmanager
def errors_noted() -> Iterator[None]:
    """In a callback (it also works as a decorator): pin any error, in place of older messages."""
    _unpin(older_than=_GESTURE_SECONDS)
    try:
        yield
    except BBShareError as error:
        notify("error", str(error))


def _unpin(older_than: float = 0) -> None:
    pinned = st.session_state.get("pinned", [])
    st.session_state["pinned"] = [notice for notice in pinned if notice.age < older_than]
