"""Unfinished and damaged runs: what became of them, and the buttons that lead on."""

import time
from collections.abc import Sequence
from math import inf

import streamlit as st

from bbshare_core.errors import RunError, counted
from bbshare_core.jobs import runs, submit
from bbshare_core.jobs.runs import Run
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.ui import state
from bbshare_core.ui.notices import Level, alert, errors_noted, errors_shown, notify
from bbshare_core.ui.retraining.announcing import mark_shown
from bbshare_core.ui.text import literal

_POLL_SECONDS = 0.7
_BACKGROUND_POLL_SECONDS = 2.5  # on other pages, where each poll would cost a drag some frames
_REDRAW_SECONDS = 2.5  # new results redraw the page no more often than this

_STOPPED = {
    "lost": "was lost: its worker stopped unexpectedly, or could not write to the disk, which may "
    "be full. A restart keeps the finished models.",
    "cancelled": "was cancelled. A restart keeps the finished models.",
}


def current_runs() -> list[Run]:
    """Return the runs of the current deal, the newest first."""
    return runs.runs_of(state.workspace(), state.current_draft().id)


@errors_noted()
def restart(run: Run) -> None:
    """Queue a stopped run again. It is a button's callback."""
    submit.restart(state.workspace(), run)


@errors_noted()
def discard(run: Run) -> None:
    """Delete a run. It is a button's callback."""
    runs.delete(runs.read_run(run.folder) or run)  # another tab may have restarted it


def show_progress(listed: Sequence[Run], *, in_background: bool = False) -> None:
    """Show the progress of the active runs in `listed`, and redraw the page as results arrive.

    With `in_background`, the page is redrawn only when a run ends.
    """
    if active := [run for run in reversed(listed) if run.active]:
        mark_shown(*active)
        seconds = _BACKGROUND_POLL_SECONDS if in_background else _POLL_SECONDS
        due = inf if in_background else time.monotonic() + _REDRAW_SECONDS
        st.fragment(_follow, run_every=seconds)(active, list(map(_answer_stamp, active)), due)


def show_stop(run: Run) -> None:
    """Show why a run ended early or cannot be read, if that is so, with the ways to go on."""
    if run.active or not (run.can_restart or run.damage):
        return
    mark_shown(run)
    alert(*_stop_message(run))
    with st.container(horizontal=True):
        if run.can_restart:
            st.button("Restart", f"restart {run.id}", on_click=restart, args=(run,))
        if run.state == "done" and run.answer():
            st.button("Keep the results", f"keep {run.id}", on_click=_keep, args=(run,))
        st.button("Discard", f"discard {run.id}", on_click=discard, args=(run,))


def _cancel(run: Run) -> None:
    try:
        runs.cancel(run)
    except RunError as error:
        notify("error", str(error))
        st.rerun()  # messages appear only when the whole page is drawn


@errors_noted()
def _keep(run: Run) -> None:
    write_atomically(run.folder / runs.STATUS, run.status.to_bytes())


def _name(run: Run) -> str:
    return f"The {'simulation' if run.spec.kind == 'simulation' else 'run'} “{run.spec.title}”"


def _stop_message(run: Run) -> tuple[Level, str]:
    title = _name(run)
    if run.state == "unreadable":
        return (
            "error",
            f"A run of this deal cannot be read. {run.damage} Discard it, and run it again.",
        )
    if run.state == "failed":
        return "error", f"{title} failed. {run.status.error} {run.damage}".strip()
    if not run.damage:
        return "warning" if run.state == "lost" else "info", f"{title} {_STOPPED[run.state]}"
    start = f"{title} has a file that cannot be read. {run.damage}"
    if run.can_restart:
        return "warning", f"{start} A restart mends it, and keeps the finished models."
    if run.answer():
        return "warning", f"{start} The run had finished, and its results are whole."
    return "error", f"{start} Its results cannot be used. Discard it, and run it again."


def _follow(active: list[Run], stamps: list[int], due: float) -> None:
    for known, stamp in zip(active, stamps, strict=True):
        run = runs.read_run(known.folder)
        if run and run.state in ("lost", "failed"):  # its message may be out of view
            notify("news", f"{_name(run)} has stopped unexpectedly.")
        if run is None or not run.active:
            st.rerun()
        if _answer_stamp(run) != stamp and time.monotonic() > due:
            st.rerun()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            fraction = 0.0 if run.state == "queued" else run.status.progress.fraction
            text = literal(f"{_name(run)}: {_state_text(run)}")
            st.progress(min(max(fraction, 0.0), 1.0), text)
            stopping = run.state == "cancelling"
            st.button(
                "Cancel", f"cancel {run.id}", on_click=_cancel, args=(run,), disabled=stopping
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
