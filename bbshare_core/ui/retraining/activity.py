"""Unfinished runs: their progress, and the buttons that cancel and restart them."""

import time
from collections.abc import Sequence

import streamlit as st

from bbshare_core.errors import counted
from bbshare_core.jobs import runs, submit
from bbshare_core.jobs.runs import Run
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted, errors_shown
from bbshare_core.ui.text import literal

_POLL_SECONDS = 0.7
_REDRAW_SECONDS = 2.5  # new results redraw the page no more often than this

_STOPPED = {
    "lost": "was lost: its worker stopped unexpectedly. A restart keeps the finished models.",
    "cancelled": "was cancelled. A restart keeps the finished models.",
}


def current_runs() -> list[Run]:
    """Return the runs of the current deal, the newest first."""
    return runs.runs_of(state.workspace(), state.current_draft().id)


@errors_noted()
def restart(run: Run) -> None:
    """Queue a stopped run again. It is a button's callback."""
    submit.restart(state.workspace(), run)


def show_progress(listed: Sequence[Run]) -> None:
    """Show the progress of the active runs in `listed`, and redraw the page as results arrive."""
    if active := [run for run in reversed(listed) if run.active]:
        _follow(active, [_answer_stamp(run) for run in active], time.monotonic())


def show_stop(run: Run) -> None:
    """Show why a run ended early, if it did."""
    if run.active or run.state == "done":
        return
    title = f"“{run.spec.title}”"
    if run.state == "failed":
        alert("error", f"{title} failed. {run.status.error}")
    else:
        alert("warning" if run.state == "lost" else "info", f"{title} {_STOPPED[run.state]}")
    with st.container(horizontal=True):
        st.button("Restart", f"restart {run.id}", on_click=restart, args=(run,))
        st.button("Discard", f"discard {run.id}", on_click=runs.delete, args=(run,))


@st.fragment(run_every=_POLL_SECONDS)
def _follow(active: list[Run], stamps: list[int], drawn: float) -> None:
    for known, stamp in zip(active, stamps, strict=True):
        run = runs.read_run(known.folder)
        if run is None or not run.active:
            st.rerun()
        if _answer_stamp(run) != stamp and time.monotonic() - drawn > _REDRAW_SECONDS:
            st.rerun()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            fraction = 0.0 if run.state == "queued" else run.status.progress.fraction
            st.progress(fraction, literal(f"{run.spec.title}: {_state_text(run)}"))
            st.button(
                "Cancel",
                f"cancel {run.id}",
                on_click=runs.cancel,
                args=(run,),
                disabled=run.state == "cancelling",
            )
        if run.state == "queued":
            with errors_shown():
                submit.revive_worker(state.workspace())


def _state_text(run: Run) -> str:
    if run.state == "cancelling":
        return "stopping"
    if run.state == "running":
        return run.status.progress.text
    queue = runs.waiting_folders(state.workspace())
    ahead = queue.index(run.folder) if run.folder in queue else 0
    return f"queued behind {counted(ahead, 'waiting run')}" if ahead else "next in the queue"


def _answer_stamp(run: Run) -> int:
    try:
        return (run.folder / runs.ANSWER).stat().st_mtime_ns
    except OSError:
        return 0
