"""Where training runs, or why it cannot, and the button that starts it."""

from typing import Any, Literal

import streamlit as st

from bbshare_core.jobs.availability import why_no_training
from bbshare_core.jobs.machine_report import machine_report
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal

_POLL_SECONDS = 1.5


def show_machine() -> None:
    """Name the device that runs will use, with a warning if a GPU or PyTorch cannot be used."""
    with st.container():
        if machine_report():
            _draw_report()
        else:
            st.fragment(_draw_report, run_every=_POLL_SECONDS)()


def _draw_report() -> None:
    report = machine_report()
    summary = report.summary if report else "Looking for a GPU…"
    if summary:
        st.caption(f":material/memory: {literal(summary)}")
    for warning in report.warnings if report else ():
        alert("warning", warning)


def start_button(
    label: str, kind: Literal["primary", "secondary"] = "primary", **options: Any
) -> bool:
    """Draw a button that starts a run. If nothing can be trained, it is off and says why."""
    cause = why_no_training()
    return st.button(
        label,
        type=kind,
        icon=":material/play_arrow:",
        disabled=bool(cause),
        help=cause and literal(cause),
        **options,
    )
