"""Runs as any page shows them: at work, lost or damaged, or a simulation that is ready to open."""

from collections.abc import Collection

import streamlit as st

from bbshare_core.errors import InputError, RunError
from bbshare_core.jobs import runs
from bbshare_core.jobs.runs import Run
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted, errors_shown, notify
from bbshare_core.ui.retraining.activity import current_runs, discard, show_progress, show_stop
from bbshare_core.ui.retraining.announcing import mark_shown
from bbshare_core.ui.text import literal


def announce(shown: Collection[str]) -> None:
    """Show the current deal's runs that need attention, except those whose ids are in `shown`.

    A run that was cancelled needs none, and neither does one that has since been started anew.
    """
    listed, later = current_runs(), set()
    for run in listed:
        is_replaced = run.spec.title in later
        later.add(run.spec.title)
        if run.id in shown or run.active:
            continue
        if _is_ready(run):
            _offer(run)
        elif run.damage or not (is_replaced or run.state == "cancelled"):
            show_stop(run)
    show_progress([run for run in listed if run.id not in shown], in_background=True)


def follow_simulations() -> None:
    """Show the current deal's simulations. One that ends while this tab waits opens by itself."""
    listed = [run for run in current_runs() if run.spec.kind == "simulation"]
    mark_shown(*listed)
    for run in listed:
        if run.active:
            st.session_state.setdefault("awaited simulation", run.id)
        if _is_ready(run):
            _offer(run, is_awaited=st.session_state.get("awaited simulation") == run.id)
        else:
            show_stop(run)
    show_progress(listed)


def _is_ready(run: Run) -> bool:
    return run.spec.kind == "simulation" and run.state == "done"


def _offer(run: Run, *, is_awaited: bool = False) -> None:
    row = st.container(border=True, horizontal=True, vertical_alignment="center")
    row.markdown(literal(f"The simulation “{run.spec.title}” is ready."), width="stretch")
    clicked = row.button("Open as a new deal", f"open {run.id}", type="primary")
    row.button("Discard", f"discard {run.id}", on_click=discard, args=(run,))
    if clicked or is_awaited:
        st.session_state.pop("awaited simulation", None)
        with errors_shown():
            _open(run)


def _open(run: Run) -> None:
    try:
        made = read_simulation_folder(run.folder / runs.SIMULATION)
        simulation_of(made)
    except (InputError, OSError) as error:
        raise RunError(
            f"The result of “{run.spec.title}” is damaged. Discard it, and simulate again."
        ) from error
    state.start_deal(run.spec.title, made.source, made.simulation)
    with errors_noted():
        runs.delete(run)
    notify("success", f"Opened “{run.spec.title}” as a new deal. The previous deal is kept.")
    st.rerun()
